#!/usr/bin/env python3
"""Draws a synthetic fly brain, and writes it as the two tables of Shiu et al. (2024) in CSV.

It has the size, the spread of degrees and the synapse counts of FlyWire's release 783, but none of its circuits, so its
activity says nothing about a fly's.
"""

import argparse
from dataclasses import dataclass
from pathlib import Path
from statistics import NormalDist

import numpy as np
from numpy.typing import NDArray

Integers = NDArray[np.int64]
Reals = NDArray[np.float64]
Texts = NDArray[np.bytes_]

NEURONS, WITH_OUTPUTS, WITH_INPUTS = 138_639, 138_005, 137_090
PAIRS, INHIBITORY_PAIRS = 15_091_983, 6_032_681
MOST_OUTPUTS, MOST_INPUTS, MOST_SYNAPSES = 9_783, 10_356, 2_405
PAIRS_BY_SYNAPSES = [7_496_016, 2_679_736, 1_379_004, 836_714, 558_356, 393_867]  # with 1 to 6
FIRST_ID, LAST_ID = 720575940596125868, 720575940661339777


@dataclass
class Brain:
    ids: Integers  # of each neuron, ascending
    signs: Integers  # of each neuron
    pre: Integers  # of each pair, as an index
    post: Integers
    synapses: Integers


def log_normal_ranks(count: int, sigma: float) -> Reals:
    """The quantiles of a log-normal distribution with a median of 1, from the largest down."""
    quantile = NormalDist(sigma=sigma).inv_cdf
    return np.exp([quantile(1 - (rank + 0.5) / count) for rank in range(count)])


def with_hubs(values: Reals, largest: float, scale: float) -> Reals:
    ranks = np.arange(1, round(100 * scale) + 1)
    values[: len(ranks)] = np.maximum(values[: len(ranks)], largest * np.sqrt(min(scale, 1) / ranks))
    return values


def out_degrees(scale: float) -> Integers:
    ranks = log_normal_ranks(round(WITH_OUTPUTS * scale), 0.8)
    degrees = np.rint(with_hubs(79 * ranks, MOST_OUTPUTS, scale)).astype(np.int64)
    missing = round(PAIRS * scale) - int(degrees.sum())
    degrees[1 : 1 + abs(missing)] += np.sign(missing)
    return degrees


