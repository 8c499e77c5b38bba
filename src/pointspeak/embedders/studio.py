"""Stands an object up, takes its pictures and encodes them."""

from typing import NamedTuple

import numpy as np

from pointspeak.arrays import Floats, Pixels, log_sum_exp, unit
from pointspeak.embedders.base import Embedding
from pointspeak.embedders.geometry import describe_geometry
from pointspeak.embedders.references import References, encode
from pointspeak.encoders.base import Encoder
from pointspeak.encoders.lazy import lazy
from pointspeak.pose.frames import AXES
from pointspeak.pose.geometric import ranked_ups
from pointspeak.prompts.vocabulary import everyday_prompts
from pointspeak.render.shots import SHOTS, Shot
from pointspeak.render.subject import Standing, Subject
from pointspeak.shape import Shape, Up

_GEOMETRY_POINTS = 1024
_GEOMETRY_WEIGHT = 0.84
_WORTH_A_LOOK = 2.2  # log-odds behind the likeliest pose: a picture seldom makes up more


class _Take(NamedTuple):
    """The shots of one pose, and the first one's features if finding the pose gave them."""

    standing: Standing
    shots: tuple[Shot, ...]
    known: tuple[Floats, ...] = ()


class Studio:
    def __init__(self, encoder: Encoder, shots: str, key: str) -> None:
        self._encoder, self._shots = encoder, SHOTS[shots]
        self._references = lazy(lambda: References.of(encoder, shots, key))
        self._everyday_names = lazy(lambda: encoder.encode_texts(everyday_prompts()))

    def pictures(self, shape: Shape, up: Up) -> Pixels:
        takes = self._takes(shape, up)
        return np.stack([shot.take(take.standing) for take in takes for shot in take.shots])

    def embed(self, shape: Shape, up: Up) -> Embedding:
        takes, references = self._takes(shape, up), self._references()
        named, centred = [], []
        for standing, shots, known in takes:
            pictures = [shot.take(standing) for shot in shots[len(known) :]]
            features = np.stack([*known, *(encode(self._encoder, pictures) if pictures else ())])
            centred.append(references.for_examples(features, standing))
            is_mesh = standing.is_mesh
            named.append(references.for_names(features, standing) if is_mesh else centred[-1])
        look = unit(np.concatenate(centred).mean(axis=0))
        geometry = describe_geometry(takes[0].standing.points[:_GEOMETRY_POINTS])
        likeness = np.concatenate([look, _GEOMETRY_WEIGHT * geometry])
        return Embedding(np.concatenate(named)[:, None], unit(likeness))

    def _takes(self, shape: Shape, up: Up) -> list[_Take]:
        """The likeliest pose, and the next if there is doubt and a picture to spare for it."""
        subject, shots = Subject.of(shape), self._shots
        if up != "auto":
            return [_Take(subject.standing(AXES[up]), shots)]
        ups, odds = ranked_ups(subject.sketch)
        # About as many poses are tried as there are shots, which at most doubles the work.
        count = min(int((odds > odds[0] - _WORTH_A_LOOK).sum()), max(len(shots), 2))
        standings = [subject.standing(direction) for direction in ups[:count]]
        if count == 1:
            return [_Take(standings[0], shots)]
        features = encode(self._encoder, [shots[0].take(each) for each in standings])
        evidence = list(map(self._uprightness, features, standings, strict=True))
        ranking = np.argsort(-(odds[:count] + evidence), kind="stable")
        # The views are pooled by a soft maximum, so one in the right pose can outweigh the rest.
        shares = (shots[:-1], shots[:1]) if len(shots) > 1 else (shots,)
        pairs = zip(ranking, shares, strict=False)
        return [_Take(standings[pose], share, (features[pose],)) for pose, share in pairs]

    def _uprightness(self, features: Floats, standing: Standing) -> float:
        """Log-odds from a picture: it looks upright, and some everyday name fits it clearly."""
        references = self._references()
        fits = 100 * self._everyday_names() @ references.for_names(features[None], standing)[0]
        clearness = log_sum_exp(fits, axis=0) - fits.mean()
        return float(2 * features @ references.upright + 0.4 * clearness)
