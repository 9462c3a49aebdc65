"""Order, graphs and waiting on a GPU."""

import cupy
import jax
import numpy as np
import pytest
import torch

import warpfold as wf

pytestmark = pytest.mark.usefixtures("gpu")

LONG = 1_000_000_000  # clock cycles


def capturing(graph):
    """A thread of JAX's polls its own streams, which the default mode forbids to the whole process."""
    return torch.cuda.graph(graph, capture_error_mode="thread_local")


@wf.fuse
def update(x, y):
    x -= y
    return wf.norm(x), wf.max(x)


def test_calls_follow_torchs_stream_and_do_not_wait():
    def work(x, y):
        return wf.sum(x), wf.sum(wf.greater(x, 0)), wf.add(x, y), wf.argmax(x), *update(x, y)

    x, y = torch.zeros(2, 1 << 20, device="cuda")
    stream = torch.cuda.Stream()
    torch.cuda.synchronize()
    with torch.cuda.stream(stream):
        work(x, y)
        torch.cuda._sleep(LONG)
        x.fill_(2)
        results = work(x, y)
        assert not stream.query()
        assert wf.min(x, item=True) == 2
    stream.synchronize()
    assert [result.max().item() for result in results] == [1 << 21, 1 << 20, 2, 0, 2048, 2]


def test_calls_follow_cupys_stream_and_do_not_wait():
    sleep = cupy.RawKernel(
        'extern "C" __global__ void pause(long n) { for (long t = clock64(); clock64() - t < n;); }', "pause"
    )
    with cupy.cuda.Stream(non_blocking=True) as stream:
        x = cupy.zeros(1 << 20, "float32")
        wf.sum(x)
        x.fill(1)
        sleep((1,), (1,), (np.int64(LONG),))
        x.fill(2)
        total = wf.sum(x)
        assert not stream.done
        assert total.item() == 1 << 21


jax_on_gpu = pytest.mark.skipif(jax.default_backend() != "gpu", reason="JAX has no GPU")


@jax_on_gpu
def test_a_jax_array_in_pinned_memory_is_refused():
    pinned = jax.sharding.SingleDeviceSharding(jax.devices()[0], memory_kind="pinned_host")
    with pytest.raises(ValueError, match="pinned_host"):
        wf.sum(jax.device_put(np.ones(4), pinned))


@jax_on_gpu
def test_jax_results_are_in_order_and_outlive_dropped_operands():
    totals = [wf.max(wf.add(jax.numpy.full(1 << 26, float(i)), 1)) * 2 for i in range(50)]
    assert [total.item() for total in totals] == [2 * i + 2 for i in range(50)]


@jax_on_gpu
def test_jax_can_donate_the_operands_and_results_of_a_queued_call():
    clear = jax.jit(lambda a: a * 0, donate_argnums=0)
    for value in 1.0, 2.0:  # the first time compiles
        x = jax.numpy.full(1 << 26, value)
        wf.sum(x).block_until_ready()
        torch.cuda._sleep(LONG)  # on the legacy default stream
        total, shifted = wf.sum(x), wf.add(x, 1)
        largest = wf.max(shifted)
        assert value == 1 or not (total.is_ready() or torch.cuda.default_stream().query())
        cleared = clear(x), clear(shifted)
        assert x.is_deleted() and shifted.is_deleted()
        assert (total.item(), largest.item(), cleared[0].max().item()) == (value * 2**26, value + 1, 0)


@jax_on_gpu
def test_a_jitted_function_sees_the_result_for_an_array_that_it_captures():
    x = jax.numpy.ones(1000)
    wf.sum(x * 2).block_until_ready()
    torch.cuda._sleep(LONG)
    assert jax.jit(lambda y: y + wf.sum(x))(1.0) == 1001


@jax_on_gpu
def test_python_can_exit_with_jax_calls_queued(python):
    script = """if True:
        import jax, warpfold as wf
        x = jax.numpy.ones(1 << 28)
        small = jax.numpy.ones(1 << 20)
        for _ in range(20000):  # JAX frees what each took in on a thread of its own, while the next is made
            wf.sum(small)
        totals = [wf.sum(x) for _ in range(200)]
        print("done")
    """
    assert python("-c", script) == "done\n"


def test_a_graph_replays_on_new_data():
    x, y = torch.zeros(2, 1 << 20, device="cuda")
    counts = torch.ones(1000, dtype=torch.int64, device="cuda")
    graph = torch.cuda.CUDAGraph()
    with capturing(graph):
        results = wf.dot(x, y), *update(x, y), wf.sum(counts)
    for value in 3, 5:
        x.fill_(value)
        y.fill_(1)
        counts.fill_(value)
        graph.replay()
        assert [result.item() for result in results] == [value << 20, (value - 1) << 10, value - 1, 1000 * value]


def test_a_graph_holds_two_passes_and_writes_stand_ins():
    x, large = torch.ones(4, device="cuda"), torch.full((2,), 1 << 62, device="cuda")
    graph = torch.cuda.CUDAGraph()
    with capturing(graph):
        results = wf.fuse(lambda a: a / wf.norm(a))(x), wf.sum(large), wf.argmin(x, where=wf.less(x, 0))
    x.fill_(3)
    graph.replay()
    assert [result.tolist() for result in results] == [[0.5] * 4, -(1 << 63), -1]


def test_a_host_scalar_is_taken_when_the_call_is_made():
    x, scalar = torch.ones(4, device="cuda"), np.array(2, np.float32)
    wf.add(x, scalar)
    torch.cuda._sleep(LONG // 10)
    results = wf.add(x, scalar), wf.add(x, scalar.astype(">f4"))
    scalar[()] = 5
    assert [result.tolist() for result in results] == [[3] * 4] * 2
    assert wf.fuse(lambda a, b: (wf.max(a), wf.max(b)), item=True)(scalar, x[0]) == (5, 1)


@pytest.mark.filterwarnings("ignore:The CUDA Graph is empty")
def test_a_number_cannot_be_captured():
    x = torch.ones(10, device="cuda")
    with capturing(torch.cuda.CUDAGraph()), pytest.raises(ValueError, match="cannot be captured"):
        wf.sum(x, item=True)


def test_mixed_devices_are_refused():
    x = torch.ones(4, device="cuda")
    for other in torch.ones(4), np.ones(4), [1, 2, 3, 4]:
        with pytest.raises(ValueError, match="host memory"):
            wf.dot(x, other)
    with pytest.raises(ValueError, match="out is in host memory"):
        wf.sum(x, out=torch.zeros(()).pin_memory())
    for size in 0, 4:
        with pytest.raises(ValueError, match="out is in the memory of GPU"):
            wf.sum(torch.ones(size), out=x[0])
    with pytest.raises(TypeError, match="different frameworks"):
        wf.dot(x, cupy.ones(4))
