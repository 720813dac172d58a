"""Prints do_bench's microseconds."""

import torch
import triton
import triton.language as tl


@triton.autotune([triton.Config({"BLOCK": block}, num_warps=1) for block in (1, 1024)], ["count"], restore_value=["x"])
@triton.jit
def increment(x, count, BLOCK: tl.constexpr):
    offsets = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    values = tl.load(x + offsets, mask=offsets < count)
    tl.store(x + offsets, values + 1, mask=offsets < count)  # waits for the load


x = torch.zeros(1 << 20, device="cuda")


def launch():
    increment[lambda meta: (triton.cdiv(len(x), meta["BLOCK"]),)](x, len(x))


launch()
assert increment.best_config.kwargs == {"BLOCK": 1024}
assert x.cpu().equal(torch.ones(len(x)))
median, low, high = triton.testing.do_bench(launch, quantiles=[0.5, 0.2, 0.8])
assert low <= median <= high and len(x.cpu().unique()) == 1
print(1000 * median)
assert 0 < triton.testing.do_bench_cudagraph(launch) < median
