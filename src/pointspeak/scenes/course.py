"""All that a run learns from: its scenes, their sentences' features, and any teacher's lessons."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from pointspeak.arrays import Floats, Indices
from pointspeak.errors import UsageError
from pointspeak.pointnets.checkpoint import Design
from pointspeak.pointnets.texts import TextModel
from pointspeak.prompts.templates import TEMPLATES as PICTURE_TEMPLATES
from pointspeak.scenes.generator import TEMPLATES, SceneGenerator, scenes_of
from pointspeak.scenes.loss import TEMPERATURE
from pointspeak.scenes.objects import Clouds
from pointspeak.scenes.settings import Settings
from pointspeak.scenes.teacher import Lessons, teach


@dataclass(frozen=True, slots=True, eq=False)
class Course:
    """The same for every epoch.

    Attributes:
        generator: Draws the scenes.
        texts: `(sentences, dim)` features; the first are those of the seen classes' plain names.
        sentence_of: For each of the generator's plans, its row of `texts`.
        lessons: The teacher's, if there is one.
    """

    generator: SceneGenerator
    texts: Floats
    sentence_of: Indices
    lessons: Lessons | None

    @classmethod
    def prepare(cls, train: Clouds, settings: Settings, design: Design, device: str) -> Self:
        generator, sentences = scenes_of(train, settings)
        rows = {sentence: row for row, sentence in enumerate(dict.fromkeys(sentences))}
        # A plain object has the very texts that will stand for its label.
        prompts = [text.format(name) for name in train.classes for text in design.templates]
        encoded = design.text.encode([*prompts, *list(rows)[len(train.classes) :]])
        names = encoded[: len(prompts)].reshape(len(train.classes), -1, encoded.shape[1])
        texts = np.vstack([names.mean(axis=1), encoded[len(prompts) :]])
        count = settings.generated_count
        lessons = teach(design.text.name, count, device) if count else None
        return cls(generator, texts, np.array([rows[s] for s in sentences], np.int32), lessons)


def design_of(settings: Settings, seen: tuple[str, ...]) -> Design:
    text = TextModel.named(settings.text)
    if not settings.text_head and text.kind != "image-text":
        raise UsageError(
            f"the default method needs an image-text model: use {settings.text} with --method paper"
        )
    templates = (
        [TEMPLATES[0].text.replace("{a}", "{}")] if settings.text_head else PICTURE_TEMPLATES
    )
    return Design(
        backbone=settings.backbone,
        points=settings.points,
        views=settings.views,
        text=text,
        text_head=settings.text_head,
        templates=list(templates) if settings.prompts else ["{}"],
        seen=list(seen),
        scale=1 / TEMPERATURE,
        seen_bias=settings.seen_bias,
    )
