"""A trained point network as an `Encoder` of texts and an `Embedder` of shapes."""

import math
from collections.abc import Callable, Sequence
from functools import lru_cache
from pathlib import Path

import numpy as np

from pointspeak.arrays import Floats, Pixels, unit
from pointspeak.embedders.base import Embedding
from pointspeak.encoders.lazy import lazy
from pointspeak.encoders.options import Options, choose_device
from pointspeak.errors import ModelError, UsageError
from pointspeak.pointnets.checkpoint import NetworkFile, read_checkpoint
from pointspeak.pointnets.folding import project_texts
from pointspeak.prompts.templates import spoken
from pointspeak.shape import Shape, Up

# A scorer takes this many times a cosine as log-odds.
SCORER_SCALE = 100
# Two more coordinates fold the network's own scale and bias into plain cosines. In the first,
# every object has this value and a text has its bias; the second brings a text to unit length.
_CONSTANT = 0.3
_REST = math.sqrt(1 - _CONSTANT**2)


class TrainedModel:
    """Safe to call from several threads. A PointNet always runs on the CPU.

    Args:
        content: The network.
        checksum: Names it in caches.
        device: Where the other backbones run, in PyTorch and fp32.
        exact: Run a PointNet in fp32 even where bfloat16 is faster.
    """

    def __init__(
        self, content: NetworkFile, checksum: str = "", device: str = "cpu", *, exact: bool = False
    ) -> None:
        self.design = content.design
        self.device = "cpu" if self.design.backbone == "pointnet" else device
        self.key = f"point network {checksum[:24]}" + " fp32" * exact
        self._content, self._exact = content, exact
        self._network = lazy(self._load_network)
        self._seen_prompts = {
            text.casefold() for name in self.design.seen for text in self.prompts(name)
        }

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

    def preload(self) -> None:
        self._network()

    def encode_images(self, images: Pixels) -> Floats:
        raise UsageError("a point network takes no pictures: use an image-text model")

    def encode_clouds(self, clouds: Floats) -> Floats:
        """`(k, n, 3)` standard clouds to `(k, dim)` unit features."""
        from pointspeak.pointnets.clouds import views_of

        views = views_of(clouds, self.design.points, self.design.views)
        mean = unit(unit(self._network()(views)).mean(axis=1))
        return np.hstack([_REST * mean, np.tile(np.array([_CONSTANT, 0], "f"), (len(mean), 1))])

    def embed(self, shape: Shape, up: Up) -> Embedding:
        # Imported here so that a run from cached features loads no compiled code.
        from pointspeak.pointnets.clouds import standard_cloud

        features = self.encode_clouds(standard_cloud(shape, up)[None])
        return Embedding(features[None], likeness=np.empty(0, np.float32))

    def pictures(self, shape: Shape, up: Up) -> Pixels:
        """The points that the network is given, as one picture."""
        from pointspeak.pointnets.clouds import standard_cloud
        from pointspeak.pointnets.pictures import draw_points

        return draw_points(standard_cloud(shape, up))[None]

    def _load_network(self) -> Callable[[Floats], Floats]:
        design, arrays = self.design, self._content.arrays
        if design.backbone == "pointnet":
            from pointspeak.pointnets.compiled import CompiledPointNet

            return CompiledPointNet(arrays, design.views, design.points, exact=self._exact)
        from pointspeak.pointnets.network import Network

        network = Network(design, len(arrays["text_centre"]))
        network.load_arrays(arrays)
        return network.to(self.device).eval().infer


def load_trained(model: str | Path, device: str = "cpu", precision: str = "auto") -> TrainedModel:
    """The network in a checkpoint. Equal calls share one for as long as the file stays the same."""
    path = Path(model).expanduser().absolute()
    status = path.stat() if path.is_file() else None
    state = status and (status.st_ino, status.st_size, status.st_mtime_ns)
    return _shared(path, state, Options(choose_device(device), precision))


@lru_cache(maxsize=4)
def _shared(path: Path, state: object, options: Options) -> TrainedModel:
    return TrainedModel(*read_checkpoint(path), options.device, exact=options.precision == "fp32")
