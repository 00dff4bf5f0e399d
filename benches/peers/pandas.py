"""`pandas.read_csv` on a model file. It only parses, where rmdp also validates."""

from functools import partial
from pathlib import Path
from time import perf_counter

import pandas as pd

from .race import Run, race
from .task import Task

INDICES = dict.fromkeys(("state", "action", "next_state"), "int32")


def read(path: Path, types: dict[str, str] | None, _limit: float) -> Run:
    """One load, whose answer is the column of probabilities."""
    began = perf_counter()
    table = pd.read_csv(path, dtype=types, na_filter=types is None)
    return perf_counter() - began, table["probability"].to_numpy()


def main() -> None:
    task = Task()
    path = task.folder / "model.csv"
    settings = {
        "C engine": partial(read, path, None),
        "C engine, typed, no missing values": partial(read, path, INDICES),
    }
    race("pandas", task, settings)


if __name__ == "__main__":
    main()
