#!/usr/bin/env python3
"""Times a workload on one rank and on several, each with one thread."""

import argparse
import json
import subprocess
import tempfile
from pathlib import Path
from typing import Any

BENCH = Path(__file__).resolve().parent


def measure(ranvier: Path, model: Path, duration: float, ranks: int) -> dict[str, Any]:
    with tempfile.TemporaryDirectory() as out:
        command = [str(ranvier), "run", str(model), "--duration", str(duration), "--threads", "1", "--device", "cpu"]
        launcher = ["mpirun", "-n", str(ranks)] if ranks > 1 else []
        timer = ["/usr/bin/time", "--format", "%M", "--append", "--output", f"{out}/peaks"]
        subprocess.run([*launcher, *timer, *command, "--out", f"{out}/run"], check=True, stdout=subprocess.DEVNULL)
        summary: dict[str, Any] = json.loads(Path(out, "run/summary.json").read_text())
        return summary | {"peak_bytes": 1024 * max(map(int, Path(out, "peaks").read_text().split()))}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("workloads", nargs="*", default=["microcircuit", "microcircuit10", "brunel_stdp"])
    parser.add_argument("--ranvier", type=Path, default=BENCH.parent / "build/release/ranvier")
    parser.add_argument("--ranks", type=int, default=2)
    parser.add_argument("--duration", type=float, default=1000)
    arguments = parser.parse_args()
    print(
        "| workload | one rank | several | faster | building | memory of the largest | beyond an even share, a step |"
    )
    print("| --- | --: | --: | --: | --: | --: | --: |")
    for workload in arguments.workloads:
        model = BENCH / "models" / f"{workload}.toml"
        one, many = (measure(arguments.ranvier, model, arguments.duration, ranks) for ranks in (1, arguments.ranks))
        alone, shared = one["realtime_factor"], many["realtime_factor"]
        dt = next((float(line[5:]) for line in model.read_text().splitlines() if line.startswith("dt = ")), 1)
        print(
            f"| `{workload}` | {alone:.3g} | {shared:.3g} | {alone / shared:.2f}x "
            f"| {one['build_seconds'] / many['build_seconds']:.2f}x | {many['peak_bytes'] / one['peak_bytes']:.0%} "
            f"| {(shared - alone / arguments.ranks) * dt * 1000:.1f} µs |"
        )


if __name__ == "__main__":
    main()
