#!/usr/bin/env python3
"""Compares Delayed Response Networks with scikit-learn and PyTorch, and prints the tables of the docs.

Each table is a CSV file with numeric features and, last, a column `label`.
"""

import argparse
import json
import subprocess
import sys
import tempfile
import time
import warnings
from collections.abc import Callable, Iterator
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

BENCH = Path(__file__).resolve().parent
sys.path.append(str(BENCH / "peers"))
FOLDS = 5
Summary = dict[str, Any]
Part = tuple[NDArray[np.float64], NDArray[np.int64]]
Peer = Callable[[Part, NDArray[np.float64]], tuple[float, Any]]  # gives its seconds and predictions
Result = tuple[float, float]  # accuracy in per cent, and seconds for one fit


def drn(ranvier: Path, *arguments: str | Path) -> Summary:
    with tempfile.TemporaryDirectory() as out:
        start = time.perf_counter()
        subprocess.run(
            [ranvier, "drn", *arguments, "--label", "label", "--out", out], check=True, stdout=subprocess.DEVNULL
        )
        summary: Summary = json.loads(Path(out, "summary.json").read_text())
        return summary | {"wall_seconds": time.perf_counter() - start}


def load(table: Path) -> Part:
    cells = np.loadtxt(table, dtype=str, delimiter=",", skiprows=1)
    return cells[:, :-1].astype(np.float64), np.unique(cells[:, -1], return_inverse=True)[1].astype(np.int64)


def splits(table: Path) -> Iterator[tuple[Part, Part]]:
    """The folds of `ranvier drn validate`."""
    values, labels = load(table)
    folds = np.zeros_like(labels)
    for label in np.unique(labels):
        folds[labels == label] = np.arange(np.sum(labels == label)) % FOLDS
    for fold in range(FOLDS):
        yield (values[folds != fold], labels[folds != fold]), (values[folds == fold], labels[folds == fold])


def validate_peer(table: Path, fit_and_predict: Peer, folds: int = FOLDS) -> Result:
    right, rows, seconds = 0, 0, 0.0
    for training, (values, labels) in islice(splits(table), folds):
        taken, predicted = fit_and_predict(training, values)
        right, rows, seconds = right + int(np.sum(predicted == labels)), rows + len(labels), seconds + taken
    return 100 * right / rows, seconds / folds


def scikit(table: Path, name: str) -> Result:
    from sklearn.neural_network import MLPClassifier
    from sklearn.preprocessing import StandardScaler
    from sklearn.svm import SVC

    def fit_and_predict(training: Part, held_out: NDArray[np.float64]) -> tuple[float, Any]:
        scaler = StandardScaler().fit(training[0])
        values = scaler.transform(training[0])
        model = SVC() if name == "svm" else MLPClassifier(max_iter=1000, random_state=1)
        start = time.perf_counter()
        model.fit(values, training[1])
        return time.perf_counter() - start, model.predict(scaler.transform(held_out))

    return validate_peer(table, fit_and_predict)


def places(values: NDArray[np.float64], training: NDArray[np.float64]) -> NDArray[np.float32]:
    ranges = np.ptp(training, axis=0)
    scaled = np.clip((values - training.min(axis=0)) / np.where(ranges > 0, ranges, 1), 0, 1)
    return np.where(ranges > 0, scaled, 0.5).astype(np.float32)


def pytorch(table: Path, compiled: bool) -> Result:
    import torch
    import torch_drn

    def fit_and_predict(training: Part, held_out: NDArray[np.float64]) -> tuple[float, Any]:
        values, labels = training
        seconds, delays = torch_drn.fit(torch.tensor(places(values, values)), torch.tensor(labels), 2000, 1, compiled)
        return seconds, torch_drn.classes_of(delays, torch.tensor(places(held_out, values))).numpy()

    torch.set_num_threads(1)
    torch.manual_seed(1)
    return validate_peer(table, fit_and_predict, folds=1)


def print_row(*cells: object) -> None:
    print("|", " | ".join(f"{cell:.2f}" if isinstance(cell, float) else str(cell) for cell in cells), "|", flush=True)


def print_heading(*cells: str) -> None:
    print_row(*cells)
    print_row("---", *["--:"] * (len(cells) - 1))


def accuracy(ranvier: Path, tables: list[Path]) -> None:
    print_heading("table", "gradient", "evolution", "RBF SVM", "MLP")
    rows = []
    for table in tables:
        own = [
            100 * drn(ranvier, "validate", table, "--method", method)["accuracy"] for method in ("gradient", "evolve")
        ]
        rows.append([*own, scikit(table, "svm")[0], scikit(table, "mlp")[0]])
        print_row(table.stem, *rows[-1])
    print_row("mean", *np.mean(rows, axis=0))


def speed(ranvier: Path, tables: list[Path]) -> None:
    from threadpoolctl import threadpool_limits

    def own(table: Path, *options: str) -> Result:
        one_core = ["--plain", "--steps", "2000", "--device", "cpu", "--threads", "1"]
        runs = [drn(ranvier, "validate", table, *one_core, *options, "--seed", str(seed)) for seed in (1, 2, 3)]
        return 100 * float(np.mean([run["accuracy"] for run in runs])), float(
            np.mean([run["wall_seconds"] for run in runs])
        ) / FOLDS

    import sklearn.neural_network  # noqa: F401  (its libraries must be loaded before their threads can be limited)

    for table in tables:
        with threadpool_limits(1):
            results = {
                "ranvier": own(table),
                "ranvier, `--dropout 0.1`": own(table, "--dropout", "0.1"),
                "ranvier, `--method evolve`": own(table, "--method", "evolve"),
                "`MLPClassifier`": scikit(table, "mlp"),
                "PyTorch, first fold": pytorch(table, compiled=False),
                "PyTorch compiled, first fold": pytorch(table, compiled=True),
            }
        print_heading(table.stem, "accuracy", "one fit", "ratio")
        for name, (percent, seconds) in results.items():
            print_row(name, percent, f"{seconds:.3f} s", f"{seconds / results['ranvier'][1]:.1f}")
        print()


def batch(ranvier: Path, tables: list[Path]) -> None:
    """1,000 models on a GPU."""
    import torch
    import torch_drn

    print_heading("table", "ranvier", "compiled PyTorch", "ratio")
    for table in tables:
        own = drn(ranvier, "train", table, "--no-tuning", "--steps", "2000", "--members", "1000", "--device", "gpu")
        values, labels = load(table)
        on_gpu = torch.tensor(places(values, values)).cuda(), torch.tensor(labels).cuda()
        peer = torch_drn.fit(*on_gpu, steps=2000, models=1000, compiled=True)[0]
        print_row(table.stem, f"{own['run_seconds']:.3f} s", f"{peer:.3f} s", peer / own["run_seconds"])


def main() -> None:
    comparisons = {comparison.__name__: comparison for comparison in (accuracy, speed, batch)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("comparison", choices=comparisons)
    parser.add_argument("tables", type=Path, nargs="*")
    parser.add_argument("--ranvier", type=Path, default=BENCH.parent / "build/release/ranvier")
    arguments = parser.parse_args()
    warnings.filterwarnings("ignore", module="sklearn")
    comparisons[arguments.comparison](arguments.ranvier, arguments.tables)


if __name__ == "__main__":
    main()
