"""How readers report bad input. They give the cause; `read_objects` adds the name."""

from collections.abc import Callable, Iterator
from dataclasses import replace

from pointspeak.errors import ModelError, ShapeError
from pointspeak.shape import Shape

type Objects = Iterator[Shape | ShapeError]


class ReadError(Exception):
    """The data is damaged, ambiguous or past a limit. The message is the cause."""


def cut_short(declared: int, found: int, what: str) -> ReadError:
    return ReadError(f"the file is cut short: it declares {declared:,} {what} and holds {found:,}")


def as_item(item: int | str, build: Callable[[], Shape]) -> Shape | ShapeError:
    """Build one object of several, so that its failure leaves the others standing."""
    try:
        return replace(build(), item=item)
    except ReadError as error:
        return ShapeError("", str(error), item)


def cause_of(error: BaseException) -> str:
    """Word any failure of a reader, or of a library under it, for the user."""
    match error:
        case ReadError() | ModelError():
            return str(error)
        case MemoryError():
            return "there is not enough memory to read it"
        case OSError(strerror=str(reason)):
            return reason[:1].lower() + reason[1:]
        case _:
            return f"the data is damaged ({type(error).__name__}: {str(error)[:200]})"
