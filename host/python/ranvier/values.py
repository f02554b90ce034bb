"""The forms that a parameter, weight, delay, rate or current can have, beside a number and an array."""

from dataclasses import dataclass
from typing import TypeAlias

from numpy.typing import ArrayLike

from ranvier._pickling import Versioned


@dataclass(frozen=True)
class Uniform(Versioned):
    """Drawn for each neuron or connection, from `low` to `high`."""

    low: float
    high: float


@dataclass(frozen=True)
class Normal(Versioned):
    """Drawn for each neuron or connection, and drawn again if outside `min` and `max`."""

    mean: float
    sd: float
    min: float | None = None
    max: float | None = None


@dataclass(frozen=True)
class Spread(Versioned):
    """For delays: the connections take each step from `low` to `high` in turn."""

    low: float
    high: float


@dataclass(frozen=True)
class Series(Versioned):
    """For rates and currents: each value holds from its time on, and 0 before the first."""

    times: ArrayLike
    values: ArrayLike


Value: TypeAlias = ArrayLike | Uniform | Normal | Spread | Series
