"""Finds the smallest case that a solution fails."""

from collections.abc import Iterable

from .cases import Case, all_cases, at_size
from .problem import Problem
from .trial import Solution, attempt
from .verdict import Cause, Failure


def first_failure(solution: Solution, cases: Iterable[Case]) -> tuple[Case, Failure] | None:
    return next(((case, failure) for case in cases if (failure := attempt(solution, case))), None)


def smallest_failure(solution: Solution, problem: Problem) -> tuple[Case, Failure] | None:
    """Tries the cases from the smallest up, then bisects each size of the first that fails."""
    found = first_failure(solution, all_cases(problem))
    for axis in range(len(problem.axes)):
        passing = 0
        while found and found[0].sizes[axis] - passing > 1:
            case, failure = found
            if failure.is_fatal or failure.cause == Cause.EARLY_RETURN:  # the latter shows only in long kernels
                return found
            middle = (passing + case.sizes[axis]) // 2
            sizes = (*case.sizes[:axis], middle, *case.sizes[axis + 1 :])
            if smaller := first_failure(solution, at_size(problem, sizes)):
                found = smaller
            else:
                passing = middle
    return found
