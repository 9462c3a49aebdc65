"""Reductions over the ranks of an mpi4py communicator or a torch.distributed group."""

import functools
import sys
from collections.abc import Callable
from typing import Any

from . import _core
from ._types import Array, Entry, Operand, is_kind_of


def _over_mpi(communicator: Any, words: Array, operation: str) -> None:
    mpi = sys.modules["mpi4py.MPI"]
    communicator.Allreduce(mpi.IN_PLACE, words, getattr(mpi, operation))


def _over_torch(group: Any, words: Array, operation: str) -> None:
    torch = sys.modules["torch"]
    on_host = torch.from_numpy(words)
    sent = on_host if "cpu:" in torch.distributed.get_backend_config(group) else on_host.cuda()
    torch.distributed.all_reduce(sent, getattr(torch.distributed.ReduceOp, operation), group)
    on_host.copy_(sent)


def all_reduce_for(ranks: Any) -> Callable[[Array, str], None]:
    """It works in place, by "SUM" or "MAX"."""
    if is_kind_of(type(ranks), "mpi4py.MPI", "Intracomm"):
        return functools.partial(_over_mpi, ranks)
    if is_kind_of(type(ranks), "torch.distributed", "ProcessGroup"):
        return functools.partial(_over_torch, ranks)
    raise TypeError(
        f"warpfold: the ranks are a {type(ranks).__name__}; expected an mpi4py communicator or a torch.distributed "
        "group, such as MPI.COMM_WORLD or torch.distributed.group.WORLD"
    )


class Shard:
    """This rank's part of an array that is split among several. A reduction of it is one of the whole array.

    `ranks` is an mpi4py communicator or a torch.distributed group, all of which must make the same call. The array is
    split along an axis that the call reduces. A part may be empty.
    """

    __module__ = "warpfold"
    __slots__ = ("local", "ranks")

    def __init__(self, local: Operand, ranks: Any) -> None:
        all_reduce_for(ranks)
        if isinstance(local, Shard):
            raise TypeError("warpfold: the part is a Shard already; expected an array")
        self.local = local
        self.ranks = ranks

    def __array__(self, *_arguments: object, **_options: object) -> Array:
        raise TypeError("warpfold: a Shard is only an operand of a reduction; for anything else, use its .local")


def intercept(entry: Entry, settings: Any, operands: tuple[Any, ...]) -> Any:
    ranks, *others = (x.ranks for x in operands if isinstance(x, Shard))
    if any(other != ranks for other in others):
        raise ValueError("warpfold: the operands are split among different ranks; expected one communicator or group")
    if entry is _core.accumulate:
        raise TypeError("warpfold::accumulator: an operand is a Shard; add its .local, and then call merge_across")
    item_place = 3 if entry is _core.apply else 1
    shared = (*settings[:item_place], False, *settings[item_place + 1 :])
    local = tuple(x.local if isinstance(x, Shard) else x for x in operands)
    across: Entry = _core.apply_across if entry is _core.apply else _core.run_across
    has_begun = False

    def all_reduce(words: Array, operation: str) -> None:
        nonlocal has_begun
        has_begun = True
        all_reduce_for(ranks)(words, operation)

    try:
        answer = across((*shared, all_reduce), local)
    except Exception:
        if not has_begun:  # the other ranks would wait for ever
            _core.report_failure(all_reduce)
        raise
    if not settings[item_place]:
        return answer
    return answer.item() if entry is _core.apply else tuple(x.item() for x in answer)
