"""The bases of results and of other objects that do not change."""

from collections.abc import Mapping
from dataclasses import dataclass, fields

import numpy as np


@dataclass(frozen=True, eq=False, repr=False)
class Result:
    """Prints its headline fields."""

    def __repr__(self) -> str:
        return summary(self, {f.name: getattr(self, f.name) for f in fields(self) if f.repr})


class Frozen:
    """Refuses to set an attribute, which the extension would never see."""

    def __setattr__(self, name: str, value: object) -> None:
        advice = ": use with_initial" if name.startswith("initial") else ""
        raise AttributeError(f"cannot set {name}, since a {type(self).__name__} is fixed{advice}")

    def __delattr__(self, name: str) -> None:
        raise AttributeError(f"cannot delete {name}, since a {type(self).__name__} is fixed")


def summary(owner: object, values: Mapping[str, object]) -> str:
    """`Owner(name=value, …)` without None or (), and with long arrays cut short."""
    values = {name: v for name, v in values.items() if not isinstance(v, tuple) or v}
    with np.printoptions(threshold=8, precision=6, linewidth=1000):
        shown = [f"{name}={value!r}" for name, value in values.items() if value is not None]
    return f"{type(owner).__name__}({', '.join(shown)})"
