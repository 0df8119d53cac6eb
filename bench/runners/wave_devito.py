"""Devito on the propagator's equations, as a runner of bench/common/wave_exchange.h."""

import ctypes
import mmap
import os
import signal
import sys
from typing import Any

import devito
import numpy

# The arrays of the exchange.
LAMBDA, MU, BUOYANCY, SHEAR_MU, SPONGE, INITIAL, FINAL, ARRAYS = 1, 2, 3, 6, 9, 12, 21, 30
BENCH_DONE = 4
PR_SET_PDEATHSIG = 1

FIELDS = ("vx", "vy", "vz", "sxx", "syy", "szz", "sxy", "sxz", "syz")
TENSOR = ((3, 6, 7), (6, 4, 8), (7, 8, 5))
SHEAR_AXES = ((0, 1), (0, 2), (1, 2))


class Outcome(ctypes.Structure):
    _fields_ = [
        ("state", ctypes.c_int),
        ("seconds", ctypes.c_double),
        ("load_seconds", ctypes.c_double),
        ("error", ctypes.c_double),
        ("peak_bytes", ctypes.c_int64),
        ("iterations", ctypes.c_int),
        ("note", ctypes.c_char * 160),
    ]


class Exchange(ctypes.Structure):
    _fields_ = [
        ("size", ctypes.c_int * 3),
        ("sponge_width", ctypes.c_int),
        ("steps", ctypes.c_int),
        ("spacing", ctypes.c_float * 3),
        ("dt", ctypes.c_float),
        ("set_seconds", ctypes.c_double),
        ("get_seconds", ctypes.c_double),
        ("outcome", Outcome),
    ]


class Propagator:
    """Devito's last dimension is the fastest, so its grid is (z, y, x). It updates in place."""

    def __init__(self, memory: mmap.mmap) -> None:
        self.problem = Exchange.from_buffer(memory)
        shape = tuple(reversed(self.problem.size))
        values = numpy.frombuffer(memory, numpy.float32, offset=ctypes.sizeof(Exchange))
        self.arrays = values.reshape(ARRAYS, *shape)
        self.grid = devito.Grid(shape=shape, dtype=numpy.float32)
        self.axes = self.grid.dimensions[::-1]
        self.fields = [
            devito.TimeFunction(name=name, grid=self.grid, space_order=4, save=devito.Buffer(1))
            for name in FIELDS
        ]
        self.operator = devito.Operator(self.equations())

    def factor(self, array: int) -> Any:
        function = devito.Function(name=f"factor{array}", grid=self.grid, space_order=0)
        function.data[:] = self.arrays[array]
        return function

    def sponge(self, axis: int) -> Any:
        size = self.problem.size[axis]
        profile = devito.Function(name=f"g{axis}", dimensions=(self.axes[axis],), shape=(size,))
        profile.data[:] = self.arrays[SPONGE + axis].ravel()[:size]
        return profile

    def derivative(self, field: Any, axis: int, ahead: bool) -> Any:
        """Times dt, half a cell ahead of the field or behind it."""
        along = self.axes[axis]
        f = [field.subs(along, along + (i + ahead) * along.spacing) for i in range(-2, 2)]
        scale = self.problem.dt / self.problem.spacing[axis]
        return scale * 9 / 8 * (f[2] - f[1]) - scale / 24 * (f[3] - f[0])

    def equations(self) -> list[Any]:
        fields, d = self.fields, self.derivative
        strain = [[d(fields[c].forward, axis, axis != c) for axis in range(3)] for c in range(3)]
        pressure = self.factor(LAMBDA) * sum(strain[c][c] for c in range(3))
        mu = self.factor(MU)
        changes = [
            self.factor(BUOYANCY + c) * sum(d(fields[TENSOR[c][a]], a, a == c) for a in range(3))
            for c in range(3)
        ]
        changes += [pressure + 2 * mu * strain[c][c] for c in range(3)]
        changes += [
            self.factor(SHEAR_MU + c) * (strain[a][b] + strain[b][a])
            for c, (a, b) in enumerate(SHEAR_AXES)
        ]
        damping = self.sponge(0) * self.sponge(1) * self.sponge(2)
        return [devito.Eq(f.forward, (f + change) * damping) for f, change in zip(fields, changes)]

    def autotune(self) -> dict[str, int]:
        """Returns the best blocks. A trial takes only a few of these steps."""
        self.load()
        arguments = self.operator.arguments(time_M=10**6, autotune=("aggressive", "destructive"))
        return {name: int(size) for name, size in arguments.items() if name.endswith("blk0_size")}

    def load(self) -> None:
        for i, field in enumerate(self.fields):
            field.data[0] = self.arrays[INITIAL + i]

    def take_turn(self, blocks: dict[str, int]) -> None:
        """Counts the time inside the generated loops, by Devito's own timers."""
        self.load()
        summary = self.operator.apply(time_M=self.problem.steps - 1, **blocks)
        for i, field in enumerate(self.fields):
            self.arrays[FINAL + i] = field.data[0]
        self.problem.outcome.seconds = sum(section.time for section in summary.values())
        self.problem.outcome.state = BENCH_DONE

    def describe(self, blocks: dict[str, int]) -> None:
        outcome = self.problem.outcome
        outcome.peak_bytes = sum(
            4 * f.size_allocated for f in self.operator.input if f.is_DiscreteFunction
        )
        sizes = "x".join(str(size) for _, size in sorted(blocks.items()))
        platform = devito.configuration["platform"]
        outcome.note = f"{devito.__version__}, {platform.isa}, blocks {sizes}".encode()


def main() -> None:
    # A shell's "fg" must not wake all the runners at once, and none may outlive the driver.
    os.setpgid(0, 0)
    ctypes.CDLL(None).prctl(PR_SET_PDEATHSIG, signal.SIGKILL)
    devito.configuration["log-level"] = "ERROR"
    devito.configuration["language"] = "openmp"
    devito.configuration["first-touch"] = True
    devito.configuration["autopadding"] = True
    # Devito uses 512-bit vectors only on a processor that it knows for one of Intel's.
    if "avx512f" in devito.arch.get_cpu_info()["flags"]:
        devito.configuration["platform"] = "skx"
        devito.configuration["compiler"] = "gcc"
    with open(sys.argv[1], "r+b") as file:
        propagator = Propagator(mmap.mmap(file.fileno(), 0))
    blocks = propagator.autotune()
    propagator.describe(blocks)
    while True:
        propagator.take_turn(blocks)
        signal.raise_signal(signal.SIGSTOP)


if __name__ == "__main__":
    main()
