"""Why an object got its label: the view, and the prompt or example, that count most for it."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from pointspeak.arrays import Floats, unit
from pointspeak.scoring import Examples, Features, Names


@dataclass(frozen=True, slots=True)
class Evidence:
    """A view, and the prompt or the example that it matched.

    Attributes:
        view: Counted from 0.
        match: The prompt's text, or the example's name.
        similarity: The cosine between the two.
        picture: A view of the example, as WebP.
    """

    view: int
    match: str
    similarity: float
    picture: bytes | None = None


@dataclass(frozen=True, slots=True)
class Explanation:
    """What the model saw, as WebP pictures, and what spoke for the label.

    `prompt` is None if the classes have no names, and `example` if the label has no example.
    """

    views: Sequence[bytes]
    prompt: Evidence | None
    example: Evidence | None


def prompt_evidence(
    query: Features, names: Names, texts: Sequence[str], label: int, rival: int | None
) -> Evidence:
    """The view that most prefers `label` to `rival`, and the closest of that label's `texts`."""

    def cosines(prompts: Floats) -> Floats:
        return (unit(query.views[0]) @ prompts.T).max(axis=1)

    own = cosines(names.prompts[label])
    view = _best_view(own, None if rival is None else cosines(names.prompts[rival]))
    prompt = own[view].argmax()
    return Evidence(view, texts[prompt], float(own[view, prompt]))


def example_evidence(
    query: Features, examples: Examples, label: int, rival: int | None
) -> tuple[int, int, float] | None:
    """The view, the number and the cosine of the label's closest example, if it has any."""
    own, others = (np.flatnonzero(examples.classes == number) for number in (label, rival))
    if not len(own):
        return None
    known = examples.features.pooled
    closest = own[(examples.features.descriptors[own] @ query.descriptors[0]).argmax()]
    views = unit(query.views[0].mean(axis=1))
    cosines = views @ known[[closest]].T
    view = _best_view(cosines, views @ known[others].T if len(others) else None)
    return view, int(closest), float(cosines[view, 0])


def _best_view(own: Floats, rivals: Floats | None) -> int:
    """Each is `(views, matches)` cosines."""
    return int((own.max(axis=1) - (0 if rivals is None else rivals.max(axis=1))).argmax())
