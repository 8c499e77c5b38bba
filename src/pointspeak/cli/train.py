"""`pointspeak train`."""

from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Annotated, Any

from cyclopts import Parameter

from pointspeak.classes import describe_labels
from pointspeak.cli.options import UpOption
from pointspeak.cli.output import Format, FormatOption, Writer, report
from pointspeak.datasets.zero_shot import open_zero_shot
from pointspeak.errors import UsageError
from pointspeak.scenes.objects import Objects
from pointspeak.scenes.outputs import checkpoint_path, loss_plot_path
from pointspeak.scenes.settings import ALPHAS, Changes, Method, Settings

FIGURES = ("zsl", "seen", "unseen", "hm", "best_seen_bias", "best_hm", "loss")

_OBJECTS, _VALIDATION = Parameter(group="Objects"), Parameter(group="Validation")


def train(
    dataset: str,
    /,
    *,
    data: Annotated[Path | None, _OBJECTS] = None,
    seen: Annotated[str | None, _OBJECTS] = None,
    unseen: Annotated[str | None, _OBJECTS] = None,
    up: Annotated[UpOption, _OBJECTS] = "auto",
    accept_terms: Annotated[bool, _OBJECTS] = False,
    method: Annotated[Method, Parameter(group="Method")] = "default",
    changes: Annotated[Changes, Parameter(name="*", group="Method")] = Changes(),  # noqa: B008 (frozen)
    validate: Annotated[bool, _VALIDATION] = False,
    search_alpha: Annotated[bool, _VALIDATION] = False,
    fold: Annotated[int | None, _VALIDATION] = None,
    output: Annotated[Path | None, Parameter(alias="-o")] = None,
    resume: bool = False,
    overwrite: bool = False,
    show_scenes: Path | None = None,
    device: str = "auto",
    format: FormatOption = "table",
) -> int:
    """Train a point network on generated scenes of seen classes, and name unseen ones with it.

    Args:
        dataset: modelnet10, scanobjectnn, mcgill, or a folder with a subfolder for each class.
        data: The folder that has a benchmark's files. Without it, they are downloaded.
        seen: The classes to train on, with commas, in place of the usual ones.
        unseen: The classes to keep out of training and test on, with commas.
        accept_terms: Confirm that you accept ScanObjectNN's terms of use, to download it.
        method: Ours, which also learns from an image model, or the paper's.
        validate: Train on four fifths of the seen classes, and test on the rest.
        search_alpha: Validate each of the paper's four pairs of sizes; the best is printed last.
        fold: Which fifth a validation tests on, from 0 to 4.
        output: The checkpoint to write. Without it, a new file named after the data set.
        resume: Go on from the checkpoint's last finished epoch.
        overwrite: Replace the checkpoint if it exists.
        show_scenes: Do not train: save sample scenes with their sentences to this PNG file.
        device: Where to train: auto, cpu, cuda, cuda:N or mps.
    """
    settings = changes.apply(method)
    validating = validate or search_alpha
    if fold is not None and not validating:
        raise UsageError("--fold needs --validate or --search-alpha")
    if (search_alpha or show_scenes) and (output or resume or overwrite):
        raise UsageError("--search-alpha and --show-scenes write no checkpoint")
    if search_alpha and changes.alpha:
        raise UsageError("give --alpha or --search-alpha, not both")
    if show_scenes and show_scenes.suffix.lower() != ".png":
        raise UsageError(f"{show_scenes}: the picture's name must end in .png")
    split = open_zero_shot(
        dataset,
        data,
        seen=list(describe_labels(seen, None)),
        unseen=list(describe_labels(unseen, None)),
        up=up,
        accept_terms=accept_terms,
    )
    if validating:
        split = split.validation(fold or 0)
        report(f"Validating on {', '.join(split.unseen.classes)}.")
    if show_scenes:
        nothing = split.unseen.only([])
        split = replace(split, train=split.train.subset(per_class=8), seen=nothing, unseen=nothing)
    checkpoint = None
    if not (search_alpha or show_scenes):
        stem = Path(dataset).resolve().name + "-validation" * validating
        checkpoint = checkpoint_path(output, stem, resume=resume, overwrite=overwrite)

    objects = Objects.read(split)
    for failure in objects.failures:
        report(f"error: left out: {failure}")
    if show_scenes:
        _show_scenes(show_scenes, objects, settings)
    elif checkpoint:
        _print([_train(objects, settings, checkpoint, resume, validating, device)], format)
    else:
        _print(_search_alpha(objects, settings, device), format)
    return 1 if objects.failures else 0


def _show_scenes(path: Path, objects: Objects, settings: Settings) -> None:
    from pointspeak.scenes.generator import scenes_of
    from pointspeak.scenes.plots import save_samples

    save_samples(path, *scenes_of(objects.train, settings), settings.seed)
    report(f"Wrote {path}.")


def _train(
    objects: Objects,
    settings: Settings,
    checkpoint: Path,
    resume: bool,
    validating: bool,
    device: str,
) -> dict[str, Any]:
    from pointspeak.scenes import runs

    resuming = resume and checkpoint.exists()
    if resume:
        report(f"Resuming {checkpoint}." if resuming else f"There is no {checkpoint}: starting.")
    classes, count = len(objects.train.classes), len(objects.train.targets)
    report(f"Training on {count:,} objects of {classes} classes.")
    figures = runs.train(
        objects,
        settings,
        checkpoint=checkpoint,
        resume=resuming,
        validating=validating,
        device=device,
        on_epoch=partial(_report_epoch, settings.epochs, loss_plot_path(checkpoint)),
    )
    report(f"The network is in {checkpoint}; use it as --model.")
    return figures | {"checkpoint": str(checkpoint)}


def _search_alpha(objects: Objects, settings: Settings, device: str) -> list[dict[str, Any]]:
    from pointspeak.scenes import runs

    rows = []
    for alpha in ALPHAS:
        report("Trying --alpha {:g} {:g}.".format(*alpha))
        figures = runs.train(
            objects,
            replace(settings, alpha=alpha),
            validating=True,
            device=device,
            on_epoch=partial(_report_epoch, settings.epochs, None),
        )
        rows.append({"alpha_small": alpha[0], "alpha_big": alpha[1]} | figures)
    return sorted(rows, key=lambda row: (row["best_hm"], row["zsl"]))


def _report_epoch(epochs: int, plot: Path | None, history: list[dict[str, Any]]) -> None:
    from pointspeak.scenes.plots import save_loss_plot

    last = history[-1]
    figures = (f"{name} {last[name]:.4g}" for name in FIGURES if last.get(name) is not None)
    report(f"Epoch {last['epoch']} of {epochs}: {', '.join(figures).replace('_', ' ')}")
    if plot:
        save_loss_plot(plot, history)


def _print(rows: list[dict[str, Any]], format: Format) -> None:
    columns = [name for name in ("alpha_small", "alpha_big", *FIGURES) if name in rows[0]]
    by_class = rows[-1]["classes"]
    if format == "table" and len(rows) == 1 and by_class:
        with Writer(format, ["unseen class", "zsl"]) as out:
            for label, accuracy in by_class.items():
                out.write({"unseen class": label, "zsl": accuracy})
        print()
    if format == "csv":
        columns += [f"classes.{label}" for label in by_class]
    with Writer(format, columns) as out:
        for row in rows:
            out.write(row)
