"""Time each reader on a small and a large generated file, beside the fastest library for it.

    uv run --with pyvista-miniply,pyvista-stl,rapidobj,lib3mf benchmarks/readers.py
    uv run benchmarks/readers.py --huge

Times are the least processor time of several rounds, with all threads and child processes counted
(Linux only). A library is timed twice: parsing alone, and followed by the plain NumPy that gives
what pointspeak's readers give: the finite points, centred in float64. `--huge` instead names a
100-million-point LAZ, a 10-million-point PLY and a 5-million-face STL, and reports the peak memory
of all processes. Either way the figures go to results/readers.json and docs/formats.md.
"""

import argparse
import json
import re
import resource
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from functools import partial
from pathlib import Path

import numpy as np
from measuring import RESULTS, save_rows
from tables import PLACE, ROOT, markdown, measured_on

from pointspeak.io import isolation, kernels, load

sys.path.insert(0, str(ROOT))
from tests.io.writers import WRITERS, las_data, torus

FIGURES, PAGE = RESULTS / "readers.json", ROOT / "docs" / "formats.md"
# Rings of a torus: 2,025 points or 4,050 faces, then 2 million points or 1 million faces.
SMALL, LARGE_CLOUD, LARGE_MESH = 45, 1415, 708
STEP_RINGS = (4, 24)
# How many rounds are timed, and how many calls are in each.
TURNS = {"small": (10, 20), "large": (3, 1)}


def trimesh(path):
    import trimesh

    scene = trimesh.load_scene(path, process=False, skip_materials=True)
    return next(iter(scene.geometry.values())).vertices


def miniply(path):
    import pyvista_miniply

    return pyvista_miniply.read(str(path))[0]


def pyvista_stl(path):
    import pyvista_stl

    return pyvista_stl.read(path)[0]


def rapidobj(path):
    import rapidobj

    result = rapidobj.parse_obj(str(path))
    return (result.vertices, result.faces)[0]


def pypcd4(path):
    from pypcd4 import PointCloud

    return PointCloud.from_path(path).numpy(("x", "y", "z"))


def laspy(path):
    import laspy

    return laspy.read(path).xyz


def e57(path):
    import e57

    return e57.read_points(str(path)).points


def pye57(path):
    import pye57

    with pye57.E57(str(path)) as file:
        scan = file.read_scan_raw(0)
    return np.column_stack([scan["cartesian" + axis] for axis in "XYZ"])


def pyarrow(path):
    from pyarrow import csv

    is_csv = path.suffix == ".csv"
    table = csv.read_csv(
        path,
        csv.ReadOptions(skip_rows=path.suffix == ".pts", autogenerate_column_names=not is_csv),
        csv.ParseOptions(delimiter="," if is_csv else " "),
    )
    return np.column_stack([column.to_numpy() for column in table.columns[:3]])


def numpy(path):
    match path.suffix:
        case ".npy":
            return np.load(path)
        case ".npz":
            return np.load(path)["points"]
        case ".bin":
            return np.fromfile(path, "<f4").reshape(-1, 5 if ".pcd" in path.name else 4)[:, :3]
        case suffix:
            separator = "," if suffix == ".csv" else None
            return np.loadtxt(path, delimiter=separator, skiprows=int(suffix != ".xyz"))


def h5py(path):
    import h5py

    with h5py.File(path) as file:
        return file["points"][:]


def dracopy(path):
    import DracoPy

    data = path.read_bytes()
    mesh = DracoPy.decode(data[data.index(b"DRACO") :])
    return (mesh.points, mesh.faces)[0]


def lib3mf(path):
    import lib3mf

    model = lib3mf.get_wrapper().CreateModel()
    model.QueryReader("3mf").ReadFromFile(str(path))


def cascadio(path):
    import cascadio

    cascadio.load(path.read_bytes())


LIBRARIES = {
    "PLY": (miniply, trimesh),
    "PCD": (pypcd4,),
    "LAS": (laspy,),
    "LAZ": (laspy,),
    "E57": (e57, pye57),
    "XYZ": (pyarrow, numpy),
    "PTS": (pyarrow, numpy),
    "CSV": (pyarrow, numpy),
    "NPY": (numpy,),
    "NPZ": (numpy,),
    "HDF5": (h5py,),
    "KITTI": (numpy,),
    "nuScenes": (numpy,),
    "OBJ": (rapidobj, trimesh),
    "OFF": (trimesh,),
    "STL": (pyvista_stl, trimesh),
    "GLB": (trimesh,),
    "GLB, Draco": (dracopy,),
    "3MF": (lib3mf,),
    "STEP": (cascadio,),
}


def finish(points):
    if not np.isfinite(points).all():
        points = points[np.isfinite(points).all(axis=1)]
    center = [(float(axis.min()) + float(axis.max())) / 2 for axis in points.T]
    (points - center).astype(np.float32)


def processor_time():
    # Linux numbers a process's clock by its id.
    children = sum(time.clock_gettime(~child.pid << 3 | 2) for child in isolation._idle)
    return time.process_time() + children


def times(read, calls):
    """Milliseconds a call: to read, and to read and then centre."""
    if calls > 1:
        # Refill the processor's caches after the previous reader's turn.
        read()
    reading = both = 0
    for _ in range(calls):
        start = processor_time()
        points = read()
        reading += processor_time() - start
        if isinstance(points, np.ndarray):
            finish(points)
        both += processor_time() - start
    return 1e3 * reading / calls, 1e3 * both / calls


