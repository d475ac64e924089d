"""Times the kernels of kernels.hpp under jax.jit, as `clcoll_npbench --time` does."""

import statistics
import time

import jax
import jax.numpy as np
import numpy

# By default it would round the factors of a product to 11 bits.
jax.config.update("jax_default_matmul_precision", "float32")


def inner(m, margin, down=0, right=0):
    return m[margin + down : m.shape[0] - margin + down, margin + right : m.shape[1] - margin + right]


def softmax(x):
    e = np.exp(x - x.max(-1, keepdims=True))
    return e / e.sum(-1, keepdims=True)


def jacobi_2d(a, b):
    def relaxed(m):
        return 0.2 * (inner(m, 1) + inner(m, 1, 0, -1) + inner(m, 1, 0, 1) + inner(m, 1, 1) + inner(m, 1, -1))

    def step(_, both):
        b = both[1].at[1:-1, 1:-1].set(relaxed(both[0]))
        return both[0].at[1:-1, 1:-1].set(relaxed(b)), b

    return jax.lax.fori_loop(0, 100, step, (a, b))[0]


def hdiff(field, coefficient):
    sides = [(1, 0), (-1, 0), (0, 1), (0, -1)]
    laplacian = 4 * inner(field, 1) - sum(inner(field, 1, *side) for side in sides)

    def outflow(side):
        flux = inner(laplacian, 1, *side) - inner(laplacian, 1)
        return np.where(flux * (inner(field, 2, *side) - inner(field, 2)) > 0, 0, flux)

    return inner(field, 2) - coefficient * sum(outflow(side) for side in sides)


def mlp(x, w1, b1, w2, b2, w3, b3):
    return softmax(np.maximum(np.maximum(x @ w1 + b1, 0) @ w2 + b2, 0) @ w3 + b3)


def covariance(samples):
    centred = samples - samples.mean(0, keepdims=True)
    return centred.T @ centred / (samples.shape[0] - 1)


def azimint_naive(data, radius):
    radius = radius + 0.5
    edges = radius.max() * (np.arange(1001) / 1000)
    inside = (edges[:-1, None] <= radius) & (radius < edges[1:, None])
    return np.where(inside, data, 0).sum(1) / inside.sum(1)


def report(kernel, *shapes):
    random = numpy.random.default_rng(1)
    inputs = jax.block_until_ready([np.asarray(random.random(shape, numpy.float32) - 0.5) for shape in shapes])
    compiled = jax.jit(kernel)
    runs = []
    for _ in range(8):
        start = time.perf_counter()
        compiled(*inputs).block_until_ready()
        runs.append((time.perf_counter() - start) * 1e6)
    print(kernel.__name__, round(statistics.median(runs[1:])), "us")


print(jax.devices()[0].device_kind)
report(softmax, (64, 16, 448, 448))
report(jacobi_2d, (2800, 2800), (2800, 2800))
report(hdiff, (388, 388, 160), (384, 384, 160))
report(mlp, (1024, 512), (512, 4096), 4096, (4096, 4096), 4096, (4096, 1000), 1000)
report(covariance, (4000, 3200))
report(azimint_naive, 1_000_000, 1_000_000)
