"""Finds a model's files, in a folder or on the Hugging Face Hub, and reads them."""

import hashlib
import json
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from pointspeak.arrays import Floats
from pointspeak.errors import ModelError
from pointspeak.progress import announce
from pointspeak.storage import cache_dir, fingerprint, write_atomic
from pointspeak.timeouts import limit_hub_timeouts

FILE_PATTERNS = ["*.json", "*.txt", "*.model", "model*.safetensors"]
MODEL_TYPES = ("clip", "siglip", "blip-2")


@dataclass(frozen=True)
class Checkpoint:
    """A model in transformers' layout.

    Attributes:
        name: What the user called it.
        identity: Hub name and revision, or a digest of a folder's content.
    """

    name: str
    folder: Path
    identity: str

    def settings(self, file: str) -> dict[str, Any]:
        """A JSON file of the model; empty if it has none of that name."""
        return _read_settings(self.folder / file)

    def weight(self, name: str) -> Floats:
        return self._file_with(name).get_tensor(name).astype(np.float32, copy=False)

    def rows(self, name: str, rows: list[int]) -> Floats:
        """Some rows of a large table, without reading the others."""
        table = self._file_with(name).get_slice(name)
        return np.concatenate([table[row : row + 1] for row in rows]).astype(np.float32)

    def __contains__(self, name: str) -> bool:
        return name in self._files

    def _file_with(self, name: str) -> Any:
        if name not in self:
            raise ModelError(f"Model {self.name} is incomplete: it has no weight {name}.")
        return self._files[name]

    @cached_property
    def _files(self) -> dict[str, Any]:
        """The open, memory-mapped file of each weight."""
        from safetensors import SafetensorError, safe_open

        files: dict[str, Any] = {}
        for path in _weight_files(self.folder):
            try:
                opened = safe_open(path, framework="numpy")
            except SafetensorError as error:
                raise ModelError(f"{path} is damaged ({error}). Download it again.") from error
            files |= dict.fromkeys(opened.keys(), opened)
        if any(opened.get_slice(name).get_dtype() == "BF16" for name, opened in files.items()):
            import ml_dtypes  # noqa: F401 (teaches NumPy bfloat16)
        return files


def find_checkpoint(model: str | Path) -> Checkpoint:
    """Only the first call for a hub name uses the network; its revision is then kept."""
    folder = Path(model).expanduser()
    if str(model) and folder.is_dir():
        _require_usable(str(model), folder)
        return Checkpoint(str(model), folder.resolve(), _content_digest(folder))
    name = str(model)
    if isinstance(model, Path) or name.startswith((".", "~")) or folder.anchor or folder.exists():
        raise ModelError(f"Model {name} is not a folder. Give a model's folder or its hub name.")

    record = cache_dir() / "models" / f"{fingerprint(name)}.json"
    files = [Path(file) for file in json.loads(record.read_bytes())] if record.exists() else []
    if not files or not all(file.exists() for file in files):
        announce(f"Fetching the model {name}. This happens once.")
        folder = _download(name, files[0].parent.name if files else None, ["config.json"])
        _require_supported(name, folder)
        folder = _download(name, folder.name, FILE_PATTERNS)
        _require_usable(name, folder)
        files = _model_files(folder.absolute())
        write_atomic(record, json.dumps([str(file) for file in files]).encode())
    folder = files[0].parent
    return Checkpoint(name, folder, f"{name}@{folder.name}")


def _read_settings(path: Path) -> dict[str, Any]:
    try:
        return json.loads(path.read_bytes()) if path.exists() else {}
    except ValueError as error:
        raise ModelError(f"{path} is not valid JSON: {error}") from error


def _weight_files(folder: Path) -> list[Path]:
    return sorted(folder.glob("model*.safetensors"))


def _model_files(folder: Path) -> list[Path]:
    return sorted(file for pattern in FILE_PATTERNS for file in folder.glob(pattern))


def _require_supported(name: str, folder: Path) -> None:
    if not (folder / "config.json").exists():
        raise ModelError(f"Model {name} has no config.json. It must be in transformers' format.")
    model_type = _read_settings(folder / "config.json").get("model_type")
    if model_type not in MODEL_TYPES:
        raise ModelError(
            f"Model {name} is of type {model_type}. Supported are CLIP, SigLIP and SigLIP 2 "
            "with a fixed picture size, and BLIP-2, in transformers' format."
        )


def _require_usable(name: str, folder: Path) -> None:
    _require_supported(name, folder)
    if not _weight_files(folder):
        raise ModelError(
            f"Model {name} has no model.safetensors. Pickled weights can run code, so they are "
            "not read: if you trust them, save them again with transformers' save_pretrained."
        )


def _content_digest(folder: Path) -> str:
    """The same for every copy of a model. Files are read again only when they have changed."""
    files = _model_files(folder.resolve())
    states = [(str(file), (stat := file.stat()).st_size, stat.st_mtime_ns) for file in files]
    record = cache_dir() / "models" / f"{fingerprint(states)}.digest"
    if not record.exists():
        digests = []
        for file in files:
            with file.open("rb") as content:
                digests.append(hashlib.file_digest(content, "sha256").hexdigest())
        write_atomic(record, f"folder@{fingerprint(digests)}".encode())
    return record.read_text()


def _download(name: str, revision: str | None, patterns: list[str]) -> Path:
    """The hub client locks, resumes and renames finished files, and shows the progress."""
    from huggingface_hub import errors, snapshot_download

    limit_hub_timeouts()
    try:
        return Path(snapshot_download(name, revision=revision, allow_patterns=patterns))
    except (errors.HFValidationError, errors.RepositoryNotFoundError) as error:
        raise ModelError(
            f"Model {name} is neither a folder nor a model that you may read on the Hugging Face "
            "Hub. Check the name; for a private or gated model, run `hf auth login`."
        ) from error
    except Exception as error:  # The client lets its HTTP library's own errors through.
        raise ModelError(
            f"Could not download the model {name}: {str(error).strip().partition('\n')[0]}\n"
            "The first run needs the network. Connect and run again, or give --model a folder "
            "that holds a copy of the model."
        ) from error
