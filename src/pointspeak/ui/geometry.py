"""A shape as the page's viewer takes it."""

from base64 import b64encode

import numpy as np

from pointspeak.pictures import to_webp
from pointspeak.pose.frames import upright_points
from pointspeak.pose.geometric import likely_up
from pointspeak.shape import Shape, Up
from pointspeak.thinning import thin

MOST_POINTS_OR_FACES = 200_000


def viewer_geometry(shape: Shape, up: Up) -> dict[str, str]:
    """Little-endian arrays in Base64, Y up and with a longest side of 1, and any WebP texture."""
    axis = likely_up(shape) if up == "auto" else up
    shape = thin(shape, MOST_POINTS_OR_FACES)
    arrays = {
        "points": (upright_points(shape.points, axis), "<f4"),
        "faces": (shape.faces, "<u4"),
        "colors": (shape.colors, "u1"),
        "uv": (shape.uv, "<f4"),
    }
    parts = {
        name: np.asarray(array, kind).tobytes()
        for name, (array, kind) in arrays.items()
        if array is not None
    }
    if shape.texture is not None:
        parts["texture"] = to_webp(shape.texture)
    return {name: b64encode(content).decode() for name, content in parts.items()}
