// Times one MMA shape, and checks its sums.
#pragma once

#include "mma.cuh"
#include "repeat.cuh"

#include <cuda_fp16.h>

// Every element of A and of B is the one in `parameter`.
template <class Shape> struct Product {
    unsigned a[4], b[2], c[4];

    __device__ explicit Product(Setup setup)
    {
        for (int i = 0; i < 4; i++) {
            a[i] = setup.parameter + setup.zero * (threadIdx.x + i);
            b[i / 2] = setup.parameter + setup.zero * (threadIdx.x + i + 4);
            c[i] = setup.zero << i;
        }
    }
    __device__ void step(int)
    {
        Shape::run(c, a, b);
    }
    __device__ unsigned result()
    {
        return c[0] | c[1] | c[Shape::sum_registers - 2] | c[Shape::sum_registers - 1];
    }
};

// As Sun et al. time it.
template <class Shape> struct SyncedProduct : Product<Shape> {
    using Product<Shape>::Product;
    __device__ void step(int i)
    {
        Product<Shape>::step(i);
        __syncwarp();
    }
};

enum Sum { halves, floats, integers };

inline unsigned bits_of_sum(Sum type, unsigned value)
{
    float real = (float)value;
    if (type == floats)
        memcpy(&value, &real, sizeof value);
    return type == halves ? __half_raw(__float2half(real)).x * 0x10001U : value;
}

// `ones` is a register of ones, so that each step adds the product's depth.
template <class Shape> void shape(const std::string &name, int ones, Sum sum, unsigned depth)
{
    // After Turing, Volta's shape is emulated.
    if (device_version() < Shape::since || (Shape::since == 70 && device_version() >= 80))
        return;
    latency<Product<Shape>, 16>(name + "_latency", 0, {ones});
    latency<SyncedProduct<Shape>, 16>(name + "_synced_latency", 0, {ones});
    rate<Several<Product<Shape>, 4>, 16>(name + "_rate", 0, "multiplies/cycle", Shape::multiplies, {ones});
    block_cycles<Product<Shape>, 16>(1, {ones, nullptr, 0, 1});
    require_results(name, [&](unsigned) { return bits_of_sum(sum, outcome.steps * depth); });
}
