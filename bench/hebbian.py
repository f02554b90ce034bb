#!/usr/bin/env python3
"""Times the two Hebbian workloads, and prints the tables of docs/benchmarks.md."""

import argparse
import json
import subprocess
import sys
import tempfile
import tomllib
from pathlib import Path
from typing import Any

BENCH = Path(__file__).resolve().parent
Summary = dict[str, Any]


def run(ranvier: Path, model: Path, threads: int) -> Summary:
    with tempfile.TemporaryDirectory() as out:
        options = ["--device", "cpu", "--threads", str(threads), "--out", out]
        subprocess.run([ranvier, "run", model, *options], check=True, stdout=subprocess.DEVNULL)
        summary: Summary = json.loads(Path(out, "summary.json").read_text())
        return summary


def fastest(summaries: list[Summary]) -> Summary:
    return min(summaries, key=lambda summary: summary["run_seconds"])


def print_row(ranvier: Path, model: Path, repeats: int) -> None:
    # The thread counts take turns, so that a busy spell of the machine hits both.
    runs = [(run(ranvier, model, 1), run(ranvier, model, 2)) for _ in range(repeats)]
    one, two = (fastest(list(summaries)) for summaries in zip(*runs, strict=True))
    pairs = one["neurons"] * tomllib.loads(model.read_text())["pathways"][0].get("in_degree", 0)
    print(
        f"| `{model.stem}` | {one['synaptic_events'] / 1e6:.0f} million "
        f"| {one['dynamic_connections'] / 1e6:.1f} million "
        f"| {one['run_seconds']:.2f} s | {1e9 * one['run_seconds'] / one['synaptic_events']:.1f} ns "
        f"| {one['run_seconds'] / two['run_seconds']:.2f}x "
        f"| {(one['peak_bytes'] - 4 * pairs) / one['dynamic_connections']:.1f} |",
        flush=True,
    )


def compare_with_brian2(ranvier: Path, neurons: int, repeats: int) -> None:
    with tempfile.TemporaryDirectory() as folder:
        model = Path(folder, "model.toml")
        model.write_text((BENCH / "models/hebbian-sparse.toml").read_text().replace("100000", str(neurons)))
        command: list[str | Path] = [sys.executable, BENCH / "peers/brian2_hebbian.py", model]
        peer = json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout.splitlines()[-1])
        own = fastest([run(ranvier, model, 1) for _ in range(repeats)])
    print(f"\n| `hebbian-sparse`, {neurons:,} neurons | spikes | alive at the end | one thread | ratio |")
    print("| --- | --: | --: | --: | --: |")
    for name, summary in (("ranvier", own), (peer["peer"], peer)):
        print(
            f"| {name} | {summary['spikes']:,} | {summary['dynamic_connections']:,} "
            f"| {summary['run_seconds']:.2f} s | {summary['run_seconds'] / own['run_seconds']:.0f} |"
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--ranvier", type=Path, default=BENCH.parent / "build/release/ranvier")
    parser.add_argument("--repeats", type=int, default=5)
    parser.add_argument("--brian2", type=int, metavar="NEURONS", help="also time Brian2 at this size")
    arguments = parser.parse_args()
    print("| workload | synaptic events | alive at the end | one thread | each event | two threads | bytes each |")
    print("| --- | --: | --: | --: | --: | --: | --: |")
    for name in ("hebbian-sparse", "hebbian-open"):
        print_row(arguments.ranvier, BENCH / f"models/{name}.toml", arguments.repeats)
    if arguments.brian2:
        compare_with_brian2(arguments.ranvier, arguments.brian2, arguments.repeats)


if __name__ == "__main__":
    main()
