"""The bit network: a Delayed Response Network in whole ticks, which answers one pulse with a pattern of bits."""

from collections.abc import Sequence
from typing import NamedTuple

from ranvier import _core
from ranvier._arguments import keywords


class LearntBits(NamedTuple):
    """The best delays for a pattern."""

    bits: int
    """How many are right, from the start."""
    delays: list[int]
    """By layer, receiving unit and sending unit."""
    patterns: list[str]
    """What each output gives."""


class BitCapacity(NamedTuple):
    """The bits that can be learnt, over all patterns."""

    max_delay: int
    minimum_bits: int
    average_bits: float
    maximum_bits: int


def learn_bits(
    pattern: str | Sequence[str], max_delay: int, *, layers: Sequence[int] = (2, 3, 1), seed: int = 1
) -> LearntBits:
    """Finds delays for a pattern such as "0110100", or for one on each output."""
    return LearntBits(*_core.learn_bits(keywords(pattern=pattern, max_delay=max_delay, layers=layers, seed=seed)))


def bit_capacity(max_delay: int, *, layers: Sequence[int] = (2, 3, 1), seed: int = 1) -> list[BitCapacity]:
    """A row for each maximum delay from 1 to `max_delay`."""
    return [BitCapacity(*row) for row in _core.bit_capacity(keywords(max_delay=max_delay, layers=layers, seed=seed))]
