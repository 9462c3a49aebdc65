"""What describes an exercise."""

import dataclasses
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from .bounded import Bounded
from .data import Data

TYPES = {"float": np.float32, "int": np.int32, "long long": np.int64}


@dataclasses.dataclass(frozen=True)
class Parameter:
    name: str
    type: str
    """Without const."""
    is_input: bool

    @staticmethod
    def read(declaration: str) -> "Parameter":
        spelled, name = declaration.rsplit(" ", 1)
        return Parameter(name, spelled.removeprefix("const "), spelled.startswith("const "))

    @property
    def is_output(self) -> bool:
        return self.type.endswith("*") and not self.is_input

    @property
    def dtype(self) -> Any:
        return TYPES[self.type.rstrip("*")]


@dataclasses.dataclass(frozen=True)
class Problem:
    name: str
    declaration: str
    """The parameters, in C. A const pointer is an input, another an output, and an int a size."""
    shapes: str
    """The sizes along each input's axes."""
    answer: Callable[..., Bounded | tuple[Bounded, ...]]
    """The outputs, from the inputs and the settings."""
    examples: Sequence[tuple[Any, ...]]
    """Each has the inputs, then the outputs."""
    data: Sequence[Data] = (Data.NORMAL, Data.ONES_AND_TWOS)
    limit: int = 10**7
    """Of the elements in an array."""
    settings: Mapping[str, float] = dataclasses.field(default_factory=dict)
    """The float parameters."""
    prefilled: float | None = None
    kernel: str | None = None
    """One that the judge launches itself, with the same parameters and a thread for each element."""
    blocks: Sequence[int | None] = (None,)
    """The threads in a block of that launch. None stands for a call of `solve`. The first is the one that is timed."""

    @property
    def parameters(self) -> list[Parameter]:
        return [Parameter.read(one) for one in self.declaration.split(", ")]

    @property
    def axes(self) -> list[str]:
        return [one.name for one in self.parameters if one.type == "int"]

    @property
    def has_solve(self) -> bool:
        return None in self.blocks

    def prototype(self, name: str) -> str:
        linkage = "__global__" if name == self.kernel else 'extern "C"'
        return f"{linkage} void {name}({self.declaration})"
