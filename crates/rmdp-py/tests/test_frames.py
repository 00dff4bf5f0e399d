"""pandas, Polars and Arrow tables, against their CSV files."""

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
import rmdp

ROWS = {
    "state": ["good", "good", "worn", "worn"],
    "action": [0, 0, 0, 1],
    "next_state": ["good", "worn", "worn", "good"],
    "probability": [0.9, 0.1, 1.0, 1.0],
    "cost": [0, 2, 3, 7],
}
LIBRARIES = [pd.DataFrame, pl.DataFrame, pa.table, pa.record_batch]


def assert_same(model, other):
    assert (model.states, model.actions) == (other.states, other.actions)
    np.testing.assert_equal(model.transitions(), other.transitions())


def from_file(frame, folder):
    frame.to_csv(folder / "model.csv", index=False)
    return rmdp.Model.read(folder / "model.csv")


@pytest.mark.parametrize("library", LIBRARIES)
def test_every_library_gives_the_files_model(library, tmp_path):
    assert_same(rmdp.Model.from_dataframe(library(ROWS)), from_file(pd.DataFrame(ROWS), tmp_path))


@pytest.mark.parametrize("library", LIBRARIES)
@pytest.mark.parametrize("column", ROWS)
def test_a_missing_cell_is_refused_on_its_line(library, column):
    rows = ROWS | {column: [*ROWS[column][:2], None, ROWS[column][3]]}
    with pytest.raises(rmdp.Error, match=f"line 4: the '{column}' column is empty"):
        rmdp.Model.from_dataframe(library(rows))


@pytest.mark.parametrize("library", LIBRARIES)
def test_tuples_and_lists_are_tuples(library):
    place = {"good": (0, 0), "worn": (0, 1)}
    rows = ROWS | {name: [place[s] for s in ROWS[name]] for name in ("state", "next_state")}
    assert rmdp.Model.from_dataframe(library(rows)).states == ((0, 0), (0, 1))


@pytest.mark.parametrize(
    "kinds",
    [
        {"probability": "float32", "cost": "uint64", "state": "category"},
        {"probability": "float16", "cost": "int8", "action": "bool"},
        {"probability": "Float64", "cost": "Int64", "state": "string"},
        {"probability": "object", "cost": "object", "action": "float64"},
    ],
)
def test_a_column_of_any_type_is_read_as_it_is_saved(kinds, tmp_path):
    frame = pd.DataFrame(ROWS).astype(kinds)
    assert_same(rmdp.Model.from_dataframe(frame), from_file(frame, tmp_path))


def test_dates_and_big_endian_numbers_are_read_as_they_are_saved(tmp_path):
    frame = pd.DataFrame(ROWS).assign(action=pd.to_datetime(["2020-01-01"] * 3 + ["2020-01-02"]))
    swapped = frame.astype({"probability": ">f8", "cost": ">i4"})
    assert_same(rmdp.Model.from_dataframe(swapped), from_file(frame, tmp_path))


def test_equal_cells_of_two_types_stay_apart():
    frame = pd.DataFrame(ROWS).assign(action=pd.Series([1, 1, 1, True], dtype=object))
    assert rmdp.Model.from_dataframe(frame).actions == ("1", "True")
