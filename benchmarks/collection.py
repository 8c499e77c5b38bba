"""Measure the index, search, the page and Ray, and fill the tables in their docs.

    python benchmarks/collection.py search [--count 1000000]
    python benchmarks/collection.py reindex [--count 10000]
    python benchmarks/collection.py page [--count 50000]
    python benchmarks/collection.py cluster [--count 200]
    python benchmarks/collection.py psb --data FOLDER

Each part takes up to five minutes. Without a part, only the tables are filled.
"""

import argparse
import itertools
import json
import os
import shutil
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from collection_inputs import Topics, fill_index, sample_files
from measuring import RESULTS, Bench, machine, save_rows
from tables import PLACE, ROOT, Row, markdown, measured_on

from pointspeak import Index
from pointspeak.datasets import open_dataset

FIGURES = RESULTS / "collection.json"
PAGES = [ROOT / "docs" / name for name in ("collections.md", "ui.md", "cluster.md")]
QUERIES = 100
TOP = 10


def search(folder: Path, count: int = 1_000_000) -> list[Row]:
    """Warm searches of synthetic features, against comparing every one of them."""
    rng = np.random.default_rng(1)
    topics = Topics(count, rng)
    kinds = {"Words": topics.words(QUERIES), "Shape": topics.objects(QUERIES)}
    queries = np.concatenate(list(kinds.values()))
    best = np.full((len(queries), TOP), -np.inf, np.float32)

    def views(size: int) -> np.ndarray:
        nonlocal best
        vectors = topics.objects(size)
        best = np.partition(np.hstack([best, queries @ vectors.T]), -TOP)[:, -TOP:]
        return vectors[:, None, None]

    index = fill_index(folder, [f"/synthetic/{number}.ply" for number in range(count)], views)
    start = time.perf_counter()
    index.nearest(queries[0])
    built = time.perf_counter() - start
    for query in topics.objects(QUERIES):
        index.nearest(query)

    rows = []
    for (kind, some), tenths in zip(kinds.items(), np.split(best.min(axis=1), 2), strict=True):
        times, recalls = [], []
        for query, tenth in zip(some, tenths, strict=True):
            start = time.perf_counter()
            hits = index.nearest(query, TOP)
            times.append(1000 * (time.perf_counter() - start))
            recalls.append(sum(hit.score >= tenth - 1e-6 for hit in hits) / TOP)
        rows.append(
            {
                "Query": kind,
                "Objects": f"{count:,}",
                "Median, ms": round(np.median(times)),
                "95th percentile, ms": round(np.percentile(times, 95)),
                "Recall@10": round(np.mean(recalls), 3),
                "Building the table, s": round(built),
            }
        )
    return rows


def reindex(folder: Path, count: int = 10_000) -> list[Row]:
    """Whole commands on indexed files. The files are copies of a few, which are embedded once."""
    bench = Bench(folder)
    sample_files(folder / "in", count)
    index = ("--index", "index", "--format", "json")
    commands = {
        "`index`, nothing changed": ("index", "in", *index),
        "`search` by words": ("search", "office chair with wheels", *index),
        "`classify`, all indexed": ("classify", "in", "--labels", "chair, table, lamp", *index),
    }
    rows = []
    for name, command in commands.items():
        runs = [bench.run("-m", "pointspeak", *command) for _ in range(4)][1:]
        seconds = np.median([run.seconds for run in runs])
        rows.append({"Command": name, "Files": f"{count:,}", "Seconds": round(seconds, 2)})
        if command[0] == "index":
            assert json.loads(runs[-1].output)["unchanged"] == count
    return rows


def page(folder: Path, count: int = 50_000) -> list[Row]:
    """The real command and Chromium, on real files that were given perturbed real features."""
    from playwright.sync_api import sync_playwright

    files = sample_files(folder / "in", count)
    (sample := Index(folder / "sample")).update(files[:8], up="y")
    known = sample.catalog.features(list(range(1, 9)))
    rng = np.random.default_rng(0)

    def views(size: int) -> np.ndarray:
        noise = rng.standard_normal((size, 1, *known.views.shape[2:]), np.float32)
        return known.views[np.arange(size) % 8] + 0.01 * noise

    fill_index(folder / "index", files, views, known.likeness).update(folder / "in", up="y")
    times: dict[str, dict[str, float]] = {}
    turns = itertools.count()
    cases = {
        "8 labels": "chair, table, sofa, lamp, mug, bottle, airplane, ladder",
        "Vocabulary": "",
    }
    command = [sys.executable, "-m", "pointspeak", "ui", folder / "in", "--index", folder / "index"]
    command += ["--no-browser", "--port", "0", "--labels", cases["8 labels"]]
    start = time.perf_counter()
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        try:
            address = next(w for line in server.stderr for w in line.split() if "http://" in w)
            times["Start the command"] = {"8 labels": time.perf_counter() - start}
            with sync_playwright() as playwright:
                browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
                tab = browser.new_page()
                tab.set_default_timeout(300_000)
                for case, labels in cases.items():
                    api = address + tab.request.get(f"{address}api").json()["api"][1:]
                    tab.request.put(f"{api}/labels", data={"text": labels}, timeout=300_000)
                    # The first round loads the text model and draws the first thumbnails.
                    rounds = [_use_page(tab, address, next(turns)) for _ in range(4)][1:]
                    for action in rounds[0]:
                        median = np.median([seconds[action] for seconds in rounds])
                        times.setdefault(action, {})[case] = median
        finally:
            server.terminate()
    return [
        {f"With {count:,} objects": action}
        | {f"{case}, s": f"{seconds:.2f}" for case, seconds in by_case.items()}
        for action, by_case in times.items()
    ]


