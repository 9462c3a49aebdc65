"""Compiles a solution to an exercise, runs it, and says why it is wrong or how fast it is."""

import argparse
import dataclasses
import difflib
import math
import os
import sys
import tempfile
import textwrap
from pathlib import Path

from . import compiler, process
from .cases import all_cases, timed_case
from .problem import Problem
from .sanitizer import sanitize
from .table import PROBLEMS
from .timing import Performance
from .verdict import GUESSES, Cause, Failure, Refusal

PASSED, FAILED, NOT_JUDGED = range(3)
LINES_SHOWN = 10


def problem_named(name: str) -> Problem:
    if name in PROBLEMS:
        return PROBLEMS[name]
    guess = "".join(f" Did you mean {near}?" for near in difflib.get_close_matches(name, PROBLEMS, 1))
    raise Refusal(
        f"There is no problem '{name}'.{guess}\n" + textwrap.fill(f"The problems are {', '.join(PROBLEMS)}.", 100)
    )


def run(job: process.Job) -> process.Report:
    report = process.run(job)
    if report.refusal:
        raise Refusal(report.refusal)
    return report


def weigh(seen: Failure, sanitized: Failure | None) -> Failure:
    if sanitized is None:
        return seen
    cause = sanitized.cause if seen.cause is None or seen.cause in GUESSES else seen.cause
    return Failure(seen.case, f"{seen.symptom}\n{sanitized.symptom}", cause)


def failure_text(failure: Failure, output: str) -> str:
    lines = [f"FAILED at {failure.case}.", failure.symptom, f"Likely cause: {failure.cause or Cause.BAD_ADDRESS}."]
    if printed := output.splitlines()[-LINES_SHOWN:]:
        lines += ["The last that it printed:", *(f"  {line}" for line in printed)]
    return "\n".join(lines)


def performance_text(problem: Problem, gpu: str, both: list[Performance]) -> str:
    lines = [
        f"On {gpu}, at {timed_case(problem)}. A time includes the launch and the wait.",
        f"{'':10}{'us':>10}{'GB/s':>8}{'of roofline':>13}{'median ulps':>13}{'worst ulps':>12}",
    ]
    for who, one in zip(("yours", "warpfold"), both, strict=True):
        speed = f"{one.seconds * 1e6:10.1f}{one.bytes_per_second / 1e9:8.0f}{one.share_of_peak:13.0%}"
        lines.append(f"{who:10}{speed}{one.median_ulps:13.3g}{one.worst_ulps:12.3g}")
    return "\n".join([*lines, f"Yours takes {both[0].seconds / both[1].seconds:.2f} times as long as warpfold's."])


def judge(problem: Problem, source: Path, limit: float, folder: Path) -> tuple[int, str]:
    program = compiler.build(problem, source, folder / "solution")
    job = process.Job(process.Task.CHECK, problem.name, [program], limit)
    report = run(job)
    if report.failure and report.failure.cause == Cause.HANG:
        return FAILED, failure_text(report.failure, report.output)  # the sanitizer would only wait as long again
    sanitized = sanitize(job, find_case=report.failure is None)
    if report.failure:
        return FAILED, failure_text(weigh(report.failure, sanitized.failure), report.output)
    if sanitized.failure:
        symptom = f"Its results were right this time, but {sanitized.failure.symptom}"
        return FAILED, failure_text(dataclasses.replace(sanitized.failure, symptom=symptom), "")
    library = compiler.build_library(problem, report.gpu, folder)
    timed = run(dataclasses.replace(job, task=process.Task.TIME, programs=[program, library]))
    if timed.failure:
        return FAILED, failure_text(timed.failure, timed.output)
    verdict = f"PASSED all {len(all_cases(problem))} cases. {sanitized.remark}"
    return PASSED, f"{verdict}\n\n{performance_text(problem, report.gpu, timed.performance)}"


def main() -> int:
    parser = argparse.ArgumentParser("make check PROBLEM=dot FILE=my_dot.cu", description=__doc__)
    parser.add_argument("problem")
    parser.add_argument("file")
    parser.add_argument("--limit", type=float, default=10, help="the seconds that a call may take")
    arguments = parser.parse_args()
    source = Path(os.path.expanduser(arguments.file))
    try:
        problem = problem_named(arguments.problem)
        if not source.is_file():
            raise Refusal(
                f"There is no file {source.absolute()}." if arguments.file else "Name the solution with FILE=."
            )
        if not 0 < arguments.limit < math.inf:
            raise Refusal(f"The time limit is {arguments.limit:g}; expected a positive number of seconds.")
        with tempfile.TemporaryDirectory(prefix="warpfold-") as folder:
            status, text = judge(problem, source, arguments.limit, Path(folder))
    except (Refusal, OSError) as refusal:
        status, text = NOT_JUDGED, f"NOT JUDGED. {refusal}"
    except KeyboardInterrupt:
        status, text = NOT_JUDGED, "NOT JUDGED. It was interrupted."
    print(text.replace(compiler.SOLUTION, source.name))
    return status


if __name__ == "__main__":
    sys.exit(main())
