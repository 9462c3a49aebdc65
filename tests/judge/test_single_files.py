"""The files that `make problems` writes."""

import os
import re
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest
from judging import judge, needs_gpu, needs_nvcc

from judge.compiler import write_answer
from judge.table import PROBLEMS

ACTIVATIONS = {"relu", "sigmoid", "tanh", "gelu", "swish", "leaky_relu"}
NORMS = {"l1_normalize", "l2_normalize", "softmax", "rms_norm", "layer_norm"}
KERNELS = {
    "map": ACTIVATIONS | {"add", "matrix_add", "hadamard"},
    "reduce": {"dot", "dot_int", "min", "max", "sum", "argmin", "argmax", "mean_variance", "cosine"},
    "store_rows": NORMS | {"outer", "transpose"},
    "reduce_rows": {"gemv"},
    "tally_rows": set(),
}


@pytest.mark.parametrize("name", PROBLEMS)
def test_it_holds_only_the_loop_that_it_runs(name, tmp_path):
    text = write_answer(name, tmp_path).read_text(encoding="utf-8")
    held = {kind for kind in KERNELS if re.search(rf"struct kernels_of<loops::{kind},|\b{kind}_kernel<", text)}
    assert held == {kind for kind, names in KERNELS.items() if name in names}
    assert ("void launch(call::plan& work, stream on, const call::checked_call& call) {" in text) == bool(
        held & {"map", "reduce"}
    )
    assert not re.search(r'#include "|nvrtcCreate|hwy::|class any_accumulator', text)


@needs_nvcc
def test_each_compiles_and_links_alone(tmp_path):
    def complaints(name):
        targets = [f"-gencode=arch=compute_{number},code=sm_{number}" for number in (75, 90)]
        command = ["nvcc", *targets, "-Werror=all-warnings", "-shared", "-Xcompiler=-fPIC", "-Xlinker=-z,defs"]
        done = subprocess.run(
            [*command, write_answer(name, tmp_path), "-o", tmp_path / name], capture_output=True, text=True
        )
        return done.returncode, done.stdout + done.stderr

    with ThreadPoolExecutor(os.cpu_count()) as pool:
        assert dict(zip(PROBLEMS, pool.map(complaints, PROBLEMS), strict=True)) == dict.fromkeys(PROBLEMS, (0, ""))


@needs_gpu
@pytest.mark.parametrize("name", PROBLEMS)
def test_it_passes_the_judge(name, tmp_path):
    status, text = judge(name, write_answer(name, tmp_path))
    assert status == 0 and "could not finish" not in text
    if name not in NORMS | ACTIVATIONS:
        assert float(re.search(r"^yours .* (\S+)$", text, re.MULTILINE)[1]) <= 0.5, "it is rounded once"
