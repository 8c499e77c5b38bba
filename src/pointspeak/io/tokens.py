"""Text formats, cut into lines and tokens a block at a time without a Python loop."""

import codecs
import math
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any, BinaryIO

import numpy as np
from numpy.typing import NDArray

from pointspeak.arrays import Doubles
from pointspeak.io import limits
from pointspeak.io.faults import ReadError, cut_short
from pointspeak.io.kernels import LARGE_FILE_BYTES, compiled, is_worth_compiling, parse_decimals
from pointspeak.io.records import bytes_left

type Positions = NDArray[np.intp]

TEXT_BLOCK_BYTES = 2**19
NOT_TEXT = "it is not UTF-8 text: it is binary, damaged or saved in another encoding"
_NEWLINE, _SPACE, _QUOTE = b'\n "'
_SWAP_MARKS = bytes.maketrans(b",.", b".,")
# The look-behind spares "1.#QNAN", which is how old Windows programs print NaN.
COMMENT = re.compile(rb"#(?<!\d\.#)[^\n]*")
_MISSING = re.compile(r"|-+|\?|#?n/?a|null|none|-?nan\(\w*\)?|-?1\.#\w+", re.IGNORECASE)
_GROUPED = re.compile(r"[-+]?[1-9]\d{0,2}([,' \xa0\u202f\u2019]\d{3})+(\.\d*)?")


@dataclass(frozen=True, slots=True)
class Dialect:
    """How a text file writes its values.

    Attributes:
        separator: The byte between fields; None for any run of white space.
        also_blank: A byte that separates tokens as white space does.
        decimal: The decimal mark; None for either.
        grouped: Whether a lone other mark, as in 1,234, groups thousands.
        quoted: Whether double quotes keep a field together.
        clean: Removes comments from a block, keeping its line ends.
    """

    separator: bytes | None = None
    also_blank: bytes | None = None
    decimal: str | None = None
    grouped: bool = False
    quoted: bool = False
    clean: Callable[[bytes], bytes] | None = None


def without_comments(text: bytes) -> bytes:
    return COMMENT.sub(b"", text) if b"#" in text else text


def parse_number(token: str, *, grouped: bool = False) -> float | None:
    """One value as people write it, with a decimal point: NaN if missing, None if it is a word."""
    token = token.strip().strip("\"'[]()").strip().replace("\u2212", "-")
    if "_" not in token:
        try:
            return float(token)
        except ValueError:
            pass
    if _MISSING.fullmatch(token):
        return math.nan
    if _GROUPED.fullmatch(token) and (grouped or "." in token or "," not in token):
        return float(re.sub(r"[^-\d.]", "", token))
    return None


def spans(starts: NDArray[Any], lengths: NDArray[Any], step: int = 1) -> Positions:
    """For each start, `length` numbers counting up from it, all in one array."""
    before = np.cumsum(lengths) - lengths
    places = np.repeat(starts - step * before, lengths)
    places += np.arange(0, step * len(places), step)
    return places


