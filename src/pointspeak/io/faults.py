"""How readers report bad input. They give the cause; `read_objects` adds the name."""

import codecs
from collections.abc import Callable, Iterator
from dataclasses import replace

from pointspeak.errors import ModelError, ShapeError
from pointspeak.shape import Shape

type Objects = Iterator[Shape | ShapeError]

NOT_TEXT = (
    "it is binary, or text in an encoding such as UTF-16; save it as UTF-8 "
    '("CSV UTF-8" in Excel, `Out-File -Encoding utf8` in PowerShell)'
)


class ReadError(Exception):
    """The data is damaged, ambiguous or past a limit. The message is the cause."""


def cut_short(declared: int, found: int, what: str) -> ReadError:
    return ReadError(f"the file is cut short: it declares {declared:,} {what} and holds {found:,}")


def refuse_utf16(start: bytes) -> None:
    """For formats that may be binary, where such text would otherwise be reported as damage."""
    if start.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        raise ReadError(NOT_TEXT)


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
