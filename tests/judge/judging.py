"""What the judge's tests share."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
TEXTBOOK = ROOT / "problems" / "textbook"

needs_nvcc = pytest.mark.skipif(shutil.which("nvcc") is None, reason="there is no nvcc")
HAS_GPU = bool(shutil.which("nvidia-smi")) and subprocess.run(["nvidia-smi", "-L"], capture_output=True).returncode == 0
needs_gpu = pytest.mark.skipif(not (HAS_GPU and shutil.which("nvcc")), reason="there is no GPU, or no nvcc")


def judge(problem, file, *options, **how):
    command = [sys.executable, "-m", "judge", *options, "--", problem, file]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, timeout=900, **how)
    assert done.stderr == ""
    print(done.stdout)
    return done.returncode, done.stdout


def edited(problem, folder, *edits):
    """A textbook solution with some of its text replaced."""
    text = (TEXTBOOK / f"{problem}.cu").read_text(encoding="utf-8")
    for old, new in edits:
        assert text.count(old) == 1, old
        text = text.replace(old, new)
    (folder / "mine.cu").write_text(text, encoding="utf-8")
    return folder / "mine.cu"
