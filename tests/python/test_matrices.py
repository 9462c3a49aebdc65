"""matvec, outer and transpose."""

import numpy as np
import oracle
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes
from oracle import FLOATS, assert_same
from strategies import takes_negative_strides, views

import warpfold as wf

SHAPES = [(1, 1), (3, 500), (500, 3), (9, 2000), (2000, 9), (64, 128), (131, 257), (300, 35), (1, 20001), (0, 4)]


@pytest.mark.parametrize("dtype", FLOATS, ids=str)
def test_matvec_is_exact_in_either_order(back_end, dtype):
    random = np.random.default_rng(0)
    for shape in SHAPES:
        a, x = random.normal(size=shape).astype(dtype), random.normal(size=shape[1]).astype(dtype)
        terms = oracle.exact(x)
        expected = np.array([oracle.rounded(oracle.dot(oracle.exact(row), terms), dtype) for row in a], dtype)
        for layout in a, np.asfortranarray(a):
            assert_same(back_end.back(wf.matvec(back_end.make(layout), back_end.make(x))), expected)


@pytest.mark.parametrize("dtype", [np.int8, *FLOATS[1:]], ids=str)
def test_outer_and_transpose(back_end, dtype):
    for shape in SHAPES:
        a = np.random.default_rng(0).integers(-99, 99, shape).astype(dtype)
        assert_same(back_end.back(wf.transpose(back_end.make(a))), a.T)
        column, row = a[:, 0].copy(), np.arange(shape[1]).astype(dtype)
        assert_same(back_end.back(wf.outer(back_end.make(column), back_end.make(row))), np.outer(column, row))


@given(data=st.data(), shape=array_shapes(max_dims=3, max_side=70))
def test_transpose_between_any_views(mutable, data, shape):
    drawn = [data.draw(views(one, takes_negative_strides(mutable))) for one in (shape, shape[::-1])]
    bases = [mutable.make(base) for base, _ in drawn]
    x, out = (view_of(base) for base, (_, view_of) in zip(bases, drawn, strict=True))
    wf.transpose(x, out=out)
    drawn[1][1](drawn[1][0])[...] = drawn[0][1](drawn[0][0]).T
    assert_same(mutable.back(bases[1]), drawn[1][0])


def test_results_lie_row_by_row_in_every_framework(kind):
    a = np.arange(6, dtype=np.float32).reshape(2, 3)
    found = kind.back(wf.transpose(kind.make(a)))
    assert_same(found, a.T)
    assert found.flags.c_contiguous
    assert_same(kind.back(wf.matvec(kind.make(a), kind.make(a[1]))), a @ a[1])
    assert_same(kind.back(wf.rms_norm(kind.make(a), kind.make(a[1]))), wf.rms_norm(a, a[1]))
