"""Label files: a list of labels as people save it, or labels with their descriptions."""

import csv
import json
import os
import re
import tomllib
import unicodedata
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from pointspeak.errors import UsageError
from pointspeak.io import limits
from pointspeak.io.faults import NOT_TEXT, ReadError, cause_of
from pointspeak.io.label_lists import Entry, is_label_heading, parse_list

_ASSIGNMENT = re.compile(r"""(?m)^[ \t]*+("(\\.|[^"\n])*+"|[\w -]++)[ \t]*=[ \t]*[\["']""")
_JSON_OBJECT = re.compile(r'\s*\{\s*"(\\.|[^"\n])*+"\s*:')
# Around a list that was pasted from a chat or a Markdown page.
_CODE_FENCE = re.compile(r"(?m)^```\w*$")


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
        text = _CODE_FENCE.sub("", unicodedata.normalize("NFC", text.removesuffix("\x1a")))
        if text.startswith("{\\rtf"):
            raise ReadError("it is rich text; save it as plain text")
        if path.suffix.lower() == ".toml" or _ASSIGNMENT.search(text):
            return _without_repeats(_from_toml(text))
        if path.suffix.lower() == ".json" or _JSON_OBJECT.match(text):
            return _without_repeats(_from_json(text))
        return _without_repeats(parse_list(text))
    except UnicodeError:
        raise UsageError(f"{path}: {NOT_TEXT}") from None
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
    entries = _from_mapping(table)
    # In quotes, as `write_labels` puts it, such a word is a label itself.
    if len(table) == 1 and re.search(r"(?m)^[ \t]*(labels|classes|names)[ \t]*=", text):
        return [(label, []) for label in entries[0][1]]
    return entries


def _from_json(text: str) -> list[Entry]:
    try:
        value = json.loads(text)
    except ValueError as error:
        raise ReadError(f"it is not valid JSON: {error}") from None
    if isinstance(value, dict):
        entries = _from_mapping(value)
        is_numbered = all(key.isdecimal() and isinstance(value[key], str) for key in value)
        if is_numbered or (len(value) == 1 and is_label_heading(*value)):
            return [(label, []) for _, labels in entries for label in labels]
        return entries
    if not isinstance(value, list) or not all(isinstance(label, str) for label in value):
        raise ReadError("expected a list of labels, or each label's list of descriptions")
    return [(label, []) for label in value]


def _from_mapping(table: dict[str, Any]) -> list[Entry]:
    lists = {key: value if isinstance(value, list) else [value] for key, value in table.items()}
    for label, descriptions in lists.items():
        if not all(isinstance(description, str) for description in descriptions):
            raise ReadError(f"the descriptions of {label!r} must be text in quotes")
    return list(lists.items())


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
        labels[label] = [" ".join(text.split()) for text in descriptions if text.strip()]
    if not labels:
        raise ReadError("it holds no labels; write one label on each line")
    return labels
