"""The encoder for BLIP-2's first stage: 32 query features a picture, and a text's [CLS]."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from pointspeak.arrays import Floats, Pixels, unit
from pointspeak.encoders.base import VERSION
from pointspeak.encoders.checkpoint import Checkpoint
from pointspeak.encoders.gathering import Gatherer
from pointspeak.encoders.lazy import lazy
from pointspeak.encoders.options import Options
from pointspeak.encoders.preprocessing import Preprocessing, check_images
from pointspeak.encoders.text_cache import TextCache
from pointspeak.encoders.text_tokens import load_tokenizer
from pointspeak.errors import ModelError

BATCH_IMAGES = 16


class Blip2Encoder:
    """An `Encoder` that runs in PyTorch everywhere: in half precision on a GPU, else in fp32."""

    def __init__(self, checkpoint: Checkpoint, options: Options) -> None:
        self._checkpoint = checkpoint
        self._half = options.device != "cpu" and options.precision != "fp32"
        self.key = f"{checkpoint.identity} v{VERSION} {options.precision}"
        self.device = options.device
        self._vision = lazy(lambda: self._load("Blip2VisionModelWithProjection"))
        self._text = lazy(lambda: self._load("Blip2TextModelWithProjection"))
        self._gatherer = Gatherer(self._encode_batch, BATCH_IMAGES)
        self._text_cache = TextCache(self.key, self._encode_new_texts)

    def preload(self) -> None:
        self._vision()

    def encode_images(self, images: Pixels) -> Floats:
        check_images(images)
        return self._gatherer(images)

    def encode_texts(self, texts: Sequence[str]) -> Floats:
        return self._text_cache(texts)

    def _encode_batch(self, images: list[Pixels]) -> Floats:
        import torch

        model = self._vision()
        preprocessing = Preprocessing.read(self._checkpoint, model.config.vision_config.image_size)
        resized = np.stack([preprocessing.resize(image) for image in images])
        pixels = torch.from_numpy(resized * preprocessing.gain + preprocessing.offset)
        with torch.inference_mode():
            output = model(pixel_values=pixels.permute(0, 3, 1, 2).to(self.device))
        return unit(output.image_embeds.float().cpu().numpy())

    def _encode_new_texts(self, texts: Sequence[str]) -> Floats:
        """The tokenizer is used alone: the processor would put image placeholders first."""
        import torch

        model = self._text()
        longest = model.config.qformer_config.max_position_embeddings
        tokenizer = load_tokenizer(self._checkpoint, longest)
        tokenizer.enable_padding()
        encoded = tokenizer.encode_batch(list(texts))
        with torch.inference_mode():
            output = model(
                input_ids=torch.tensor([text.ids for text in encoded]).to(self.device),
                attention_mask=torch.tensor([text.attention_mask for text in encoded]).to(
                    self.device
                ),
            )
        return unit(output.text_embeds[:, 0].float().cpu().numpy())

    def _load(self, class_name: str) -> Any:
        import torch
        import transformers

        # Each half of the model would list the other half's weights as unexpected.
        verbosity = transformers.logging.get_verbosity()
        transformers.logging.set_verbosity_error()
        try:
            model, report = getattr(transformers, class_name).from_pretrained(
                self._checkpoint.folder,
                dtype=torch.float16 if self._half else torch.float32,
                use_safetensors=True,
                output_loading_info=True,
            )
        finally:
            transformers.logging.set_verbosity(verbosity)
        if missing := report["missing_keys"]:
            raise ModelError(
                f"Model {self._checkpoint.name} has no weight {min(missing)}. Of BLIP-2's "
                "checkpoints only those for image-text matching (itm) can be used."
            )
        return model.to(self.device).eval()
