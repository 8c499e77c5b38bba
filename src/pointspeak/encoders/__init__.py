"""Image-text models: `load_encoder` gives an `Encoder` for a hub name or a folder."""

import threading
from functools import cache
from pathlib import Path

from pointspeak.encoders.base import Encoder
from pointspeak.encoders.checkpoint import find_checkpoint

__all__ = ["BLIP2_MODEL", "DEFAULT_MODEL", "Encoder", "load_encoder"]

DEFAULT_MODEL = "google/siglip2-base-patch16-224"
BLIP2_MODEL = "Salesforce/blip2-itm-vit-g"

_lock = threading.Lock()


@cache
def load_encoder(
    model: str | Path = DEFAULT_MODEL,
    *,
    device: str = "auto",
    precision: str = "auto",
    merge_blank: bool = False,
    regions: bool = False,
) -> Encoder:
    from pointspeak.encoders.two_tower import TwoTowerEncoder

    return TwoTowerEncoder(
        find_checkpoint(model),
        device=device,
        exact=precision == "fp32",
        merge_blank=merge_blank,
        regions=regions,
    )
