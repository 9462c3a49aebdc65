"""The reductions over the elements that are not NaN. They take the same options as the others."""

from ._core import apply as _apply
from ._types import Array, Axis, DType, Operand


def nansum(
    x: Operand,
    axis: Axis = None,
    *,
    keepdims: bool = False,
    where: Operand = None,
    dtype: DType = None,
    out: Array = None,
    item: bool = False,
) -> Array:
    """As sum, without the NaNs.

    >>> wf.nansum([1, np.nan, 3], item=True)
    4.0
    """
    return _apply(("nansum", dtype, 0, item, axis, keepdims), (x, where, out))


def nanmean(
    x: Operand,
    axis: Axis = None,
    *,
    keepdims: bool = False,
    where: Operand = None,
    dtype: DType = None,
    out: Array = None,
    item: bool = False,
) -> Array:
    """As mean, without the NaNs.

    >>> wf.nanmean([1, np.nan, 3], item=True)
    2.0
    """
    return _apply(("nanmean", dtype, 0, item, axis, keepdims), (x, where, out))


def nanvar(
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
    """As var, without the NaNs.

    >>> wf.nanvar([1, np.nan, 3], item=True)
    1.0
    """
    return _apply(("nanvar", dtype, ddof, item, axis, keepdims), (x, where, out))


def nanstd(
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
    """As std, without the NaNs.

    >>> wf.nanstd([1, np.nan, 3], item=True)
    1.0
    """
    return _apply(("nanstd", dtype, ddof, item, axis, keepdims), (x, where, out))


def nanmin(
    x: Operand,
    axis: Axis = None,
    *,
    keepdims: bool = False,
    where: Operand = None,
    dtype: DType = None,
    out: Array = None,
    item: bool = False,
) -> Array:
    """As min, without the NaNs. Of only NaNs, ValueError.

    >>> wf.nanmin([1, np.nan, 3], item=True)
    1.0
    """
    return _apply(("nanmin", dtype, 0, item, axis, keepdims), (x, where, out))


def nanmax(
    x: Operand,
    axis: Axis = None,
    *,
    keepdims: bool = False,
    where: Operand = None,
    dtype: DType = None,
    out: Array = None,
    item: bool = False,
) -> Array:
    """As max, without the NaNs. Of only NaNs, ValueError.

    >>> wf.nanmax([1, np.nan, 3], item=True)
    3.0
    """
    return _apply(("nanmax", dtype, 0, item, axis, keepdims), (x, where, out))


def nanargmin(
    x: Operand,
    axis: Axis = None,
    *,
    keepdims: bool = False,
    where: Operand = None,
    out: Array = None,
    item: bool = False,
) -> Array:
    """As argmin, without the NaNs. Of only NaNs, ValueError.

    >>> wf.nanargmin([1, np.nan, 3], item=True)
    0
    """
    return _apply(("nanargmin", None, 0, item, axis, keepdims), (x, where, out))


def nanargmax(
    x: Operand,
    axis: Axis = None,
    *,
    keepdims: bool = False,
    where: Operand = None,
    out: Array = None,
    item: bool = False,
) -> Array:
    """As argmax, without the NaNs. Of only NaNs, ValueError.

    >>> wf.nanargmax([1, np.nan, 3], item=True)
    2
    """
    return _apply(("nanargmax", None, 0, item, axis, keepdims), (x, where, out))
