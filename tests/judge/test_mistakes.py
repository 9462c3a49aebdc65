"""The textbook solutions pass. With one mistake in them they fail, and the judge names it."""

import os
import shutil
from pathlib import Path

import pytest
from judging import TEXTBOOK, edited, judge, needs_gpu

from judge.verdict import Cause

pytestmark = needs_gpu

STEP = "if (t < half) sums[t] += sums[t + half];\n    __syncthreads();"
LOAD = "sums[t] = i < N ? A[i] * B[i] : 0;"
GRID = "(N + threads - 1) / threads, threads"

# The problem, the cause, the smallest size that must fail or None, then the edits.
MISTAKES = {
    "no first barrier": ("dot", Cause.MISSING_BARRIER, None, (f"{LOAD}\n  __syncthreads();", LOAD)),
    "no barrier in the loop": ("dot", Cause.MISSING_BARRIER, None, (STEP, "if (t < half) sums[t] += sums[t + half];")),
    "divergent barrier": (
        "dot",
        Cause.DIVERGENT_BARRIER,
        None,
        (STEP, "if (t < half) { sums[t] += sums[t + half]; __syncthreads(); }"),
    ),
    "a barrier in each arm": (
        "dot",
        Cause.DIVERGENT_BARRIER,
        None,
        (STEP, "if (t < half) { __syncthreads(); sums[t] += sums[t + half]; } else { __syncthreads(); }"),
    ),
    "a barrier that spare threads skip": (
        "dot",
        Cause.DIVERGENT_BARRIER,
        None,
        (f"{LOAD}\n  __syncthreads();", f"{LOAD}\n  if (i < N) __syncthreads();"),
    ),
    "halving the judge's block": ("dot_partials", Cause.POWER_OF_TWO, None, ("(left + 1) / 2", "left / 2")),
    "halving its own block": ("dot", Cause.POWER_OF_TWO, 3, ("threads = 256", "threads = 100")),
    "spare threads store nothing": ("dot", Cause.PAST_N, 1, (LOAD, "if (i < N) sums[t] = A[i] * B[i];")),
    "spare threads hold zero": ("min", Cause.PAST_N, 1, ("input[i] : FLT_MAX", "input[i] : 0")),
    "spare threads load": ("dot", Cause.READ_OUTSIDE, 1, (LOAD, "sums[t] = A[i] * B[i];")),
    "one block": ("dot", Cause.ONE_BLOCK, 257, (GRID, "1, threads")),
    "one block for the least": ("min", Cause.ONE_BLOCK, 513, ("(N + 255) / 256, 256", "1, 512")),
    "one block of N": ("subtract", Cause.ONE_BLOCK, 1025, ("(N + 255) / 256, 256", "1, N")),
    "swapped operands": ("subtract", Cause.SWAPPED, 1, ("A[i] - B[i]", "B[i] - A[i]")),
    "changed input": ("subtract", Cause.CHANGED_INPUT, 1, ("C[i] = A[i] - B[i]", "C[i] = ((float*)A)[i] -= B[i]")),
    "one past the end": (
        "subtract",
        Cause.WRITE_OUTSIDE,
        1,
        ("if (i < N) C[i] = A[i] - B[i]", "if (i <= N) C[i] = A[i] - B[i]"),
    ),
    "far past the end": ("subtract", Cause.WRITE_OUTSIDE, 1, ("C[i] =", "C[i + (1L << 36)] =")),
    "small shared array": ("dot", Cause.OUTSIDE_SHARED, None, ("sums[threads]", "sums[threads / 2]")),
    "too many threads": ("subtract", Cause.UNCHECKED_ERROR, 1, ("(N + 255) / 256, 256", "(N + 2047) / 2048, 2048")),
    "too many bytes": ("dot_int", Cause.UNCHECKED_ERROR, 1, ("sizeof(zero),", "sizeof(zero) << 24,")),
    "uncleared output": ("dot", Cause.UNCLEARED_OUTPUT, 1, ("cudaMemset(result, 0, sizeof(float));", "")),
    "no wait": ("softmax", Cause.EARLY_RETURN, None, ("cudaDeviceSynchronize();", "")),
    "overflow": ("softmax", Cause.OVERFLOW, 1, ("top = fmaxf(top, input[i])", "top = 0"), ("-FLT_MAX", "0")),
    "host reads the GPU's memory": ("dot", Cause.CRASH, 1, ("cudaMemset(result, 0, sizeof(float));", "*result = 0;")),
    "exit": ("dot", Cause.GAVE_UP, 33, ("cudaDeviceSynchronize();", "cudaDeviceSynchronize(); if (N > 32) exit(0);")),
}
NEED_THE_SANITIZER = {name for name in MISTAKES if "barrier" in name} | {"far past the end", "small shared array"}


@pytest.mark.parametrize("file", sorted(TEXTBOOK.glob("*.cu")), ids=lambda file: file.stem)
def test_a_textbook_solution_passes(file):
    status, text = judge(file.stem, file)
    assert status == 0 and text.startswith("PASSED")
    assert all(word in text for word in ("GB/s", "roofline", "ulps", "\nyours", "\nwarpfold"))


@pytest.mark.parametrize("name", MISTAKES)
def test_a_mistake_is_named(name, tmp_path):
    if name in NEED_THE_SANITIZER and shutil.which("compute-sanitizer") is None:
        pytest.skip("there is no compute-sanitizer")
    problem, cause, size, *edits = MISTAKES[name]
    status, text = judge(problem, edited(problem, tmp_path, *edits))
    assert status == 1 and f"Likely cause: {cause}." in text
    assert size is None or text.startswith(f"FAILED at N = {size},")


def test_a_solution_may_end_in_a_copy(tmp_path):
    ending = "float sum; cudaMemcpy(&sum, result, 4, cudaMemcpyDefault); sum /= 2;"
    ending += "cudaMemcpy(result, &sum, 4, cudaMemcpyHostToDevice);"
    file = edited("dot", tmp_path, ("sums[0]);", "2 * sums[0]);"), ("cudaDeviceSynchronize();", ending))
    assert judge("dot", file)[0] == 0


def test_a_kernel_that_hangs_is_stopped(tmp_path):
    nap = "for (int naps = 0; N == 7 && naps < 100000; ++naps) __nanosleep(1000000);\n  if (i < N)"
    status, text = judge("subtract", edited("subtract", tmp_path, ("if (i < N)", nap)), "--limit=3")
    assert status == 1 and text.startswith("FAILED at N = 7,") and "did not return in 3 s" in text


def test_a_missing_barrier_is_found_without_the_sanitizer(tmp_path):
    (tmp_path / "nvcc").write_text(f'#!/bin/sh\nexec "{shutil.which("nvcc")}" "$@"\n')
    (tmp_path / "nvcc").chmod(0o755)
    others = [folder for folder in os.get_exec_path() if not (Path(folder) / "compute-sanitizer").exists()]
    problem, _, _, *edits = MISTAKES["no barrier in the loop"]
    path = os.pathsep.join([str(tmp_path), *others])
    status, text = judge(problem, edited(problem, tmp_path, *edits), env=os.environ | {"PATH": path})
    assert status == 1 and "a missing __syncthreads()" in text and "compute-sanitizer" not in text
