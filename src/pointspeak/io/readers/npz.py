"""NumPy's .npz archives."""

from contextlib import ExitStack
from functools import partial
from pathlib import Path

from pointspeak.io.faults import Objects
from pointspeak.io.options import ReadOptions
from pointspeak.io.readers.archives import check_unpacking, open_archive, open_member
from pointspeak.io.readers.bundles import read_bundle
from pointspeak.io.readers.npy import StoredArray


def read(path: Path, options: ReadOptions) -> Objects:
    with open_archive(path, "an NPZ") as archive, ExitStack() as stack:
        arrays = {
            member.filename.removesuffix(".npy"): StoredArray(
                stack.enter_context(open_member(archive, member)),
                member.file_size,
                partial(check_unpacking, member),
            )
            for member in archive.infolist()
            if member.filename.endswith(".npy")
        }
        yield from read_bundle(arrays, options)
