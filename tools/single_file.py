"""Writes an exercise and the parts of the library that it uses as one self-contained .cu file."""

import argparse
import re
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
INCLUDE = re.compile(r'#include "(.+)"')

# A header in src/ is defined by the source of the same name. These are the others. An exercise
# always passes a stream and is built by nvcc, so it needs neither the CPU back end nor NVRTC.
WHOLE_ARRAYS = ["call/run_on_stream.cpp", "gpu/launch.cpp"]
AXES = ["call/enqueue_shaped.cpp", "gpu/row_call.cpp"]
DEFINITIONS = {
    "warpfold/call/front.hpp": ["call/description.cpp", "gpu/runtime.cpp"],
    "warpfold/call/kernels/map.cuh": WHOLE_ARRAYS,
    "warpfold/call/kernels/reduce.cuh": WHOLE_ARRAYS,
    "warpfold/call/kernels/reduce_rows.cuh": AXES,
    "warpfold/call/kernels/store_rows.cuh": AXES,
}
NEEDLESS = re.compile(r"\s*(//.*|#pragma once)?")


class Bundle:
    """Files pasted together, each once, in place of the first line that includes it."""

    def __init__(self) -> None:
        self.lines: list[str] = []
        self.seen: set[str] = set()
        self.sources: list[str] = []

    def paste(self, path: Path) -> None:
        for line in path.read_text(encoding="utf-8").splitlines():
            if match := INCLUDE.match(line):
                self.include(match[1])
            elif not NEEDLESS.fullmatch(line):
                self.lines.append(line)

    def include(self, name: str) -> None:
        if name in self.seen:
            return
        self.seen.add(name)
        self.paste(ROOT / ("include" if name.startswith("warpfold/") else "src") / name)
        sources = DEFINITIONS.get(name, [name.replace(".hpp", ".cpp")])
        self.sources += [source for source in sources if (ROOT / "src" / source).exists()]


def single_file(exercise: Path) -> str:
    """The library's headers, then their definitions, then the exercise's own lines."""
    text = exercise.read_text(encoding="utf-8")
    bundle = Bundle()
    for header in INCLUDE.findall(text):
        bundle.include(header)
    while bundle.sources:
        bundle.include(bundle.sources.pop(0))
    banner = f"// Generated from problems/{exercise.name} of warpfold (Apache-2.0). The solution is at the end."
    solution = [line for line in text.splitlines() if not INCLUDE.match(line)]
    return "\n".join([banner, "", *bundle.lines, "", *solution, ""])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("exercise", type=Path)
    parser.add_argument("output", type=Path)
    arguments = parser.parse_args()
    arguments.output.parent.mkdir(parents=True, exist_ok=True)
    arguments.output.write_text(single_file(arguments.exercise), encoding="utf-8")


if __name__ == "__main__":
    main()
