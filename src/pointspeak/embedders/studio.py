"""Stands an object up, takes its pictures and encodes them."""

import numpy as np

from pointspeak.arrays import unit
from pointspeak.embedders.base import Embedding
from pointspeak.embedders.geometry import describe_geometry
from pointspeak.pose.frames import AXES
from pointspeak.pose.geometric import ranked_ups
from pointspeak.render.camera import View
from pointspeak.render.subject import Subject

DEFAULT = tuple(View(35 + 90 * k, 25) for k in range(4))
FAST = DEFAULT[::2]


class Studio:
    def __init__(self, encoder, views, key):
        self.encoder, self.views = encoder, views

    def _standing(self, shape, up):
        subject = Subject.of(shape)
        return subject.standing(ranked_ups(subject.sketch)[0][0] if up == "auto" else AXES[up])

    def pictures(self, shape, up):
        figure = self._standing(shape, up).figure
        return np.stack([figure.draw(view) for view in self.views])

    def embed(self, shape, up):
        standing = self._standing(shape, up)
        views = self.encoder.encode_images(np.stack([standing.figure.draw(v) for v in self.views]))
        return Embedding(unit(views), describe_geometry(standing.points[:1024]))
