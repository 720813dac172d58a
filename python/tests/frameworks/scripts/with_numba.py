import numpy
from numba import cuda, float32


@cuda.jit
def reverse_and_count(values, count):
    tile = cuda.shared.array(128, float32)
    tile[cuda.threadIdx.x] = values[cuda.grid(1)]
    cuda.syncthreads()
    values[cuda.grid(1)] = tile[127 - cuda.threadIdx.x]
    cuda.atomic.add(count, 0, 1)


host = numpy.arange(512, dtype=numpy.float32)
values, count = cuda.to_device(host), cuda.to_device(numpy.zeros(1, numpy.int32))
reverse_and_count[4, 128](values, count)
assert (values.copy_to_host() == host.reshape(4, 128)[:, ::-1].ravel()).all() and count.copy_to_host()[0] == 512
