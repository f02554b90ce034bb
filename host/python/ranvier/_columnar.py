"""Reads Parquet and Feather for the extension, which takes them as CSV and so treats them like any other table."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from ranvier._optional import require

ROWS_IN_PIECE = 16_384
UNNAMED_INDEX = "__index_level_0__"


def batches_of(path: Path) -> Iterator[Any]:
    """The first has no rows, and gives the header."""
    arrow = require("pyarrow", "a Parquet or Feather file")
    with path.open("rb") as file:
        if file.read(4) == b"PAR1":
            reader = require("pyarrow.parquet", "Parquet").ParquetFile(file)
            schema, batches = reader.schema_arrow, reader.iter_batches(ROWS_IN_PIECE)
        else:
            table = require("pyarrow.ipc", "Feather").open_file(file).read_all()
            schema, batches = table.schema, table.to_batches(ROWS_IN_PIECE)
        yield arrow.RecordBatch.from_pylist([], schema)
        yield from (batch for batch in batches if batch.num_rows > 0)


def csv_of(path: Path) -> Iterator[bytes]:
    for number, batch in enumerate(batches_of(path)):
        from pyarrow import BufferOutputStream, csv, types

        # Lists, such as positions, cannot be cells. pandas' index comes first and without a heading, as in its CSV.
        names = batch.schema.names
        kept = [i for i, kind in enumerate(batch.schema.types) if not (types.is_nested(kind) or types.is_binary(kind))]
        kept.sort(key=lambda i: names[i] != UNNAMED_INDEX)
        headings = ["" if names[i] == UNNAMED_INDEX else names[i] for i in kept]
        text = BufferOutputStream()
        csv.write_csv(batch.select(kept).rename_columns(headings), text, csv.WriteOptions(include_header=number == 0))
        yield text.getvalue().to_pybytes()


class CsvPieces:
    def __init__(self, path: Path) -> None:
        self.pieces = csv_of(path)

    def read(self) -> bytes | str:
        """The next piece, which is empty at the end, or a text that says what is wrong."""
        try:
            return next(self.pieces, b"")
        except ModuleNotFoundError as error:
            return str(error)
        except (OSError, ValueError, NotImplementedError) as error:
            return f"cannot be read as Parquet or Feather: {error}"
