"""Runs a solution on one case, between guard bands, and looks at all that it leaves behind."""

import dataclasses
from collections.abc import Callable

import numpy as np

from .bounded import Array, Bounded
from .cases import Case
from .problem import Parameter
from .verdict import Cause, Failure

GUARD_WORDS = 1 << 14
# As floats: a NaN, and two huge numbers, since fminf and fmaxf pass over a NaN.
POISONS = (0x7FC0DEAD, 0x7E00DEAD, 0xFE00DEAD)
LONGEST_SHOWN = 8


@dataclasses.dataclass(frozen=True)
class Surroundings:
    """The word that fills each kind of memory whose contents must not matter."""

    outputs: int = 0
    guards: int = 0
    shared: int | None = 0
    guard_words: int = GUARD_WORDS


POISONED = [Surroundings(word, word, word) for word in POISONS]


class Buffer:
    """An array between two guard bands."""

    def __init__(self, parameter: Parameter, shape: tuple[int, ...], around: Surroundings) -> None:
        self.name, self.start = parameter.name, around.guard_words
        end = self.start + np.dtype(parameter.dtype).itemsize // 4 * int(np.prod(shape))
        self.words = np.full(end + self.start, around.guards, np.uint32)
        self.words[self.start : end] = around.outputs
        self.values = self.words[self.start : end].view(parameter.dtype).reshape(shape)

    def overwritten(self, guard: int) -> str | None:
        before, after = self.words[: self.start], self.words[self.words.size - self.start :]
        for first, band in ((self.values.nbytes // 4, after), (-self.start, before)):
            if (band != guard).any():
                return f"{self.name}[{(first + int(np.argmax(band != guard))) * 4 // self.values.itemsize}]"
        return None


class Call:
    """The arguments of one run, in host memory."""

    def __init__(self, case: Case, around: Surroundings) -> None:
        problem = case.problem
        self.case, self.around = case, around
        self.inputs: list[Buffer] = []
        self.outputs: list[Buffer] = []
        self.arguments: list[Buffer | Array] = []
        numbers = dict(zip(problem.axes, case.sizes, strict=True)) | dict(problem.settings)
        for one in problem.parameters:
            if one.is_input:
                given = case.inputs[len(self.inputs)]
                self.inputs.append(buffer := Buffer(one, given.shape, around))
                buffer.values[...] = given
            elif one.is_output:
                self.outputs.append(buffer := Buffer(one, case.expected[len(self.outputs)].value.shape, around))
                if problem.prefilled is not None:
                    buffer.values[...] = problem.prefilled
            self.arguments.append(np.array(numbers[one.name], one.dtype) if one.name in numbers else buffer)

    def first_wrong(self, expected: list[Bounded]) -> tuple[int, tuple[int, ...]] | None:
        """Which output, and where in it."""
        for number, (output, wanted) in enumerate(zip(self.outputs, expected, strict=True)):
            is_right = abs(output.values - wanted.value) <= wanted.error
            if not is_right.all():
                return number, tuple(map(int, np.unravel_index(np.argmin(is_right), is_right.shape)))
        return None


Solution = Callable[[Call], Failure | None]
"""Runs a call, and leaves in its buffers what the GPU's then hold."""


def damage(call: Call) -> Failure | None:
    for buffer in call.inputs + call.outputs:
        if place := buffer.overwritten(call.around.guards):
            symptom = f"It wrote {place}, but the length of {buffer.name} is {buffer.values.size}."
            return Failure(str(call.case), symptom, Cause.WRITE_OUTSIDE)
    for buffer, given in zip(call.inputs, call.case.inputs, strict=True):
        if (changed := buffer.values != given).any():
            i = int(np.argmax(changed))
            symptom = (
                f"{buffer.name}[{i}]: expected {given.flat[i]:.9g}, as on entry, but got {buffer.values.flat[i]:.9g}."
            )
            return Failure(str(call.case), symptom, Cause.CHANGED_INPUT)
    return None


def mismatch(call: Call) -> Failure | None:
    wrong = call.first_wrong(call.case.expected)
    if wrong is None:
        return None
    number, index = wrong
    output, wanted = call.outputs[number], call.case.expected[number][index]
    shown = [one for one in call.inputs if one.values.size <= LONGEST_SHOWN]
    lines = [f"{one.name} = {np.array2string(one.values, separator=', ')}".replace("\n", "") for one in shown]
    within = f" ± {wanted.error:.2g}" if wanted.error else " exactly"
    place = output.name + "".join(f"[{i}]" for i in index)
    lines.append(f"{place}: expected {wanted.value:.9g}{within}, but got {output.values[index]:.9g}.")
    return Failure(str(call.case), "\n".join(lines))


def run_once(solution: Solution, call: Call) -> Failure | None:
    return solution(call) or damage(call) or mismatch(call)


def attempt(solution: Solution, case: Case) -> Failure | None:
    """Once with each poison, which also gives a race three chances."""
    case = dataclasses.replace(case)  # so that its arrays are freed afterwards
    return next(filter(None, (run_once(solution, Call(case, around)) for around in POISONED)), None)
