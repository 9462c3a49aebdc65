"""Every exercise. Where textbooks give two formulas, an answer uses the less stable, so that both pass."""

import math
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from .bounded import ROUNDING, Bounded, approximated
from .data import Data
from .problem import Problem


def pick(function: Callable[..., Any]) -> Callable[[Bounded], Bounded]:
    """For what takes no arithmetic, and so must be exact."""
    return lambda x: Bounded.of(function(x.value))


def variance(x: Bounded) -> Bounded:
    mean = x.mean()
    return (x * x).mean() - mean * mean


def sigmoid(x: Bounded) -> Bounded:
    return ((x * 0.5).tanh() + 1) * 0.5


def softmax(x: Bounded) -> Bounded:
    """A solution may also put the sum's logarithm into the exponent."""
    top = float(x.value.max())
    powers = (x - top).exp()
    shares = powers / powers.sum()
    return approximated(shares.value, shares.error, 2 * ROUNDING * (abs(top) + math.log(x.value.size)))


def length(x: Bounded) -> Bounded:
    return (x * x).sum().sqrt()


PICKS = (Data.NORMAL, Data.ONES_AND_TWOS, Data.RISING, Data.FALLING)
TWO_VECTORS = "const float* A, const float* B, float* C, int N"
TWO_MATRICES = "const float* A, const float* B, float* C, int M, int N"
SQUARE = [[1, 2], [3, 4]]

of_one = partial(Problem, declaration="const float* input, float* result, int N", shapes="N")
of_two = partial(Problem, declaration="const float* A, const float* B, float* result, int N", shapes="N N")
index = partial(Problem, declaration="const float* input, int* result, int N", shapes="N", data=PICKS)
vector = partial(Problem, declaration="const float* input, float* output, int N", shapes="N")
activation = partial(vector, data=(Data.NORMAL, Data.WIDE))
by_rows = partial(Problem, data=(Data.NORMAL, Data.ONES_AND_TWOS, Data.SMALL), settings={"eps": 1e-5})

