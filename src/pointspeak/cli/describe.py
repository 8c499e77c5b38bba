"""`pointspeak describe`."""

import os
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter, validators

from pointspeak.classes import describe_labels, split_labels
from pointspeak.cli.output import report
from pointspeak.errors import UsageError
from pointspeak.io.labels import read_labels, write_labels
from pointspeak.progress import track
from pointspeak.prompts.writing import LanguageModel, describe_label
from pointspeak.storage import atomic_path

# Not a provider's own variable, whose key would then go to whichever endpoint is named.
KEY_VARIABLE = "POINTSPEAK_API_KEY"


def describe(
    *,
    model: str,
    output: Annotated[Path, Parameter(alias="-o")],
    labels: Annotated[list[str] | None, Parameter(json_list=False)] = None,
    labels_file: Path | None = None,
    endpoint: str | None = None,
    timeout: Annotated[float, Parameter(validator=validators.Number(gt=0))] = 60,
    retries: Annotated[int, Parameter(validator=validators.Number(gte=0))] = 3,
    resume: bool = False,
) -> None:
    """Have a language model describe how each label's shape differs from the others'.

    Args:
        model: The language model: a hub name or a folder, or its name at the endpoint.
        output: The file to write, which you can edit and give to --labels-file.
        labels: The classes in plain words, with commas.
        labels_file: A file of labels. Those that have descriptions keep them.
        endpoint: An OpenAI-compatible address, such as http://localhost:8080/v1. Its key, if it
            needs one, is read from POINTSPEAK_API_KEY.
        timeout: Seconds to wait for the endpoint.
        retries: How often to ask again when the endpoint is slow, busy or unreachable.
        resume: Add to the output file the descriptions that it lacks.
    """
    described = read_labels(labels_file) if labels_file else {}
    typed = [label for text in labels or () for label in split_labels(text)]
    if typed or described:
        described = describe_labels([*typed, *described], described)
    if output.exists():
        if not resume:
            raise UsageError(f"{output} exists: name another file, or add --resume to complete it")
        for label, texts in read_labels(output).items():
            described[label] = texts or described.get(label, [])
    if len(described := describe_labels(described or None, None)) < 2:
        raise UsageError("give at least two labels to compare, with --labels or --labels-file")

    asked: LanguageModel
    if endpoint:
        from pointspeak.prompts.endpoint import Endpoint

        key = os.environ.get(KEY_VARIABLE)
        asked = Endpoint(endpoint, model, key=key, timeout=timeout, retries=retries)
    else:
        from pointspeak.prompts.local import LocalModel

        asked = LocalModel(model)

    missing = [label for label, texts in described.items() if not texts]
    for done, label in enumerate(track(missing, "Describing")):
        try:
            described[label] = describe_label(asked, label, list(described))
        except BaseException:
            if done:
                report(f"{output} has the descriptions so far; add --resume to go on.")
            raise
        _save(output, described)
    if not output.exists():
        _save(output, described)
    report(f"Described {len(missing)} of {len(described)} labels in {output}.")


def _save(path: Path, described: dict[str, list[str]]) -> None:
    with atomic_path(path) as scratch:
        write_labels(scratch, described)
