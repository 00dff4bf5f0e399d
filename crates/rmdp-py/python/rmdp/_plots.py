"""Results as matplotlib figures."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from ._policy import HasPolicy
from ._tables import optional
from ._types import Figure, Floats, Integers, Names

Side = tuple[str, Names]
"""An axis's label, and the name of each place along it."""
Forest = tuple[str, str, Sequence[tuple[str, Sequence[float]]]]
"""A title, an axis's label, and named rows of low end, estimate and high end."""

# Okabe and Ito's colours, which the colour-blind can tell apart.
_COLORS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000", "#f0e442")
_NAME_LENGTH = 16


def solution(
    result: HasPolicy, value: Floats, bias: Floats | None, bound: float | None, plane: Floats | None
) -> Figure:
    """A heat map on a grid, state by step for a horizon, and otherwise charts by state."""
    quantity = "value" if bias is None else "gain"
    title = "no bound found" if bound is None else f"error at most {bound:.2g}"
    # A picture of one gain would only magnify its error.
    if bias is not None and np.ptp(value) <= 2 * (bound or 0):
        quantity, title, value = "bias", f"Gain {value[0]:.6g}, {title}", bias
    else:
        title = f"{quantity.capitalize()}s with {title}"
    steps, grid = result._table().steps or 0, result._table().grid(plane)
    action = "action" if result.policy.ndim == 1 else "likeliest action"
    states: Side = ("state", result.states)
    if grid is None and steps <= 1:
        figure, (above, below) = _figure(title, (7, 6), nrows=2, sharex=True)
        above.plot(value, ".", color=_COLORS[0])
        above.set_ylabel(quantity)
        below.plot(np.ma.masked_less(result._likeliest(), 0), ".", color=_COLORS[1])
        below.set_ylim(-0.5, len(result.actions) - 0.5)
        _name(below.xaxis, states)
        _name(below.yaxis, (action, result.actions))
        return figure
    if grid is None:
        figure, (left, right) = _figure(title, (10, 5), ncols=2, width_ratios=(5, 1))
        actions = np.stack([result._likeliest(step) for step in range(steps)], axis=1)
        _actions(left, action, actions, result.actions, states, ("step", range(steps)))
        _numbers(right, quantity, value[:, None], states, ("step", range(1)))
        return figure
    title += f"; states off the grid: {grid['left_out']}" if grid["left_out"] else ""
    figure, (left, right) = _figure(title, (12, 5), ncols=2)
    sides = ("first coordinate", grid["rows"]), ("second coordinate", grid["columns"])
    cells, action = grid["states"], action + (" at the first step" if steps else "")
    _actions(left, action, np.append(result._likeliest(), -1)[cells], result.actions, *sides)
    _numbers(right, quantity, np.append(value, np.nan)[cells], *sides)
    return figure


def comparisons(radii: Sequence[float | None], overall: Sequence[Mapping[str, float]]) -> Figure:
    """Each policy's value in either case: by radius, or side by side for a single set."""
    figure, axes = _figure("The robust policy against the nominal one", (7, 4.5))
    order = np.argsort(np.array(radii, float))
    # The first lines are wider, so that the second cannot hide them.
    for policy, color, width in (("robust", _COLORS[0], 4), ("nominal", _COLORS[1], 1.5)):
        for case, words, line in (
            ("worst_case", "worst case", "-"),
            ("nominal", "nominal case", ":"),
        ):
            values = np.array([row[f"{policy}_{case}"] for row in overall])[order]
            label = f"{policy} policy, {words}"
            if len(radii) > 1:
                style = {"color": color, "label": label, "lw": width, "ms": 2.5 * width}
                axes.plot(np.array(radii)[order], values, "o" + line, **style)
            else:
                axes.bar_label(axes.barh([label], values, color=color), fmt="%.5g", padding=3)
    if len(radii) > 1:
        axes.set(xlabel="radius", ylabel="value")
        axes.legend()
    else:
        axes.set(xlabel="value", xmargin=0.15)
        axes.invert_yaxis()
    return figure


def curve(points: Floats, exact: float | None) -> Figure:
    """Rows of samples, estimate and the policy's value, beside the exact answer."""
    figure, axes = _figure("Learning curve", (7, 4.5))
    for column, label, style in ((1, "estimate", "o-"), (2, "true value of the policy", "x-")):
        if np.isfinite(points[:, column]).any():
            color = _COLORS[column - 1]
            axes.plot(points[:, 0], points[:, column], style, ms=4, color=color, label=label)
    if exact is not None:
        axes.axhline(exact, color="black", linestyle=":", label="exact")
    axes.set(xlabel="samples", xscale="log", ylabel="value")
    axes.legend()
    return figure


