"""The kinds of input that the judge makes."""

import enum
import math

import numpy as np

from .bounded import Array


class Data(enum.StrEnum):
    NORMAL = "normal numbers"
    ONES_AND_TWOS = "ones and twos"
    """Even 10^7 of their products add up to less than 2^24, so a sum must be exact, and none can go missing."""
    DIGITS = "digits"
    RISING = "huge negative numbers that rise"
    FALLING = "huge positive numbers that fall"
    WIDE = "numbers up to 40 in size"
    SMALL = "numbers near 0.003 in size"
    LARGE = "numbers near 100"
    LOW = "numbers near -200"
    EQUAL = "equal numbers"
    LAST = "zeros but for the last few"

    def make(self, shape: tuple[int, ...], seed: int) -> Array:
        random = np.random.default_rng([seed, *shape])
        count = math.prod(shape)
        match self:
            case Data.NORMAL:
                return random.standard_normal(shape, np.float32)
            case Data.ONES_AND_TWOS:
                return 1 + (random.random(shape, np.float32) < 0.2)
            case Data.DIGITS:
                return random.integers(0, 10, shape)
            case Data.RISING:
                return np.arange(-count, 0).reshape(shape) * 2.0**100
            case Data.FALLING:
                return np.arange(count, 0, -1).reshape(shape) * 2.0**100
            case Data.WIDE:
                return random.uniform(-40, 40, shape)
            case Data.SMALL:
                return random.normal(0, 0.003, shape)
            case Data.LARGE:
                return random.normal(100, 3, shape)
            case Data.LOW:
                return random.normal(-200, 3, shape)
            case Data.EQUAL:
                return np.ones(shape)
            case Data.LAST:
                return np.maximum(np.arange(count) - (count - 4), 0).reshape(shape)
