"""Takes the columns out of tables, matrices and graphs. The extension looks up the neurons that they name."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from numbers import Integral
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from ranvier._arguments import column, labels_of, numbers, refuse_other_order, refuse_units
from ranvier._records import Records
from ranvier.errors import InputError
from ranvier.parts import Population

Columns: TypeAlias = dict[str, Any]

POPULATION_HEADINGS = {"pre": "from", "post": "to", "neuron": "population"}


@dataclass(frozen=True)
class Scope:
    """The populations that each column of neurons is about."""

    groups: Mapping[str, Sequence[Population]]

    def shape(self) -> tuple[int, ...]:
        return tuple(sum(map(len, group)) for group in self.groups.values())


def is_graph(source: object) -> bool:
    return hasattr(source, "is_directed") and hasattr(source, "edges")


def is_matrix(source: object) -> bool:
    return hasattr(source, "tocoo") or (isinstance(source, np.ndarray) and source.dtype.names is None)


def neurons(name: str, values: object) -> NDArray[np.int64] | list[int | str]:
    array = column(name, values)
    kind = array.dtype.kind
    if array.size == 0:
        return []
    if kind == "f":
        exact = np.abs(array) < 2.0 ** (np.finfo(array.dtype).nmant + 1)
        if not (whole := exact & (array == np.floor(array))).all():
            raise InputError(f"{name}, row {whole.argmin()}: {array[whole.argmin()]} is no exact whole number")
    elif kind in "OUT" or (array.dtype == np.uint64 and array.max() >= 2**63):
        listed: Any = array.tolist()
        return list(listed)
    elif kind not in "iu":
        raise TypeError(f"{name} must hold indices or names, but its dtype is {array.dtype}")
    return np.ascontiguousarray(array, np.int64)


def headings_of(table: Any) -> list[Any]:
    if isinstance(table, Mapping):
        return list(table)
    if isinstance(table, np.ndarray) and table.dtype.names:
        return list(table.dtype.names)
    for attribute in ("column_names", "columns"):
        if hasattr(table, attribute):
            return list(getattr(table, attribute))
    raise TypeError(f"{type(table).__name__} is no table; give a path, a DataFrame, an Arrow table or a dictionary")


def from_table(table: Any, scope: Scope, numeric: Sequence[str]) -> Columns:
    """As from a file, rows about other populations are left out."""
    table = table.to_dict() if isinstance(table, Records) else table
    wanted = {*scope.groups, *numeric, *(POPULATION_HEADINGS[key] for key in scope.groups), "trial"}
    columns: Columns = {}
    for heading in headings_of(table):
        if (key := str(heading).strip().lower()) in columns:
            raise InputError(f"two columns are called {key!r}")
        if key in wanted:
            columns[key] = column(key, table[heading])
    for key in scope.groups:
        if key not in columns:
            raise InputError(f"there is no column {key!r}; the columns are {headings_of(table)!s:.300}")
    if len({len(values) for values in columns.values()}) > 1:
        lengths = ", ".join(f"{key} has {len(values)}" for key, values in columns.items())
        raise InputError(f"the columns differ in length: {lengths}")
    if len(np.unique(columns.pop("trial", ()))) > 1:
        raise InputError("the rows are of several trials; keep those of one")
    for key, group in scope.groups.items():
        if (heading := POPULATION_HEADINGS[key]) in columns:
            kept = rows_about(columns.pop(heading), heading, group)
            columns = {name: values[kept] for name, values in columns.items()}
    return {key: (neurons if key in scope.groups else numbers)(key, values) for key, values in columns.items()}


def rows_about(names: NDArray[Any], heading: str, group: Sequence[Population]) -> NDArray[Any]:
    if len(group) > 1:
        raise InputError(f"a table with a column {heading!r} serves one population at a time")
    kept: NDArray[Any] = np.asarray(names == group[0].name)
    if len(kept) > 0 and not kept.any():
        raise InputError(f"no row is about population {group[0].name!r}; the first is about {str(names[0])!r}")
    return kept


def entries_of(matrix: Any) -> tuple[NDArray[Any], NDArray[Any], NDArray[Any]]:
    """The rows, columns and values of what is not zero."""
    refuse_units("the matrix", matrix)
    if len(matrix.shape) != 2:
        raise InputError(f"a matrix has two dimensions, but this has the shape {matrix.shape}")
    if isinstance(matrix, np.ndarray):
        rows, columns = matrix.nonzero()  # which leaves out what is masked
        return rows, columns, np.asarray(matrix)[rows, columns]
    entries = matrix.tocoo()
    if matrix.format == "coo" and not matrix.has_canonical_format and matrix.tocsr().nnz < entries.nnz:
        raise InputError("the matrix lists a pair twice; call sum_duplicates(), or give pre and post as arrays")
    kept = slice(None) if entries.data.all() else entries.data != 0
    return entries.row[kept], entries.col[kept], entries.data[kept]


def from_matrix(matrix: Any, scope: Scope, values: Columns, weighs: bool) -> Columns:
    """Rows are sources. `values` may be matrices too."""
    for key, each in {"the matrix": matrix, **values}.items():
        if np.shape(each) != scope.shape():
            raise InputError(f"{key} must have the shape {scope.shape()} of sources by targets, not {np.shape(each)}")
    pre, post, entries = entries_of(matrix)
    if weighs and entries.dtype != bool and "weight" in values:
        raise InputError("weight is given, but the matrix holds weights too")
    columns = {"pre": pre.astype(np.uint32), "post": post.astype(np.uint32), "by_place": True}
    if weighs and entries.dtype != bool:
        columns["weight"] = numbers("the matrix's entries", entries)
    for key, each in values.items():
        refuse_units(key, each)
        if labels_of(each) is not None:
            raise TypeError(f"{key} must be a NumPy or SciPy matrix, since the labels of a DataFrame would be lost")
        chosen = (each.tocsr() if hasattr(each, "tocsr") else np.asanyarray(each))[pre, post] if len(pre) else ()
        columns[key] = numbers(key, np.ravel(chosen))
    return columns


def label_of(node: object) -> int | str:
    return int(node) if isinstance(node, Integral) else str(node)


def edges_of(graph: Any) -> list[tuple[int | str, int | str, Mapping[str, Any]]]:
    """An undirected edge connects both ways."""
    edges = [(label_of(pre), label_of(post), data) for pre, post, data in graph.edges(data=True)]
    return edges if graph.is_directed() else edges + [(post, pre, data) for pre, post, data in edges if pre != post]


def from_graph(graph: Any, numeric: Sequence[str]) -> Columns:
    edges = edges_of(graph)
    table: Columns = {key: np.array([edge[i] for edge in edges], object) for i, key in enumerate(("pre", "post"))}
    for key in numeric:
        lacking = [(pre, post) for pre, post, data in edges if key not in data]
        if not lacking:
            table[key] = [data[key] for _, _, data in edges]
        elif len(lacking) < len(edges):
            raise InputError(f"the edge {lacking[0]} has no {key}, but others have")
    return table


def connection_columns(source: Any, scope: Scope, numeric: Sequence[str], given: Columns | None = None) -> Columns:
    """Of a table, matrix or graph. `numeric` are the columns to take if they are there, and `given` are more."""
    given = given or {}
    if is_matrix(source):
        return from_matrix(source, scope, given, "weight" in numeric)
    pre = source.get("pre") if isinstance(source, Mapping) else source
    refuse_other_order({**(source if isinstance(source, Mapping) else {}), **given}, labels_of(pre))
    columns = from_table(from_graph(source, numeric) if is_graph(source) else source, scope, numeric)
    for key, values in given.items():
        if key in columns:
            raise InputError(f"{key} is given, but the connections have their own")
        columns[key] = numbers(key, values)
        if len(columns[key]) != len(columns["pre"]):
            raise InputError(f"{key} has {len(columns[key])} values for {len(columns['pre'])} connections")
    return columns


def require_columns(columns: Columns, *keys: str) -> Columns:
    for key in keys:
        if key not in columns:
            raise InputError(f"there is no column {key!r}")
    return columns
