"""Working out a text table's separator, decimal mark, header and columns from its first lines."""

import re
from collections import Counter
from dataclasses import dataclass
from functools import partial

import numpy as np

from pointspeak.arrays import Doubles
from pointspeak.io import limits
from pointspeak.io.columns import (
    POINT_TO_COLUMNS,
    Layout,
    are_normals,
    find_color,
    find_column,
    find_degrees,
    find_position,
    guess_color,
    listed,
    may_be_position,
)
from pointspeak.io.faults import ReadError
from pointspeak.io.kernels import is_worth_compiling
from pointspeak.io.options import ReadOptions
from pointspeak.io.tokens import Dialect, Lines, tokenize, without_comments

type Row = list[str]

# In order of preference; None is white space.
_SEPARATORS = (b";", b"|", b"\t", None, b",")
_SAMPLE_LINES = 12
_MOST_TITLE_LINES = 200
_MOST_LINES = 2 * _MOST_TITLE_LINES + 100
_NUMBER = re.compile(
    r"[-+\u2212]?(\d[\d.,' \xa0\u202f]*\d|\d|[.,]\d+)\.?(e[-+]?\d+)?|-?nan|-?inf", re.I
)
# The look-ahead spares a spreadsheet's error values, such as #DIV/0!.
_COMMENT_LINE = re.compile(rb"^[ \t]*(#(?!N/A|[A-Z/0]+[!?])|//|%)[^\n]*", re.MULTILINE)
# What cutting 1,05 or -0,5 at its decimal comma leaves.
_CUT_NUMBER = re.compile(rb",0\d|-0,")
_LINE = re.compile(rb'(?:(?<![^\s,;|])"[^"]*+"(?![^\s,;|"])|[^\n])*+\n')
_UNIT = re.compile(r"[(\[].*[)\]]")


@dataclass(frozen=True, slots=True)
class Table:
    """How to read a table.

    Attributes:
        skip: The lines before the first row of numbers.
        declared: The number of points that a line among those promises.
        width: How many fields a row usually has.
    """

    dialect: Dialect
    layout: Layout
    skip: int
    declared: int | None
    width: int
    header: Row
    in_degrees: bool


def sniff(start: bytes, suffix: str, options: ReadOptions) -> Table:
    """Study whole lines from the start of a file."""
    if b'"' in start:
        # A spreadsheet's cell, in quotes, may run over several lines.
        rows = [row[:-1] for row in _LINE.findall(start + b"\n")[:_MOST_LINES]]
        lines = [row.replace(b"\n", b" ") for row in rows]
    else:
        lines = rows = start.split(b"\n", _MOST_LINES)[:_MOST_LINES]
    separator, usual = _find_separator(lines)
    width = Counter(map(len, usual)).most_common(1)[0][0]
    limits.FIELDS.check(width)
    usual = [row for row in usual if len(row) == width]
    is_numeric = [
        sum(map(_is_number, cells)) * 2 >= len(cells) for cells in zip(*usual, strict=True)
    ]

    titles = _titles(lines, separator, is_numeric, usual)
    counts = [row[0] for row in map(_filled, titles) if len(row) == 1 and row[0].isdecimal()]
    header = _find_header(titles, separator, width, options)

    body = b"\n".join(lines[len(titles) : len(titles) + 100]) + b"\n"
    overflows = bool(header) and any(any(row[len(header) :]) for row in usual)
    if not options.chosen_columns:
        may_be_cut = overflows or (not header and width >= 6 and _CUT_NUMBER.search(body))
        if separator == b"," and may_be_cut and b"." not in body:
            raise ReadError(
                "its commas seem to be decimal marks as well as separators; save it with "
                f"semicolons between the columns, or {POINT_TO_COLUMNS}"
            )
        # Values past the last name may belong anywhere: R, for one, leaves its row names unnamed.
        header = [] if overflows else header

    clean = partial(_clean, separator=separator)
    names = header + [""] * (width - len(header))
    degrees = None if find_position(names) else find_degrees(names)
    chosen = tuple(find_column(column, names) for column in options.chosen_columns)
    position = chosen[:3] or find_position(names) or degrees
    decimal, grouped = _marks(
        [row[at] for row in usual for at in position or range(width) if at < width]
    )
    dialect = Dialect(separator, decimal=decimal, grouped=grouped, quoted=True, clean=clean)

    color = chosen[3:] or find_color(names)
    if position is None and sum(is_numeric) == width == 3 and not header:
        position = (0, 1, 2)
    elif position is None:
        sample = _sample(
            tokenize(clean(body), dialect, compile=is_worth_compiling(len(body)))[0], width
        )
        position = _guess_position(sample, is_numeric, header, suffix)
        if position == (0, 1, 2) and not header:
            color = guess_color(sample)
    instance = None if options.split_by is None else find_column(options.split_by, names)
    declared = int(counts[-1][:30]) if counts else None
    layout = Layout(position, color, instance)
    skip = len(titles) + b"".join(rows[: len(titles)]).count(b"\n")
    return Table(dialect, layout, skip, declared, width, header, position == degrees)


