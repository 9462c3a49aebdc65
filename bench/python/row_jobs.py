"""Axes and rows: matrices of many widths, beside PyTorch on a GPU and NumPy on the CPU."""

import functools
import itertools
from collections.abc import Iterator
from typing import Any

import numpy as np
import torch
from timing import Job

import warpfold as wf

WIDTHS = (3, 64, 768, 1000, 4096, 50257, 65536, 262144)
# The last two are shapes that nothing was tuned to.
OTHER_SHAPES = ((1, 4096), (32, 4096), (600, 11008), (4097, 4095))


def shapes(elements: int) -> list[tuple[int, int]]:
    return [*((elements // width, width) for width in (*WIDTHS, elements)), *OTHER_SHAPES]


def add_and_norm(x: Any, y: Any, w: Any) -> Any:
    total = x + y
    return total, torch.nn.functional.rms_norm(total, w.shape, w, 1e-6)


@wf.fuse
def fused_add_and_norm(x: Any, y: Any, w: Any) -> Any:
    total = x + y
    return total, wf.rms_norm(total, w)


# x and y are matrices, w and b are rows, and c is a column. By name: warpfold, PyTorch and NumPy.
ROOT_MEAN_SQUARE = "np.sqrt(np.mean(x * x, -1, keepdims=True) + 1e-6)"
NORMS = {
    "rms_norm": ("wf.rms_norm(x, w)", "F.rms_norm(x, w.shape, w, 1e-6)", f"x / {ROOT_MEAN_SQUARE} * w"),
    "layer_norm": (
        "wf.layer_norm(x, w, b)",
        "F.layer_norm(x, w.shape, w, b)",
        "(x - x.mean(-1, keepdims=True)) / np.sqrt(x.var(-1, keepdims=True) + 1e-5) * w + b",
    ),
    "normalize": ("wf.normalize(x)", "F.normalize(x, dim=-1)", "x / np.linalg.norm(x, axis=-1, keepdims=True)"),
    "softmax": (
        "wf.softmax(x)",
        "x.softmax(-1)",
        "e = np.exp(x - x.max(-1, keepdims=True)); e / e.sum(-1, keepdims=True)",
    ),
    "log_softmax": (
        "wf.log_softmax(x)",
        "x.log_softmax(-1)",
        "d = x - x.max(-1, keepdims=True); d - np.log(np.exp(d).sum(-1, keepdims=True))",
    ),
}
OTHERS = {
    "add_and_norm": ("fused_add_and_norm(x, y, w)", "add_and_norm(x, y, w)", None),
    "sum_rows": ("wf.sum(x, 1)", "x.sum(1)", "x.sum(1)"),
    "sum_columns": ("wf.sum(x, 0)", "x.sum(0)", "x.sum(0)"),
    "sum_with_a_hard_row": ("wf.sum(hard, 1)", "hard.sum(1)", None),
    "var_rows": ("wf.var(x, 1)", "x.var(1, correction=0)", "x.var(1)"),
    "var_columns": ("wf.var(x, 0)", "x.var(0, correction=0)", "x.var(0)"),
    "argmax_rows": ("wf.argmax(x, 1)", "x.argmax(1)", "x.argmax(1)"),
    "argmax_columns": ("wf.argmax(x, 0)", "x.argmax(0)", "x.argmax(0)"),
    "matvec": ("wf.matvec(x, w)", "x.mv(w)", "x @ w"),
    "matvec_by_columns": ("wf.matvec(t, c)", "t.mv(c)", "t @ c"),
    "transpose": ("wf.transpose(x)", "t.clone(memory_format=torch.contiguous_format)", "t.copy()"),
    "outer": ("wf.outer(c, w)", "c.outer(w)", "np.outer(c, w)"),
}
FLOORS = {"copy": "x.clone()", "fill": "torch.empty_like(x).fill_(1)"}


def operands(x: Any, y: Any) -> dict[str, Any]:
    return {"wf": wf, "x": x, "y": y, "t": x.T, "w": y[0], "b": y[-1], "c": y.reshape(-1)[: len(y)]}


@functools.lru_cache(maxsize=1)
def on_gpu(dtype: str, shape: tuple[int, int]) -> dict[str, Any]:
    x, y, hard = (torch.randn(shape, device="cuda", dtype=getattr(torch, dtype)) for _ in range(3))
    hard[0, 0], hard[0, -1] = 1e30, -1e30
    torch.compiler.reset()  # so that each shape has a kernel of its own
    names = operands(x, y) | {"torch": torch, "F": torch.nn.functional, "hard": hard}
    names |= {"add_and_norm": add_and_norm, "fused_add_and_norm": fused_add_and_norm}
    for name, (_, statement, _) in NORMS.items():
        function = eval(f"lambda x, w, b: {statement}", names)
        names[f"compiled_{name}"] = torch.compile(function, dynamic=False)
    return names


@functools.lru_cache(maxsize=1)
def on_cpu(shape: tuple[int, int]) -> dict[str, Any]:
    return operands(*np.random.default_rng(0).standard_normal((2, *shape), np.float32)) | {"np": np}


def gpu_jobs() -> Iterator[Job]:
    for dtype, shape in itertools.product(("float32", "bfloat16"), shapes(1 << 26)):
        for name, (ours, theirs, _) in (NORMS | OTHERS).items():
            contestants = {"warpfold": ours, "torch": theirs}
            if name in NORMS:
                contestants["compiled"] = f"compiled_{name}(x, w, b)"
            if floor := {"rms_norm": "copy", "transpose": "copy", "outer": "fill"}.get(name):
                contestants[floor] = FLOORS[floor]
            prepare = functools.partial(on_gpu, dtype, shape)
            size = "x".join(map(str, shape))
            yield Job(f"{name}/{dtype}/torch_rows", size, contestants, prepare, torch.cuda.synchronize, seconds=0.003)


def cpu_jobs() -> Iterator[Job]:
    for shape in shapes(1 << 22)[:-1]:
        for name, (ours, _, theirs) in (NORMS | OTHERS).items():
            if theirs is not None:
                prepare = functools.partial(on_cpu, shape)
                rest = 0.15 if name.startswith("matvec") else 0  # OpenBLAS threads these
                size = "x".join(map(str, shape))
                yield Job(f"{name}/float32/numpy_rows", size, {"warpfold": ours, "numpy": theirs}, prepare, rest=rest)
