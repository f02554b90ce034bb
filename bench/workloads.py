#!/usr/bin/env python3
"""Times the standard workloads beside Brian2, and writes the table and the plot of docs/benchmarks.md."""

import argparse
import json
import re
import statistics
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

import matplotlib.pyplot as plt

BENCH = Path(__file__).resolve().parent
DOCS = BENCH.parent / "docs"

# GeNN and Auryn are in no package registry. These are their leads over Brian2 2.8 on one core of an AMD EPYC (Zen 5),
# with GeNN 5.4, Auryn 0.8.4 and NEST 3.10, which was the slowest throughout.
FASTEST_PEER = {
    "cuba": ("Brian2", 1.00),
    "coba": ("Auryn", 1.03),
    "brunel": ("GeNN", 1.43),
    "brunel_sources": ("GeNN", 1.81),
    "brunel_delays": ("GeNN", 1.83),
    "brunel_stdp": ("GeNN", 4.5),
    "microcircuit10": ("GeNN", 1.58),
}
FULL_MICROCIRCUIT = 17  # GeNN's time for it, over that for microcircuit10


@dataclass
class Row:
    workload: str
    one_thread: float
    two_threads: float
    brian2: float | None
    peer: str
    fastest: float

    @property
    def ratio(self) -> float:
        return self.fastest / self.one_thread


def time_ranvier(ranvier: Path, workload: str, threads: int, repeats: int) -> float:
    with tempfile.TemporaryDirectory() as out:
        options = ["--device", "cpu", "--threads", str(threads), "--out", out]
        subprocess.run([ranvier, "bench", *[workload] * repeats, *options], check=True, stdout=sys.stderr)
        runs = json.loads(Path(out, "summary.json").read_text())["workloads"]
        return min(float(run["realtime_factor"]) for run in runs)


def time_brian2(workload: str, repeats: int) -> float:
    command = [sys.executable, str(BENCH / "peers/brian2_workloads.py"), workload, "--repeats", str(repeats)]
    line = subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout.splitlines()[-1]
    print(workload, line, file=sys.stderr)
    return float(json.loads(line)["realtime_factor"])


def measure(ranvier: Path, repeats: int) -> list[Row]:
    def row(workload: str, brian2: float | None, peer: str, fastest: float) -> Row:
        one, two = (time_ranvier(ranvier, workload, threads, repeats) for threads in (1, 2))
        return Row(workload, one, two, brian2, peer, fastest)

    rows = []
    for workload, (peer, lead) in FASTEST_PEER.items():
        brian2 = time_brian2(workload, repeats)
        rows.append(row(workload, brian2, peer, brian2 / lead))
    return [*rows, row("microcircuit", None, "GeNN", FULL_MICROCIRCUIT * rows[-1].fastest)]


def table(rows: list[Row]) -> str:
    lines = [
        "| workload | ranvier | Brian2 | fastest peer, scaled | ratio | two threads |",
        "| --- | --: | --: | --: | --: | --: |",
    ]
    for row in rows:
        brian2 = "not run" if row.brian2 is None else f"{row.brian2:.3g}"
        lines.append(
            f"| `{row.workload}` | {row.one_thread:.3g} | {brian2} | {row.fastest:.3g} ({row.peer}) "
            f"| {row.ratio:.1f}x | {row.one_thread / row.two_threads:.2f}x |"
        )
    lines.append(f"| geometric mean | | | | {statistics.geometric_mean(row.ratio for row in rows):.1f}x | |")
    return "\n".join(lines)


def plot(rows: list[Row], path: Path) -> None:
    figure, axes = plt.subplots(figsize=(6.5, 3), layout="constrained")
    bars = axes.barh([row.workload for row in rows], [row.ratio for row in rows], color="#3b6ea5")
    axes.bar_label(bars, fmt="%.1fx", padding=3)
    axes.axvline(1, color="black", linewidth=1)
    axes.invert_yaxis()
    axes.margins(x=0.1)
    axes.set_xlabel("speed over the fastest peer's (scaled from Brian2), on one core")
    axes.spines[["top", "right"]].set_visible(False)
    figure.savefig(path, dpi=110, metadata={"Software": None})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--ranvier", type=Path, default=BENCH.parent / "build/release/ranvier")
    parser.add_argument("--repeats", type=int, default=3)
    arguments = parser.parse_args()
    rows = measure(arguments.ranvier, arguments.repeats)
    page = DOCS / "benchmarks.md"
    page.write_text(re.sub(r"\| workload \| ranvier \|.*\n(\|.*\n)*", table(rows) + "\n", page.read_text()))
    plot(rows, DOCS / "speed.png")
    print(table(rows))


if __name__ == "__main__":
    main()
