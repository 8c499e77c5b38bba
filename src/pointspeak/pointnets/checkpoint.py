"""A trained network's file: safetensors, with a JSON header. Nothing is pickled."""

import hashlib
import json
import os
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, Literal

import numpy as np
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save

from pointspeak.arrays import Floats
from pointspeak.errors import ModelError
from pointspeak.pointnets.texts import TextModel
from pointspeak.storage import atomic_path

FORMAT_VERSION = 1
SUFFIX = ".safetensors"
_HEADER = "pointspeak network"

type Backbone = Literal["pointnet", "edgeconv", "pointconv"]


@dataclass(frozen=True, slots=True, kw_only=True)
class Design:
    """All that is needed, beside its weights, to name objects with a network.

    Attributes:
        backbone: The kind of point network.
        points: The points in one view.
        views: How many views of an object are averaged.
        text: The frozen text model.
        text_head: Whether text features pass through a learned head, or are only centred.
        templates: The sentences around a label, whose features are averaged.
        seen: The classes that it was trained on.
        scale: Turns cosines into log-odds.
        seen_bias: Is taken off the cosine of a label that is a seen class.
    """

    backbone: Backbone
    points: int
    views: int
    text: TextModel
    text_head: bool
    templates: list[str]
    seen: list[str]
    scale: float
    seen_bias: float


@dataclass(frozen=True, slots=True, eq=False)
class NetworkFile:
    """A checkpoint's content.

    Attributes:
        design: How the network is used.
        arrays: Its weights and, until training ends, the optimiser's state.
        run: What training needs to go on; naming ignores it.
    """

    design: Design
    arrays: Mapping[str, Floats]
    run: Mapping[str, Any]


def is_checkpoint(model: str) -> bool:
    """Whether a `--model` means a trained network, and not a hub name or a folder."""
    path = Path(model).expanduser()
    return os.path.isfile(path) or (path.suffix == SUFFIX and not os.path.isdir(path))  # noqa: PTH112, PTH113 (never raise)


def write_checkpoint(path: Path, content: NetworkFile) -> None:
    """After a crash or a power cut the file is the old one or the new one, whole."""
    header = {"version": FORMAT_VERSION, "design": asdict(content.design), "run": content.run}
    text = json.dumps(header)
    metadata = {_HEADER: text, "sha256": _digest(text, content.arrays)}
    with atomic_path(path) as scratch, scratch.open("wb") as file:
        file.write(save(dict(content.arrays), metadata))
        file.flush()
        os.fsync(file.fileno())


def read_checkpoint(path: Path) -> tuple[NetworkFile, str]:
    """The content, and its checksum."""
    if not path.is_file():
        raise ModelError(f"{path}: there is no such checkpoint; `pointspeak train` writes one")
    try:
        with safe_open(path, "numpy") as file:
            metadata = file.metadata() or {}
            if _HEADER not in metadata:
                raise ModelError(f"{path} is not a checkpoint that `pointspeak train` wrote")
            header = json.loads(metadata[_HEADER])
            if header["version"] > FORMAT_VERSION:
                raise ModelError(f"{path} was written by a later release: upgrade pointspeak")
            arrays = {name: file.get_tensor(name) for name in file.offset_keys()}
        if metadata["sha256"] != _digest(metadata[_HEADER], arrays):
            raise ValueError("its checksum is wrong")
        design = Design(**header["design"] | {"text": TextModel(**header["design"]["text"])})
        return NetworkFile(design, arrays, header["run"]), metadata["sha256"]
    except (SafetensorError, LookupError, TypeError, ValueError) as error:
        raise ModelError(f"{path} is damaged, or is not a checkpoint ({error})") from error


def _digest(header: str, arrays: Mapping[str, Floats]) -> str:
    digest = hashlib.sha256(header.encode())
    for name in sorted(arrays):
        digest.update(repr((name, arrays[name].shape, arrays[name].dtype.str)).encode())
        digest.update(np.ascontiguousarray(arrays[name]).data)
    return digest.hexdigest()
