"""Placing files in a folder for each label. Nothing is ever moved, replaced or deleted."""

import filecmp
import os
import re
import shutil
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import count
from pathlib import Path

from pointspeak.classes import Label
from pointspeak.classifier import Result
from pointspeak.companions import find_companions
from pointspeak.errors import ShapeError, UsageError

UNCERTAIN = "uncertain"
MOST_NAME_BYTES = 120

_FORBIDDEN = re.compile(r'[\x00-\x1f\x7f/\\:*?"<>|]')
_DEVICE = re.compile(r"(con|prn|aux|nul|com\d|lpt\d) *(\.|$)", re.IGNORECASE)


class Sorter:
    """Links or copies each prediction's file, with its companions, into `folder/<label>/`.

    The links are hard, so that deleting the originals afterwards loses nothing. Where one cannot
    be made, as across disks, the file is copied.
    """

    def __init__(self, folder: Path, labels: Iterable[Label], *, copy: bool = False) -> None:
        if folder.exists() and not folder.is_dir():
            raise UsageError(f"cannot sort into {folder}: it is not a folder")
        self.folder = folder
        self.copy = copy
        self._subfolders = _folder_names(labels)
        self._done: set[tuple[Path, Path]] = set()
        self._tried: Counter[Path] = Counter()
        self._taken: set[Path] = set()

    def without_sorted(self, files: list[Path], given: Iterable[Path]) -> list[Path]:
        """Leave out what an earlier run placed, if the folder lies inside one that is sorted."""
        folder, named = self.folder.resolve(), set(given)
        if any(path.is_dir() and path.resolve() == folder for path in named):
            raise UsageError(f"cannot sort {self.folder} into itself: name a new folder")
        if not (folder.exists() and any(p.resolve() in folder.parents for p in named)):
            return files
        return [f for f in files if f in named or not f.parent.resolve().is_relative_to(folder)]

    def place(self, result: Result) -> Result:
        """Returns the result, or the error if its file could not be placed.

        A file of several objects goes under each one's label.
        """
        if isinstance(result, ShapeError):
            return result
        model = Path(result.name)
        home = self.folder / (UNCERTAIN if result.uncertain else self._subfolders[result.label])
        if (model.absolute(), home) not in self._done:
            try:
                self._place(model, home)
            except OSError as error:
                cause = f"it could not be placed in {home}: {error.strerror or error}"
                return ShapeError(result.name, cause, result.item)
            self._done.add((model.absolute(), home))
        return result

    @property
    def placed(self) -> int:
        return len({model for model, _ in self._done})

    def _place(self, model: Path, home: Path) -> None:
        if not self._is_plain_folder(home):
            raise OSError("it is a link or a file, not a folder")
        found, missing = find_companions(model)
        real = model.resolve()
        for target in self._targets(model, home, renamable=not (found or missing)):
            # Among other models' files, a missing companion could be mistaken for one of theirs.
            if target in self._taken or (missing and target.parent == home):
                continue
            # The model comes last, so that it is never there without its companions.
            plan = {target.parent / name: real.parent / name for name in found} | {target: real}
            if all(self._accepts(place, source) for place, source in plan.items()):
                break
        for place, source in plan.items():
            if not place.exists():
                self._put(source, place)
        self._taken.add(target)

    def _targets(self, model: Path, home: Path, *, renamable: bool) -> Iterator[Path]:
        """Companions must keep their names, so on a clash their model gets its own folder."""
        plain = home / model.name
        yield plain
        first, dot, suffixes = model.name.partition(".")
        while True:
            self._tried[plain] += 1
            number = self._tried[plain] + 1
            if renamable:
                yield home / f"{first}-{number}{dot}{suffixes}"
            else:
                yield home / f"{_folder_name(first)}-{number}" / model.name

    def _accepts(self, place: Path, source: Path) -> bool:
        """Whether a place is free, or holds this very content from an earlier run."""
        folders = place.parents[: len(place.relative_to(self.folder).parts) - 1]
        if not all(map(self._is_plain_folder, folders)):
            return False
        if not os.path.lexists(place):
            return True
        if place.is_symlink() or not place.is_file():
            return False
        return place.samefile(source) or filecmp.cmp(place, source, shallow=False)

    @staticmethod
    def _is_plain_folder(path: Path) -> bool:
        """Or nothing yet. A link could lead anywhere."""
        is_link = path.is_symlink() or path.is_junction()
        return not is_link and (path.is_dir() or not path.exists())

    def _put(self, source: Path, place: Path) -> None:
        place.parent.mkdir(parents=True, exist_ok=True)
        if not self.copy:
            try:
                place.hardlink_to(source.resolve())
            except OSError:
                pass
            else:
                return
        with source.open("rb") as original, place.open("xb") as copy:
            try:
                shutil.copyfileobj(original, copy, 2**20)
                copy.flush()
            except BaseException:
                place.unlink()
                raise


def _folder_names(labels: Iterable[Label]) -> dict[Label, str]:
    """A name for each label that is its own on any file system."""
    names: dict[Label, str] = {}
    taken = {UNCERTAIN}
    for label in labels:
        plain = _folder_name(str(label))
        choices = (plain if number == 1 else f"{plain}-{number}" for number in count(1))
        names[label] = next(name for name in choices if name.casefold() not in taken)
        taken.add(names[label].casefold())
    return names


def _folder_name(text: str) -> str:
    name = _FORBIDDEN.sub("_", unicodedata.normalize("NFC", text))
    name = name.encode(errors="replace")[:MOST_NAME_BYTES].decode(errors="ignore").strip(". ")
    return f"_{name}" if not name or _DEVICE.match(name) else name
