"""Running one experiment."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from string import ascii_uppercase
from typing import Any

import numpy as np

from pointspeak.datasets import Dataset, Item, Split, open_dataset
from pointspeak.datasets.dataset import DatasetError
from pointspeak.errors import ShapeError, UsageError
from pointspeak.evaluation import trials as protocols
from pointspeak.evaluation.confusion import Confusion
from pointspeak.evaluation.embedding import Embeddings, embed_items
from pointspeak.evaluation.experiment import Experiment
from pointspeak.evaluation.metrics import Answers, summarise
from pointspeak.evaluation.papers import published_accuracy
from pointspeak.evaluation.trials import Trial
from pointspeak.pipeline import Pipeline
from pointspeak.progress import track
from pointspeak.prompts.templates import spoken
from pointspeak.scoring import Examples, Features, Names

EPISODES = 700
DRAWS = 5


@dataclass(frozen=True, slots=True)
class Outcome:
    """An experiment's result.

    Attributes:
        record: The `setup` and the figures: a row of the results file.
        failures: The objects that could not be embedded, and are in no figure.
        objects_per_second: Reading, drawing and encoding; None if features were cached.
        confusion: What the objects of each class were named, over all trials.
    """

    record: dict[str, Any]
    failures: list[ShapeError]
    objects_per_second: float | None
    confusion: Confusion


def run(
    experiment: Experiment, *, device: str = "auto", precision: str = "auto", cache: bool = True
) -> Outcome:
    """Draw the trials, embed the objects in them, and score."""
    objects, task = experiment.objects, experiment.task
    recipe = experiment.changes.apply(experiment.recipe, experiment.dataset)
    dataset = _open(experiment, objects.split).subset(
        per_class=objects.per_class, fraction=objects.fraction, seed=objects.seed
    )
    trials = _draw(experiment, dataset)
    labels = _labels(experiment, dataset)
    descriptions = _descriptions(experiment, dataset)

    up = experiment.up or dataset.up
    pipeline = Pipeline(recipe, device=device, precision=precision, up=up, cache=cache)
    names = recipe.encode_names(pipeline.encoder, labels, descriptions) if labels else None
    used = {item.id: item for trial in trials for item in (*trial.examples, *trial.queries)}
    embeddings = embed_items(pipeline, list(used.values()))
    pairs: Counter[tuple[str, str]] = Counter()

    def answer(trial: Trial) -> Answers:
        trial_names: Names | None = None
        if names is not None:
            trial_names = names[[dataset.classes.index(label) for label in trial.classes]]
        examples = None
        if trial.examples:
            features, truth = _gather(trial.examples, embeddings)
            examples = Examples(features, np.array([trial.classes.index(t) for t in truth]))
        scorer = recipe.scorer(trial_names, examples)
        features, truth = _gather(trial.queries, embeddings)
        probabilities, uncertain = scorer.judge(features, together=task.together)
        chosen = np.array(trial.classes)[probabilities.argmax(axis=1)]
        pairs.update(p for p in zip(truth, chosen.tolist(), strict=True) if p[0] in trial.classes)
        return Answers(
            truth=np.array(truth),
            listed=np.isin(truth, trial.classes),
            right=chosen == truth,
            confidence=probabilities.max(axis=1),
            uncertain=uncertain,
        )

    answers = [answer(trial) for trial in track(trials, "Scoring")]
    named = len({item.id for trial in trials for item in trial.queries} & embeddings.by_id.keys())
    setup = experiment.setup() | {"form": dataset.form}
    if precision != "auto":
        setup["precision"] = precision
    record = {
        "setup": setup,
        "features": pipeline.embedder.key,
        "objects": named,
        "failed": len(embeddings.failures),
        "trials": len(trials),
        "paper": published_accuracy(setup),
        **summarise(answers, named, episodic=task.protocol == "episodes"),
    }
    return Outcome(record, embeddings.failures, embeddings.objects_per_second, Confusion.of(pairs))


def _open(experiment: Experiment, split: Split) -> Dataset:
    objects = experiment.objects
    whole = open_dataset(experiment.dataset, split, objects.data, accept_terms=objects.accept_terms)
    return experiment.variation.apply(whole, objects.seed)


def _draw(experiment: Experiment, dataset: Dataset) -> list[Trial]:
    task, seed = experiment.task, experiment.objects.seed
    if task.shots and task.ways:
        return protocols.episodes(
            dataset,
            ways=task.ways,
            shots=task.shots,
            queries=task.queries,
            count=task.trials or EPISODES,
            seed=seed,
        )
    count = task.trials or DRAWS
    if task.shots:
        training = _open(experiment, "tune")
        return protocols.k_shot(dataset, training, shots=task.shots, count=count, seed=seed)
    if task.leave_out:
        return protocols.left_out(dataset, share=task.leave_out, count=count, seed=seed)
    if task.majority:
        return protocols.majority(dataset, share=task.majority, count=task.trials, seed=seed)
    return protocols.zero_shot(dataset)


def _labels(experiment: Experiment, dataset: Dataset) -> Sequence[str]:
    """What the model is told that the classes are called; empty for examples alone."""
    match experiment.task.names if experiment.task.shots else "real":
        case "none":
            return []
        case "meaningless":
            return [f"{ascii_uppercase[n % 26]}{7 + n}" for n in range(len(dataset.classes))]
    if not dataset.named:
        raise UsageError(f"{experiment.dataset}'s classes have no names: use --shots and --ways")
    return dataset.classes


def _descriptions(experiment: Experiment, dataset: Dataset) -> dict[str, Sequence[str]]:
    """The given descriptions under the data set's spelling of their labels."""
    given = {spoken(label).casefold(): texts for label, texts in experiment.descriptions.items()}
    if given and (missing := [name for name in dataset.classes if name.casefold() not in given]):
        raise UsageError(f"the labels file lacks {', '.join(missing)}")
    return {name: given[name.casefold()] for name in dataset.classes if given}


def _gather(items: Sequence[Item], embeddings: Embeddings) -> tuple[Features, list[str]]:
    """The features and labels of those `items` that could be embedded."""
    good = [item for item in items if item.id in embeddings.by_id]
    if not good:
        raise DatasetError(f"no object of a trial could be embedded: {embeddings.failures[0]}")
    return Features.stack(embeddings.by_id[item.id] for item in good), [i.label for i in good]
