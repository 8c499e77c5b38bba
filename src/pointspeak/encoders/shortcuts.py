"""Which checkpoints may merge blank patches and run in int8, and what they need to.

Both shortcuts rest on how one set of weights behaves, so only measured checkpoints take them.
"""

import hashlib
from importlib.resources import files

import numpy as np

from pointspeak.arrays import Pixels
from pointspeak.encoders.architecture import Tower
from pointspeak.encoders.image_tokens import ImageTokenizer
from pointspeak.encoders.measuring import Ranges, measure_backdrop, measure_ranges
from pointspeak.encoders.transformer import Backdrop

REGISTERS = {
    # google/siglip2-base-patch16-224
    "aea9d64a45a3f78a": (0, 1, 11, 13, 14, 28, 41, 55, 153, 167, 194, 195),
}
"""By `weights_digest`: the patches, counted row by row, that draw the most attention when blank.

The model keeps what it knows of the whole picture in these, so they are never merged.
"""


def weights_digest(tower: Tower) -> str:
    """Recognises a checkpoint under any name, but not one trained further."""
    last = f"vision_model.encoder.layers.{tower.layers - 1}"
    names = ("vision_model.post_layernorm.weight", f"{last}.self_attn.q_proj.weight")
    sample = np.concatenate([tower.checkpoint.rows(name, [0]).ravel() for name in names])
    return hashlib.sha256(sample).hexdigest()[:16]


def find_registers(tower: Tower) -> tuple[int, ...] | None:
    """None for a tower that takes no shortcuts."""
    return REGISTERS.get(weights_digest(tower)) if tower.side == "vision" else None


def white_backdrop(tower: Tower) -> Backdrop:
    white = np.full((tower.image_size, tower.image_size, 3), 255, np.uint8)
    return measure_backdrop(tower, ImageTokenizer(tower)(white), layers=max(tower.layers // 4, 1))


def calibrate(tower: Tower, tokenizer: ImageTokenizer, backdrop: Backdrop | None) -> Ranges:
    return measure_ranges(tower, map(tokenizer, calibration_pictures()), backdrop)


def calibration_pictures() -> Pixels:
    """Generated shapes as each renderer draws them; see tools/draw_calibration_pictures.py."""
    from PIL import Image

    with files(__package__).joinpath("calibration.png").open("rb") as file:
        strip = np.asarray(Image.open(file).convert("RGB"))
    return strip.reshape(-1, strip.shape[1], strip.shape[1], 3)
