"""Evolves recognisers."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, NamedTuple, Unpack

from ranvier import _core
from ranvier._arguments import FilePath, Hardware, keywords
from ranvier._pickling import Versioned
from ranvier._plots import axes_for
from ranvier._progress import Progress, ProgressChoice
from ranvier.errors import InputError
from ranvier.recogniser import CONDITIONS, Recogniser, Score, as_json, json_of

if TYPE_CHECKING:
    from matplotlib.axes import Axes


class Generation(NamedTuple):
    """A row of `history.csv`."""

    attempt: int
    phase: str
    interneurons: int
    connections: int
    letters: int
    errors: int
    cost: float
    network_steps: int


@dataclass(frozen=True)
class EvolvedRun(Versioned):
    """One independent search."""

    recogniser: Recogniser
    outcome: str
    """Either "perfect" or "failed"."""
    network_steps: int
    scores: list[Score] = field(repr=False)
    """On streams that the search never saw. The first is hard and noisy."""
    history: list[Generation] = field(repr=False)


@dataclass(frozen=True)
class Evolution(Versioned):
    """The runs of a batch, pattern by pattern."""

    runs: list[EvolvedRun] = field(repr=False)
    champions: list[EvolvedRun]
    """For each pattern, the perfect run with the fewest connections, or else the run with the fewest errors."""
    device: str
    seconds: float

    @property
    def best(self) -> Recogniser:
        """The first pattern's champion."""
        return self.champions[0].recogniser

    @property
    def perfect(self) -> int:
        """How many runs ended with a perfect recogniser."""
        return sum(run.outcome == "perfect" for run in self.runs)

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """Draws each run's errors over its generations."""
        ax = axes_for(ax, "generation", "wrong answers of the best network (%)")
        for run in self.runs:
            ax.plot([100 * each.errors / max(each.letters, 1) for each in run.history], linewidth=1)
        return ax


def evolve(
    pattern: str | Sequence[str],
    *,
    runs: int = 1,
    neurons: int | None = None,
    max_delay: float | None = None,
    extend: Recogniser | None = None,
    prune: bool = True,
    max_steps: float = 2e10,
    alphabet: str | None = None,
    noise: float | None = None,
    signal: float | None = None,
    silence: float | Sequence[float] | None = None,
    seed: int = 1,
    out: FilePath | None = None,
    force: bool = False,
    checkpoint: FilePath | None = None,
    checkpoint_every: float | None = None,
    resume: bool = False,
    progress: ProgressChoice = None,
    **hardware: Unpack[Hardware],
) -> Evolution:
    """Searches `runs` times for a recogniser of each pattern. The keywords are the options of `ranvier evolve`.

    A search can fail, so look at `perfect`. With `out`, that folder gets the command's files, and after Ctrl-C those
    hold the best so far. A checkpoint goes there too, or else to the file `checkpoint`: at Ctrl-C, and every
    `checkpoint_every` seconds. `resume` goes on from it.
    """
    if out is not None and checkpoint is not None:
        raise InputError("out and checkpoint exclude each other: the folder keeps its own checkpoint")
    frozen = None if extend is None else json_of(extend)
    inherited = {key: json.loads(frozen)[key] for key in CONDITIONS if key != "alphabet"} if frozen else {}
    conditions = as_json(inherited | keywords(alphabet=alphabet, noise=noise, signal=signal, silence=silence))
    options = keywords(hardware, pattern=pattern, runs=runs, neurons=neurons, max_delay=max_delay, extend=frozen)
    options |= keywords(prune=prune, max_steps=max_steps, conditions=conditions, seed=seed, out=out, force=force)
    options |= keywords(checkpoint=checkpoint, checkpoint_every=checkpoint_every, resume=resume)
    with Progress("evolving", progress) as shown:
        result = json.loads(_core.evolve(options, shown))
    done = [_run_of(each) for each in result["runs"]]
    champions = [run for run, each in zip(done, result["runs"], strict=True) if each["champion"]]
    return Evolution(done, champions, result["device"], result["seconds"])


def _run_of(described: dict[str, Any]) -> EvolvedRun:
    return EvolvedRun(
        Recogniser(described["recogniser"]),
        described["outcome"],
        described["network_steps"],
        [Score(**score) for score in described["scores"]],
        [Generation(*generation) for generation in described["history"]],
    )
