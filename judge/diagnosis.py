"""Names the likely cause of a wrong value, by running the solution again with one thing changed at a time."""

import dataclasses
import itertools

import numpy as np

from .bounded import Bounded
from .cases import Case, all_sizes, at_size
from .data import Data
from .search import first_failure
from .trial import POISONED, POISONS, Call, Solution, Surroundings
from .verdict import Cause, Failure

WARP = 32
LARGEST_BLOCK = 1024
REPEATS = 8
NEAR = 0.02


def is_power_of_two(n: int) -> bool:
    return n.bit_count() == 1


@dataclasses.dataclass
class Diagnosis:
    solution: Solution
    case: Case
    """The smallest that fails."""

    def cause(self, failure: Failure) -> Cause:
        if failure.cause == Cause.UNCHECKED_ERROR and LARGEST_BLOCK + 1 in self.case.sizes and self.stops_at_a_block():
            return Cause.ONE_BLOCK
        return failure.cause or self.by_surroundings() or self.by_values() or self.by_sizes() or self.by_distance()

    def by_surroundings(self) -> Cause | None:
        if not self.is_steady(self.crowded()):
            return Cause.RACE
        if self.is_steady(self.case) and self.depends_on("guards"):
            return Cause.READ_OUTSIDE
        if self.depends_on("shared"):  # or on what other blocks and processes leave there
            return Cause.PAST_N if self.passes_in_whole_blocks() else Cause.MISSING_BARRIER
        if self.depends_on("outputs") and self.run(Surroundings()).first_wrong(self.case.expected) is None:
            return Cause.UNCLEARED_OUTPUT
        return None

    def by_values(self) -> Cause | None:
        call, inputs = self.run(POISONED[0]), self.case.inputs
        for order in list(itertools.permutations(inputs))[1:]:
            fits = all(one.shape == other.shape for one, other in zip(order, inputs, strict=True))
            if fits and call.first_wrong(self.case.answer(list(order))) is None:
                return Cause.SWAPPED
        found = call.outputs[0].values
        if self.case.data in (Data.LARGE, Data.LOW) and not np.isfinite(found).all():
            return Cause.OVERFLOW
        if found.dtype == np.int32 and 0 <= found[0] < inputs[0].size:  # an index
            return Cause.TIE if inputs[0][found[0]] == inputs[0][int(self.case.expected[0].value[0])] else None
        return None

    def by_sizes(self) -> Cause | None:
        case = self.case
        if case.block and not is_power_of_two(case.block):  # the others come first, and so have passed
            return Cause.POWER_OF_TWO
        if self.stops_at_a_block():
            return Cause.ONE_BLOCK
        if 2 < case.elements <= LARGEST_BLOCK and case.expected[0].value.size == 1:
            return Cause.POWER_OF_TWO
        return Cause.PAST_N if case.expected[0].value.size == 1 and self.passes_in_whole_blocks() else None

    def by_distance(self) -> Cause:
        call = self.run(POISONED[0])
        if any((one.values.view(np.uint32) == POISONS[0]).any() for one in call.outputs):
            return Cause.UNWRITTEN
        near = [Bounded(one.value, one.error + NEAR * abs(one.value)) for one in self.case.expected]
        return Cause.FORMULA if call.first_wrong(near) else Cause.IMPRECISE

    def run(self, around: Surroundings, case: Case | None = None) -> Call:
        call = Call(case or self.case, around)
        self.solution(call)
        return call

    def agree(self, calls: list[Call]) -> bool:
        """Up to the tolerance, since atomics may add in any order."""
        first = calls[0]
        return all(
            np.isclose(one.values, other.values, rtol=0, atol=2 * wanted.error, equal_nan=True).all()
            for call in calls[1:]
            for one, other, wanted in zip(first.outputs, call.outputs, first.case.expected, strict=True)
        )

    def crowded(self) -> Case:
        """Many whole blocks, which give a race many chances, and no tolerance if that can be had."""
        problem = self.case.problem
        sizes = [sizes for sizes in all_sizes(problem) if np.prod(sizes) < 2 * 10**6][-1]
        data = Data.ONES_AND_TWOS if Data.ONES_AND_TWOS in problem.data else problem.data[0]
        return Case(problem, self.in_whole_blocks(sizes), data, self.case.block)

    def is_steady(self, case: Case) -> bool:
        return self.agree([self.run(Surroundings(), case) for _ in range(REPEATS)])

    def depends_on(self, memory: str) -> bool:
        return not self.agree([self.run(Surroundings(**{memory: word})) for word in (0, *POISONS)])

    def passes_at(self, sizes: tuple[int, ...]) -> bool:
        cases = [case for case in at_size(self.case.problem, sizes) if case.block == self.case.block]
        return first_failure(self.solution, cases) is None

    def in_whole_blocks(self, sizes: tuple[int, ...]) -> tuple[int, ...]:
        block = self.case.block or LARGEST_BLOCK
        return tuple(max(size // block, 1) * block for size in sizes)

    def passes_in_whole_blocks(self) -> bool:
        return self.passes_at(self.in_whole_blocks(self.case.sizes))

    def stops_at_a_block(self) -> bool:
        """It is right up to a multiple of a warp, and wrong at twice that too."""
        covered = [size - 1 if size > WARP and size % WARP == 1 else 0 for size in self.case.sizes]
        doubled = tuple(2 * part or size for part, size in zip(covered, self.case.sizes, strict=True))
        return any(covered) and not self.passes_at(doubled)
