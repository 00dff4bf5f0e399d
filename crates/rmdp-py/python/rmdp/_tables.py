"""Results as pandas data frames, under the labels that the user gave."""

from collections.abc import Mapping
from importlib import import_module
from types import ModuleType
from typing import Any

import numpy as np

from ._types import Integers, Names, Table, Tuples

_ENDING = " (terminated)"


def optional(module: str, extra: str) -> ModuleType:
    """A module that only the `extra` of this package installs."""
    try:
        return import_module(module)
    except ImportError as error:
        raise ImportError(f"this needs {module}: pip install 'rmdp[{extra}]'") from error


def frame(columns: Mapping[str, Any]) -> Table:
    """A data frame of the `columns` that are not None."""
    given = {title: column for title, column in columns.items() if column is not None}
    return optional("pandas", "frames").DataFrame(given)


def labelled(indices: Integers, names: Names, tuples: Tuples | None) -> np.ndarray:
    """The label at each of `indices`, or None for -1."""
    labels = _labels(names, tuples or {})
    return (np.append(labels.astype(object), [None]) if np.any(indices < 0) else labels)[indices]


def _labels(names: Names, tuples: Tuples) -> np.ndarray:
    """Names that are all numbers become numbers, unless a data frame gave them as strings."""
    own = names if isinstance(names, range) else [n for n in names if not n.endswith(_ENDING)]
    if all(str(name) in tuples for name in own):
        return _objects([tuples.get(str(name), str(name)) for name in names])
    if isinstance(names, range):
        return np.arange(len(names))
    for kind in (int, float):
        try:
            numbers = {name: kind(name) for name in own}
        except ValueError:
            continue
        if all(name in (str(n), str(n).removesuffix(".0")) for name, n in numbers.items()):
            labels = [numbers.get(name, name) for name in names]
            return np.array(labels) if len(own) == len(names) else _objects(labels)
    return _objects([n if isinstance(tuples.get(n, n), str) else tuples[n] for n in names])


def _objects(labels: list[Any]) -> np.ndarray:
    return np.fromiter(labels, object, len(labels))
