"""HDF5 files, through h5py. Data kept in other files is never followed."""

import math
from pathlib import Path
from typing import Any

from numpy.typing import NDArray

from pointspeak.io import limits
from pointspeak.io.faults import Objects, ReadError
from pointspeak.io.isolation import isolated, still_working
from pointspeak.io.options import ReadOptions
from pointspeak.io.readers.bundles import read_bundle

# Room for the chunks that one slice touches, so that each is unpacked once.
_CACHE_BYTES = 2**27


class _Dataset:
    def __init__(self, dataset: Any) -> None:
        self.shape, self.dtype = dataset.shape or (), dataset.dtype
        self._dataset = dataset
        self._is_checked = False

    def __getitem__(self, rows: slice, /) -> NDArray[Any]:
        still_working()
        if not self._is_checked:
            self._check()
            self._is_checked = True
        return self._dataset[rows]

    def _check(self) -> None:
        dataset = self._dataset
        if dataset.is_virtual or dataset.external:
            raise ReadError(
                f"its array {dataset.name!r} is kept in other files, which are not read"
            )
        # HDF5 fills in zeros for whatever was never written.
        is_whole = dataset.id.get_storage_size() > 0
        if dataset.chunks:
            pairs = zip(self.shape, dataset.chunks, strict=True)
            needed = math.prod(-(-side // chunk) for side, chunk in pairs)
            is_whole = dataset.id.get_num_chunks() >= needed
        if not is_whole:
            raise ReadError(f"its array {dataset.name!r} of shape {self.shape} is not all written")


def read(path: Path, options: ReadOptions) -> Objects:
    return isolated(_read, path, options)


def _read(path: Path, options: ReadOptions) -> Objects:
    import h5py

    arrays: dict[str, _Dataset] = {}

    def collect(name: str, node: Any) -> None:
        still_working()
        limits.NESTING.check(name.count("/"))
        limits.MEMBERS.check(len(arrays))
        if isinstance(node, h5py.Dataset):
            arrays[name] = _Dataset(node)

    try:
        file = h5py.File(path, "r", locking=False, rdcc_nbytes=_CACHE_BYTES)
    except OSError as error:
        if error.errno:
            raise
        raise ReadError(f"it is not an HDF5 file, or it is cut short ({error})") from None
    with file:
        # This visits hard links only, so a link to another file stays closed.
        file.visititems(collect)
        yield from read_bundle(arrays, options)
