"""Tells the core what each type of operand is. A framework is touched only once one of its arrays arrives."""

import functools
import importlib
import sys
from types import ModuleType
from typing import Any

import numpy as np

from . import _core, _ranks, _tracing
from ._ranks import Shard
from ._types import DType, Interceptor, is_kind_of


def _own(name: str) -> ModuleType:
    return importlib.import_module(f"{__package__}.{name}")


def classify(kind: type) -> ModuleType | Interceptor | None:
    """The module of a framework that the core reads, an interceptor, or None for what NumPy must convert."""
    if issubclass(kind, _tracing.Traced):
        return _tracing.intercept
    if issubclass(kind, Shard):
        return _ranks.intercept
    if is_kind_of(kind, "torch", "Tensor"):
        torch = sys.modules["torch"]
        if getattr(kind, "__torch_dispatch__") is not torch.Tensor.__torch_dispatch__:  # noqa: B009
            raise TypeError(
                f"warpfold: a {kind.__name__} gives its elements a meaning of its own; expected a plain tensor"
            )
        return torch
    if is_kind_of(kind, "cupy", "ndarray"):
        return sys.modules["cupy"]
    if is_kind_of(kind, "warpfold._jax", "Lent"):
        return _own("_jax")
    for adapter, matches in (
        ("_jax", is_kind_of(kind, "jax", "Array") or is_kind_of(kind, "jax.core", "Tracer")),
        ("_pandas", is_kind_of(kind, "pandas", "Series", "DataFrame")),
    ):
        if matches:
            interceptor: Interceptor = _own(adapter).intercept
            return interceptor
    return None


def _holds_masks(value: object) -> bool:
    """NumPy drops the masks of a list's rows. The search stops at the rows, whose numbers are many."""
    if is_kind_of(type(value), "numpy.ma", "MaskedArray"):
        return True
    if not isinstance(value, list | tuple) or not value or np.isscalar(value[0]):
        return False
    return any(map(_holds_masks, value))


def as_numpy(value: Any, name: str, is_written: bool) -> Any:
    """An aligned ndarray in this machine's byte order. It is a copy only if it must be."""
    if _holds_masks(value):
        raise TypeError(f"{name} is a masked array; pass its data, and for a reduction where=~mask")
    if hasattr(value, "__cuda_array_interface__"):
        raise TypeError(f"{name} is a {type(value).__name__} on a GPU; expected an array of PyTorch, CuPy or JAX")
    if is_written and not isinstance(value, np.ndarray):
        raise TypeError(f"{name} is a {type(value).__name__}; expected an array to write to")
    array = np.asarray(value)
    if array.dtype.isnative and array.flags.aligned:
        return array
    if is_written:
        raise ValueError(f"{name} is byte-swapped or not aligned; expected an ordinary array to write to")
    return array.astype(array.dtype.newbyteorder("="))


@functools.cache
def element_of(dtype: DType) -> int:
    """Its index in _core.elements."""
    if is_kind_of(type(dtype), "torch", "dtype"):
        name = str(dtype).removeprefix("torch.")
    else:
        name = dtype if isinstance(dtype, str) and dtype == "bfloat16" else np.dtype(dtype).name
    if name not in _core.elements:
        raise TypeError(f"warpfold: dtype is {name}; expected one of {', '.join(_core.elements[1:])}")
    return _core.elements.index(name)
