"""Sorts the arguments of a projection, pathway or stimulus into keys of a model file and columns."""

import os
from collections.abc import Iterable
from typing import Any

import numpy as np

from ranvier._arguments import existing, keywords
from ranvier._tables import Columns, Scope, connection_columns, from_table, is_graph, is_matrix, require_columns
from ranvier.errors import InputError

RULES = ("all_to_all", "one_to_one", "probability", "in_degree", "out_degree", "count")


def is_path(source: object) -> bool:
    return isinstance(source, str | os.PathLike)


def chosen_neurons(neurons: Any) -> Any:
    """A path stands for a file of them, and a text for a name or a query."""
    return {"file": existing(neurons)} if isinstance(neurons, os.PathLike) else neurons


def refuse_file_keys(keys: dict[str, Any]) -> None:
    """A call has arguments of its own for these."""
    if found := keys.keys() & {"from", "to", "file"}:
        raise TypeError(f"unexpected keyword argument {min(found)!r}")


def refuse_others(source: str, keys: dict[str, Any], others: Iterable[str]) -> None:
    for key in others:
        if keys.get(key) is not None and keys[key] is not False:
            raise InputError(f"{key} and {source} exclude each other")


def projection_keys(source: Any, keys: dict[str, Any], scope: Scope, strict: bool) -> tuple[Columns, Columns | None]:
    """With `strict`, a table needs a weight and a delay, since a misspelt heading would otherwise pass unseen."""
    if source is None or is_path(source):
        if np.ndim(keys["weight"]) > 0 or np.ndim(keys["delay"]) > 0:
            raise InputError("arrays of weights or delays go with pre and post; give a matrix as the third argument")
        return keywords(**keys, file=None if source is None else existing(source)), None
    refuse_others("listed connections", keys, RULES)
    arrays = {key: keys.pop(key) for key in ("weight", "delay") if np.ndim(keys[key]) > 0}
    columns = connection_columns(source, scope, ("weight", "delay"), arrays)
    for key in ("weight", "delay"):
        if key in arrays or len(columns["pre"]) == 0:
            continue
        if key in columns and keys[key] is not None:
            raise InputError(f"{key} is given, but the connections have their own")
        if key not in columns and keys[key] is None and strict and not is_matrix(source) and not is_graph(source):
            raise InputError(f"the table has no column {key!r}; add one, or give {key}")
    return keywords(**keys), columns


def dynamic_columns(source: Any, scope: Scope) -> Columns:
    if is_matrix(source):
        raise TypeError("dynamic connections need a table with the columns pre, post, delay and weight")
    return require_columns(connection_columns(source, scope, ("weight", "delay")), "weight", "delay")


def pathway_keys(
    pairs: Any, connections: Any, keys: dict[str, Any], scope: Scope
) -> tuple[Columns, Columns | None, Columns | None]:
    permitted = preloaded = None
    if is_path(pairs):
        keys["file"] = existing(pairs)
    elif pairs is not None:
        refuse_others("pairs", keys, RULES)
        permitted = connection_columns(pairs, scope, ())
    if is_path(connections):
        keys["connections"] = existing(connections)
    elif connections is not None:
        preloaded = dynamic_columns(connections, scope)
    return keywords(**keys), permitted, preloaded


def stimulus_keys(spikes: Any, keys: dict[str, Any], scope: Scope) -> tuple[Columns, Columns | None]:
    sources = ("rate", "times", "current", "pick")
    if spikes is None:
        if all(keys[key] is None for key in sources):
            raise InputError("a stimulus needs one of rate, times, spikes, pick and current")
        return keywords(**keys), None
    refuse_others("spikes", keys, sources)
    if is_path(spikes):
        return keywords(**keys, file=existing(spikes)), None
    return keywords(**keys | {"times": []}), require_columns(from_table(spikes, scope, ("time",)), "time")
