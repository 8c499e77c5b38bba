"""LZF, the compression in PCD files. Every step is checked, so it needs no child process."""

from typing import Any

import numpy as np

from pointspeak.io.faults import ReadError
from pointspeak.io.kernels import compiled, is_worth_compiling

# Three bytes stand for at most 264.
BEST_COMPRESSION = 88


def decompress(packed: bytes, size: int) -> Any:
    """A buffer of exactly `size` bytes."""
    data: Any
    if is_worth_compiling(size):
        data = np.empty(size, dtype=np.uint8)
        is_whole = compiled(_unpack)(np.frombuffer(packed, dtype=np.uint8), data)
    else:
        data = bytearray(size)
        is_whole = _unpack(packed, data)
    if not is_whole:
        raise ReadError("its compressed data is damaged")
    return data


def _unpack(packed: Any, data: Any) -> bool:
    """Each control byte brings either some bytes as they are, or a repeat of earlier ones."""
    at = done = 0
    while at < len(packed):
        control = packed[at] + 0
        at += 1
        if control < 32:
            length = control + 1
            if at + length > len(packed) or done + length > len(data):
                return False
            # The masks change nothing, but show the compiler that no index is negative.
            for step in range(length):
                data[(done + step) & 0xFFFFFFFF] = packed[(at + step) & 0xFFFFFFFF]
            at += length
        else:
            length = (control >> 5) + 2
            if length == 9 and at < len(packed):
                length += packed[at]
                at += 1
            if at == len(packed):
                return False
            earlier = done - ((control & 31) << 8) - packed[at] - 1
            at += 1
            if earlier < 0 or done + length > len(data):
                return False
            for step in range(length):
                data[(done + step) & 0xFFFFFFFF] = data[(earlier + step) & 0xFFFFFFFF]
        done += length
    return done == len(data)
