"""`pointspeak cache`."""

from pointspeak.cli.output import FormatOption, Writer
from pointspeak.feature_cache import FeatureCache


def cache(*, clear: bool = False, format: FormatOption = "table") -> int:
    """Show or clear the cache of features.

    Args:
        clear: Remove every object's features. Downloaded and converted models are kept.
    """
    features = FeatureCache()
    if clear:
        features.clear()
    objects, size = features.usage()
    record = {
        "file": str(features.path),
        "objects": objects,
        "megabytes": round(size / 1e6, 1),
        "limit": features.limit // 10**6,
    }
    with Writer(format, list(record)) as writer:
        writer.write(record)
    return 0
