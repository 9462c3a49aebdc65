"""The norms and softmax keep their bounds, and a row's bits depend on that row alone."""

import math
from fractions import Fraction

import ml_dtypes
import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, valid_tuple_axes
from oracle import FLOATS, assert_same
from strategies import takes_negative_strides, views

import warpfold as wf

WIDE = np.longdouble
NORMS = {
    "rms_norm": wf.rms_norm,
    "layer_norm": wf.layer_norm,
    "normalize_1": lambda x, **options: wf.normalize(x, 1, **options),
    "normalize": wf.normalize,
    "softmax": wf.softmax,
    "log_softmax": wf.log_softmax,
}
# As docs/axes.md states them, for float32 and float64. A 16-bit result is within 1.
ULPS = {"rms_norm": 4, "layer_norm": 6, "normalize_1": 4, "normalize": 4, "softmax": 16, "log_softmax": 16}
# Between them: a thread, a team, a block and a cluster for a row; two launches; and a round of merging between those.
WIDTHS = [1, 3, 64, 1000, 4099, 50257, 150001, 600011]


def reference(name, x, eps=None):
    """Of one row, in 64 bits of precision."""
    x = x.astype(float).astype(WIDE)
    if name == "layer_norm":
        for _ in range(2):
            x = x - x.mean()
    if name in ("rms_norm", "layer_norm"):
        return x / np.sqrt((x * x).mean() + WIDE({"rms_norm": 1e-6, "layer_norm": 1e-5}[name] if eps is None else eps))
    if name.startswith("normalize"):
        return x / (abs(x).sum() if name == "normalize_1" else np.sqrt((x * x).sum()))
    x = x - x.max()
    return np.exp(x) / np.exp(x).sum() if name == "softmax" else x - np.log(np.exp(x).sum())


def assert_within_bound(name, found, expected):
    about = ml_dtypes.finfo(found.dtype)
    with np.errstate(over="ignore"):
        overflows = np.isinf(expected.astype(float).astype(found.dtype))
    assert (np.isinf(found) == overflows).all()
    found, expected = found[~overflows], expected[~overflows]
    # Where a subtraction ends the formula, the bound is in ulps of 1 at least.
    size = np.maximum(abs(expected), 1 if name in ("layer_norm", "log_softmax") else WIDE(float(about.tiny)))
    ulp = np.exp2(np.floor(np.log2(size)) - about.nmant)
    errors = abs(found.astype(float) - expected) / ulp
    assert errors.max(initial=0) <= (1 if found.itemsize == 2 else ULPS[name])


