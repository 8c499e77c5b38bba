"""Finding, downloading and reading a data set's files, zipped or unpacked."""

import hashlib
import zipfile
from dataclasses import dataclass
from importlib.resources.abc import Traversable
from pathlib import Path

from pointspeak.datasets.dataset import DatasetError
from pointspeak.progress import announce, progress
from pointspeak.storage import build_once, cache_dir, write_atomic

MEGABYTE = 2**20


@dataclass(frozen=True, slots=True)
class Archive:
    """A published zip file that holds one folder, named as the file is.

    Attributes:
        url: Where its makers publish it.
        sha256: Its checksum, if one is known.
        terms: The page with the terms that must be accepted before a download.
    """

    url: str
    sha256: str | None = None
    terms: str | None = None

    def open(self, data: Path | None, *, accept_terms: bool = False) -> Traversable:
        """The folder, from `data` or else from a download that the cache keeps."""
        name = self.url.rpartition("/")[2]
        folder = name.removesuffix(".zip")
        if data is None:
            path = cache_dir() / "datasets" / name
            if self.terms and not accept_terms and not path.exists():
                raise DatasetError(
                    f"this data set has terms of use: read {self.terms}, then add --accept-terms "
                    "to download it, or name a folder that has it with --data"
                )
            return zipfile.Path(build_once(path, self._download), f"{folder}/")
        if (data / folder).is_dir():
            return data / folder
        if data.resolve().name == folder:
            return data
        if (data / name).is_file():
            return zipfile.Path(data / name, f"{folder}/")
        raise DatasetError(f"{data} has neither {name} nor {folder}/; it comes from {self.url}")

    def _download(self, target: Path) -> None:
        import httpx2

        announce(f"Downloading {self.url}")
        digest = hashlib.sha256()
        try:
            with httpx2.stream("GET", self.url, follow_redirects=True, timeout=60) as response:
                response.raise_for_status()
                size = int(response.headers.get("Content-Length", 0)) // MEGABYTE or None
                with target.open("wb") as file, progress("Megabytes", size) as advance:
                    for chunk in response.iter_bytes(MEGABYTE):
                        file.write(chunk)
                        digest.update(chunk)
                        advance(1)
        except httpx2.HTTPError as error:
            cause = str(error).partition("\n")[0]
            raise DatasetError(
                f"cannot download {self.url} ({cause}); fetch it another way and name its "
                "folder with --data"
            ) from error
        if self.sha256 not in (None, digest.hexdigest()):
            raise DatasetError(f"{self.url} has the wrong checksum; it was not kept")
        if not zipfile.is_zipfile(target):
            raise DatasetError(f"{self.url} did not give a zip file")


def on_disk(entry: Traversable) -> Path:
    """The path of a file; a zip's member is first copied into the cache."""
    if isinstance(entry, Path):
        return entry
    content = entry.read_bytes()
    # Named by content, so neither a changed archive nor a member's own path can mislead.
    name = hashlib.sha256(content).hexdigest()[:24] + Path(entry.name).suffix
    path = cache_dir() / "datasets" / "unpacked" / name
    if not path.exists():
        write_atomic(path, content)
    return path
