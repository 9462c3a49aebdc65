"""The search and the diagnosis, on NumPy's imitations of faulty kernels. These need no GPU."""

import itertools

import numpy as np
import pytest

from judge.diagnosis import Diagnosis
from judge.search import smallest_failure
from judge.table import PROBLEMS
from judge.verdict import Cause

runs = itertools.count()


def padded(call):
    """The first input, as whole blocks read it."""
    one = call.inputs[0]
    return one.words.view(np.float32)[one.start : one.start + -(-one.values.size // 256) * 256]


def left_in_shared(call):
    return np.uint32(call.around.shared).view(np.float32)


def tree(x, threads):
    sums = np.pad(x, (0, -x.size % threads)).reshape(-1, threads)
    while (threads := threads // 2) > 0:
        sums[:, :threads] += sums[:, threads : 2 * threads]
    return sums[:, 0].sum()


def overrun(call, x):
    call.outputs[0].words[call.outputs[0].start + x.size] = 0
    return np.maximum(x, 0)


# The problem, the cause, the smallest sizes that fail, and the output from the call and the inputs.
FAULTS = [
    ("sum", Cause.RACE, (65,), lambda call, x: x.sum() + (x.size > 64) * (1 + next(runs) % 2)),
    ("sum", Cause.READ_OUTSIDE, (1,), lambda call, x: padded(call).sum()),
    ("sum", Cause.PAST_N, (1,), lambda call, x: x.sum() + (left_in_shared(call) if x.size % 256 else 0)),
    ("sum", Cause.MISSING_BARRIER, (33,), lambda call, x: x.sum() + (left_in_shared(call) if x.size > 32 else 0)),
    ("sum", Cause.UNCLEARED_OUTPUT, (1,), lambda call, x: call.outputs[0].values + x.sum()),
    ("sum", Cause.POWER_OF_TWO, (3,), lambda call, x: tree(x, 100)),
    ("sum", Cause.ONE_BLOCK, (513,), lambda call, x: x[:512].sum()),
    ("add", Cause.ONE_BLOCK, (33793,), lambda call, a, b: np.where(np.arange(a.size) < 132 * 256, a + b, 0)),
    ("max", Cause.PAST_N, (1,), lambda call, x: np.pad(x, (0, -x.size % 256)).max()),
    ("argmin", Cause.TIE, None, lambda call, x: x.size - 1 - x[::-1].argmin()),
    ("subtract", Cause.SWAPPED, (1,), lambda call, a, b: b - a),
    ("add", Cause.CHANGED_INPUT, (1,), lambda call, a, b: np.add(a, b, out=a)),
    ("add", Cause.UNWRITTEN, (1,), lambda call, a, b: call.outputs[0].values),
    ("relu", Cause.WRITE_OUTSIDE, (1,), overrun),
    ("softmax", Cause.OVERFLOW, (1,), lambda call, x: np.exp(x) / np.exp(x).sum()),
    ("sigmoid", Cause.IMPRECISE, (1,), lambda call, x: (1 / (1 + np.exp(-x))).astype(np.float16)),
    ("transpose", Cause.FORMULA, (2, 2), lambda call, a: a.reshape(a.T.shape)),
    ("gemv", Cause.ONE_BLOCK, (1, 257), lambda call, a, x: a[:, :256] @ x[:256]),
]


@pytest.mark.parametrize(("name", "cause", "sizes", "fault"), FAULTS, ids=[f"{one[0]}-{one[1].name}" for one in FAULTS])
def test_the_smallest_case_and_the_cause(name, cause, sizes, fault):
    def solution(call):
        with np.errstate(all="ignore"):
            call.outputs[0].values[...] = fault(call, *(one.values for one in call.inputs))

    case, failure = smallest_failure(solution, PROBLEMS[name])
    assert Diagnosis(solution, case).cause(failure) == cause
    assert sizes in (None, case.sizes)
