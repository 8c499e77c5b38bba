"""Stands an object up, takes its pictures and encodes them."""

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
from pointspeak.render.shots import SHOTS
from pointspeak.render.subject import Standing, Subject
from pointspeak.shape import Shape, Up

_GEOMETRY_POINTS = 1024
_GEOMETRY_WEIGHT = 0.84
_WORTH_A_LOOK = 2.2  # log-odds behind the likeliest pose: a picture seldom makes up more


class Studio:
    def __init__(self, encoder: Encoder, shots: str, key: str) -> None:
        self._encoder, self._shots = encoder, SHOTS[shots]
        self._references = lazy(lambda: References.of(encoder, shots, key))
        self._everyday_names = lazy(lambda: encoder.encode_texts(everyday_prompts()))

    def pictures(self, shape: Shape, up: Up) -> Pixels:
        standing, _ = self._stand(shape, up)
        return np.stack([shot.take(standing) for shot in self._shots])

    def embed(self, shape: Shape, up: Up) -> Embedding:
        standing, known = self._stand(shape, up)
        if pictures := [shot.take(standing) for shot in self._shots[len(known) :]]:
            known.extend(encode(self._encoder, pictures))
        features = np.stack(known)
        references = self._references()
        centred = references.for_examples(features, standing)
        named = references.for_names(features, standing) if standing.is_mesh else centred
        geometry = describe_geometry(standing.points[:_GEOMETRY_POINTS])
        likeness = np.concatenate([unit(centred.mean(axis=0)), _GEOMETRY_WEIGHT * geometry])
        return Embedding(named[:, None], unit(likeness))

    def _stand(self, shape: Shape, up: Up) -> tuple[Standing, list[Floats]]:
        """The upright object, and its first shot's features if finding the pose gave them."""
        subject = Subject.of(shape)
        if up != "auto":
            return subject.standing(AXES[up]), []
        ups, odds = ranked_ups(subject.sketch)
        # About as many poses are tried as there are shots, which at most doubles the work.
        count = min(int((odds > odds[0] - _WORTH_A_LOOK).sum()), max(len(self._shots), 2))
        standings = [subject.standing(direction) for direction in ups[:count]]
        if count == 1:
            return standings[0], []
        features = encode(self._encoder, [self._shots[0].take(each) for each in standings])
        evidence = list(map(self._uprightness, features, standings, strict=True))
        best = int(np.argmax(odds[:count] + evidence))
        return standings[best], [features[best]]

    def _uprightness(self, features: Floats, standing: Standing) -> float:
        """Log-odds from a picture: it looks upright, and some everyday name fits it clearly."""
        references = self._references()
        fits = 100 * self._everyday_names() @ references.for_names(features[None], standing)[0]
        clearness = log_sum_exp(fits, axis=0) - fits.mean()
        return float(2 * features @ references.upright + 0.4 * clearness)
