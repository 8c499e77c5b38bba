"""Turns texts into the text tower's tokens."""

from collections.abc import Iterator, Sequence
from functools import lru_cache

import numpy as np
from tokenizers import Tokenizer

from pointspeak.encoders.architecture import Tower
from pointspeak.encoders.checkpoint import Checkpoint
from pointspeak.encoders.excerpts import tokenizer_excerpt
from pointspeak.encoders.tokens import HIDDEN, Tokens
from pointspeak.errors import ModelError


def load_tokenizer(
    checkpoint: Checkpoint, max_length: int, excerpt: str | None = None
) -> Tokenizer:
    """One that does not pad, and takes a label such as `<eos>` as plain text."""
    path = checkpoint.folder / "tokenizer.json"
    try:
        tokenizer = Tokenizer.from_str(excerpt) if excerpt else Tokenizer.from_file(str(path))
    except Exception as error:  # The library raises nothing narrower.
        raise ModelError(f"Model {checkpoint.name} has no usable {path.name}: {error}") from error
    tokenizer.no_padding()
    tokenizer.enable_truncation(max_length)
    tokenizer.encode_special_tokens = True
    return tokenizer


class TextTokenizer:
    def __init__(self, tower: Tower) -> None:
        self._checkpoint = checkpoint = tower.checkpoint
        self._causal = tower.family == "clip"
        self._positions = checkpoint.weight("text_model.embeddings.position_embedding.weight")
        # A tokenizer that has no excerpts is loaded once.
        self._tokenizer = lru_cache(1)(self._load)

    def __call__(self, texts: Sequence[str]) -> Iterator[Tokens]:
        texts = [text.lower() for text in texts]
        tokenizer = self._tokenizer(tokenizer_excerpt(self._checkpoint, texts))
        return (self._embed(tokenizer.encode(text).ids) for text in texts)

    def _load(self, excerpt: str | None) -> Tokenizer:
        checkpoint = self._checkpoint
        tokenizer = load_tokenizer(checkpoint, len(self._positions), excerpt)
        # SigLIP was trained on padded texts and computes in the padding, so none can be left out.
        if not self._causal:
            pad = checkpoint.settings("tokenizer_config.json").get("pad_token")
            pad = pad["content"] if isinstance(pad, dict) else pad
            if pad is None or (pad_id := tokenizer.token_to_id(pad)) is None:
                raise ModelError(f"Model {checkpoint.name} has no pad_token in its tokenizer.")
            tokenizer.enable_padding(pad_id=pad_id, length=len(self._positions))
        return tokenizer

    def _embed(self, ids: list[int]) -> Tokens:
        """Both families pool the last token, so the tokens are in reverse order."""
        words, places = np.unique(ids, return_inverse=True)
        table = self._checkpoint.rows(
            "text_model.embeddings.token_embedding.weight", words.tolist()
        )
        embedded = (table[places] + self._positions[: len(places)])[::-1]
        everyone = np.zeros((1, len(places)), np.float32)
        later_words = np.tri(len(places), k=-1, dtype=np.float32)
        return Tokens(embedded, later_words * HIDDEN if self._causal else everyone, everyone)
