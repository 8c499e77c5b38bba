"""The ZIP archives that NPZ and 3MF files are. Nothing in them is written to disk."""

import zlib
from collections.abc import Generator
from contextlib import contextmanager
from pathlib import Path
from typing import IO
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile, ZipInfo

from pointspeak.io import limits
from pointspeak.io.faults import ReadError

# Real coordinates shrink some tens of times at best; deflate's own ceiling is about 1,000.
_BOMB_RATIO = 200
_BOMB_BYTES = 2**27


@contextmanager
def open_archive(path: Path, kind: str) -> Generator[ZipFile]:
    try:
        with ZipFile(path) as archive:
            limits.MEMBERS.check(len(archive.infolist()))
            yield archive
    except (BadZipFile, EOFError, zlib.error) as error:
        raise ReadError(
            f"it is not {kind} archive, or it is cut short or damaged ({error})"
        ) from None


def open_member(archive: ZipFile, member: ZipInfo) -> IO[bytes]:
    if member.header_offset < 0:
        raise BadZipFile("bytes are missing before its directory")
    if member.compress_type not in (ZIP_STORED, ZIP_DEFLATED) or member.flag_bits & 1:
        raise ReadError(f"its part {member.filename[:80]!r} is encrypted or oddly compressed")
    return archive.open(member)


def check_unpacking(member: ZipInfo) -> None:
    """Refuse a part that is too large, or a small one made to unpack into a huge one."""
    if member.compress_type != ZIP_STORED:
        limits.UNPACKED_BYTES.check(member.file_size)
    if member.file_size > max(_BOMB_BYTES, _BOMB_RATIO * member.compress_size):
        raise ReadError(
            f"it is past the limit of {_BOMB_RATIO} times its size once unpacked "
            f"({member.file_size:,} bytes)"
        )
