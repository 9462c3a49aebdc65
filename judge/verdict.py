"""What the judge can find wrong."""

import dataclasses
import enum


class Refusal(Exception):
    """The solution cannot be judged."""


class Cause(enum.StrEnum):
    MISSING_BARRIER = "a missing __syncthreads(): one thread reads shared memory that another may not have written yet"
    RACE = (
        "a race, since equal runs give different results: a missing __syncthreads(), "
        "or blocks that write one place without an atomic"
    )
    DIVERGENT_BARRIER = "a barrier in a divergent branch: every thread of a block must reach the same __syncthreads()"
    POWER_OF_TWO = "a block size assumed to be a power of two: halving an odd count leaves an element out"
    PAST_N = (
        "garbage from threads past N: whole blocks are right, so the last block's spare threads "
        "do not add a neutral value, or that block is left out"
    )
    ONE_BLOCK = (
        "one block assumed to cover N: add blocks or loop with the grid's stride, "
        "and combine the results of all warps and blocks"
    )
    SWAPPED = "swapped operands: the result is right for the inputs in another order"
    CHANGED_INPUT = "a changed input: inputs must be left as they were"
    WRITE_OUTSIDE = "a write outside a buffer: compare each index with the size"
    READ_OUTSIDE = "a read outside a buffer, as by threads past N: compare each index with the size"
    OUTSIDE_SHARED = "an access outside a shared array: it must have room for every index that a block uses"
    BAD_ADDRESS = "an access outside a buffer or a shared array, or a misaligned one"
    UNCHECKED_ERROR = (
        "an unchecked CUDA error: test what each call returns, and cudaGetLastError() after a launch, "
        "which needs at least one block and at most 1024 threads in each"
    )
    UNCLEARED_OUTPUT = "an output assumed to start at zero: it may hold anything, so set it first"
    UNWRITTEN = "an output that is never written: look at the launch's size and the indices"
    EARLY_RETURN = "solve returns before its result is complete: end it with cudaDeviceSynchronize()"
    OVERFLOW = "an overflow or an underflow on the way: subtract the largest element before taking exponentials"
    TIE = "a tie: among equal elements, the lowest index counts"
    IMPRECISE = "an approximation or a narrower type: the result is near, but further off than float32 explains"
    FORMULA = "the formula or the indices: the result is the same on every run, and depends on the inputs alone"
    HANG = "a loop that never ends, a barrier in a divergent branch, or blocks that wait for each other"
    CRASH = "host code that reads or writes a device pointer, or a host array that is too small"
    GAVE_UP = "a check of the solution's own failed: see its message"


# What compute-sanitizer finds is better evidence than what these rest on.
GUESSES = {
    Cause.RACE,
    Cause.POWER_OF_TWO,
    Cause.PAST_N,
    Cause.ONE_BLOCK,
    Cause.BAD_ADDRESS,
    Cause.IMPRECISE,
    Cause.FORMULA,
    Cause.GAVE_UP,
}


@dataclasses.dataclass(frozen=True)
class Failure:
    case: str
    symptom: str
    cause: Cause | None = None
    """None for a wrong value, until experiments have told."""
    is_fatal: bool = False
    """The process can run nothing more."""
