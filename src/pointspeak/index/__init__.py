"""An index of a collection, kept up to date file by file, and searched by words, shape or photo."""

from pointspeak.index.index import Hit, Index
from pointspeak.index.updating import Counts

__all__ = ["Counts", "Hit", "Index"]
