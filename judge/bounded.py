"""Numbers that carry a bound on how far a float32 computation of them may stray.

A formula over these gives both the answer, in float64, and its tolerance. So the tolerance is wide only where the
formula is ill-conditioned on the data at hand.
"""

import dataclasses
import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]

ROUNDING = 2.0**-24
FAST_FUNCTION = 4 * ROUNDING
"""Two ulps, which admits __fdividef, rsqrtf, erff, and multiplying by a reciprocal."""
FLUSHED = 2.0**-126
LARGEST_WHOLE = 2.0**24


@dataclasses.dataclass(frozen=True)
class Bounded:
    value: Array
    error: Array

    @staticmethod
    def of(x: "Bounded | Array | float") -> "Bounded":
        """Anything else is exact."""
        if isinstance(x, Bounded):
            return x
        value = np.asarray(x, np.float64)
        return Bounded(value, np.broadcast_to(0.0, value.shape))

    def __add__(self, other: "Bounded | float") -> "Bounded":
        other = Bounded.of(other)
        return rounded(self.value + other.value, self.error + other.error)

    def __neg__(self) -> "Bounded":
        return Bounded(-self.value, self.error)

    def __sub__(self, other: "Bounded | float") -> "Bounded":
        return self + -other

    def __mul__(self, other: "Bounded | float") -> "Bounded":
        other = Bounded.of(other)
        carried = self.error * (abs(other.value) + other.error) + abs(self.value) * other.error
        return rounded(self.value * other.value, carried)

    def __truediv__(self, other: "Bounded | float") -> "Bounded":
        other = Bounded.of(other)
        quotient = self.value / other.value
        least_divisor = np.maximum(abs(other.value) - other.error, FLUSHED)
        return approximated(quotient, (self.error + abs(quotient) * other.error) / least_divisor)

    def __abs__(self) -> "Bounded":
        return Bounded(abs(self.value), self.error)

    def __getitem__(self, index: Any) -> "Bounded":
        return Bounded(self.value[index], self.error[index])

    def sum(self, run: int | None = None) -> "Bounded":
        """Of each row, or of each run of that many elements in it. The bound holds for every order of addition."""
        length = self.value.shape[-1]

        def total(x: Array) -> Array:
            return np.add.reduceat(x, np.arange(0, length, run or length), axis=-1)

        size, carried = total(abs(self.value) + self.error), total(self.error)
        # Whole numbers add up without error while no partial sum can pass 2^24.
        is_exact = (total(abs(self.value - np.rint(self.value))) == 0) & (carried == 0) & (size <= LARGEST_WHOLE)
        additions = np.maximum(total(np.sign(abs(self.value))) - 1, 0)
        return Bounded(total(self.value), carried + np.where(is_exact, 0, additions * ROUNDING * size))

    def mean(self) -> "Bounded":
        """Of each row. A solution may divide before it adds."""
        return (self / float(self.value.shape[-1])).sum()

    def sqrt(self) -> "Bounded":
        root = np.sqrt(self.value)
        return approximated(root, root - np.sqrt(np.maximum(self.value - self.error, 0)))

    def exp(self) -> "Bounded":
        """The error of __expf grows with its argument."""
        power = np.exp(self.value)
        made = approximated(power, power * np.expm1(self.error + FAST_FUNCTION * abs(self.value)))
        return Bounded(power, np.where((self.value == 0) & (self.error == 0), 0, made.error))

    def tanh(self) -> "Bounded":
        """A quotient of exponentials has an error of this size even near zero."""
        return Bounded(np.tanh(self.value), self.error + 2 * FAST_FUNCTION)

    def erf(self) -> "Bounded":
        steepest = 2 / math.sqrt(math.pi)
        return approximated(np.vectorize(math.erf)(self.value), steepest * self.error)


def approximated(value: Array, carried: Array, relative: float = FAST_FUNCTION) -> Bounded:
    return Bounded(value, carried + relative * (abs(value) + carried) + FLUSHED)


def rounded(value: Array, carried: Array) -> Bounded:
    is_exact = (carried == 0) & (value == np.rint(value)) & (abs(value) <= LARGEST_WHOLE)
    return Bounded(value, np.where(is_exact, 0, approximated(value, carried, ROUNDING).error))
