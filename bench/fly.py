#!/usr/bin/env python3
"""Times an experiment on the synthetic fly brain, from the import to the results, and beside Brian2 if asked."""

import argparse
import csv
import json
import subprocess
import sys
import tempfile
from pathlib import Path

import fly_brain
import numpy as np
from costs import Command

BENCH = Path(__file__).resolve().parent
RATE = 200


def rates_of(folder: Path, brain: fly_brain.Brain) -> fly_brain.Reals:
    rates = np.zeros(len(brain.ids))
    with (folder / "cell_rates.csv").open() as file:
        rows = [(int(row["neuron"]), float(row["rate"])) for row in csv.DictReader(file)]
    rates[np.searchsorted(brain.ids, [neuron for neuron, _ in rows])] = [rate for _, rate in rows]
    return rates


def run_brian2(scratch: Path, brain: fly_brain.Brain, stimulated: fly_brain.Integers) -> tuple[float, fly_brain.Reals]:
    archive = scratch / "brain.npz"
    weight = brain.signs[brain.pre] * brain.synapses
    np.savez(
        archive, pre=brain.pre, post=brain.post, weight=weight, stimulated=stimulated, neurons=len(brain.ids), rate=RATE
    )
    command = [sys.executable, str(BENCH / "peers/brian2_fly.py"), str(archive), "--seconds", "2"]
    result = json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout.splitlines()[-1])
    rates = np.zeros(len(brain.ids))
    rates[[int(cell) for cell in result["rates"]]] = list(result["rates"].values())
    return result["realtime_factor"], rates


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--ranvier", type=Path, default=BENCH.parent / "build/release/ranvier")
    parser.add_argument("--device", default="cpu")
    parser.add_argument("--cells", type=int, default=70, help=f"to stimulate at {RATE} Hz")
    parser.add_argument("--brian2", action="store_true")
    arguments = parser.parse_args()
    brain = fly_brain.draw()
    stimulated = np.sort(np.random.default_rng(1).permutation(len(brain.ids))[: arguments.cells])

    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        command = Command(arguments.ranvier, scratch, repeats=3)
        fly_brain.write(brain, scratch)
        (scratch / "cells.txt").write_text("\n".join(map(str, brain.ids[stimulated])))
        seconds, _ = command.into(scratch / "fly", "import", scratch / "Connectivity.csv")
        print(f"Import: {seconds:.1f} s")

        run: tuple[object, ...]
        run = ("run", scratch / "fly/model.toml", "--stimulate", f"@{scratch}/cells.txt", "--rate", RATE)
        run += ("--device", arguments.device)
        print(f"Start, one step and all files: {command.seconds(*run, '--duration', 0.1):.2f} s")
        _, summary = command.into(scratch / "one", *run, "--duration", 2000, "--threads", 1)
        own = summary["realtime_factor"]
        print(f"One thread: a real-time factor of {own:.3f}, with {summary['spikes'] / 2:,.0f} spikes a second")
        seconds, summary = command.into(scratch / "trials", *run, "--trials", 30)
        print(f"30 trials of 1 s: {seconds:.1f} s in all, and {summary['run_seconds']:.2f} s of stepping")
        if not arguments.brian2:
            return

        peer, theirs = run_brian2(scratch, brain, stimulated)
        ours = rates_of(scratch / "trials", brain)
        others = np.setdiff1d(np.flatnonzero(ours + theirs), stimulated)
        print(f"Brian2: a real-time factor of {peer:.2f}, which is {peer / own:.1f} times ranvier's")
        print(
            f"Spikes a second, in ranvier and Brian2: {ours.sum():,.0f} and {theirs.sum():,.0f}; in the cells that are "
            f"not stimulated {ours[others].sum():,.0f} and {theirs[others].sum():,.0f}, with a correlation of "
            f"{np.corrcoef(ours[others], theirs[others])[0, 1]:.3f} between their rates"
        )


if __name__ == "__main__":
    main()
