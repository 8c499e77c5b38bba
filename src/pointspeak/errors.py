"""The errors that pointspeak raises on purpose. Each message says what is wrong and where."""


class PointspeakError(Exception):
    """Base of every error that is the input's or the set-up's fault, not a bug."""


class UsageError(PointspeakError, ValueError):
    """A wrong label, option or argument."""


class ModelError(PointspeakError):
    """A model, device or optional package is missing or unusable."""


class ShapeError(PointspeakError, ValueError):
    """One input is unreadable, empty or degenerate. The other inputs are not affected."""

    def __init__(self, name: str, cause: str, item: int | str | None = None) -> None:
        super().__init__(name, cause, item)
        self.name = name
        self.cause = cause
        self.item = item

    def __str__(self) -> str:
        where = self.name if self.item is None else f"{self.name} (item {self.item})"
        return f"{where}: {self.cause}"
