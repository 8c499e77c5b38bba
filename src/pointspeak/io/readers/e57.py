"""E57 scans, streamed through libE57Format. A file's scans are posed and read as one cloud.

That library takes milliseconds to open a file. The e57 package does not, but it cannot stream and
has no messages for damage, so it gets the first try at small files only.
"""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np

from pointspeak.arrays import Doubles
from pointspeak.io import limits
from pointspeak.io.clouds import Chunk, build_cloud
from pointspeak.io.faults import Objects, ReadError, cut_short
from pointspeak.io.isolation import isolated, still_working
from pointspeak.io.options import ReadOptions
from pointspeak.io.scenes import rotations
from pointspeak.shape import Shape

_CARTESIAN = ("cartesianX", "cartesianY", "cartesianZ")
_SPHERICAL = ("sphericalRange", "sphericalAzimuth", "sphericalElevation")
_COLOR = ("colorRed", "colorGreen", "colorBlue")
_BLOCK_ROWS = 2**16
_SMALL_BYTES, _SMALL_POINTS = 2**20, 10**5
_RECORD_COUNT = re.compile(r"""recordCount\s*=\s*["'](\d{0,20})""")


def read(path: Path, options: ReadOptions) -> Objects:
    with path.open("rb", buffering=0) as file:
        start, size = file.read(24), file.seek(0, os.SEEK_END)
    if not start.startswith(b"ASTM-E57"):
        raise ReadError("it is not an E57 file")
    if (declared := int.from_bytes(start[16:], "little")) > size:
        raise cut_short(declared, size, "bytes")
    return isolated(_read_small if size <= _SMALL_BYTES else _read, path, options)


def _read_small(path: Path, options: ReadOptions) -> Objects:
    with suppress(BaseException):  # A Rust panic is no Exception.
        if shape := _read_at_once(str(path)):
            return iter([shape])
    return _read(path, options)


def _read_at_once(path: str) -> Shape | None:
    """None unless each record that the file declares comes back, with its colour if it has one."""
    import e57

    description = e57.raw_xml(path)
    # The package makes room for as many points as are declared.
    declared = sum(map(int, _RECORD_COUNT.findall(description)))
    if not 0 < declared <= _SMALL_POINTS:
        return None
    scans = e57.read_points(path)
    if len(scans.points) != declared:
        return None
    if _COLOR[0] not in description:
        return build_cloud([Chunk(scans.points)])
    # It paints a scan without colours by intensity, and scales colours by their declared range.
    is_painted = description.count(f"<{_COLOR[0]} ") == description.count("<prototype ")
    scaled = scans.color * 255
    colors = np.rint(scaled)
    if not is_painted or len(colors) != declared or np.abs(scaled - colors).max() > 1e-3:
        return None
    return build_cloud([Chunk(scans.points, colors.astype(np.uint8))])


def _read(path: Path, options: ReadOptions) -> Objects:
    from pye57 import libe57

    try:
        file = libe57.ImageFile(os.fsencode(path), "r")
        try:
            root = file.root()
            listing = root["data3D"] if root.isDefined("data3D") else []
            scans = [listing[index] for index in range(len(listing))]
            limits.POINTS.check(sum(scan["points"].childCount() for scan in scans))
            has_color = all(all(map(_prototype(scan).isDefined, _COLOR)) for scan in scans)
            yield build_cloud(chunk for scan in scans for chunk in _chunks(file, scan, has_color))
        finally:
            file.close()
    except libe57.E57Exception as error:
        raise ReadError(f"the data is damaged ({str(error).splitlines()[0]})") from None


def _prototype(scan: Any) -> Any:
    from pye57 import libe57

    return libe57.StructureNode(scan["points"].prototype())


def _chunks(file: Any, scan: Any, has_color: bool) -> Iterator[Chunk]:
    from pye57 import libe57

    declared, prototype = scan["points"].childCount(), _prototype(scan)
    if not declared:
        return
    is_cartesian = all(map(prototype.isDefined, _CARTESIAN))
    state = "cartesianInvalidState" if is_cartesian else "sphericalInvalidState"
    has_state = prototype.isDefined(state)
    names = [*(_CARTESIAN if is_cartesian else _SPHERICAL), *_COLOR * has_color]
    names += [state] * has_state
    values = np.empty((len(names), min(declared, _BLOCK_ROWS)))
    buffers = libe57.VectorSourceDestBuffer()
    for name, row in zip(names, values, strict=True):
        buffers.append(libe57.SourceDestBuffer(file, name, row, len(row), True, True))
    rotation, translation = _pose(scan)
    reader, found = scan["points"].reader(buffers), 0
    try:
        while count := reader.read():
            still_working()
            found += count
            block = values[:, :count]
            if has_state:
                block = block.compress(block[-1] == 0, axis=1)
            axes = block[:3] if is_cartesian else _from_spherical(*block[:3])
            yield Chunk((rotation @ axes + translation).T, block[3:6].T if has_color else None)
    finally:
        reader.close()
    if found < declared:
        raise cut_short(declared, found, "points in a scan")


def _from_spherical(distance: Doubles, azimuth: Doubles, elevation: Doubles) -> Doubles:
    level = distance * np.cos(elevation)
    return np.array(
        [level * np.cos(azimuth), level * np.sin(azimuth), distance * np.sin(elevation)]
    )


def _pose(scan: Any) -> tuple[Doubles, Doubles]:
    def numbers(part: str, axes: str) -> Doubles:
        paths = [f"pose/{part}/{axis}" for axis in axes]
        if not scan.isDefined("pose") or not scan["pose"].isDefined(part):
            return np.zeros(len(axes))
        return np.array([scan[path].value() for path in paths], dtype=np.float64)

    return rotations(numbers("rotation", "xyzw")[None])[0], numbers("translation", "xyz")[:, None]
