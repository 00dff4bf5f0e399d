"""Finding a peer's fastest setting."""

import json
import math
import multiprocessing
import signal
import sys
from collections.abc import Callable, Mapping
from importlib.metadata import version
from multiprocessing.connection import Connection

import numpy as np

from .task import Task, Vector

Run = tuple[float, Vector]
"""The seconds taken, and the answer."""

Setting = Callable[[float], Run | None]
"""One run, which may give up once it has taken the given seconds."""

CLOSE = 1.3
"""Settings within this factor of the fastest are timed again."""

LONG = 3.0
"""A run of this many seconds averages out the noise by itself."""

LONGEST = 20.0
"""The most seconds for a run in a child process."""


def in_child(solve: Callable[[], Run], limit: float) -> Run | None:
    """One solve in a child process, so that it starts cold and an alarm can end it."""

    def child(sender: Connection) -> None:
        signal.setitimer(signal.ITIMER_REAL, min(2 * limit, LONGEST))
        sender.send(solve())

    receiver, sender = multiprocessing.Pipe(duplex=False)
    process = multiprocessing.get_context("fork").Process(target=child, args=(sender,))
    process.start()
    sender.close()
    try:
        run: Run | None = receiver.recv()
    except EOFError:
        run = None
    process.join()
    if process.exitcode not in (0, -signal.SIGALRM):
        raise RuntimeError("the peer failed")
    return run


def race(package: str, task: Task, settings: Mapping[str, Setting]) -> None:
    """Print the fastest setting whose answer agrees with the task's."""
    seconds: dict[str, float] = {}
    differences: dict[str, float] = {}
    names = list(settings)
    for _ in range(task.parameters["rounds"]):
        for name in names:
            run = settings[name](CLOSE * min(seconds.values(), default=math.inf))
            if run is None:
                continue
            differences[name] = float(np.abs(run[1] - task.answer).max())
            # Each side may be off by the tolerance.
            if differences[name] <= 2 * task.parameters["tolerance"]:
                seconds[name] = min(run[0], seconds.get(name, math.inf))
        if not seconds:
            sys.exit(f"{package} disagrees with rmdp at every setting: {differences}")
        limit = min(CLOSE * min(seconds.values()), LONG)
        names = [name for name in seconds if seconds[name] <= limit]

    best = min(seconds, key=seconds.__getitem__)
    report = {
        "program": f"{package} {version(package)}",
        "setting": best,
        "seconds": seconds[best],
        "difference": differences[best],
    }
    print(json.dumps(report))
