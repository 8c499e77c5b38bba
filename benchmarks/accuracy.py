"""Run every experiment of docs/results.md, most important first, and record the results.

    python benchmarks/accuracy.py --data DIR [GROUP ...] [--fraction 0.25] [--list]

Each row is one `pointspeak eval` command. Features are cached, so a stopped run resumes, and
rows that use the same pictures share them.
"""

import argparse
import contextlib
import io
import json
import shlex
import sys
from pathlib import Path

from pointspeak.cli import main as pointspeak
from pointspeak.encoders import DEFAULT_MODEL

RESULTS = Path(__file__).parents[1] / "results" / "accuracy.jsonl"
NAMES = ("none", "real")

# Our recipes. --fraction applies to these, except where a row has its own subset.
EPISODES = "modelnet40-fs --ways 5 --per-class 40"
TEN_EACH = "modelnet40 --per-class 10"
OURS = {
    "headline": ["modelnet40", "psb", "sydney", "modelnet10", "psb --points 1024"],
    "few-shot": [
        *(f"{EPISODES} --shots {shots} --names {names}" for shots in (1, 5) for names in NAMES),
        *(
            f"modelnet40 --shots {shots} --trials {48 // shots} --names {names}"
            for shots in (1, 2, 4, 8, 16)
            for names in NAMES
        ),
        f"{EPISODES} --shots 1 --names meaningless",
        "modelnet40 --shots 1 --trials 48 --names meaningless",
    ],
    "together": [
        "modelnet40 --together",
        "sydney --together",
        "modelnet10 --together",
        "modelnet40 --majority 0.9",
        "modelnet40 --majority 0.9 --together",
    ],
    "uncertain": [f"{name} --leave-out 0.3" for name in ("modelnet40", "psb", "sydney")],
    "scans": ["psb --points 10000", "psb --points 1024 --scan"],
    "poses": [
        "psb --up auto",
        "psb --pose random",
        *(f"{TEN_EACH} {pose}" for pose in ("", "--up auto", "--pose turned")),
    ],
    "fast": [f"{name} --recipe fast" for name in (TEN_EACH, "psb", "sydney")],
    "precision": [f"modelnet40 --per-class 3 --precision {p}" for p in ("auto", "fp32")],
}

# The published methods, with a model that is small enough for a CPU, on fixed small subsets.
POINTBLIP = f"--recipe pointblip --model {DEFAULT_MODEL}"
SPHERES = f"{POINTBLIP} --samples 8"
RIVALS = ("--recipe pointclip-v2", "--recipe pointclip-v2 --renderer depth")
PAPER_EPISODES = "modelnet40-fs --ways 5 --per-class 20"


def zero_shot(objects: str) -> list[str]:
    methods = (SPHERES, f"{SPHERES} --name-rule grid-mean", *RIVALS)
    return [f"{objects} {method}" for method in methods]


def k_shot(objects: str, most: int) -> list[str]:
    return [
        f"{objects} {method} --shots {shots} --trials {most // shots}"
        for method in (SPHERES, *RIVALS)
        for shots in (1, 2, 4, 8, 16)
        if shots <= most
    ]


def episodes(objects: str) -> list[str]:
    methods = (SPHERES, f"{SPHERES} --regions", f"{SPHERES} --regions --example-rule grid-mean")
    return [f"{objects} {method} --shots {shots}" for method in methods for shots in (1, 5)]


PAPERS = {
    "paper-zero-shot": zero_shot("modelnet40 --per-class 5"),
    "paper-ablations": [
        f"modelnet40 --per-class 5 {method}"
        for method in (
            f"{SPHERES} --prompts names",
            f"{POINTBLIP} --renderer projection",
            f"{POINTBLIP} --renderer projection --prompts names",
        )
    ],
    "paper-episodes": [
        *episodes(PAPER_EPISODES),
        f"{PAPER_EPISODES} {POINTBLIP} --renderer projection --shots 1",
    ],
    "paper-modelnet10": zero_shot("modelnet10 --per-class 5"),
    "paper-k-shot": k_shot("modelnet40 --per-class 5", most=2),
    "paper-objects": ["modelnet40 --per-class 5", "modelnet10 --per-class 5"],
}

# Run only when named: they need files that --data does not usually hold.
ON_REQUEST = {
    "scanobjectnn": [
        *(
            row
            for variant in ("obj-only", "obj-bg", "pb-t50-rs")
            for row in (f"scanobjectnn-{variant}", *zero_shot(f"scanobjectnn-{variant}"))
        ),
        *k_shot("scanobjectnn-pb-t50-rs", most=16),
    ],
    "shapenet70": episodes("shapenet70-fs --ways 5"),
}
GROUPS = OURS | PAPERS | ON_REQUEST


def commands(groups: list[str], fraction: float) -> list[list[str]]:
    """The arguments of `pointspeak eval` for each row of the groups."""
    share = ["--fraction", str(fraction)] if fraction < 1 else []
    return [
        row.split() + ([] if "--per-class" in row else share)
        for group in groups or OURS | PAPERS
        for row in GROUPS[group]
    ]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("groups", nargs="*", choices=list(GROUPS))
    parser.add_argument("--data", required=True, help="the folder that has the data sets")
    parser.add_argument("--fraction", type=float, default=1, help="the share of each class to name")
    parser.add_argument("--results", default=str(RESULTS))
    parser.add_argument("--list", action="store_true", help="only print the commands")
    options = parser.parse_args()

    worst = 0
    for row in commands(options.groups, options.fraction):
        print("pointspeak eval", shlex.join(row), flush=True)
        if options.list:
            continue
        places = ["--data", options.data, "--results", options.results]
        with contextlib.redirect_stdout(io.StringIO()) as output:
            worst = max(worst, pointspeak(["eval", *row, *places, "--format", "json"]))
        if worst == 130:  # Ctrl-C
            break
        for record in map(json.loads, output.getvalue().splitlines()):
            print("    {accuracy} ± {interval} on {objects} objects".format(**record), flush=True)
    return worst


if __name__ == "__main__":
    sys.exit(main())
