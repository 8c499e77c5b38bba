"""`pointspeak ui`."""

import threading
import webbrowser
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter, validators

from pointspeak.cli.options import (
    IndexOption,
    ModelOptions,
    ReadingOptions,
    UpOption,
    given_labels,
)
from pointspeak.cli.output import report
from pointspeak.errors import UsageError
from pointspeak.extras import require_extra
from pointspeak.index import Index


def ui(
    folder: Path,
    /,
    *,
    labels: Annotated[list[str] | None, Parameter(json_list=False)] = None,
    labels_file: Path | None = None,
    port: Annotated[int | None, Parameter(validator=validators.Number(gte=0, lt=2**16))] = None,
    browser: Annotated[bool, Parameter(negative="--no-browser")] = True,
    index: IndexOption = None,
    up: UpOption | None = None,
    reading: ReadingOptions = ReadingOptions(),  # noqa: B008 (frozen)
    models: ModelOptions = ModelOptions(),  # noqa: B008 (frozen)
) -> int:
    """Look through a folder in the browser, search it and correct its labels.

    Args:
        folder: The collection. It is indexed first, and nothing in it is changed.
        labels: The classes in plain words, with commas. Without them, those used last time.
        labels_file: A file of labels, each with any descriptions.
        port: The port on 127.0.0.1. Without it, 8765 or else any that is free.
        browser: Open the page in the browser.
    """
    require_extra("ui", "the page", "fastapi", "uvicorn", "python_multipart")
    from pointspeak.ui.collection import Collection
    from pointspeak.ui.labelling import Labelling
    from pointspeak.ui.server import LOOPBACK, create_app, listen, server_for

    if not folder.is_dir():
        raise UsageError(f"{folder} is not a folder")
    described = given_labels(labels, labels_file)
    with listen(port) as listening:
        opened = Index(index, **vars(models))
        opened.update(folder, up=up, options=reading.read_options())
        collection = Collection(opened, folder)
        server = server_for(create_app(collection, Labelling(collection, described)))
        address = f"http://{LOOPBACK}:{listening.getsockname()[1]}/"
        report(f"{len(collection.members):,} objects are at {address} until you press Ctrl-C.")
        if browser:
            threading.Thread(target=webbrowser.open, args=[address], daemon=True).start()
        server.run([listening])
    return 0
