"""Gives a job to a child process, and makes sense of how that ends."""

import dataclasses
import enum
import os
import pickle
import signal
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path

from .compiler import ROOT
from .timing import Performance
from .verdict import Cause, Failure

OUTPUT_KEPT = 1 << 20


class Task(enum.Enum):
    CHECK = enum.auto()
    SANITIZE = enum.auto()
    TIME = enum.auto()


@dataclasses.dataclass(frozen=True)
class Job:
    task: Task
    problem: str
    programs: list[Path]
    limit: float
    """The seconds that a call may take."""
    cases: int | None = None
    """How many to sanitize."""


@dataclasses.dataclass
class Report:
    gpu: str = ""
    running: str = "its start, before any call"
    refusal: str | None = None
    failure: Failure | None = None
    performance: list[Performance] = dataclasses.field(default_factory=list)
    finished: bool = False
    output: str = ""
    """The end of what the child printed."""


def death(report: Report, status: int, limit: float) -> Failure:
    if status == -signal.SIGALRM:
        return Failure(report.running, f"It did not return in {limit:g} s.", Cause.HANG, is_fatal=True)
    how = f"It crashed: {signal.strsignal(-status)}." if status < 0 else f"It ended the process, with status {status}."
    cause = Cause.GAVE_UP if status >= 0 or status == -signal.SIGABRT else Cause.CRASH
    return Failure(report.running, how, cause, is_fatal=True)


def run(job: Job, under: Sequence[str] = ()) -> Report:
    with tempfile.NamedTemporaryFile() as saved, tempfile.TemporaryFile() as output:
        command = [*under, sys.executable, "-m", "judge.child", saved.name]
        done = subprocess.run(command, cwd=ROOT, input=pickle.dumps(job), stdout=output, stderr=output)
        report: Report = pickle.loads(news) if (news := saved.read()) else Report()
        output.seek(max(output.seek(0, os.SEEK_END) - OUTPUT_KEPT, 0))
        report.output = output.read().decode(errors="replace")
    if not report.finished and report.failure is None:
        report.failure = death(report, done.returncode, job.limit)
    return report
