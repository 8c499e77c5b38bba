"""Values as text that a terminal or a spreadsheet shows and does not obey."""

from typing import Any


def as_text(value: Any, digits: int) -> str:
    match value:
        case None:
            return ""
        case bool():
            return str(value).lower()
        case float():
            return f"{value:.{digits}g}" if abs(value) < 10**digits else f"{value:.0f}"
        case list() | tuple():
            return " x ".join(as_text(part, digits) for part in value)
        case _:
            return str(value)


def printable(text: str) -> str:
    """Spell out control characters, which a terminal would obey."""
    if text.isprintable():
        return text
    return "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text)


def csv_cell(value: Any) -> str:
    text = printable(as_text(value, digits=7))
    # A spreadsheet would run such a cell as a formula.
    is_formula = isinstance(value, str) and text.lstrip().startswith(("=", "+", "-", "@"))
    return f"'{text}" if is_formula else text
