"""NumPy arrays, beside NumPy, NumKong, xsum and math.fsum; and the cost of a call on the frameworks' CPU arrays."""

import functools
import math
from collections.abc import Iterator
from typing import Any

import numkong
import numpy as np
import torch
import xsum
from timing import Job

import warpfold as wf

SIZES = (16, 4096, 131072, 10**6, 10**7, 10**8)

# np.dot is the quickest of NumPy's spellings of a norm.
OPERATIONS = {
    "sum": {"warpfold": "wf.sum(a)", "numpy": "a.sum()", "numkong": "numkong.sum(a)"},
    "dot": {"warpfold": "wf.dot(a, b)", "numpy": "a.dot(b)", "numkong": "numkong.dot(a, b)"},
    "norm": {"warpfold": "wf.norm(a)", "numpy": "math.sqrt(a.dot(a))", "numkong": "numkong.norm(a)"},
    "var": {"warpfold": "wf.var(a)", "numpy": "a.var()", "numkong": "numkong.moments(a)"},
    "argmin": {"warpfold": "wf.argmin(a)", "numpy": "a.argmin()", "numkong": "numkong.argmin(a)"},
    "subtract": {"warpfold": "wf.subtract(a, b)", "numpy": "a - b"},
    "distance": {"warpfold": "distance(a, b)", "numpy": "np.linalg.norm(a - b)", "numkong": "numkong.euclidean(a, b)"},
}
EXACT_SUM = {"warpfold": "wf.sum(a)", "fsum": "math.fsum(floats)", "xsum": "xsum_of(a)"}
# An accumulator keeps the squares too, which xsum does not.
ACCUMULATE = {"warpfold": "total.add(a)", "warpfold_sum": "wf.sum(a)", "xsum": "xsum.xsum_add(large, doubles)"}
ACCUMULATE_DOT = {"warpfold": "total.add_dot(a, b)", "warpfold_dot": "wf.dot(a, b)"}
ON_MATRICES = {
    "sum_of_transpose": {"warpfold": "wf.sum(m.T)", "numpy": "m.T.sum()"},
    "sum_of_slice": {"warpfold": "wf.sum(m[:, 1:])", "numpy": "m[:, 1:].sum()"},
    "subtract_row": {"warpfold": "wf.subtract(m, m[0])", "numpy": "m - m[0]"},
    "subtract_column": {"warpfold": "wf.subtract(m, m[:, :1])", "numpy": "m - m[:, :1]"},
    "subtract_short_row": {"warpfold": "wf.subtract(points, points[0])", "numpy": "points - points[0]"},
}
ON_BYTES = {
    "sum": {"warpfold": "wf.sum(a)", "numpy": "a.sum()", "numkong": "numkong.sum(a)"},
    "max": {"warpfold": "wf.max(a)", "numpy": "a.max()"},
    "add": {"warpfold": "wf.add(a, b)", "numpy": "a + b"},
}
ON_TENSORS = {
    "dot": {"warpfold": "wf.dot(s, t)", "torch": "torch.dot(s, t)"},
    "dot_to_number": {"warpfold": "wf.dot(s, t, item=True)", "torch": "torch.dot(s, t).item()"},
    "sum": {"warpfold": "wf.sum(s)", "torch": "s.sum()"},
    "subtract": {"warpfold": "wf.subtract(s, t)", "torch": "s - t"},
}


@wf.fuse
def distance(a: Any, b: Any) -> Any:
    return wf.norm(a - b)


def xsum_of(values: Any) -> Any:
    total = xsum.xsum_large_accumulator()
    xsum.xsum_add(total, values)
    return xsum.xsum_round(total)


@functools.lru_cache(maxsize=1)
def names(dtype: str, size: int, with_list: bool = False) -> dict[str, Any]:
    random = np.random.default_rng(size)
    a, b = ((random.standard_normal(size) * 30).astype(dtype) for _ in range(2))
    arrays = {"a": a, "b": b, "s": torch.from_numpy(a), "t": torch.from_numpy(b)}
    matrices = {"m": a[: size // 1000 * 1000].reshape(-1, 1000), "points": a[: size // 3 * 3].reshape(-1, 3)}
    functions = {"wf": wf, "np": np, "math": math, "numkong": numkong, "torch": torch, "xsum": xsum}
    totals = {"total": wf.Accumulator(dtype), "large": xsum.xsum_large_accumulator(), "doubles": np.asarray(a, float)}
    others = {"distance": distance, "xsum_of": xsum_of, "floats": with_list and a.tolist()}
    return arrays | matrices | functions | totals | others


def jobs() -> Iterator[Job]:
    def each(table: dict[str, dict[str, str]], dtype: str, kind: str, sizes: tuple[int, ...]) -> Iterator[Job]:
        for size in sizes:
            for operation, contestants in table.items():
                prepare = functools.partial(names, dtype, size, "fsum" in contestants)
                rest = 0.15 if dtype == "float64" and size > 4096 else 0  # OpenBLAS threads only these
                yield Job(f"{operation}/{dtype}/{kind}", size, contestants, prepare, rest=rest)

    yield from each(OPERATIONS, "float32", "numpy", SIZES)
    yield from each(OPERATIONS, "float64", "numpy", SIZES)
    yield from each({"exact_sum": EXACT_SUM}, "float64", "numpy", SIZES[:-1])
    for dtype in ("float32", "float64"):
        yield from each({"accumulate": ACCUMULATE, "accumulate_dot": ACCUMULATE_DOT}, dtype, "numpy", SIZES[1:])
    yield from each(ON_MATRICES, "float32", "numpy", SIZES[3:5])
    yield from each(ON_BYTES, "int8", "numpy", SIZES[3:5])
    yield from each(ON_TENSORS, "float32", "torch_cpu", (16, 10**6))
