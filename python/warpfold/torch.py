"""The operations as PyTorch custom ops, which `torch.compile(fullgraph=True)` keeps in its graph.

Each is `torch.ops.warpfold.<name>`, and has the same name here. They take no `out` and no `item`, compute no gradient,
and give contiguous tensors.

>>> import torch, warpfold.torch as wft
>>> wft.dot(torch.tensor([1e30, 1, -1e30]), torch.ones(3))
tensor(1.)
"""

import itertools
from collections.abc import Callable
from typing import Any

import torch

from . import _core
from ._kinds import element_of
from ._norms import normalize_named
from ._reductions import norm_named

_library = torch.library.Library("warpfold", "DEF")


def _result_shape(name: str, shapes: list[torch.Size], axis: list[int] | None, keepdims: bool) -> tuple[int, ...]:
    """Of a call that is sound. Any other is refused when it runs."""
    if name in ("outer", "transpose"):
        return (*shapes[0], *shapes[1]) if name == "outer" else tuple(reversed(shapes[0]))
    if name == "matvec":
        return tuple(shapes[0][:-1])
    whole = tuple(torch.broadcast_shapes(*shapes))
    if not _core.operations[name][1]:
        return whole
    reduced = [axis is None or i in axis or i - len(whole) in axis for i in range(len(whole))]
    return tuple(1 if gone else size for size, gone in zip(whole, reduced, strict=True) if keepdims or not gone)


def _empty_result(name: str, inputs: tuple[Any, ...], given: dict[str, Any]) -> torch.Tensor:
    """It reads no data, so it serves the compiler's fake tensors too."""
    tensors = [x for x in inputs if isinstance(x, torch.Tensor)]
    kinds = [
        (element_of(x.dtype), False) if isinstance(x, torch.Tensor) else (element_of(_number_type(x)), True)
        for x in inputs
    ]
    shape = _result_shape(name, [x.shape for x in tensors], given.get("axis"), given.get("keepdims", False))
    like = next((x for x in tensors if x.device.type != "cpu"), tensors[0])
    return like.new_empty(shape, dtype=getattr(torch, _core.result_type(name, kinds, given.get("dtype"))))


def _number_type(number: Any) -> type:
    return (
        bool if isinstance(number, bool | torch.SymBool) else int if isinstance(number, int | torch.SymInt) else float
    )


def _refuse_gradients(*arguments: Any, **keywords: Any) -> None:
    raise TypeError("warpfold: a tensor requires a gradient, which warpfold does not compute; use torch.no_grad()")


def _implementations(name: str, arity: int, options: list[str]) -> tuple[Callable[..., Any], Callable[..., Any]]:
    def split(arguments: tuple[Any, ...]) -> tuple[str, tuple[Any, ...], dict[str, Any]]:
        given = dict(zip(options, arguments[arity:], strict=False))
        if name == "normalize":
            return normalize_named(given.get("ord", 2)), arguments[:arity], given
        return norm_named(given.get("ord")) if name == "norm" else name, arguments[:arity], given

    def fake(*arguments: Any) -> torch.Tensor:
        operation, inputs, given = split(arguments)
        return _empty_result(operation, inputs, given)

    def real(*arguments: Any) -> Any:
        # torch.func has taken the tangents off by now, and would take the result for a constant.
        if torch.autograd.forward_ad._current_level >= 0:
            raise TypeError("warpfold: forward-mode differentiation is on, and warpfold computes no tangent")
        operation, inputs, given = split(arguments)
        epsilon = _core.norms.get(name)
        number = given.get("eps", epsilon) if epsilon else given.get("ddof", 0)
        axis = given.get("axis", -1 if name in _core.norms else None)
        along = (axis, given.get("keepdims", False)) if "axis" in options else ()
        affine = (given.get("weight"), given.get("bias")) if epsilon else ()
        out = _empty_result(operation, inputs, given)
        return _core.apply(
            (operation, given.get("dtype"), number, False, *along), (*inputs, *affine, given.get("where"), out)
        )

    return real, fake


def _options(name: str, reduces: bool, takes_ddof: bool) -> dict[str, str]:
    """What follows the inputs in its schema."""
    dtype = {"dtype": "ScalarType dtype" if name == "cast" else "ScalarType? dtype=None"}
    if name in _core.norms:
        weight, bias = {"weight": "Tensor? weight=None"}, {"bias": "Tensor? bias=None"}
        epsilon = {"eps": f"float eps={_core.norms[name]}"}
        first = {
            "rms_norm": weight | epsilon | bias,
            "layer_norm": weight | bias | epsilon,
            "normalize": {"ord": "float ord=2"},
        }
        return first.get(name, {}) | {"axis": "int[1] axis=-1"} | dtype
    if not reduces or name == "matvec":
        return dtype
    options = ({"ord": "float? ord=None"} if name == "norm" else {}) | dtype | {"where": "Tensor? where=None"}
    if takes_ddof:
        options["ddof"] = "int ddof=0"
    return options | {"axis": "int[1]? axis=None", "keepdims": "bool keepdims=False"}


def _define(name: str, arity: int, reduces: bool, takes_ddof: bool) -> None:
    options = _options(name, reduces, takes_ddof)
    real, fake = _implementations(name, arity, list(options))
    for kinds in itertools.product(["Tensor"] if reduces or name == "outer" else ["Tensor", "Scalar"], repeat=arity):
        if "Tensor" not in kinds:
            continue
        overload = name + ("." + "_".join(kinds) if "Scalar" in kinds else "")
        inputs = [f"{kind} {label}" for kind, label in zip(kinds, "x" if arity == 1 else "abc", strict=False)]
        _library.define(
            f"{overload}({', '.join([*inputs, *options.values()])}) -> Tensor", tags=torch.Tag.pt2_compliant_tag
        )
        _library.impl(overload, real, "CompositeExplicitAutograd")
        torch.library.register_fake(f"warpfold::{overload}", fake, lib=_library)
        torch.library.register_autograd(
            f"warpfold::{overload}", _refuse_gradients, setup_context=_refuse_gradients, lib=_library
        )


__all__ = [name for name in _core.operations if name != "assign" and not name.startswith(("norm_", "normalize_"))]

for _name in __all__:
    _define(_name, *_core.operations[_name])
    globals()[_name] = getattr(torch.ops.warpfold, _name)


def __getattr__(name: str) -> Callable[..., torch.Tensor]:
    """Tells type checkers what the operations are."""
    raise AttributeError(f"module 'warpfold.torch' has no attribute {name!r}")
