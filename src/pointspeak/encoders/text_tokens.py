"""Turns texts into the text tower's tokens."""

from collections.abc import Iterator, Sequence

import numpy as np
from tokenizers import Tokenizer

from pointspeak.encoders.architecture import Tower
from pointspeak.encoders.checkpoint import Checkpoint
from pointspeak.encoders.tokens import HIDDEN, Tokens
from pointspeak.errors import ModelError


def load_tokenizer(checkpoint: Checkpoint, max_length: int) -> Tokenizer:
    """One that does not pad, and takes a label such as `<eos>` as plain text."""
    path = checkpoint.folder / "tokenizer.json"
    try:
        tokenizer = Tokenizer.from_file(str(path))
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
        self._tokenizer = load_tokenizer(checkpoint, len(self._positions))
        # SigLIP was trained on padded texts and attends to the padding, so it cannot be left out.
        if not self._causal:
            pad = checkpoint.settings("tokenizer_config.json").get("pad_token")
            pad = pad["content"] if isinstance(pad, dict) else pad
            if pad is None or (pad_id := self._tokenizer.token_to_id(pad)) is None:
                raise ModelError(f"Model {checkpoint.name} has no pad_token in its tokenizer.")
            self._tokenizer.enable_padding(pad_id=pad_id, length=len(self._positions))

    def __call__(self, texts: Sequence[str]) -> Iterator[Tokens]:
        """Both families pool the last token, so each text's tokens are in reverse order."""
        for text in texts:
            words, places = np.unique(self._tokenizer.encode(text.lower()).ids, return_inverse=True)
            table = self._checkpoint.rows(
                "text_model.embeddings.token_embedding.weight", words.tolist()
            )
            embedded = (table[places] + self._positions[: len(places)])[::-1]
            everyone = np.zeros((1, len(places)), np.float32)
            later_words = np.tri(len(places), k=-1, dtype=np.float32)
            yield Tokens(embedded, later_words * HIDDEN if self._causal else everyone, everyone)
