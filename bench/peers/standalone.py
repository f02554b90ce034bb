"""Brian2's C++ standalone mode, set up to be fast, with a clock around its stepping loop."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import brian2 as b2
import numpy as np


def begin(dt_ms: float) -> None:
    b2.set_device("cpp_standalone", build_on_run=False)
    b2.prefs.core.default_float_dtype = np.float32
    b2.prefs.codegen.cpp.extra_compile_args_gcc = [
        "-w",
        "-O3",
        "-march=native",
        "-ffast-math",
        "-fno-finite-math-only",
        "-std=c++17",
    ]
    b2.defaultclock.dt = dt_ms * b2.ms
    b2.seed(1)


@contextmanager
def timed(network: b2.Network, seconds: float, repeats: int) -> Iterator[float]:
    """Gives the least CPU time of the loop. The network's results can be read until the context ends."""
    b2.device.insert_code("before_network_run", "const std::clock_t begun = std::clock();")
    b2.device.insert_code(
        "after_network_run", 'std::ofstream("seconds") << double(std::clock() - begun) / CLOCKS_PER_SEC;'
    )
    network.run(seconds * b2.second, namespace={})
    with tempfile.TemporaryDirectory() as folder:
        b2.device.build(directory=folder, run=False)
        times = []
        for _ in range(repeats):
            b2.device.run(with_output=False)
            times.append(float(Path(folder, "seconds").read_text()))
        yield min(times)
