"""How a model is to be run, and on which device."""

import platform
import re
import shutil
import sys
from dataclasses import dataclass

from pointspeak.errors import ModelError, UsageError

PRECISIONS = ("auto", "half", "fp32")


@dataclass(frozen=True, slots=True)
class Options:
    """The arguments of `load_encoder`, with a definite device."""

    device: str = "cpu"
    precision: str = "auto"
    merge_blank: bool = False
    regions: bool = False

    def __post_init__(self) -> None:
        if self.precision not in PRECISIONS:
            raise UsageError(
                f"Unknown precision {self.precision!r}. Choose from {', '.join(PRECISIONS)}."
            )


def choose_device(device: str) -> str:
    """`auto` takes a GPU if PyTorch can use one. PyTorch is imported only if there may be one."""
    if not re.fullmatch(r"auto|cpu|mps|cuda(:\d+)?", device):
        raise UsageError(f"Unknown device {device!r}. Choose from auto, cpu, cuda, cuda:N, mps.")
    if device == "auto":
        apple_silicon = (sys.platform, platform.machine()) == ("darwin", "arm64")
        likely = "mps" if apple_silicon else "cuda" if shutil.which("nvidia-smi") else "cpu"
        return likely if _is_present(likely) else "cpu"
    if not _is_present(device):
        raise ModelError(
            f"PyTorch finds no device {device}. Use --device cpu, or check the GPU's driver and "
            "that the installed PyTorch is a build for it."
        )
    return device


def _is_present(device: str) -> bool:
    if device == "cpu":
        return True
    import torch

    if device == "mps":
        return torch.backends.mps.is_available()
    index = int(device.partition(":")[2] or 0)
    return torch.cuda.is_available() and index < torch.cuda.device_count()
