"""The two loops that NumPy cannot express. Numba compiles them once there is work enough."""

from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

# Below this size a file is read before Numba could be imported.
LARGE_FILE_BYTES = 2**18

_POWERS_OF_TEN = np.array([float(10**power) for power in range(64)])
_SPACE, _QUOTE, _PLUS, _MINUS, _POINT, _ZERO, _NINE, _LOWER_E = b' "+-.09e'
_NAN = tuple(b"nan")


_interpreted_tokens = 0


def is_worth_compiling(tokens: int) -> bool:
    """Whether many small files have cost as much time as loading Numba does."""
    global _interpreted_tokens
    _interpreted_tokens += tokens
    return _interpreted_tokens > 2**21


@cache
def compiled(function: Callable[..., int]) -> Callable[..., int]:
    import numba

    try:
        return numba.njit(cache=True, nogil=True)(function)
    except RuntimeError:
        # There is no writable folder for the cache.
        return numba.njit(nogil=True)(function)


def parse_decimals(
    text: NDArray[np.uint8],
    starts: NDArray[np.intp],
    ends: NDArray[np.intp],
    values: NDArray[np.float64],
    exact_only: bool,
) -> int:
    """Parse plain decimal numbers into `values`. Any other token gets infinity, and is counted.

    Up to 15 digits the result is exact. With more it is within two units in the last place, or,
    with `exact_only`, the token is passed over.
    """
    others = 0
    one = np.uint64(1)
    for token in range(len(starts)):
        # Unsigned positions spare the check for negative indices.
        at, end = np.uint64(starts[token]), np.uint64(ends[token])
        while at < end and (text[at] <= _SPACE or text[at] == _QUOTE):
            at += one
        while at < end and (text[end - one] <= _SPACE or text[end - one] == _QUOTE):
            end -= one
        sign = 1.0
        if at < end:
            is_negative = text[at] == _MINUS
            sign -= 2.0 * is_negative
            at += np.uint64(is_negative | (text[at] == _PLUS))

        mantissa, power = 0, 0
        first = at
        while at < end and _ZERO <= text[at] <= _NINE:
            if mantissa < 10**17:
                mantissa = 10 * mantissa + (int(text[at]) - _ZERO)
            else:
                power += 1
            at += one
        has_digits = at > first
        if at < end and text[at] == _POINT:
            at += one
            first = at
            while at < end and _ZERO <= text[at] <= _NINE:
                if mantissa < 10**17:
                    mantissa = 10 * mantissa + (int(text[at]) - _ZERO)
                    power -= 1
                at += one
            has_digits |= at > first
        if has_digits and at + one < end and text[at] | 32 == _LOWER_E:
            at += one
            direction = -1 if text[at] == _MINUS else 1
            if at + one < end and (text[at] == _MINUS or text[at] == _PLUS):
                at += one
            exponent = 0
            while at < end and _ZERO <= text[at] <= _NINE and exponent < 1000:
                exponent = 10 * exponent + (int(text[at]) - _ZERO)
                at += one
            power += direction * exponent

        is_exact = mantissa < 2**53 and abs(power) <= 22
        is_usable = is_exact or (not exact_only and abs(power) < len(_POWERS_OF_TEN))
        if has_digits and at == end and is_usable:
            scale = _POWERS_OF_TEN[abs(power)]
            values[token] = sign * (mantissa / scale if power < 0 else mantissa * scale)
        elif ends[token] - starts[token] == 3 and (
            (text[starts[token]], text[starts[token] + 1], text[starts[token] + 2]) == _NAN
        ):
            values[token] = np.nan
        else:
            values[token] = np.inf
            others += 1
    return others


def walk_lists(data: Any, layout: Any, is_big_endian: bool, offsets: NDArray[np.int64]) -> int:
    """Find each property of each row of a binary PLY element whose lists vary in length.

    Args:
        data: The bytes from the element's start.
        layout: For each property, the bytes in its length (0 if it is no list) and in a value.
        offsets: `(rows, properties)`, to be filled.

    Returns:
        The bytes used, or -1 minus the number of whole rows if the data ends early.
    """
    at = 0
    for row in range(offsets.shape[0]):
        for column in range(offsets.shape[1]):
            length_bytes, value_bytes = layout[column][0], layout[column][1]
            offsets[row, column] = at
            if at + length_bytes > len(data):
                return -1 - row
            length = 0 if length_bytes else 1
            for byte in range(length_bytes):
                length = (
                    256 * length + data[at + (byte if is_big_endian else length_bytes - 1 - byte)]
                )
            at += length_bytes + length * value_bytes
            if at > len(data):
                return -1 - row
    return at
