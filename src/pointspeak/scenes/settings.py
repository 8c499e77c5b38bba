"""What a run can be told, and the two methods: ours and the paper's."""

import math
from dataclasses import asdict, dataclass, replace
from typing import Literal

from pointspeak.errors import UsageError
from pointspeak.pointnets.checkpoint import Backbone

type Method = Literal["default", "paper"]

ALPHAS = ((0.2, 5.0), (0.3, 3.0), (0.5, 2.0), (0.7, 1.5))
# The teacher is the slow part of a short run, so a short run asks it less.
GENERATED_AN_EPOCH, GENERATED_MOST = 150, 3000


@dataclass(frozen=True, kw_only=True)
class Settings:
    """One run. The defaults are the paper's; `Changes` describes the fields.

    Attributes:
        text_head: Learn a head for the text features. Without one, points are mapped straight to
            the text model's own space, where its image features lie too.
        schedule: `halving` every 20 epochs, or a warm-up and a `cosine` over the whole run.
        plain_share: The share of scenes that are one plain object, if not that of any template.
        views: The quarter turns of an object that are averaged when it is named.
    """

    backbone: Backbone = "pointnet"
    text: str = "bert"
    text_head: bool = True
    epochs: int = 100
    steps: int | None = None
    batch_size: int = 64
    learning_rate: float = 1e-3
    schedule: Literal["halving", "cosine"] = "halving"
    points: int = 1024
    views: int = 1
    scenes: bool = True
    plain_share: float | None = None
    prompts: bool = True
    partners: int = 32
    alpha: tuple[float, float] = (0.5, 2.0)
    generated: int | None = 0
    seen_bias: float = 0.0
    seed: int = 0

    def __post_init__(self) -> None:
        ranges = {
            "epochs": (1, math.inf), "steps": (1, math.inf), "batch_size": (2, 1024),
            "learning_rate": (1e-9, 1), "points": (32, 1024), "partners": (0, math.inf),
            "generated": (0, 10**6), "seen_bias": (-1, 1), "seed": (0, 2**32 - 1),
        }  # fmt: skip
        for name, (low, high) in ranges.items():
            if (value := getattr(self, name)) is not None and not low <= value <= high:
                bounds = f"at least {low}" if high == math.inf else f"from {low} to {high}"
                raise UsageError(f"--{name.replace('_', '-')} must be {bounds}, not {value}")
        if not 0.01 <= self.alpha[0] < 1 < self.alpha[1] <= 100:
            raise UsageError("--alpha takes a size from 0.01 to under 1, then one over 1, to 100")
        if self.text_head and self.generated != 0:
            raise UsageError("--generated is for the default method: the paper's has no teacher")

    @property
    def generated_count(self) -> int:
        usual = min(GENERATED_MOST, GENERATED_AN_EPOCH * self.epochs)
        return usual if self.generated is None else self.generated


METHODS: dict[Method, Settings] = {
    "paper": Settings(),
    "default": Settings(
        text="siglip",
        text_head=False,
        epochs=30,
        steps=100,
        batch_size=32,
        learning_rate=2e-3,
        schedule="cosine",
        points=256,
        views=4,
        plain_share=0.75,
        partners=1,
        generated=None,
        seen_bias=0.16,
    ),
}


@dataclass(frozen=True, kw_only=True)
class Changes:
    """Settings to use in place of a method's own.

    Attributes:
        backbone: The point network.
        text: The frozen text model: siglip, bert, a word2vec or GloVe file, a BERT folder, or an
            image-text model's hub name or folder.
        epochs: How many epochs to train.
        steps: The steps in an epoch; the paper's method draws a scene for each training object.
        batch_size: The scenes in a step.
        learning_rate: Adam's highest learning rate.
        points: The points in a scene.
        no_scenes: Train on single objects only.
        no_prompts: Describe a scene by its classes' names alone.
        partners: With how many other classes each shares scenes; 0 for none.
        alpha: The sizes of small and big objects, as in 0.5 2.
        generated: How many generated shapes the image model teaches; 0 for no teacher.
        seen_bias: Is taken off the cosines of the seen classes; --validate reports the best.
        seed: Decides the first weights and every scene.
    """

    backbone: Backbone | None = None
    text: str | None = None
    epochs: int | None = None
    steps: int | None = None
    batch_size: int | None = None
    learning_rate: float | None = None
    points: int | None = None
    no_scenes: bool = False
    no_prompts: bool = False
    partners: int | None = None
    alpha: tuple[float, float] | None = None
    generated: int | None = None
    seen_bias: float | None = None
    seed: int | None = None

    def apply(self, method: Method) -> Settings:
        given = {name: value for name, value in asdict(self).items() if value is not None}
        given |= {name: not given.pop(f"no_{name}") for name in ("scenes", "prompts")}
        return replace(METHODS[method], **given)
