import torch
from torch.utils.cpp_extension import load_inline

SOURCE = """
#include <ATen/core/Tensor.h>
#include <torch/library.h>

__global__ void add_index(float *values, int count)
{
    int index = blockIdx.x * blockDim.x + threadIdx.x;
    if (index < count)
        values[index] += index;
}

static void launch(at::Tensor values)
{
    add_index<<<(values.numel() + 127) / 128, 128>>>(values.data_ptr<float>(), values.numel());
}

TORCH_LIBRARY(ours, library)
{
    library.def("add_index", launch);
}
"""
load_inline("ours", "", SOURCE, is_python_module=False, no_implicit_headers=True)
values = torch.ones(1000, device="cuda")
torch.ops.ours.add_index(values)
assert values.cpu().equal(torch.arange(1.0, 1001))
