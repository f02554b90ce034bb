#!/usr/bin/env python3
"""Measures what Python adds: to a whole run, to loading connections, and to one step of a closed loop."""

import argparse
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

import ranvier

BENCH = Path(__file__).resolve().parent
SCRIPT = """
import sys, ranvier
network = ranvier.Network.load(sys.argv[1], {"duration": sys.argv[2]})
ranvier.run_to_folder(network, sys.argv[3], force=True, device="cpu", threads=1)
"""


def seconds(work: Callable[[], object]) -> float:
    begun = time.perf_counter()
    work()
    return time.perf_counter() - begun


def compare_run(command: Path, model: Path, duration: int, repeats: int, out: str) -> None:
    """The ways take turns, and the least time of each counts."""

    def in_memory() -> None:
        simulation = ranvier.Simulation(ranvier.Network.load(model), device="cpu", threads=1)
        simulation.run(duration, progress=False)
        simulation.take_spikes()

    def to_folder() -> None:
        network = ranvier.Network.load(model, {"duration": duration})
        ranvier.run_to_folder(network, out, force=True, device="cpu", threads=1, progress=False)

    launch = partial(subprocess.run, check=True, stdout=subprocess.DEVNULL)
    options = ["--duration", str(duration), "--device", "cpu", "--threads", "1", "--out", out, "--force"]
    ways: list[Callable[[], object]] = [
        lambda: launch([command, "run", model, *options]),
        in_memory,
        to_folder,
        lambda: launch([sys.executable, "-m", "ranvier", "run", model, *options]),
        lambda: launch([sys.executable, "-c", SCRIPT, model, str(duration), out]),
    ]
    native, *others = np.min([[seconds(way) for way in ways] for _ in range(repeats)], axis=0)
    shares = " | ".join(f"{100 * (each / native - 1):+.1f}%" for each in others)
    print(f"| `{model.stem}`, {duration / 1000:g} s | {native:.2f} s | {shares} |", flush=True)


def runs(command: Path, repeats: int) -> None:
    print("| workload | native | `Simulation.run` | `run_to_folder` | the package's command | a new script |")
    print("| --- | --: | --: | --: | --: | --: |")
    with tempfile.TemporaryDirectory() as out:
        for name, duration in (("cuba", 100_000), ("brunel", 10_000)):
            compare_run(command, BENCH / "models" / f"{name}.toml", duration, repeats, out)


def load(size: int, **columns: NDArray[Any]) -> tuple[float, float]:
    network = ranvier.Network(dt=0.1)
    cells = network.add_population("cells", size, "lif")
    connecting = seconds(lambda: network.connect(cells, cells, **columns))
    return connecting, seconds(lambda: ranvier.Simulation(network, device="cpu", threads=1))


def loading(repeats: int, size: int = 100_000, count: int = 10_000_000) -> None:
    draw = np.random.default_rng(1)
    pre, post = draw.integers(size, size=(2, count))
    delay = draw.integers(1, 21, count) / 10
    print(f"\n| {count:,} connections among {size:,} neurons | `connect` | `Simulation` | both |")
    print("| --- | --: | --: | --: |")
    for title, sources, weight in (
        ("In random order, each with its own weight", pre, draw.normal(50, 5, count)),
        ("In random order, with counts of synapses", pre, draw.geometric(0.3, count)),
        ("By source, each with its own weight", np.sort(pre), draw.normal(50, 5, count)),
    ):
        times = [load(size, pre=sources, post=post, weight=weight, delay=delay) for _ in range(repeats)]
        connecting, building = np.median(times, axis=0)
        print(f"| {title} | {connecting:.2f} s | {building:.2f} s | {connecting + building:.2f} s |", flush=True)


def closed_loop(repeats: int, steps: int = 100_000) -> None:
    network = ranvier.Network()
    cells = network.add_population("cells", 100, "lif", i_offset=ranvier.Uniform(300, 400))
    network.connect(cells, cells, in_degree=10, weight=ranvier.Normal(20, 60), delay=ranvier.Uniform(1, 5))
    simulation = ranvier.Simulation(network, device="cpu")

    def step_alone() -> None:
        for _ in range(steps):
            simulation.step()

    def with_spikes() -> None:
        for step in range(steps):
            simulation.fire(cells, step % 100)
            simulation.step()
            len(simulation.take_spikes().neurons)

    def with_current() -> None:
        for step in range(steps):
            simulation.set_current(cells, step % 7 * 10.0, neurons=step % 10)
            simulation.step()
            len(simulation.take_spikes().neurons)

    print("\n| a step of 100 `lif` neurons with 1,000 connections | µs |\n| --- | --: |")
    for title, loop in (
        ("`step`", step_alone),
        ("`fire`, `step`, `take_spikes().neurons`", with_spikes),
        ("`set_current`, `step`, `take_spikes().neurons`", with_current),
    ):
        print(f"| {title} | {statistics.median(seconds(loop) for _ in range(repeats)) / steps * 1e6:.2f} |")
        simulation.restart()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--ranvier", type=Path, default=BENCH.parent / "build/release/ranvier", help="the native one")
    parser.add_argument("--repeats", type=int, default=5)
    parser.add_argument("--only", choices=("runs", "loading", "loop"))
    arguments = parser.parse_args()
    for name, measure in (("runs", partial(runs, arguments.ranvier)), ("loading", loading), ("loop", closed_loop)):
        if arguments.only in (None, name):
            measure(arguments.repeats)


if __name__ == "__main__":
    main()
