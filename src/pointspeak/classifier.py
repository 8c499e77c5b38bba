"""The library's front door: `Classifier`."""

import os
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from functools import cached_property, partial
from pathlib import Path
from typing import Any, NoReturn, Self

import numpy as np
from numpy.typing import NDArray

from pointspeak.arrays import Doubles, Floats
from pointspeak.classes import Descriptions, Label, describe_labels, number_classes
from pointspeak.classifier_file import (
    Lesson,
    Settings,
    is_custom,
    lasting_model_name,
    read_classifier,
    write_classifier,
)
from pointspeak.errors import ShapeError, UsageError
from pointspeak.explanation import Evidence, Explanation, example_evidence, prompt_evidence
from pointspeak.io import ReadOptions, find_files
from pointspeak.pipeline import Embedded, Pipeline, check_up
from pointspeak.progress import announce, progress, track
from pointspeak.recipes import Recipe, find_recipe
from pointspeak.routing import embed_sources
from pointspeak.scoring import Examples, Features, Scorer
from pointspeak.shape import Up
from pointspeak.thinning import thin
from pointspeak.vocabulary import brief_prompts, encode_briefly, vocabulary

# The points or faces kept of all examples together, and the least and most kept of one.
KEPT_IN_ALL, KEPT_LEAST, KEPT_MOST = 10_000_000, 2048, 50_000


@dataclass(frozen=True, slots=True)
class Prediction:
    """One object's result.

    Attributes:
        name: The file's path, or a description of the array.
        item: Which object this is, if its file holds several.
        label: The most probable class.
        scores: Each class's probability, given that the object is of one of them.
        uncertain: True if no class fits well.
        explanation: Why, if that was asked for.
    """

    name: str
    item: int | str | None
    label: Label
    scores: dict[Label, float]
    uncertain: bool
    explanation: Explanation | None = None

    @property
    def probability(self) -> float:
        return self.scores[self.label]


type Result = Prediction | ShapeError


