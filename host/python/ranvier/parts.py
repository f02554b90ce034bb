"""Handles for the parts of a network. They describe it, and do not change it."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from operator import index as as_index
from typing import TypeAlias, TypeVar

from ranvier._pickling import Versioned
from ranvier.errors import InputError


@dataclass(frozen=True)
class Population(Versioned):
    """A group of neurons of one model. Wherever one is asked for, its name serves too."""

    name: str
    index: int
    size: int
    model: str
    names: tuple[str, ...] = field(repr=False, compare=False)
    """Of the neurons, or empty."""
    annotations: Mapping[str, Sequence[str]] = field(repr=False, compare=False)

    def __len__(self) -> int:
        return self.size

    @property
    def labels(self) -> Sequence[str | int]:
        """What each neuron is called: its name, or else its index."""
        return self.names or range(self.size)


@dataclass(frozen=True)
class Projection(Versioned):
    """Hardwired connections. Wherever one is asked for, its index serves too."""

    index: int
    sources: tuple[str, ...]
    targets: tuple[str, ...]
    plastic: bool


@dataclass(frozen=True)
class Pathway(Versioned):
    """Where the Hebbian rule may make connections. Wherever one is asked for, its index serves too."""

    index: int
    source: str
    target: str


OnePopulation: TypeAlias = Population | str
Group: TypeAlias = OnePopulation | Iterable[OnePopulation]
Part = TypeVar("Part", Projection, Pathway)


def name_of(population: OnePopulation) -> str:
    if isinstance(population, Population):
        return population.name
    if not isinstance(population, str):
        raise TypeError(f"a population is given by its handle or name, not by {population!r:.60}")
    return population


def find_population(populations: Iterable[Population], wanted: OnePopulation) -> Population:
    name = name_of(wanted)
    known = {population.name: population for population in populations}
    if name not in known:
        raise InputError(f"there is no population {name!r}, only {list(known)!s:.300}")
    return known[name]


def find_part(kind: type[Part], parts: Sequence[Part], wanted: Part | int) -> Part:
    word = kind.__name__.lower()
    if not isinstance(wanted, kind) and not hasattr(wanted, "__index__"):
        raise TypeError(f"a {word} is given by its handle or index, not by {wanted!r:.100}")
    index = wanted.index if isinstance(wanted, Projection | Pathway) else as_index(wanted)
    if not 0 <= index < len(parts):
        raise InputError(f"there is no {word} {index}: the network has {len(parts)}")
    if isinstance(wanted, kind) and wanted != parts[index]:
        raise InputError(f"{wanted} is of another network")
    return parts[index]
