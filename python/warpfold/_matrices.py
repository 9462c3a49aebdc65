"""Matrices. To add two, or for their Hadamard product, use add and multiply."""

from ._core import apply as _apply
from ._types import Array, DType, Operand


def matvec(a: Operand, b: Operand, *, dtype: DType = None, out: Array = None) -> Array:
    """The exact dot of each row of a with the vector b, however a lies in memory.

    >>> wf.matvec([[1e30, 1, -1e30], [1, 2, 3]], [1, 1, 1])
    array([1., 6.])
    """
    return _apply(("matvec", dtype, 0, False), (a, b, None, out))


def outer(a: Operand, b: Operand, *, dtype: DType = None, out: Array = None) -> Array:
    """The matrix of a[i] * b[j], for two vectors.

    >>> wf.outer([1, 2], [3, 4])
    array([[3, 4],
           [6, 8]])
    """
    return _apply(("outer", dtype, 0, False), (a, b, None, out))


def transpose(x: Operand, *, out: Array = None) -> Array:
    """A copy of x with its axes in reverse order. Unlike x.T, it lies row by row.

    >>> wf.transpose([[1, 2, 3]])
    array([[1],
           [2],
           [3]])
    """
    return _apply(("transpose", None, 0, False), (x, None, out))
