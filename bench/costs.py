#!/usr/bin/env python3
"""Measures what a run costs beside its steps: starting, writing spikes, building, and growing tenfold."""

import argparse
import json
import subprocess
import tempfile
import time
from pathlib import Path
from typing import Any

BENCH = Path(__file__).resolve().parent


class Command:
    def __init__(self, ranvier: Path, scratch: Path, repeats: int) -> None:
        self.ranvier = ranvier
        self.scratch = scratch
        self.repeats = repeats

    def into(self, out: Path, *arguments: object) -> tuple[float, dict[str, Any]]:
        """The seconds from starting the command to its end, and its summary."""
        begun = time.perf_counter()
        subprocess.run([self.ranvier, *map(str, arguments), "--out", out], check=True, stdout=subprocess.DEVNULL)
        return time.perf_counter() - begun, json.loads((out / "summary.json").read_text())

    def once(self, *arguments: object) -> tuple[float, dict[str, Any]]:
        with tempfile.TemporaryDirectory(dir=self.scratch) as out:
            return self.into(Path(out), *arguments)

    def seconds(self, *arguments: object) -> float:
        return min(self.once(*arguments)[0] for _ in range(self.repeats))


def writing(command: Command) -> None:
    print("| workload | counting spikes | writing them | added |\n| --- | --: | --: | --: |")
    for workload, duration in (("cuba", 20_000), ("coba", 10_000), ("brunel", 3000), ("brunel_sources", 3000)):
        times = []
        for spikes in ("false", "true"):
            model = command.scratch / "model.toml"
            model.write_text((BENCH / f"models/{workload}.toml").read_text() + f"\n[record]\nspikes = {spikes}\n")
            times.append(command.seconds("run", model, "--duration", duration, "--threads", 1, "--device", "cpu"))
        print(f"| `{workload}` | {times[0]:.2f} s | {times[1]:.2f} s | {times[1] / times[0] - 1:.0%} |")


def growing(command: Command) -> None:
    print("| workload | neurons | peak memory | building | stepping | rates |\n| --- | --: | --: | --: | --: | --: |")
    for workload, size, duration in (("cuba", 40_000, 500), ("brunel_delays", 10_000, 200), ("brunel", 10_000, 200)):
        options = ("bench", workload, "--duration", duration, "--threads", 1, "--device", "cpu", "--size")
        small, large = (command.once(*options, neurons)[1]["workloads"][0] for neurons in (size, 10 * size))
        ratios = [large[key] / small[key] for key in ("peak_bytes", "build_seconds", "realtime_factor")]
        ratios.append(large["spikes"] / small["spikes"] / 10)
        print(f"| `{workload}` | {size:,} to {10 * size:,} | " + " | ".join(f"{r:.1f}x" for r in ratios) + " |")


def building(command: Command) -> None:
    _, summary = command.once("bench", "microcircuit", "--duration", 1, "--threads", 2, "--device", "cpu")
    run = summary["workloads"][0]
    print(
        f"The full microcircuit builds in {run['build_seconds']:.1f} s on two threads, holds "
        f"{run['network_bytes'] / run['connections']:.2f} bytes a synapse, and peaks at "
        f"{run['peak_bytes'] / run['network_bytes']:.2f} times that."
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--ranvier", type=Path, default=BENCH.parent / "build/release/ranvier")
    parser.add_argument("--repeats", type=int, default=3)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        command = Command(arguments.ranvier, Path(scratch), arguments.repeats)
        print(f"One step of cuba: {command.seconds('run', BENCH / 'models/cuba.toml', '--duration', 0.1):.3f} s")
        for measure in (building, writing, growing):
            print()
            measure(command)


if __name__ == "__main__":
    main()
