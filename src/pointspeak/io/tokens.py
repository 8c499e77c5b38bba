"""Text formats, cut into lines and tokens a block at a time without a Python loop."""

import codecs
import math
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, partial
from typing import Any, BinaryIO

import numpy as np
from numpy.typing import NDArray

from pointspeak.arrays import Doubles
from pointspeak.io import limits
from pointspeak.io.faults import NOT_TEXT, ReadError, cut_short
from pointspeak.io.files import bytes_left
from pointspeak.io.kernels import is_worth_compiling

type Positions = NDArray[np.intp]

TEXT_BLOCK_BYTES = 2**19
_NEWLINE, _SPACE, _QUOTE = b'\n "'
# For each decimal mark, what turns it into a point and spoils the other.
_TO_POINTS = {".": None, ",": bytes.maketrans(b",.", b".,"), None: bytes.maketrans(b",", b".")}
# The look-behind spares "1.#QNAN", which is how old Windows programs print NaN.
COMMENT = re.compile(rb"#(?<!\d\.#)[^\n]*")
_MISSING = re.compile(r"|-+|\?|#?n/?a|null|none|-?nan\(\w*|-?1\.#\w+", re.IGNORECASE)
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
    token = token.strip().strip("\"'[] ").replace("\u2212", "-")
    # One bracket is part of a printed tuple, but a pair is an accountant's minus.
    is_bracketed = token.startswith("(") and token.endswith(")")
    token = "-" + token[1:-1] if is_bracketed else token.strip("() ")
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
    if len(lengths) and 0 < lengths[0] <= 8 and (lengths == lengths[0]).all():
        return np.stack([starts + step * at for at in range(lengths[0])], axis=1).ravel()
    before = np.cumsum(lengths) - lengths
    places = np.repeat(starts - step * before, lengths)
    places += np.arange(0, step * len(places), step)
    return places


@dataclass(slots=True, eq=False)
class Lines:
    """Whole lines of text, without the empty ones.

    Attributes:
        text: The block that they come from.
        line_number: That of the block's first line in the file.
        starts, ends: Where each of the block's tokens is.
        values: Each token's number, if it has been parsed; infinity for those left to Python.
        first, widths: Each line's first token, and how many it has.
    """

    text: bytes
    dialect: Dialect
    line_number: int
    starts: Positions
    ends: Positions
    values: Doubles | None
    first: Positions
    widths: Positions

    def __len__(self) -> int:
        return len(self.first)

    def __getitem__(self, lines: slice | NDArray[Any]) -> Lines:
        block = (self.text, self.dialect, self.line_number, self.starts, self.ends, self.values)
        return Lines(*block, self.first[lines], self.widths[lines])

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
        if (is_short := self.widths < widths).any():
            line = is_short.argmax()
            problem = f"it is cut short, with only {self.widths[line]} values"
            raise self.fault(self.first[line], problem)

    def grid(self) -> Doubles | None:
        """A `(lines, width)` view, if the lines are adjacent, equally wide and plain numbers."""
        if self.values is None or not len(self.first):
            return None
        start, width = self.first.item(0), self.widths.item(0)
        end = start + width * len(self.first)
        if self.first.item(-1) + width != end or np.count_nonzero(self.widths != width):
            return None
        values = self.values[start:end]
        return None if np.count_nonzero(values == np.inf) else values.reshape(-1, width)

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
        if self.values is not None and (values := self.values.take(tokens)).max(initial=0) < np.inf:
            return values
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
        is_word = np.zeros(tokens.shape, dtype=bool)
        values = np.full(tokens.shape, np.inf) if self.values is None else self.values.take(tokens)
        if (left := values == np.inf).any():
            values[left], is_word[left] = self._interpret(tokens[left])
        return values, is_word

    def _interpret(self, tokens: Positions) -> tuple[Doubles, bool | list[bool]]:
        text = self.text.translate(_TO_POINTS[self.dialect.decimal])
        pairs = zip(self.starts.take(tokens).tolist(), self.ends.take(tokens).tolist(), strict=True)
        words = [text[start:end] for start, end in pairs]
        # Python reads 1_2 as twelve.
        if b"_" not in text:
            with suppress(ValueError):
                return np.fromiter(map(float, words), np.float64, len(words)), False
        parse = partial(parse_number, grouped=self.dialect.grouped)
        known = {word: parse(word.decode(errors="replace")) for word in set(words)}
        values = [known[word] for word in words]
        return np.array(values, dtype=np.float64), [value is None for value in values]


