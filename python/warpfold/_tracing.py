"""The stand-ins that a fused function runs on, and the record of what it does with them."""

import operator
from collections.abc import Callable
from typing import Any, NoReturn

import numpy as np

from . import _core
from ._types import DType, Entry

_Method = Callable[..., "Traced"]


class Trace:
    """A call's pool is its arguments, then its constants and the numbers that it computes on the host."""

    def __init__(self, title: str, arguments: int) -> None:
        self.title = title
        self.arguments = arguments
        self.pool: list[Any] = [None] * arguments
        self.arithmetic: list[tuple[int, Callable[..., Any], list[int]]] = []
        self.steps: list[Step] = []
        self.stores: list[Step] = []
        self.is_open = True

    def refuse(self, reason: str) -> NoReturn:
        raise TypeError(f"warpfold::{self.title}: {reason}")

    def adopt(self, value: Any) -> "Traced":
        if isinstance(value, Traced):
            if value.trace is not self or not self.is_open:
                self.refuse("a traced value is used outside the call that made it")
            return value
        if not isinstance(value, int | float | np.generic):
            self.refuse(f"a {type(value).__name__} is used but is no argument; pass every array as one")
        return self.constant(value)

    def constant(self, value: Any) -> "Number":
        self.pool.append(value)
        return Number(self, len(self.pool) - 1, "a constant")

    def compute(self, function: Callable[..., Any], *numbers: "Number") -> "Number":
        self.arithmetic.append((len(self.pool), function, [number.place for number in numbers]))
        self.pool.append(None)
        return Number(self, len(self.pool) - 1, "a computed number")

    def record(
        self,
        name: str,
        *inputs: Any,
        where: Any = None,
        out: Any = None,
        dtype: DType = None,
        ddof: int = 0,
        along: tuple[Any, ...] = (),
    ) -> "Traced":
        """`along` is the axis and keepdims, if it has those. A norm's inputs after the first may be None."""
        values = [None if x is None and i > 0 and name in _core.norms else self.adopt(x) for i, x in enumerate(inputs)]
        mask = None if where is None else self.adopt(where)
        if out is None:
            return Step(self, name, values, mask, dtype, ddof, along)
        if not isinstance(self.adopt(out), Argument):
            self.refuse("only an array that is an argument can be written; for another value, write t = t + u")
        if name != "assign" and not _core.operations[name][1]:
            return self.record(
                "assign", Step(self, name, values, mask, dtype, 0, along, out if along else None), out=out
            )
        self.stores.append(Step(self, name, values, mask, dtype, ddof, along, out))
        written: Traced = out
        return written


def _operator(name: str, on_host: Callable[..., Any], reflected: bool = False) -> _Method:
    def method(*operands: Any) -> "Traced":
        trace = operands[0].trace
        values = [trace.adopt(x) for x in (operands[::-1] if reflected else operands)]
        # Python's own arithmetic keeps a number one that adopts the arrays' type.
        if all(isinstance(x, Number) for x in values):
            return trace.compute(on_host, *values)  # type: ignore[no-any-return]
        if name not in _core.operations:
            trace.refuse(f"there is no {name} of arrays")
        return trace.record(name, *values)  # type: ignore[no-any-return]

    return method


def _both_ways(name: str, on_host: Callable[..., Any]) -> tuple[_Method, _Method]:
    return _operator(name, on_host), _operator(name, on_host, reflected=True)


def _in_place(name: str) -> _Method:
    def method(self: "Traced", other: Any) -> "Traced":
        return NotImplemented if isinstance(self, Number) else self.trace.record(name, self, other, out=self)

    return method