def _use_page(tab, address: str, number: int) -> dict[str, float]:
    seconds = {}
    start = time.perf_counter()

    def lap(action: str | None, condition: str) -> None:
        nonlocal start
        # Playwright's own wait evaluates text in the page, which the page's policy forbids.
        tab.evaluate(
            f"async () => {{ while (!({condition})) await new Promise(requestAnimationFrame) }}"
        )
        if action:
            seconds[action] = time.perf_counter() - start
        start = time.perf_counter()

    labelled = "document.querySelector('.tile b') && !document.querySelector('.tile b:empty')"
    drawn = "[...document.querySelectorAll('.tile img')].every((image) => image.naturalWidth)"
    corrected = "document.querySelector('#filters > :nth-child(3) > :last-child')?.textContent"
    tab.goto(address)
    lap("Load the page", labelled)
    lap(None, f"{corrected} && {drawn}")
    tab.evaluate(f"grid.scrollTop = {100_000 * (number + 1)}; new Promise(requestAnimationFrame)")
    lap("Scroll far, until labelled", labelled)
    lap("... until new thumbnails are drawn", drawn)
    tab.fill(
        "#words",
        f"a {('tall', 'small')[number // 4]} {('lamp', 'chair', 'bottle', 'ladder')[number % 4]}",
    )
    tab.press("#words", "Enter")
    lap("Search", f"document.querySelector('#status').textContent.includes('best') && {labelled}")
    tab.locator(".tile").first.click()
    lap(None, f"{drawn} && document.querySelector('#label').value")
    tab.fill("#label", "A7")
    tab.press("#label", "Enter")
    lap("Correct a label, until those in sight follow", "document.querySelector('.corrected')")
    lap("... until all are counted", f"{corrected} === '1'")
    tab.click("#undo")
    lap(None, f"{corrected} === '0'")
    return seconds


def cluster(folder: Path, count: int = 200) -> list[Row]:
    """`classify` in one process and on a local cluster. The rate leaves out the start."""
    from inputs import small_files

    bench = Bench(folder)
    small_files(str(folder / "many"), count, seed=0)
    small_files(str(folder / "few"), few := 8, seed=1)
    command = ("-m", "pointspeak", "classify", "--labels", "chair, table", "--no-cache")
    bench.run(*command, "few")
    rows, outputs = [], set()
    for name, extra in {"One process": (), "`--ray local`": ("--ray", "local")}.items():
        short, long = (bench.run(*command, f, "--format", "json", *extra) for f in ("few", "many"))
        # Probabilities can differ in their last digits, with the number of threads.
        results = map(json.loads, long.output.splitlines())
        outputs.add(tuple((result["file"], result["label"]) for result in results))
        each = (long.seconds - short.seconds) / (count - few)
        core_seconds = each * os.process_cpu_count()
        rows.append(
            {
                "Run": name,
                "Start, s": round(short.seconds - few * each),
                "Objects/s": round(1 / each, 1),
                "Core-seconds an object": round(core_seconds, 2),
                "Core-hours for ten million": round(1e7 * core_seconds / 3600),
            }
        )
    assert len(outputs) == 1, "the cluster's results differ"
    return rows


def psb(folder: Path, data: Path, split: str = "report") -> list[Row]:
    """Search the meshes by each class's name. File names play no part in a search."""
    dataset = open_dataset("psb", split, data)
    labels = {str(Path(item.source()).resolve()): item.label for item in dataset.items}
    (index := Index(folder)).update(labels, up="y")
    classes = sorted(set(labels.values()))
    first, precisions = [], []
    for name in classes:
        right = np.array([labels[hit.name] == name for hit in index.search(name, top=len(labels))])
        first.append(right[0])
        precisions.append((right.cumsum() / np.arange(1, len(right) + 1))[right].mean())
    return [
        {
            "Meshes": len(index),
            "Classes": len(classes),
            "First hit is of the class": f"{np.mean(first):.1%}",
            "Mean average precision": f"{np.mean(precisions):.1%}",
        }
    ]


def fill_tables() -> None:
    figures = json.loads(FIGURES.read_text()) if FIGURES.exists() else {}

    def table(name: str) -> str:
        where = "" if name == "psb" else measured_on(figures, name)
        return markdown(figures.get(name, [])) + where

    for path in PAGES:
        text = path.read_text(encoding="utf-8")
        path.write_text(PLACE.sub(lambda m: f"{m[1]}{table(m[2])}\n{m[3]}", text), encoding="utf-8")


if __name__ == "__main__":
    parts = {part.__name__: part for part in (search, reindex, page, cluster, psb)}
    parser = argparse.ArgumentParser(description=__doc__, argument_default=argparse.SUPPRESS)
    parser.add_argument("part", nargs="?", choices=parts, default=None)
    parser.add_argument("--count", type=int)
    parser.add_argument("--data", type=Path)
    options = vars(parser.parse_args())
    if part := options.pop("part"):
        with TemporaryDirectory() as scratch:
            rows = parts[part](Path(scratch).resolve(), **options)
        print(markdown(rows), f"\nMeasured on {machine()}.")
        save_rows(FIGURES, part, rows)
    fill_tables()
