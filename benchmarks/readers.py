"""Time each reader on a small and a large generated file, beside the fastest library for it.

    uv run --with pyarrow,pyvista-miniply,pyvista-stl,rapidobj,lib3mf benchmarks/readers.py
    uv run benchmarks/readers.py --huge

Times are the least processor time of several interleaved runs, with all threads and child
processes counted (Linux only), so other work on the machine hardly moves them. A library is timed
twice: parsing alone, and followed by the plain NumPy that gives what pointspeak's readers give:
the finite points, centred in float64. `--huge` instead names a 100-million-point LAZ, a
10-million-point PLY and a 5-million-face STL, and reports the peak memory of all processes.
"""

import argparse
import json
import math
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import numpy as np

from pointspeak.io import isolation, kernels, load

sys.path.insert(0, str(Path(__file__).parents[1]))
from tests.io.writers import WRITERS, las_data, torus

# Rings of a torus: 1,024 points, then 2 million points or 1 million faces.
SMALL, LARGE_CLOUD, LARGE_MESH = 32, 1415, 708
STEP_RINGS = (4, 24)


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
    if points is not None:
        points = np.asarray(points)
        if not np.isfinite(points).all():
            points = points[np.isfinite(points).all(axis=1)]
        center = [(float(axis.min()) + float(axis.max())) / 2 for axis in points.T]
        (points - center).astype(np.float32)


def processor_time():
    # Linux numbers a process's clock by its id.
    children = sum(time.clock_gettime(~child.pid << 3 | 2) for child in isolation._idle)
    return time.process_time() + children


def compare(path, libraries, rounds):
    """Milliseconds for pointspeak, and the fastest library with its two times."""
    ours, theirs = math.inf, {}
    for number in range(rounds):
        start = processor_time()
        load(path)
        ours = min(ours, processor_time() - start)
        for library in libraries:
            # After one warm round, a library that is far behind is not run again.
            if number > 1 and theirs.get(library, [0])[0] > 3 * min(theirs.values())[0]:
                continue
            with suppress(ImportError):
                start = time.process_time()
                points = library(path)
                parsed = time.process_time()
                finish(points)
                times = (parsed - start, time.process_time() - start)
                theirs[library] = tuple(map(min, times, theirs.get(library, times)))
    best = min(theirs, key=theirs.get, default=None)
    parsing, whole = theirs.get(best, (math.nan, math.nan))
    return 1e3 * ours, best.__name__ if best else "none", 1e3 * parsing, 1e3 * whole


def time_readers(folder, only):
    # Time small text files as in a long batch, where the compiled number parser has been loaded.
    kernels.is_worth_compiling(2**22)
    print("| Format | Size | pointspeak | Library | Parsing | With centring | Ratio |")
    print("| --- | --: | --: | --- | --: | --: | --: |")
    for name, writer in WRITERS.items():
        if "big-endian" in name or (only and not name.startswith(tuple(only))):
            continue
        libraries = LIBRARIES.get(name) or LIBRARIES[name.split()[0].rstrip(",")]
        sizes = (SMALL, LARGE_MESH if writer.is_mesh else LARGE_CLOUD)
        for rings, rounds in zip(STEP_RINGS if name == "STEP" else sizes, (20, 3), strict=True):
            stem = folder / f"{name} {rings}"
            path = stem.with_name(stem.name + writer.suffix)
            if not path.exists():
                points, faces = torus(rings)
                writer.save(stem, points.astype(np.float32), faces)
            # On large files trimesh is far behind a format's own library.
            fastest = libraries[:1] if rounds == 3 and libraries[-1] is trimesh else libraries
            ours, library, parsing, whole = compare(path, fastest, rounds)
            megabytes = path.stat().st_size / 1e6
            digits = 0 if rounds == 3 else 2
            print(
                f"| {name} | {megabytes:.{digits}f} MB | {ours:.{digits}f} | {library} "
                f"| {parsing:.{digits}f} | {whole:.{digits}f} | {ours / whole:.1f} |",
                flush=True,
            )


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


def resident_megabytes(pid):
    total = 0.0
    with suppress(OSError):
        total += int(Path(f"/proc/{pid}/statm").read_text().split()[1]) * 4096 / 1e6
        for children in Path(f"/proc/{pid}/task").glob("*/children"):
            total += sum(map(resident_megabytes, children.read_text().split()))
    return total


def name_huge_files(folder):
    if not (folder / "5M faces.stl").exists():
        write_huge(folder)
    print("| File | Label | Seconds | Peak memory |\n| --- | --- | --: | --: |")
    for name in ("100M points.laz", "10M points.ply", "5M faces.stl"):
        command = [Path(sys.executable).with_name("pointspeak"), "classify", folder / name]
        command += ["--labels", "ring, chair, table, car", "--format", "json", "--no-cache"]
        start, peak = time.perf_counter(), 0.0
        with subprocess.Popen(command, stdout=subprocess.PIPE) as child:
            while child.poll() is None:
                peak = max(peak, resident_megabytes(child.pid))
                time.sleep(0.02)
            label = json.loads(child.stdout.read())["label"]
        print(f"| {name} | {label} | {time.perf_counter() - start:.1f} | {peak:.0f} MB |")


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("only", nargs="*", help="time only the formats whose names start so")
    parser.add_argument("--huge", action="store_true", help="name three huge files instead")
    parser.add_argument("--folder", type=Path, help="keep the generated files here, and reuse them")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder = arguments.folder or Path(scratch)
        folder.mkdir(parents=True, exist_ok=True)
        if arguments.huge:
            name_huge_files(folder)
        else:
            time_readers(folder, arguments.only)


if __name__ == "__main__":
    main()
