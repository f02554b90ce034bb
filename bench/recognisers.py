#!/usr/bin/env python3
"""Times the evaluation of 256 recognisers of ABC on 1,024 letters, in ranvier and in Brian2, on one core."""

import argparse
import json
import subprocess
import sys
import tempfile
from pathlib import Path

BENCH = Path(__file__).resolve().parent


def output_of(*command: str | Path) -> bytes:
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL).stdout


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default=BENCH.parent / "build/release")
    build = parser.parse_args().build
    with tempfile.TemporaryDirectory() as out:
        output_of(build / "ranvier", "evolve", "--pattern", "ABC", "--out", out)
        script = BENCH / "peers/brian2_recognisers.py"
        peer = json.loads(output_of(sys.executable, script, Path(out, "best.json")).splitlines()[-1])
    if peer["champion_errors"] > 2:
        sys.exit(f"the champion made {peer['champion_errors']} errors in {peer['peer']}, so the models differ")
    options = ["filter=^cpu/evolve/interneurons/3/", "repetitions=5", "format=json"]
    timings = json.loads(output_of(build / "ranvier_benchmarks", *(f"--benchmark_{option}" for option in options)))
    own = max(timing["network_steps"] for timing in timings["benchmarks"])
    print("| | network-steps a second | ratio |\n| --- | --: | --: |")
    print(f"| ranvier | {own:.2e} | 1 |")
    print(f"| {peer['peer']} | {peer['network_steps']:.2e} | {own / peer['network_steps']:.1f} |")


if __name__ == "__main__":
    main()
