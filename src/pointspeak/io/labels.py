"""Label files: a list of labels as people save it, or labels with their descriptions."""

import csv
import os
import re
import tomllib
from collections.abc import Mapping, Sequence
from io import StringIO
from pathlib import Path

from pointspeak.errors import UsageError
from pointspeak.io import limits
from pointspeak.io.columns import plain_name
from pointspeak.io.faults import ReadError, cause_of

type Entry = tuple[str, list[str]]

_LABEL_HEADINGS = ("label", "classname", "class", "category", "categorie", "classe", "name")
_DESCRIPTION_HEADINGS = ("description", "prompt")
_ASSIGNMENT = re.compile(r"""^\s*("[^\n]*"|'[^\n]*'|[\w -]+?)\s*=\s*[\["']""", re.MULTILINE)
_LIST_MARK = re.compile(r"^(?:[-*\u2022]|\d+[.)])\s+")
_NUMBER = re.compile(r"[-+]?[\d.,]+")


def read_labels(path: str | os.PathLike[str]) -> dict[str, list[str]]:
    """Read a label file into each label's descriptions, which a plain list leaves empty.

    Raises:
        UsageError: The file is unreadable, empty or ambiguous, or repeats a label.
    """
    path = Path(path)
    try:
        with path.open(encoding="utf-8-sig") as file:
            text = file.read(limits.LABEL_BYTES.most + 1)
        limits.LABEL_BYTES.check(len(text))
        if "\0" in text:
            raise UnicodeError
        is_toml = path.suffix.lower() == ".toml" or _ASSIGNMENT.search(text)
        return _without_repeats(_from_toml(text) if is_toml else _from_rows(_rows(text)))
    except UnicodeError:
        raise UsageError(f"{path}: it is not UTF-8 text; save it as UTF-8") from None
    except (OSError, ReadError, csv.Error, RecursionError) as error:
        raise UsageError(f"{path}: {cause_of(error)}") from None


def write_labels(path: str | os.PathLike[str], labels: Mapping[str, Sequence[str]]) -> None:
    """Write labels and their descriptions as TOML, for editing and for `read_labels`."""
    blocks = ["# Each label, then the descriptions that stand for it.\n"]
    for label, descriptions in labels.items():
        lines = "".join(f"    {_quoted(description)},\n" for description in descriptions)
        blocks.append(f"{_quoted(label)} = [\n{lines}]\n" if lines else f"{_quoted(label)} = []\n")
    Path(path).write_text("\n".join(blocks), encoding="utf-8")


def _quoted(text: str) -> str:
    text = text.replace("\\", "\\\\").replace('"', '\\"')
    return '"' + re.sub(r"[\x00-\x1f\x7f]", lambda found: f"\\u{ord(found[0]):04x}", text) + '"'


def _from_toml(text: str) -> list[Entry]:
    try:
        table = tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        raise ReadError(f'{error}; each entry should read "label" = ["description", ...]') from None
    entries = []
    for label, value in table.items():
        descriptions = value if isinstance(value, list) else [value]
        if not all(isinstance(description, str) for description in descriptions):
            raise ReadError(f"the descriptions of {label!r} must be text in quotes")
        entries.append((label, descriptions))
    return entries


def _rows(text: str) -> list[list[str]]:
    return [[c.strip() for c in r] for r in csv.reader(StringIO(text)) if r]


def _from_rows(rows: list[list[str]]) -> list[Entry]:
    return [(cell, []) for row in rows for cell in row if cell]


def _without_repeats(entries: list[Entry]) -> dict[str, list[str]]:
    labels: dict[str, list[str]] = {}
    seen = set()
    for raw, descriptions in entries:
        label = " ".join(raw.split())
        if not label:
            raise ReadError("one of its labels is empty")
        if label.casefold() in seen:
            raise ReadError(f"the label {label!r} is there twice; keep one")
        seen.add(label.casefold())
        labels[label] = [text.strip() for text in descriptions if text.strip()]
    if not labels:
        raise ReadError("it holds no labels; write one label on each line")
    return labels
