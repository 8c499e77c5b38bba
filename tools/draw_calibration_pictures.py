"""Draws the pictures on which the int8 encoder's ranges are measured.

They show generated shapes only, in the style of every renderer. New pictures move the features a
little, so raise `VERSION` in encoders/base.py with them.
"""

from dataclasses import replace
from pathlib import Path

import numpy as np
from PIL import Image

from pointspeak.embedders.published import PublishedEmbedder
from pointspeak.embedders.surface import SurfaceEmbedder
from pointspeak.encoders import load_encoder
from pointspeak.generated.assemblies import random_object
from pointspeak.generated.samples import samples
from pointspeak.render.depth import DepthMaps
from pointspeak.render.projection import RealisticProjection
from pointspeak.render.raytraced import RayTracer
from pointspeak.sampling import surface_points
from pointspeak.shape import Shape

TARGET = Path(__file__).parents[1] / "src/pointspeak/encoders/calibration.png"


def main() -> None:
    rng = np.random.default_rng(0)
    encoder = load_encoder()
    surface = SurfaceEmbedder(encoder)
    renderers = (RayTracer(samples=32), RealisticProjection(), DepthMaps())
    published = [PublishedEmbedder(encoder, renderer) for renderer in renderers]

    def painted(mesh: Shape) -> Shape:
        return replace(mesh, colors=rng.integers(0, 256, mesh.points.shape, np.uint8))

    named = list(samples().values())
    jobs = [(surface, mesh) for mesh in named]
    jobs += [(surface, painted(random_object(rng))) for _ in range(2)]
    jobs += [(surface, Shape(surface_points(random_object(rng), 1024))) for _ in range(4)]
    jobs += list(zip(published * 2, named, strict=False))

    views = [embedder.pictures(shape, "y") for embedder, shape in jobs]
    strip = np.concatenate([each[index % len(each)] for index, each in enumerate(views)])
    Image.fromarray(strip).save(TARGET, optimize=True)


if __name__ == "__main__":
    main()
