"""Time our recipes beside the published ones: same model, same objects, cold feature cache.

python benchmarks/recipes.py --data DIR [clouds] [meshes] [encoder]
"""

import argparse
import tempfile
from pathlib import Path
from typing import Any

from measuring import RESULTS, Bench, save_rows
from tables import SPEED_TABLES, markdown

DATASETS = {"clouds": "modelnet40", "meshes": "psb"}
PLAIN = "pointclip-v2 in PyTorch"
METHODS = ("default", "fast", "pointclip-v2", PLAIN, "pointblip")


def compare(bench: Bench, dataset: str, options: argparse.Namespace) -> list[dict[str, Any]]:
    # One more file than is timed, to load the model.
    chosen = bench.call(
        "inputs.benchmark_objects", dataset=dataset, data=options.data, count=options.objects + 1
    )
    rows = []
    for method in options.methods:
        count = {PLAIN: 2 * options.few, "pointblip": options.few}.get(method, options.objects) + 1
        job = {key: chosen[key][:count] for key in ("files", "truth")}
        job |= {"labels": chosen["labels"], "device": options.device}
        bench.reset()
        if method == PLAIN:
            figures = bench.call("plain_pointclip.run", **job)
        else:
            figures = bench.call("timed.recipe", name=method, up=chosen["up"], **job)
        bench.keep_texts()
        rows.append({"method": method, "device": options.device, **figures})
    return rows


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("parts", nargs="*", choices=[*DATASETS, "encoder"])
    parser.add_argument("--data", type=lambda text: Path(text).resolve(), required=True)
    parser.add_argument("--objects", type=int, default=60)
    parser.add_argument(
        "--few", type=int, default=2, help="objects for pointblip; plain PyTorch gets twice that"
    )
    parser.add_argument("--methods", nargs="+", choices=METHODS, default=METHODS)
    parser.add_argument("--device", default="cpu")
    parser.add_argument("--results", type=Path, default=RESULTS / "recipes.json")
    options = parser.parse_args()

    with tempfile.TemporaryDirectory() as folder:
        bench = Bench(Path(folder))
        for part in options.parts or [*DATASETS, "encoder"]:
            if part == "encoder":
                rows = bench.call("peak.measure")["rows"]
            else:
                rows = compare(bench, DATASETS[part], options)
            save_rows(options.results, part, rows)
            print(f"\n{part}\n\n{markdown(SPEED_TABLES[part](rows))}", flush=True)


if __name__ == "__main__":
    main()