def compare(path, libraries, rounds, calls):
    readers = (load, *libraries)
    # Taking turns gives each the same share of a machine whose speed drifts.
    turns = [[times(partial(read, path), calls) for read in readers] for _ in range(rounds)]
    ours, *theirs = np.min(turns, axis=0).tolist()
    best, (parsing, centred) = min(zip(libraries, theirs, strict=True), key=lambda one: one[1][1])
    return {
        "megabytes": path.stat().st_size / 1e6,
        "pointspeak_ms": ours[0],
        "library": best.__name__,
        "parsing_ms": parsing,
        "centred_ms": centred,
    }


def time_readers(folder, only):
    # Time small text files as in a long batch, where the compiled parser has been loaded.
    kernels.is_worth_compiling(2**30)
    for name, writer in WRITERS.items():
        if "big-endian" in name or not name.startswith(tuple(only) or ""):
            continue
        libraries = LIBRARIES.get(name) or LIBRARIES[name.split()[0].rstrip(",")]
        sizes = (SMALL, LARGE_MESH if writer.is_mesh else LARGE_CLOUD)
        row = {"format": name}
        for size, rings in zip(
            ("small", "large"), STEP_RINGS if name == "STEP" else sizes, strict=True
        ):
            path = folder / f"{name} {rings}{writer.suffix}"
            if not path.exists():
                points, faces = torus(rings)
                writer.save(folder / f"{name} {rings}", points.astype(np.float32), faces)
            # On large files, trimesh and NumPy are far behind a format's own library.
            rivals = libraries[:1] if size == "large" and name != "E57" else libraries
            row[size] = compare(path, rivals, *TURNS[size])
        print(markdown([timing_row(row)]).splitlines()[-1], flush=True)
        yield row


def timing_row(row):
    cells = {"Format": row["format"]}
    for size in ("large", "small"):
        one = row[size]
        ours, parsing, centred = (one[f"{key}_ms"] for key in ("pointspeak", "parsing", "centred"))
        digits = 0 if size == "large" else 3
        cells |= {
            f"{size.title()}, ms": f"{ours:.{digits}f}",
            f"Library, {size}": f"{one['library']}: {parsing:.{digits}f}, {centred:.{digits}f}",
            f"Ratio, {size}": f"{ours / centred:.2f}",
        }
    return cells


def write_huge(folder):
    import laspy

    points, _ = torus(1000)
    block = las_data(points, point_format=1)
    with laspy.open(folder / "100M points.laz", "w", header=block.header) as file:
        for _ in range(100):
            block.X += 1
            file.write_points(block.points)
    WRITERS["PLY cloud"].save(folder / "10M points", np.tile(points.astype(np.float32), (10, 1)))
    points, faces = torus(1582)
    WRITERS["STL"].save(folder / "5M faces", points.astype(np.float32), faces)


def peak_megabytes(pid):
    """The most memory that a process, and each one below it, has held so far."""
    peaks = {}
    with suppress(OSError, TypeError):
        status = Path(f"/proc/{pid}/status").read_text()
        peaks[pid] = int(re.search(r"VmHWM:\s*(\d+)", status)[1]) * 1024 / 1e6
        for children in Path(f"/proc/{pid}/task").glob("*/children"):
            for child in children.read_text().split():
                peaks |= peak_megabytes(child)
    return peaks


def name_huge_files(folder):
    if not (folder / "5M faces.stl").exists():
        write_huge(folder)
    for name in ("100M points.laz", "10M points.ply", "5M faces.stl"):
        command = [sys.executable, "-m", "pointspeak", "classify", folder / name]
        command += ["--labels", "ring, chair, table, car", "--format", "json", "--no-cache"]
        start, peaks = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]), {}
        with subprocess.Popen(command, stdout=subprocess.PIPE) as child:
            while child.poll() is None:
                peaks |= peak_megabytes(child.pid)
                time.sleep(0.05)
            label = json.loads(child.stdout.read())["label"]
        seconds = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - start
        row = {"File": name, "Label": label, "Processor seconds": round(seconds, 1)}
        yield row | {"Peak MB": round(sum(peaks.values()))}


def fill_page():
    figures = json.loads(FIGURES.read_text())
    rows = {
        "readers": list(map(timing_row, figures.get("readers", []))),
        "huge": figures.get("huge"),
    }
    tables = {name: markdown(table) + measured_on(figures, name) for name, table in rows.items()}
    PAGE.write_text(PLACE.sub(lambda at: f"{at[1]}{tables[at[2]]}\n{at[3]}", PAGE.read_text()))


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("only", nargs="*", help="only print the formats whose names start so")
    parser.add_argument("--huge", action="store_true", help="name three huge files instead")
    parser.add_argument("--folder", type=Path, help="keep the generated files here, and reuse them")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder = arguments.folder or Path(scratch)
        folder.mkdir(parents=True, exist_ok=True)
        rows = list(
            name_huge_files(folder) if arguments.huge else time_readers(folder, arguments.only)
        )
    if not arguments.only:
        save_rows(FIGURES, "huge" if arguments.huge else "readers", rows)
        fill_page()


if __name__ == "__main__":
    main()
