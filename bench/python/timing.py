"""Jobs, and timing their contestants side by side."""

import dataclasses
import statistics
import time
import timeit
from collections.abc import Callable
from typing import Any

LADDER = (4096, 16384, 131072, 10**6, 10**7)
BATCHES = 11


@dataclasses.dataclass
class Job:
    """Each contestant is a statement over the names that `prepare` gives. warpfold's comes first."""

    group: str
    size: int | str
    contestants: dict[str, str]
    prepare: Callable[[], dict[str, Any]]
    finish: Callable[[], None] = lambda: None
    """Waits for a GPU, at the end of a batch."""
    rest: float = 0
    """Seconds before a batch, for the threads of the contestant before to stop spinning."""
    seconds: float = 0.01
    """The least that a batch takes."""

    @property
    def name(self) -> str:
        return f"{self.group}/{self.size}"


def measure(job: Job) -> dict[str, float]:
    """The median microseconds of a call. Contestants take turns, batch by batch."""
    names = job.prepare()
    timers = {who: timeit.Timer(statement, globals=names) for who, statement in job.contestants.items()}

    def batch(who: str, calls: int) -> float:
        job.finish()
        start = time.perf_counter()
        timers[who].timeit(calls)
        job.finish()
        return (time.perf_counter() - start) / calls

    calls = {}
    for who in timers:
        batch(who, 2)  # compiles
        calls[who] = 1
        while batch(who, calls[who]) * calls[who] < job.seconds:
            calls[who] *= 2
    times: dict[str, list[float]] = {who: [] for who in timers}
    for _ in range(BATCHES):
        for who in timers:
            time.sleep(job.rest)
            times[who].append(batch(who, calls[who]))
    return {who: 1e6 * statistics.median(each) for who, each in times.items()}
