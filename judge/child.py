"""The process that runs a solution. It may die at any moment, so it saves what it knows at every step."""

import contextlib
import ctypes
import dataclasses
import os
import pickle
import sys
from pathlib import Path

from .cases import sanitized_cases, timed_case
from .device import Program
from .diagnosis import Diagnosis
from .process import Job, Report, Task
from .search import smallest_failure
from .table import PROBLEMS
from .timing import measure
from .trial import Call, Surroundings
from .verdict import Failure, Refusal


class Child:
    def __init__(self, job: Job, path: Path) -> None:
        self.job, self.problem, self.path, self.report = job, PROBLEMS[job.problem], path, Report()

    def save(self, **news: object) -> None:
        vars(self.report).update(news)
        self.path.write_bytes(pickle.dumps(self.report))

    def run(self) -> None:
        try:
            self.programs = [Program(path, self.problem, self.job.limit) for path in self.job.programs]
            self.save(gpu=self.programs[0].gpu)
            {Task.CHECK: self.check, Task.SANITIZE: self.sanitize, Task.TIME: self.time}[self.job.task]()
        except Refusal as refusal:
            self.save(refusal=str(refusal))
        self.save(finished=True)

    def solution(self, call: Call) -> Failure | None:
        self.save(running=str(call.case))
        return self.programs[0](call)

    def check(self) -> None:
        if (found := smallest_failure(self.solution, self.problem)) is None:
            return
        case, failure = found
        self.save(failure=failure)
        with contextlib.suppress(Refusal):  # an experiment may break the GPU's context
            self.save(failure=dataclasses.replace(failure, cause=Diagnosis(self.solution, case).cause(failure)))

    def sanitize(self) -> None:
        """The sanitizer sees only what leaves an allocation, so there are no guard bands. Poison would be slow."""
        for case in sanitized_cases(self.problem)[: self.job.cases]:
            failure = self.solution(Call(case, Surroundings(shared=None, guard_words=0)))
            if failure and failure.is_fatal:
                return

    def time(self) -> None:
        case = timed_case(self.problem)
        self.save(running=str(case))
        self.save(performance=measure(self.programs, case))


if __name__ == "__main__":
    Child(pickle.load(sys.stdin.buffer), Path(sys.argv[1])).run()
    ctypes.CDLL(None).fflush(None)
    os._exit(0)  # without the solution's destructors, which no time limit covers
