"""The compiled dispatch."""

from collections.abc import Sequence
from typing import Any, final

elements: list[str]
"""The element types' names. An element is an index here, and 0 is none."""
operations: dict[str, tuple[int, bool, bool]]
"""Each one's arity, whether it reduces, and whether it takes a ddof."""
norms: dict[str, float]
"""Each one's usual epsilon, or 0 if it takes no epsilon, weight and bias."""
version: str

class CudaError(RuntimeError): ...
class RankError(RuntimeError): ...

@final
class Formula: ...

@final
class Accumulator:
    def __init__(self, element: int, shape: tuple[int, ...], /) -> None: ...
    @property
    def type(self) -> str: ...
    @property
    def shape(self) -> list[int]: ...
    def merge(self, other: Accumulator, /) -> None: ...
    def merge_across(self, all_reduce: Any, /) -> None: ...
    def clear(self) -> None: ...
    def read(self, statistic: str, ddof: int, dtype: Any) -> Any: ...
    def state(self) -> Any: ...
    def set_state(self, words: Any, /) -> None: ...
    def serialise(self) -> bytes: ...
    @staticmethod
    def deserialise(data: bytes, /) -> Accumulator: ...

def accumulate(settings: tuple[str, Accumulator, Any], operands: tuple[Any, ...], /) -> None:
    """The settings are "add" or "add_dot", the accumulator and the axis. The operands are the inputs, and where."""

def apply(settings: tuple[Any, ...], operands: tuple[Any, ...], /) -> Any:
    """Runs one operation.

    The settings are its name, dtype, ddof or eps, and item; then axis and keepdims, if it takes those. The operands are
    its inputs; weight and bias, if it takes those; where and out.
    """

def formula(
    title: str,
    names: Sequence[str],
    steps: Sequence[tuple[str, Sequence[int], int, int, int, int, tuple[Any, ...]]],
    items: Sequence[int],
    apart: Sequence[tuple[int, int]],
    /,
) -> Formula:
    """A step is a name, inputs, a mask, an element, an out, a ddof, and any axis and keepdims. It is never freed."""

def run(settings: tuple[Formula, bool], operands: tuple[Any, ...], /) -> tuple[Any, ...]:
    """Gives a result for each item. The second setting asks for reductions as Python numbers."""

def apply_across(settings: tuple[Any, ...], operands: tuple[Any, ...], /) -> Any:
    """As apply, over several ranks. One more setting all-reduces an array in place, by "SUM" or "MAX"."""

def run_across(settings: tuple[Any, ...], operands: tuple[Any, ...], /) -> tuple[Any, ...]:
    """The same for run."""

def report_failure(all_reduce: Any, /) -> None:
    """In place of either of those, it makes the other ranks raise RankError."""

def types_of(values: tuple[Any, ...], /) -> tuple[type, ...]: ...
def result_type(name: str, inputs: Sequence[tuple[int, bool]], dtype: Any) -> str:
    """Each input is an element, and whether it is a Python number."""

def open_gate(address: int, device: int, stream: int, /) -> Any:
    """A DLPack capsule that borrows one float32. The stream waits for what is queued on the legacy default one."""

def instruction_set() -> str: ...
def threads() -> int: ...
def gpu_name() -> str: ...
def compiler_name() -> str: ...
def look_for_compiler_in(packages: str, /) -> None: ...
