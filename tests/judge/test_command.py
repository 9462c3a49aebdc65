"""What cannot be judged gets a message that says why, and a status that is not zero."""

import os
import subprocess

import pytest
from judging import HAS_GPU, ROOT, TEXTBOOK, edited, judge, needs_nvcc

NO_GPU = os.environ | {"CUDA_VISIBLE_DEVICES": ""}
PROTOTYPE = 'extern "C" void solve(const float* A, const float* B, float* result, int N)'


def refusal(*arguments, **how):
    status, text = judge(*arguments, **how)
    assert status == 2 and text.startswith("NOT JUDGED")
    return text


def test_bad_arguments(tmp_path):
    assert "no problem 'sofmax'. Did you mean softmax?" in refusal("sofmax", TEXTBOOK / "dot.cu")
    assert "The problems are dot, min, " in refusal("", "")
    assert "FILE=" in refusal("dot", "")
    assert f"no file {tmp_path}" in refusal("dot", tmp_path)
    assert "expected a positive number" in refusal("dot", TEXTBOOK / "dot.cu", "--limit=0")
    assert "nvcc is not on the PATH" in refusal("dot", TEXTBOOK / "dot.cu", env={"PATH": str(tmp_path)})


@needs_nvcc
@pytest.mark.parametrize(
    ("problem", "old", "new", "expected"),
    [
        ("dot", "sums[0]);", "sums[0]) oops;", 'does not compile.\n\n./mine.cu(14): error: expected a ";"'),
        ("dot", "void solve", "void resolve", f"It has no solve. The exercise asks for\n  {PROTOTYPE}"),
        ("dot", 'extern "C" ', "", f"not visible from outside. Declare it as\n  {PROTOTYPE}"),
        ("dot", "int N) {\n  cudaMemset", "long N) {\n  cudaMemset", "takes (float*, float*, float*, long long)"),
        ("dot", "cudaDeviceSynchronize();", "void elsewhere(); elsewhere();", "It uses elsewhere, which it does not"),
        ("dot_partials", "dotProduct", "partial_dots", "It has no dotProduct"),
    ],
)
def test_a_solution_that_cannot_be_called(problem, old, new, expected, tmp_path):
    assert expected in refusal(problem, edited(problem, tmp_path, (old, new)))


@needs_nvcc
def test_no_gpu():
    assert "It compiles, but there is no GPU" in refusal("dot", TEXTBOOK / "dot.cu", env=NO_GPU)


@needs_nvcc
@pytest.mark.parametrize(
    ("code", "expected"),
    [("raise(SIGSEGV)", "It crashed: Segmentation fault"), ("pause()", "It did not return in 1 s")],
)
def test_a_crash_or_a_hang_before_any_call(code, expected, tmp_path):
    start = f'#include <csignal>\n#include <unistd.h>\nint early = (puts("hello"), fflush(stdout), {code});\nconstexpr'
    status, text = judge("dot", edited("dot", tmp_path, ("constexpr", f"#include <cstdio>\n{start}")), "--limit=1")
    assert status == 1 and expected in text and text.endswith("printed:\n  hello\n")


@needs_nvcc
def test_make_takes_a_file_as_users_hold_it(tmp_path):
    folder = tmp_path / 'Bob\'s "work"'
    folder.mkdir()
    (folder / "sizes.h").write_text("constexpr int threads = 128;\n")
    text = edited("dot", folder, ("constexpr int threads = 256;", '#include "sizes.h"\n#define size 1')).read_text()
    file = folder / f"-my $(shell touch {ROOT.name}.made) `dot` #1.txt"
    file.write_bytes(b"\xef\xbb\xbf// \xe9\r\n" + text.replace("\n", "\r\n").encode())
    done = subprocess.run(["make", "check", "PROBLEM=dot", f"FILE={file}"], cwd=ROOT, capture_output=True, text=True)
    assert ("PASSED" if HAS_GPU else "It compiles, but there is no GPU") in done.stdout
    assert (done.returncode == 0) == HAS_GPU and not (ROOT / f"{ROOT.name}.made").exists()
