"""The compiled loop that cuts a block of text into tokens and parses them in one pass.

Importing this module imports Numba, so `tokens` does that only once there is text enough.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from pointspeak.io.kernels import compiled

_NEWLINE, _SPACE, _QUOTE, _PLUS, _MINUS, _ZERO, _LOWER_A, _LOWER_E = b'\n "+-0ae'
_NAN = tuple(b"nan")
_MOST_POWER = 64
_EXACT_DIGITS, _MOST_DIGITS = 15, 19
# Unsigned positions spare the check for negative indices.
_U = np.uint64


def _power_of_ten(power: int) -> tuple[float, float]:
    """The nearest float, and what that is short by."""
    above, below = 10 ** max(power, 0), 10 ** max(-power, 0)
    top, bottom = (above / below).as_integer_ratio()
    return above / below, (above * bottom - top * below) / (below * bottom)


_POWERS = np.array([_power_of_ten(power) for power in range(-_MOST_POWER, _MOST_POWER + 1)])


@compiled
def _halves(value: float) -> tuple[float, float]:
    """Split a float so that products of the parts are exact (Veltkamp)."""
    spread = value * (2**27 + 1)
    high = spread - (spread - value)
    return high, value - high


@compiled
def _scaled(mantissa: Any, power: int) -> float:
    """`mantissa * 10**power` in twice a float's precision (Dekker), and then rounded."""
    rest = mantissa & _U(2047) if mantissa >> _U(53) else _U(0)
    value = float(mantissa - rest)
    scale, shortfall = _POWERS[_MOST_POWER + power]
    (a, b), (c, d), product = _halves(value), _halves(scale), value * scale
    lost = a * c - product + a * d + b * c + b * d
    return product + (lost + value * shortfall + float(rest) * scale)


@compiled
def _read_digits(text: NDArray[np.uint8], at: Any, value: Any) -> tuple[Any, Any]:
    """Append the digits from `at` on to `value`. Returns where they end, and the new value."""
    while _U(text[at]) - _U(_ZERO) < _U(10):
        value = _U(10) * value + _U(text[at]) - _U(_ZERO)
        at += _U(1)
    return at, value


@compiled
def scan(
    text: NDArray[np.uint8],
    is_gap: NDArray[np.bool_],
    marks: tuple[int, int],
    is_separated: bool,
    is_quoted: bool,
) -> tuple[Any, ...]:
    """Cut text that ends in a newline, and parse each plain decimal number in it.

    Args:
        is_gap: Which byte values end a token.
        marks: The bytes that may be a decimal mark.
        is_separated: Whether two gaps in a row hold an empty token.
        is_quoted: Whether gaps between quotes are plain text. The quotes must pair up.

    Returns:
        Each token's start, end and value (infinity for all but plain numbers and `nan`), and the
        number of tokens up to each line's end.
    """
    # One allocation: the allocator would hand four back to the system, to fault them in again.
    space = np.empty((4, len(text)), np.int64)
    starts, ends, line_ends, values = space[0], space[1], space[2], space[3].view(np.float64)
    at, tokens, lines, one = _U(0), _U(0), _U(0), _U(1)
    while at < _U(len(text)):
        while text[at] == _SPACE and not is_separated:
            at += one
        is_word = text[at] >= _LOWER_A and (text[at] != _NAN[0] or text[at + one] != _NAN[1])
        if is_word and not is_quoted:
            # A short cut for keywords, which are most of an STL file.
            starts[tokens] = at
            while not is_gap[text[at]]:
                at += one
            ends[tokens], values[tokens] = at, np.inf
            tokens += one
        elif is_separated or not is_gap[text[at]]:
            starts[tokens], in_quotes = at, False
            first = at + _U(text[at] == _MINUS)
            end, whole = _read_digits(text, first, _U(0))
            count, decimals = end - first, _U(0)
            if not is_gap[text[end]] and text[end] == marks[0]:
                fraction = end + one
                end, whole = _read_digits(text, fraction, whole)
                decimals = end - fraction
            if is_gap[text[end]] and count + decimals - one < _U(_EXACT_DIGITS):
                # A short cut for indices and short decimals, which are most of any file.
                value = float(np.int64(whole))
                if decimals:
                    value /= _POWERS[_U(_MOST_POWER) + decimals, 0]
                ends[tokens], values[tokens] = end, value if first == at else -value
                tokens += one
                line_ends[lines] = tokens
                lines += _U(text[end] == _NEWLINE)
                at = end + one
                continue
            while (text[at] == _SPACE or text[at] == _QUOTE) and not is_gap[text[at]]:
                in_quotes ^= is_quoted and text[at] == _QUOTE
                at += one
            is_negative = text[at] == _MINUS
            at += _U(is_negative | (text[at] == _PLUS))

            first, power = at, np.int64(0)
            at, mantissa = _read_digits(text, at, _U(0))
            digits = np.int64(at - first)
            is_mark = text[at] == marks[0] or text[at] == marks[1]
            if is_mark and (in_quotes or not is_gap[text[at]]):
                fraction = at + one
                at, mantissa = _read_digits(text, fraction, mantissa)
                power = np.int64(fraction - at)
                digits -= power
            while digits > _MOST_DIGITS and text[first] <= _ZERO:
                digits -= text[first] == _ZERO
                first += one
            if text[at] | 32 == _LOWER_E and digits:
                at += one
                direction = -1 if text[at] == _MINUS else 1
                first = at + _U(text[at] == _MINUS or text[at] == _PLUS)
                at, exponent = _read_digits(text, first, _U(0))
                power += direction * np.int64(exponent)
                digits *= first < at < first + _U(9)

            value, sign = np.inf, -1.0 if is_negative else 1.0
            if 0 < digits <= _MOST_DIGITS:
                if mantissa < _U(2**53) and -22 <= power <= 0:
                    # Both are exact, so the one division rounds rightly.
                    value = sign * np.int64(mantissa) / _POWERS[_U(_MOST_POWER - power), 0]
                elif abs(power) <= _MOST_POWER:
                    value = sign * _scaled(mantissa, power)
            elif (
                at == starts[tokens]
                and text[at] == _NAN[0]
                and text[at + one] == _NAN[1]
                and text[at + one + one] == _NAN[2]
            ):
                value = np.nan
                at += _U(3)
            while in_quotes or not is_gap[text[at]]:
                in_quotes ^= is_quoted and text[at] == _QUOTE
                if text[at] != _SPACE and text[at] != _QUOTE:
                    value = np.inf
                at += one
            ends[tokens], values[tokens] = at, value
            tokens += one
        if text[at] == _NEWLINE:
            line_ends[lines] = tokens
            lines += one
        at += one
    return starts[:tokens], ends[:tokens], values[:tokens], line_ends[:lines]