def _clean(text: bytes, separator: bytes | None) -> bytes:
    if b"#" in text or b"/" in text or b"%" in text:
        text = _COMMENT_LINE.sub(b"", text)
    return without_comments(text) if separator is None else text


def _split(line: bytes, separator: bytes | None) -> Row:
    if b'"' in line:
        lines = tokenize(line + b"\n", Dialect(separator, quoted=True))[0]
        fields = lines.words(0) if len(lines) else []
    else:
        fields = line.decode(errors="replace").split(separator.decode() if separator else None)
    return [field.strip().strip('"') for field in fields]


def _filled(row: Row) -> Row:
    return [field for field in row if field]


def _is_number(field: str) -> bool:
    return _NUMBER.fullmatch(field[:100].strip("'[]() ")) is not None


def _find_separator(lines: list[bytes]) -> tuple[bytes | None, list[Row]]:
    """The separator that gives the most, and most even, rows of numbers, with those rows."""
    start = _clean(b"\n".join(lines[: _MOST_TITLE_LINES * 2]), separator=b",")
    sample = [line for line in start.split(b"\n") if line.strip(b" \t,;|")]
    # The last lines are past any title, and the middle ones before any footer.
    if len(sample) > _SAMPLE_LINES:
        sample = sample[len(sample) // 2 :: max(1, len(sample) // (2 * _SAMPLE_LINES))]
    joined = b"".join(sample)
    best: tuple[tuple[int, int], bytes | None, list[Row]] = ((0, 0), None, [])
    for separator in _SEPARATORS:
        if separator in (None, b"\t") and not re.search(rb"[ \t]", joined):
            continue
        if separator is not None and separator not in joined:
            continue
        rows = [_split(line, separator) for line in sample]
        rows = [row for row in rows if _count_numbers(row, separator) >= 3]
        evenness = Counter(map(len, rows)).most_common(1)[0][1] if rows else 0
        if (len(rows), evenness) > best[0]:
            best = ((len(rows), evenness), separator, rows)
    if not best[2]:
        raise ReadError("it has no rows of three or more numbers for x, y and z")
    return best[1], best[2]


def _count_numbers(row: Row, separator: bytes | None) -> int:
    # Cutting "1,5 2,5 3,5" at its commas leaves "5 2", which is no grouped number.
    return sum(_is_number(cell) and not (separator == b"," and " " in cell) for cell in row[:100])


def _titles(
    lines: list[bytes], separator: bytes | None, is_numeric: list[bool], usual: list[Row]
) -> list[Row]:
    """The rows before the first point, the header among them."""
    titles: list[Row] = []
    for number, line in enumerate(lines):
        row = _split(line, separator)
        if not _COMMENT_LINE.match(line) and _is_data(row, is_numeric, usual, titles):
            # Numbers just above the header are a date or an origin.
            below = (_split(later, separator) for later in lines[number + 1 : number + 4])
            if any(map(find_position, titles)) or not any(map(find_position, below)):
                break
        titles.append(row)
    return titles


def _is_data(row: Row, is_numeric: list[bool], usual: list[Row], titles: list[Row]) -> bool:
    """Whether a line is a row of the table, even a damaged one, and not a title or a header."""
    filled = _filled(row)
    # pandas numbers the columns that have no names.
    is_numbering = filled == list(map(str, range(len(filled)))) and not any(map(_filled, titles))
    if is_numbering and not any(field.isdecimal() for other in usual[-3:] for field in other[-3:]):
        return False
    if len(filled) < 3 and all(map(str.isdecimal, filled)) and len(row) != len(is_numeric):
        return False
    numbers = [_is_number(field) for field, wanted in zip(row, is_numeric, strict=False) if wanted]
    if len(filled) < 2 or not any(numbers):
        return False
    starts_right = _is_number(row[0]) or not row[0] or not is_numeric[0]
    # Unlike a title such as "Scan 2 3", a row whose first value is spoilt looks like the others.
    starts_right |= len(row) == len(is_numeric) and (
        not all(map(str.isdecimal, filled[1:])) or any(map(find_position, titles))
    )
    return starts_right and sum(numbers) >= 2 and sum(numbers) * 2 >= len(numbers)


def _find_header(
    titles: list[Row], separator: bytes | None, width: int, options: ReadOptions
) -> Row:
    candidates = []
    for title in reversed(titles):
        row = title
        if len(_filled(row)) == 1:
            # A header is often separated by other means than its rows.
            row = re.split(r"\s*[,;|\t]\s*" if re.search("[,;|\t]", row[0]) else r"\s+", row[0])
        if separator is None or row is not title:
            row = [name for name in row if name.strip("#/%") and not _UNIT.fullmatch(name)]
        if len(_filled(row)) >= 3 and not all(map(_is_number, _filled(row))):
            candidates.append([row[0].lstrip("#/% "), *row[1:]])
    wanted = {str(name).casefold() for name in options.chosen_columns}
    for row in candidates:
        position = find_position(row) or find_degrees(row)
        if position or wanted & {name.casefold() for name in row}:
            # A name with a space in it shifts the later names, but not leading ones.
            if len(row) > width and separator is None and position != (0, 1, 2):
                continue
            return row
    return next((row for row in candidates[:1] if len(row) == width and separator), [])


def _marks(fields: Row) -> tuple[str, bool]:
    """The decimal mark, and whether the other mark is seen to group thousands."""
    fields = [field for field in fields if "," in field or "." in field]
    if not any("," in field for field in fields):
        return ".", False
    fields = list(filter(_is_number, fields))
    for field in fields:
        if "," in field and "." in field:
            return ("," if field.rfind(",") > field.rfind(".") else "."), True
    commas = sum("," in field for field in fields)
    return ("," if commas * 2 > len(fields) else "."), False


def _sample(lines: Lines, width: int) -> Doubles:
    return lines[lines.widths >= width].optional_columns(range(min(width, 16)))


def _guess_position(
    sample: Doubles, is_numeric: list[bool], header: Row, suffix: str
) -> tuple[int, ...]:
    """Take the first three columns, unless something suggests that they are not x, y and z."""
    numeric = [column for column, flag in enumerate(is_numeric) if flag]
    if len(numeric) == 3 and (not header or may_be_position(_filled(header))):
        return tuple(numeric)
    reason = None
    if header:
        reason = f"its columns ({listed(header)}) do not say which are x, y and z"
    elif numeric[:3] != [0, 1, 2]:
        reason = f"it has {len(numeric)} columns of numbers and no header"
    elif suffix not in (".pts", ".xyzn", ".xyzrgb"):
        reason = _doubt(sample[np.isfinite(sample[:, :3]).all(axis=1)])
    if reason:
        raise ReadError(f"{reason}; {POINT_TO_COLUMNS}")
    return (0, 1, 2)


def _doubt(sample: Doubles) -> str | None:
    if len(sample) < 4:
        return None
    if sample.shape[1] >= 6 and are_normals(sample[:, 3:6]):
        return None
    is_fractional = (sample != np.floor(sample)).any(axis=0, where=np.isfinite(sample))
    # The x of a height map counts up evenly too.
    is_height_map = is_fractional[:4].tolist() == [False, False, True, False]
    steps = np.diff(sample[:, 0])
    is_even = steps[0] != 0 and np.allclose(steps, steps[0], rtol=1e-3, atol=0)
    is_counter = is_even and _looks_free(sample[:, 3]) and not is_height_map
    if is_counter or (steps.min() >= 0 and sample[0, 0] > 1e8):
        return "it has no header, and its first column looks like a row number or a time"
    varies = np.ptp(sample[:, :3], axis=0) > 0
    leading_whole = ~is_fractional[:3] & (varies | (np.arange(3) == 0))
    if leading_whole.any() and is_fractional.sum() >= 3:
        return "it has no header, and its first three columns do not all look like coordinates"
    return None


def _looks_free(values: Doubles) -> bool:
    """Whether a column could be a coordinate, unlike a constant colour or class."""
    return len(np.unique(values)) > 2