class Classifier:
    """Names 3D objects from labels, from examples, or from both.

    Its methods take `sources`: files, folders, shapes, `(n, 3)` arrays or trimesh objects, in a
    list or any other iterable, or one alone. There is one result for each object, so a folder or
    a file of several objects gives several.

    Args:
        labels: The classes' names in plain words, or a mapping from them to descriptions.
            With neither labels nor examples, the classes are a thousand everyday objects.
        descriptions: One or more sentences for some of the labels.
        recipe: `default`, `fast`, `pointblip`, `pointclip-v2` or a `Recipe`.
        model: A hub name, a folder or a trained checkpoint, in place of the recipe's model.
        device: `auto`, `cpu`, `cuda`, `cuda:N` or `mps`.
        precision: `auto`, `half` or `fp32`.
        up: The axis that points up: `auto`, `x`, `y`, `z`, `-x`, `-y` or `-z`.
        cache: Keep each object's features on disk.
        use_names: If False, `fit` learns from the examples alone, not their classes' names.
        index: The folder of an index whose features are used for the files that it has. Without
            it, the user's own index, unless `cache` is False.
    """

    def __init__(
        self,
        labels: str | Iterable[str] | Descriptions | None = None,
        *,
        descriptions: Descriptions | None = None,
        recipe: str | Recipe | None = "default",
        model: str | os.PathLike[str] | None = None,
        device: str = "auto",
        precision: str = "auto",
        up: Up = "auto",
        cache: bool = True,
        use_names: bool = True,
        index: str | os.PathLike[str] | None = None,
    ) -> None:
        self._labels = describe_labels(labels, descriptions)
        if self._labels and not use_names:
            raise UsageError("labels were given, but names are turned off: drop one or the other")
        self._recipe = find_recipe(recipe, None if model is None else os.fspath(model))
        self._up = check_up(up)
        self._use_names = use_names
        self._new_pipeline = partial(
            Pipeline, self._recipe, device=device, precision=precision, cache=cache
        )
        self._index = None if index is None else Path(index)
        self._lesson: Lesson | None = None
        self._example_pictures: dict[int, bytes] = {}

    @property
    def classes_(self) -> NDArray[Any]:
        """The labels in the order given, then the classes that only examples have, sorted."""
        numbered = all(isinstance(label, int) for label in self._classes)
        return np.array(self._classes, int if numbered else object)

    @property
    def uses_vocabulary(self) -> bool:
        """Whether the classes are the built-in everyday objects, for want of any others."""
        return self._use_names and not (self._labels or self._lesson)

    def fit(
        self,
        sources: Any,
        y: Iterable[Label],
        *,
        options: ReadOptions | None = None,
        on_error: Callable[[ShapeError], object] | None = None,
    ) -> Self:
        """Learn from examples, in place of any earlier ones.

        Args:
            sources: The examples.
            y: The class of each source, or else of each object in them.
            options: How files are read.
            on_error: Is given the error of each bad example, which is then left out. Without it,
                the error is raised.
        """
        listed, y = list(_each_source(sources)), [y] if isinstance(y, str) else list(y)
        classes, numbers = number_classes(self._labels, y)
        files = [(owner, file) for owner, source in enumerate(listed) for file in _expand(source)]
        limit = int(np.clip(KEPT_IN_ALL // max(len(files), len(y), 1), KEPT_LEAST, KEPT_MOST))
        stream = self._pipeline.stream(
            [file for _, file in files], options, keep=partial(thin, limit=limit)
        )
        results: list[Embedded | ShapeError] = []
        with closing(stream):
            for result in _with_progress(stream, "Learning examples", len(files)):
                if isinstance(result, ShapeError):
                    (on_error or _raise)(result)
                results.append(result)

        if len(y) == len(listed):
            pairs = [(r, numbers[files[r.source][0]]) for r in results if isinstance(r, Embedded)]
        elif len(y) == len(results):
            pairs = [
                (r, n) for r, n in zip(results, numbers, strict=True) if isinstance(r, Embedded)
            ]
        else:
            raise UsageError(f"there are {len(results)} examples but {len(y)} classes for them")
        if not pairs:
            raise UsageError("there are no examples to learn from")
        for number in sorted(set(numbers) - {number for _, number in pairs}):
            if classes[number] not in self._labels:
                raise UsageError(f"no example of {classes[number]!r} could be read")

        features = Features.stack(result.embedding for result, _ in pairs)
        examples = Examples(features, np.array([number for _, number in pairs], np.int32))
        shapes = [result.kept for result, _ in pairs if result.kept is not None]
        names = [r.name + ("" if r.item is None else f" #{r.item}") for r, _ in pairs]
        self._learn(Lesson(classes, examples, shapes, self._up, self._pipeline.embedder.key, names))
        return self

    def predict(
        self, sources: Any, *, together: bool = False, options: ReadOptions | None = None
    ) -> NDArray[Any]:
        """`(objects,)`: each object's most probable class. A bad input raises `ShapeError`."""
        predictions = self._stream_or_raise(sources, together, options)
        return np.array([prediction.label for prediction in predictions], self.classes_.dtype)

    def predict_proba(
        self, sources: Any, *, together: bool = False, options: ReadOptions | None = None
    ) -> Doubles:
        """`(objects, classes)` probabilities; the columns follow `classes_`."""
        predictions = self._stream_or_raise(sources, together, options)
        rows = (list(prediction.scores.values()) for prediction in predictions)
        return np.fromiter(rows, np.dtype((np.float64, (len(self._classes),))))

    def score(self, sources: Any, y: Iterable[Label]) -> float:
        """The share of objects that are given the class that `y` says."""
        predicted, expected = self.predict(sources), list(y)
        if len(predicted) != len(expected):
            raise UsageError(f"there are {len(predicted)} objects but {len(expected)} classes")
        return float(np.mean([a == b for a, b in zip(predicted, expected, strict=True)]))

    def stream(
        self,
        sources: Any,
        *,
        together: bool = False,
        options: ReadOptions | None = None,
        explain: bool = False,
        ray: str | None = None,
    ) -> Generator[Result]:
        """Yield each object's prediction or error, in input order, as soon as it is ready.

        Args:
            sources: The objects, which are taken as they are needed.
            together: Let the objects inform each other. Then all results come at the end.
            options: How files are read.
            explain: Give each prediction its `explanation`.
            ray: Embed on a Ray cluster: `auto`, its `HOST:PORT`, or `local` to start one.
        """
        scorer = self._scorer
        sources = _each_source(sources)
        files: Iterable[Any] = (file for source in sources for file in _expand(source))
        total = None
        if isinstance(sources, list | tuple):
            files = list(files)
            total = len(files)
        stream = embed_sources(
            self._pipeline, files, options, pictures=explain, index=self._index, ray=ray
        )
        with closing(stream):
            results = _with_progress(stream, "Naming", total)
            for batch in [list(results)] if together else ([result] for result in results):
                good = [result for result in batch if isinstance(result, Embedded)]
                predictions = self._predictions(scorer, good, together)
                yield from (r if isinstance(r, ShapeError) else next(predictions) for r in batch)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the labels, the settings, and the examples' features and thinned shapes."""
        self._check_classes()
        settings = Settings(
            labels=self._labels,
            recipe=self._recipe.name,
            custom_recipe=is_custom(self._recipe),
            model=lasting_model_name(self._recipe),
            up=self._up,
            use_names=self._use_names,
        )
        write_classifier(Path(path), settings, self._lesson)

    @classmethod
    def load(
        cls,
        path: str | os.PathLike[str],
        *,
        recipe: str | Recipe | None = None,
        model: str | os.PathLike[str] | None = None,
        device: str = "auto",
        precision: str = "auto",
        up: Up | None = None,
        cache: bool = True,
        index: str | os.PathLike[str] | None = None,
    ) -> Self:
        """Open a saved classifier. `recipe`, `model` and `up` are the saved ones unless given.

        Examples saved for another recipe or model are refused. Examples saved by another release,
        or in another precision, are embedded again from their shapes.
        """
        settings, lesson = read_classifier(Path(path))
        if settings.custom_recipe and not isinstance(recipe, Recipe):
            raise UsageError(f"{path} was made with a custom recipe: pass it to Classifier.load")
        if model is None:
            model = recipe.model if isinstance(recipe, Recipe) else settings.model
        self = cls(
            settings.labels or None,
            recipe=recipe or settings.recipe,
            model=model,
            device=device,
            precision=precision,
            up=up or settings.up,
            cache=cache,
            use_names=settings.use_names,
            index=index,
        )
        if lesson is None:
            return self
        if lesson.embedder_key != self._pipeline.embedder.key:
            saved, wanted = (
                (settings.recipe, settings.model),
                (self._recipe.name, self._recipe.model),
            )
            if saved != wanted:
                raise UsageError(
                    "{} holds features of recipe {} with model {}, not of {} with {}: ".format(
                        path, *saved, *wanted
                    )
                    + "use the saved ones, or fit the examples again"
                )
            announce(f"{path} is from another release or device: embedding its examples again.")
            lesson = self._embed_again(lesson)
        self._learn(lesson)
        return self

    @property
    def _classes(self) -> Sequence[Label]:
        if self.uses_vocabulary:
            return vocabulary()
        return self._lesson.classes if self._lesson else list(self._labels)

    @cached_property
    def _pipeline(self) -> Pipeline:
        return self._new_pipeline(up=self._up)

    @cached_property
    def _scorer(self) -> Scorer:
        self._check_classes()
        # The published few-shot rules use no text, unless the user gave labels as well.
        named_by_examples = (
            self._use_names
            and self._recipe.example_rule == "discriminant"
            and all(isinstance(label, str) for label in self._classes)
        )
        names = None
        if self.uses_vocabulary:
            names = encode_briefly(self._recipe, self._pipeline.encoder, vocabulary())
        elif self._labels or named_by_examples:
            texts = [str(label) for label in self._classes]
            names = self._recipe.encode_names(self._pipeline.encoder, texts, self._labels)
        return self._recipe.scorer(names, self._lesson.examples if self._lesson else None)

    def _check_classes(self) -> None:
        if not self._classes:
            raise UsageError("there are no classes: give labels, or call fit with examples")

    def _learn(self, lesson: Lesson) -> None:
        self._lesson = lesson
        self._example_pictures.clear()
        vars(self).pop("_scorer", None)

    def _embed_again(self, lesson: Lesson) -> Lesson:
        pipeline = self._pipeline.with_up(lesson.up)
        results = track(pipeline.stream(lesson.shapes), "Learning examples", len(lesson.shapes))
        features = Features.stack(
            _raise(result) if isinstance(result, ShapeError) else result.embedding
            for result in results
        )
        examples = Examples(features, lesson.examples.classes)
        return replace(lesson, examples=examples, embedder_key=pipeline.embedder.key)

    def _predictions(
        self, scorer: Scorer, objects: list[Embedded], together: bool
    ) -> Iterator[Prediction]:
        classes = self._classes
        features = Features.stack(embedded.embedding for embedded in objects)
        rows, doubts = scorer.judge(features, together=together)
        for embedded, row, uncertain in zip(objects, rows, doubts, strict=True):
            scores = dict(zip(classes, row.tolist(), strict=True))
            label = classes[row.argmax()]
            why = self._explain(scorer, embedded, row) if embedded.pictures else None
            yield Prediction(embedded.name, embedded.item, label, scores, bool(uncertain), why)

    def _explain(self, scorer: Scorer, embedded: Embedded, scores: Floats) -> Explanation:
        query = Features.stack([embedded.embedding])
        order = np.argsort(-scores, kind="stable")
        label, rival = int(order[0]), int(order[1]) if len(order) > 1 else None
        prompt = example = None
        if scorer.names is not None:
            texts = self._prompt_texts()[label]
            prompt = prompt_evidence(query, scorer.names, texts, label, rival)
        if (lesson := self._lesson) and (
            closest := example_evidence(query, lesson.examples, label, rival)
        ):
            view, number, similarity = closest
            if number not in self._example_pictures:
                pipeline = self._pipeline.with_up(lesson.up)
                self._example_pictures[number] = pipeline.thumbnail(lesson.shapes[number])
            picture = self._example_pictures[number]
            example = Evidence(view, lesson.names[number], similarity, picture)
        return Explanation(embedded.pictures, prompt, example)

    def _prompt_texts(self) -> list[list[str]]:
        labels = [str(label) for label in self._classes]
        if self.uses_vocabulary:
            return brief_prompts(labels)
        return self._recipe.prompt_texts(labels, self._labels)

    def _stream_or_raise(
        self, sources: Any, together: bool, options: ReadOptions | None
    ) -> Iterator[Prediction]:
        with closing(self.stream(sources, together=together, options=options)) as results:
            for result in results:
                yield _raise(result) if isinstance(result, ShapeError) else result


def _with_progress(
    results: Iterable[Embedded | ShapeError], description: str, sources: int | None
) -> Iterator[Embedded | ShapeError]:
    """Count the sources done; with only one source, count its objects, whose number is unknown."""
    with progress(description, None if sources == 1 else sources) as advance:
        done = 0
        for result in results:
            if isinstance(result, Embedded):
                now = done + 1 if sources == 1 else result.source + 1
                advance(now - done)
                done = now
            yield result


def _raise(error: ShapeError) -> NoReturn:
    raise error


def _each_source(sources: Any) -> Iterable[Any]:
    """One source alone is a list of one."""
    is_cloud = getattr(sources, "ndim", None) == 2
    alone = is_cloud or isinstance(sources, str) or not isinstance(sources, Iterable)
    return [sources] if alone else sources


def _expand(source: Any) -> Iterable[Any]:
    return find_files([Path(source)]) if isinstance(source, str | os.PathLike) else [source]
