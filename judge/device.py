"""A compiled solution, loaded into this process."""

import contextlib
import ctypes
import signal
from collections.abc import Iterator
from ctypes import byref, c_double, c_size_t, c_uint, c_void_p
from pathlib import Path
from typing import Any

from .problem import Problem
from .trial import Buffer, Call
from .verdict import Cause, Failure, Refusal

# After these, CUDA runs nothing more in a process.
FATAL = {
    "cudaErrorIllegalAddress": Cause.BAD_ADDRESS,
    "cudaErrorMisalignedAddress": Cause.BAD_ADDRESS,
    "cudaErrorInvalidAddressSpace": Cause.BAD_ADDRESS,
    "cudaErrorIllegalInstruction": Cause.DIVERGENT_BARRIER,
    "cudaErrorLaunchTimeout": Cause.HANG,
    "cudaErrorLaunchFailure": Cause.GAVE_UP,
    "cudaErrorAssert": Cause.GAVE_UP,
}


@contextlib.contextmanager
def time_limit(seconds: float) -> Iterator[None]:
    """The alarm has no handler, so it ends the process wherever that is stuck."""
    signal.setitimer(signal.ITIMER_REAL, seconds)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)


class Program:
    def __init__(self, path: Path, problem: Problem, limit: float) -> None:
        self.limit = limit
        self.seconds = 0.0
        """What the last call took."""
        with time_limit(limit):
            self.library = ctypes.CDLL(str(path))
        self.check_entry_points(problem)
        name, peak = ctypes.create_string_buffer(256), c_double()
        if error := self.invoke("gpu", name, byref(peak)):
            raise Refusal(f"It compiles, but there is no GPU to run it on. CUDA says: {error}.")
        self.gpu, self.peak_bytes_per_second = name.value.decode(), peak.value

    def check_entry_points(self, problem: Problem) -> None:
        if problem.has_solve and not hasattr(self.library, "solve"):
            raise Refusal(f"solve is not visible from outside. Declare it as\n  {problem.prototype('solve')}")
        for name in {problem.kernel if block else "solve" for block in problem.blocks}:
            found = self.invoke("types", name != "solve") or ""
            if found != ", ".join(one.type for one in problem.parameters):
                raise Refusal(f"{name} takes ({found}). Declare it as\n  {problem.prototype(str(name))}")

    def invoke(self, name: str, *arguments: Any) -> str | None:
        """Calls a function of harness.cu."""
        function = getattr(self.library, f"warpfold_judge_{name}")
        function.restype = ctypes.c_char_p
        text: bytes | None = function(*arguments)
        return text.decode(errors="replace") if text else None

    def require(self, name: str, *arguments: Any) -> None:
        if error := self.invoke(name, *arguments):
            raise Refusal(f"The judge's own work on the GPU failed, in {name}: {error}.")

    @contextlib.contextmanager
    def placed(self, buffer: Buffer) -> Iterator[int]:
        """The address of a copy of its values, on the GPU. The copy comes back at the end."""
        memory, host, size = c_void_p(), c_void_p(buffer.words.ctypes.data), c_size_t(buffer.words.nbytes)
        self.require("allocate", byref(memory), size)
        self.require("copy", memory, host, size)
        yield int(memory.value or 0) + 4 * buffer.start
        self.invoke("copy", host, memory, size)  # fails only after an error that is reported
        self.invoke("free", memory)

    def __call__(self, call: Call, *, cold: bool = False) -> Failure | None:
        case, last = call.case, call.outputs[-1]
        on_return, seconds = c_uint(), c_double()
        with contextlib.ExitStack() as stack:
            places = {one: stack.enter_context(self.placed(one)) for one in call.inputs + call.outputs}
            pointers = {one: c_void_p(place) for one, place in places.items()}
            each = [
                ctypes.addressof(pointers[one]) if isinstance(one, Buffer) else one.ctypes.data
                for one in call.arguments
            ]
            if cold:
                self.require("empty_cache")
            elif call.around.shared is not None:
                self.require("poison_shared", c_uint(call.around.shared))
            watched = c_void_p(places[last] + last.values.nbytes - last.values.itemsize)
            with time_limit(self.limit):
                arguments = (c_void_p * len(each))(*each)
                error = self.invoke(
                    "call", arguments, case.grid, case.block or 0, watched, byref(on_return), byref(seconds)
                )
        self.seconds = seconds.value
        if error and error.startswith("cudaError"):
            return Failure(str(case), f"CUDA reports {error}.", FATAL.get(error, Cause.UNCHECKED_ERROR), error in FATAL)
        if error:
            return Failure(str(case), error, Cause.GAVE_UP, is_fatal=True)
        if on_return.value != last.words[-last.start - last.values.itemsize // 4]:
            return Failure(str(case), f"{last.name} changed after solve had returned.", Cause.EARLY_RETURN)
        return None
