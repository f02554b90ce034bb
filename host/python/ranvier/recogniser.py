"""Small spiking networks whose output fires when the latest letters of a stream match a pattern."""

import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self, Unpack

import numpy as np
from numpy.typing import NDArray

from ranvier import _core
from ranvier._arguments import FilePath, Hardware, existing, keywords, plain
from ranvier._pickling import Versioned
from ranvier.errors import InputError
from ranvier.network import Network
from ranvier.spikes import Spikes
from ranvier.transducer import Transducer

CONDITIONS = ("alphabet", "dt", "signal", "silence", "noise", "neuron")


def as_json(document: Mapping[str, Any]) -> str:
    simple = plain("", document)
    if isinstance(simple.get("silence"), int | float):
        simple["silence"] = [simple["silence"]] * 2
    try:
        return json.dumps(simple, allow_nan=False)
    except ValueError:
        raise InputError("a recogniser's numbers must be finite") from None


@dataclass(frozen=True)
class Score(Versioned):
    """The answers on a fresh random stream. A hard one is full of matches and near misses."""

    stream: str
    noise: float
    letters: int
    matches: int
    misses: int
    false_alarms: int
    precision: float
    recall: float


@dataclass(frozen=True, eq=False)
class Hearing(Versioned):
    """A recogniser's answer to each letter."""

    letters: str
    times: NDArray[np.float64] = field(repr=False)
    """When each letter began."""
    fired: NDArray[np.bool_]
    matches: NDArray[np.bool_] = field(repr=False)
    """The right answers."""
    spikes: Spikes
    """Of the populations "letters" and "neurons"."""


class Recogniser:
    """A recogniser, from a dictionary with the keys of its file. It never changes, and a notebook draws it."""

    def __init__(self, document: Mapping[str, Any]) -> None:
        if not isinstance(document, Mapping):
            raise TypeError(
                f"a Recogniser is made of a dictionary, or by Recogniser.load(path), not of {document!r:.60}"
            )
        self._json = _core.complete_recogniser(as_json(document))

    @classmethod
    def load(cls, path: FilePath) -> Self:
        """Reads a file such as the `best.json` of `ranvier evolve`."""
        return cls(json.loads(_core.read_recogniser(existing(path))))

    def save(self, path: FilePath) -> None:
        """Writes a file that the commands take."""
        _core.write_recogniser(self._json, Path(path))

    def to_dict(self) -> dict[str, Any]:
        """The contents of its file. To change a recogniser, change these and make a new one of them."""
        return dict(json.loads(self._json))

    @property
    def pattern(self) -> str:
        """A word or a regular expression."""
        return str(self.to_dict()["pattern"])

    @property
    def neurons(self) -> list[str]:
        """Their names, with the output's."""
        return list(self.to_dict()["neurons"])

    @property
    def connections(self) -> list[dict[str, Any]]:
        """Each has `from`, which is a letter or a neuron, `to`, `weight` and `delay`."""
        return list(self.to_dict()["connections"])

    @property
    def svg(self) -> str:
        """A picture of the network."""
        return _core.draw_recogniser(self._json)

    def recognise(self, letters: str, *, seed: int = 1, **hardware: Unpack[Hardware]) -> Hearing:
        """Plays letters to it in the simulator. The seed draws the silences and the noise."""
        heard, windows, spikes = _core.recognise(self._json, letters, keywords(hardware, seed=seed))
        times, fired, matches = map(np.array, zip(*windows, strict=True))
        layout = tuple(self.to_network(heard[0]).populations.values())
        return Hearing(heard, times, fired, matches, Spikes(spikes, layout))

    def score(
        self,
        letters: int = 100_000,
        *,
        hard: bool = True,
        noise: float | None = None,
        seed: int = 1,
        **hardware: Unpack[Hardware],
    ) -> Score:
        """Counts its errors on at least so many random letters, with its own noise or with `noise` mV."""
        noise = self.to_dict()["noise"] if noise is None else noise
        options = keywords(hardware, letters=letters, hard=hard, noise=noise, seed=seed)
        return Score(**json.loads(_core.score(self._json, options)))

    def transducer(
        self, *, seed: int = 1, out: FilePath | None = None, force: bool = False, **hardware: Unpack[Hardware]
    ) -> Transducer:
        """Reads its states from its spiking. With `out`, that folder gets the files of `ranvier transducer`."""
        text, svg = _core.transducer(self._json, keywords(hardware, seed=seed, out=out, force=force))
        return Transducer._of(json.loads(text), svg)

    def to_network(self, letters: str, *, seed: int = 1) -> Network:
        """The recogniser and these letters as a network, with the populations "letters" and "neurons"."""
        return Network._of(_core.recogniser_network(self._json, letters, keywords(seed=seed)))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Recogniser) and self._json == other._json

    def __hash__(self) -> int:
        return hash(self._json)

    def __repr__(self) -> str:
        return f"<Recogniser of {self.pattern}: {len(self.neurons)} neurons, {len(self.connections)} connections>"

    def __reduce__(self) -> tuple[type[Self], tuple[dict[str, Any]]]:
        """A pickle holds the file's contents, and so its format."""
        return type(self), (self.to_dict(),)

    def _repr_svg_(self) -> str:
        return self.svg


def compose(
    expression: str,
    *,
    alphabet: str | None = None,
    noise: float | None = None,
    signal: float | None = None,
    silence: float | Sequence[float] | None = None,
) -> Recogniser:
    """Wires a recogniser of a regular expression, with no search. Under other than the usual times, `score` it."""
    conditions = as_json({"alphabet": alphabet, "noise": noise, "signal": signal, "silence": silence})
    return Recogniser(json.loads(_core.compose(expression, conditions)))


def unite(parts: Iterable[Recogniser]) -> Recogniser:
    """A recogniser that fires when any of the parts does. They must have the same letters, times and neuron."""
    return Recogniser(json.loads(_core.unite([json_of(part) for part in parts])))


def json_of(recogniser: Recogniser) -> str:
    if not isinstance(recogniser, Recogniser):
        raise TypeError(f"a Recogniser is needed, such as Recogniser.load(path), not {recogniser!r:.60}")
    return recogniser._json
