"""The frozen text models that a point network is trained against. Their features are cached."""

import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, Self

import numpy as np

from pointspeak.arrays import Floats
from pointspeak.encoders import DEFAULT_MODEL, load_encoder
from pointspeak.encoders.lazy import lazy
from pointspeak.encoders.text_cache import TextCache
from pointspeak.errors import ModelError
from pointspeak.pointnets.word_vectors import mean_vector, read_vectors

BERT_MODEL = "google-bert/bert-base-uncased"


@dataclass(frozen=True, slots=True)
class TextModel:
    """`name` is a hub name or an absolute path."""

    kind: Literal["image-text", "bert", "vectors"]
    name: str

    @classmethod
    def named(cls, text: str) -> Self:
        """From `siglip`, `bert`, a vectors file, a model's folder or an image-text hub name."""
        path = Path(text).expanduser()
        if text in ("bert", BERT_MODEL):
            return cls("bert", BERT_MODEL)
        if text == "siglip":
            return cls("image-text", DEFAULT_MODEL)
        if path.is_dir():
            return cls("bert" if _is_bert(path) else "image-text", str(path.resolve()))
        if path.is_file():
            return cls("vectors", str(path.resolve()))
        if path.suffix.lower() in (".txt", ".vec", ".bin", ".gz") or text in ("glove", "word2vec"):
            raise ModelError(f"there is no file {text}: name a word2vec or GloVe vectors file")
        return cls("image-text", text)

    def encode(self, texts: Sequence[str], device: str = "auto") -> Floats:
        """`(len(texts), dim)` features."""
        if self.kind == "image-text":
            return load_encoder(self.name, device=device).encode_texts(texts)
        model = lazy(lambda: self._load(texts))
        return TextCache((self, self._files()), lambda step: model()(step))(texts)

    def _load(self, texts: Sequence[str]) -> Callable[[Sequence[str]], Floats]:
        if self.kind == "bert":
            from pointspeak.pointnets.bert import Bert

            return Bert(self.name)
        path = Path(self.name)
        vectors = read_vectors(path, texts)
        return lambda step: np.stack([mean_vector(text, vectors, path) for text in step])

    def _files(self) -> list[tuple[int, int]]:
        """Changes when a local model does."""
        if not (path := Path(self.name)).is_absolute():
            return []
        if not path.exists():
            raise ModelError(f"the text model {path} is missing: put it back in that place")
        files = sorted(path.iterdir()) if path.is_dir() else [path]
        return [((status := file.stat()).st_size, status.st_mtime_ns) for file in files]


def _is_bert(folder: Path) -> bool:
    try:
        return json.loads((folder / "config.json").read_bytes())["model_type"] == "bert"
    except OSError, ValueError, LookupError:
        return False  # Loading it as an image-text model says what is wrong.
