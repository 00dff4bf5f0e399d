"""Data frames, which go through the readers of files and so follow the same rules."""

import os
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any, Protocol

import numpy as np

from ._native import Error, write_frame
from ._signals import finishing_writes
from ._states import plain
from ._types import Path, Tuples


class DataFrame(Protocol):
    """A pandas data frame."""

    @property
    def index(self) -> Any: ...
    def items(self) -> Any: ...


def column_options(
    columns: Mapping[str, str] | None, ignore: str | Sequence[str]
) -> dict[str, Any]:
    """The options that say what a table's columns mean."""
    return {
        "columns": {role: str(name) for role, name in (columns or {}).items()},
        "ignore": [ignore] if isinstance(ignore, str) else list(map(str, ignore)),
    }


def spell_tuples(table: Any) -> tuple[Any, Tuples]:
    """`table` with one spelling for all equal tuples, and the tuples by their spellings."""
    if not hasattr(table, "isetitem"):
        return table, {}
    table = _with_index(table).copy(deep=False)
    spellings: dict[tuple[Any, ...], str] = {}

    def spelt(cell: Any) -> Any:
        if not isinstance(cell, tuple):
            return cell
        return spellings.get(cell) or spellings.setdefault(cell, str(plain(cell)))

    for place, kind in enumerate(table.dtypes):
        column = table.iloc[:, place]
        if kind.name in ("object", "category") and _has_tuples(column.to_numpy()):
            codes, cells = column.factorize(use_na_sentinel=False)
            distinct = type(column)(list(map(spelt, cells)), dtype=object).astype("category")
            table.isetitem(place, distinct.array.take(codes))
    return table, {spelling: plain(cell) for cell, spelling in spellings.items()}


def _with_index(table: Any) -> Any:
    """A named index, as groupby leaves one, holds columns."""
    return table.reset_index(allow_duplicates=True) if any(table.index.names) else table


def _cells(column: Any) -> Any:
    """The column as integers, as doubles, or as codes of its distinct texts."""
    if isinstance(column.dtype, np.dtype):
        if column.dtype.kind in "iu" and np.can_cast(column.dtype, np.int64):
            return np.ascontiguousarray(column, np.int64)
        if column.dtype == np.float64:
            return np.ascontiguousarray(column)
    if column.dtype == object and len(set(map(type, column.to_numpy()))) > 1:
        # Cells of several types may be equal and yet be spelt apart, as 1 and True are.
        column = column.map(str, na_action="ignore")
    try:
        codes, cells = column.factorize()
    except TypeError:
        codes, cells = column.map(str, na_action="ignore").factorize()
    texts = cells.to_numpy() if cells.dtype.kind == "O" else cells.array
    return codes.astype(np.int64, copy=False), list(map(str, texts))


def _has_tuples(cells: Any) -> bool:
    return any(issubclass(kind, tuple) for kind in set(map(type, cells)))


@contextmanager
def as_file(table: Path | DataFrame) -> Iterator[Path]:
    """The file that holds `table`. For a data frame it is temporary, and no message names it."""
    if isinstance(table, str | os.PathLike):
        yield table
        return
    if not hasattr(table, "isetitem"):
        raise TypeError(f"expected a path or a pandas data frame, not {type(table)}")
    with finishing_writes(), tempfile.TemporaryDirectory() as folder:
        path = os.path.join(folder, "frame.csv")
        items = list(_with_index(table).items())
        titles, columns = [str(title) for title, _ in items], [_cells(own) for _, own in items]
        write_frame(path, titles, columns, len(table.index))
        try:
            yield path
        except Error as error:
            raise type(error)(str(error).replace(path, "the data frame as CSV")) from None
