"""Which reader takes which suffix."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from importlib import import_module
from pathlib import Path

from pointspeak.io.faults import Objects
from pointspeak.io.options import ReadOptions


@dataclass(frozen=True, slots=True)
class Format:
    """A file format.

    Attributes:
        module: Its reader in `pointspeak.io.readers`, imported on first use.
        has_fields: Whether its points can carry a field to split by.
    """

    module: str
    has_fields: bool = False

    def read(self, path: Path, options: ReadOptions) -> Objects:
        return _reader(self.module)(path, options)


@cache
def _reader(module: str) -> Callable[[Path, ReadOptions], Objects]:
    return import_module(f"pointspeak.io.readers.{module}").read


FORMATS = {
    suffix: kind
    for suffixes, kind in {
        ".ply": Format("ply", has_fields=True),
        ".pcd": Format("pcd", has_fields=True),
        ".las .laz": Format("las", has_fields=True),
        ".e57": Format("e57"),
        ".xyz .xyzn .xyzrgb .pts .txt .csv .tsv .asc": Format("table", has_fields=True),
        ".npy": Format("npy", has_fields=True),
        ".npz": Format("npz", has_fields=True),
        ".h5 .hdf5": Format("hdf5", has_fields=True),
        ".bin": Format("lidar", has_fields=True),
        ".obj": Format("obj"),
        ".stl": Format("stl"),
        ".off": Format("off"),
        ".gltf .glb": Format("gltf"),
        ".3mf": Format("threemf"),
        ".step .stp": Format("step"),
    }.items()
    for suffix in suffixes.split()
}
