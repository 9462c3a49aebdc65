"""Exact sums over chunks."""

from collections.abc import Iterable
from typing import Any, Self

import numpy as np

from . import _core
from ._kinds import element_of
from ._ranks import all_reduce_for
from ._types import Array, Axis, DType, Operand


class Accumulator:
    """The exact sum, and sum of squares, of all that has been added. No split of the data changes a bit of them.

    It takes data of its dtype or a narrower one, on the CPU or a GPU. With a shape, it has a cell for each place in
    that. Results are NumPy's, and reading one waits for the GPUs that have added to it.

    >>> total = wf.Accumulator("float32")
    >>> total.add(np.float32([1e30, 1]))
    >>> total.add(np.float32([-1e30, 2]))
    >>> total.result(), total.mean(), total.count
    (np.float32(3.0), np.float32(0.75), 4)
    """

    __module__ = "warpfold"  # which a pickle names

    def __init__(self, dtype: DType, shape: int | Iterable[int] = ()) -> None:
        if dtype is None:
            raise TypeError("warpfold::accumulator: dtype is None; expected the type of the data")
        self._core = _core.Accumulator(element_of(dtype), tuple(shape) if isinstance(shape, Iterable) else (shape,))

    @property
    def dtype(self) -> str:
        """Small and unsigned integers are held as int32 or int64."""
        return self._core.type

    @property
    def shape(self) -> tuple[int, ...]:
        return tuple(self._core.shape)

    def add(self, x: Operand, axis: Axis = None, *, where: Operand = None) -> None:
        """Adds values along axes that leave its shape: by default the last, or without a shape all."""
        _core.accumulate(("add", self._core, axis), (x, where))

    def add_dot(self, a: Operand, b: Operand, axis: Axis = None, *, where: Operand = None) -> None:
        """Adds exact products in the same way. After this, only the sum and the count can be read."""
        _core.accumulate(("add_dot", self._core, axis), (a, b, where))

    def merge(self, other: "Accumulator") -> None:
        """Adds all that another of the same dtype and shape holds."""
        if not isinstance(other, Accumulator):
            raise TypeError(f"warpfold::accumulator: other is a {type(other).__name__}; expected an Accumulator")
        self._core.merge(other._core)

    def merge_across(self, ranks: Any) -> None:
        """Makes it the merger of every rank's, over an mpi4py communicator or a torch.distributed group."""
        self._core.merge_across(all_reduce_for(ranks))

    def clear(self) -> None:
        self._core.clear()

    @property
    def count(self) -> Array:
        """Of the values and products that it holds."""
        found = self._core.read("count", 0, None)
        return found if self.shape else int(found)

    def result(self, *, dtype: DType = None) -> Array:
        """The sum."""
        return self._core.read("sum", 0, dtype)

    def mean(self, *, dtype: DType = None) -> Array:
        return self._core.read("mean", 0, dtype)

    def var(self, *, ddof: int = 0, dtype: DType = None) -> Array:
        return self._core.read("var", ddof, dtype)

    def std(self, *, ddof: int = 0, dtype: DType = None) -> Array:
        return self._core.read("std", ddof, dtype)

    def norm(self, *, dtype: DType = None) -> Array:
        """The Euclidean norm."""
        return self._core.read("norm", 0, dtype)

    def state(self) -> Array:
        """A vector of int64. The sum of up to 2**20 accumulators' states is that of their merger."""
        return self._core.state()

    def set_state(self, state: Operand) -> None:
        """Replaces what it holds by a state, or by a sum of states."""
        words = np.asarray(state)
        if words.dtype.newbyteorder("=") != np.int64 or words.ndim != 1:
            raise ValueError(
                f"warpfold::accumulator: the state is {words.dtype} of shape {words.shape}; expected a vector of int64"
            )
        self._core.set_state(np.require(words, np.int64, ["C", "A"]))

    def to_bytes(self) -> bytes:
        """With its format version, dtype and shape. A pickle holds these bytes."""
        return self._core.serialise()

    @classmethod
    def from_bytes(cls, data: bytes | bytearray | memoryview) -> Self:
        made = cls.__new__(cls)
        made.__setstate__(data)
        return made

    def __getstate__(self) -> bytes:
        return self.to_bytes()

    def __setstate__(self, data: bytes | bytearray | memoryview) -> None:
        self._core = _core.Accumulator.deserialise(memoryview(data).tobytes())

    def __repr__(self) -> str:
        return f"<warpfold.Accumulator for {self.dtype} of shape {self.shape}>"
