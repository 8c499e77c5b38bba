"""Turns texts into the text tower's tokens."""

from collections.abc import Sequence

import numpy as np
from tokenizers import Tokenizer

from pointspeak.encoders.architecture import Tower
from pointspeak.encoders.transformer import Tokens


class TextTokenizer:
    def __init__(self, tower: Tower) -> None:
        self._c = tower.checkpoint
        self._t = Tokenizer.from_file(str(self._c.folder / "tokenizer.json"))
        self._t.enable_truncation(64)
        self._p = self._c.weight("text_model.embeddings.position_embedding.weight")

    def __call__(self, texts: Sequence[str]) -> list[tuple[list[int], Tokens]]:
        out = []
        for i, text in enumerate(texts):
            e = (
                self._c.rows(
                    "text_model.embeddings.token_embedding.weight", self._t.encode(text.lower()).ids
                )
                + self._p
            )
            bias = np.zeros((1, 1, 1, 64), np.float32)
            out.append(([i], {"embedded": e[None, ::-1].copy(), "bias": bias, "pool_bias": bias}))
        return out
