"""Fill the tables in docs/ from the files in results/.

    python benchmarks/tables.py

A table stands between the lines `<!-- table: NAME -->` and `<!-- end -->`.
"""

import json
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

ROOT = Path(__file__).parents[1]
PAGES = (ROOT / "docs" / "results.md", ROOT / "docs" / "speed.md")
PLACE = re.compile(r"(<!-- table: (\S+) -->\n).*?(<!-- end -->)", re.DOTALL)

type Row = dict[str, Any]


def markdown(rows: list[Row]) -> str:
    """A table whose columns are the rows' keys."""
    if not rows:
        return "Not run."
    columns = list(dict.fromkeys(column for row in rows for column in row))
    lines = [columns, ["---"] * len(columns), *([row.get(c, "") for c in columns] for row in rows)]
    return "\n".join(f"| {' | '.join(map(str, line))} |" for line in lines)


def measured_on(saved: dict[str, Any], *sections: str) -> str:
    """The line under a table of some sections of a results file."""
    machines = dict.fromkeys(saved["machines"][name] for name in sections if name in saved)
    return f"\n\nMeasured on {' and '.join(machines)}." if machines else ""


def recipes_table(rows: list[Row]) -> list[Row]:
    speeds = {row["method"]: row["objects_per_second"] for row in rows}
    return [
        {
            "Method": row["method"] + ("" if row["device"] == "cpu" else f" ({row['device']})"),
            "Objects": row["objects"],
            "Objects/s": f"{row['objects_per_second']:.3g}",
            **{
                f"`{ours}` is": f"{speeds[ours] / row['objects_per_second']:.1f}x"
                for ours in ("default", "fast")
                if ours in speeds
            },
            "Accuracy": row["accuracy"],
            "Peak MB": row["peak_mb"],
            **{s.title(): row["core_ms"][s] for s in ("read", "draw", "encode", "score")},
            "Outside encoder": f"{row['outside_encoder']:.0f}%",
        }
        for row in rows
    ]


def encoder_table(rows: list[Row]) -> list[Row]:
    return [
        {
            "`--precision`": row["precision"],
            "Arithmetic": row["arithmetic"],
            "Pictures/s": row["pictures_per_second"],
            "Encoder, Gop/s": row["encoder"],
            "Matrix product, Gop/s": row["peak"],
            "Share of peak": f"{row['encoder'] / row['peak']:.0%}",
        }
        for row in rows
    ]


def scale_table(rows: list[Row]) -> list[Row]:
    return [
        {
            "Case": row["case"],
            "Command, s": f"{row['command']['seconds']:.2f}",
            "Command, MB": row["command"]["peak_mb"],
            "Library, s": f"{row['library']['seconds']:.2f}" if "library" in row else "not run",
            "Library, MB": row.get("library", {}).get("peak_mb", ""),
        }
        for row in rows
    ]


SPEED_TABLES: dict[str, Callable[[list[Row]], list[Row]]] = {
    "clouds": recipes_table,
    "meshes": recipes_table,
    "encoder": encoder_table,
}


def all_tables() -> dict[str, str]:
    from accuracy_tables import accuracy_tables

    from pointspeak.evaluation.results_file import read_results

    accuracy = accuracy_tables(read_results(ROOT / "results" / "accuracy.jsonl"))
    tables = {name: markdown(rows) for name, rows in accuracy.items()}

    def read(name: str) -> dict[str, Any]:
        path = ROOT / "results" / f"{name}.json"
        return json.loads(path.read_text()) if path.exists() else {}

    for suffix in ("", "-avx2"):
        saved = read(f"recipes{suffix}")
        for name, table in SPEED_TABLES.items():
            tables[name + suffix] = markdown(table(saved.get(name, []))) + measured_on(saved, name)
        saved = read(f"scale{suffix}")
        groups = saved.get("machines", {})
        cases = [row for group in groups for row in saved[group]]
        tables[f"scale{suffix}"] = markdown(scale_table(cases)) + measured_on(saved, *groups)
    return tables


def filled(page: Path) -> str:
    """The page's text with its tables as the results have them."""
    tables = all_tables()
    text = page.read_text(encoding="utf-8")
    return PLACE.sub(lambda found: f"{found[1]}{tables[found[2]]}\n{found[3]}", text)


if __name__ == "__main__":
    for page in PAGES:
        page.write_text(filled(page), encoding="utf-8")
