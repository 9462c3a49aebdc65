"""A reduction along axes gives each row its exact result, however the row lies and whatever lies around it."""

import math

import numpy as np
import oracle
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, valid_tuple_axes
from oracle import FLOATS, assert_same
from strategies import takes_negative_strides, views

import warpfold as wf

BFLOAT16 = FLOATS[1]
EXACT = {
    "sum": sum,
    "mean": lambda x: sum(x) / len(x),
    "var": oracle.variance,
    "std": lambda x: oracle.root(oracle.variance(x)),
    "norm": lambda x: oracle.root(oracle.dot(x, x)),
    "min": min,
}


def rows_of(x, axes):
    axes = sorted(axis % x.ndim for axis in axes)
    moved = np.moveaxis(x, axes, range(-len(axes), 0))
    return moved.reshape(*moved.shape[: x.ndim - len(axes)], -1)


def each_row(function, rows, dtype):
    flat = rows.reshape(-1, rows.shape[-1])
    return np.array([function(row) for row in flat], dtype).reshape(rows.shape[:-1])


def cancelling(dtype):
    """Few values of very different sizes, so that many sums need the exact pass."""
    large = 2.0 ** (np.finfo(np.float32 if dtype == BFLOAT16 else dtype).maxexp // 2 - 2)
    return lambda random, shape: random.choice([large, -large, 1, 3, -1 / large, 0.3], shape).astype(dtype)


@pytest.mark.parametrize(
    ("name", "dtype"), [*zip(EXACT, FLOATS + FLOATS[2:], strict=True), ("sum", FLOATS[3])], ids=str
)
@given(data=st.data(), shape=array_shapes(max_dims=4, max_side=7), keepdims=st.booleans())
def test_any_axes_of_any_view(mutable, name, dtype, data, shape, keepdims):
    if dtype == BFLOAT16 and hasattr(mutable.make(np.zeros(1)), "get"):
        dtype = FLOATS[0]
    base, view_of = data.draw(views(shape, takes_negative_strides(mutable), cancelling(dtype)))
    axes = data.draw(valid_tuple_axes(len(shape)))
    x = view_of(base)
    expected = each_row(lambda row: oracle.rounded(EXACT[name](oracle.exact(row)), dtype), rows_of(x, axes), dtype)
    found = getattr(wf, name)(view_of(mutable.make(base)), axis=axes, keepdims=keepdims)
    assert_same(mutable.back(found), np.expand_dims(expected, axes) if keepdims else expected)


@given(data=st.data(), shape=array_shapes(min_dims=5, max_dims=8, max_side=3))
def test_an_index_counts_in_c_order_up_to_rank_8(back_end, data, shape):
    base, view_of = data.draw(views(shape, takes_negative_strides(back_end), lambda r, s: r.integers(0, 4, s) * 1.0))
    axes = data.draw(valid_tuple_axes(len(shape)))
    expected = rows_of(view_of(base), axes).argmax(-1)
    assert_same(back_end.back(wf.argmax(view_of(back_end.make(base)), axes)), expected)


# Between them: a thread, a team and a block for a row, and several blocks; columns that are whole and cut.
SHAPES = [(3000, 3), (1100, 64), (70, 1000), (33, 4099), (3, 300007), (20000, 24), (2, 40, 130), (1, 1 << 20)]


def with_hard_rows(shape, dtype):
    """The first row sums to 1 from huge values, and the last has a mean far above its spread."""
    random = np.random.default_rng(0)
    x = random.normal(size=shape).reshape(-1, shape[-1])
    half = cancelling(dtype)(random, (shape[-1] - 1) // 2).astype(float)
    x[-1] += 2.0 ** (2 * dtype.itemsize + 2)
    x[0] = np.concatenate([half, [1], -half, [0]])[: shape[-1]]
    return x.reshape(shape).astype(dtype)


@pytest.mark.parametrize("dtype", FLOATS[1:], ids=str)
@pytest.mark.parametrize("name", ["sum", "var", "cosine", "argmin"])
def test_a_row_has_the_same_bits_alone_in_a_batch_and_as_a_column(back_end, name, dtype):
    for shape in SHAPES:
        x = with_hard_rows(shape, dtype)
        others = [np.ones(shape[-1], dtype)] if name == "cosine" else []
        function = getattr(wf, name)
        expected = np.apply_along_axis(function, -1, x, *others)
        for layout in x, np.asfortranarray(x):
            assert_same(back_end.back(function(*map(back_end.make, [layout, *others]), -1)), expected)
        first = back_end.make(x)[:1]
        assert_same(back_end.back(function(first, *map(back_end.make, others), -1)), expected[:1])


@pytest.mark.parametrize("order", "CF")
def test_every_row_may_be_hard(back_end, order):
    for shape in (2000, 3), (40, 70001), (150, 140001):
        x = np.zeros(shape, np.float32, order=order)
        x[:, 0], x[:, 1], x[:, -1] = 1e30, np.arange(shape[0]), -1e30
        assert_same(back_end.back(wf.sum(back_end.make(x), 1)), x[:, 1])
        assert_same(back_end.back(wf.nanmean(back_end.make(x), 1)), x[:, 1] / np.float32(shape[1]))


@pytest.mark.parametrize("width", [1, 2, 3, 4])
def test_a_thread_takes_several_thin_rows_and_any_may_be_hard(back_end, width):
    some = np.random.default_rng(width).normal(size=(1009, 5)).astype(np.float32)
    some[500, :3], some[600:610] = (1e30, 1, -1e30), some[600:610] + 1e5
    x = back_end.make(np.tile(some, (2000, 1)))[:, :width]
    for function in wf.sum, wf.var, wf.argmax, lambda a, axis: wf.layer_norm(a, axis=axis):
        expected = np.apply_along_axis(function, 1, some[:, :width], None)
        assert_same(back_end.back(function(x, 1)), np.concatenate([expected] * 2000))


@pytest.mark.parametrize("dtype", [np.int8, *FLOATS[1:]], ids=str)
def test_the_first_of_equals_wins_wherever_a_row_starts(back_end, dtype):
    random = np.random.default_rng(4)
    for shape in (999, 21), (300, 301), (9, 70001):
        x = (random.random(shape) < random.choice([0, 3 / shape[1], 0.5], (shape[0], 1))).astype(dtype)
        for layout in x, np.asfortranarray(x):
            assert_same(back_end.back(wf.argmax(back_end.make(layout), 1)), x.argmax(1))


@pytest.mark.parametrize("dtype", [np.int32, *FLOATS[1:]], ids=str)
def test_a_few_long_columns(dtype):
    random = np.random.default_rng(5)
    for shape in (2048, 3), (2063, 7), (70001, 2), (9001, 31), (2050, 515):
        whole = random.integers(-9, 10, shape) * (random.random(shape) < 0.01)
        weights = random.integers(0, 3, shape[0])
        for part in np.s_[:], np.s_[:, 1:], np.s_[::-1], np.s_[:, ::-1]:
            x, exact = whole.astype(dtype)[part], whole[part]
            assert_same(wf.argmax(x, 0), exact.argmax(0))
            assert_same(wf.min(x, 0), exact.min(0).astype(dtype))
            assert_same(wf.mean(x, 0, dtype=np.float64), exact.sum(0) / len(x))
            assert_same(wf.dot(x.T, weights.astype(dtype), 1, dtype=np.float64), np.float64(weights @ exact))
            kept = random.random(x.shape) < 0.9
            spoilt = x if dtype == np.int32 else np.where(kept, x, np.array(np.nan, dtype))
            assert_same(wf.mean(spoilt, 0, where=kept, dtype=np.float64), (exact * kept).sum(0) / kept.sum(0))
            assert_same(wf.dot(spoilt, x, 0, where=kept, dtype=np.float64), np.float64((exact**2 * kept).sum(0)))
            assert_same(wf.argmin(spoilt, 0, where=kept), np.where(kept, exact, 10).argmin(0))


def test_a_hard_row_may_have_gaps_and_lie_across_the_memory(back_end):
    x = np.ones((40, 9, 256), np.float32)
    x[3, 2], x[-1, 6] = 1e30, -1e30
    assert_same(back_end.back(wf.sum(back_end.make(x)[:, :7], (0, 1))), np.full(256, 278, np.float32))


@pytest.mark.parametrize("axis", [0, 1])
@pytest.mark.parametrize("name", ["nanvar", "nanargmax", "max"])
def test_masks_and_special_values(back_end, name, axis):
    random = np.random.default_rng(1)
    x = random.choice([1, 2.5, -0.0, 7, np.nan, np.inf], (70, 300), p=[0.3, 0.3, 0.2, 0.19, 0.007, 0.003])
    mask = random.random(x.shape) < 0.7
    function = getattr(wf, name)
    expected = [function(row, where=kept) for row, kept in zip(rows_of(x, [axis]), rows_of(mask, [axis]), strict=True)]
    assert_same(back_end.back(function(back_end.make(x), axis, where=back_end.make(mask))), np.array(expected))


def test_integers(back_end):
    x = np.random.default_rng(2).integers(-128, 128, (300, 70), np.int8)
    assert_same(back_end.back(wf.sum(back_end.make(x), 0)), x.sum(0, np.int64))
    assert_same(back_end.back(wf.min(back_end.make(x), 1)), x.min(1))
    large = 2**62 + x.astype(np.int64) * 256 + 1
    for axis in 0, 1:
        expected = each_row(lambda row: float(oracle.variance(oracle.exact(row), 1)), rows_of(large, [axis]), float)
        assert_same(back_end.back(wf.var(back_end.make(large), axis, ddof=1)), expected)
    near_ties = np.int64([[2**62 + 2**9] * 69 + [2**62 + 2**9 + i] for i in (-1, 0, 1)])
    assert_same(back_end.back(wf.mean(back_end.make(near_ties), 1)), 2.0**62 + np.array([0, 0, 2**10]))
    with pytest.raises(OverflowError):
        wf.sum(back_end.make(large), 1)


def test_the_slow_axis_of_float16_is_not_summed_naively(kind):
    assert_same(kind.back(wf.sum(kind.make(np.ones((3000, 4), np.float16)), 0)), np.full(4, 3000, np.float16))


def test_one_query_is_scored_against_a_matrix(back_end):
    keys, query = np.float32([[3, 4], [-4, 3], [0, 0]]), np.float32([6, 8])
    assert_same(back_end.back(wf.cosine(*map(back_end.make, (keys, query)), -1)), np.float32([1, 0, np.nan]))
    pairs = wf.dot(back_end.make(keys[:, None]), back_end.make(keys), axis=2, dtype="float64")
    assert_same(back_end.back(pairs), (keys @ keys.T).astype(float))


def test_out_may_be_strided_and_keep_the_axes(back_end):
    x = np.arange(24, dtype=np.float32).reshape(2, 3, 4)
    out = back_end.make(np.zeros((2, 1, 8)))
    wf.sum(back_end.make(x), 1, out=out[..., ::2])
    wf.max(back_end.make(x), -2, out=out[:, 0, 1::2])
    assert_same(back_end.back(out)[:, 0], np.stack([x.sum(1), x.max(1)], -1).reshape(2, 8).astype(float))
    assert_same(back_end.back(wf.sum(back_end.make(x), keepdims=True)), x.sum(keepdims=True))


def test_fused(back_end):
    @wf.fuse
    def nearest(points, centre, moved):
        distances = wf.norm(points - centre, axis=-1)
        moved[...] = points * 2
        return distances, wf.max(moved, axis=0), wf.dot(points, centre, -1)

    x, centre = np.random.default_rng(3).normal(size=(50, 33)), np.arange(33.0)
    points = back_end.make(x)
    distances, largest, products = map(back_end.back, nearest(points, back_end.make(centre), points))
    assert_same(distances, wf.norm(x - centre, axis=1))
    assert_same(largest, 2 * x.max(0))
    assert_same(products, wf.matvec(2 * x, centre))


def test_empty_axes_are_as_in_numpy(back_end):
    x = back_end.make(np.zeros((0, 3), np.float32))
    assert_same(back_end.back(wf.sum(x, 0)), np.zeros(3, np.float32))
    assert_same(back_end.back(wf.var(x, 0)), np.full(3, np.nan, np.float32))
    assert_same(back_end.back(wf.max(x, 1)), np.zeros(0, np.float32))
    assert_same(back_end.back(wf.softmax(x, 0)), np.zeros((0, 3), np.float32))
    with pytest.raises(ValueError, match=r"\(0, 3\), so the rows are empty"):
        wf.max(x, 0)
    with pytest.raises(ValueError, match="no element of a row"):
        wf.nanmin(back_end.make(np.float32([[1, 2], [np.nan, np.nan]])), 1)


def test_pandas_labels_are_not_moved_to_another_axis():
    frame = pd.DataFrame([[1.0, 2.0], [3.0, 4.0]], index=["a", "b"], columns=["c", "d"])
    for found in wf.sum(frame, 1), wf.transpose(frame), wf.matvec(np.eye(2), frame["c"]):
        assert type(found) is np.ndarray
    assert wf.normalize(frame, 1).loc["b", "c"] == 3 / 7


X = np.ones((2, 3))
REFUSALS = [
    (r"axis 2 is out of range for the shape \(2, 3\)", lambda: wf.sum(X, 2)),
    (r"axis -3 is out of range for the shape \(2, 3\)", lambda: wf.softmax(X, -3)),
    (r"axis 0 is out of range for the shape \(\)", lambda: wf.sum(1.0, 0)),
    ("axis 1000 is out of range", lambda: wf.sum(X, 1000)),
    ("axis -1 is given twice", lambda: wf.sum(X, (1, -1))),
    ("axis must be an integer", lambda: wf.sum(X, 1.0)),
    (r"out has shape \(3,\); expected \(2,\), .* of \(2, 3\)", lambda: wf.sum(X, 1, out=np.ones(3))),
    (r"b has shape \(2,\), which does not broadcast with \(2, 3\)", lambda: wf.dot(X, np.ones(2), 1)),
    (r"has shape \(3,\); expected \(2, 3\)", lambda: wf.rms_norm(X[0], X)),
    ("out partly overlaps x", lambda: wf.sum(X, 1, out=X[:, 0])),
    (r"has shape \(3,\); expected \(2, 3\)", lambda: wf.sum(X[0], 0, where=X > 0)),
    (r"write dot\(a, b, axis=-1\)", lambda: wf.fuse(wf.matvec)(X, X)),
    ("matrix norm", lambda: wf.norm(X, math.inf, (0, 1))),
    ("at most 8 axes", lambda: wf.sum(np.ones((1,) * 9), 0)),
    ("item=True", lambda: wf.sum(X, 0, item=True)),
    ("used again", lambda: wf.fuse(lambda a: a - wf.mean(a, 0))(X)),
    ("sum has no axis", lambda: wf.fuse(lambda a: (wf.sum(a), wf.sum(a, 0)))(X)),
    ("axis is an argument", lambda: wf.fuse(lambda a, axis: wf.sum(a, axis))(X, 0)),
    ("inside a reduction", lambda: wf.fuse(lambda a: wf.sum(wf.softmax(a), 1))(X)),
    ("meets another norm", lambda: wf.fuse(lambda a: wf.softmax(wf.rms_norm(a)))(X)),
    ("eps is negative", lambda: wf.rms_norm(X, eps=-1)),
    ("expected a float type", lambda: wf.softmax(X, dtype="int32")),
    ("expected 1 or 2", lambda: wf.normalize(X, 3)),
    (r"a has shape \(2, 3\) and b \(1,\)", lambda: wf.matvec(X, [1.0])),
    (r"a has shape \(2, 3\) and b \(3,\); expected two vectors", lambda: wf.outer(X, X[0])),
    (r"out has shape \(2, 3\), which does not broadcast with \(3, 2\)", lambda: wf.transpose(X, out=X)),
    ("out partly overlaps x", lambda: wf.transpose(X[:, :2], out=X[:, :2])),
]


@pytest.mark.parametrize(("message", "call"), REFUSALS)
def test_refusal(message, call):
    with pytest.raises((TypeError, ValueError), match=message):
        call()
    assert (X == 1).all()
