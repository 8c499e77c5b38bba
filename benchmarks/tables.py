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
    recipes, scale = (
        json.loads(path.read_text()) if path.exists() else {}
        for path in (ROOT / "results" / "recipes.json", ROOT / "results" / "scale.json")
    )

    def measured(rows: list[Row], source: dict[str, Any]) -> str:
        return markdown(rows) + (f"\n\nMeasured on {source['machine']}." if rows else "")

    for name, table in SPEED_TABLES.items():
        tables[name] = measured(table(recipes.get(name, [])), recipes)
    cases = [row for group, rows in scale.items() if group != "machine" for row in rows]
    return tables | {"scale": measured(scale_table(cases), scale)}


def filled(page: Path) -> str:
    """The page's text with its tables as the results have them."""
    tables = all_tables()
    text = page.read_text(encoding="utf-8")
    return PLACE.sub(lambda found: f"{found[1]}{tables[found[2]]}\n{found[3]}", text)


if __name__ == "__main__":
    for page in PAGES:
        page.write_text(filled(page), encoding="utf-8")
