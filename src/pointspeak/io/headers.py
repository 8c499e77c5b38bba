"""The text headers that PLY and PCD put before their data."""

import codecs
import re
from functools import cache
from typing import BinaryIO

from pointspeak.io import limits
from pointspeak.io.faults import ReadError, refuse_utf16
from pointspeak.io.tokens import unix_lines

_LINE_END = re.compile(rb"\r\n|\r|\n")


def read_header(file: BinaryIO, last_line: bytes, kind: str) -> bytes:
    """The lines up to one that matches a pattern, ending in LF. Leaves the file just after it."""
    start = file.read(4096)
    # In a file with bare CR or LF line ends, the data's first byte may look like half a CRLF.
    first_end = _LINE_END.search(start)
    pattern = _ending(last_line, bool(first_end and first_end[0] == b"\r"))
    if not (found := pattern.search(start)) or found.end() == len(start):
        start += file.read(limits.HEADER_BYTES.most - len(start))
        found = pattern.search(start)
    if not found:
        refuse_utf16(start)
        raise ReadError(
            f"it is not a {kind} file, or its header is cut short "
            f"or past the limit of {limits.HEADER_BYTES.most:,} bytes"
        )
    file.seek(found.end())
    return unix_lines(start[: found.end()].removeprefix(codecs.BOM_UTF8))


@cache
def _ending(last_line: bytes, has_bare_returns: bool) -> re.Pattern[bytes]:
    newline = b"\r" if has_bare_returns else rb"\r*\n"
    return re.compile(rb"[\r\n][ \t]*" + last_line + rb"[ \t]*(" + newline + rb"|\Z)", re.I)


def parse_count(word: str, what: str) -> int:
    if not word.isdecimal() or len(word) > 30:
        raise ReadError(f"its header gives {word[:40]!r} as the number of {what}")
    return int(word)
