"""Point clouds gathered block by block, in memory that does not grow with the file."""

import math
from collections.abc import Iterable
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from pointspeak.errors import ShapeError
from pointspeak.io import limits
from pointspeak.io.bounds import ORIGIN, UNSCALED, Bounds, Triple
from pointspeak.io.colors import point_colors
from pointspeak.io.faults import Objects, as_item
from pointspeak.shape import Shape

KEPT_POINTS = 200_000
# All the instances of one segmented file share this many.
KEPT_POINTS_IN_ALL = 6_000_000
CHUNK_ROWS = 2**18
_METRES_IN_A_DEGREE = 111_320


class Chunk(NamedTuple):
    """Some points of a cloud: `(n, 3)` positions, `(n, 3)` colours and `(n,)` instance ids."""

    points: NDArray[Any]
    colors: NDArray[Any] | None = None
    instances: NDArray[Any] | None = None


class Cloud:
    """Exact counts and bounds of a stream of points, and a uniform sample of them.

    Each point draws a seeded random key and the lowest keys stay, so the sample depends neither on
    the file's format nor on where its blocks end.
    """

    def __init__(self, scale: Triple = UNSCALED, offset: Triple = ORIGIN) -> None:
        self.held = 0
        self._bounds = Bounds(scale, offset)
        # Blocks are `(3, n)`: NumPy picks from and reduces rows many times faster than columns.
        self._points: list[NDArray[Any]] = []
        self._colors: list[NDArray[Any]] = []
        self._keys: list[NDArray[np.float64]] = []
        self._random: np.random.Generator | None = None
        self._highest_key = 1.0

    def add(
        self, points: NDArray[Any], colors: NDArray[Any] | None = None, keep: int = KEPT_POINTS
    ) -> None:
        points = points.copy(order="F")
        finite = self._bounds.add(points)
        limits.POINTS.check(self._bounds.count + self._bounds.dropped)
        rows = None if finite is None else np.flatnonzero(finite)
        count = len(points if rows is None else rows)
        if self._random is not None or self.held + count > keep:
            keys = self._draw_keys(count)
            lucky = np.flatnonzero(keys <= self._highest_key)
            self._keys.append(keys[lucky])
            rows = lucky if rows is None else rows[lucky]
        self._points.append(points.T if rows is None else points.T.take(rows, axis=1))
        if colors is not None:
            self._colors.append((colors if rows is None else colors[rows]).T.copy())
        self.held += len(points if rows is None else rows)
        if self.held > 2 * keep or len(self._points) > 64:
            self.thin(keep)

    def thin(self, keep: int) -> None:
        """Join the blocks held, and let go of all but `keep` points."""
        rows = None
        if self.held > keep:
            self._draw_keys(0)
            keys = np.concatenate(self._keys)
            self._highest_key = float(np.partition(keys, keep - 1)[keep - 1])
            rows = np.flatnonzero(keys <= self._highest_key)[:keep]
            self.held = keep
        for blocks in (self._points, self._colors, self._keys):
            if len(blocks) > 1:
                blocks[:] = [np.concatenate(blocks, axis=-1)]
            if blocks and rows is not None:
                blocks[0] = blocks[0].take(rows, axis=-1)

    def finish(self, keep: int = KEPT_POINTS) -> Shape:
        measures = self._bounds.measures()
        if self.held > keep or len(self._points) > 1:
            self.thin(keep)
        return Shape(
            self._bounds.centered(self._points[0].T, max(measures.extent)),
            colors=point_colors(self._colors[0].T) if self._colors else None,
            measures=measures,
        )

    def _draw_keys(self, count: int) -> NDArray[np.float64]:
        # Most clouds are never thinned, so keys are drawn only once one is too large.
        if self._random is None:
            self._random = np.random.default_rng(0)
            self._keys.append(self._random.random(self.held))
        return self._random.random(count)


def build_cloud(
    chunks: Iterable[Chunk], scale: Triple = UNSCALED, offset: Triple = ORIGIN
) -> Shape:
    cloud = Cloud(scale, offset)
    for points, colors, _ in chunks:
        for start in range(0, len(points), CHUNK_ROWS):
            rows = slice(start, start + CHUNK_ROWS)
            cloud.add(points[rows], None if colors is None else colors[rows])
    return cloud.finish()


def build_clouds(
    chunks: Iterable[Chunk], *, split: bool, scale: Triple = UNSCALED, offset: Triple = ORIGIN
) -> Objects:
    """Yield the whole cloud, or with `split` each instance in the order of their ids."""
    if not split:
        yield build_cloud(chunks, scale, offset)
        return
    clouds: dict[int | str, Cloud] = {}
    keep = KEPT_POINTS
    for points, colors, instances in chunks:
        assert instances is not None
        for item, rows in group_rows(instances):
            if item not in clouds:
                limits.INSTANCES.check(len(clouds) + 1)
                clouds[item] = Cloud(scale, offset)
            clouds[item].add(points[rows], None if colors is None else colors[rows], keep)
        while sum(cloud.held for cloud in clouds.values()) > KEPT_POINTS_IN_ALL:
            keep //= 2
            for cloud in clouds.values():
                cloud.thin(keep)
    for item in sorted(clouds, key=lambda item: (isinstance(item, str), item)):
        cloud = clouds.pop(item)
        cloud.thin(keep)
        yield as_item(item, cloud.finish)


def from_degrees(result: Shape | ShapeError) -> Shape | ShapeError:
    """Stretch longitude and latitude to metres, the unit of the heights beside them."""
    if isinstance(result, ShapeError) or not result.measures:
        return result
    longitude, latitude, _ = result.measures.center
    if abs(longitude) > 360 or abs(latitude) > 90:
        return result
    stretch = (_METRES_IN_A_DEGREE * math.cos(math.radians(latitude)), _METRES_IN_A_DEGREE, 1)
    return replace(result, points=result.points * np.array(stretch, dtype=np.float32))


def group_rows(ids: NDArray[Any]) -> list[tuple[int | str, NDArray[np.intp]]]:
    """Pair each different id with the rows that have it. Whole numbers become `int`."""
    order = np.argsort(ids, kind="stable")
    values, starts = np.unique(ids[order], return_index=True)
    limits.INSTANCES.check(len(values))
    items = map(_item, values.tolist())
    return list(zip(items, np.split(order, starts[1:]), strict=False))


def _item(value: float | str | bytes) -> int | str:
    if isinstance(value, bytes):
        value = value.decode(errors="replace")
    if not isinstance(value, str):
        return int(value) if float(value).is_integer() else str(value)
    whole, _, fraction = value.partition(".")
    is_whole = whole.removeprefix("-").isdecimal() and not fraction.strip("0")
    return int(whole) if is_whole and len(whole) < 40 else value