class Traced:
    """A value that is not known until the fused function is called."""

    def __init__(self, trace: Trace) -> None:
        self.trace = trace

    __add__, __radd__ = _both_ways("add", operator.add)
    __sub__, __rsub__ = _both_ways("subtract", operator.sub)
    __mul__, __rmul__ = _both_ways("multiply", operator.mul)
    __truediv__, __rtruediv__ = _both_ways("divide", operator.truediv)
    __floordiv__, __rfloordiv__ = _both_ways("floor division", operator.floordiv)
    __mod__, __rmod__ = _both_ways("remainder", operator.mod)
    __and__, __rand__ = _both_ways("logical_and", operator.and_)
    __or__, __ror__ = _both_ways("logical_or", operator.or_)
    _power, __rpow__ = _both_ways("power, other than ** 2,", operator.pow)
    __neg__ = _operator("negate", operator.neg)
    __abs__ = _operator("abs", operator.abs)
    __invert__ = _operator("logical_not", operator.invert)
    __lt__ = _operator("less", operator.lt)
    __le__ = _operator("less_equal", operator.le)
    __gt__ = _operator("greater", operator.gt)
    __ge__ = _operator("greater_equal", operator.ge)
    __eq__ = _operator("equal", operator.eq)  # type: ignore[assignment]
    __ne__ = _operator("not_equal", operator.ne)  # type: ignore[assignment]
    __iadd__ = _in_place("add")
    __isub__ = _in_place("subtract")
    __imul__ = _in_place("multiply")
    __itruediv__ = _in_place("divide")
    __iand__ = _in_place("logical_and")
    __ior__ = _in_place("logical_or")
    __hash__ = object.__hash__
    __array_ufunc__ = None  # so that a NumPy scalar on the left defers to these

    def __pow__(self, exponent: Any) -> "Traced":
        is_square = type(exponent) is int and exponent == 2 and not isinstance(self, Number)
        return self * self if is_square else self._power(exponent)

    def __getitem__(self, index: Any) -> "Traced":
        if index is not ... and not (isinstance(index, slice) and index == slice(None)):
            self.trace.refuse("a traced value has no indices but [...]; slice it before the call")
        return self

    def __setitem__(self, index: Any, value: Any) -> None:
        if value is not self[index]:
            self.trace.record("assign", value, out=self)

    def __bool__(self) -> NoReturn:
        self.trace.refuse("Python control flow cannot depend on a traced value; use warpfold.where")

    def _unknown(self, *arguments: Any, **options: Any) -> NoReturn:
        self.trace.refuse("a traced value has no contents yet; use only warpfold's functions and the operators on it")

    __float__ = __int__ = __index__ = __iter__ = __len__ = __array__ = __copy__ = __deepcopy__ = _unknown

    def __getattr__(self, name: str) -> NoReturn:
        raise AttributeError(f"warpfold: a traced value has no {name}; use warpfold's functions, or pass it in")

    def __repr__(self) -> str:
        return "a traced value"


class Leaf(Traced):
    """An entry of the pool."""

    def __init__(self, trace: Trace, place: int, name: str) -> None:
        super().__init__(trace)
        self.place = place
        self.name = name


class Argument(Leaf):
    """An array, whose values change when it is written."""


class Number(Leaf):
    """A number on the host."""


class Step(Traced):
    """An operation. An epoch is the number of stores made so far."""

    def __init__(
        self,
        trace: Trace,
        name: str,
        inputs: list[Traced | None],
        mask: Traced | None = None,
        dtype: DType = None,
        ddof: int = 0,
        along: tuple[Any, ...] = (),
        out: Argument | None = None,
    ) -> None:
        super().__init__(trace)
        self.name, self.inputs, self.mask, self.dtype, self.ddof, self.out = name, inputs, mask, dtype, ddof, out
        self.along = along
        self.reduces = _core.operations[name][1]
        self.parts = [x for x in (*inputs, mask) if x is not None]
        now = len(trace.stores)
        self.reads: set[tuple[int, int]] = {(x.place, now) for x in self.parts if isinstance(x, Argument)}
        """The arguments that it reads when it runs, each with the epoch whose values it means."""
        self.epoch: int = now if self.reads or out is not None else 0
        """The earliest in which it can run."""
        for part in self.parts:
            if isinstance(part, Step):
                self.epoch = max(self.epoch, part.epoch)
                self.reads |= set() if part.reduces else part.reads
        trace.steps.append(self)


def intercept(entry: Entry, settings: Any, operands: tuple[Any, ...]) -> Traced:
    trace = next(x.trace for x in operands if isinstance(x, Traced))
    if entry is _core.accumulate:
        trace.refuse("an accumulator takes arrays; add to it outside the function")
    padded: Any = settings if len(settings) == 6 else (*settings, None, False)
    name, dtype, number, item, axis, keepdims = padded
    if item:
        trace.refuse("item=True has no number to give yet; write @warpfold.fuse(item=True)")
    *inputs, where, out = operands
    if name in ("outer", "transpose"):
        trace.refuse(f"{name} changes its operands' axes; pass views that have those axes, such as a[:, None] or a.T")
    if name == "matvec":
        trace.refuse("matvec checks its operands' shapes, which an expression has not; write dot(a, b, axis=-1)")
    if isinstance(axis, Traced):
        trace.refuse("axis is an argument, which may change from call to call; expected a constant")
    along = (tuple(axis) if isinstance(axis, list) else axis, bool(keepdims))
    if name in _core.norms:
        epsilon = [number.item() if isinstance(number, np.generic) else number] if _core.norms[name] else []
        return trace.record(name, *inputs, *epsilon, out=out, dtype=dtype, along=along)
    ddof = operator.index(number)
    return trace.record(
        name, *inputs, where=where, out=out, dtype=dtype, ddof=ddof, along=along if axis is not None or keepdims else ()
    )
