"""Meshes and clouds, read by trimesh."""

from pathlib import Path

from pointspeak.io.faults import Objects
from pointspeak.io.memory import read_memory
from pointspeak.io.options import ReadOptions


def read(path: Path, options: ReadOptions) -> Objects:
    import trimesh

    yield from read_memory(trimesh.load_scene(path, process=False, skip_materials=True), options)
