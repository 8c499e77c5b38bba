"""The work that the speed benchmarks time, each call in a process of its own."""

import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from pointspeak import Classifier, load
from pointspeak.encoders import DEFAULT_MODEL
from pointspeak.io.labels import read_labels
from pointspeak.recipes import find_recipe
from pointspeak.scoring import Features


def recipe(
    name: str, files: list[str], truth: list[str], labels: list[str], up: str, device: str
) -> dict[str, Any]:
    """Name all files but the first, which loads the model; then time a few stage by stage."""
    classifier = Classifier(labels, recipe=name, model=DEFAULT_MODEL, up=up, device=device)
    classifier.predict(files[0])
    start = time.perf_counter()
    predicted = classifier.predict(files[1:])
    figures = throughput(predicted, truth[1:], time.perf_counter() - start)
    return figures | _stages(name, files[1:][::5], labels, up, device)


def throughput(predicted: Any, truth: list[str], seconds: float) -> dict[str, Any]:
    return {
        "objects": len(truth),
        "objects_per_second": round(len(truth) / seconds, 3),
        "accuracy": round(100 * float(np.mean(np.array(predicted) == truth)), 1),
    }


class Stopwatch:
    """The process's CPU time by stage, which is exact while objects go through one at a time."""

    def __init__(self) -> None:
        self.seconds: Counter[str] = Counter()

    @contextmanager
    def stage(self, name: str) -> Iterator[None]:
        """Time spent in a stage inside this one counts towards that one only."""
        start = time.process_time() - self.seconds.total()
        yield
        self.seconds[name] += time.process_time() - self.seconds.total() - start

    def figures(self, objects: int) -> dict[str, Any]:
        each = {name: round(1000 * spent / objects, 1) for name, spent in self.seconds.items()}
        outside = 1 - self.seconds["encode"] / self.seconds.total()
        return {"core_ms": each, "outside_encoder": round(100 * outside, 1)}


class _TimedEncoder:
    def __init__(self, encoder: Any, watch: Stopwatch) -> None:
        self._encoder, self._watch = encoder, watch

    def __getattr__(self, name: str) -> Any:
        return getattr(self._encoder, name)

    def encode_images(self, images: Any) -> Any:
        with self._watch.stage("encode"):
            return self._encoder.encode_images(images)


def _stages(name: str, files: list[str], labels: list[str], up: str, device: str) -> dict[str, Any]:
    from threadpoolctl import threadpool_limits

    method, watch = find_recipe(name, DEFAULT_MODEL), Stopwatch()
    encoder = method.encoder(device=device)
    embedder = method.embedder(_TimedEncoder(encoder, watch))
    scorer = method.scorer(method.encode_names(encoder, labels))
    # As in the pipeline; idle BLAS threads would otherwise spin through the next stage.
    with threadpool_limits(1, user_api="blas"):
        if name != "pointblip":  # Our embedders set themselves up on their first object.
            embedder.embed(load(files[0]), up)
            watch.seconds.clear()
        for file in files:
            with watch.stage("read"):
                shape = load(file)
            with watch.stage("draw"):
                features = Features.stack([embedder.embed(shape, up)])
            with watch.stage("score"):
                scorer.judge(features)
    return watch.figures(len(files))


def library_call(
    paths: str, warm_up: str | None, up: str, labels: str | None, examples: str | None, recipe: str
) -> dict[str, float]:
    """What a `classify` command does, after `warm_up` has loaded the libraries and the model."""
    if warm_up:
        Classifier("chair, table", cache=False).predict(warm_up)
    start = time.perf_counter()
    classifier = Classifier(read_labels(labels) if labels else None, up=up, recipe=recipe)
    if examples:
        files = sorted(Path(examples).glob("*/*"))
        classifier.fit(files, [file.parent.name for file in files])
    classifier.predict(paths)
    return {"seconds": time.perf_counter() - start}
