"""The `pointspeak` command. A subcommand's module is imported only when it runs."""

import atexit
import gc
import io
import os
import sys
from collections.abc import Sequence
from contextlib import suppress
from typing import NoReturn

from cyclopts import App, Parameter

from pointspeak.cli.output import report
from pointspeak.errors import PointspeakError, UsageError

app = App(
    name="pointspeak",
    help="Name 3D point clouds and meshes from typed labels or a few examples.",
    default_parameter=Parameter(negative=()),
    result_action="return_value",
    suppress_keyboard_interrupt=False,
)

COMMANDS = {
    "classify": ("classify:classify", "Name 3D files from labels, examples or both."),
    "index": ("index:index", "Index folders for search, or bring the index up to date."),
    "search": ("search:search", "Find indexed objects by words, by shape or by photo."),
    "ui": ("ui:ui", "Look through a folder in the browser and correct its labels."),
    "demo": ("demo:demo", "Name some built-in shapes; needs no files."),
    "info": ("info:info", "Show what is read from 3D files."),
    "render": ("render:render", "Save the pictures that the model sees."),
    "describe": ("describe:describe", "Have a language model describe labels."),
    "eval": ("evaluate:evaluate", "Measure accuracy and speed on a benchmark."),
    "train": ("train:train", "Train a point network on generated scenes."),
    "cache": ("cache:cache", "Show or clear the cache of features."),
}
for position, (name, (target, summary)) in enumerate(COMMANDS.items()):
    app.command(f"pointspeak.cli.{target}", name=name, help=summary, sort_key=position)


def main(arguments: Sequence[str] | None = None) -> int:
    """Run a command. Returns 0 if all was done, 1 if something failed, 2 for wrong usage."""
    if arguments is None:
        _spare_the_collector()
    if isinstance(sys.stdout, io.TextIOWrapper):
        # File names need not be valid in the output's encoding.
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        status = app(sys.argv[1:] if arguments is None else arguments)
        sys.stdout.flush()
    except BrokenPipeError:
        _stop_now(141)
    except KeyboardInterrupt:
        _stop_now(130)
    except (PointspeakError, OSError) as error:
        report(f"error: {error}")
        return 2 if isinstance(error, UsageError) else 1
    return status or 0


def _spare_the_collector() -> None:
    """Imports make 130,000 lasting objects, and searching them for garbage takes half a second.

    Most of that is at exit. Only a process that is all ours may skip it: we close our files.
    """
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)


def _stop_now(status: int) -> NoReturn:
    """Exit without waiting for threads, which may be deep in a download or a huge file.

    Every cache is written so that it survives this.
    """
    with suppress(OSError):
        sys.stdout.flush()
    os._exit(status)
