"""pandas, Polars and Arrow tables, column by column, for the readers of files."""

import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, Protocol, TypeAlias

import numpy as np

from ._states import plain
from ._types import Integers, Path, Tuples

Coded: TypeAlias = tuple[Integers, Sequence[Any]]
"""Each row's index among the distinct cells, or -1 for a blank, and those cells."""
Cells: TypeAlias = np.ndarray | Coded


class DataFrame(Protocol):
    """A pandas or Polars data frame, or an Arrow table."""

    @property
    def shape(self) -> tuple[int, int]: ...


def column_options(
    columns: Mapping[str, str] | None, ignore: str | Sequence[str]
) -> dict[str, Any]:
    """The options that say what a table's columns mean."""
    return {
        "columns": {role: str(name) for role, name in (columns or {}).items()},
        "ignore": [ignore] if isinstance(ignore, str) else list(map(str, ignore)),
    }


def is_frame(table: object) -> bool:
    return _columns_of(table) is not None


def native_table(table: Path | DataFrame) -> tuple[Any, Tuples]:
    """`table` as the extension takes it, and the cells that a name would not give back."""
    if isinstance(table, str | os.PathLike):
        return table, {}
    columns_of = _columns_of(table)
    if columns_of is None:
        raise TypeError(f"expected a path, or a pandas, Polars or Arrow table, not {type(table)}")
    tuples: dict[str, Any] = {}
    spellings: dict[tuple[Any, ...], str] = {}

    def spelt(cell: Any) -> str:
        if not isinstance(cell, tuple):
            if isinstance(cell, str) and cell[-1:].isdigit() and cell[0] in "-0123456789":
                tuples[cell] = cell
            return str(cell)
        if cell not in spellings:
            own = plain(cell)
            spellings[cell] = str(own)
            tuples[str(own)] = own
        return spellings[cell]

    def native(cells: Cells) -> Any:
        if isinstance(cells, tuple):
            return np.asarray(cells[0], np.int64), list(map(spelt, cells[1]))
        if cells.dtype.kind in "iu" and np.can_cast(cells.dtype, np.int64):
            return np.asarray(cells, np.int64)
        if cells.dtype.kind == "f" and cells.itemsize in (4, 8):
            return np.asarray(cells, cells.dtype.newbyteorder("="))
        distinct, codes = np.unique(cells, return_inverse=True)
        return native((np.where(cells == cells, codes, -1), list(distinct)))  # noqa: PLR0124

    return [(str(title), native(cells)) for title, cells in columns_of(table)], tuples


def _columns_of(table: object) -> Callable[[Any], Iterator[tuple[Any, Cells]]] | None:
    """The reader for the library that `table` is from, which is told by a method of its own."""
    readers = {"isetitem": _pandas, "iter_columns": _polars, "column_names": _arrow}
    return next((read for mark, read in readers.items() if hasattr(type(table), mark)), None)


def _pandas(frame: Any) -> Iterator[tuple[Any, Cells]]:
    # A named index, as groupby leaves one, holds columns.
    frame = frame.reset_index(allow_duplicates=True) if any(frame.index.names) else frame
    for title, column in frame.items():
        if isinstance(column.dtype, np.dtype) and column.dtype.kind in "iuf":
            yield title, column.to_numpy()
        elif column.dtype.kind == "f":
            yield title, column.to_numpy(column.dtype.numpy_dtype, na_value=np.nan)
        else:
            yield title, _factorized(column)


def _factorized(column: Any) -> Coded:
    try:
        codes, cells = column.factorize()
    except TypeError:
        return _factorized(column.map(str, na_action="ignore"))
    if cells.dtype.kind in "mM":
        return codes, cells.astype(str).tolist()
    distinct = cells.tolist()
    # Cells of several types may be equal and yet be spelt apart, as 1 and True are.
    may_merge = column.dtype == object and not all(isinstance(c, str | tuple) for c in distinct)
    if may_merge and len(set(map(type, column.to_numpy()))) > 1:
        spelt = column.map(lambda cell: cell if isinstance(cell, tuple) else str(cell), "ignore")
        return _factorized(spelt)
    return codes, distinct


def _polars(frame: Any) -> Iterator[tuple[Any, Cells]]:
    for column in frame.iter_columns():
        if column.dtype.is_float() or (column.dtype.is_integer() and not column.has_nulls()):
            yield column.name, column.to_numpy()
            continue
        rows = column.to_frame("cell")
        distinct = rows.drop_nulls().unique().with_row_index("code")
        codes = rows.join(distinct, on="cell", how="left", maintain_order="left")["code"]
        cells = list(map(_unnested, distinct["cell"].to_list()))
        yield column.name, (codes.cast(int).fill_null(-1).to_numpy(), cells)


def _arrow(table: Any) -> Iterator[tuple[Any, Cells]]:
    import pyarrow as arrow  # type: ignore[import-untyped]

    for title, chunks in zip(table.column_names, table.columns, strict=True):
        column = arrow.chunked_array(chunks if hasattr(chunks, "chunks") else [chunks])
        kind = column.type
        if arrow.types.is_floating(kind) or (
            arrow.types.is_integer(kind) and not column.null_count
        ):
            yield title, column.to_numpy()
        elif arrow.types.is_nested(kind):
            # Arrow has no dictionary of lists or structs.
            places: dict[Any, int] = {None: -1}
            cells = map(_unnested, column.to_pylist())
            codes = np.fromiter((places.setdefault(c, len(places) - 1) for c in cells), np.int64)
            yield title, (codes, list(places)[1:])
        else:
            coded = column.combine_chunks().dictionary_encode()
            codes = coded.indices.cast(arrow.int64()).fill_null(-1).to_numpy()
            yield title, (codes, coded.dictionary.to_pylist())


def _unnested(cell: Any) -> Any:
    """A list or a struct as a tuple."""
    if isinstance(cell, list | dict):
        return tuple(map(_unnested, cell.values() if isinstance(cell, dict) else cell))
    return cell
