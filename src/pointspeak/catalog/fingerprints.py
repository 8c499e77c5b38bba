"""Telling whether a file is the one that was seen before: quickly, or from its content."""

import hashlib
import json
import os
import stat
from dataclasses import asdict, dataclass
from functools import cache
from pathlib import Path
from typing import Any, Self

from pointspeak.companions import find_companions
from pointspeak.io import ReadOptions, limits
from pointspeak.io.formats import FORMATS
from pointspeak.shape import Up


@dataclass(frozen=True, slots=True)
class Fingerprint:
    """The state of a model's file and of its companions.

    Attributes:
        size: The model's own bytes.
        watched: The paths at which its companions are or could appear, joined by NULs.
        stamp: The sizes and times of all of them.
        digest: A hash of their content. Corrections are filed under it, so it must never change.
    """

    size: int
    watched: bytes
    stamp: str
    digest: str

    @classmethod
    def of(cls, path: Path) -> Self | None:
        """None if it is nothing that a reader would accept; reading it then tells why."""
        try:
            before = _stamp(path)
            status = path.stat()
            if not stat.S_ISREG(status.st_mode) or status.st_size > limits.FILE_BYTES.most:
                return None
            if path.suffix.lower() not in FORMATS:
                return None
            found, missing = find_companions(path)
            folder = path.resolve().parent
            watched = [os.fsencode(folder / name) for name in (*found, *missing)]
            stamp = ";".join([before, *map(_stamp, watched)])
            # The suffix decides how the bytes are read, and .pcd.bin is not read as .bin is.
            kind = "".join(path.suffixes[-2:]) if path.suffix.lower() == ".bin" else path.suffix
            digest = hashlib.sha256(os.fsencode(kind.lower()))
            for part in (path, *(folder / name for name in found)):
                with part.open("rb") as file:
                    digest.update(hashlib.file_digest(file, "sha256").digest())
        except OSError, ValueError:
            return None
        return cls(status.st_size, b"\0".join(watched), stamp, digest.hexdigest()[:32])

    def fits(self, path: str | Path) -> bool:
        """Whether nothing has been written to the files since."""
        companions = self.watched.split(b"\0") if self.watched else ()
        return ";".join(map(_stamp, (path, *companions))) == self.stamp


def _stamp(path: str | bytes | Path) -> str:
    try:
        status = os.stat(path)  # noqa: PTH116 (a Path for each of a million files is slow)
    except OSError, ValueError:
        return ""
    # The change time gives away a copy that has kept its modification time.
    return f"{status.st_size},{status.st_mtime_ns},{status.st_ctime_ns}"


class Reading(str):
    """How a file is read and stood up, as JSON that is the same for the same choices."""

    __slots__ = ()

    @classmethod
    def of(cls, up: Up | None = None, options: ReadOptions | None = None) -> Reading:
        return cls('{"up": "auto"}').changed(up, options)

    @cache  # noqa: B019 (there are only a few readings)
    def changed(self, up: Up | None, options: ReadOptions | None) -> Reading:
        """This reading, but for the choices that are given."""
        given = {"up": up} | asdict(options or ReadOptions())
        chosen = {name: value for name, value in given.items() if value is not None}
        return Reading(json.dumps(json.loads(self) | chosen, sort_keys=True))

    @property
    def up(self) -> Up:
        return json.loads(self)["up"]

    @property
    def options(self) -> ReadOptions:
        choices: dict[str, Any] = json.loads(self)
        return ReadOptions(**{name: value for name, value in choices.items() if name != "up"})
