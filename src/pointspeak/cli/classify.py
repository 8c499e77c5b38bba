"""`pointspeak classify`."""

from collections.abc import Iterable
from contextlib import ExitStack, closing
from pathlib import Path
from typing import Annotated, Any

from cyclopts import Parameter

from pointspeak.classifier import Classifier, Result
from pointspeak.classifier_file import check_destination
from pointspeak.cli.options import (
    IndexOption,
    ModelOptions,
    RayOption,
    ReadingOptions,
    UpOption,
    given_labels,
)
from pointspeak.cli.output import Format, FormatOption, Writer, identify, report
from pointspeak.errors import ShapeError, UsageError
from pointspeak.explanation_page import explanation_page
from pointspeak.io import ReadOptions, find_files
from pointspeak.sorting import Sorter

_OUTPUT = Parameter(group="Output")
_CLASSES = Parameter(group="Classes")


def classify(
    *paths: Path,
    labels: Annotated[list[str] | None, _CLASSES, Parameter(json_list=False)] = None,
    labels_file: Annotated[Path | None, _CLASSES] = None,
    examples: Annotated[Path | None, _CLASSES] = None,
    ignore_names: Annotated[bool, _CLASSES] = False,
    classifier: Annotated[Path | None, _CLASSES] = None,
    save: Annotated[Path | None, _CLASSES] = None,
    together: bool = False,
    up: UpOption | None = None,
    index: IndexOption = None,
    ray: RayOption = None,
    format: Annotated[FormatOption, _OUTPUT] = "table",
    sort_into: Annotated[Path | None, _OUTPUT] = None,
    copy: Annotated[bool, _OUTPUT] = False,
    explain: Annotated[Path | None, _OUTPUT] = None,
    reading: ReadingOptions = ReadingOptions(),  # noqa: B008 (frozen)
    models: ModelOptions = ModelOptions(),  # noqa: B008 (frozen)
) -> int:
    """Name 3D files from labels, examples or both; with neither, as everyday objects.

    Args:
        paths: Files, and folders to read with their subfolders.
        labels: The classes in plain words, with commas: "chair, table, floor lamp".
        labels_file: A file of labels, each with any descriptions.
        examples: A folder that has a subfolder of examples for each class, named after it.
        ignore_names: Learn from the examples alone, whatever their subfolders are called.
        classifier: A classifier that --save wrote, in place of labels and examples.
        save: Write the classifier to this file. Then no paths are needed.
        together: Let the objects inform each other. It helps if many are of the same classes.
        sort_into: Link each file into a subfolder of this folder, named after its label.
        copy: With --sort-into, copy the files instead.
        explain: Write an HTML page that shows what was seen of each object, and what decided.
    """
    if not (paths or save):
        raise UsageError("name the files or folders to classify")
    if copy and not sort_into:
        raise UsageError("--copy needs --sort-into")
    if ignore_names and not examples:
        raise UsageError("--ignore-names needs --examples")
    if save:
        check_destination(save)
    options = reading.read_options()
    settings: dict[str, Any] = vars(models) | {"index": index}
    bad_examples = 0
    if classifier:
        if labels or labels_file or examples:
            raise UsageError("--classifier has its own labels and examples: give no others")
        namer = Classifier.load(classifier, up=up, **settings)
    else:
        described = given_labels(labels, labels_file)
        namer = Classifier(described, up=up or "auto", use_names=not ignore_names, **settings)
        if examples:
            bad_examples = _learn(namer, examples, options)
    if save:
        namer.save(save)
        report(f"Saved the classifier to {save}.")
    if not paths:
        return 1 if bad_examples else 0

    if len(namer.classes_) == 1:
        report(f"There is one class, {namer.classes_[0]!r}: only `uncertain` tells objects apart.")
    elif namer.uses_vocabulary:
        report(f"Choosing among {len(namer.classes_):,} everyday objects; --labels gives your own.")
    files = list(find_files(paths))
    with ExitStack() as stack:
        sorter = sort_into and Sorter(sort_into, namer.classes_, copy=copy)
        if sorter:
            files = sorter.without_sorted(files, paths)
        add_to_page = stack.enter_context(explanation_page(explain)) if explain else None
        stream = namer.stream(
            files, together=together, options=options, explain=bool(explain), ray=ray
        )
        results: Iterable[Result] = stack.enter_context(closing(stream))
        if sorter:
            results = map(sorter.place, results)
        if add_to_page:
            results = map(add_to_page, results)
        status = print_predictions(results, namer, format)
    if sorter:
        report(f"Sorted {sorter.placed:,} files into {sort_into}.")
    if explain:
        report(f"Wrote {explain}.")
    return 1 if bad_examples else status


def print_predictions(results: Iterable[Result], namer: Classifier, format: Format) -> int:
    """Print the results as they come, and return the exit code."""
    columns = ["file", "item", "label", "probability", "uncertain", "error"]
    if format == "csv" and not namer.uses_vocabulary:
        columns += [f"scores.{label}" for label in namer.classes_]
    with Writer(format, columns) as writer:
        for result in results:
            if isinstance(result, ShapeError):
                writer.fail(result)
                continue
            writer.write(
                identify(result.name, result.item)
                | {
                    "label": result.label,
                    "probability": result.probability,
                    "uncertain": result.uncertain,
                    "scores": {str(label): score for label, score in result.scores.items()},
                }
            )
    return writer.status


def _learn(namer: Classifier, folder: Path, options: ReadOptions) -> int:
    """Fit the examples in `folder/<label>/`, and return how many could not be read."""
    if not folder.is_dir():
        raise UsageError(f"--examples: {folder} is not a folder")
    files = [file for file in find_files([folder]) if file != folder]
    if loose := [file.name for file in files if file.parent == folder and not file.is_dir()]:
        raise UsageError(
            f"--examples: {loose[0]} is not in a subfolder of {folder}; "
            f"put each example in {folder / '<label>'}"
        )
    if not files:
        raise UsageError(f"--examples: {folder} has no subfolder with a 3D file")
    classes = [file.relative_to(folder).parts[0] for file in files]
    for child in sorted(folder.glob("[!._]*/")):
        if child.name not in classes:
            report(f"{child} holds no example; it is a class only if it is among the labels.")

    errors = []

    def skip(error: ShapeError) -> None:
        errors.append(error)
        report(f"error: example left out: {error}")

    namer.fit(files, classes, options=options, on_error=skip)
    return len(errors)
