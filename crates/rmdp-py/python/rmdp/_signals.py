"""SIGTERM, which by default would end the process in the middle of a write."""

import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager


class _Terminated(BaseException):
    pass


def _interrupt(*_: object) -> None:
    raise _Terminated


@contextmanager
def finishing_writes() -> Iterator[None]:
    """Let SIGTERM stop the work as Ctrl-C does, and end the process only then.

    A handler that the program has set stays in charge. Only the main thread can set one.
    """
    is_main = threading.current_thread() is threading.main_thread()
    if not is_main or signal.getsignal(signal.SIGTERM) != signal.SIG_DFL:
        yield
        return
    signal.signal(signal.SIGTERM, _interrupt)
    try:
        try:
            yield
        finally:
            signal.signal(signal.SIGTERM, signal.SIG_DFL)
    except _Terminated:
        signal.signal(signal.SIGTERM, signal.SIG_DFL)
        signal.raise_signal(signal.SIGTERM)
        # A container's first process ignores a signal that it does not handle.
        raise SystemExit(128 + signal.SIGTERM) from None
