"""Results as a table, JSON lines or CSV on standard output; messages on standard error."""

import csv
import json
import sys
from collections.abc import Mapping, Sequence
from typing import Annotated, Any, Literal, Self

from cyclopts import Parameter

from pointspeak.cells import as_text, csv_cell, printable
from pointspeak.errors import ShapeError

type Format = Literal["table", "json", "csv"]
type Record = Mapping[str, Any]

FormatOption = Annotated[Format, Parameter(help="How to print the results.")]


def report(message: str) -> None:
    """Tell the user something that is not a result."""
    print(*map(printable, message.split("\n")), sep="\n", file=sys.stderr)


def identify(name: str, item: int | str | None) -> dict[str, Any]:
    """The fields that say which object a record is about."""
    return {"file": name} if item is None else {"file": name, "item": item}


class Writer:
    """Prints records; use it in a `with` block, since a table is printed at its end.

    JSON has each whole record. A table and CSV have only `columns`, where `a.b` is key `b` of
    the mapping under `a`. A table leaves out the columns that no record fills.
    """

    def __init__(self, format: Format, columns: Sequence[str]) -> None:
        self.format = format
        self.columns = columns
        self.failures = 0
        self._rows: list[list[str]] = []
        self._csv = csv.writer(sys.stdout, lineterminator="\n")
        self._header_due = format == "csv"

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        # Also after Ctrl-C: what is done is worth having.
        if self._rows:
            _print_table(self.columns, self._rows)

    @property
    def status(self) -> int:
        """The command's exit code."""
        return 1 if self.failures else 0

    def write(self, record: Record) -> None:
        if self.format == "json":
            print(json.dumps(record), flush=True)
            return
        cells = [_lookup(record, column) for column in self.columns]
        if self.format == "table":
            self._rows.append([printable(as_text(cell, digits=3)) for cell in cells])
            return
        if self._header_due:
            self._csv.writerow(map(csv_cell, self.columns))
            self._header_due = False
        self._csv.writerow(map(csv_cell, cells))
        sys.stdout.flush()

    def fail(self, error: ShapeError) -> None:
        """Record an input that could not be done."""
        self.failures += 1
        self.write({**identify(error.name, error.item), "error": error.cause})


def _lookup(record: Record, column: str) -> Any:
    outer, _, inner = column.partition(".")
    if column in record or not inner:
        return record.get(column)
    return record.get(outer, {}).get(inner)


def _print_table(columns: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
    """Align the columns and never wrap, so that a file's name can be copied or searched for."""
    from rich.cells import cell_len, set_cell_size

    aligned = []
    for title, *cells in zip(map(printable, columns), *rows, strict=True):
        if any(cells):
            width = max(map(cell_len, [title, *cells]))
            aligned.append([set_cell_size(cell, width) for cell in [title, *cells]])
    for line in zip(*aligned, strict=True):
        print("  ".join(line).rstrip())
