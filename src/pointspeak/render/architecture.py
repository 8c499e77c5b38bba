"""The surface network's layers, written once for both training and inference."""

from typing import Any, Protocol

SURFACE_CHANNELS = 5
_WIDTHS = (48, 64, 96, 128)


class Layers(Protocol):
    """A framework's operations on `(batch, channels, height, width)` tensors."""

    def conv(self, name: str, x: Any, channels: int, kernel: int = 3, stride: int = 1) -> Any: ...
    def relu(self, x: Any) -> Any: ...
    def doubled(self, x: Any) -> Any:
        """Trade four channels for 2 x 2 pixels."""


def surface_network(layers: Layers, evidence: Any) -> Any:
    """A U-Net from evidence to a surface of twice its size, with coverage as a logit."""

    def block(name: str, x: Any, width: int) -> Any:
        inner = layers.relu(x)
        if width > _WIDTHS[0]:  # the largest maps cost the most, so they get a single layer
            inner = layers.relu(layers.conv(f"{name}_inner", inner, width))
        return x + layers.conv(f"{name}_outer", inner, width)

    x, skips = evidence, [(layers.conv("skip", evidence, 16, kernel=1), 16)]
    for level, width in enumerate(_WIDTHS):
        x = layers.conv(f"down{level}", x, width, kernel=3 if level else 4, stride=2)
        x = block(f"encode{level}", x, width)
        skips.append((x, width))
    for level, (skip, width) in reversed(list(enumerate(skips[:-1]))):
        x = skip + layers.doubled(layers.conv(f"up{level}", layers.relu(x), 4 * width, kernel=1))
        if level:
            x = block(f"decode{level}", x, width)
    return layers.doubled(layers.conv("surface", layers.relu(x), 4 * SURFACE_CHANNELS))
