"""Shards over mpi4py and torch.distributed, on this machine alone."""

import subprocess
import sys
from pathlib import Path

import pytest

HERE = Path(__file__).parent


def run(ranks, transport, device, tmp_path):
    command = [HERE.parents[1] / "tools" / "local_mpirun.sh", str(ranks), sys.executable, HERE / "on_each_rank.py"]
    done = subprocess.run(
        [*command, transport, device, tmp_path / "store"], capture_output=True, text=True, timeout=900
    )
    assert (done.returncode, done.stdout.count("done")) == (0, ranks), done.stdout + done.stderr


@pytest.mark.parametrize(("transport", "ranks"), [("mpi", 1), ("mpi", 2), ("mpi", 3), ("mpi", 5), ("gloo", 3)])
def test_on_the_cpu(transport, ranks, tmp_path):
    run(ranks, transport, "cpu", tmp_path)


@pytest.mark.parametrize(("transport", "ranks"), [("mpi", 3), ("nccl", 1)])
def test_with_some_data_on_the_gpu(transport, ranks, gpu, tmp_path):
    run(ranks, transport, "cuda", tmp_path)