class TextFile:
    """The rest of an open file, as blocks of lines or as so many lines at a time.

    It keeps no generator of its own: that cycle would hold each file's last block in memory.
    """

    def __init__(self, file: BinaryIO, dialect: Dialect, line_number: int = 1) -> None:
        self.ends_in_newline = True
        self._file, self._dialect, self._line_number = file, dialect, line_number
        self._compile = is_worth_compiling(bytes_left(file))
        self._unfinished_line = b""
        self._rest: Lines | None = None
        start = file.tell()
        if file.read(len(codecs.BOM_UTF8)) != codecs.BOM_UTF8:
            file.seek(start)

    def __iter__(self) -> Iterator[Lines]:
        return iter(self._next_block, None)

    def take(self, count: int, what: str) -> Iterator[Lines]:
        """Yield exactly `count` lines, or raise."""
        left = count
        while left:
            lines = self._rest or self._next_block()
            if lines is None:
                raise cut_short(count, count - left, what)
            taken = min(left, len(lines))
            self._rest = lines[taken:] if taken < len(lines) else None
            left -= taken
            yield lines[:taken] if self._rest else lines

    def _next_block(self) -> Lines | None:
        dialect = self._dialect
        while text := self._whole_lines():
            # C programs sometimes leave one null at the end.
            if b"\0" in text and text.count(b"\0") > 1:
                raise ReadError(NOT_TEXT)
            text = dialect.clean(text) if dialect.clean else text
            text = text if text.endswith(b"\n") else text + b"\n"
            lines, count = tokenize(text, dialect, self._line_number, compile=self._compile)
            self._line_number += count
            if len(lines):
                return lines
        return None

    def _whole_lines(self) -> bytes:
        file = self._file
        # Ending on a whole line, as most blocks then do, spares a copy.
        while block := file.read(TEXT_BLOCK_BYTES) + file.readline(TEXT_BLOCK_BYTES // 64):
            if block.endswith(b"\r"):
                block += file.read(1)
            block = unix_lines(self._unfinished_line + block)
            end = block.rfind(b"\n") + 1
            # In OBJ, a backslash joins a line to the next.
            while block.endswith(b"\\\n", 0, end):
                end = block.rfind(b"\n", 0, end - 1) + 1
            # A cell in quotes may run on into the next block.
            quote = block.rfind(b'"', 0, end) if self._dialect.quoted else -1
            if quote >= 0 and block.count(b'"', 0, end) % 2:
                end = block.rfind(b"\n", 0, quote) + 1 or end
            self._unfinished_line = block[end:]
            limits.LINE_BYTES.check(len(self._unfinished_line))
            if end:
                return block[:end]
        last, self._unfinished_line = self._unfinished_line, b""
        if not last.strip():
            return b""
        self.ends_in_newline = False
        return last


def unix_lines(text: bytes) -> bytes:
    return text.replace(b"\r\n", b"\n").replace(b"\r", b"\n") if b"\r" in text else text


def tokenize(
    text: bytes, dialect: Dialect, line_number: int = 1, *, compile: bool = False
) -> tuple[Lines, int]:
    """Cut text that ends in a newline. Also returns its number of lines, empty ones included."""
    data = np.frombuffer(text, dtype=np.uint8)
    gaps, is_separated = _gaps(dialect.separator, dialect.also_blank), bool(dialect.separator)
    is_quoted = dialect.quoted and b'"' in text and _has_quoted_fields(data, gaps)
    if compile:
        from pointspeak.io.scanner import scan

        marks = (ord(dialect.decimal or "."), ord(dialect.decimal or ","))
        starts, ends, values, line_ends = scan(data, gaps, marks, is_separated, is_quoted)
    else:
        values, (starts, ends, line_ends) = None, _cut(data, gaps, is_separated, is_quoted)
    first = np.zeros(len(line_ends), dtype=np.intp)
    first[1:] = line_ends[:-1]
    widths = line_ends - first
    if np.count_nonzero(widths) < len(widths):
        first, widths = first[widths > 0], widths[widths > 0]
    return Lines(text, dialect, line_number, starts, ends, values, first, widths), len(line_ends)


@cache
def _gaps(separator: bytes | None, also_blank: bytes | None) -> NDArray[np.bool_]:
    """Which of the 256 byte values end a token."""
    gaps = np.zeros(256, dtype=bool)
    gaps[list(b"\n" + (separator or bytes(range(_SPACE + 1))) + (also_blank or b""))] = True
    return gaps


def _cut(
    data: NDArray[np.uint8], gaps: NDArray[np.bool_], is_separated: bool, is_quoted: bool
) -> tuple[Positions, Positions, Positions]:
    """The tokens that `scanner.scan` finds, without Numba and without their values."""
    is_gap = gaps.take(data)
    if is_quoted:
        is_gap &= ~np.logical_xor.accumulate(data == _QUOTE)
    ends = np.flatnonzero(is_gap)
    starts = np.concatenate([[0], ends[:-1] + 1])
    is_token = (ends > starts) | is_separated
    return starts[is_token], ends[is_token], is_token.cumsum()[data.take(ends) == _NEWLINE]


def _has_quoted_fields(data: NDArray[np.uint8], gaps: NDArray[np.bool_]) -> bool:
    """Quotes that do not pair up around fields are plain characters, such as inch marks."""
    quotes = np.flatnonzero(data == _QUOTE)
    before = data[quotes[::2] - 1]
    opens_a_field = gaps[before] | (before == _QUOTE) | (before == _SPACE)
    return len(quotes) % 2 == 0 and bool(opens_a_field.all())
