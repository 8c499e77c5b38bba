"""Opening a file for a reader."""

import os
from io import BytesIO
from pathlib import Path
from typing import BinaryIO

_SMALL_BYTES = 2**18
_READ_ONLY = os.O_RDONLY | getattr(os, "O_BINARY", 0)


def open_file(path: Path) -> BinaryIO:
    """A small file is read at once, which spares a system call for each later seek and read."""
    handle = os.open(path, _READ_ONLY)
    try:
        size = os.fstat(handle).st_size
        if size <= _SMALL_BYTES and len(data := os.read(handle, size)) == size:
            return BytesIO(data)
    finally:
        os.close(handle)
    return path.open("rb")


def bytes_left(file: BinaryIO) -> int:
    at, end = file.tell(), file.seek(0, os.SEEK_END)
    return end - file.seek(at)
