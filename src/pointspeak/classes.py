"""Checking labels, and matching the classes of examples to them."""

import re
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from numbers import Integral

from pointspeak.errors import UsageError
from pointspeak.prompts.templates import spoken

type Label = str | int
type Descriptions = Mapping[str, str | Sequence[str]]


def split_labels(text: str) -> list[str]:
    """`"chair, table"` to its labels."""
    return re.split(r"[,;\n]", text.strip())


def describe_labels(
    labels: str | Iterable[str] | Descriptions | None, descriptions: Descriptions | None
) -> dict[str, list[str]]:
    """Each label, checked and in order, with its descriptions."""
    listed = split_labels(labels) if isinstance(labels, str) else labels
    by_meaning: dict[str, str] = {}
    for position, label in enumerate(descriptions or () if listed is None else listed, start=1):
        if not isinstance(label, str):
            raise UsageError(f"label {position} is {label!r}: labels must be text")
        if not (meaning := _meaning(label)):
            raise UsageError(f"label {position} is empty: fill it in or remove it")
        if meaning in by_meaning:
            raise UsageError(
                f"the label {label.strip()!r} repeats {by_meaning[meaning]!r}: keep one"
            )
        by_meaning[meaning] = str(label).strip()
    if labels is not None and not by_meaning:
        raise UsageError("the list of labels is empty: give at least one")

    described: dict[str, list[str]] = {label: [] for label in by_meaning.values()}
    for source in (labels if isinstance(labels, Mapping) else {}, descriptions or {}):
        for label, texts in source.items():
            if _meaning(label) not in by_meaning:
                raise UsageError(f"{label!r} has a description but is not one of the labels")
            texts = [texts] if isinstance(texts, str) else texts
            described[by_meaning[_meaning(label)]] += [text for text in texts if text.strip()]
    return described


def number_classes(
    labels: Iterable[str], example_labels: Iterable[object]
) -> tuple[list[Label], list[int]]:
    """All the classes, and each example's place among them.

    The labels come first, in order; then the classes that only examples have, sorted. An example
    of `night_stand` belongs to the label `Night stand`.
    """
    classes: list[Label] = list(labels)
    by_meaning = {_meaning(str(label)): label for label in classes}
    wanted = [by_meaning.get(_meaning(str(label)), _plain(label)) for label in example_labels]
    classes += sorted(set(wanted) - set(classes), key=lambda label: (isinstance(label, str), label))
    places = {label: place for place, label in enumerate(classes)}
    return classes, [places[label] for label in wanted]


def _plain(label: object) -> Label:
    if isinstance(label, Integral):
        return int(label)
    if isinstance(label, str) and _meaning(label):
        return str(label)
    raise UsageError(f"an example's class must be a name or a whole number, not {label!r}")


def _meaning(label: str) -> str:
    """The same for two labels that the model cannot tell apart."""
    return unicodedata.normalize("NFC", spoken(label)).casefold()
