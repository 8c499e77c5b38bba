"""Fill the tables in docs/training.md from results/training.jsonl and training_speed.json.

python benchmarks/training_tables.py
"""

import json

from measuring import RESULTS
from tables import PLACE, ROOT, Row, markdown, measured_on
from training import BASELINE, CHOSEN, GROUPS, RESULTS_FILE, SHORT

from pointspeak.evaluation.results_file import read_results

PAGE = ROOT / "docs" / "training.md"
SPEED_FILE = RESULTS / "training_speed.json"
FIGURES = {"zsl": "ZSL", "seen": "Seen", "unseen": "Unseen", "hm": "HM"}


def cells(record: Row | None, *, searched: bool = False) -> Row:
    if record is None:
        return {"ZSL": "not run"}
    shown = {title: f"{record[name]:.1f}" for name, title in FIGURES.items()}
    if searched:
        shown["Best seen bias"] = f"{record['best_seen_bias']:.2f}"
        shown["HM with it"] = f"{record['best_hm']:.1f}"
    return shown


def group_table(rows: dict[str, str], records: dict[str, Row]) -> str:
    """The words that all commands start with stand above the table, and the rest in it."""
    commands = [command.split(" --") for command in rows.values()]
    shared = [part for part in commands[0] if all(part in command for command in commands)]
    table = []
    for (title, command), parts in zip(rows.items(), commands, strict=True):
        own = " --".join(["", *(part for part in parts if part not in shared)]).strip()
        own = own if shared else own.removeprefix("--")
        figures = cells(records.get(command), searched="validate" in parts)
        table.append({"Run": title, "With": own and f"`{own}`", **figures})
    return f"`{' '.join(['pointspeak train', ' --'.join(shared)]).strip()}`\n\n{markdown(table)}"


def accuracy_tables() -> dict[str, str]:
    records = {record["setup"]["command"]: record for record in read_results(RESULTS_FILE)}
    tables = {name: group_table(rows, records) for name, rows in GROUPS.items()}
    compared = {
        "Baseline, 5 epochs": BASELINE,
        "Paper's method, 5 epochs": SHORT,
        "Paper's method, 32 epochs": CHOSEN,
        "Default": GROUPS["default"]["Default"],
    }
    by_class = {title: records[c]["classes"] for title, c in compared.items() if c in records}
    tables["classes"] = markdown(
        [
            {"Class": name} | {title: f"{run[name]:.0f}" for title, run in by_class.items()}
            for name in next(iter(by_class.values()), ())
        ]
    )
    [validation] = GROUPS["paper-validation"].values()
    for name, command in (("paper-validation", validation), ("paper-on-test", CHOSEN)):
        run = records.get(command)
        epochs = [row for row in run["history"] if "hm" in row] + [run] if run else []
        table = markdown([{"Epoch": row["epoch"], **cells(row, searched=True)} for row in epochs])
        tables[name] = f"`pointspeak train {command}`\n\n{table}"
    return tables


def speed_tables() -> dict[str, str]:
    saved = json.loads(SPEED_FILE.read_text()) if SPEED_FILE.exists() else {}
    rows = {
        "step": [
            {
                "Points": row["points"],
                "Plain, ms": f"{row['plain_ms']:.0f}",
                "Ours, ms": f"{row['ours_ms']:.0f}",
                "Ratio": f"{row['plain_ms'] / row['ours_ms']:.1f}x",
            }
            for row in saved.get("step", ())
        ],
        "accuracy": [
            {"Version": row["version"], "Last loss": row["loss"], **cells(row)}
            for row in saved.get("accuracy", ())
        ],
        "naming": [
            {
                "`--up`": row["up"],
                "Default recipe, objects/s": f"{row['default']:.1f}",
                "PointNet, objects/s": f"{row['network']:.0f}",
                "Ratio": f"{row['network'] / row['default']:.0f}x",
            }
            for row in saved.get("naming", ())
        ],
    }
    return {
        name: markdown(table) + ("" if name == "accuracy" else measured_on(saved, name))
        for name, table in rows.items()
    }


def filled() -> str:
    tables = accuracy_tables() | speed_tables()
    text = PAGE.read_text(encoding="utf-8")
    return PLACE.sub(lambda found: f"{found[1]}{tables[found[2]]}\n{found[3]}", text)


if __name__ == "__main__":
    PAGE.write_text(filled(), encoding="utf-8")
