"""The table of problems: its formulas, its tolerances, and the files that it describes."""

import math
import re

import numpy as np
import pytest
from judging import ROOT

from judge import cases
from judge.data import Data
from judge.table import PROBLEMS
from judge.trial import attempt

F = np.float32
every_problem = pytest.mark.parametrize("problem", PROBLEMS.values(), ids=list(PROBLEMS))


def chain(x):
    """The worst order that is honest: one float32 addition after another."""
    return np.cumsum(x, axis=-1, dtype=F)[..., -1:]


def mean(x):
    return chain(x / F(x.shape[-1]))


def softmax(x):
    powers = np.exp(x - x.max())
    return powers * (1 / chain(powers))


# As someone might write each in float32, and often not as the table does.
HONEST = {
    "dot": lambda a, b: chain(a * b),
    "sum": chain,
    "mean_variance": lambda x: (mean(x), mean((x - mean(x)) ** 2)),
    "cosine": lambda a, b: chain(a * b) / np.sqrt(chain(a * a) * chain(b * b)),
    "l1_normalize": lambda x: x * (1 / chain(abs(x))),
    "l2_normalize": lambda x: x * (1 / np.sqrt(chain(x * x))),
    "softmax": softmax,
    "sigmoid": lambda x: np.exp(x) / (1 + np.exp(x)),
    "tanh": lambda x: (np.exp(x) - np.exp(-x)) / (np.exp(x) + np.exp(-x)),
    "gelu": lambda x: x / 2 * (1 + np.vectorize(math.erf, [F])(x * F(0.70710678))),
    "swish": lambda x: x / (1 + np.exp(-x)),
    "leaky_relu": lambda x: np.maximum(x, F(0.2) * x),
    "rms_norm": lambda x, gamma: x * gamma * (1 / np.sqrt(mean(x * x) + F(1e-5))),
    "layer_norm": lambda x, gamma, beta: gamma * (x - mean(x)) / np.sqrt(mean((x - mean(x)) ** 2) + F(1e-5)) + beta,
    "gemv": lambda a, x: chain(a * x)[:, 0],
}


def as_solution(function):
    def solution(call):
        found = function(*(one.values for one in call.inputs))
        for output, values in zip(call.outputs, found if isinstance(found, tuple) else [found], strict=True):
            output.values[...] = values

    return solution


def test_the_table_the_files_and_the_manual_list_the_same_problems():
    assert {file.stem for file in (ROOT / "problems").glob("*.cu")} == set(PROBLEMS)
    rows = re.findall(r"^\| (`.*?) \| `(.*?)`", (ROOT / "docs/exercises.md").read_text(encoding="utf-8"), re.MULTILINE)
    listed = {name: declaration for names, declaration in rows for name in re.findall(r"`(\w+)`", names)}
    assert listed == {name: problem.declaration for name, problem in PROBLEMS.items()}


@every_problem
def test_the_formula_gives_the_examples(problem):
    for case in cases.examples(problem):
        for found, wanted in zip(case.expected, case.data[len(case.inputs) :], strict=True):
            np.testing.assert_allclose(found.value, np.atleast_1d(wanted), rtol=1e-6, atol=1e-15, strict=False)


def softmax_by_logarithm(x):
    return np.exp(x - (x.max() + np.log(chain(np.exp(x - x.max())))))


@pytest.mark.parametrize(("name", "function"), [*HONEST.items(), ("softmax", softmax_by_logarithm)])
def test_honest_float32_passes(name, function):
    tried = [case for case in cases.all_cases(PROBLEMS[name]) if case.elements < (10**8 if name == "dot" else 10**5)]
    assert [attempt(as_solution(function), case) for case in tried] == [None] * len(tried)


@pytest.mark.parametrize(
    ("name", "data", "wrong"),
    [
        ("dot", Data.ONES_AND_TWOS, lambda a, b: chain((a * b)[1:])),
        ("softmax", Data.EQUAL, lambda x: np.ones_like(x) / F(x.size - 256)),
        ("mean_variance", Data.LAST, lambda x: (x[:-1].mean(), x[:-1].var())),
    ],
)
def test_a_few_missing_terms_show_at_the_limit(name, data, wrong):
    assert attempt(as_solution(wrong), cases.Case(PROBLEMS[name], (10**7,), data, None)) is not None


@pytest.mark.parametrize(
    ("name", "wrong"),
    [
        ("gelu", lambda x: x / 2 * (1 + np.tanh(0.7978846 * (x + 0.044715 * x**3)))),
        ("mean_variance", lambda x: (x.mean(), x.var(ddof=1))),
        ("rms_norm", lambda x, gamma: x / (np.sqrt(mean(x * x)) + 1e-5) * gamma),
        ("min", lambda x: x.min(initial=1e9)),
        ("softmax", lambda x: np.exp(x - x.max(initial=0)) / (chain(np.exp(x - x.max(initial=0))) + 1e-38)),
        ("dot", lambda a, b: chain(a.astype(np.float16) * b)),
    ],
)
def test_a_near_miss_fails(name, wrong):
    tried = [case for case in cases.all_cases(PROBLEMS[name]) if 1 < case.elements < 300]
    assert any(attempt(as_solution(wrong), case) for case in tried)
