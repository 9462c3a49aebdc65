"""Autograd's rules, and the custom ops."""

import numpy as np
import pytest
import torch

import warpfold as wf
import warpfold.torch as wft


@pytest.fixture(params=["cpu", "cuda"])
def x(request):
    if request.param == "cuda":
        request.getfixturevalue("gpu")
    return torch.linspace(0.5, 3, 12, device=request.param).reshape(3, 4)


@pytest.mark.parametrize("mode", [torch.no_grad, torch.inference_mode])
def test_a_parameter_works_with_gradients_off(x, mode):
    weight = torch.nn.Parameter(x.clone())
    with mode():
        total = wf.max(weight)
        wf.multiply(weight, 2, out=weight)
        doubled = wf.add(x, x)
        wf.abs(doubled, out=doubled)
    assert type(total) is torch.Tensor and not total.requires_grad and total == 3
    assert torch.equal(weight, doubled)


def test_a_result_is_what_torch_would_make(x):
    class Labelled(torch.Tensor):
        pass

    for operand in x, x.T, x.as_subclass(Labelled), x[:0]:
        ours, theirs = wf.add(operand, 1), operand + 1
        assert (type(ours), ours.device, ours.shape) == (type(theirs), theirs.device, theirs.shape)
        assert torch.equal(ours, theirs) and ours.is_contiguous() == theirs.is_contiguous()
    assert wf.sum(x).resize_(1000).shape == (1000,)
    with torch.inference_mode():
        assert wf.sum(x).is_inference()


def test_autograd_notices_that_a_saved_tensor_was_overwritten(x):
    loss = (torch.nn.Parameter(x.clone()) * x).sum()
    wf.negate(x, out=x)
    with pytest.raises(RuntimeError, match="modified by an inplace operation"):
        loss.backward()


def test_host_scalars_mix_with_any_tensor(x):
    for scalar in torch.tensor(2.0), np.float32(2), np.array(2, np.int8):
        assert torch.equal(wf.multiply(scalar, x), 2 * x)


@pytest.mark.parametrize("name", wft.__all__)
def test_each_custom_op_is_its_function(x, name):
    arity = wf._core.operations[name][0]
    arguments = [x > 1 if name.startswith("logical") else x.flatten() if name in ("dot", "outer") else x.T] * arity
    if name == "where":
        arguments[0] = x.T > 1
    if name == "matvec":
        arguments[1] = x[:, 0]
    if name == "cast":
        arguments.append(torch.bfloat16)
    operation = getattr(wft, name)
    torch.testing.assert_close(operation(*arguments), getattr(wf, name)(*arguments), rtol=0, atol=0)
    torch.library.opcheck(operation.default, tuple(arguments), test_utils=("test_schema", "test_faketensor"))


def model(x, scale):
    hidden = wft.gelu(wft.subtract(1, wft.multiply(x.T, scale))) + 1
    kept = wft.greater(hidden, 1.0)
    whole = wft.var(hidden, ddof=1, where=kept, dtype=torch.float64), wft.norm(x[0], ord=1), wft.sum(kept)
    return hidden, *whole, wft.softmax(wft.rms_norm(x, x[0]), 0) - wft.max(x, axis=-1, keepdims=True)


def test_the_ops_take_their_functions_options(x):
    for name, arguments, options in [
        ("rms_norm", (x, x[0], 0.5), {"bias": x[1]}),
        ("layer_norm", (x, None, x[0], 0.5), {"axis": (0, 1), "dtype": torch.float64}),
        ("normalize", (x, 1, 0), {}),
        ("norm", (x, 1), {"axis": 0, "keepdims": True}),
        ("dot", (x, x[0]), {"axis": -1}),
    ]:
        assert torch.equal(getattr(wft, name)(*arguments, **options), getattr(wf, name)(*arguments, **options))


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
@pytest.mark.parametrize("dynamic", [False, True])
def test_the_ops_compile_as_one_graph(x, dynamic):
    torch.compiler.reset()
    compiled = torch.compile(model, fullgraph=True, dynamic=dynamic)
    for data, scale in (x, 0.25), (torch.cat([x, x]), 0.125):
        torch.testing.assert_close(compiled(data, scale), model(data, scale), rtol=0, atol=0)


def test_the_ops_refuse_gradients(x):
    weight = torch.nn.Parameter(x)
    with pytest.raises(TypeError, match="requires a gradient"):
        wft.sum(weight)
    with pytest.raises(Exception, match="requires a gradient"):
        torch.compile(lambda w: wft.sum(w), fullgraph=True, backend="aot_eager")(weight)
    with pytest.raises(TypeError, match="no tangent"):
        torch.func.jvp(wft.sum, (x,), (x,))
    with torch.no_grad():
        assert wft.max(weight) == 3