def live_curves(runs: Sequence[Floats]) -> Figure:
    """Each run's rows of samples, estimate and mean return, in a panel for each of the two."""
    figure, panels = _figure("Learning curves", (7, 6), nrows=2, sharex=True)
    labels = {2: "mean return in training", 1: "estimate for the first state"}
    for axes, (column, label) in zip(panels, labels.items(), strict=True):
        for run, points in enumerate(runs):
            known, color = points[np.isfinite(points[:, column])], _COLORS[run % len(_COLORS)]
            axes.plot(known[:, 0], known[:, column], "o-", ms=3, color=color, label=f"run {run}")
        axes.set(ylabel=label)
    panels[1].set_xlabel("samples")
    if 1 < len(runs) <= len(_COLORS):
        panels[0].legend()
    return figure


def forests(title: str, panels: Sequence[Forest]) -> Figure:
    """Panels of named estimates, each with its interval. Those after the first mark 0."""
    heights = [len(rows) + 2 for _, _, rows in panels]
    figure, grid = _figure(
        title, (8, 1 + 0.32 * sum(heights)), nrows=len(panels), height_ratios=heights, squeeze=False
    )
    for axes, (heading, label, rows) in zip(grid[:, 0], panels, strict=True):
        low, value, high = np.array([ends for _, ends in rows], float).T
        axes.errorbar(value, range(len(rows)), xerr=[value - low, high - value], fmt="o")
        for place in np.flatnonzero(np.isnan(value)):
            axes.text(
                0.02, place, "too few data", transform=axes.get_yaxis_transform(), va="center"
            )
        if axes is not grid[0, 0]:
            axes.axvline(0, color="black", lw=1)
        axes.set(title=heading, xlabel=label, ylim=(len(rows) - 0.5, -0.5))
        axes.set_yticks(range(len(rows)), [name for name, _ in rows], parse_math=False)
    return figure


def shortened(name: object) -> str:
    """`name` as one short line."""
    text = "".join(letter if letter.isprintable() else " " for letter in str(name))
    return text if len(text) <= _NAME_LENGTH else text[: _NAME_LENGTH - 1] + "…"


def _figure(title: str, size: tuple[float, float], **layout: Any) -> tuple[Figure, Any]:
    pyplot = optional("matplotlib.pyplot", "plot")
    figure, axes = pyplot.subplots(figsize=size, layout="constrained", **layout)
    figure.suptitle(title, parse_math=False)
    return figure, axes


def _actions(axes: Any, title: str, cells: Integers, names: Names, *sides: Side) -> None:
    """A few actions get distinct colours. More are taken to be amounts, and get shades in order."""
    used = np.unique(cells[cells >= 0])
    palette = optional("matplotlib.colors", "plot").ListedColormap(_COLORS[: max(len(used), 1)])
    key = _cells(
        axes,
        title,
        np.ma.masked_where(cells < 0, np.searchsorted(used, cells)),
        sides,
        cmap=palette if len(used) <= len(_COLORS) else "viridis",
        vmin=-0.5,
        vmax=max(len(used), 1) - 0.5,
    )
    _name(key.ax.yaxis, ("", [names[action] for action in used]))


def _numbers(axes: Any, title: str, cells: Floats, *sides: Side) -> None:
    _cells(axes, title, np.ma.masked_invalid(cells), sides, cmap="viridis")


def _cells(axes: Any, title: str, cells: Any, sides: Sequence[Side], **colors: Any) -> Any:
    image = axes.imshow(cells, aspect="auto", interpolation="nearest", **colors)
    axes.set_title(title)
    _name(axes.yaxis, sides[0])
    _name(axes.xaxis, sides[1])
    return axes.figure.colorbar(image, ax=axes)


def _name(axis: Any, side: Side) -> None:
    """Names as many places along `axis` as fit. A dollar sign in a name starts no formula."""
    label, names = side
    longest = min(max((len(str(name)) for name in names[:100]), default=1), _NAME_LENGTH)
    room = 20 if axis.axis_name == "y" else 48 // (longest + 2)
    locator = optional("matplotlib.ticker", "plot").MaxNLocator(room, integer=True, steps=[1, 2, 5])
    ticks = range(len(names)) if len(names) <= room + 1 else locator.tick_values(0, len(names) - 1)
    places = [int(place) for place in ticks if 0 <= place < len(names)]
    axis.set_ticks(places, [shortened(names[place]) for place in places], parse_math=False)
    axis.set_label_text(label)
