"""Benchmark loops that launch once.

On hardware these loops repeat a call for a tenth of a second, to average out noise. The simulated GPU has none, so
one sampled call stands for all the repeats.
"""

from __future__ import annotations

TYPE_CHECKING = False  # importing typing would slow every start
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Sequence
    from types import ModuleType
    from typing import Any

# As in sim/cuda/protocol.h.
NEEDS_RESULTS_AND_ESTIMATE, NEEDS_ONLY_ESTIMATE = 1, 2
# Triton overwrites this much to drive a call's data out of L2.
FLUSH_BYTES = 256 << 20

is_autotuning = False


def driver() -> Any:
    import ctypes

    return ctypes.CDLL("libcuda.so.1")


def call_needing(needs: int, call: Callable[[], object]) -> None:
    earlier = driver().smsim_launches_need(needs)
    try:
        call()
    finally:
        driver().smsim_launches_need(earlier)


def flush_l2() -> None:
    """Uses a fill, which leaves L2 as Triton's kernel does and is far quicker to simulate."""
    import ctypes

    import torch

    buffer = torch.empty(FLUSH_BYTES, dtype=torch.uint8, device="cuda")
    stream = ctypes.c_void_p(torch.cuda.current_stream().cuda_stream)
    driver().cuMemsetD8Async(ctypes.c_uint64(buffer.data_ptr()), 0, ctypes.c_size_t(FLUSH_BYTES), stream)


def milliseconds_of(
    call: Callable[[], object], label: bytes, *, calls: int, flushes: bool, gradients: Iterable[Any] | None
) -> float:
    """Times the last of the calls. An earlier one lets the code compile, tune and allocate."""
    import torch

    start, end = torch.cuda.Event(enable_timing=True), torch.cuda.Event(enable_timing=True)
    driver().smsim_range_push(None, label)
    try:
        for calls_left in reversed(range(calls)):
            for tensor in gradients or ():
                tensor.grad = None
            if flushes and not calls_left:
                flush_l2()
            start.record()
            call_needing(NEEDS_RESULTS_AND_ESTIMATE, call)
            end.record()
    finally:
        driver().smsim_range_pop(None)
    torch.cuda.synchronize()
    return float(start.elapsed_time(end))


def as_statistics(time: float, quantiles: Sequence[float] | None, return_mode: str) -> float | list[float]:
    if quantiles is not None:
        return time if len(quantiles) == 1 else [time] * len(quantiles)
    return [time] if return_mode == "all" else time


def do_bench(
    fn: Callable[[], object],
    warmup: float = 25,
    rep: float = 100,
    grad_to_none: Iterable[Any] | None = None,
    quantiles: Sequence[float] | None = None,
    return_mode: str = "mean",
    **_: object,
) -> float | list[float]:
    time = milliseconds_of(fn, b"do_bench", calls=2, flushes=True, gradients=grad_to_none)
    return as_statistics(time, quantiles, return_mode)


def do_bench_cudagraph(
    fn: Callable[[], object],
    rep: float = 20,
    grad_to_none: Iterable[Any] | None = None,
    quantiles: Sequence[float] | None = None,
    return_mode: str = "mean",
) -> float | list[float]:
    """Times a graph of a few calls, so that each bears only a share of the graph's launch."""
    import torch

    repeats = 4
    with torch.cuda.stream(torch.cuda.Stream()):
        call_needing(NEEDS_RESULTS_AND_ESTIMATE, fn)
        graph = torch.cuda.CUDAGraph()
        with torch.cuda.graph(graph):
            for _ in range(repeats):
                for tensor in grad_to_none or ():
                    tensor.grad = None
                fn()
        time = milliseconds_of(graph.replay, b"do_bench", calls=1, flushes=False, gradients=None)
    return as_statistics(time / repeats, quantiles, return_mode)


def time_candidate(fn: Callable[[], object], quantiles: Sequence[float] | None = None) -> float | list[float]:
    global is_autotuning
    is_autotuning = True
    try:
        time = milliseconds_of(fn, b"autotuning", calls=1, flushes=True, gradients=None)
    finally:
        is_autotuning = False
    return as_statistics(time, quantiles, "mean")


def patch_testing(testing: Any) -> None:
    testing.do_bench = do_bench
    testing.do_bench_cudagraph = do_bench_cudagraph


def patch_driver(backend: Any) -> None:
    """The autotuner discards a candidate's results, so most blocks need not execute. Those of its hooks must."""
    launch = backend.CudaLauncher.__call__

    def launch_candidate_in_part(*arguments: object, **keywords: object) -> None:
        if is_autotuning:
            call_needing(NEEDS_ONLY_ESTIMATE, lambda: launch(*arguments, **keywords))
        else:
            launch(*arguments, **keywords)

    backend.CudaLauncher.__call__ = launch_candidate_in_part
    backend.CudaDriver.get_benchmarker = lambda _: time_candidate


def patch_inductor(benchmarking: Any) -> None:
    def benchmark_gpu(_: object, call: Callable[[], object], **options: Any) -> float | list[float]:
        time = milliseconds_of(call, b"autotuning", calls=1, flushes=True, gradients=options.get("grad_to_none"))
        return as_statistics(time, None, options.get("return_mode", "min"))

    for name in ("Benchmarker", "TritonBenchmarker", "InductorBenchmarker"):
        if hasattr(benchmarking, name):
            getattr(benchmarking, name).benchmark_gpu = benchmark_gpu


PATCHES: dict[str, Callable[[ModuleType], None]] = {
    "triton.testing": patch_testing,
    "triton.backends.nvidia.driver": patch_driver,
    "torch._inductor.runtime.benchmarking": patch_inductor,
}
