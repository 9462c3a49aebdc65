"""The operations that rescale each row of an array. A row's bits never depend on the rows around it.

axis: the axis or axes that lie along a row. None means all.
dtype: the result's float type. Without it, that is out's, or else x's, whatever the weight's is.
out: receives the result. It may be x.
"""

from ._core import apply as _apply
from ._core import norms as _epsilons
from ._types import Array, Axis, DType, Operand


def rms_norm(
    x: Operand,
    weight: Operand = None,
    eps: float = _epsilons["rms_norm"],
    *,
    bias: Operand = None,
    axis: Axis = -1,
    dtype: DType = None,
    out: Array = None,
) -> Array:
    """x / sqrt(mean(x * x) + eps) * weight + bias. It never overflows on the way.

    >>> wf.rms_norm(np.float32([[2.0**100, -(2.0**100)]]), np.float32([1, 2]))
    array([[ 1., -2.]], dtype=float32)
    """
    return _apply(("rms_norm", dtype, eps, False, axis, False), (x, weight, bias, None, out))


def layer_norm(
    x: Operand,
    weight: Operand = None,
    bias: Operand = None,
    eps: float = _epsilons["layer_norm"],
    *,
    axis: Axis = -1,
    dtype: DType = None,
    out: Array = None,
) -> Array:
    """(x - mean(x)) / sqrt(var(x) + eps) * weight + bias. A large mean costs no accuracy.

    >>> wf.layer_norm([1e15 + 1, 1e15 + 3], eps=0)
    array([-1.,  1.])
    """
    return _apply(("layer_norm", dtype, eps, False, axis, False), (x, weight, bias, None, out))


def normalize_named(ord: float) -> str:
    if ord not in (1, 2):
        raise ValueError(f"warpfold::normalize: ord is {ord!r}; expected 1 or 2")
    return "normalize_1" if ord == 1 else "normalize"


def normalize(x: Operand, ord: float = 2, axis: Axis = -1, *, dtype: DType = None, out: Array = None) -> Array:
    """x / norm(x, ord), for ord 1 or 2. A row of zeros gives NaN.

    >>> wf.normalize([[1, 3], [2, -2]], ord=1)
    array([[ 0.25,  0.75],
           [ 0.5 , -0.5 ]])
    """
    return _apply((normalize_named(ord), dtype, 0, False, axis, False), (x, None, out))


def softmax(x: Operand, axis: Axis = -1, *, dtype: DType = None, out: Array = None) -> Array:
    """exp(x) / sum(exp(x)). An element of -inf gets 0, but a row of nothing else gives NaN.

    >>> wf.softmax([1000, -np.inf, 1000])
    array([0.5, 0. , 0.5])
    """
    return _apply(("softmax", dtype, 0, False, axis, False), (x, None, out))


def log_softmax(x: Operand, axis: Axis = -1, *, dtype: DType = None, out: Array = None) -> Array:
    """log(softmax(x)), which stays finite where that underflows.

    >>> wf.log_softmax([0, -1000])
    array([    0., -1000.])
    """
    return _apply(("log_softmax", dtype, 0, False, axis, False), (x, None, out))
