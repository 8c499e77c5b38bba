"""Raw float32 LiDAR scans: KITTI has four numbers a point, nuScenes five."""

from pathlib import Path

import numpy as np

from pointspeak.arrays import Floats
from pointspeak.io.clouds import build_clouds
from pointspeak.io.faults import Objects, ReadError
from pointspeak.io.options import ReadOptions
from pointspeak.io.records import bytes_left, named_layout, record_chunks, stream_records

_FIELDS = ("x", "y", "z", "intensity", "ring")
_SAMPLE_FLOATS = 1500


def read(path: Path, options: ReadOptions) -> Objects:
    with path.open("rb") as file:
        size = bytes_left(file)
        start = file.read(4 * _SAMPLE_FLOATS)
        width = _width(np.frombuffer(start, "<f4", len(start) // 4), path.name.lower())
        count, spare = divmod(size, 4 * width)
        if spare:
            raise ReadError(f"it is cut short, or it is not a scan of {width} floats a point")
        file.seek(0)
        names = _FIELDS[:width]
        blocks = stream_records(file, np.dtype([(name, "<f4") for name in names]), count)
        chunks = record_chunks(blocks, names, named_layout(names, options))
        yield from build_clouds(chunks, split=options.split_by is not None)


def _width(sample: Floats, name: str) -> int:
    """The floats in a point. The file's length does not tell, so its name and its values must."""
    sizes = np.abs(sample[np.isfinite(sample) & (sample != 0)])
    if np.count_nonzero((sizes > 1e8) | (sizes < 1e-20)) > 0.01 * len(sample):
        raise ReadError("it is not a KITTI or nuScenes scan: its bytes are not float32 coordinates")
    rings, xs = sample[4::5], sample[::5]
    has_rings = (rings == rings.round().clip(0, 255)).all() and (xs != xs.round()).any()
    usual = 5 if name.endswith(".pcd.bin") or (has_rings and len(rings) >= 4) else 4
    if len(sample) < 240:
        return usual
    # Under the right width each column has its own range; under a wrong one they are all mixed.
    sample = np.nan_to_num(sample[: len(sample) // 60 * 60])
    ranks = np.searchsorted(np.sort(sample), sample) / len(sample)
    contrast = {width: ranks.reshape(-1, width).mean(axis=0).var() for width in (3, 4, 5, 6)}
    best = max(contrast, key=lambda width: contrast[width] - 2 * width / len(sample))
    if contrast[best] < 1.5 * contrast[usual] + 2 / len(sample):
        return usual
    if best not in (4, 5):
        raise ReadError(
            f"it seems to have {best} floats a point, not KITTI's 4 or nuScenes' 5; save it as .npy"
        )
    return best