def draw_pairs(random: np.random.Generator, degrees: Integers, propensities: Reals) -> Integers:
    """Distinct pairs of different neurons, as pre * neurons + post, in ascending order."""
    neurons = len(degrees)
    missing = degrees.copy()
    rounds: list[Integers] = []
    while missing.any():
        pre = np.repeat(np.arange(neurons), missing)
        post = np.repeat(np.arange(neurons), random.multinomial(len(pre), propensities / propensities.sum()))
        random.shuffle(post)
        pairs = np.unique((pre * neurons + post)[pre != post])
        for earlier in rounds:
            pairs = pairs[earlier.take(np.searchsorted(earlier, pairs), mode="clip") != pairs]
        missing -= np.bincount(pairs // neurons, minlength=neurons)
        if len(pairs):
            rounds.append(pairs)
    return np.sort(np.concatenate(rounds))


def draw_synapses(random: np.random.Generator, pairs: int) -> Integers:
    counts = np.arange(1, MOST_SYNAPSES + 1)
    tail = (counts[len(PAIRS_BY_SYNAPSES) :] + 3.64) ** -3
    shares = np.concatenate([PAIRS_BY_SYNAPSES, tail / tail.sum() * (PAIRS - sum(PAIRS_BY_SYNAPSES))])
    return random.choice(counts, pairs, p=shares / PAIRS)


def draw(seed: int = 1, scale: float = 1) -> Brain:
    """`scale` multiplies the neurons and the pairs."""
    random = np.random.default_rng(seed)
    neurons, with_inputs = round(NEURONS * scale), round(WITH_INPUTS * scale)
    ranked = out_degrees(scale)
    degrees = random.permutation(np.pad(ranked, (0, neurons - len(ranked))))

    without_inputs = random.choice(np.flatnonzero(degrees), neurons - with_inputs, replace=False)
    ranks = log_normal_ranks(with_inputs, 1.02)
    propensities = np.zeros(neurons)
    propensities[random.permutation(np.setdiff1d(np.arange(neurons), without_inputs))] = with_hubs(
        ranks * degrees.sum() / ranks.sum(), MOST_INPUTS, scale
    )
    pre, post = np.divmod(draw_pairs(random, degrees, propensities), neurons)

    order = random.permutation(neurons)
    signs = np.ones(neurons, np.int64)
    signs[order[: np.searchsorted(np.cumsum(degrees[order]), INHIBITORY_PAIRS * scale) + 1]] = -1
    ids = FIRST_ID + np.sort(random.choice(LAST_ID - FIRST_ID + 1, neurons, replace=False))
    return Brain(ids, signs, pre, post, draw_synapses(random, len(pre)))


def texts_of(numbers: Integers) -> Texts:
    return np.array([b"%d," % number for number in numbers.tolist()])


def write_table(path: Path, columns: dict[str, tuple[Texts, Integers]]) -> None:
    """A column is some texts that end in a comma, and for each row the index of one."""
    rows, piece = len(next(iter(columns.values()))[1]), 1 << 14
    with path.open("wb") as file:
        file.write(",".join(columns).encode() + b"\n")
        for first in range(0, rows, piece):
            cells = [texts[chosen[first : first + piece]] for texts, chosen in columns.values()]
            cells[-1] = np.strings.add(np.strings.rstrip(cells[-1], b","), b"\n")
            padded = np.hstack([cell.view(np.uint8).reshape(len(cell), -1) for cell in cells])
            file.write(padded.tobytes().translate(None, b"\0"))


def write(brain: Brain, folder: Path, plain: bool = False) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "Completeness.csv").write_text(",Completed\n" + "".join(f"{name},True\n" for name in brain.ids))
    ids, indices = texts_of(brain.ids), texts_of(np.arange(len(brain.ids)))
    counts = texts_of(np.r_[0 : MOST_SYNAPSES + 1, -MOST_SYNAPSES:0])  # a negative index finds its own text
    weights = (counts, brain.signs[brain.pre] * brain.synapses)
    columns = {
        "Presynaptic_ID": (ids, brain.pre),
        "Postsynaptic_ID": (ids, brain.post),
        "Presynaptic_Index": (indices, brain.pre),
        "Postsynaptic_Index": (indices, brain.post),
        "Connectivity": (counts, brain.synapses),
        "Excitatory": (texts_of(brain.signs), brain.pre),
        "Excitatory x Connectivity": weights,
    }
    if plain:
        columns = {"pre": (ids, brain.pre), "post": (ids, brain.post), "weight": weights}
    write_table(folder / "Connectivity.csv", columns)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="where Connectivity.csv and Completeness.csv go")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--scale", type=float, default=1, help="of the neurons and pairs, from 0.02 to 10")
    parser.add_argument("--plain", action="store_true", help="only the columns pre, post and weight")
    arguments = parser.parse_args()
    if not 0.02 <= arguments.scale <= 10:
        parser.error("--scale must be from 0.02 to 10")
    brain = draw(arguments.seed, arguments.scale)
    write(brain, arguments.folder, arguments.plain)
    print(
        f"{len(brain.ids):,} neurons, {len(brain.pre):,} pairs, {brain.synapses.sum():,} synapses; "
        f"{np.mean(brain.signs[brain.pre] < 0):.1%} of the pairs inhibit; "
        f"at most {np.bincount(brain.pre).max():,} targets and {np.bincount(brain.post).max():,} sources"
    )


if __name__ == "__main__":
    main()
