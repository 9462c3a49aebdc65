"""What test_ranks.py runs on each rank: calls on uneven shards, beside the same calls on the whole arrays."""

import importlib
import os
import sys

import numpy as np
import pandas as pd
import pytest
import torch
from oracle import assert_same

import warpfold as wf

transport, device = sys.argv[1:3]
if transport == "mpi":
    ranks = importlib.import_module("mpi4py.MPI").COMM_WORLD
    rank, size = ranks.rank, ranks.size
else:
    rank, size = int(os.environ["OMPI_COMM_WORLD_RANK"]), int(os.environ["OMPI_COMM_WORLD_SIZE"])
    os.environ |= {"GLOO_SOCKET_IFNAME": "lo", "NCCL_SOCKET_IFNAME": "lo"}
    torch.distributed.init_process_group(transport, f"file://{sys.argv[3]}", rank=rank, world_size=size)
    ranks = torch.distributed.group.WORLD


def own(x, axis=0):
    """Of two ranks or more, the first has nothing. Even ranks have tensors."""
    cuts = [x.shape[axis] * (i * i if i > 1 else 0) // size**2 for i in range(1, size)]
    part = np.split(x, cuts, axis)[rank]
    return torch.from_numpy(part).to(device) if rank % 2 == 0 else part


def shard(x, axis=0):
    return wf.Shard(own(x, axis), ranks)


def same(found, expected):
    assert isinstance(found, torch.Tensor) == (rank % 2 == 0)
    assert_same(found.cpu() if rank % 2 == 0 else found, expected)


@wf.fuse
def statistics(x, y):
    return wf.min(x), wf.var(x - y), wf.dot(x, y), wf.max(abs(y))


random = np.random.default_rng(4)
for dtype in (np.float32, np.float64, np.float16, np.int16):
    a, b = (100 * random.standard_normal((2, 5001))).astype(dtype)
    if dtype in (np.float32, np.float64):
        a[[0, -1]], b[[0, -1]] = (1e18, -1e18), 1
    for function in (wf.sum, wf.mean, wf.std, wf.norm, wf.min, wf.max, wf.nanmean):
        same(function(shard(a)), function(a))
    same(wf.dot(own(a), shard(b), dtype="float64"), wf.dot(a, b, dtype="float64"))
    same(wf.var(shard(a), ddof=1, where=own(b > 0)), wf.var(a, ddof=1, where=b > 0))
    assert wf.norm(shard(a), ord=1, item=True) == wf.norm(a, ord=1, item=True)
    for found, expected in zip(statistics(shard(a), shard(b)), statistics(a, b), strict=True):
        same(found, expected)

basis, w = random.standard_normal((6, 777)), random.standard_normal(777)
same(wf.matvec(shard(basis, 1), own(w)), wf.matvec(basis, w))
same(wf.mean(shard(basis.T), axis=0, keepdims=True), wf.mean(basis.T, axis=0, keepdims=True))
dots = wf.Accumulator("float64", 6)
dots.add_dot(own(basis, 1), own(w))
dots.merge_across(ranks)
assert_same(dots.result(), wf.matvec(basis, w))
assert wf.dot(pd.Series([1.0, 2.0]), wf.Shard([3.0, 4.0], ranks), item=True) == 11 * size

# No rank may be left waiting.
with pytest.raises(TypeError if rank == 0 else wf.RankError):
    wf.dot(np.ones(3, complex if rank == 0 else float), wf.Shard(np.ones(3), ranks))
with pytest.raises(ValueError if rank == 0 else wf.RankError):
    wf.dot(np.ones(2 if rank == 0 else 3), wf.Shard(np.ones(3), ranks))
with pytest.raises(ValueError, match="no element"):
    wf.min(wf.Shard(np.ones(0), ranks))
with pytest.raises(ValueError, match="expected a vector"):
    wf.dot(wf.Shard(np.ones((2, 2)), ranks), np.ones((2, 2)))
with pytest.raises(ValueError, match="argmin"):
    wf.argmin(shard(w))
with pytest.raises(TypeError, match="only an operand of a reduction"):
    wf.exp(shard(w))
with pytest.raises(TypeError, match="merge_across"):
    dots.add(shard(w))
if size > 1:
    with pytest.raises(ValueError, match="the ranks differ"):
        wf.sum(wf.Shard(np.ones(3, "f" if rank == 0 else "d"), ranks))
    with pytest.raises(ValueError, match="the ranks differ"):
        wf.Accumulator("float32", rank).merge_across(ranks)
same(wf.sum(shard(w)), wf.sum(w))

if transport != "mpi":
    del ranks  # a group that lives until the interpreter exits may abort it
    torch.distributed.destroy_process_group()
print("done")
