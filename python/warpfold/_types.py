"""The names that the annotations use, and a test of a type. No framework is imported for them."""

import sys
from collections.abc import Callable
from typing import Any, TypeAlias

Operand: TypeAlias = Any
"""An array of NumPy, PyTorch, CuPy, JAX or pandas, a list, or a number."""

Array: TypeAlias = Any
"""An array or scalar of the operands' kind, on their device."""

Axis: TypeAlias = int | tuple[int, ...] | None
"""One axis or several, as NumPy numbers them. None means all."""

DType: TypeAlias = Any
"""A dtype of NumPy or PyTorch, a scalar type, or a name such as "bfloat16"."""

Entry: TypeAlias = Callable[[Any, tuple[Any, ...]], Any]
"""_core.apply or one like it, which takes settings and operands."""

Interceptor: TypeAlias = Callable[[Entry, Any, tuple[Any, ...]], Any]
"""Makes a call in the core's place, given the entry point and its arguments."""


def is_kind_of(kind: type, module: str, *names: str) -> bool:
    """Another thread may be in the middle of importing the module."""
    return any(issubclass(kind, getattr(sys.modules.get(module), name, ())) for name in names)
