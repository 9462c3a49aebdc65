"""Builds a solution and the harness into a shared library."""

import hashlib
import re
import shutil
import subprocess
import sys
from pathlib import Path

from .problem import Problem
from .verdict import Refusal

ROOT = Path(__file__).resolve().parent.parent
HARNESS = ROOT / "judge" / "harness.cu"
CACHE = ROOT / "build" / "judged"
SOLUTION = "warpfold_solution.cu"
# Two solutions that share a process must not share their templates' static variables.
NVCC = ["nvcc", "-O3", "-arch=native", "-lineinfo", "-shared", "-Xcompiler=-fPIC,-fno-gnu-unique", "-Xlinker=-z,defs"]
SECONDS = 600


def build(problem: Problem, source: Path, folder: Path) -> Path:
    """nvcc hands its arguments to a shell, so the user's paths reach it only behind links."""
    if shutil.which("nvcc") is None:
        raise Refusal("nvcc is not on the PATH. It comes with the CUDA toolkit.")
    folder.mkdir()
    shutil.copy(HARNESS, folder)
    (folder / SOLUTION).write_bytes(source.read_bytes())
    (folder / "beside").symlink_to(source.resolve().parent)
    entries = ["-DWARPFOLD_SOLVE"] * problem.has_solve + [f"-DWARPFOLD_KERNEL={problem.kernel}"] * bool(problem.kernel)
    command = [
        *NVCC,
        "-Ibeside",
        "-I.",
        f"-DWARPFOLD_SOLUTION=<{SOLUTION}>",
        *entries,
        HARNESS.name,
        "-o",
        "solution.so",
    ]
    try:
        done = subprocess.run(command, cwd=folder, input="", capture_output=True, errors="replace", timeout=SECONDS)
    except subprocess.TimeoutExpired:
        raise Refusal(f"nvcc did not finish in {SECONDS} s.") from None
    if done.returncode != 0:
        raise Refusal(complaint(problem, done.stdout + done.stderr))
    return folder / "solution.so"


def complaint(problem: Problem, output: str) -> str:
    first = re.search(r".*\berror\b.*", output)
    missing = first and re.match(rf'{HARNESS.name}\(\d+\): error: identifier "(\w+)" is undefined', first[0])
    if missing:
        return f"It has no {missing[1]}. The exercise asks for\n  {problem.prototype(missing[1])}"
    if undefined := re.search(r"undefined reference to .(.*).", output):
        return f"It uses {undefined[1]}, which it does not define. Only the CUDA runtime is linked with it."
    # nvcc's first and last words are of the judge's own options and file.
    return (
        "It does not compile.\n\n"
        + re.sub(r"^nvcc warning.*|.* detected in the compil.*", "", output, flags=re.M).strip()
    )


def write_answer(name: str, folder: Path) -> Path:
    """The library's own, as `make problems` writes it."""
    source = folder / f"{name}.cu"
    script = ROOT / "tools" / "single_file.py"
    subprocess.run([sys.executable, script, ROOT / "problems" / source.name, source], check=True)
    return source


def build_library(problem: Problem, gpu: str, folder: Path) -> Path:
    """The library's own answer, which is kept for the next time."""
    source = write_answer(problem.name, folder)
    parts = [source.read_bytes(), HARNESS.read_bytes(), gpu.encode(), subprocess.check_output(["nvcc", "--version"])]
    kept = CACHE / f"{problem.name}-{hashlib.sha256(b''.join(parts)).hexdigest()[:16]}.so"
    if not kept.exists():
        CACHE.mkdir(parents=True, exist_ok=True)
        # It takes its name only when it is whole, since another judge may be looking for it.
        Path(shutil.move(build(problem, source, folder / "library"), kept.with_suffix(f".{folder.name}"))).replace(kept)
    return kept
