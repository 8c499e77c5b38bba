"""Time small and large jobs of every kind, through the command and through the library.

python benchmarks/scale.py [GROUP ...] [--files 10000]
"""

import argparse
import tempfile
import time
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from operator import itemgetter
from pathlib import Path
from typing import Any

from measuring import RESULTS, Bench, save_rows
from tables import markdown, scale_table

ONE, FEW, LABELS, OTHER_LABELS = "one/00000.ply", "few", "labels.txt", "other.txt"
FEW_FILES = 20
COLD_STARTS = 7


@dataclass(frozen=True)
class Case:
    """One job. A group's cases run in order and share a cache, which starts cold.

    Attributes:
        cached: Keep the features of the case before.
        whole_process: Time the library from the interpreter's start, as the command always is.
            These runs are short and noisy, so the median of several counts.
        library: Time the library too.
    """

    name: str
    paths: str
    up: str = "y"
    labels: str | None = LABELS
    examples: str | None = None
    cached: bool = False
    whole_process: bool = False
    recipe: str = "default"
    library: bool = True


def one_file(bench: Bench, options: argparse.Namespace) -> Iterator[Case]:
    bench.call("inputs.large_mesh", path="small.stl", count=5000)
    yield Case("One cloud, cold process", ONE, up="auto", whole_process=True)
    yield Case("One mesh, cold process", "small.stl", up="auto", whole_process=True)


def files(bench: Bench, options: argparse.Namespace) -> Iterator[Case]:
    for count in (max(options.files // 10, 1), options.files):
        bench.call("inputs.small_files", folder=f"files{count}", count=count, seed=2)
        yield Case(f"{count:,} small files", f"files{count}")
    yield Case("The same files, new labels", f"files{count}", labels=OTHER_LABELS, cached=True)


def many(bench: Bench, options: argparse.Namespace) -> Iterator[Case]:
    case = partial(Case, recipe="fast", library=False)
    for count in (round(share * options.size * 10_000) for share in (0.1, 1)):
        bench.call("inputs.small_files", folder=f"many{count}", count=count, seed=5)
        yield case(f"{count:,} small files, `fast`", f"many{count}")
    yield case("Those files, new labels", f"many{count}", labels=OTHER_LABELS, cached=True)


def large(bench: Bench, options: argparse.Namespace) -> Iterator[Case]:
    for kind, unit, most in [("cloud", "points", 10_000_000), ("mesh", "faces", 5_000_000)]:
        for count in (round(share * options.size * most) for share in (0.1, 1)):
            bench.call(f"inputs.large_{kind}", path=f"{kind}{count}.ply", count=count)
            yield Case(f"A {kind} of {count:,} {unit}", f"{kind}{count}.ply", up="auto")


def labels(bench: Bench, options: argparse.Namespace) -> Iterator[Case]:
    for count in (10, round(1000 * options.size)):
        bench.call("inputs.label_file", path=f"labels{count}.txt", count=count)
        yield Case(f"One file, {count:,} new labels", ONE, labels=f"labels{count}.txt")
    yield Case("The same labels again", ONE, labels=f"labels{count}.txt", cached=True)


def examples(bench: Bench, options: argparse.Namespace) -> Iterator[Case]:
    counts = (10, round(10_000 * options.size))
    bench.call("inputs.small_files", folder="originals", count=10, seed=3)
    for count in counts:
        folder = f"examples{count}"
        bench.call(
            "inputs.example_copies", folder=folder, originals="originals", count=count, classes=5
        )
    few, many = (f"examples{count}" for count in counts)
    yield Case("One file, 10 examples", ONE, labels=None, examples=few)
    yield Case("10 examples, cached", ONE, labels=None, examples=few, cached=True)
    yield Case(f"{counts[1]:,} examples, cached", ONE, labels=None, examples=many, cached=True)


def up(bench: Bench, options: argparse.Namespace) -> Iterator[Case]:
    count = min(options.files, FEW_FILES)
    bench.call("inputs.small_files", folder=FEW, count=count, seed=4)
    yield Case(f"{count} files, up axis given", FEW)
    yield Case(f"{count} files, up axis found", FEW, up="auto")


GROUPS = {
    group.__name__.replace("_", "-"): group
    for group in (one_file, files, many, large, labels, examples, up)
}


def by_command(bench: Bench, case: Case) -> dict[str, Any]:
    classes = ["--labels-file", case.labels] if case.labels else ["--examples", case.examples]
    method = ["--up", case.up, "--recipe", case.recipe]
    usage = bench.run("-m", "pointspeak", "classify", case.paths, *classes, *method)
    return {"seconds": usage.seconds, "peak_mb": usage.peak_mb}


def by_library(bench: Bench, case: Case) -> dict[str, Any]:
    job = {key: getattr(case, key) for key in ("paths", "up", "labels", "examples", "recipe")}
    start = time.perf_counter()
    figures = bench.call("timed.library_call", warm_up=None if case.whole_process else ONE, **job)
    return figures | {"seconds": time.perf_counter() - start} if case.whole_process else figures


def measure(bench: Bench, cases: list[Case]) -> list[dict[str, Any]]:
    rows: list[dict[str, Any]] = [{"case": case.name} for case in cases]
    for interface, time_case in [("command", by_command), ("library", by_library)]:
        for case, row in zip(cases, rows, strict=True):
            if interface == "library" and not case.library:
                continue
            runs = []
            for _ in range(COLD_STARTS if case.whole_process else 1):
                if not case.cached:
                    bench.reset()
                runs.append(time_case(bench, case))
            figures = sorted(runs, key=itemgetter("seconds"))[len(runs) // 2]
            row[interface] = figures | {"seconds": round(figures["seconds"], 3)}
    return rows


def warm_up(bench: Bench) -> None:
    """Compile everything, and encode the usual labels, as any earlier run would have."""
    (bench.folder / LABELS).write_text("chair\ntable\nsofa\nlamp\nbed\nvase\nmug\ncar\ntree\nboat")
    (bench.folder / OTHER_LABELS).write_text("seat\nworkbench\nurn\nlantern\nlorry")
    bench.call("inputs.small_files", folder="one", count=1, seed=1)
    bench.call("inputs.large_mesh", path="one/mesh.ply", count=2000)
    by_command(bench, Case("", "one", up="auto"))
    by_library(bench, Case("", ONE))
    bench.keep_texts()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("groups", nargs="*", choices=list(GROUPS))
    parser.add_argument("--files", type=int, default=200, help="how many small files")
    parser.add_argument("--size", type=float, default=1, help="scales the other large cases")
    parser.add_argument("--results", type=Path, default=RESULTS / "scale.json")
    options = parser.parse_args()

    with tempfile.TemporaryDirectory() as folder:
        warm_up(bench := Bench(Path(folder)))
        for group in options.groups or GROUPS:
            rows = measure(bench, list(GROUPS[group](bench, options)))
            save_rows(options.results, group, rows)
            print(f"\n{markdown(scale_table(rows))}", flush=True)


if __name__ == "__main__":
    main()
