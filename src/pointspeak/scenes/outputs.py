"""Where a run's checkpoint goes. An earlier run's is never lost unasked."""

from itertools import count
from pathlib import Path
from tempfile import TemporaryFile

from pointspeak.errors import UsageError
from pointspeak.pointnets.checkpoint import SUFFIX, read_checkpoint


def checkpoint_path(output: Path | None, stem: str, *, resume: bool, overwrite: bool) -> Path:
    """`output`, or else the first free name of `stem`, `stem-2`, ...; to resume, the last taken."""
    if resume and overwrite:
        raise UsageError("give --resume or --overwrite, not both")
    if output is None:
        output = Path(f"{stem}{SUFFIX}")
        for number in count(2):
            following = Path(f"{stem}-{number}{SUFFIX}")
            if not (following if resume or overwrite else output).exists():
                break
            output = following
    if output.suffix != SUFFIX or output.is_dir():
        raise UsageError(f"{output}: a checkpoint is a file whose name ends in {SUFFIX}")
    if output.exists():
        if resume:
            read_checkpoint(output)
        elif not overwrite:
            raise UsageError(
                f"{output} exists: add --resume or --overwrite, or choose another name"
            )
    _check_writable(output)
    return output


def loss_plot_path(checkpoint: Path) -> Path:
    return checkpoint.with_suffix(".loss.png")


def _check_writable(path: Path) -> None:
    """Find out now, and not after the first epoch."""
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        TemporaryFile(dir=path.parent).close()
    except OSError as error:
        raise UsageError(f"cannot write {path}: {error.strerror}") from error