ALL = [
    of_two(
        "dot",
        answer=lambda a, b: (a * b).sum(),
        examples=[([1, 2, 3, 4], [5, 6, 7, 8], 70), ([0.5, -1, 2], [4, 3, -1], -3)],
    ),
    of_one(
        "min",
        answer=pick(np.min),
        examples=[([3, 1, 4, 1, 5, 9, 2, 6], 1), ([-3, -1, -4, -5], -5)],
        data=PICKS,
        prefilled=float(np.finfo(np.float32).max),
    ),
    Problem(
        "subtract",
        TWO_VECTORS,
        "N N",
        lambda a, b: a - b,
        [([1, 2, 3, 4], [5, 6, 7, 8], [-4, -4, -4, -4]), ([1.5, 2.5, 3.5], [0.5, 0.5, 0.5], [1, 2, 3])],
        kernel="vector_sub",
        blocks=(None, 256),
    ),
    Problem(
        "dot_partials",
        "const float* a, const float* b, float* partialSums, int n",
        "n n",
        lambda a, b, block: (a * b).sum(block),
        [([1, 1, 1], [2, 2, 2], [6])],
        limit=4096,
        kernel="dotProduct",
        blocks=(256, 100, 33),
    ),
    Problem(
        "dot_int",
        "const int* A, const int* B, long long* result, int N",
        "N N",
        lambda a, b: (a * b).sum(),
        [([9, 0, 4], [9, 5, 2], 89)],
        data=(Data.DIGITS,),
        limit=16384,
    ),
    Problem("add", TWO_VECTORS, "N N", lambda a, b: a + b, [([1, 2], [0.5, -4], [1.5, -2])]),
    of_one("sum", answer=lambda x: x.sum(), examples=[([1, -2, 3.5], 2.5)]),
    of_one("max", answer=pick(np.max), examples=[([-3, -1, -4], -1)], data=PICKS),
    index("argmin", answer=pick(np.argmin), examples=[([3, 1, 4, 1], 1)]),
    index("argmax", answer=pick(np.argmax), examples=[([2, 7, 9, 9], 2)]),
    Problem(
        "mean_variance",
        "const float* input, float* mean_out, float* var_out, int N",
        "N",
        lambda x: (x.mean(), variance(x)),
        [([1, 2, 3, 4], 2.5, 1.25)],
        data=(Data.NORMAL, Data.ONES_AND_TWOS, Data.LAST),
    ),
    of_two("cosine", answer=lambda a, b: (a * b).sum() / (length(a) * length(b)), examples=[([3, 4], [4, 3], 0.96)]),
    vector("l1_normalize", answer=lambda x: x / abs(x).sum(), examples=[([1, -3], [0.25, -0.75])]),
    vector("l2_normalize", answer=lambda x: x / length(x), examples=[([3, -4], [0.6, -0.8])]),
    vector(
        "softmax",
        answer=softmax,
        examples=[([0, math.log(3)], [0.25, 0.75])],
        data=(Data.NORMAL, Data.LARGE, Data.LOW, Data.EQUAL),
    ),
    activation("relu", answer=pick(lambda x: np.maximum(x, 0)), examples=[([-1, 0, 2], [0, 0, 2])]),
    activation("sigmoid", answer=sigmoid, examples=[([0, math.log(3)], [0.5, 0.75])]),
    activation("tanh", answer=Bounded.tanh, examples=[([0, math.log(2)], [0, 0.6])]),
    activation(
        "gelu",
        answer=lambda x: x * ((x / math.sqrt(2)).erf() + 1) * 0.5,
        examples=[([-1, 0, 1], [-0.15865525, 0, 0.84134475])],
    ),
    activation("swish", answer=lambda x: x * sigmoid(x), examples=[([0, 1], [0, 0.73105858])]),
    activation(
        "leaky_relu",
        declaration="const float* input, float* output, float alpha, int N",
        answer=lambda x, alpha: x * Bounded.of(np.where(x.value < 0, alpha, 1)),
        examples=[([-10, 3], [-2, 3])],
        settings={"alpha": 0.2},
    ),
    by_rows(
        "rms_norm",
        "const float* input, const float* gamma, float* output, int M, int N, float eps",
        "MN N",
        lambda x, gamma, eps: x / ((x * x).mean() + eps).sqrt() * gamma,
        [([[10, -70], [20, 20]], [1, 2], [[0.2, -2.8], [1, 2]])],
    ),
    by_rows(
        "layer_norm",
        "const float* input, const float* gamma, const float* beta, float* output, int M, int N, float eps",
        "MN N N",
        lambda x, gamma, beta, eps: (x - x.mean()) / (variance(x) + eps).sqrt() * gamma + beta,
        [([[10, 30], [40, 0]], [1, 2], [0, 5], [[-1, 7], [1, 3]])],
    ),
    Problem(
        "gemv",
        "const float* A, const float* x, float* y, int M, int N",
        "MN N",
        lambda a, x: (a * x).sum()[:, 0],
        [(SQUARE, [1, -2], [-3, -5])],
    ),
    Problem(
        "outer",
        "const float* a, const float* b, float* C, int M, int N",
        "M N",
        lambda a, b: a[:, None] * b,
        [([1, 2], [3, 4, 5], [[3, 4, 5], [6, 8, 10]])],
    ),
    Problem("matrix_add", TWO_MATRICES, "MN MN", lambda a, b: a + b, [(SQUARE, [[5, 6], [7, 8]], [[6, 8], [10, 12]])]),
    Problem("hadamard", TWO_MATRICES, "MN MN", lambda a, b: a * b, [(SQUARE, [[5, 6], [7, 8]], [[5, 12], [21, 32]])]),
    Problem(
        "transpose",
        "const float* A, float* B, int M, int N",
        "MN",
        pick(np.transpose),
        [([[1, 2, 3], [4, 5, 6]], [[1, 4], [2, 5], [3, 6]])],
        data=(Data.NORMAL,),
    ),
]
PROBLEMS = {problem.name: problem for problem in ALL}
