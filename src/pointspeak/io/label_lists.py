"""Labels as people list them: one a line, between commas, or in a spreadsheet's column."""

import csv
import re
from io import StringIO
from itertools import zip_longest

from pointspeak.io.columns import plain_name
from pointspeak.io.faults import ReadError

type Entry = tuple[str, list[str]]
type Row = list[str]

# In order of preference, where a table has several.
_LABEL_HEADINGS = [
    re.compile(pattern)
    for pattern in (
        r"(object|class)?label(name)?s?",
        r"(object)?(class(es)?|categor(y|ies))(names?)?",
        r"(object)?names?|objects?",
    )
]
_DESCRIPTION_HEADING = re.compile(r"(description|prompt)s?\d*")
_TITLE = re.compile(r".*(:|\b(labels|classes|categories)\b.*)", re.IGNORECASE)
_LEAD_IN = re.compile(r"\A\s*(labels|classes|categories|names)[ \t]*:", re.IGNORECASE)
# A comment, unlike "#2 pencil" or a header such as "#id,label"; or Excel's "sep=;".
_REMARK = re.compile(r"(?mi)^[ \t]*(#( .*|#.*|[^\W\d][^,;\t\n]*|)|sep=.)$")
# Under a heading, in Markdown or in a table that a shell printed.
_RULE = re.compile(r"(?m)^[|:+ \t]*+[-=_*]{2}[-=_*|:+ \t]*+$\n?")
_BULLET = re.compile(r"^([-*+\u2022]|\d+[.):])\s+(\[[ xX]\]\s+)?")
_EMPHASIS = re.compile(r"(\*\*?|`)([^*`]+)\1")
_NUMBER = re.compile(r"[-+]?\d[\d.,]*")
_MOST_TITLE_ROWS = 10


def is_label_heading(cell: str) -> bool:
    return _heading_rank(cell) is not None


def parse_list(text: str) -> list[Entry]:
    text = _LEAD_IN.sub("", _REMARK.sub("", _RULE.sub("", text)))
    if text.strip().startswith("[") and text.strip().endswith("]"):
        text = text.strip()[1:-1]
    separator = _separator(text)
    cells = csv.reader(StringIO(text), delimiter=separator, skipinitialspace=True, strict=False)
    rows = [[_clean(cell) for cell in row] for row in cells]
    if any("\n" in cell for row in rows for cell in row) and text.count('"') % 2:
        raise ReadError("one of its quotes is never closed")

    filled = [row for row in rows if any(row)]
    if len(filled) == 1 and all(map(_is_heading, filter(None, filled[0]))):
        return []
    for number, row in enumerate(filled[:-1][:_MOST_TITLE_ROWS]):
        if _is_header(row, filled[:number], rows):
            return _from_table(row, filled[number + 1 :])
    rows = _without_title(rows)
    lists = [[cell for cell in row if cell] for row in _without_numbers(rows)]
    if len(lists) > 1 and max(map(len, lists)) > 1 and not _is_wrapped(lists, text, separator):
        row = next(row for row in lists if len(row) > 1)
        raise ReadError(
            f"it is unclear whether {separator.join(row)[:60]!r} is one label or several; write "
            "one label a line, in double quotes if it has a comma, or head the columns with "
            "'label' and 'description'"
        )
    if heading := next((row[0] for row in lists if row and row[0].endswith(":")), None):
        raise ReadError(
            f"it is unclear whether {heading[:60]!r} is a heading or a label; start a heading "
            "with '# ', and give descriptions as TOML or JSON"
        )
    return [(label, []) for row in lists for label in row]


def _separator(text: str) -> str:
    unquoted = re.sub(r'"[^"]*"', "x", text)
    lines = [line for line in unquoted.splitlines() if line.strip()]
    counts = {mark: sum(mark in line for line in lines) for mark in "\t;|,"}
    # A tab at either end of a line is only indentation.
    counts["\t"] *= any("\t" in line.strip() for line in lines)
    return max(counts, key=counts.__getitem__) if any(counts.values()) else ","


def _clean(cell: str) -> str:
    cell = _BULLET.sub("", cell.replace("\u200b", "").strip())
    if emphasized := _EMPHASIS.fullmatch(cell):
        cell = emphasized[2]
    is_quoted = cell[:1] + cell[-1:] in ("''", '""', "\u201c\u201d", "\u2018\u2019")
    return cell[1:-1].strip() if is_quoted else cell


