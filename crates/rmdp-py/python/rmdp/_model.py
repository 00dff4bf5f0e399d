"""Models: from files, arrays, data frames and Gymnasium, and back."""

import os
from collections.abc import Callable, Collection, Hashable, Mapping, Sequence
from functools import cached_property
from types import MappingProxyType
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from . import _functions, _layouts
from ._arrays import floats, holds_matrices, indices, is_sparse
from ._frames import DataFrame, column_options, native_table
from ._gymnasium import read_environment
from ._native import Error, UsageError
from ._native import Model as NativeModel
from ._policy import PolicyLike, native_policy
from ._progress import Progress
from ._result import Frozen
from ._signals import finishing_writes
from ._states import Initial, is_distribution, per_state, selectors, with_tuples
from ._types import Floats, Names, Path, Tuples
from ._vectorized import Vectorized

_SHOWN_TERMINALS = 4


class Model(Frozen):
    """An immutable, validated Markov decision process. The class methods make one.

    Every array of results has one entry for each of `states`, and holds indices into `actions`.
    Every class method takes an `initial`, as `with_initial` does, but `from_function` one state.
    """

    states: Names
    """A range of numbers, or a tuple of names. A data frame's tuples stay tuples."""
    actions: Names
    """All actions. Each state offers some of them, and a terminal state none."""
    transition_count: int
    initial_state: int | None
    """The state in which play starts, if there is just one."""
    maximize: bool | None
    """Whether the payoffs are rewards or costs. None if the file does not say."""
    labels: Mapping[str, list[int]]
    """The states that bear each label."""
    carried_set: str | None
    """The kind of uncertainty set that came with the model, and that solves use by default."""

    ignored_columns: tuple[str, ...]
    """The columns of the file or data frame that play no part."""
    _native: NativeModel
    _tuples: Tuples | None

    def __init__(self, native: NativeModel, tuples: Tuples | None = None) -> None:
        if not isinstance(native, NativeModel):
            raise TypeError("make a model with Model.read, Model.builtin or a Model.from_ method")
        fields = native.describe()
        fields |= {name: with_tuples(fields[name], tuples) for name in ("states", "actions")}
        fields["labels"] = MappingProxyType(fields["labels"])
        vars(self).update(fields, _native=native, _tuples=tuples)

    def __reduce__(self) -> tuple[type[Self], tuple[object, ...]]:
        return type(self), (self._native, self._tuples)

    def __repr__(self) -> str:
        parts = [
            f"{len(self.states)} states",
            f"{len(self.actions)} actions",
            f"{self.transition_count} transitions",
            {True: "rewards", False: "costs", None: "payoffs"}[self.maximize],
        ]
        if self.carried_set:
            parts.append(f"{self.carried_set} set")
        if self.terminals:
            shown = [repr(self.states[state]) for state in self.terminals[:_SHOWN_TERMINALS]]
            more = ", …" if len(self.terminals) > _SHOWN_TERMINALS else ""
            parts.append(f"{len(self.terminals)} terminal ({', '.join(shown)}{more})")
        if self.ignored_columns:
            parts.append(f"ignored columns ({', '.join(self.ignored_columns)})")
        return f"<rmdp.Model: {', '.join(parts)}>"

    @cached_property
    def terminals(self) -> tuple[int, ...]:
        """The indices of the states that have no actions."""
        return tuple(self._native.terminals())

    @cached_property
    def initial(self) -> Floats | None:
        """The probability of starting in each state, if the model has a start."""
        start = self._native.start()
        if start is not None:
            start.flags.writeable = False
        return start

    def with_initial(self, initial: Initial | None) -> Self:
        """The same model with another start, or with its own for None.

        `initial` is a state, a label or a list of them, which are equally likely. Or it gives
        probabilities: by name in a mapping or a series, as floats ``[state]``, or in a file.
        """
        if initial is None:
            return self
        if is_distribution(initial, self.states):
            native = self._native.starting_with(self._per_state("initial", initial))
        elif isinstance(initial, str | os.PathLike):
            native = self._native.starting_in(initial)
        else:
            listed: Any = initial
            native = self._native.starting_among(selectors(listed, self.states))
        return type(self)(native, self._tuples)

    def _per_state(self, option: str, numbers: object) -> Floats:
        """An array need not cover the terminal states that were added after the source's own."""
        endings, own = set(self.labels.get("terminated", ())), len(self.states)
        while own - 1 in endings:
            own -= 1
        return per_state(option, numbers, self.states, len(self.states) - own)

    @classmethod
    def read(
        cls,
        path: Path,
        *,
        format: str | None = None,
        maximize: bool | None = None,
        normalize: bool = False,
        rewards: str | Sequence[str] = (),
        payoffs_optional: bool = False,
        columns: Mapping[str, str] | None = None,
        ignore: str | Sequence[str] = (),
        initial: Initial | None = None,
    ) -> Self:
        """Read a file in any of the command's formats, with its labels and any set.

        `maximize` gives the direction where the format has none, `normalize` rescales rows to sum
        to 1, `rewards` chooses among reward structures, and `payoffs_optional` accepts a table
        with neither costs nor rewards. `columns` says which column plays a role, as in
        ``{"reward": "qaly"}``, and `ignore` which play none.
        """
        options = {
            "format": format,
            "maximize": maximize,
            "normalize": normalize,
            "rewards": [rewards] if isinstance(rewards, str) else rewards,
            "payoffs_optional": payoffs_optional,
        }
        native = NativeModel.load(path, options | column_options(columns, ignore))
        return cls(native).with_initial(initial)

    @classmethod
    def builtin(cls, name: str, *, seed: int | None = None, initial: Initial | None = None) -> Self:
        """Generate a named model, such as ``frozenlake:8x8`` or ``garnet:1000x8x16``."""
        return cls(NativeModel.load(name, {"seed": seed})).with_initial(initial)

    @classmethod
    def from_dataframe(
        cls,
        frame: DataFrame,
        *,
        normalize: bool = False,
        payoffs_optional: bool = False,
        columns: Mapping[str, str] | None = None,
        ignore: str | Sequence[str] = (),
        initial: Initial | None = None,
    ) -> Self:
        """Read a pandas, Polars or Arrow table with the columns of a model file. See `read`."""
        options = {"normalize": normalize, "payoffs_optional": payoffs_optional}
        table, tuples = native_table(frame)
        native = NativeModel.from_table(table, options | column_options(columns, ignore))
        return cls(native, tuples).with_initial(initial)

    @classmethod
    def from_function(
        cls,
        function: Callable[[Any, Any], Any],
        actions: _functions.Axis,
        *,
        states: _functions.Axis | tuple[_functions.Axis, ...] | None = None,
        initial: Any = None,
        allowed: _functions.Allowed = None,
        vectorized: bool = False,
        maximize: bool = False,
        limit: int = 1_000_000,
        progress: bool | None = None,
    ) -> Self:
        """Tabulate ``function(state, action)``, which gives the outcomes of that pair.

        Args:
            function: Returns or yields ``(probability, next_state, payoff)`` for each outcome, or
                nothing if the state lacks the action. A state that lacks them all is terminal.
            actions: Their labels, or a count of those from 0.
            states: The same, or a tuple of them, one for each coordinate of a tuple. By default
                the states are those that can be reached from `initial`, and need only be hashable.
            initial: The state in which play starts.
            allowed: Says whether a state has an action, and takes what `function` does.
            vectorized: `function` takes many pairs, as columns ``[pair, 1]`` or for tuples a tuple
                of columns. It returns probabilities, next states and payoffs, which broadcast to
                ``[pair, outcome]``. It needs `states`.
            maximize: Whether the payoffs are rewards, and not costs.
            limit: The most states. An exploration also stops at 30 times as many transitions.
            progress: Whether to show a bar. By default it shows in a terminal or a notebook.
        """
        if states is None and (vectorized or initial is None):
            raise UsageError("give states" + ("" if vectorized else ", or initial to explore from"))
        if not isinstance(initial, Hashable):
            raise UsageError(f"initial must be one hashable state, such as a tuple, not {initial}")
        if limit < 1:
            raise UsageError("limit must be at least 1")
        listed, initial = _functions.labels("actions", actions), _functions.label(initial)
        with Progress(progress) as bar:
            if states is None:
                table = _functions.tabulate(function, allowed, listed, [initial], limit, bar)
            elif vectorized:
                table = Vectorized(function, allowed, listed, states, limit).tabulate(bar)
            else:
                known = _functions.all_states(
                    _functions.axes(states, limit), isinstance(states, tuple)
                )
                table = _functions.tabulate(function, allowed, listed, known, None, bar)
        if initial is not None and initial not in table.states:
            raise UsageError(f"the initial state {initial!r} is not among the states")
        names, labels = table.spellings()
        model = cls(cls._of(table.rows, maximize=maximize, **names)._native, labels)
        if initial is None:
            return model
        return cls(model._native.starting_among([table.states.index(initial)]), labels)

    @classmethod
    def from_transitions(
        cls,
        state: ArrayLike,
        action: ArrayLike,
        next_state: ArrayLike,
        probability: ArrayLike,
        *,
        cost: ArrayLike | None = None,
        reward: ArrayLike | None = None,
        step: ArrayLike | None = None,
        duration: ArrayLike | None = None,
        normalize: bool = False,
        initial_state: int | None = None,
        initial: Initial | None = None,
    ) -> Self:
        """Take one entry per transition, in any order, with either costs or rewards.

        States and actions are numbered from 0 to the largest given. A state with no transitions
        is terminal. Transitions add up only if they agree in next state and payoff. `step` is the
        one at which a transition holds, or -1 for all, and `duration` the time that its pair takes.
        """
        payoff = reward if cost is None else cost
        if payoff is None or (cost is not None and reward is not None):
            raise UsageError("give either cost or reward")
        s, a, t = (
            indices("state", state),
            indices("action", action),
            indices("next_state", next_state),
        )
        p, r = floats("probability", probability, 1), floats("the payoff", payoff, 1)
        timing: dict[str, Any] = {}
        if step is not None:
            timing["step"] = indices("step", step, least=-1)
        if duration is not None:
            timing["duration"] = floats("duration", duration, 1)
        if initial_state is not None and initial is not None:
            raise UsageError("give either initial or initial_state")
        if len(set(lengths := [len(column) for column in (s, a, t, p, r, *timing.values())])) > 1:
            raise Error(f"the columns must be equally long, and their lengths are {lengths}")
        shape = (int(max(s.max(initial=0), t.max(initial=0))) + 1, int(a.max(initial=0)) + 1)
        rows = _layouts.Transitions(shape, s, a, t, p, r)
        model = cls._of(rows, maximize=cost is None, normalize=normalize, **timing)
        return model.with_initial(initial if initial_state is None else initial_state)

    @classmethod
    def from_mdptoolbox(
        cls,
        P: Any,
        R: Any,
        *,
        maximize: bool = True,
        normalize: bool = False,
        terminal: Collection[int] = (),
        initial: Initial | None = None,
    ) -> Self:
        """Take ``P[a, s, t]``, or a sparse matrix per action, with ``R[s]``, ``R[s, a]`` or
        ``R[a, s, t]``.

        `R` holds costs if `maximize` is false. The rows of `terminal` states are not read. A
        reward of -inf, or a cost of inf, marks an action that the state lacks.
        """
        options: dict[str, Any] = {"maximize": maximize, "normalize": normalize}
        if is_sparse(P):
            raise Error("P is one sparse matrix: give a list with one for each action")
        if holds_matrices(P) or holds_matrices(R) or is_sparse(R):
            rows = _layouts.per_action(P, R, -np.inf if maximize else np.inf)
            return cls._of(rows.ending_in(terminal), **options).with_initial(initial)
        options["terminal"] = indices("terminal", list(terminal)).tolist()
        native = NativeModel.from_mdptoolbox(floats("P", P, 3), floats("R", R), options)
        return cls(native).with_initial(initial)

    @classmethod
    def from_quantecon(
        cls,
        R: ArrayLike,
        Q: Any,
        s_indices: ArrayLike | None = None,
        a_indices: ArrayLike | None = None,
        *,
        maximize: bool = True,
        normalize: bool = False,
        terminal: Collection[int] = (),
        initial: Initial | None = None,
    ) -> Self:
        """Take ``R[s, a]`` and ``Q[s, a, t]``, or with the indices ``R[i]`` and ``Q[i, t]``, which
        may be sparse.

        Infinite payoffs and the keywords are as in `from_mdptoolbox`.
        """
        options: dict[str, Any] = {"maximize": maximize, "normalize": normalize}
        if s_indices is not None and a_indices is not None:
            rows = _layouts.per_pair(Q, R, s_indices, a_indices, -np.inf if maximize else np.inf)
            return cls._of(rows.ending_in(terminal), **options).with_initial(initial)
        if s_indices is not None or a_indices is not None or is_sparse(Q):
            raise UsageError("the layout by pairs needs both s_indices and a_indices")
        options["terminal"] = indices("terminal", list(terminal)).tolist()
        native = NativeModel.from_quantecon(floats("Q", Q, 3), floats("R", R, 2), options)
        return cls(native).with_initial(initial)

    @classmethod
    def from_gymnasium(cls, environment: Any, *, initial: Initial | None = None) -> Self:
        """Take the table ``P`` and the start of a Gymnasium environment, or such a table itself.

        States keep their numbers. Where the same state can both end an episode and continue one,
        as in Taxi, the endings go to extra terminal states, which come last. A time limit is not
        part of the table. An environment whose rewards or moves differ from its table is refused.
        """
        rows, endings, start = read_environment(environment)
        model = cls._of(rows, maximize=True, endings=endings)
        if initial is None and start is not None:
            initial = floats("initial_state_distrib", start)
        return model.with_initial(initial)

    @classmethod
    def _of(cls, rows: _layouts.Transitions, **options: Any) -> Self:
        places = (rows.state, rows.action, rows.next_state)
        return cls(
            NativeModel.from_transitions(rows.shape, places, rows.probability, rows.payoff, options)
        )

    def pairs(self) -> dict[str, Any]:
        """Each pair's ``state`` and ``action``, and any ``step`` or ``duration``.

        A set's radii follow this order.
        """
        return self._native.pairs()

    def transitions(self) -> dict[str, Any]:
        """The columns that `from_transitions` takes, in the order that `Interval` follows."""
        columns = self._native.transitions()
        pair = columns.pop("pair")
        columns["reward" if self.maximize else "cost"] = columns.pop("payoff")
        return {name: column[pair] for name, column in self.pairs().items()} | columns

    def write(self, path: Path, *, format: str | None = None) -> None:
        """Write the model and any set that it carries, by default as the extension says."""
        with finishing_writes():
            self._native.write(path, {"format": format})

    def write_policy(self, path: Path, policy: PolicyLike) -> None:
        """Write a policy for this model as a table, with the names of its states and actions."""
        with finishing_writes():
            native_policy(self._native, policy).write(self._native, path)


def checked(model: Model) -> Model:
    """`model`, which a user may have given something else for."""
    if not isinstance(model, Model):
        raise TypeError(
            f"expected an rmdp.Model, not {type(model)}: make one with Model.read, "
            "Model.builtin, Model.from_gymnasium or another Model.from_ method"
        )
    return model
