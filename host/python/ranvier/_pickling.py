"""Gives pickles a format, so that a later version can tell what it has been given."""

from typing import Any

from ranvier import _core
from ranvier.errors import InputError

FORMAT = 1
KEY = "_ranvier_format"


def with_format(state: dict[str, Any]) -> dict[str, Any]:
    return {**state, KEY: FORMAT}


def without_format(state: dict[str, Any]) -> dict[str, Any]:
    if state.get(KEY) != FORMAT:
        raise InputError(f"this pickle has format {state.get(KEY)}, but ranvier {_core.version()} reads {FORMAT}")
    return {key: value for key, value in state.items() if key != KEY}


class Versioned:
    def __getstate__(self) -> dict[str, Any]:
        return with_format(vars(self))

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(without_format(state))
