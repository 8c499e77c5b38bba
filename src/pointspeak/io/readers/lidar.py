"""Raw float32 LiDAR scans: KITTI has four numbers a point, nuScenes five."""

from pathlib import Path

import numpy as np

from pointspeak.arrays import Floats
from pointspeak.io.clouds import build_clouds
from pointspeak.io.faults import Objects, ReadError
from pointspeak.io.files import bytes_left, open_file
from pointspeak.io.options import ReadOptions
from pointspeak.io.records import named_layout, record_chunks, stream_records

_FIELDS = ("x", "y", "z", "intensity", "ring")
_RECORDS = {width: np.dtype([(name, "<f4") for name in _FIELDS[:width]]) for width in (4, 5)}
_SAMPLE_FLOATS = 1500
# The widths that are told apart, and a number of floats that is whole rows under each.
_WIDTHS, _PERIOD = (3, 4, 5, 6), 60
_RANKS = np.arange(_SAMPLE_FLOATS, dtype=np.float64)
_PLACES = np.arange(_SAMPLE_FLOATS) % _PERIOD
# For each width, 1 where two places in a period are in the same column.
_SAME_COLUMN = np.array(
    [np.tile(np.eye(width), (_PERIOD // width, _PERIOD // width)) for width in _WIDTHS]
)


def read(path: Path, options: ReadOptions) -> Objects:
    with open_file(path) as file:
        size = bytes_left(file)
        start = file.read(4 * _SAMPLE_FLOATS)
        width = _width(np.frombuffer(start, "<f4", len(start) // 4), path.name.lower())
        count, spare = divmod(size, 4 * width)
        if spare:
            raise ReadError(f"it is cut short, or it is not a scan of {width} floats a point")
        file.seek(0)
        names = _FIELDS[:width]
        blocks = stream_records(file, _RECORDS[width], count)
        chunks = record_chunks(blocks, names, named_layout(names, options.split_by))
        yield from build_clouds(chunks, split=options.split_by is not None)


def _width(sample: Floats, name: str) -> int:
    """The floats in a point. The file's length does not tell, so its name and its values must."""
    exponents = np.frexp(sample)[1]
    # Above about 1e8 or below 1e-20. Zero, NaN and infinity have an exponent of 0.
    if np.count_nonzero((exponents > 27) | (exponents < -66)) > 0.01 * len(sample):
        raise ReadError("it is not a KITTI or nuScenes scan: its bytes are not float32 coordinates")
    rings, xs = sample[4::5], sample[::5]
    has_rings = (
        len(rings) >= 4
        and not np.count_nonzero(rings != rings.astype(np.uint8))
        and np.count_nonzero(xs != np.rint(xs))
    )
    usual = 5 if has_rings or name.endswith(".pcd.bin") else 4
    if len(sample) < 240:
        return usual
    # Under the right width each column has its own range; under a wrong one they are all mixed.
    sample = sample[: len(sample) // _PERIOD * _PERIOD]
    ranks = np.bincount(_PLACES.take(sample.argsort()), _RANKS[: len(sample)])
    ranks -= len(sample) * (len(sample) - 1) / (2 * _PERIOD)
    squared_sums = (_SAME_COLUMN @ ranks @ ranks).tolist()
    # The variance of the columns' mean ranks, with ranks from 0 to 1.
    contrast = {
        width: width * total / len(sample) ** 4
        for width, total in zip(_WIDTHS, squared_sums, strict=True)
    }
    best = max(contrast, key=lambda width: contrast[width] - 2 * width / len(sample))
    if contrast[best] < 1.5 * contrast[usual] + 2 / len(sample):
        if usual == 4 and contrast[4] < 3 / len(sample) and not _has_intensity(sample):
            raise ReadError(
                "its values do not show how many floats a point has: every fourth is not like "
                "KITTI's intensity; save it as .npy"
            )
        return usual
    if best not in (4, 5):
        raise ReadError(
            f"it seems to have {best} floats a point, not KITTI's 4 or nuScenes' 5; save it as .npy"
        )
    return best


def _has_intensity(sample: Floats) -> bool:
    """Whether every fourth value is never negative, and spreads otherwise than the rest."""
    rows = sample.reshape(-1, 4)
    fourth, others = np.nanstd(rows[:, 3]), np.nanstd(rows[:, :3])
    return not (rows[:, 3] < 0).any() and not 0.8 * others < fourth < 1.25 * others
