"""Clouds in text tables: XYZ, PTS, TXT, CSV and their kin."""

import codecs
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pointspeak.io import limits
from pointspeak.io.clouds import Chunk, build_clouds, from_degrees
from pointspeak.io.columns import plain_name
from pointspeak.io.faults import NOT_TEXT, Objects, ReadError, cut_short
from pointspeak.io.files import open_file
from pointspeak.io.options import ReadOptions
from pointspeak.io.readers.table_layout import Table, sniff
from pointspeak.io.tokens import Lines, TextFile, parse_number, unix_lines

_SNIFF_BYTES = 2**16
_LINE_END = re.compile(rb"\r\n|\r|\n")
_SUMMARY = re.compile(r"\W*(grand )?(totals?|sum|mean|average)\W*", re.IGNORECASE)


def read(path: Path, options: ReadOptions) -> Objects:
    with open_file(path) as file:
        start = file.read(_SNIFF_BYTES)
        if b"\0" in start and start.count(b"\0") > 1:
            raise ReadError(NOT_TEXT)
        text = unix_lines(start.removeprefix(codecs.BOM_UTF8))
        if len(start) == _SNIFF_BYTES:
            text = text.rpartition(b"\n")[0]
        table = sniff(text, path.suffix.lower(), options)
        offset = 0
        for _, line_end in zip(range(table.skip), _LINE_END.finditer(start), strict=False):
            offset = line_end.end()
        file.seek(offset)
        rows = _Rows(TextFile(file, table.dialect, table.skip + 1), table)
        results = build_clouds(rows.chunks(), split=options.split_by is not None)
        yield from map(from_degrees, results) if table.in_degrees else results


class _Rows:
    """The rows after a table's header. None that could be a point is ever passed over."""

    def __init__(self, text: TextFile, table: Table) -> None:
        self._text, self._table = text, table
        self._declared = table.declared
        self._found = 0
        # A line of words is a footer if no point follows it, and a fault if one does.
        self._footer: ReadError | None = None

    def chunks(self) -> Iterator[Chunk]:
        layout = self._table.layout
        for block in self._text:
            lines, points = self._points(block)
            self._found += len(lines)
            if len(lines):
                colors = lines.optional_columns(layout.color) if layout.color else None
                ids = None if layout.instance is None else _ids(lines, layout.instance)
                yield Chunk(points, colors, ids)
        if self._declared is not None and self._found < self._declared:
            raise cut_short(self._declared, self._found, "points")

    def _points(self, lines: Lines) -> tuple[Lines, NDArray[Any]]:
        """The lines that are points, and their `(n, 3)` positions."""
        position = self._table.layout.position
        points, is_word = lines.cells(position)
        is_point = np.ones(len(lines), dtype=bool)
        if np.isnan(points).any():
            length = lines.ends[lines.first + lines.widths - 1] - lines.starts[lines.first]
            is_point = length >= lines.widths
        is_odd = is_word[:, 0] | is_word[:, 1] | is_word[:, 2] | (lines.widths <= max(position))
        if 0 not in position:
            # A row of totals has its caption in a column that is not otherwise looked at.
            is_odd[-3:] = True

        footer_line = -1 if self._footer else len(lines)
        for line in np.flatnonzero(is_odd & is_point).tolist():
            is_point[line] = self._is_point(lines[line : line + 1])
            if self._footer:
                footer_line = min(footer_line, line)
                if is_point[line]:
                    break
        if self._footer and is_point[footer_line + 1 :].any():
            raise self._footer
        if not is_point.all():
            lines, points = lines[is_point], points[is_point]
        self._check_widths(lines)
        return lines, points

    def _is_point(self, line: Lines) -> bool:
        """Tell a point from a blank row, a repeated header, a count or a note; or raise."""
        table, position = self._table, self._table.layout.position
        limits.FIELDS.check(int(line.widths[0]))
        fields = [word.strip().strip('"') for word in line.words(0)]
        filled = [field for field in fields if field.strip("\x1a\0")]
        if not filled or _names(fields) == _names(table.header) != []:
            return False
        may_be_cut = not self._text.ends_in_newline
        if self._declared and len(filled) == 1 and filled[0].isdecimal() and not may_be_cut:
            # Each scan of a PTS file has its own count.
            self._declared += int(filled[0][:30])
            return False

        values, is_word = line.cells(position)
        is_short = len(fields) < table.width and not (may_be_cut and 0 not in position)
        is_note = (
            parse_number(filled[0].replace(",", ".")) is None
            and np.isfinite(values).sum() < 2
            and (is_word.any() or is_short)
        )
        if is_note or _SUMMARY.fullmatch(filled[0]):
            problem = f"{' '.join(filled)[:40]!r} is not a row of numbers"
            self._footer = self._footer or line.fault(line.first[0], problem)
            return False
        line.columns(position)
        return True

    def _check_widths(self, lines: Lines) -> None:
        """Refuse a row whose values may have slipped into other columns."""
        table = self._table
        is_leading = max(table.layout.position) == 2
        if not self._text.ends_in_newline or not (is_leading or table.dialect.separator):
            lines.require(table.width)
        width = max(table.width, len(table.header))
        if len(lines := lines[lines.widths > width]):
            values, is_word = lines.parse(lines.first + width)
            # Words after the coordinates are a surveyor's remark.
            for line in np.flatnonzero(~np.isnan(values) | (is_word & (not is_leading)))[:1]:
                problem = f"it has {lines.widths[line]} values, where other rows have {width}"
                raise lines.fault(lines.first[line], problem)


def _names(fields: list[str]) -> list[str]:
    return list(filter(None, map(plain_name, fields)))


def _ids(lines: Lines, column: int) -> NDArray[Any]:
    """Each line's instance: numbers if all are short enough to be exact, and otherwise text."""
    lines.require(column + 1)
    tokens = lines.first + column
    starts, ends = lines.starts[tokens], lines.ends[tokens]
    if parse_number(lines.word(tokens[0]).replace(",", ".")) is not None:
        values = lines.parse(tokens)[0]
        if (np.abs(values) < 2**53).all():
            return values
    pairs = zip(starts.tolist(), ends.tolist(), strict=True)
    return np.array([lines.text[start:end].strip().strip(b'"')[:200] for start, end in pairs])
