"""Accumulators, on every kind of array."""

import copy
import pickle
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import oracle
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from oracle import assert_same

import warpfold as wf

EXAMPLE = Path(__file__).parents[2] / "examples" / "reduce_file.py"


def wide_ranging(random, dtype, shape):
    if dtype not in oracle.FLOATS:
        return (
            random.integers(0, 2, shape) * random.integers(-100, 100, shape)
            if dtype.kind != "b"
            else random.random(shape) < 0.5
        )
    return random.standard_normal(shape) * 2.0 ** random.integers(-12, 5, shape)


@pytest.mark.parametrize("dtype", oracle.TYPES, ids=str)
def test_chunks_give_the_exact_statistics(kind, dtype):
    x = wide_ranging(np.random.default_rng(1), dtype, 3000).astype(dtype)
    total, other = wf.Accumulator(dtype), wf.Accumulator(dtype)
    for chunk in np.split(x[:2000], [0, 1, 700]):
        total.add(kind.make(chunk))
    other.add(x[2000:].reshape(10, 100).T)
    total.merge(other)
    values = oracle.exact(x)
    real = dtype if dtype in oracle.FLOATS else np.float64
    assert total.count == 3000
    assert_same(total.result(), oracle.rounded(sum(values), real) if real == dtype else np.int64(sum(values)))
    assert_same(total.mean(), oracle.rounded(sum(values) / 3000, real))
    assert_same(total.var(ddof=1), oracle.rounded(oracle.variance(values, 1), real))
    assert_same(total.std(dtype="float32"), oracle.rounded(oracle.root(oracle.variance(values)), np.float32))
    assert_same(total.norm(), oracle.rounded(oracle.root(oracle.dot(values, values)), real))


@given(st.lists(st.floats(width=32), max_size=80), st.lists(st.integers(0, 80), max_size=4))
def test_any_split_has_the_state_and_the_bits_of_one_call(values, cuts):
    x = np.float32(values)
    whole, parts, products = (wf.Accumulator("float32") for _ in range(3))
    whole.add(x)
    states = []
    for chunk in np.split(x, sorted(cuts)):
        parts.clear()
        parts.add(chunk)
        states.append(parts.state())
        products.add_dot(chunk, chunk[::-1][::-1])
    parts.set_state(sum(states))
    assert parts.to_bytes() == whole.to_bytes()
    for found, expected in [(parts.result, wf.sum), (parts.mean, wf.mean), (parts.var, wf.var), (parts.norm, wf.norm)]:
        assert_same(found(), expected(x))
    assert_same(products.result(), wf.dot(x, x))


def test_a_shape_takes_rows_columns_and_masks(kind):
    random = np.random.default_rng(2)
    basis, w = random.standard_normal((5, 300)), random.standard_normal(300)
    dots, columns = wf.Accumulator("float64", 5), wf.Accumulator("float64", (5,))
    for part in (slice(0, 111), slice(111, 111), slice(111, 300)):
        dots.add_dot(kind.make(basis[:, part]), kind.make(w[part]))
        columns.add(kind.make(basis.T[part]), axis=0, where=kind.make(basis.T[part] > 0))
    assert_same(dots.result(), [oracle.rounded(oracle.dot(oracle.exact(v), oracle.exact(w)), float) for v in basis])
    assert_same(columns.count, (basis > 0).sum(axis=1))
    assert_same(columns.var(), [oracle.rounded(oracle.variance(oracle.exact(v[v > 0])), float) for v in basis])


def test_it_takes_what_the_functions_take():
    total = wf.Accumulator(float)
    for x in (1.5, [1, 2], pd.Series([0.5]), np.array([3], ">f4"), np.float16(2), np.ones((2, 0)), [True]):
        total.add(x)
    assert (total.result(), total.count, total.shape, total.dtype) == (11, 7, (), "float64")
    assert wf.Accumulator("uint8").dtype == "int32"
    assert np.isnan(wf.Accumulator("float32", (2, 3)).mean()).all()


def test_pickles_and_copies_hold_all_of_it(kind):
    total = wf.Accumulator("float32", 2)
    total.add(kind.make(np.float32([[1e30, 1], [np.inf, 1]])))
    twins = [pickle.loads(pickle.dumps(total, protocol)) for protocol in range(pickle.HIGHEST_PROTOCOL + 1)]
    twins += [copy.copy(total), copy.deepcopy(total), wf.Accumulator.from_bytes(bytearray(total.to_bytes()))]
    total.clear()
    for twin in twins:
        twin.add(np.float32([[-1e30], [1]]))
        assert_same(twin.result(), np.float32([1, np.inf]))


