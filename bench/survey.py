#!/usr/bin/env python3
"""Times all three jobs on inputs that nothing was tuned to, through C++, the command and Python, on one thread.

"C++" is the time that the library itself reports. It needs the Python package, and `ranvier` from the same sources.
"""

import argparse
import functools
import tempfile
import time
import timeit
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from costs import Command
from shapes import DT, SHAPES

import ranvier

BENCH = Path(__file__).resolve().parent
ONE_THREAD = ("--device", "cpu", "--threads", 1)


def seconds_of(work: Callable[[], object], repeats: int) -> float:
    return min(timeit.repeat(work, number=1, repeat=repeats, timer=time.perf_counter))


def fastest(command: Command, *arguments: object) -> tuple[float, dict[str, Any]]:
    return min((command.once(*arguments, *ONE_THREAD) for _ in range(command.repeats)), key=lambda run: run[0])


@functools.cache
def bytes_in_second(size: int) -> float:
    """How fast an array of this size can be filled, which no loop that reads and writes it can beat."""
    array = np.zeros(max(size, 1 << 16), np.uint8)
    return array.size / min(timeit.repeat(functools.partial(array.fill, 1), number=5, repeat=10)) * 5


def run_in_python(model: Path) -> None:
    with tempfile.TemporaryDirectory() as out:
        ranvier.run_to_folder(ranvier.Network.load(model), out, device="cpu", threads=1, progress=False)


def simulation(command: Command) -> None:
    print(
        "| network | building | stepping | over the limit | command | Python |\n| --- | --: | --: | --: | --: | --: |"
    )
    for name, make in SHAPES.items():
        shape = make(command.scratch)
        model = shape.write(command.scratch / "model.toml")
        whole, run = fastest(command, "run", model)
        state = run["neurons"] * shape.bytes_of_neuron()
        limit = state * shape.duration / DT / bytes_in_second(state)
        limit += run["synaptic_events"] * shape.bytes_of_event() / bytes_in_second(1 << 28)
        python = seconds_of(functools.partial(run_in_python, model), command.repeats)
        print(
            f"| {name} | {run['build_seconds']:.2f} | {run['run_seconds']:.2f} | {run['run_seconds'] / limit:.0f}x "
            f"| {whole:.2f} | {python:.2f} |",
            flush=True,
        )


def recognisers(command: Command) -> None:
    print("| search | network-steps a second | C++ | command | Python |\n| --- | --: | --: | --: | --: |")
    searches: list[dict[str, Any]] = [
        {"pattern": "BA"},
        {"pattern": "CAB", "runs": 5},
        {"pattern": "CAB", "alphabet": "ABCDEFGH"},
        {"pattern": "CAB", "neurons": 7},
        {"pattern": "CAB", "neurons": 8},
        {"pattern": "CAB", "max_delay": 8},
        {"pattern": "A(B|C)*D"},
    ]
    for keys in searches:
        options = [str(part) for key, value in keys.items() for part in ("--" + key.replace("_", "-"), value)]
        whole, run = fastest(command, "evolve", *options)
        python = seconds_of(functools.partial(ranvier.evolve, **keys, device="cpu", threads=1), command.repeats)
        shown = " ".join(options).replace("|", "\\|")
        rate = run["network_steps"] / run["run_seconds"]
        print(f"| `{shown}` | {rate / 1e6:.0f} million | {run['run_seconds']:.2f} | {whole:.2f} | {python:.2f} |")


def classifiers(command: Command) -> None:
    print(
        "| rows x features, classes | ns a delay and step | C++ | command | Python |\n| --- | --: | --: | --: | --: |"
    )
    random = np.random.default_rng(1)
    for rows, features, classes in (
        (100, 3, 2),
        (200, 5000, 2),
        (1000, 784, 10),
        (100_000, 784, 10),
        (1_000_000, 8, 3),
        (5000, 20, 300),
    ):
        labels = np.arange(rows) % classes
        values = random.integers(0, 60, (classes, features))[labels] + random.integers(0, 196, (rows, features))
        table = command.scratch / "table.csv"
        header = ",".join([*(f"x{i}" for i in range(features)), "label"])
        np.savetxt(table, np.column_stack([values, labels]), fmt="%d", delimiter=",", header=header, comments="")
        whole, run = fastest(command, "drn", "train", table, "--label", "label", "--plain", "--steps", 1000)
        estimator = ranvier.DRNClassifier(members=1, tune=False, steps=1000, device="cpu", threads=1)
        python = seconds_of(functools.partial(estimator.fit, values.astype(float), labels), command.repeats)
        each = 1e9 * run["run_seconds"] / (1000 * classes * 16 * (features + 1))
        print(
            f"| {rows:,} x {features:,}, {classes} | {each:.0f} | {run['run_seconds']:.2f} | {whole:.2f} "
            f"| {python:.2f} |"
        )


def main() -> None:
    jobs = {job.__name__: job for job in (simulation, recognisers, classifiers)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--job", choices=jobs, help="default: all")
    parser.add_argument("--ranvier", type=Path, default=BENCH.parent / "build/release/ranvier")
    parser.add_argument("--repeats", type=int, default=2)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        for job in [jobs[arguments.job]] if arguments.job else jobs.values():
            job(Command(arguments.ranvier, Path(scratch), arguments.repeats))
            print()


if __name__ == "__main__":
    main()
