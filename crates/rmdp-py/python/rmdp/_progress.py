"""A progress bar on standard error."""

import sys
import time
from typing import Self

INTERVAL = 0.2
WIDTH = 30


class Progress:
    """By default it shows in a terminal or a notebook, once the work has taken a moment."""

    def __init__(self, is_wanted: bool | None) -> None:
        is_watched = "ipykernel" in sys.modules or (sys.stderr is not None and sys.stderr.isatty())
        self._is_wanted = is_watched if is_wanted is None else is_wanted
        self._due, self._is_shown = time.monotonic() + (0 if is_wanted else INTERVAL), False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._is_shown:
            print(file=sys.stderr)

    def show(self, states: int, total: int) -> None:
        is_last = self._is_shown and states == total
        if self._is_wanted and (is_last or time.monotonic() >= self._due):
            bar = "#" * (WIDTH * states // total)
            print(f"\r[{bar:{WIDTH}}] {states} of {total} states", end="", file=sys.stderr)
            self._due, self._is_shown = time.monotonic() + INTERVAL, True
