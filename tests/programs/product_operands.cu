// The first warp clears a wgmma's operands as soon as its own wait is over, as a pipeline's elected thread
// lets the producer do. The other warps come late to the product. It prints how many sums are wrong.
#include "check.cuh"

__global__ void clear_after_wait(float4 *sums, int naps)
{
    // With strides of zero, both matrices are this one core matrix over and over.
    __shared__ alignas(128) uint32_t ones[32];
    ones[threadIdx.x % 32] = 0x3c003c00;
    asm volatile("fence.proxy.async;" ::: "memory");
    __syncthreads();
    for (int i = 0; i < naps * (int)(threadIdx.x / 32); i++)
        __nanosleep(500);
    uint64_t descriptor = __cvta_generic_to_shared(ones) / 16;
    float4 own = {};
    asm volatile("wgmma.fence.sync.aligned;"
                 "wgmma.mma_async.sync.aligned.m64n8k16.f32.f16.f16 {%0, %1, %2, %3}, %4, %4, 1, 1, 1, 0, 0;"
                 "wgmma.commit_group.sync.aligned;"
                 "wgmma.wait_group.sync.aligned 0;"
                 : "+f"(own.x), "+f"(own.y), "+f"(own.z), "+f"(own.w)
                 : "l"(descriptor)
                 : "memory");
    if (threadIdx.x < 32)
        ((volatile uint32_t *)ones)[threadIdx.x] = 0;
    sums[threadIdx.x] = own;
}

int main()
{
    float4 *sums = managed<float4>(128);
    clear_after_wait<<<1, 128>>>(sums, 3);
    finish_kernels();
    int wrong = 0;
    for (int i = 0; i < 128; i++)
        wrong += sums[i].x != 16 || sums[i].w != 16;
    printf("%d wrong\n", wrong);
}