@dataclass(frozen=True, slots=True, eq=False)
class Lines:
    """Whole lines of text, without the empty ones.

    Attributes:
        text: The block that they come from.
        digits: The same block with decimal points for decimal commas.
        starts, ends: Where each of the block's tokens is.
        first, widths: Each line's first token, and how many it has.
        line_number: That of the block's first line in the file.
    """

    text: bytes
    digits: bytes
    starts: Positions
    ends: Positions
    first: Positions
    widths: Positions
    line_number: int
    is_large: bool
    grouped: bool

    def __len__(self) -> int:
        return len(self.first)

    def __getitem__(self, lines: slice | NDArray[Any]) -> Lines:
        return replace(self, first=self.first[lines], widths=self.widths[lines])

    @property
    def data(self) -> NDArray[np.uint8]:
        return np.frombuffer(self.text, dtype=np.uint8)

    def word(self, token: int | np.integer[Any]) -> str:
        return self.text[self.starts[token] : self.ends[token]].decode(errors="replace")

    def words(self, line: int) -> list[str]:
        first = self.first[line]
        return [self.word(token) for token in range(first, first + self.widths[line])]

    def fault(self, token: int | np.integer[Any], problem: str) -> ReadError:
        line = self.line_number + self.text.count(b"\n", 0, self.starts[token])
        return ReadError(f"line {line:,}: {problem}")

    def require(self, widths: int | NDArray[Any]) -> None:
        """Refuse a line with too few values."""
        if len(short := np.flatnonzero(~(self.widths >= widths))):
            found = self.widths[short[0]]
            raise self.fault(self.first[short[0]], f"it is cut short, with only {found} values")

    def columns(self, columns: tuple[int, ...] | range) -> Doubles:
        """The `(lines, columns)` numbers at those places in each line."""
        self.require(max(columns) + 1)
        return self.numbers(np.add.outer(columns, self.first)).T

    def optional_columns(self, columns: tuple[int, ...] | range) -> Doubles:
        """Like `columns`, with NaN wherever a line has a word or nothing."""
        return self.cells(columns)[0]

    def cells(self, columns: tuple[int, ...] | range) -> tuple[Doubles, NDArray[np.bool_]]:
        """The `optional_columns`, and which of them are words."""
        tokens = np.add.outer(columns, self.first)
        if self.widths.min(initial=max(columns) + 1) > max(columns):
            values, is_word = self.parse(tokens)
        else:
            is_there = np.less.outer(columns, self.widths)
            values, is_word = np.full(tokens.shape, np.nan), np.zeros(tokens.shape, dtype=bool)
            values[is_there], is_word[is_there] = self.parse(tokens[is_there])
        return values.T, is_word.T

    def numbers(self, tokens: Positions) -> Doubles:
        values, is_word = self.parse(tokens)
        if is_word.any():
            token = tokens[is_word].min()
            raise self.fault(token, f"{self.word(token)[:40]!r} is not a number")
        return values

    def integers(self, tokens: Positions) -> NDArray[np.int32]:
        values = self.numbers(tokens)
        whole = values.astype(np.int32)
        if (whole != values).any():
            token = tokens[whole != values].min()
            raise self.fault(token, f"{self.word(token)[:40]!r} is not a count or an index")
        return whole

    def parse(self, tokens: Positions) -> tuple[Doubles, NDArray[np.bool_]]:
        """The tokens' values, and which are words, whose value is NaN."""
        starts, ends = self.starts.take(tokens.ravel()), self.ends.take(tokens.ravel())
        values, is_word = np.empty(tokens.size), np.zeros(tokens.size, dtype=bool)
        left: Positions | None = np.arange(0 if self.is_large else tokens.size)
        if is_worth_compiling(tokens.size) or self.is_large:
            # A small file's numbers must not depend on which of the two parsers met them.
            data = np.frombuffer(self.digits, dtype=np.uint8)
            others = compiled(parse_decimals)(data, starts, ends, values, not self.is_large)
            left = np.flatnonzero(values == np.inf) if others else None
        if left is not None:
            pairs = zip(starts[left].tolist(), ends[left].tolist(), strict=True)
            texts = [self.digits[start:end] for start, end in pairs]
            values[left], is_word[left] = _interpret(texts, grouped=self.grouped)
        return values.reshape(tokens.shape), is_word.reshape(tokens.shape)


def _interpret(texts: list[bytes], *, grouped: bool) -> tuple[Doubles, bool | list[bool]]:
    # Python reads 1_2 as twelve.
    if b"_" not in b"".join(texts):
        with suppress(ValueError):
            return np.fromiter(map(float, texts), np.float64, len(texts)), False
    known = {
        text: parse_number(text.decode(errors="replace"), grouped=grouped) for text in set(texts)
    }
    values = [known[text] for text in texts]
    return np.array(values, dtype=np.float64), [value is None for value in values]


