"""What a CLIP or SigLIP checkpoint's configuration says about its two towers."""

from dataclasses import dataclass
from typing import Any, Literal

from pointspeak.encoders.checkpoint import Checkpoint
from pointspeak.errors import ModelError

type Family = Literal["clip", "siglip"]
type Side = Literal["vision", "text"]

ACTIVATIONS = ("gelu", "gelu_pytorch_tanh", "quick_gelu")

# Checkpoints leave out the values that equal transformers' defaults.
_BASE = {"hidden_size": 768, "num_hidden_layers": 12, "num_attention_heads": 12, "image_size": 224}
_SIGLIP = _BASE | {"hidden_act": "gelu_pytorch_tanh", "layer_norm_eps": 1e-6}
_CLIP = _BASE | {"hidden_act": "quick_gelu", "layer_norm_eps": 1e-5}
_DEFAULTS: dict[tuple[Family, Side], dict[str, Any]] = {
    ("siglip", "vision"): _SIGLIP | {"patch_size": 16},
    ("siglip", "text"): _SIGLIP,
    ("clip", "vision"): _CLIP | {"patch_size": 32},
    ("clip", "text"): _CLIP | {"hidden_size": 512, "num_attention_heads": 8},
}


@dataclass(frozen=True, slots=True)
class Tower:
    """One transformer of a checkpoint. The sizes of picture and patch are 0 for text."""

    checkpoint: Checkpoint
    family: Family
    side: Side
    width: int
    layers: int
    heads: int
    activation: str
    epsilon: float
    image_size: int
    patch_size: int

    @property
    def prefix(self) -> str:
        return f"{self.side}_model"


def read_tower(checkpoint: Checkpoint, side: Side) -> Tower:
    config = checkpoint.settings("config.json")
    family = config["model_type"]
    stated = config.get(f"{side}_config_dict") or config.get(f"{side}_config") or {}
    values = _DEFAULTS[family, side] | stated
    if values["hidden_act"] not in ACTIVATIONS:
        raise ModelError(
            f"Model {checkpoint.name} uses the activation {values['hidden_act']}; "
            f"supported are {', '.join(ACTIVATIONS)}."
        )
    return Tower(
        checkpoint,
        family,
        side,
        width=values["hidden_size"],
        layers=values["num_hidden_layers"],
        heads=values["num_attention_heads"],
        activation=values["hidden_act"],
        epsilon=values["layer_norm_eps"],
        image_size=values["image_size"] if side == "vision" else 0,
        patch_size=values["patch_size"] if side == "vision" else 0,
    )
