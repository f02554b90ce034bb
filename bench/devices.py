#!/usr/bin/env python3
"""On a machine with a GPU: runs each untuned network on both devices, and shows what `--device auto` loses."""

import argparse
import filecmp
import sys
import tempfile
from pathlib import Path

from costs import Command
from shapes import SHAPES

BENCH = Path(__file__).resolve().parent


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--ranvier", type=Path, default=BENCH.parent / "build/release/ranvier")
    parser.add_argument("--share", type=float, default=1, help="of each duration, for an interpreter")
    parser.add_argument("--only", default="", help="a part of the networks' names")
    arguments = parser.parse_args()
    print("| network | CPU | GPU | `auto` takes | over the better |\n| --- | --: | --: | --- | --: |")
    for name, make in SHAPES.items():
        if arguments.only not in name:
            continue
        with tempfile.TemporaryDirectory() as folder:
            scratch = Path(folder)
            shape = make(scratch)
            run = ("run", shape.write(scratch / "model.toml"), "--duration", shape.duration * arguments.share)
            command = Command(arguments.ranvier, scratch, repeats=1)
            (cpu, _), (gpu, _), (auto, summary) = (
                command.into(scratch / device, *run, "--device", device) for device in ("cpu", "gpu", "auto")
            )
            if not filecmp.cmp(scratch / "cpu/spikes.csv", scratch / "gpu/spikes.csv", shallow=False):
                sys.exit(f"{name}: the GPU's spikes differ from the CPU's")
        print(f"| {name} | {cpu:.2f} s | {gpu:.2f} s | {summary['device']} | {auto / min(cpu, gpu):.1f}x |", flush=True)


if __name__ == "__main__":
    main()
