"""Files, arrays and trimesh objects in, shapes out."""

from pointspeak.io.folders import find_files
from pointspeak.io.options import ReadOptions
from pointspeak.io.reading import Source, load, read_objects

__all__ = ["ReadOptions", "Source", "find_files", "load", "read_objects"]
