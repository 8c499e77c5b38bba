"""A trained point network as an `Encoder` of texts and an `Embedder` of shapes."""

import math
from collections.abc import Callable, Sequence
from functools import lru_cache
from pathlib import Path

import numpy as np

from pointspeak.arrays import Floats, Pixels, unit
from pointspeak.embedders.base import Embedding
from pointspeak.encoders.lazy import lazy
from pointspeak.encoders.options import choose_device
from pointspeak.errors import ModelError, UsageError
from pointspeak.pointnets.checkpoint import NetworkFile, read_checkpoint
from pointspeak.pointnets.frozen import FrozenPointNet, project_texts
from pointspeak.prompts.templates import spoken
from pointspeak.shape import Shape, Up

# A scorer takes this many times a cosine as log-odds.
SCORER_SCALE = 100
# Two more coordinates fold the network's own scale and bias into plain cosines. In the first,
# every object has this value and a text has its bias; the second brings a text to unit length.
_CONSTANT = 0.3
_REST = math.sqrt(1 - _CONSTANT**2)


class TrainedModel:
    """Safe to call from several threads. A PointNet always runs on the CPU, in NumPy."""

    def __init__(self, content: NetworkFile, checksum: str = "", device: str = "cpu") -> None:
        self.design, self.device = content.design, device
        self.key = f"point network {checksum[:24]}"
        self._content, self._checksum = content, checksum
        self._network = lazy(self._load_network)
        self._seen_prompts = {
            text.casefold() for name in self.design.seen for text in self.prompts(name)
        }

    def on(self, device: str) -> TrainedModel:
        if self.design.backbone == "pointnet" and device == "auto":
            return self
        chosen = choose_device(device)
        if self.design.backbone == "pointnet" or chosen == self.device:
            return self
        return TrainedModel(self._content, self._checksum, chosen)

    def prompts(self, label: str) -> list[str]:
        return [template.format(spoken(label)) for template in self.design.templates]

    def encode_texts(self, texts: Sequence[str]) -> Floats:
        design, arrays = self.design, self._content.arrays
        features = design.text.encode(texts)
        if features.shape[1:] != arrays["text_centre"].shape:
            raise ModelError(f"{design.text.name} is not the text model that was trained against")
        projected = project_texts(features, arrays, head=design.text_head)
        seen = np.array([text.casefold() in self._seen_prompts for text in texts])
        scaled = np.column_stack([projected / _REST, seen * -design.seen_bias / _CONSTANT])
        scaled *= design.scale / SCORER_SCALE
        filling = np.sqrt(np.maximum(0, 1 - np.square(scaled).sum(axis=1)))
        return unit(np.column_stack([scaled, filling]).astype(np.float32))

    def encode_images(self, images: Pixels) -> Floats:
        raise UsageError("a point network takes no pictures: use an image-text model")

    def encode_clouds(self, clouds: Floats) -> Floats:
        """`(k, n, 3)` standard clouds to `(k, dim)` unit features."""
        from pointspeak.pointnets.clouds import views_of

        views = views_of(clouds, self.design.points, self.design.views)
        each = unit(self._network()(views.reshape(-1, *views.shape[2:])))
        mean = unit(each.reshape(*views.shape[:2], -1).mean(axis=1))
        return np.hstack([_REST * mean, np.tile(np.array([_CONSTANT, 0], "f"), (len(mean), 1))])

    def embed(self, shape: Shape, up: Up) -> Embedding:
        # Imported here so that a run from cached features loads no compiled code.
        from pointspeak.pointnets.clouds import standard_cloud

        features = self.encode_clouds(standard_cloud(shape, up)[None])
        return Embedding(features[None], geometry=np.empty(0, np.float32))

    def pictures(self, shape: Shape, up: Up) -> Pixels:
        """The points that the network is given, as one picture."""
        from pointspeak.pointnets.clouds import standard_cloud
        from pointspeak.pointnets.pictures import draw_points

        return draw_points(standard_cloud(shape, up))[None]

    def _load_network(self) -> Callable[[Floats], Floats]:
        arrays = self._content.arrays
        if self.design.backbone == "pointnet":
            return FrozenPointNet(arrays)
        from pointspeak.pointnets.network import Network

        network = Network(self.design, len(arrays["text_centre"]))
        network.load_arrays(arrays)
        return network.to(self.device).eval().infer


def load_trained(model: str | Path) -> TrainedModel:
    """The network in a checkpoint. Calls share one for as long as the file stays the same."""
    path = Path(model).expanduser().absolute()
    status = path.stat() if path.is_file() else None
    return _shared(path, status and (status.st_ino, status.st_size, status.st_mtime_ns))


@lru_cache(maxsize=4)
def _shared(path: Path, state: object) -> TrainedModel:
    return TrainedModel(*read_checkpoint(path))
