"""A collection's labels: the user's list, their corrections, and what follows from the two."""

import threading
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from pointspeak.arrays import Floats
from pointspeak.classes import describe_labels, number_classes, split_labels
from pointspeak.errors import UsageError
from pointspeak.scoring import Examples, Features
from pointspeak.ui.collection import Collection
from pointspeak.vocabulary import encode_briefly, vocabulary

type Described = dict[str, list[str]]

TOP_LABELS = 5


@dataclass(frozen=True, slots=True, eq=False)
class Verdicts:
    """For each of some objects: its class's number, its probability, and two flags."""

    classes: NDArray[np.intp]
    probabilities: Floats
    uncertain: NDArray[np.bool_]
    corrected: NDArray[np.bool_]

    @classmethod
    def joined(cls, parts: list[Verdicts]) -> Self:
        return cls(*(np.concatenate([getattr(p, name) for p in parts]) for name in cls.__slots__))


class Judge:
    """Names objects from one list of labels and one set of corrections, which are its examples."""

    def __init__(self, collection: Collection, labels: Described, taught: dict[int, str]) -> None:
        self.labels, self.taught = labels, taught
        self._collection = collection
        classes, numbers = number_classes(labels or vocabulary(), taught.values())
        self.classes = [str(label) for label in classes]
        self._corrections = np.full(len(collection.members), -1)
        self._corrections[list(taught)] = numbers

        recipe, encoder = collection.pipeline.recipe, collection.pipeline.encoder
        if labels:
            names = recipe.encode_names(encoder, self.classes, labels)
        else:
            names = encode_briefly(recipe, encoder, self.classes)
        examples = None
        if taught:
            examples = Examples(collection.features(list(taught)), np.array(numbers))
        self._scorer = recipe.scorer(names, examples)
        self._parts: list[Verdicts] = []

    def judge(self, features: Features, rows: list[int] | slice | None) -> tuple[Verdicts, Floats]:
        """The verdicts, and every class's probability. `rows` is None for objects from outside."""
        scores, uncertain = self._scorer.judge(features)
        told = np.full(len(features), -1) if rows is None else self._corrections[rows]
        corrected = told >= 0
        verdicts = Verdicts(
            classes=np.where(corrected, told, scores.argmax(axis=1)),
            probabilities=np.where(corrected, np.float32(1), scores.max(axis=1)),
            uncertain=uncertain & ~corrected,
            corrected=corrected,
        )
        return verdicts, scores

    def describe(self, features: Features, rows: list[int] | None) -> list[dict[str, object]]:
        verdicts, scores = self.judge(features, rows)
        tops = np.argsort(-scores, axis=1)[:, :TOP_LABELS]
        return [
            {
                "label": self.classes[verdicts.classes[place]],
                "probability": float(verdicts.probabilities[place]),
                "uncertain": bool(verdicts.uncertain[place]),
                "corrected": bool(verdicts.corrected[place]),
                "top": [(self.classes[number], float(scores[place, number])) for number in top],
            }
            for place, top in enumerate(tops)
        ]

    def advance(self) -> Verdicts | None:
        """Judge one more chunk of the collection. Gives all verdicts once there is none left."""
        chunks = self._collection.chunks
        if len(self._parts) == len(chunks):
            return Verdicts.joined(self._parts)
        chunk, start = chunks[len(self._parts)], len(self._parts) * len(chunks[0])
        self._parts.append(self.judge(chunk, slice(start, start + len(chunk)))[0])
        return None


class Labelling:
    """Holds the current judge. A change is saved in the index before it is shown."""

    def __init__(self, collection: Collection, labels: Described | None = None) -> None:
        self._collection, self._catalog = collection, collection.catalog
        self._setting = f"labels of {collection.folder.as_uri()}"
        self._changing, self._judging = threading.Lock(), threading.Lock()
        self._rows: dict[str, list[int]] = {}
        for row, member in enumerate(collection.members):
            self._rows.setdefault(member.identity, []).append(row)
        saved = self._catalog.read("SELECT identity, label FROM corrections ORDER BY identity")
        taught = {row: label for identity, label in saved for row in self._rows.get(identity, ())}
        self.judge = Judge(collection, labels or self._catalog.setting(self._setting) or {}, taught)
        if labels:
            self._catalog.set(self._setting, labels)

    def set_labels(self, text: str) -> None:
        """Take labels as they are typed. Those that stay keep their descriptions."""
        with self._changing:
            old = self.judge.labels
            lines = (line.strip() for line in text.splitlines())
            typed = (
                word for line in lines for word in ([line] if line in old else split_labels(line))
            )
            listed = [label.strip() for label in typed if label.strip()]
            labels = describe_labels(listed or None, {k: old[k] for k in listed if k in old})
            judge = Judge(self._collection, labels, self.judge.taught)
            self._catalog.set(self._setting, labels)
            self.judge = judge

    def correct(self, row: int, label: str | None) -> None:
        """Make an object, and any copies of its file, an example of a label; None undoes that."""
        identity = self._collection.members[row].identity
        with self._changing:
            copies = self._rows[identity]
            taught = {r: name for r, name in self.judge.taught.items() if r not in copies}
            if label is not None:
                if not label.strip():
                    raise UsageError("the label is empty")
                classes, [number] = number_classes(self.judge.classes, [label.strip()])
                label = str(classes[number])
                taught |= dict.fromkeys(copies, label)
            judge = Judge(self._collection, self.judge.labels, taught)
            if label is None:
                self._catalog.write("DELETE FROM corrections WHERE identity = ?", [(identity,)])
            else:
                self._catalog.write("REPLACE INTO corrections VALUES (?, ?)", [(identity, label)])
            self.judge = judge

    def verdicts(self) -> tuple[list[str], Verdicts]:
        """The classes, and a verdict on every object. A change meanwhile starts it again."""
        with self._judging:
            while (verdicts := (judge := self.judge).advance()) is None:
                pass
            return judge.classes, verdicts
