"""Runs a solution under compute-sanitizer, which sees faults that have not yet spoiled a result."""

import bisect
import dataclasses
import re
import shutil
import tempfile
from concurrent.futures import ThreadPoolExecutor

from . import process
from .cases import sanitized_cases
from .table import PROBLEMS
from .verdict import Cause, Failure

# In this order: a stray access or a divergent barrier also makes races.
TOOLS = ("memcheck", "synccheck", "racecheck")
FINDINGS = {
    "is misaligned": Cause.BAD_ADDRESS,
    "Invalid __shared__": Cause.OUTSIDE_SHARED,
    "Invalid __global__ read": Cause.READ_OUTSIDE,
    "Invalid __global__ (write|atomic)": Cause.WRITE_OUTSIDE,
    "Invalid __": Cause.BAD_ADDRESS,
    "Barrier error": Cause.DIVERGENT_BARRIER,
    "Error: Race reported": Cause.MISSING_BARRIER,
}
SLOWDOWN = 5
"""Of the time limit."""


@dataclasses.dataclass(frozen=True)
class Outcome:
    remark: str
    failure: Failure | None = None


def run_tool(tool: str, job: process.Job) -> Outcome:
    with tempfile.NamedTemporaryFile("r", errors="replace") as log:
        options = [f"--tool={tool}", f"--log-file={log.name}", "--print-limit=20", "--show-backtrace=no"]
        report = process.run(job, ["compute-sanitizer", *options, "--report-api-errors=no"])
        text = log.read().replace("=========", "")
    for pattern, cause in FINDINGS.items():
        if found := re.search(rf"^.*{pattern}.*(\n {{2,}}\S.*){{0,3}}", text, re.MULTILINE):
            lines = "\n  ".join(line.strip() for line in found[0].splitlines())
            return Outcome("", Failure(report.running, f"compute-sanitizer's {tool} says:\n  {lines}", cause))
    if "Warning: Race reported" in text:
        return Outcome("racecheck warns that the threads of a warp count on running in step. They need __syncwarp().")
    is_clean = report.finished and report.refusal is None and re.search(r"SUMMARY: 0 ", text)
    return Outcome("" if is_clean else f"compute-sanitizer's {tool} could not finish, so it has had no say.")


def sanitize(job: process.Job, *, find_case: bool) -> Outcome:
    if shutil.which("compute-sanitizer") is None:
        return Outcome("compute-sanitizer is not on the PATH, so a race or a stray access may have gone unseen.")
    job = dataclasses.replace(job, task=process.Task.SANITIZE, limit=SLOWDOWN * job.limit)
    with ThreadPoolExecutor() as pool:
        outcomes = dict(zip(TOOLS, pool.map(lambda tool: run_tool(tool, job), TOOLS), strict=True))
    for tool, outcome in outcomes.items():
        if outcome.failure:
            return Outcome("", dataclasses.replace(outcome.failure, case=first_case(tool, job) if find_case else ""))
    remarks = [outcome.remark for outcome in outcomes.values() if outcome.remark]
    return Outcome("\n".join(remarks) or "compute-sanitizer finds no stray access, race or divergent barrier.")


def first_case(tool: str, job: process.Job) -> str:
    """A tool's log does not tell which case it was."""

    def finds_by(last: int) -> bool:
        return run_tool(tool, dataclasses.replace(job, cases=last + 1)).failure is not None

    cases = sanitized_cases(PROBLEMS[job.problem])
    return str(cases[bisect.bisect_left(range(len(cases) - 1), True, key=finds_by)])
