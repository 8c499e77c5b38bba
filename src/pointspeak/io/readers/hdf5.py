"""HDF5 files, through h5py. Data kept in other files is never followed."""

import math
import os
from contextlib import ExitStack
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pointspeak.io import limits
from pointspeak.io.faults import Objects, ReadError
from pointspeak.io.isolation import isolated, still_working
from pointspeak.io.options import ReadOptions
from pointspeak.io.readers.bundles import read_bundle

# Room for the chunks that one slice touches, so that each is unpacked once.
_CACHE_BYTES, _CACHE_SLOTS = 2**27, 1021


class _Dataset:
    """An array. h5py's high-level objects take longer to set up than a small one takes to read."""

    def __init__(self, handle: Any, name: str) -> None:
        self.shape: tuple[int, ...] = handle.shape or ()
        self.dtype = handle.dtype
        self._handle, self._name = handle, f"/{name}"
        self._is_checked = False

    def __getitem__(self, rows: slice, /) -> NDArray[Any]:
        from h5py import h5s

        still_working()
        if not self._is_checked:
            self._check()
            self._is_checked = True
        start, end, _ = rows.indices(self.shape[0])
        shape = (end - start, *self.shape[1:])
        wanted = stored = h5s.ALL
        if shape != self.shape:
            wanted, stored = h5s.create_simple(shape), self._handle.get_space()
            stored.select_hyperslab((start, *[0] * (len(shape) - 1)), shape)
        values = np.zeros(shape, self.dtype)
        self._handle.read(wanted, stored, values)
        return values

    def _check(self) -> None:
        from h5py import h5d

        storage = self._handle.get_create_plist()
        layout = storage.get_layout()
        if layout == h5d.VIRTUAL or storage.get_external_count():
            raise ReadError(f"its array {self._name!r} is kept in other files, which are not read")
        # HDF5 fills in zeros for whatever was never written.
        if layout == h5d.CHUNKED:
            pairs = zip(self.shape, storage.get_chunk(), strict=True)
            needed = math.prod(-(-side // chunk) for side, chunk in pairs)
            is_whole = self._handle.get_num_chunks() >= needed
        else:
            is_whole = self._handle.get_storage_size() > 0
        if not is_whole:
            raise ReadError(f"its array {self._name!r} of shape {self.shape} is not all written")


def read(path: Path, options: ReadOptions) -> Objects:
    return isolated(_read, path, options)


def _read(path: Path, options: ReadOptions) -> Objects:
    from h5py import h5d, h5f, h5o

    arrays: dict[str, _Dataset] = {}

    def collect(place: bytes) -> None:
        still_working()
        limits.NESTING.check(place.count(b"/"))
        limits.MEMBERS.check(len(arrays))
        if isinstance(handle := h5o.open(file, place), h5d.DatasetID):
            name = place.decode(errors="backslashreplace")
            stack.callback(handle.close)
            arrays[name] = _Dataset(handle, name)

    try:
        file = h5f.open(os.fsencode(path), h5f.ACC_RDONLY, _access())
    except OSError as error:
        if error.errno:
            raise
        raise ReadError(f"it is not an HDF5 file, or it is cut short ({error})") from None
    with ExitStack() as stack:
        stack.callback(file.close)
        # This visits hard links only, so a link to another file stays closed.
        h5o.visit(file, collect)
        yield from read_bundle(arrays, options)


@cache
def _access() -> Any:
    from h5py import h5p

    access = h5p.create(h5p.FILE_ACCESS)
    unused, _, _, eviction = access.get_cache()
    access.set_cache(unused, _CACHE_SLOTS, _CACHE_BYTES, eviction)
    access.set_file_locking(False, False)
    return access
