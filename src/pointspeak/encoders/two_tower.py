"""The encoder for CLIP and SigLIP checkpoints."""

from collections.abc import Callable, Iterable, Iterator, Sequence

import numpy as np

from pointspeak.arrays import Floats, Pixels, unit
from pointspeak.encoders.architecture import Tower, read_tower
from pointspeak.encoders.checkpoint import Checkpoint
from pointspeak.encoders.image_tokens import ImageTokenizer
from pointspeak.encoders.lazy import lazy
from pointspeak.encoders.preprocessing import check_images
from pointspeak.encoders.text_cache import TextCache
from pointspeak.encoders.text_tokens import TextTokenizer
from pointspeak.encoders.transformer import Tokens

type Runner = Callable[[Iterable[Tokens]], Iterator[Floats]]

VERSION = 0
"""Raise this whenever a change here moves the features: it is part of every cache's key."""


class TwoTowerEncoder:
    """An `Encoder`. Each tower is loaded when it is first needed."""

    def __init__(
        self, checkpoint: Checkpoint, *, device: str, exact: bool, merge_blank: bool, regions: bool
    ) -> None:
        self._device, self._exact = device, exact
        vision, text = read_tower(checkpoint, "vision"), read_tower(checkpoint, "text")
        model_key = f"{checkpoint.identity} v{VERSION}" + " fp32" * exact
        self.key = model_key + " merged" * merge_blank + " regions" * regions
        self._image_tokenizer = lazy(
            lambda: ImageTokenizer(vision, merge_blank=merge_blank, regions=regions)
        )
        self._text_tokenizer = lazy(lambda: TextTokenizer(text))
        self._vision = lazy(lambda: self._load(vision))
        self._text = lazy(lambda: self._load(text))
        self._text_cache = TextCache(model_key, self._encode_new_texts)

    def encode_images(self, images: Pixels) -> Floats:
        check_images(images)
        return unit(np.concatenate(list(self._vision()(map(self._image_tokenizer(), images)))))

    def encode_texts(self, texts: Sequence[str]) -> Floats:
        return self._text_cache(texts)

    def _encode_new_texts(self, texts: Sequence[str]) -> Floats:
        places, batches = zip(*self._text_tokenizer()(texts), strict=True)
        features = np.concatenate(list(self._text()(batches)))[:, 0]
        return unit(features[np.argsort(np.concatenate(places))])

    def _load(self, tower: Tower) -> Runner:
        from pointspeak.encoders.runtime import compile_cached
        from pointspeak.encoders.graph import GraphOperations, build_graph

        key = (tower.checkpoint.identity, tower.side, VERSION)
        return compile_cached(
            key, lambda: build_graph(tower, GraphOperations()), exact=self._exact
        ).map