def _heading_rank(cell: str) -> int | None:
    name = plain_name(cell)
    return next((rank for rank, one in enumerate(_LABEL_HEADINGS) if one.fullmatch(name)), None)


def _is_heading(cell: str) -> bool:
    name = plain_name(cell)
    return is_label_heading(cell) or name == "id" or bool(_DESCRIPTION_HEADING.fullmatch(name))


def _is_header(row: Row, above: list[Row], rows: list[Row]) -> bool:
    """A word such as "label" may be a label too, unless only titles stand above it."""
    if not any(map(is_label_heading, row)):
        return False
    if not above:
        return True
    follows_a_gap = not any(rows[rows.index(row) - 1])
    is_wider = sum(map(bool, row)) > max(sum(map(bool, title)) for title in above)
    return follows_a_gap or is_wider or all(len(" ".join(title).split()) > 2 for title in above)


def _from_table(header: Row, rows: list[Row]) -> list[Entry]:
    columns = list(zip_longest(header, *(row for row in rows if row != header), fillvalue=""))
    # A column headed "label" often holds numbers, with the words beside it under "name".
    labels = min(
        (column for column in columns if is_label_heading(column[0])),
        key=lambda column: (_is_numbers(column[1:]), _heading_rank(column[0])),
    )[1:]
    if any(not column[0] and any(column) for column in columns[len(header) :]):
        row = next(row for row in rows if any(row[len(header) :]))
        raise ReadError(
            f"the row of {row[0]!r} has more cells than the header; "
            "put text that has a comma in double quotes"
        )
    described = [one[1:] for one in columns if _DESCRIPTION_HEADING.fullmatch(plain_name(one[0]))]
    if not described:
        return [(label, []) for label in labels if label]
    entries: dict[str, list[str]] = {}
    previous = ""
    for label, *descriptions in zip(labels, *described, strict=True):
        # A spreadsheet may name a label once, above several rows of descriptions.
        previous = label or previous
        if label or any(descriptions):
            entries.setdefault(previous, []).extend(descriptions)
    return list(entries.items())


def _without_title(rows: list[Row]) -> list[Row]:
    places = [number for number, row in enumerate(rows) if any(row)]
    filled = [rows[number] for number in places]
    if len(filled) < 3 and not (len(filled) == 2 and sum(map(bool, filled[1])) > 1):
        return filled
    title = [cell for cell in filled[0] if cell]
    if len(title) == 1 and _TITLE.fullmatch(title[0]):
        return filled[1:]
    stands_apart = places[1] > places[0] + 1 and places[-1] - places[1] == len(places) - 2
    if stands_apart and len(title) == 1 and len(title[0].split()) > 1:
        raise ReadError(
            f"it is unclear whether {title[0][:60]!r} is a title or a label; "
            "start a title with '# ', or remove the empty line after a label"
        )
    return filled


def _without_numbers(rows: list[Row]) -> list[Row]:
    """Drop class numbers, in columns of their own or before each label."""
    if len(rows) < 2:
        return rows
    columns = list(zip_longest(*rows, fillvalue=""))
    if words := [column for column in columns if not _is_numbers(column)]:
        rows = [list(row) for row in zip(*words, strict=True)]
    pairs = [row[0].partition(" ") for row in rows]
    for start in (0, 1):
        if all(pair[0] == str(number) and pair[2] for number, pair in enumerate(pairs, start)):
            return [[pair[2], *row[1:]] for pair, row in zip(pairs, rows, strict=True)]
    return rows


def _is_numbers(cells: tuple[str, ...]) -> bool:
    return all(_NUMBER.fullmatch(cell) for cell in cells if cell)


def _is_wrapped(lists: list[Row], text: str, separator: str) -> bool:
    """Whether several lines are one typed list, rather than a table or labels with commas."""
    lines = [line.strip() for line in text.splitlines() if line.strip()]
    if all(line.endswith(separator) for line in lines[:-1]) and not lines[-1].endswith(separator):
        return True
    is_typed = f"{separator} " in text
    are_short = all(len(label.split()) <= 3 for row in lists for label in row)
    return is_typed and are_short and min(map(len, lists[:-1])) > 1
