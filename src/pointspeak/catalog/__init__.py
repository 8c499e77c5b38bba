"""The part of an index that knows its files and their features. It needs no LanceDB."""

from pointspeak.catalog.database import Catalog, Entry, default_index
from pointspeak.catalog.fingerprints import Fingerprint, Reading

__all__ = ["Catalog", "Entry", "Fingerprint", "Reading", "default_index"]
