"""The tables of docs/results.md, from the records that `pointspeak eval` saves."""

from typing import Any

from pointspeak.encoders import DEFAULT_MODEL
from pointspeak.evaluation.papers import PUBLISHED, essentials

type Row = dict[str, Any]

SETS = {
    "modelnet40": "ModelNet40",
    "modelnet10": "ModelNet10",
    "psb": "PSB",
    "sydney": "Sydney",
    "modelnet40-fs": "ModelNet40-FS",
    "shapenet70-fs": "ShapeNet70-FS",
    "scanobjectnn-obj-only": "OBJ_ONLY",
    "scanobjectnn-obj-bg": "OBJ_BG",
    "scanobjectnn-pb-t50-rs": "PB_T50_RS",
}
OURS = ("default", "fast")
NAMES = {"none": "examples alone", "real": "with names", "meaningless": "meaningless names"}
# The options that a method's name shows, as they are typed.
SHOWN = (
    *("model", "precision", "renderer", "prompts", "descriptions", "name_rule", "example_rule"),
    *("regions", "radius_factor", "up", "together", "seed", "queries"),
)


def accuracy_tables(records: list[Row]) -> dict[str, list[Row]]:
    """Each table's rows, under its name. Runs on tuning splits are in none."""
    records = [record for record in records if record["setup"].get("split") != "tune"]
    records.sort(key=lambda record: list(SETS).index(record["setup"]["dataset"]))

    def ours(*protocols: str, together: bool | None = None) -> list[Row]:
        return [
            record
            for record in records
            if record["setup"]["recipe"] in OURS
            and record["setup"]["protocol"] in protocols
            and together in (None, record["setup"].get("together", False))
        ]

    return {
        "zero-shot": [_zero_shot(record) for record in ours("zero-shot", together=False)],
        "together": [_together(r, records) for r in ours("zero-shot", "majority", together=True)],
        "left-out": [_left_out(record) for record in ours("left-out")],
        "episodes": _by_shots(ours("episodes")),
        "k-shot": _by_shots([r for r in records if r["setup"]["protocol"] == "k-shot"]),
        "paper-zero-shot": _beside_the_paper(records, "zero-shot"),
        "paper-episodes": _beside_the_paper(records, "episodes"),
    }


def _method(setup: Row) -> str:
    options = (
        f"--{name.replace('_', '-')}" + ("" if setup[name] is True else f" {setup[name]}")
        for name in SHOWN
        if setup.get(name) not in (None, DEFAULT_MODEL)
    )
    return f"`{' '.join([setup['recipe'], *options])}`"


def _objects(record: Row) -> str:
    setup = record["setup"]
    notes = [
        "per_class" in setup and f"{setup['per_class']} a class",
        "fraction" in setup and f"{setup['fraction']:.0%} of each class",
        record["failed"] and f"{record['failed']} more failed",
    ]
    return f"{record['objects']:,}" + "".join(f" ({note})" for note in notes if note)


def _accuracy(record: Row) -> str:
    return f"{record['accuracy']:.1f} ± {record['interval']:.1f}"


def _heading(record: Row) -> Row:
    setup = record["setup"]
    return {
        "Set": f"{SETS[setup['dataset']]}, {setup['form']}",
        "Recipe": _method(setup),
        "Objects": _objects(record),
    }


def _zero_shot(record: Row) -> Row:
    return _heading(record) | {
        "Accuracy": _accuracy(record),
        "Class mean": f"{record['class_mean']:.1f}",
        "Calibration error": f"{record['calibration_error']:.3f}",
        "Uncertain": f"{record['uncertain']:.0f}%",
    }


def _together(record: Row, records: list[Row]) -> Row:
    setup = {name: value for name, value in record["setup"].items() if name != "together"}
    alone = (f"{other['accuracy']:.1f}" for other in records if other["setup"] == setup)
    folders = "majority" in setup and f"{record['trials']}, {setup['majority']:.0%} one class"
    return _heading(record | {"setup": setup}) | {
        "Folders": folders or "the whole set",
        "Each alone": next(alone, "not run"),
        "Together": f"{record['accuracy']:.1f}",
    }


def _left_out(record: Row) -> Row:
    return _heading(record) | {
        "Classes left out": f"{record['setup']['leave_out']:.0%}",
        "Uncertain, label missing": f"{record['uncertain_left_out']:.0f}%",
        "Uncertain, label listed": f"{record['uncertain']:.0f}%",
    }


def _by_shots(records: list[Row]) -> list[Row]:
    """One row for each method, with a column for each number of examples."""
    rows: dict[str, Row] = {}
    for record in sorted(records, key=lambda record: record["setup"]["shots"]):
        setup = record["setup"]
        heading = _heading(record) | {"Classes given": NAMES[setup.get("names", "none")]}
        title = f"{setup['ways']}-way " if "ways" in setup else ""
        row = rows.setdefault(repr(heading), heading)
        row[f"{title}{setup['shots']}-shot"] = _accuracy(record)
    return sorted(rows.values(), key=lambda row: (row["Set"], row["Recipe"]))


def _beside_the_paper(records: list[Row], protocol: str) -> list[Row]:
    """Every figure of the paper with our runs of it, then our other runs of its methods."""
    theirs = [
        record
        for record in records
        if record["setup"]["recipe"] not in OURS and record["setup"]["protocol"] == protocol
    ]
    runs: list[tuple[Row, Row | None, float | None]] = []
    for setup, figure in PUBLISHED:
        if setup["protocol"] == protocol:
            matching = [record for record in theirs if essentials(record["setup"]) == setup]
            runs += [(r["setup"], r, figure) for r in matching] or [(setup, None, figure)]
    runs += [(record["setup"], record, None) for record in theirs if record["paper"] is None]
    runs.sort(key=lambda run: (list(SETS).index(run[0]["dataset"]), run[0].get("shots", 0)))
    return [
        {
            "Set": SETS[setup["dataset"]],
            **({"Shots": setup["shots"]} if "shots" in setup else {}),
            "Recipe": _method(setup),
            "Paper": f"{figure:.2f}" if figure else "",
            "Here": _accuracy(record) if record else "not run",
            "Objects": _objects(record) if record else "",
        }
        for setup, record, figure in runs
    ]
