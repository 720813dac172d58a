import cupy
import numpy

host = numpy.random.default_rng(0).random((64, 48), dtype=numpy.float32)
values = cupy.asarray(host)
cupy.testing.assert_allclose(cupy.exp(values).sum(axis=1), numpy.exp(host).sum(axis=1), rtol=1e-5)
cupy.testing.assert_allclose(values @ values.T, host @ host.T, rtol=1e-5)
cupy.testing.assert_array_equal(cupy.sort(values.ravel()), numpy.sort(host.ravel()))
cupy.testing.assert_allclose(cupy.cumsum(values), numpy.cumsum(host), rtol=1e-4)
assert abs(float(cupy.random.random(10000).mean()) - 0.5) < 0.02

negate = cupy.RawKernel('extern "C" __global__ void negate(float *x) { x[threadIdx.x] *= -1; }', "negate")
negate((1,), (48,), (values,))
cupy.testing.assert_array_equal(values[0], -host[0])