def hard_rows(width, dtype):
    """Normal; a large mean; one large value; near the largest float, and the smallest; a ramp; two values."""
    about = ml_dtypes.finfo(dtype)
    normal = np.random.default_rng(width).normal(size=(4, width))
    spike = np.where(np.arange(width) == width // 2, 1000, normal[1])
    steps = np.clip(np.round(normal[2]), -3, 3) + 0.5
    rows = [
        3 * normal[0],
        768 * (1 + float(about.eps) * 2 * steps),
        spike,
        steps * (float(about.max) / 4),
        2 * steps * float(about.smallest_subnormal),
        np.linspace(-9, 30, width),
        np.where(np.arange(width) == 0, 0.1, -9.7),
    ]
    return np.array(rows).astype(dtype)


@pytest.mark.parametrize("dtype", FLOATS, ids=str)
@pytest.mark.parametrize("name", NORMS)
def test_the_bound_holds_and_a_row_has_the_same_bits_anywhere(back_end, name, dtype):
    for width in WIDTHS:
        x = hard_rows(width, dtype)
        found = back_end.back(NORMS[name](back_end.make(x)))
        for row, result in zip(x, found, strict=True):
            assert_within_bound(name, result, reference(name, row))
        if "softmax" not in name:
            assert_same(found, NORMS[name](x))  # the CPU's
        shifted = back_end.make(np.concatenate([x[0, :1], x[0]]))[1:]
        assert_same(back_end.back(NORMS[name](shifted)), found[0])
        assert_same(back_end.back(NORMS[name](back_end.make(np.ascontiguousarray(x.T)), axis=0)).T, found)
        copies = 1 + 100_000 // width
        assert_same(back_end.back(NORMS[name](back_end.make(np.tile(x, (copies, 1))))), np.tile(found, (copies, 1)))


@pytest.mark.parametrize("dtype", FLOATS, ids=str)
@pytest.mark.parametrize("name", ["rms_norm", "layer_norm"])
def test_without_an_epsilon_the_scale_does_not_matter(back_end, name, dtype):
    for width in 7, 40000:
        x = hard_rows(width, dtype)
        for row, result in zip(x, back_end.back(NORMS[name](back_end.make(x), eps=0)), strict=True):
            assert_within_bound(name, result, reference(name, row, eps=0))


@pytest.mark.parametrize("dtype", FLOATS[2:], ids=str)
def test_layer_norm_of_one_odd_value_among_equals(back_end, dtype):
    x = np.full(30000, 1e30, dtype)
    x[17] = np.nextafter(x[0], np.inf)
    others = -1 / math.sqrt(len(x) - 1)
    expected = np.where(x == x[0], others, float(Fraction(others) * (1 - len(x)))).astype(WIDE)
    assert_within_bound("layer_norm", back_end.back(wf.layer_norm(back_end.make(x), eps=0)), expected)


@pytest.mark.parametrize("name", ["rms_norm", "layer_norm", "normalize", "normalize_1"])
def test_float32_keeps_its_bound_at_every_scale(back_end, name):
    rows = np.array([[3, -5, 7, 0, 1e-30], 7 + 2.0**-21 * np.array([0, 1, 0, 0, 3])])
    x = np.concatenate([rows * 2.0**exponent for exponent in range(-128, 126)]).astype(np.float32)
    for eps in (0, 1e-300, 1e-5, 1e30) if name.endswith("_norm") else (None,):
        found = back_end.back(NORMS[name](back_end.make(x), **({} if eps is None else {"eps": eps})))
        for row, result in zip(x, found, strict=True):
            assert_within_bound(name, result, reference(name, row, eps))


@pytest.mark.parametrize("eps", [5e-324, 1e-90, 1e30])
def test_equal_values_give_zeros_with_any_epsilon(back_end, eps):
    x = np.repeat(np.float32([[0], [1e-45], [1], [3e38]]), 5, 1)
    assert not back_end.back(wf.layer_norm(back_end.make(x), eps=eps)).any()
    assert not back_end.back(wf.rms_norm(back_end.make(x[0]), eps=eps)).any()


def test_a_subnormal_is_not_rounded_before_it_is_magnified(back_end):
    x = np.zeros(4096, np.float32)
    x[:2] = 4, 3 * 2.0**-149
    assert back_end.back(wf.rms_norm(back_end.make(x), eps=0))[1] == 48 * 2.0**-149


@pytest.mark.parametrize("shape", [(3000, 35), (3000, 1024)], ids=str)
def test_values_may_be_wider_than_any_array(back_end, shape):
    x = np.random.default_rng(0).integers(-99, 99, shape, np.int8)
    expected = wf.normalize(x.astype(float), dtype="float16")
    assert_same(back_end.back(wf.normalize(back_end.make(x), dtype="float16")), expected)


@pytest.mark.parametrize("width", [5, 30000, 100000])
def test_special_rows(back_end, width):
    x = np.ones((5, width), np.float32)
    x[0], x[1], x[2, -1], x[3, 0], x[4] = 0, 3e38, np.nan, np.inf, -np.inf
    spoilt = {name: np.isnan(back_end.back(norm(back_end.make(x)))) for name, norm in NORMS.items()}
    for name, nans in spoilt.items():
        assert nans[2:].all() and not nans[1].any() and (nans[0] == name.startswith("normalize")).all(), name
    assert not back_end.back(wf.layer_norm(back_end.make(x)))[:2].any()
    assert not back_end.back(wf.layer_norm(back_end.make(np.full(width, 1e308)))).any()

    masked = np.full(width, -np.inf, np.float32)
    masked[-4:] = -3e38
    assert_same(back_end.back(wf.softmax(back_end.make(masked))), np.float32(masked > -np.inf) / 4)
    assert np.isneginf(back_end.back(wf.log_softmax(back_end.make(masked)))[:-4]).all()


@given(data=st.data(), shape=array_shapes(max_dims=4, max_side=12))
def test_any_axes_of_any_view(mutable, data, shape):
    drawn = [data.draw(views(shape, takes_negative_strides(mutable))) for _ in range(3)]
    bases = [mutable.make(base) for base, _ in drawn]
    a, weight, out = (view_of(base) for base, (_, view_of) in zip(bases, drawn, strict=True))
    x, w, expected = (view_of(base) for base, view_of in drawn)
    axes = sorted(axis % len(shape) for axis in data.draw(valid_tuple_axes(len(shape), min_size=1)))
    rows = np.moveaxis(x, axes, range(-len(axes), 0))
    flat = wf.layer_norm(rows.reshape(-1, math.prod(shape[axis] for axis in axes)).copy())
    expected[...] = np.moveaxis(flat.reshape(rows.shape), range(-len(axes), 0), axes) * w
    assert wf.layer_norm(a, weight, axis=tuple(axes), out=out) is out
    assert_same(mutable.back(bases[2]), drawn[2][0])


def test_weights_of_another_type_are_rounded_into_the_result_once(back_end):
    random = np.random.default_rng(0)
    x, (weight, bias) = random.normal(size=(9, 1001)).astype(FLOATS[1]), random.normal(size=(2, 1001)).astype("f4")
    plain = wf.layer_norm(x, dtype="float32")
    found = wf.layer_norm(*map(back_end.make, (x, weight, bias)))
    assert_same(back_end.back(found), wf.fma(plain, weight, bias).astype(x.dtype))
    found = wf.rms_norm(back_end.make(x), bias=back_end.make(bias), out=back_end.make(np.zeros_like(plain)))
    assert_same(back_end.back(found), wf.rms_norm(x, dtype="float32") + bias)
    assert_same(back_end.back(wf.normalize(back_end.make(np.int32([[1, 3]])), 1)), np.array([[0.25, 0.75]]))


@pytest.mark.parametrize("width", [3, 1001, 20000, 100000])
def test_a_residual_add_fuses_and_changes_no_bit(back_end, width):
    @wf.fuse
    def in_place(x, residual, weight, eps):
        residual += x
        wf.rms_norm(residual, weight, eps, out=x)
        residual *= 2

    @wf.fuse
    def gated(x, residual, weight):
        total = x + residual
        normed = wf.rms_norm(total, weight, 0.5)
        return total, normed * normed * x, wf.layer_norm(total)

    x, residual, weights = np.random.default_rng(0).normal(size=(3, 5, width)).astype(np.float32)
    expected = wf.rms_norm(x + residual, weights[0], 0.5)
    operands = [back_end.make(one) for one in (x, residual, weights[0])]
    unfused = x + residual, expected * expected * x, wf.layer_norm(x + residual)
    for found, wanted in zip(gated(*operands), unfused, strict=True):
        assert_same(back_end.back(found), wanted)
    in_place(*operands, 0.5)
    assert_same(back_end.back(operands[0]), expected)
    assert_same(back_end.back(operands[1]), 2 * (x + residual))


def test_past_2_to_the_32_elements(gpu):
    if torch.cuda.mem_get_info()[0] < 20 << 30:
        pytest.skip("the GPU has less than 20 GiB free")
    row = torch.randn(4096, device="cuda", dtype=torch.bfloat16)
    x = row.repeat((1 << 20) + 3, 1)
    expected = wf.layer_norm(row)
    wf.layer_norm(x, out=x)
    assert torch.equal(wf.min(x, 0), expected) and torch.equal(wf.max(x, 0), expected)
    assert torch.equal(wf.sum(x, 1), wf.sum(expected).expand(len(x)))
    x.fill_(3)
    x[-1, -1] = 100
    assert wf.argmax(x, (0, 1)).item() == x.numel() - 1
    wf.rms_norm(x, axis=None, out=x)
    assert (x[0, 0].item(), x[-1, -2].item(), x[-1, -1].item()) == (1, 1, 33.25)
    del x
    torch.cuda.empty_cache()
