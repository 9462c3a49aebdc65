"""Measures the speed and the error of a solution that has passed, and of the library's beside it."""

import contextlib
import dataclasses
import statistics

import numpy as np

from .cases import Case
from .device import Program
from .trial import Call, Surroundings

ROUNDS = 11


@dataclasses.dataclass(frozen=True)
class Performance:
    seconds: float
    bytes_per_second: float
    share_of_peak: float
    median_ulps: float
    worst_ulps: float


def ulps(call: Call) -> tuple[float, float]:
    each = [
        (abs(output.values - wanted.value) / np.spacing(abs(wanted.value).astype(np.float32))).ravel()
        for output, wanted in zip(call.outputs, call.case.expected, strict=True)
    ]
    return float(np.median(np.concatenate(each))), float(max(map(np.max, each)))


def measure(programs: list[Program], case: Case) -> list[Performance]:
    """They take turns. The first round warms up."""
    times: list[list[float]] = [[] for _ in programs]
    calls = [Call(case, Surroundings()) for _ in programs]
    with contextlib.ExitStack() as stack:
        runs = [stack.enter_context(program.prepared(call)) for program, call in zip(programs, calls, strict=True)]
        for _ in range(1 + ROUNDS):
            for run, own in zip(runs, times, strict=True):
                programs[0].require("empty_cache")
                own.append(run().seconds)
    moved = sum(one.values.nbytes for one in calls[0].inputs + calls[0].outputs)
    medians = [statistics.median(own[1:]) for own in times]
    peak = programs[0].peak_bytes_per_second
    return [
        Performance(time, moved / time, moved / time / peak, *ulps(call))
        for time, call in zip(medians, calls, strict=True)
    ]