class TextFile:
    """The rest of an open file, as blocks of lines or as so many lines at a time."""

    def __init__(self, file: BinaryIO, dialect: Dialect, line_number: int = 1) -> None:
        self.ends_in_newline = True
        self._is_large = bytes_left(file) > LARGE_FILE_BYTES
        self._blocks = self._read(file, dialect, line_number)
        self._rest: Lines | None = None

    def __iter__(self) -> Iterator[Lines]:
        return self._blocks

    def take(self, count: int, what: str) -> Iterator[Lines]:
        """Yield exactly `count` lines, or raise."""
        left = count
        while left:
            lines = self._rest or next(self._blocks, None)
            if lines is None:
                raise cut_short(count, count - left, what)
            taken = min(left, len(lines))
            self._rest = lines[taken:]
            left -= taken
            yield lines[:taken]

    def _read(self, file: BinaryIO, dialect: Dialect, line_number: int) -> Iterator[Lines]:
        for text in self._whole_lines(file):
            # C programs sometimes leave one null at the end.
            if b"\0" in text and text.count(b"\0") > 1:
                raise ReadError(NOT_TEXT)
            text = dialect.clean(text) if dialect.clean else text
            text = text if text.endswith(b"\n") else text + b"\n"
            lines, count = tokenize(text, dialect, line_number, is_large=self._is_large)
            line_number += count
            if len(lines):
                yield lines

    def _whole_lines(self, file: BinaryIO) -> Iterator[bytes]:
        rest = file.read(len(codecs.BOM_UTF8)).removeprefix(codecs.BOM_UTF8)
        while block := file.read(TEXT_BLOCK_BYTES):
            if block.endswith(b"\r"):
                block += file.read(1)
            block = unix_lines(rest + block)
            end = block.rfind(b"\n") + 1
            # In OBJ, a backslash joins a line to the next.
            while block.endswith(b"\\\n", 0, end):
                end = block.rfind(b"\n", 0, end - 1) + 1
            rest = block[end:]
            limits.LINE_BYTES.check(len(rest))
            if end:
                yield block[:end]
        if rest.strip():
            self.ends_in_newline = False
            yield unix_lines(rest)


def unix_lines(text: bytes) -> bytes:
    return text.replace(b"\r\n", b"\n").replace(b"\r", b"\n") if b"\r" in text else text


def tokenize(
    text: bytes, dialect: Dialect, line_number: int = 1, *, is_large: bool = False
) -> tuple[Lines, int]:
    """Cut text that ends in a newline. Also returns its number of lines, empty ones included."""
    data = np.frombuffer(text, dtype=np.uint8)
    is_gap = data <= _SPACE if dialect.separator is None else data == _NEWLINE
    for extra in filter(None, (dialect.separator, dialect.also_blank)):
        is_gap |= data == extra[0]
    if dialect.quoted and b'"' in text:
        is_gap &= ~_in_quotes(data, is_gap)
    if dialect.separator is None and (is_gap[0] or (is_gap[1:] & is_gap[:-1]).any()):
        edges = np.flatnonzero(np.diff(is_gap, prepend=True))
        starts, ends = edges[::2].copy(), edges[1::2].copy()
        line_ends = starts.searchsorted(np.flatnonzero((data == _NEWLINE) & is_gap))
    else:
        # Each gap is one byte, which halves the work.
        ends = np.flatnonzero(is_gap)
        starts = np.empty_like(ends)
        starts[:1] = 0
        np.add(ends[:-1], 1, out=starts[1:])
        line_ends = np.flatnonzero(data.take(ends) == _NEWLINE) + 1
    widths = line_ends.copy()
    widths[1:] -= line_ends[:-1]
    first = line_ends - widths
    if not widths.all():
        first, widths = first[widths > 0], widths[widths > 0]

    digits = text
    if dialect.decimal == ",":
        digits = text.translate(_SWAP_MARKS)
    elif dialect.decimal is None:
        digits = text.replace(b",", b".")
    lines = Lines(text, digits, starts, ends, first, widths, line_number, is_large, dialect.grouped)
    return lines, len(line_ends)


def _in_quotes(data: NDArray[np.uint8], is_gap: NDArray[np.bool_]) -> NDArray[np.bool_]:
    is_quote = data == _QUOTE
    quotes = np.flatnonzero(is_quote)
    before = quotes[::2] - 1
    opens_a_field = is_gap[before] | is_quote[before] | (data[before] == _SPACE)
    # Quotes that do not pair up around fields are plain characters, such as inch marks.
    if len(quotes) % 2 or not opens_a_field.all():
        return np.zeros_like(is_quote)
    return np.logical_xor.accumulate(is_quote)
