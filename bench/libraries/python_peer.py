"""The whole programs under jax.jit or torch.compile. python.cpp starts this with the peer's name, and sends commands.

load PROGRAM FILE   takes the floats of FILE as the input. PROGRAM is a number, or for lines KIND,LENGTH,AXIS.
                    With a t before the number, it is a program on tables, whose keys are in the file beside FILE.
run                 runs the program until it is finished, and answers with the microseconds that this took
save FILE           writes the results there, one after the other
"""

import os
import sys
import time

import numpy


def programs(math, running_max):
    def store_and_norm(x):
        y = x * 0.5 + 1
        return y, (y * y).sum()

    return [
        lambda x: (x.sum(), x.min(), x.max(), (x * x).sum(), (x > 0.5).sum()),
        lambda x: ((x - x.mean()) / math.std(x, correction=0),),
        store_and_norm,
        lambda x: (math.sin(x) * x, math.cos(x) * x),
        lambda x: ((running_max(x) - x).max(),),
    ]


def line_program(kind, axis, math, convert, sort):
    def softmax(x):
        e = math.exp(x - math.amax(x, axis=axis, keepdims=True))
        return e / math.sum(e, axis=axis, keepdims=True)

    def layer_norm(x):
        d = x - math.mean(x, axis=axis, keepdims=True)
        return d / math.sqrt(math.mean(d * d, axis=axis, keepdims=True) + 1e-5)

    def half_softmax(x):
        return convert(softmax(convert(x, math.float32)), math.float16)

    program = [softmax, half_softmax, layer_norm, lambda x: sort(x, axis)][kind]
    return lambda x: (program(x),)


def loops(jax):
    math = jax.numpy

    def diffuse(_, grid):
        return 0.2 * (grid + sum(math.roll(grid, shift, axis) for axis in (0, 1) for shift in (1, -1)))

    def heat(steps):
        return lambda x: (jax.lax.fori_loop(0, steps, diffuse, x.reshape(round(x.size**0.5), -1)),)

    def descend(_, state):
        u, r, p, rho = state
        padded = math.pad(p, 1)
        q = 2.001 * p - padded[:-2] - padded[2:]
        alpha = rho / (p * q).sum()
        r = r - alpha * q
        next_rho = (r * r).sum()
        return u + alpha * p, r, r + next_rho / rho * p, next_rho

    def conjugate_gradients(x):
        return jax.lax.fori_loop(0, 200, descend, (math.zeros_like(x), x, x, (x * x).sum()))[:1]

    return [heat(2000), heat(200), heat(2000), conjugate_gradients]


def table_program(jax, number, keys):
    if number == 1:
        return jax.jit(lambda x: (jax.numpy.sort(x)[x.size // 2],))
    count = int(keys.max()) + 1
    keys = jax.numpy.asarray(keys)

    @jax.jit
    def means(keys, x):
        return (jax.ops.segment_sum(x, keys, count) / jax.ops.segment_sum(jax.numpy.ones_like(x), keys, count),)

    return lambda x: means(keys, x)


class Jax:
    def __init__(self):
        # It would otherwise take most of the memory that the other contenders need. It still pools what it has used.
        os.environ["XLA_PYTHON_CLIENT_PREALLOCATE"] = "false"
        import jax

        self.device = jax.devices("gpu")[0].device_kind
        self.programs = [jax.jit(program) for program in programs(jax.numpy, jax.lax.cummax) + loops(jax)]
        self.for_lines = lambda kind, axis: jax.jit(line_program(kind, axis, jax.numpy, jax.numpy.astype, jax.numpy.sort))
        self.for_tables = lambda number, keys: table_program(jax, number, keys)
        self.upload = jax.numpy.asarray
        self.download = numpy.asarray
        self.finish = jax.block_until_ready


class Torch:
    def __init__(self):
        import torch

        self.device = torch.cuda.get_device_name()
        # All programs on lines share their code, and past a few forms of it PyTorch would stop compiling.
        torch._dynamo.config.cache_size_limit = 64
        self.programs = [torch.compile(program, dynamic=False) for program in programs(torch, lambda x: x.cummax(0)[0])]
        self.for_lines = lambda kind, axis: torch.compile(
            line_program(kind, axis, torch, torch.Tensor.to, lambda x, axis: x.sort(axis)[0]), dynamic=False
        )
        self.upload = lambda x: torch.from_numpy(x).cuda()
        self.download = lambda x: x.cpu().numpy()
        self.finish = lambda results: torch.cuda.synchronize()


def serve(peer, answers):
    print(peer.device, file=answers, flush=True)
    for line in sys.stdin:
        command, _, rest = line.rstrip("\n").partition(" ")
        answer = 0
        if command == "load":
            name, _, path = rest.partition(" ")
            x = numpy.fromfile(path, numpy.float32)
            if "," in name:
                kind, length, axis = map(int, name.split(","))
                program = peer.for_lines(kind, axis)
                x = x.reshape((length, -1) if axis == 0 else (-1, length))
                x = x.astype(numpy.float16) if kind == 1 else x
            elif name.startswith("t"):
                keys = numpy.fromfile(os.path.join(os.path.dirname(path), "keys"), numpy.int32)
                program = peer.for_tables(int(name[1:]), keys)
            else:
                program = peer.programs[int(name)]
            x = peer.upload(x)
        elif command == "run":
            results = None
            start = time.perf_counter()
            results = program(x)
            peer.finish(results)
            answer = (time.perf_counter() - start) * 1e6
        else:
            with open(rest, "wb") as file:
                for result in results:
                    peer.download(result).astype(numpy.float32, copy=False).tofile(file)
        print(answer, file=answers, flush=True)


# Whatever the libraries print must not be taken for an answer.
answers = os.fdopen(os.dup(1), "w")
os.dup2(2, 1)
try:
    chosen = {"jax": Jax, "torch": Torch}[sys.argv[1]]()
except (ImportError, RuntimeError, AssertionError):
    sys.exit(1)
serve(chosen, answers)
