"""An array as users hold it gives what a clean copy does, and is not copied."""

import math
import tracemalloc

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import mutually_broadcastable_shapes
from oracle import assert_same
from strategies import takes_negative_strides, views

import warpfold as wf


@settings(max_examples=300)
@given(data=st.data(), shapes=mutually_broadcastable_shapes(num_shapes=2, max_dims=4, max_side=9))
def test_views_broadcast_as_in_numpy(mutable, data, shapes):
    drawn = [data.draw(views(shape, takes_negative_strides(mutable))) for shape in (*shapes[0], shapes[1])]
    bases = [mutable.make(base) for base, _ in drawn]
    a, b, out = (view_of(base) for base, (_, view_of) in zip(bases, drawn, strict=True))
    x, y, z = (view_of(base) for base, view_of in drawn)

    assert_same(mutable.back(wf.subtract(a, b)), x - y)
    assert wf.subtract(a, b, out=out) is out
    np.subtract(x, y, out=z)
    assert wf.add(out, b, out=out) is out
    z += y
    assert_same(mutable.back(bases[2]), drawn[2][0])
    assert wf.argmax(a, item=True) == np.argmax(x)
    assert wf.sum(out, where=wf.less(b, 0), item=True) == np.sum(z, where=y < 0, dtype=float)
    assert wf.var(a, item=True) == wf.var(x.flatten(), item=True)


@pytest.mark.parametrize("shape", [(40000, 3), (3, 40000), (300, 517), (64, 1024), (31, 5, 7, 129)], ids=str)
def test_large_views_across_blocks_and_threads(mutable, shape):
    base = np.random.default_rng(0).normal(1000, 1, [n + 4 for n in shape])
    inner = tuple(slice(0, n) for n in shape)
    x, whole = base[inner], mutable.make(base)
    a, row = whole[inner], x.reshape(-1, shape[-1])[0].copy()
    assert wf.sum(a, item=True) == math.fsum(x.ravel())
    assert wf.std(a, item=True) == wf.std(x.flatten(), item=True)
    assert wf.argmin(a.swapaxes(0, -1), item=True) == np.argmin(x.swapaxes(0, -1))
    wf.subtract(a, mutable.make(row), out=a)
    x -= row
    assert_same(mutable.back(whole), base)


def test_a_new_array_is_laid_out_like_its_operand():
    x = np.arange(24.0).reshape(2, 3, 4).transpose(2, 0, 1)
    assert wf.negate(x).strides == x.strides
    assert wf.add(np.broadcast_to(np.ones(3), (2, 3)), 1).flags.c_contiguous


def test_any_rank_while_eight_axes_are_left():
    x = np.arange(2.0**12).reshape([2] * 12 + [1] * 30)
    assert wf.sum(x.T) == x.sum()
    with pytest.raises(ValueError, match="more than 8 axes"):
        wf.argmin(x.T)


def test_parts_of_one_array_that_share_no_element(mutable):
    x = np.arange(48.0).reshape(6, 8)
    a = mutable.make(x)
    wf.negate(a[:, :4], out=a[:, 4:])
    wf.add(a[:, ::2], 1, out=a[:, 1::2])
    x[:, 4:] = -x[:, :4]
    x[:, 1::2] = x[:, ::2] + 1
    assert_same(mutable.back(a), x)


@settings(max_examples=400)
@given(data=st.data())
def test_an_overlap_gives_the_right_result_or_an_error(data):
    shape = data.draw(st.lists(st.integers(1, 3), min_size=1, max_size=3))
    layouts = [(data.draw(st.integers(60, 70)), [8 * data.draw(st.integers(-9, 9)) for _ in shape]) for _ in range(2)]
    memory, expected = np.arange(130.0), np.arange(130.0)

    def views_of(base):
        return [np.lib.stride_tricks.as_strided(base[first:], shape, strides) for first, strides in layouts]

    x, out = views_of(memory)
    try:
        wf.add(x, 1000, out=out)
    except ValueError as error:
        assert "expected" in str(error)
    else:
        values, target = views_of(np.arange(130.0))[0] + 1000, views_of(expected)[1]
        target[...] = values
        assert_same(out, values)
    assert_same(memory, expected)


def test_files_and_records(tmp_path):
    x = np.random.default_rng(0).normal(size=1000)
    np.save(tmp_path / "x.npy", x)
    packed = np.zeros(1000, [("tag", "u1"), ("value", "f8")])
    aligned = np.zeros(1000, np.dtype([("tag", "u1"), ("value", "f8")], align=True))
    packed["value"] = aligned["value"] = x
    mapped = np.load(tmp_path / "x.npy", mmap_mode="r")
    for held in mapped, mapped[::-1], x.astype(">f8"), packed["value"], aligned["value"], memoryview(x), pd.Index(x):
        assert wf.sum(held) == math.fsum(x)
    wf.negate(x, out=np.load(tmp_path / "x.npy", mmap_mode="r+"))
    assert_same(np.load(tmp_path / "x.npy"), -x)


def test_nothing_is_copied(tmp_path):
    x = np.ones((1000, 1000), np.float32)
    x.flags.writeable = False
    mapped = np.memmap(tmp_path / "x", np.int8, "w+", shape=x.shape)
    held = [x, x.T, x[::-1, 1:], mapped, pd.Series(x.ravel(), copy=False)]
    for array in held:
        wf.sum(array)
    tracemalloc.start()
    for array in held:
        wf.sum(array)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 100_000


def test_pandas_keeps_its_labels():
    series = pd.Series([1.0, 2.0], index=["a", "b"], name="price")
    frame = pd.DataFrame([[1.0, 2.0], [3.0, 4.0]], columns=["a", "b"])
    pd.testing.assert_series_equal(wf.multiply(series, 2), series * 2)
    pd.testing.assert_frame_equal(wf.subtract(frame, series), frame - series)
    assert_same(wf.sum(frame), np.float64(10))
    assert wf.sum(series, where=series > 1) == 2
    assert wf.nansum(pd.Series([1, None, 2], dtype="Int64")) == 3
    with pytest.raises(ValueError, match="different labels"):
        wf.dot(series, series[::-1])
    with pytest.raises(ValueError, match="out is read-only"):
        wf.negate(series, out=series)
