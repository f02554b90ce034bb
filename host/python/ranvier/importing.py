"""What `ranvier import` does, for files and for what is in memory."""

import csv
import os
import re
import tempfile
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal, Unpack

from ranvier import _core
from ranvier._arguments import FilePath, Hardware, column, existing, keywords
from ranvier._optional import require
from ranvier._tables import edges_of, entries_of, headings_of, is_graph, is_matrix, label_of
from ranvier.errors import InputError
from ranvier.network import Network


@dataclass(frozen=True)
class Connectome:
    """A network that runs as it is, what was counted in its source, and every choice that was made for it."""

    network: Network
    source_format: str
    neurons: int
    rows: int
    pairs: int
    weight_sum: float
    most_targets: str
    delays_raised: int
    assumptions: list[str]


def import_connectome(
    source: Any,
    *,
    pre: str | None = None,
    post: str | None = None,
    weight: str | None = None,
    nodes: Any = None,
    node_id: str | None = None,
    transmitter: str | None = None,
    inhibitory: Sequence[str] | None = None,
    gap_junctions: Literal["listed", "mirror", "drop"] = "listed",
    format: Literal["auto", "edges", "matrix"] = "auto",
    rows: Literal["auto", "sources", "targets"] = "auto",
    delay_column: str | None = None,
    length_column: str | None = None,
    speed: float | None = None,
    delay: float | None = None,
    dt: float | None = None,
    preset: Literal["auto", "noise", "fly"] = "auto",
    seed: int = 1,
    out: FilePath | None = None,
    force: bool = False,
    **hardware: Unpack[Hardware],
) -> Connectome:
    """Makes a model of a published connectome. The keywords are the options of `ranvier import`.

    `source` is any file that the command takes, Parquet and Feather among them, or a DataFrame, an Arrow table, a
    dictionary of columns, a NumPy or SciPy matrix with a row for each source, or a NetworkX graph.
    `nodes` is a table of cells, or a list of such tables. With `out`, the model is written to that folder too.
    """
    tables = [] if nodes is None else list(nodes) if isinstance(nodes, list | tuple) else [nodes]
    if is_matrix(source):
        if rows not in ("auto", "sources", "targets"):
            raise InputError(f"rows must be one of auto, sources, targets, but is {rows!r}")
        source, cells = matrix_as_tables(source, transposed=rows == "targets")
        tables, rows, format = [cells, *tables], "auto", "auto"
    elif is_graph(source):
        source, cells = graph_as_tables(source, node_id or "root_id")  # the heading that wins over any attribute
        pre, post = pre or "pre", post or "post"
        tables = [cells, *tables]
    options = keywords(hardware, pre=pre, post=post, weight=weight, node_id=node_id, transmitter=transmitter)
    options |= keywords(inhibitory=inhibitory, gap_junctions=gap_junctions, format=format, rows=rows, preset=preset)
    options |= keywords(delay_column=delay_column, length_column=length_column, speed=speed, delay=delay, dt=dt)
    options |= keywords(seed=seed, out=out, force=force)
    with tempfile.TemporaryDirectory() as scratch:
        files = [as_file(table, Path(scratch, f"nodes {i + 1}")) for i, table in enumerate(tables)]
        file = as_file(source, Path(scratch, "the table"))
        try:
            values = _core.import_file(file, options | keywords(nodes=files or None))
        except InputError as error:
            raise InputError(with_keywords(str(error).replace(scratch + os.sep, ""))) from None
    return Connectome(Network._of(values.pop("network")), **values)


def with_keywords(message: str) -> str:
    """The command's options, such as --node-id, as they are called here."""
    return re.sub(r"(?<!\S)--[a-z][a-z-]+", lambda found: f"`{found[0][2:].replace('-', '_')}`", message)


def matrix_as_tables(matrix: Any, transposed: bool) -> tuple[dict[str, Any], dict[str, Any]]:
    pre, post, weights = entries_of(matrix.T if transposed else matrix)
    if matrix.shape[0] != matrix.shape[1]:
        raise InputError(f"a connectome's matrix must be square, but its shape is {matrix.shape}")
    edges = {"pre": pre, "post": post, "weight": weights.astype(int) if weights.dtype == bool else weights}
    return edges, {"id": range(matrix.shape[0])}


def graph_as_tables(graph: Any, node_id: str) -> tuple[dict[str, Any], dict[str, Any]]:
    edges = edges_of(graph)
    ends = {"pre": [edge[0] for edge in edges], "post": [edge[1] for edge in edges]}
    ids = {node_id: [label_of(node) for node in graph]}
    attributes = [data for _, data in graph.nodes(data=True)]
    return with_attributes(ends, [edge[2] for edge in edges]), with_attributes(ids, attributes)


def with_attributes(table: dict[str, list[Any]], rows: Sequence[Mapping[Any, Any]]) -> dict[str, Any]:
    keys = dict.fromkeys(key for row in rows for key in row if key not in table)
    return table | {key: [row.get(key, "") for row in rows] for key in keys}


def as_file(table: Any, path: Path) -> Path:
    """Tables in memory take the way of files, so that the same code recognises their columns."""
    if isinstance(table, str | os.PathLike):
        return existing(table)
    if hasattr(table, "column_names"):
        require("pyarrow.parquet", "an Arrow table").write_table(table, path, compression="none")
    elif hasattr(table, "to_csv"):
        table.to_csv(path, index=index_names_cells(table))
    else:
        write_csv({heading: table[heading] for heading in headings_of(table)}, path)
    return path


def index_names_cells(frame: Any) -> bool:
    """Whole numbers without a name only count the rows, unless the headings are such ids too."""
    return frame.index.name is not None or frame.index.dtype.kind not in "iu" or any(str(x).isdigit() for x in frame)


def write_csv(table: Mapping[Any, Iterable[Any]], path: Path) -> None:
    columns: list[Any] = [x if isinstance(x, list) else column(str(key), x).tolist() for key, x in table.items()]
    if len(set(map(len, columns))) > 1:
        raise InputError(f"the columns differ in length: {dict(zip(table, map(len, columns), strict=True))}")
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file, quoting=csv.QUOTE_NONNUMERIC)
        writer.writerow(table)
        writer.writerows(zip(*columns, strict=True))
