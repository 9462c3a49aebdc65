"""What cannot be honoured is an error that names its cause."""

import jax
import numpy as np
import pandas as pd
import pytest
import torch
from torch._subclasses import FakeTensorMode
from torch.autograd import forward_ad
from torch.fx.experimental.proxy_tensor import make_fx

import warpfold as wf

X = np.arange(6.0)
M = X.reshape(2, 3)
T = torch.arange(6.0)
MASKED = np.ma.array([1.0, 2.0], mask=[0, 1])


def with_tangent():
    with forward_ad.dual_level():
        wf.sum(forward_ad.make_dual(T, T))


class ForeignGpuArray:
    __cuda_array_interface__ = None


TYPE_ERRORS = [
    ("x is a masked array", lambda: wf.sum(MASKED)),
    ("x is a masked array", lambda: wf.sum([MASKED, MASKED])),
    ("x holds complex128", lambda: wf.sum(X + 1j)),
    ("b holds complex128", lambda: wf.add(X, 1j)),
    ("x holds object", lambda: wf.sum(X.astype(object))),
    ("x holds object", lambda: wf.sum(None)),
    ("x holds object", lambda: wf.sum(x for x in X)),
    ("x holds object", lambda: wf.sum(pd.Series(["a"]))),
    ("x holds <U3", lambda: wf.sum("abc")),
    ("x holds uint64", lambda: wf.sum(X.astype(np.uint64))),
    ("x holds float128", lambda: wf.sum(X.astype(np.longdouble))),
    ("x holds timedelta64", lambda: wf.sum(np.timedelta64(1, "s"))),
    ("x holds torch.complex64", lambda: wf.sum(T.to(torch.complex64))),
    ("x holds torch.float8", lambda: wf.sum(T.to(torch.float8_e5m2))),
    ("x holds complex64", lambda: wf.sum(jax.numpy.ones(2, "complex64"))),
    ("b requires a gradient", lambda: wf.dot(T, torch.nn.Parameter(T))),
    ("out requires a gradient", lambda: wf.abs(T, out=torch.nn.Parameter(T.clone()))),
    ("x has a tangent", with_tangent),
    *(
        [("traced by torch.jit", lambda: torch.jit.trace(lambda x: wf.sum(x), T))]
        if hasattr(torch.jit, "trace")
        else []
    ),
    ("make_fx", lambda: make_fx(lambda x: wf.sum(x))(T)),
    ("x is lazily negated", lambda: wf.sum(torch.tensor([2j]).conj().imag)),
    ("x is not a dense tensor", lambda: wf.sum(T.to_sparse())),
    ("x is not a dense tensor", lambda: torch.vmap(wf.sum)(T[None])),
    ("x has no memory", lambda: wf.sum(torch._efficientzerotensor(3))),
    ("meta", lambda: wf.sum(T.to("meta"))),
    ("FakeTensor", lambda: wf.sum(FakeTensorMode().from_tensor(T))),
    ("MaskedTensor", lambda: wf.sum(torch.masked.masked_tensor(T, T > 1))),
    ("outside jit", lambda: jax.jit(wf.sum)(X)),
    ("on a GPU; expected an array of", lambda: wf.sum(ForeignGpuArray())),
    ("different frameworks", lambda: wf.dot(T, jax.numpy.ones(6))),
    ("out is a list", lambda: wf.abs(X, out=[0.0] * 6)),
    ("out is a number", lambda: wf.sum(X, out=0.0)),
    ("out is int64, which cannot hold float64", lambda: wf.abs(X, out=np.zeros(6, int))),
    ("out is float32 but dtype is float64", lambda: wf.sum(X, dtype=float, out=np.zeros((), "f4"))),
    ("the result cannot be int32", lambda: wf.sum([1], dtype="int32")),
    ("dtype is int64 but the values are float64", lambda: wf.add(X, X, dtype=int)),
    ("dtype is complex64", lambda: wf.sum(X, dtype=torch.complex64)),
    ("a condition is int64", lambda: wf.sum(X, where=np.arange(6))),
    ("the values are bool", lambda: wf.subtract(X > 1, X > 2)),
    ("ddof must be an integer", lambda: wf.var(X, ddof=0.5)),
]

VALUE_ERRORS = [
    ("out is read-only", lambda: wf.abs(X, out=np.broadcast_to(X, 6))),
    ("out is read-only", lambda: wf.sum(X, out=np.float64(0))),
    ("out is read-only", lambda: wf.abs(X, out=jax.numpy.ones(6))),
    ("out is byte-swapped", lambda: wf.abs(X, out=X.astype(">f8"))),
    ("out has stride 0", lambda: wf.abs(T, out=torch.zeros(1).expand(6))),
    ("out overlaps itself", lambda: wf.abs(M, out=torch.zeros(3).expand(2, 3))),
    ("out partly overlaps x", lambda: wf.abs(X[1:], out=X[:-1])),
    (r"b has shape \(2,\), which does not broadcast with \(2, 3\)", lambda: wf.add(M, X[:2])),
    (r"out has shape \(3,\); expected \(2, 3\)", lambda: wf.abs(M, out=np.zeros(3))),
    (r"out has shape \(6,\); expected one element", lambda: wf.sum(X, out=np.zeros(6))),
    (r"b has shape \(1,\); expected \(6,\)", lambda: wf.dot(X, X[:1])),
    (r"x has shape \(3,\); expected \(2, 3\)", lambda: wf.sum(M[0], where=M > 1)),
    ("use matvec or matmul", lambda: wf.dot(M, M)),
    ("numpy.linalg.norm", lambda: wf.norm(M, 1)),
    ("numpy.linalg.norm", lambda: wf.norm(M, 2)),
    ("ord is 3", lambda: wf.norm(X, 3)),
    ("the scalar 300 does not fit in uint8", lambda: wf.add(np.uint8([1]), 300)),
    ("does not fit in int64", lambda: wf.add([1], 2**63)),
    (r"more than 2\^46", lambda: wf.sum(np.broadcast_to(1.0, 2**47))),
]


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(
    ("error", "words", "call"),
    [*((TypeError, *case) for case in TYPE_ERRORS), *((ValueError, *case) for case in VALUE_ERRORS)],
)
def test_refusal(error, words, call):
    with pytest.raises(error, match=words):
        call()
    assert X.tolist() == T.tolist() == [0, 1, 2, 3, 4, 5]
