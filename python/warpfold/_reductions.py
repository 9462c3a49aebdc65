"""The reductions. Each gives the exact result, rounded once.

axis: the axis or axes to reduce. Without one, the array is reduced as a whole.
keepdims: leaves those axes in the result, with one element each.
where: only the elements at which this is true count. It broadcasts to the operands.
dtype: the result's type, still rounded once.
out: an array that receives the result, and chooses its type.
item: gives a Python number, and so waits for a GPU. It is quicker than `.item()`. It takes no axis.
"""

import math

from ._core import apply as _apply
from ._types import Array, Axis, DType, Operand


def sum(
    x: Operand,
    axis: Axis = None,
    *,
    keepdims: bool = False,
    where: Operand = None,
    dtype: DType = None,
    out: Array = None,
    item: bool = False,
) -> Array:
    """The sum. Integers give int64, or OverflowError: they never wrap.

    >>> wf.sum([1e30, 1, -1e30])
    np.float64(1.0)
    >>> wf.sum([[1, 2], [3, 4]], axis=0)
    array([4, 6])
    """
    return _apply(("sum", dtype, 0, item, axis, keepdims), (x, where, out))


def dot(
    a: Operand,
    b: Operand,
    axis: Axis = None,
    *,
    keepdims: bool = False,
    where: Operand = None,
    dtype: DType = None,
    out: Array = None,
    item: bool = False,
) -> Array:
    """The sum of the exact products of two vectors, or along an axis of arrays that broadcast.

    >>> wf.dot([1, 2, 3], [4, 5, 6], item=True)
    32
    """
    return _apply(("dot", dtype, 0, item, axis, keepdims), (a, b, where, out))


def mean(
    x: Operand,
    axis: Axis = None,
    *,
    keepdims: bool = False,
    where: Operand = None,
    dtype: DType = None,
    out: Array = None,
    item: bool = False,
) -> Array:
    """The mean, or NaN of no elements.

    >>> wf.mean([1, 2, 9], where=[True, True, False])
    np.float64(1.5)
    """
    return _apply(("mean", dtype, 0, item, axis, keepdims), (x, where, out))


def var(
    x: Operand,
    axis: Axis = None,
    *,
    keepdims: bool = False,
    ddof: int = 0,
    where: Operand = None,
    dtype: DType = None,
    out: Array = None,
    item: bool = False,
) -> Array:
    """The sum of the squared distances from the mean, over n - ddof. NaN if that is not positive.

    >>> wf.var([1e15 + 1, 1e15 + 2, 1e15 + 3], ddof=1)
    np.float64(1.0)
    """
    return _apply(("var", dtype, ddof, item, axis, keepdims), (x, where, out))


def std(
    x: Operand,
    axis: Axis = None,
    *,
    keepdims: bool = False,
    ddof: int = 0,
    where: Operand = None,
    dtype: DType = None,
    out: Array = None,
    item: bool = False,
) -> Array:
    """The square root of the exact variance.

    >>> wf.std([1, 5], dtype="float32")
    np.float32(2.0)
    """
    return _apply(("std", dtype, ddof, item, axis, keepdims), (x, where, out))


_NORMS = {None: "norm", 1: "norm_1", 2: "norm_2", math.inf: "norm_inf"}


def norm_named(ord: float | None) -> str:
    if ord not in _NORMS:
        raise ValueError(f"warpfold::norm: ord is {ord!r}; expected None, 1, 2 or inf")
    return _NORMS[ord]


def norm(
    x: Operand,
    ord: float | None = None,
    axis: Axis = None,
    *,
    keepdims: bool = False,
    where: Operand = None,
    dtype: DType = None,
    out: Array = None,
    item: bool = False,
) -> Array:
    """The Euclidean norm of all the elements, or the 1, 2 or inf norm along one axis. It never overflows on the way.

    >>> wf.norm(np.float16([600, 800]), item=True)
    1000.0
    """
    return _apply(("norm" if ord is None else norm_named(ord), dtype, 0, item, axis, keepdims), (x, where, out))


def cosine(
    a: Operand,
    b: Operand,
    axis: Axis = None,
    *,
    keepdims: bool = False,
    where: Operand = None,
    dtype: DType = None,
    out: Array = None,
    item: bool = False,
) -> Array:
    """dot(a, b) / (norm(a) * norm(b)): never outside [-1, 1], and NaN with a zero vector.

    >>> wf.cosine([3, 4], [6, 8])
    np.float64(1.0)
    """
    return _apply(("cosine", dtype, 0, item, axis, keepdims), (a, b, where, out))


def min(
    x: Operand,
    axis: Axis = None,
    *,
    keepdims: bool = False,
    where: Operand = None,
    dtype: DType = None,
    out: Array = None,
    item: bool = False,
) -> Array:
    """The least element, or NaN if there is one. -0 is less than +0. Of no elements, ValueError.

    >>> wf.min([0.0, -0.0])
    np.float64(-0.0)
    """
    return _apply(("min", dtype, 0, item, axis, keepdims), (x, where, out))


def max(
    x: Operand,
    axis: Axis = None,
    *,
    keepdims: bool = False,
    where: Operand = None,
    dtype: DType = None,
    out: Array = None,
    item: bool = False,
) -> Array:
    """The greatest element, by the rules of min.

    >>> wf.max(np.uint8([3, 200]))
    np.uint8(200)
    """
    return _apply(("max", dtype, 0, item, axis, keepdims), (x, where, out))


def argmin(
    x: Operand,
    axis: Axis = None,
    *,
    keepdims: bool = False,
    where: Operand = None,
    out: Array = None,
    item: bool = False,
) -> Array:
    """The index of the first NaN, or else of the first least element. Several axes count as one, in C order.

    >>> wf.argmin([[4, 2], [1, 1]])
    np.int64(2)
    """
    return _apply(("argmin", None, 0, item, axis, keepdims), (x, where, out))


def argmax(
    x: Operand,
    axis: Axis = None,
    *,
    keepdims: bool = False,
    where: Operand = None,
    out: Array = None,
    item: bool = False,
) -> Array:
    """The index of the greatest element, by the rules of argmin.

    >>> wf.argmax([1, np.nan, 7])
    np.int64(1)
    """
    return _apply(("argmax", None, 0, item, axis, keepdims), (x, where, out))
