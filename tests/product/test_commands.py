import csv
import io
import json
import os
import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

LABELS = ["--labels", "pole, slab, cube"]
pytestmark = pytest.mark.usefixtures("toy")


def records(output):
    return [json.loads(line) for line in output.splitlines()]


def test_json_has_a_line_for_each_object_in_order_and_a_failure_gives_1(run, write, cloud):
    write("in/c.npy", "slab"), write("in/a.npy", "pole")
    Path("in/b.ply").touch()
    np.save("two.npy", np.stack([cloud("cube"), cloud("slab")]))
    status, output, _ = run("classify", "two.npy", "in", *LABELS, "--format", "json")
    lines = records(output)
    assert status == 1
    assert [(Path(line["file"]).name, line.get("item"), line.get("label")) for line in lines] == [
        ("two.npy", 0, "cube"),
        ("two.npy", 1, "slab"),
        ("a.npy", None, "pole"),
        ("b.ply", None, None),
        ("c.npy", None, "slab"),
    ]
    assert lines[3] == {"file": str(Path("in/b.ply")), "error": "the file is empty"}
    assert list(lines[0]["scores"]) == ["pole", "slab", "cube"]
    assert sum(lines[0]["scores"].values()) == pytest.approx(1)
    assert lines[0]["uncertain"] is False


def test_names_stay_text_in_a_spreadsheet(run, write):
    write("=cmd().npy", "pole")
    _, output, _ = run("classify", "=cmd().npy", "--labels", "@pole, slab 1.5", "--format", "csv")
    [row] = csv.DictReader(io.StringIO(output))
    assert (row["file"], row["label"]) == ("'=cmd().npy", "'@pole")
    assert float(row["scores.@pole"]) + float(row["scores.slab 1.5"]) == pytest.approx(1)


def test_names_stay_text_in_a_terminal(run, write):
    name = write("[red]\x1b[2J" + "long" * 30 + ".npy", "pole")
    status, output, _ = run("classify", name, *LABELS)
    header, row = output.splitlines()
    assert status == 0
    assert header.split() == ["file", "label", "probability", "uncertain"]
    assert row.split()[:2] == ["[red]\\x1b[2J" + "long" * 30 + ".npy", "pole"]


@pytest.mark.parametrize(
    "labels",
    [
        ["--labels", "pole;slab"],
        ["--labels", "pole", "--labels", "slab"],
        ["--labels-file", "labels.txt"],
        ["--labels", "pole, slab", "--up", "-z", "--no-cache", "--together"],
    ],
)
def test_ways_to_give_labels_and_options(run, write, labels):
    Path("labels.txt").write_text("pole\nslab\n")
    status, output, _ = run("classify", write("a.npy", "slab"), *labels, "--format", "json")
    [line] = records(output)
    assert (status, line["label"], list(line["scores"])) == (0, "slab", ["pole", "slab"])


def test_columns_and_split_by_reach_the_reader(run, write, cloud):
    rows = [
        [part, 0, *point] for part, kind in enumerate(["slab", "pole"]) for point in cloud(kind)
    ]
    np.savetxt("scan.csv", rows, "%g", ",", header="part,t,a,b,c", comments="")
    options = ["--columns", "a,b,c", "--split-by", "part", "--format", "json"]
    _, output, _ = run("classify", "scan.csv", *LABELS, *options)
    assert [line["label"] for line in records(output)] == ["slab", "pole"]


def test_examples_are_learned_saved_and_used_though_one_is_bad(run, write):
    write("known/A7/1.npy", "pole"), write("known/B2/deep/1.npy", "slab"), write("q.npy", "slab")
    Path("known/A7/broken.ply").write_text("ply")
    status, output, messages = run("classify", "--examples", "known", "--save", "parts")
    assert (status, output) == (1, "")
    assert "broken.ply" in messages
    status, output, _ = run("classify", "q.npy", "--classifier", "parts", "--format", "json")
    assert (status, records(output)[0]["label"]) == (0, "B2")
    assert run("classify", "q.npy", "--classifier", "parts", "--recipe", "fast")[0] == 2


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["a.npy", "--copy"], "--sort-into"),
        (["a.npy", "--ignore-names"], "--examples"),
        (LABELS, "name the files"),
        (["a.npy", "--labels", ""], "empty"),
        (["a.npy", "--labels", "pole, slab, Pole"], "repeats"),
        (["a.npy", "--labels-file", "none.txt"], "none.txt"),
        (["a.npy", "--examples", "none"], "not a folder"),
        (["a.npy", "--examples", "."], "not in a subfolder"),
        (["a.npy", "--classifier", "a.npy"], "not a saved classifier"),
        (["a.npy", "--classifier", "a.npy", *LABELS], "its own labels"),
        (["--save", "a.npy", *LABELS], "not a classifier"),
        (["a.npy", *LABELS, "--up", "w"], "--up"),
    ],
)
def test_wrong_usage_gives_2_and_no_results(run, write, arguments, message):
    write("a.npy", "pole")
    status, output, messages = run("classify", *arguments)
    assert (status, output) == (2, "")
    assert message in messages


def test_the_cache_can_be_shown_and_cleared(run, write):
    run("classify", write("a.npy", "pole"), *LABELS)
    assert records(run("cache", "--format", "json")[1])[0]["objects"] == 1
    assert records(run("cache", "--clear", "--format", "json")[1])[0]["objects"] == 0


# A command whose first object is quick and whose second never ends.
STUCK = """
import sys, threading
from pointspeak.cli import app, main
from pointspeak.parallel import map_objects

@app.command
def stuck():
    for result in map_objects([[0], [1]], iter, lambda n: n and threading.Event().wait(), 2):
        print(result, flush=True)

sys.exit(main(["stuck"]))
"""


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")
def test_ctrl_c_stops_at_once_and_quietly():
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    handled = "import signal; signal.signal(signal.SIGINT, signal.default_int_handler)"
    with subprocess.Popen([sys.executable, "-c", handled + STUCK], **pipes) as process:
        try:
            assert process.stdout.readline() == b"0\n"
            process.send_signal(signal.SIGINT)
            assert process.communicate(timeout=60) == (b"", b"")
        finally:
            process.kill()
    assert process.returncode == 130


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX pipes")
def test_a_closed_pipe_stops_at_once_and_quietly():
    reader, writer = os.pipe()
    os.close(reader)
    done = subprocess.run(
        [sys.executable, "-c", STUCK], stdout=writer, stderr=subprocess.PIPE, timeout=60
    )
    os.close(writer)
    assert (done.returncode, done.stderr) == (141, b"")
