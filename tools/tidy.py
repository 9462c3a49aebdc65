"""Runs clang-tidy on every source of a configured build, and on both sides of each .cu file."""

import argparse
import functools
import json
import os
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

CLANG_TIDY = Path(sys.executable).parent / "clang-tidy"
OPENMP_HEADERS = list(Path("/usr/lib").glob("llvm-*/lib/clang/*/include/omp.h"))  # clang cannot read GCC's


def preprocessor_flags(words: list[str]) -> list[str]:
    """The flags that g++ or nvcc were given and that clang needs too."""
    kept = []
    for previous, word in zip(["", *words], words, strict=False):
        if previous == "-isystem":
            kept.append(f"-isystem{word}")
        elif word.startswith(("-I", "-D", "-std=", "-isystem=", "-fopenmp")):
            kept.append(word.replace("-isystem=", "-isystem"))
    return kept


@functools.cache
def library_folder(compiler: str) -> Path:
    """Left to itself, clang reads the standard library of the system's GCC, which may be another."""
    return Path(subprocess.check_output([compiler, "-print-libgcc-file-name"], text=True).strip()).resolve().parent


def commands_for(source: Path, words: list[str]) -> list[list[str]]:
    command = [str(CLANG_TIDY), "--quiet", str(source), "--", *preprocessor_flags(words)]
    command += [f"-idirafter{header.parent}" for header in OPENMP_HEADERS]
    if source.suffix != ".cu":
        return [[*command, f"--gcc-install-dir={library_folder(words[0])}"]]
    toolkit = Path(words[0]).resolve().parent.parent
    cuda = ["-xcuda", f"--cuda-path={toolkit}", f"-isystem{toolkit}/include/cccl", "--cuda-gpu-arch=sm_90"]
    cuda += ["-nocudalib", "-Wno-unknown-cuda-version", "-Xclang", "-target-sdk-version=12.8"]
    return [[*command, *cuda, side] for side in ("--cuda-host-only", "--cuda-device-only")]


def passes(command: list[str]) -> bool:
    run = subprocess.run(command, capture_output=True, text=True, check=False)
    if run.returncode != 0:
        print(run.stdout, run.stderr, sep="", flush=True)
    return run.returncode == 0


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path)
    build = parser.parse_args().build.resolve()
    entries = json.loads((build / "compile_commands.json").read_text(encoding="utf-8"))
    sources = {Path(entry["file"]): shlex.split(entry["command"]) for entry in entries}
    ours = {source: words for source, words in sources.items() if not source.is_relative_to(build.parent)}
    commands = [command for source, words in ours.items() for command in commands_for(source, words)]
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        failures = list(pool.map(passes, commands)).count(False)
    print(f"clang-tidy: {len(ours)} sources, {failures} with findings")
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