def test_a_pickle_of_format_version_1_opens():
    words = [0x646C6F6670726177, 1, 6, 0, 1, 22 << 32, 2, 0, 2**32 - 1, 2**32 - 1, 2**32 - 1, -1, 0, 0, 0, 25, *[0] * 6]
    stored = b"\x80\x03cwarpfold\nAccumulator\n)\x81C\xb0" + np.array(words, "<i8").tobytes() + b"b."
    total = pickle.loads(stored)
    assert (total.dtype, total.count, total.result(), total.norm()) == ("int32", 2, -1, 5)


@pytest.mark.parametrize(
    ("call", "error", "words"),
    [
        (lambda a: a.add(np.ones(2)), TypeError, "the values are float64"),
        (lambda a: a.add(np.ones((3, 4), "f")), ValueError, r"leave the shape \(3,\); expected \(2,\)"),
        (lambda a: a.add(np.ones((2, 4), "f"), axis=2), ValueError, "axis 2 is out of range"),
        (lambda a: a.add(np.ma.ones((2, 4), "f")), TypeError, "masked array"),
        (lambda a: a.add_dot(np.ones((2, 4), "f"), np.ones(3, "f")), ValueError, "does not broadcast"),
        (lambda a: a.merge(wf.Accumulator("float64", 2)), ValueError, "is for float64 of shape"),
        (lambda a: a.merge(a.state()), TypeError, "expected an Accumulator"),
        (lambda a: a.set_state(a.state()[:-1]), ValueError, "has 101 words; expected 102"),
        (lambda a: a.set_state(a.state().astype(float)), ValueError, "expected a vector of int64"),
        (lambda a: a.set_state(np.arange(102)), ValueError, "not that of an accumulator"),
        (lambda a: a.from_bytes(a.to_bytes()[:-1]), ValueError, "cut short"),
        (lambda a: a.from_bytes(pickle.dumps(a)), ValueError, "not a serialised accumulator"),
        (lambda a: a.result(dtype="int64"), TypeError, "cannot be int64"),
        (lambda a: a.var(ddof=0.5), TypeError, "ddof must be an integer"),
        (lambda a: a.merge_across(None), TypeError, "expected an mpi4py communicator"),
        (lambda a: wf.Accumulator("complex64"), TypeError, "dtype is complex64"),
        (lambda a: wf.Accumulator("float32", (2**40, 2**40)), ValueError, r"2\^22 cells"),
        (lambda a: wf.Accumulator("float32", 2**70), ValueError, r"2\^22 cells"),
        (lambda a: wf.fuse(lambda x: a.add(x))(np.ones((2, 1), "f")), TypeError, "outside"),
    ],
)
def test_a_refusal_loses_nothing(call, error, words):
    total = wf.Accumulator("float32", 2)
    total.add(np.float32([[1], [2]]))
    with pytest.raises(error, match=words):
        call(total)
    assert_same(total.result(), np.float32([1, 2]))


def test_an_integer_sum_never_wraps():
    total = wf.Accumulator("int64")
    total.add([2**62, 2**62])
    with pytest.raises(OverflowError):
        total.result()
    total.add([-1])
    assert total.result() == 2**63 - 1


def test_the_example_reduces_a_file_in_constant_memory(tmp_path):
    def run(x):
        np.save(tmp_path / "a b.npy", x)
        script = f"import runpy; runpy.run_path({str(EXAMPLE)!r}, run_name='__main__')"
        script += "; print(open('/proc/self/status').read())"
        done = subprocess.run([sys.executable, "-c", script, tmp_path / "a b.npy"], capture_output=True, text=True)
        assert f"sum {wf.sum(x)!s}\nmean {wf.mean(x)!s}\nstd {wf.std(x)!s}\n" in done.stdout and "100%" in done.stderr
        return int(re.search(r"VmHWM:\s*(\d+)", done.stdout)[1])

    x = np.random.default_rng(3).standard_normal((5000, 10_001), np.float32)
    assert run(x.T) < run(x[:1000]) + 20_000
