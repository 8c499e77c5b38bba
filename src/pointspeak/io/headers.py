"""The text headers that PLY and PCD put before their data."""

import codecs
import re
from typing import BinaryIO

from pointspeak.io import limits
from pointspeak.io.faults import ReadError


def read_header(file: BinaryIO, last_line: bytes, kind: str) -> list[list[str]]:
    """The words of each line up to one that matches a pattern. Leaves the file just after it."""
    start = file.read(4096)
    # In a file with bare CR or LF line ends, the data's first byte may look like half a CRLF.
    first_end = re.search(rb"\r\n|\r|\n", start)
    newline = b"\r" if first_end and first_end[0] == b"\r" else rb"\r*\n"
    pattern = re.compile(rb"[\r\n][ \t]*" + last_line + rb"[ \t]*(" + newline + rb"|\Z)", re.I)
    if not (found := pattern.search(start)) or found.end() == len(start):
        start += file.read(limits.HEADER_BYTES.most - len(start))
        found = pattern.search(start)
    if not found:
        raise ReadError(
            f"it is not a {kind} file, or its header is cut short "
            f"or past the limit of {limits.HEADER_BYTES.most:,} bytes"
        )
    file.seek(found.end())
    lines = start[: found.end()].removeprefix(codecs.BOM_UTF8).splitlines()
    return [line.decode(errors="replace").split() for line in lines]


def parse_count(word: str, what: str) -> int:
    if not word.isdecimal() or len(word) > 30:
        raise ReadError(f"its header gives {word[:40]!r} as the number of {what}")
    return int(word)
