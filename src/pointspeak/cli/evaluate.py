"""`pointspeak eval`."""

# The defaults that are calls here are all frozen dataclasses.
# ruff: noqa: B008

from pathlib import Path
from typing import Annotated, Any

from cyclopts import Parameter

from pointspeak.cli.options import ModelOptions
from pointspeak.cli.output import Format, FormatOption, Writer, report
from pointspeak.datasets import DatasetName, Variation
from pointspeak.evaluation import Changes, Experiment, Objects, Task, run
from pointspeak.evaluation.confusion import check_picture_name
from pointspeak.evaluation.results_file import read_results, save_result
from pointspeak.io.labels import read_labels
from pointspeak.recipes import find_recipe
from pointspeak.shape import Up

FIGURES = (
    "objects",
    "accuracy",
    "interval",
    "class_mean",
    "paper",
    "calibration_error",
    "uncertain",
    "uncertain_left_out",
    "objects_per_second",
)


def evaluate(
    dataset: DatasetName,
    /,
    *,
    objects: Annotated[Objects, Parameter(name="*", group="Objects")] = Objects(),
    variation: Annotated[
        Variation, Parameter(name="*", group="Objects", allow_leading_hyphen=True)
    ] = Variation(),
    up: Annotated[Up | None, Parameter(group="Objects", allow_leading_hyphen=True)] = None,
    task: Annotated[Task, Parameter(name="*", group="Task")] = Task(),
    models: ModelOptions = ModelOptions(),
    changes: Annotated[Changes, Parameter(name="*", group="Ablation")] = Changes(),
    labels_file: Annotated[Path | None, Parameter(group="Ablation")] = None,
    results: Path | None = None,
    confusion: Path | None = None,
    format: FormatOption = "table",
) -> int:
    """Measure accuracy and speed on a benchmark.

    Args:
        dataset: The benchmark.
        up: The up axis that the method is told; without it, the objects' true one.
        labels_file: Descriptions of the benchmark's classes, as `describe` writes them.
        results: Also record the result in this file, in place of one of the same experiment.
        confusion: Draw the confusion matrix in this PNG, SVG or PDF file.
    """
    experiment = Experiment(
        dataset=dataset,
        recipe=find_recipe(models.recipe, models.model),
        objects=objects,
        variation=variation,
        task=task,
        changes=changes,
        up=up,
        descriptions=read_labels(labels_file) if labels_file else {},
    )
    if results:
        read_results(results)  # A wrong file is refused before the work, not after it.
    if confusion:
        check_picture_name(confusion)
    outcome = run(experiment, device=models.device, precision=models.precision, cache=models.cache)
    for failure in outcome.failures:
        report(f"left out: {failure}")
    if results:
        save_result(results, outcome.record)
    if outcome.objects_per_second is None:
        report("Features came from the cache; add --no-cache to measure objects a second.")
    _print(outcome.record | {"objects_per_second": outcome.objects_per_second}, format)
    if confusion:
        title = f"{dataset}, {experiment.task.protocol}: {outcome.record['accuracy']}% right"
        outcome.confusion.draw(confusion, title)
    return 1 if outcome.failures else 0


def _print(record: dict[str, Any], format: Format) -> None:
    if format == "table":
        with Writer(format, ["class", "accuracy"]) as out:
            for label, accuracy in record["classes"].items():
                out.write({"class": label, "accuracy": accuracy})
        print()
        with Writer(format, ["figure", "value"]) as out:
            for name in FIGURES:
                if record.get(name) is not None:
                    out.write({"figure": name.replace("_", " "), "value": f"{record[name]:.5g}"})
        return
    setup = (f"setup.{name}" for name in record["setup"])
    classes = (f"classes.{label}" for label in record["classes"])
    with Writer(format, [*setup, *FIGURES, *classes]) as out:
        out.write(record)
