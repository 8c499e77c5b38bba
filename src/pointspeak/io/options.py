"""What a user can say about how to read a file."""

from collections.abc import Sequence
from dataclasses import dataclass

from pointspeak.errors import UsageError

type Column = str | int
type Columns = str | Sequence[Column]


@dataclass(frozen=True, slots=True)
class ReadOptions:
    """Choices that a file cannot make for itself.

    Attributes:
        columns: Where x, y and z are in a text table or an array, optionally followed by red,
            green and blue: names, or positions counted from 1, as `"4,5,6"` or `(4, 5, 6)`.
            A single name picks one array of an NPZ or HDF5 file.
        split_by: A field or column. Each of its values becomes an object.
    """

    columns: Columns | None = None
    split_by: Column | None = None

    def __post_init__(self) -> None:
        if self.columns is not None:
            object.__setattr__(self, "columns", _parse_columns(self.columns))
        if self.split_by is not None:
            object.__setattr__(self, "split_by", _parse_column(self.split_by))

    @property
    def array_name(self) -> str | None:
        return str(self.columns[0]) if self.columns and len(self.columns) == 1 else None

    @property
    def chosen_columns(self) -> tuple[Column, ...]:
        return tuple(self.columns) if self.columns and len(self.columns) > 1 else ()


def _parse_columns(columns: Columns) -> tuple[Column, ...]:
    if isinstance(columns, str):
        columns = columns.split(",") if "," in columns else columns.split()
    parsed = tuple(map(_parse_column, columns))
    names_an_array = len(parsed) == 1 and isinstance(parsed[0], str)
    if not names_an_array and (len(parsed) not in (3, 6) or len(set(parsed)) < len(parsed)):
        raise UsageError(
            "--columns takes three different columns for x, y and z, such as 4,5,6 or "
            "east,north,height, and optionally three more for red, green and blue"
        )
    return parsed


def _parse_column(column: Column) -> Column:
    text = str(column).strip()
    if not text:
        raise UsageError("a column's name is empty")
    if not text.removeprefix("-").isdecimal():
        return text
    if int(text) < 1:
        raise UsageError(f"columns are counted from 1, so there is no column {text}")
    return int(text)
