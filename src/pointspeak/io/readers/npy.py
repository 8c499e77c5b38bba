"""NumPy's .npy files. Pickled objects are never loaded."""

import math
from collections.abc import Callable
from io import BytesIO
from pathlib import Path
from tokenize import TokenError
from typing import IO, Any

import numpy as np
from numpy.lib import format as npy
from numpy.typing import NDArray

from pointspeak.io import limits
from pointspeak.io.batches import read_array
from pointspeak.io.faults import Objects, ReadError, cut_short
from pointspeak.io.files import bytes_left, open_file
from pointspeak.io.options import ReadOptions

# NumPy's own limit is 10,000.
_HEADER_BYTES = 10_240


class StoredArray:
    """An array in an open .npy stream of `size` bytes, read a slice at a time.

    `check` runs before any numbers are read.
    """

    def __init__(self, file: IO[bytes], size: int, check: Callable[[], None] | None = None) -> None:
        # NumPy would allocate whatever length the header claims for itself.
        start = BytesIO(file.read(_HEADER_BYTES))
        try:
            is_old = npy.read_magic(start) == (1, 0)
            header = npy.read_array_header_1_0 if is_old else npy.read_array_header_2_0
            self.shape, self._is_fortran, self.dtype = header(start)
        except ValueError, SyntaxError, TokenError:
            raise ReadError("it is not a NumPy array file, or its header is damaged") from None
        self._file, self._start, self._size = file, start.tell(), size
        self._check = check
        self._whole: NDArray[Any] | None = None

    def __getitem__(self, rows: slice, /) -> NDArray[Any]:
        if self._check:
            self._check()
        declared, found = math.prod(self.shape) * self.dtype.itemsize, self._size - self._start
        if declared > found:
            raise cut_short(declared, found, "bytes of numbers")
        if self._is_fortran:
            if self._whole is None:
                limits.UNPACKED_BYTES.check(declared)
                self._whole = self._read(0, declared).reshape(self.shape, order="F")
            return self._whole[rows]
        start, end, _ = rows.indices(self.shape[0])
        row_bytes = declared // self.shape[0]
        return self._read(start * row_bytes, end * row_bytes).reshape(-1, *self.shape[1:])

    def _read(self, start: int, end: int) -> NDArray[Any]:
        self._file.seek(self._start + start)
        count = (end - start) // self.dtype.itemsize
        return np.frombuffer(self._file.read(end - start), self.dtype, count)


def read(path: Path, options: ReadOptions) -> Objects:
    with open_file(path) as file:
        array = StoredArray(file, bytes_left(file))
        if array.dtype.hasobject:
            raise ReadError("it holds pickled Python objects, which are unsafe to load")
        yield from read_array(array, options)
