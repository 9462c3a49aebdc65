"""Element-wise results and their types, against NumPy's."""

import itertools

import ml_dtypes
import numpy as np
import pytest
from oracle import FLOATS, INTEGERS, TYPES, assert_same

import warpfold as wf

BFLOAT16 = np.dtype(ml_dtypes.bfloat16)
PLAIN = [t for t in TYPES if t != BFLOAT16]
BINARY = [
    "add",
    "subtract",
    "multiply",
    "minimum",
    "maximum",
    "less",
    "less_equal",
    "greater",
    "greater_equal",
    "equal",
    "not_equal",
]

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")


def sample(dtype, seed=0):
    random = np.random.default_rng(seed)
    if dtype in FLOATS:
        return np.array([np.nan, np.inf, 3, *random.normal(0, 100, 97)]).astype(dtype)
    if dtype.kind == "b":
        return random.random(100) < 0.5
    limits = np.iinfo(dtype)
    return np.array([limits.min, limits.max, 3, *random.integers(limits.min, limits.max, 97)], dtype)


@pytest.mark.parametrize("name", BINARY)
def test_every_pair_of_types_is_as_in_numpy(name):
    for left, right in itertools.product(PLAIN, repeat=2):
        a, b = sample(left, 1), sample(right, 2)
        if (name, left.kind, right.kind) != ("subtract", "b", "b"):
            assert_same(getattr(wf, name)(a, b), getattr(np, name)(a, b))


@pytest.mark.parametrize("dtype", PLAIN, ids=str)
def test_each_type_in_each_framework(kind, dtype):
    a, b = sample(dtype, 1), sample(dtype, 2)
    assert_same(kind.back(wf.multiply(kind.make(a), kind.make(b))), a * b)
    assert_same(kind.back(wf.where(kind.make(a < b), kind.make(a), 1)), np.where(a < b, a, 1))
    assert_same(kind.back(wf.abs(kind.make(a))), abs(a))


@pytest.mark.parametrize("dtype", PLAIN, ids=str)
def test_python_numbers_adopt_the_type_and_numpy_scalars_keep_theirs(dtype):
    x = sample(dtype)
    for number in True, 3, 0.1, np.int16(3), np.float32(0.1), np.float64(0.1), np.array(0.1):
        assert_same(wf.add(x, number), x + number)
        assert_same(wf.divide(number, x), number / x)
    assert_same(wf.less(x, -300), x < -300)


def test_bfloat16(kind):
    x = sample(BFLOAT16)
    assert_same(kind.back(wf.multiply(kind.make(x), 0.1)), x * BFLOAT16.type(0.1))
    assert_same(kind.back(wf.divide(kind.make(x), x[2])), x / x[2])
    for other, result in (np.int8, BFLOAT16), (np.int16, np.float32), (np.float16, np.float32), (np.int32, np.float64):
        y = sample(np.dtype(other))
        assert_same(kind.back(wf.add(kind.make(x), kind.make(y))), x.astype(result) + y.astype(result))


@pytest.mark.parametrize("dtype", TYPES, ids=str)
def test_a_result_can_be_passed_back_in(kind, dtype):
    x = sample(dtype)[2:]
    assert_same(kind.back(wf.equal(kind.make(x), wf.max(kind.make(x)))), x == x.max())


@pytest.mark.parametrize("dtype", ["int8", "uint8", "int16", "uint16"])
def test_long_arrays_of_small_integers(back_end, dtype):
    @wf.fuse
    def chain(a, b, c):
        return wf.fma(a, b, -a) * 3 - b + c

    limits = np.iinfo(dtype)
    random = np.random.default_rng(7)
    a, b = random.integers(limits.min + 1, limits.max, (2, 300_001), dtype)
    a[[200_000, 200_100]], a[[70_000, 300_000]] = limits.min, limits.max
    for other in np.int8, np.uint8:
        c = b.astype(other)
        assert_same(back_end.back(chain(*map(back_end.make, (a, b, c)))), (a * b - a) * 3 - b + c)
    x, odd = back_end.make(a), a % 2 == 1
    for name in "min", "max", "argmin", "argmax":
        assert_same(back_end.back(getattr(wf, name)(x)), getattr(np, name)(a))
    assert wf.min(x[::3], where=back_end.make(odd)[::3], item=True) == a[::3][odd[::3]].min()
    assert wf.argmax(x, where=back_end.make(~odd), item=True) == np.where(odd, limits.min, a).argmax()


def test_casts():
    for source, target in itertools.product(TYPES, repeat=2):
        x = sample(source)
        if source in FLOATS and target in INTEGERS:
            x = np.concatenate([x, -x, x * x])
            limits = np.iinfo(target)
            clipped = [0 if v != v else int(min(max(v, limits.min), limits.max)) for v in x.astype(float).tolist()]
            assert_same(wf.cast(x, target), np.array(clipped, target))
        elif BFLOAT16 not in (source, target) or source.itemsize <= 2:  # ml_dtypes rounds wider types twice
            assert_same(wf.cast(x, target), (x.astype(np.float32) if source == BFLOAT16 else x).astype(target))


def test_dtype_converts_the_operands_and_out_the_result():
    a, b = sample(np.dtype(np.float16), 1), sample(np.dtype(np.float16), 2)
    assert_same(wf.multiply(a, b, dtype="float32"), np.multiply(a, b, dtype=np.float32))
    assert_same(wf.multiply(a, b, out=np.empty(100)), np.multiply(a, b, out=np.empty(100)))
    wide = sample(np.dtype(np.int64))
    assert_same(wf.maximum(wide, 1, dtype=np.int8), np.maximum(wide, 1, dtype=np.int8))
    assert wf.sum([1, 2], dtype="bfloat16").dtype == BFLOAT16


def test_functions_of_reals_take_integers_as_float64():
    assert_same(wf.sqrt(np.uint8([4, 200])), np.sqrt([4.0, 200.0]))


@pytest.mark.parametrize("name", ["exp", "log", "tanh"])
def test_elementary_functions(kind, name):
    x = np.linspace(0.01, 9, 500, dtype=np.float32)
    np.testing.assert_array_max_ulp(
        kind.back(getattr(wf, name)(kind.make(x))), getattr(np, name)(x.astype(float)).astype(np.float32), 3
    )


def test_lists_and_numbers():
    assert_same(wf.sum([[1, 2], [3, 4]]), np.int64(10))
    assert_same(wf.dot((1, 2.5), range(2)), np.float64(2.5))
    assert_same(wf.mean(3), np.float64(3))
    assert_same(wf.sum([]), np.float64(0))
    assert type(wf.add(1, 2)) is np.int64 and wf.add(1, 2) == 3
    assert_same(wf.multiply(np.float32([1]), 10**30), np.float32([1e30]))
    assert_same(wf.sum(np.array([1, 2], np.longlong)), np.int64(3))
    assert_same(wf.sum(np.uint8([0, 2, 255]).view(bool)), np.int64(2))


def test_every_operation_has_its_function():
    functions = {name for name in wf.__all__ if name.islower()} - {"fuse"}
    assert {name for name in wf._core.operations if not name.startswith(("norm_", "normalize_"))} == functions
