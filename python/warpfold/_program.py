"""Turns a finished trace into a formula, and a function that runs it."""

import functools
import operator
from collections.abc import Callable
from typing import Any, TypeAlias

from . import _core
from ._kinds import element_of
from ._tracing import Leaf, Step, Trace, Traced

Program: TypeAlias = Callable[[tuple[Any, ...]], Any]
"""What one signature of a fused function does with its arguments."""

# Numbers are operands, so functions that differ only in their constants share a formula, and its kernels.
_formula = functools.cache(_core.formula)


def _needed(trace: Trace, roots: list[Step]) -> list[Step]:
    wanted = {id(root) for root in roots}
    for step in reversed(trace.steps):
        if id(step) in wanted:
            wanted.update(map(id, step.parts))
    return [step for step in trace.steps if id(step) in wanted]


def _hazards(trace: Trace, items: list[Step]) -> set[tuple[int, int]]:
    """The pairs of an argument whose old values an item reads, and one that is written before that item runs."""
    return {
        (read, store.out.place)
        for item in items
        for read, epoch in item.reads
        for store in trace.stores[epoch : item.epoch]
        if store.out is not None
    }


def _make_formula(trace: Trace, leaves: list[Leaf], steps: list[Step], items: list[Step]) -> _core.Formula:
    operand = {leaf.place: i for i, leaf in enumerate(leaves)}
    result = {id(step): len(leaves) + i for i, step in enumerate(steps)}

    def number(x: Traced | None) -> int:
        return operand[x.place] if isinstance(x, Leaf) else -1 if x is None else result[id(x)]

    apart = tuple(sorted((operand[read], operand[written]) for read, written in _hazards(trace, items)))
    for read, written in apart:
        if read == written:
            trace.refuse(f"old values of {leaves[read].name} are used after a store to it; make that store later")
    fields = tuple(
        (
            x.name,
            tuple(map(number, x.inputs)),
            number(x.mask),
            0 if x.dtype is None else element_of(x.dtype),
            number(x.out),
            x.ddof,
            x.along,
        )
        for x in steps
    )
    return _formula(trace.title, tuple(leaf.name for leaf in leaves), fields, tuple(map(number, items)), apart)


def _picker(places: list[int]) -> Callable[[tuple[Any, ...]], tuple[Any, ...]]:
    """Unlike itemgetter, it gives a tuple of one or of none too."""
    if len(places) > 1:
        return operator.itemgetter(*places)
    return operator.itemgetter(slice(places[0], places[0] + 1) if places else slice(0))


def make_program(trace: Trace, returned: Any, item: bool) -> Program:
    is_sequence = isinstance(returned, tuple | list)
    given = returned if is_sequence else [returned]
    if any(isinstance(x, dict | list | tuple) for x in given):
        trace.refuse("the function returns a dict or nested results; expected a result, or one tuple or list of them")
    outputs = [trace.constant(None) if x is None else trace.adopt(x) for x in given]
    # A reduction is an item already. Any other step needs an array to go to.
    distinct = {id(x): x for x in outputs if isinstance(x, Step)}
    item_for = {key: x if x.reduces else Step(trace, "assign", [x]) for key, x in distinct.items()}
    steps = _needed(trace, [*trace.stores, *item_for.values()])
    # Each runs as early as it can, so that it sees the values from before a later store.
    items = sorted((x for x in steps if x.reduces or x.name == "assign"), key=lambda x: (x.epoch, x.out is not None))
    if not items:
        trace.refuse("the function computes nothing; expected it to return or store a result")

    leaves = {x.place: x for step in steps for x in (*step.parts, step.out) if isinstance(x, Leaf)}
    settings = _make_formula(trace, [leaves[place] for place in sorted(leaves)], steps, items), item
    operands_in = _picker(sorted(leaves))
    constants, arithmetic = tuple(trace.pool[trace.arguments :]), trace.arithmetic
    # The items' results follow the pool.
    position = {id(x): len(trace.pool) + i for i, x in enumerate(items)}
    places = [x.place if isinstance(x, Leaf) else position[id(item_for[id(x)])] for x in outputs]
    outputs_in = _picker(places) if is_sequence else operator.itemgetter(*places)
    container = type(returned) if is_sequence and type(returned) is not tuple else None
    collect = getattr(container, "_make", container)

    def program(arguments: tuple[Any, ...]) -> Any:
        pool = arguments + constants
        if arithmetic:
            numbers = list(pool)
            for place, function, inputs in arithmetic:
                numbers[place] = function(*map(numbers.__getitem__, inputs))
            pool = tuple(numbers)
        found = outputs_in(pool + _core.run(settings, operands_in(pool)))
        return found if collect is None else collect(found)

    return program
