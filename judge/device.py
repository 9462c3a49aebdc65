"""A compiled solution, loaded into this process."""

import contextlib
import ctypes
import signal
from collections.abc import Callable, Iterator
from ctypes import byref, c_double, c_size_t, c_uint, c_void_p
from pathlib import Path
from typing import Any, NamedTuple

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


class Outcome(NamedTuple):
    error: str | None
    on_return: int
    """The last output element's first word, at the moment when the call returned."""
    seconds: float


class Program:
    def __init__(self, path: Path, problem: Problem, limit: float) -> None:
        self.limit = limit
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

    @contextlib.contextmanager
    def prepared(self, call: Call) -> Iterator[Callable[[], Outcome]]:
        """Puts a call's arrays on the GPU, and gives a function that runs it, as often as wanted."""
        with contextlib.ExitStack() as stack:
            places = {one: c_void_p(stack.enter_context(self.placed(one))) for one in call.inputs + call.outputs}
            each = [
                ctypes.addressof(places[one]) if isinstance(one, Buffer) else one.ctypes.data for one in call.arguments
            ]
            arguments, last = (c_void_p * len(each))(*each), call.outputs[-1]
            watched = c_void_p(int(places[last].value or 0) + last.values.nbytes - last.values.itemsize)

            def run() -> Outcome:
                if call.case.problem.prefilled is not None:
                    self.require("copy", places[last], c_void_p(last.values.ctypes.data), c_size_t(last.values.nbytes))
                word, seconds, launch = c_uint(), c_double(), (call.case.grid, call.case.block or 0)
                with time_limit(self.limit):
                    error = self.invoke("call", arguments, *launch, watched, byref(word), byref(seconds))
                return Outcome(error, word.value, seconds.value)

            yield run

    def __call__(self, call: Call) -> Failure | None:
        with self.prepared(call) as run:
            if call.around.shared is not None:
                self.require("poison_shared", c_uint(call.around.shared))
            error, on_return, _ = run()
        case, last = call.case, call.outputs[-1]
        if error and error.startswith("cudaError"):
            return Failure(str(case), f"CUDA reports {error}.", FATAL.get(error, Cause.UNCHECKED_ERROR), error in FATAL)
        if error:
            return Failure(str(case), error, Cause.GAVE_UP, is_fatal=True)
        if on_return != last.words[-last.start - last.values.itemsize // 4]:
            return Failure(str(case), f"{last.name} changed after solve had returned.", Cause.EARLY_RETURN)
        return None
