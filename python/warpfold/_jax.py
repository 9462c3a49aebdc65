"""The adapter for JAX, which keeps its stream to itself.

A call runs on the legacy default stream. DLPack makes that wait for the operands, and JAX's stream for the results.
"""

import functools
from typing import Any

import jax

from . import _core
from ._types import Entry

_LEGACY_STREAM = 1  # as DLPack numbers it


class Lent:
    """A JAX array while a call uses its memory."""

    def __init__(self, array: Any, is_short_index: bool = False) -> None:
        if isinstance(array, jax.core.Tracer):
            raise TypeError(
                "warpfold: a JAX transformation is tracing this array; call warpfold outside jit, grad and vmap"
            )
        if len(array.devices()) != 1:
            raise ValueError("warpfold: a JAX array is spread over several devices; expected it on one")
        self.array = array
        self.is_short_index = is_short_index
        self.dtype = array.dtype
        (self.device,) = array.devices()
        self.on_gpu = self.device.platform == "gpu"
        if self.on_gpu and array.sharding.memory_kind != "device":
            raise ValueError(
                f"warpfold: a JAX array is in {array.sharding.memory_kind} memory; expected it on the GPU or the CPU"
            )
        self.capsule = array.__dlpack__(stream=_LEGACY_STREAM if self.on_gpu else None)


def allocate(like: Lent, shape: tuple[int, ...], dtype: Any, is_short_index: bool) -> tuple[Lent, int]:
    made = Lent(_maker(shape, dtype, like.device, like.array.committed)(), is_short_index)
    return made, made.array.unsafe_buffer_pointer()


@functools.lru_cache(maxsize=1024)
def _maker(shape: tuple[int, ...], dtype: Any, device: Any, committed: bool) -> Any:
    """A compiled program's result is a buffer that nothing else has."""
    placement = {"out_shardings": jax.sharding.SingleDeviceSharding(device)} if committed else {}
    with jax.default_device(device):
        return jax.jit(lambda: jax.numpy.empty(shape, dtype), **placement).lower().compile()


class _Gate:
    """An array that JAX takes in as it would another library's, and that is ready once the calls so far are done.

    The capsule is not JAX's own: JAX counts an array's capsules without a lock, and frees these on another thread.
    """

    def __init__(self, device: Any) -> None:
        self._gpu = device.local_hardware_id
        self._array = _maker((1,), "float32", device, True)()
        self._address = self._array.unsafe_buffer_pointer()

    def __dlpack_device__(self) -> Any:
        return self._array.__dlpack_device__()

    def __dlpack__(self, *, stream: int | None = None, **_options: Any) -> Any:
        return _core.open_gate(self._address, self._gpu, stream or _LEGACY_STREAM)


_gate_on = functools.cache(_Gate)

# It computes and copies nothing. But until it has run, JAX takes the results for unwritten and the others for in use.
_once_ready = jax.jit(lambda results, others: results, donate_argnums=0, keep_unused=True)


def _hand_over(results: list[Lent], operands: list[Lent]) -> None:
    """Makes a queued call known to JAX, which would otherwise reuse a dropped operand's memory at once."""
    for result in results:
        del result.capsule  # an array that is lent cannot be donated
    gate = _gate_on(results[0].device)
    with jax.ensure_compile_time_eval():  # the caller may be a jitted function that has captured the operands
        others = [jax.dlpack.from_dlpack(gate), *(x.array for x in operands if x.on_gpu)]
        arrays = _once_ready([x.array for x in results], others)
    for result, written in zip(results, arrays, strict=True):
        result.array = written


def intercept(entry: Entry, settings: Any, operands: tuple[Any, ...]) -> Any:
    lent = tuple(Lent(x) if isinstance(x, jax.Array | jax.core.Tracer) else x for x in operands)
    index_type = jax.dtypes.canonicalize_dtype("int64")  # the only one that JAX can index with

    def returned(result: Lent) -> Any:
        return result.array.astype(index_type) if result.is_short_index else result.array

    # Without this, JAX would cut an exact int64 or float64 result down to 32 bits.
    with jax.enable_x64(True):
        answer = entry(settings, lent)
        results = answer if isinstance(answer, tuple) else (answer,)
        # A call that gives only numbers has waited already.
        if on_gpu := [x for x in results if isinstance(x, Lent) and x.on_gpu]:
            _hand_over(on_gpu, [x for x in lent if isinstance(x, Lent)])
        results = tuple(returned(x) if isinstance(x, Lent) else x for x in results)
    return results if isinstance(answer, tuple) else results[0]
