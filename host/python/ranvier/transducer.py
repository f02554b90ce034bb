"""The finite state transducer that a recogniser's spiking shows."""

from dataclasses import dataclass, field
from typing import Any, Self

from ranvier._pickling import Versioned
from ranvier.errors import InputError


@dataclass(frozen=True)
class Transducer(Versioned):
    """The first state is "start", and each other is "h" and the shortest word that leads to it. A notebook draws it."""

    pattern: str
    alphabet: str
    states: tuple[str, ...]
    spiking: frozenset[str] = field(repr=False)
    """The states in which the output fires."""
    transitions: dict[tuple[str, str], str] = field(repr=False)
    """The next state, by state and letter."""
    marks: dict[str, list[list[str]]] = field(repr=False)
    """The sets of interneurons that keep firing in each state, the commonest first."""
    equivalent: bool
    """To the pattern's own automaton."""
    counterexample: str | None
    """A shortest word at whose end the two disagree."""
    fidelity: float
    """How often it gives the network's output on a fresh hard stream."""
    state_fidelity: float = field(repr=False)
    uses_letters: bool = field(repr=False)
    unseen_transitions: int = field(repr=False)
    svg: str = field(repr=False)
    """The state diagram."""

    def trace(self, letters: str) -> list[str]:
        """The state after each letter."""
        if unknown := set(letters) - set(self.alphabet):
            raise InputError(f"{min(unknown)!r} is not in the alphabet {self.alphabet}")
        state = self.states[0]
        return [state := self.transitions[state, letter] for letter in letters]

    def _repr_svg_(self) -> str:
        return self.svg

    @classmethod
    def _of(cls, document: dict[str, Any], svg: str) -> Self:
        same = ("pattern", "equivalent", "fidelity", "state_fidelity", "uses_letters", "unseen_transitions")
        return cls(
            alphabet="".join(document["Sigma"]),
            states=tuple(document["Q"]),
            spiking=frozenset(document["F"]),
            transitions={(arc["from"], arc["letter"]): arc["to"] for arc in document["sigma"]},
            marks={mark["state"]: mark["interneurons"] for mark in document["marks"]},
            counterexample=document["counterexample"] and document["counterexample"]["word"],
            svg=svg,
            **{key: document[key] for key in same},
        )
