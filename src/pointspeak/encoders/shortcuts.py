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
from pointspeak.encoders.text_tokens import TextTokenizer
from pointspeak.encoders.transformer import Backdrop

REGISTERS = {
    # google/siglip2-base-patch16-224
    "aea9d64a45a3f78a": (0, 1, 11, 13, 14, 28, 41, 55, 153, 167, 194, 195),
}
"""By `weights_digest`: the patches, counted row by row, that draw the most attention when blank.

The model keeps what it knows of the whole picture in these, so they are never merged.
"""

INT8_TEXT_TOWERS = {"18139629969be390"}
"""By `weights_digest`: google/siglip2-base-patch16-224."""

CALIBRATION_TEXTS = (
    "wrench",
    "schreibtischlampe",
    "自行车",
    "part no. 4711-b, m8 x 40",
    "a photo of a giraffe.",
    "a sketch of a potted fern.",
    "a 3d model of a water tower.",
    "a point cloud of a delivery van",
    "a wooden toy in the shape of a sailing boat.",
    "a depth map of a spiral staircase, seen from above",
    "a grey render of an electric kettle on a white background.",
    "it has a long curved handle, two hinged jaws and a row of small teeth; it is wider than a "
    "pair of scissors and has no rings for the fingers.",
)


def weights_digest(tower: Tower) -> str:
    """Recognises a tower under any name, but not one trained further."""
    norm = "post_layernorm" if tower.side == "vision" else "final_layer_norm"
    last = f"{tower.prefix}.encoder.layers.{tower.layers - 1}"
    names = (f"{tower.prefix}.{norm}.weight", f"{last}.self_attn.q_proj.weight")
    sample = np.concatenate([tower.checkpoint.rows(name, [0]).ravel() for name in names])
    return hashlib.sha256(sample).hexdigest()[:16]


def find_registers(tower: Tower) -> tuple[int, ...] | None:
    """None for a tower that merges nothing."""
    return REGISTERS.get(weights_digest(tower))


def bears_int8(tower: Tower) -> bool:
    return weights_digest(tower) in REGISTERS.keys() | INT8_TEXT_TOWERS


def white_backdrop(tower: Tower) -> Backdrop:
    white = np.full((tower.image_size, tower.image_size, 3), 255, np.uint8)
    return measure_backdrop(tower, ImageTokenizer(tower)(white), layers=max(tower.layers // 4, 1))


def calibrate(tower: Tower, backdrop: Backdrop | None) -> Ranges:
    """Blank patches are merged if there is a backdrop."""
    if tower.side == "text":
        ranges = measure_ranges(tower, TextTokenizer(tower)(CALIBRATION_TEXTS), None)
        # These see one token a text: too few to measure, and too few to be worth rounding.
        for name in ("self_attn.out_proj", "mlp.fc1", "mlp.fc2"):
            del ranges[f"{tower.prefix}.encoder.layers.{tower.layers - 1}.{name}"]
        return ranges
    tokenizer = ImageTokenizer(tower, registers=find_registers(tower) if backdrop else None)
    return measure_ranges(tower, map(tokenizer, calibration_pictures()), backdrop)


def calibration_pictures() -> Pixels:
    """Generated shapes as each renderer draws them; see tools/draw_calibration_pictures.py."""
    from PIL import Image

    with files(__package__).joinpath("calibration.png").open("rb") as file:
        strip = np.asarray(Image.open(file).convert("RGB"))
    return strip.reshape(-1, strip.shape[1], strip.shape[1], 3)
