"""The inputs that a solution is tried on, and what it should make of them."""

import dataclasses
import functools
import math
from typing import Any

import numpy as np

from .bounded import Array, Bounded
from .data import Data
from .problem import Problem

# Around a warp, the usual blocks, and the usual grids. A problem's limit joins them.
LENGTHS = (1, 2, 3, 7, 31, 32, 33, 100, 255, 256, 257, 1000, 1023, 1024, 1025, 4097, 65537, 2**20 + 3, 4_999_999)
SHAPES = ((1, 1), (1, 2), (2, 1), (3, 2), (7, 33), (33, 7), (32, 32), (5, 257), (257, 5), (3, 1025), (1025, 3))
LARGE_SHAPES = ((3, 8192), (8192, 3), (255, 257), (1027, 1025), (2500, 4000))
SLACK = 2
"""On a formula's bound, for solutions that arrange it otherwise."""


@dataclasses.dataclass(frozen=True)
class Case:
    problem: Problem
    sizes: tuple[int, ...]
    data: Data | tuple[Any, ...]
    """A kind, or an example."""
    block: int | None

    def __str__(self) -> str:
        sizes = ", ".join(f"{axis} = {size}" for axis, size in zip(self.problem.axes, self.sizes, strict=True))
        launch = f", as {self.problem.kernel}<<<{self.grid}, {self.block}>>>" if self.block else ""
        return f"{sizes}, on {self.data if isinstance(self.data, Data) else 'an example'}{launch}"

    @property
    def elements(self) -> int:
        return math.prod(self.sizes)

    @property
    def grid(self) -> int:
        return -(-self.elements // self.block) if self.block else 0

    @functools.cached_property
    def inputs(self) -> list[Array]:
        sizes = dict(zip(self.problem.axes, self.sizes, strict=True))
        shapes = [tuple(sizes[axis] for axis in axes) for axes in self.problem.shapes.split()]
        each = [
            self.data.make(shapes[i], i) if isinstance(self.data, Data) else self.data[i] for i in range(len(shapes))
        ]
        return [np.asarray(one, self.problem.parameters[0].dtype) for one in each]

    @functools.cached_property
    def expected(self) -> list[Bounded]:
        return self.answer(self.inputs)

    def answer(self, inputs: list[Array]) -> list[Bounded]:
        """Each output, with its tolerance as the error."""
        settings: dict[str, Any] = {name: float(np.float32(value)) for name, value in self.problem.settings.items()}
        if not self.problem.has_solve:
            settings["block"] = self.block
        found = self.problem.answer(*map(Bounded.of, inputs), **settings)
        each = found if isinstance(found, tuple) else (found,)
        return [Bounded(np.atleast_1d(one.value), np.atleast_1d(SLACK * one.error)) for one in each]


def at_size(problem: Problem, sizes: tuple[int, ...]) -> list[Case]:
    return [Case(problem, sizes, data, block) for block in problem.blocks for data in problem.data]


def examples(problem: Problem) -> list[Case]:
    def case(example: tuple[Any, ...]) -> Case:
        shapes = zip(problem.shapes.split(), example, strict=False)
        sizes = {axis: size for axes, one in shapes for axis, size in zip(axes, np.shape(one), strict=True)}
        return Case(problem, tuple(sizes[axis] for axis in problem.axes), example, problem.blocks[0])

    return [case(example) for example in problem.examples]


def all_sizes(problem: Problem) -> list[tuple[int, ...]]:
    if len(problem.axes) == 2:
        return [*SHAPES, *LARGE_SHAPES]
    return [*((length,) for length in LENGTHS if length < problem.limit), (problem.limit,)]


def all_cases(problem: Problem) -> list[Case]:
    """From the smallest up."""
    made = [case for sizes in all_sizes(problem) for case in at_size(problem, sizes)]
    return sorted(examples(problem) + made, key=lambda case: case.elements)


def timed_case(problem: Problem) -> Case:
    return at_size(problem, all_sizes(problem)[-1])[0]


def sanitized_cases(problem: Problem) -> list[Case]:
    """Kernels run up to a hundred times slower there."""
    return [case for case in all_cases(problem) if case.data == problem.data[0] and case.elements < 10**5]
