"""STEP solids, meshed by Open CASCADE through the optional cascadio package."""

import re
from dataclasses import replace
from pathlib import Path

import numpy as np

from pointspeak.extras import require_extra
from pointspeak.io import limits
from pointspeak.io.faults import Objects, ReadError, refuse_utf16
from pointspeak.io.isolation import isolated, still_working
from pointspeak.io.meshes import build_mesh
from pointspeak.io.options import ReadOptions
from pointspeak.io.readers.gltf import scene_mesh
from pointspeak.io.readers.gltf_data import Gltf

# Open CASCADE would open the files that these entities name, wherever they are.
_OTHER_FILES = re.compile(
    rb"(DOCUMENT_FILE|DCMFL|PRODUCT_DEFINITION_WITH_ASSOCIATED_DOCUMENTS|PDWAD)\s*(\(|/\*)"
)
_UNIT = re.compile(
    rb"CONVERSION_BASED_UNIT\s*\(\s*'(INCH|FOOT)|SI_UNIT\s*\(\s*(\$|\.\w+\.)\s*,\s*\.METRE\."
)
_METRES = {b"INCH": 0.0254, b"FOOT": 0.3048, b".MILLI.": 1e-3, b".CENTI.": 1e-2, b".MICRO.": 1e-6}
_SECONDS_A_MEGABYTE = 30


def read(path: Path, options: ReadOptions) -> Objects:
    require_extra("step", "reading STEP", "cascadio")
    limits.STEP_BYTES.check(path.stat().st_size)
    return isolated(_read, path, options)


def _read(path: Path, options: ReadOptions) -> Objects:
    data = path.read_bytes()
    refuse_utf16(data)
    text = data.translate(None, b"\r\n").upper()
    if b"ISO-10303-21" not in text[:4096]:
        raise ReadError("it is not a STEP file")
    if b"END-ISO-10303-21" not in text:
        raise ReadError("the file is cut short: it does not end with END-ISO-10303-21")
    if _OTHER_FILES.search(text):
        raise ReadError("it refers to other files; export the assembly as a single STEP file")
    import cascadio

    still_working(_SECONDS_A_MEGABYTE * (1 + len(data) / 1e6))
    # A tolerance relative to each edge suits a screw and a ship alike.
    glb = cascadio.load(data, tol_linear=0.01, tol_angular=0.3, tol_relative=True)
    if not glb:
        raise ReadError("it has no solid or surface that could be meshed")
    mesh = scene_mesh(Gltf(glb, None))
    # An inch is itself defined in metric units, so it wins if both appear.
    units = sorted(_UNIT.findall(text), key=lambda unit: not unit[0])
    metres = _METRES.get(b"".join(units[0]), 1.0) if units else _METRES[b".MILLI."]
    yield build_mesh(replace(mesh, points=mesh.points / np.float64(metres)))
