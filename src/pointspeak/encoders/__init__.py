"""Image-text models: `load_encoder` gives an `Encoder` for a hub name or a folder."""

import threading
from functools import cache
from pathlib import Path

from pointspeak.encoders.base import Encoder
from pointspeak.encoders.checkpoint import Checkpoint, find_checkpoint
from pointspeak.encoders.options import Options, choose_device

__all__ = ["BLIP2_MODEL", "DEFAULT_MODEL", "Encoder", "load_encoder"]

DEFAULT_MODEL = "google/siglip2-base-patch16-224"
BLIP2_MODEL = "Salesforce/blip2-itm-vit-g"

_lock = threading.Lock()


def load_encoder(
    model: str | Path = DEFAULT_MODEL,
    *,
    device: str = "auto",
    precision: str = "auto",
    merge_blank: bool = False,
    regions: bool = False,
) -> Encoder:
    """The encoder for a CLIP, SigLIP or BLIP-2 checkpoint. Equal calls share one.

    Args:
        model: A name on the Hugging Face Hub, downloaded on first use, or a folder.
        device: `auto`, `cpu`, `cuda`, `cuda:N` or `mps`.
        precision: `auto` is the fastest that the device does well, `half` rules out int8, and
            `fp32` rules out all rounding.
        merge_blank: Spend little work on pure white patches, if the model is known to bear it.
        regions: Give five features a picture: the whole, then each quarter. BLIP-2 has its 32.

    Raises:
        ModelError: The model or the device is missing or unusable.
        UsageError: An unknown device or precision.
    """
    options = Options(choose_device(device), precision, merge_blank, regions)
    with _lock:
        return _shared_encoder(find_checkpoint(model), options)


@cache
def _shared_encoder(checkpoint: Checkpoint, options: Options) -> Encoder:
    if checkpoint.settings("config.json")["model_type"] == "blip-2":
        from pointspeak.encoders.blip2 import Blip2Encoder

        return Blip2Encoder(checkpoint, options)
    from pointspeak.encoders.two_tower import TwoTowerEncoder

    return TwoTowerEncoder(checkpoint, options)
