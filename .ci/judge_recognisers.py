#!/usr/bin/env python3
"""Has the oracle judge recognisers on fresh streams, and fails unless enough are perfect and equivalent."""

import argparse
import json
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

PYTHON = shutil.which("pypy3") or sys.executable  # which runs the oracle more than ten times as fast


def output_of(*command: object) -> bytes:
    return subprocess.run([str(part) for part in command], check=True, stdout=subprocess.PIPE).stdout


def fault_of(network: Path, arguments: argparse.Namespace) -> str | None:
    with tempfile.TemporaryDirectory() as out:
        output_of(arguments.ranvier, "transducer", network, "--seed", 99, "--threads", 1, "--out", out)
        transducer = json.loads(Path(out, "transducer.json").read_text())
    if not transducer["equivalent"]:
        return f"it is not equivalent: {transducer['counterexample']}"

    def score(*options: object) -> dict[str, Any]:
        command = [PYTHON, "-B", arguments.oracle, "score", network, "--symbols", arguments.letters]
        found: dict[str, Any] = json.loads(output_of(*command, "--seed", arguments.seed, *options))
        return found | {"errors": found["misses"] + found["false_alarms"]}

    # A shorter stream holds fewer errors, but by chance more than its share.
    most = arguments.errors * (arguments.letters / 100_000) ** 0.5
    if (uniform := score())["errors"] > most:
        return f"with noise, {uniform}"
    hard = score("--hard")
    if min(hard["precision"] or 0, hard["recall"] or 0) < 0.995:
        return f"with noise on a hard stream, {hard}"
    for options in (["--noise", 0], ["--noise", 0, "--hard"]):
        if (quiet := score(*options))["errors"] > 0:
            return f"without noise, {quiet}"
    return None


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("networks", type=Path, nargs="+")
    parser.add_argument("--ranvier", required=True)
    parser.add_argument("--oracle", required=True)
    parser.add_argument("--letters", type=int, default=100_000)
    parser.add_argument("--errors", type=int, default=15, help="the most in 100,000 uniform letters with noise")
    parser.add_argument("--least", type=int, help="how many must pass (default: all)")
    parser.add_argument("--median-connections", type=int, help="the most")
    parser.add_argument("--seed", type=int, default=1)
    arguments = parser.parse_args()
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        faults = list(pool.map(lambda network: fault_of(network, arguments), arguments.networks))
    for network, fault in zip(arguments.networks, faults, strict=True):
        if fault:
            print(f"{network}: {fault}")
    median = statistics.median(len(json.loads(network.read_text())["connections"]) for network in arguments.networks)
    print(f"{faults.count(None)} of {len(faults)} pass, with a median of {median} connections")
    enough = faults.count(None) >= (arguments.least or len(faults))
    sys.exit(0 if enough and median <= (arguments.median_connections or median) else 1)


if __name__ == "__main__":
    main()
