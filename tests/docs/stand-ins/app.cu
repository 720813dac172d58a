// The reader's own program: twelve launches of a kernel that the manual's examples can pick by name.
extern "C" __global__ void gemm(float *c)
{
    c[threadIdx.x] += 1;
}

int main()
{
    float *c;
    cudaMalloc(&c, 32 * sizeof *c);
    cudaMemset(c, 0, 32 * sizeof *c);
    for (int launch = 0; launch < 12; launch++)
        gemm<<<1, 32>>>(c);
    return cudaDeviceSynchronize();
}
