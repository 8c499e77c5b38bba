import hashlib
import os
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from dataclasses import asdict, replace
from pathlib import Path

import lancedb
import numpy as np
import pytest
import trimesh

from pointspeak import RECIPES, Classifier, Index, UsageError
from pointspeak.catalog import Entry, Fingerprint, Reading
from pointspeak.index import vectors
from pointspeak.ui.collection import Member

LABELS = ["--labels", "pole, slab, cube"]
pytestmark = pytest.mark.usefixtures("toy")


def changes(counts):
    return {name: count for name, count in asdict(counts).items() if count}


def indexed(index, words="pole"):
    return [os.path.relpath(hit.name) for hit in index.search(words, top=1000)]


def rows_in_lancedb(index):
    [table] = (index.folder / "search.lancedb").glob("*.lance")
    return lancedb.connect(table.parent).open_table(table.stem).count_rows()


def test_new_changed_moved_and_deleted_files(write, toy):
    for name in "abcde":
        write(f"in/{name}.npy", "slab")
    index = Index("ix", cache=False)
    assert changes(index.update("in")) == {"added": 5}
    assert changes(index.update("in")) == {"unchanged": 5}

    write("in/a.npy", "pole"), write("in/sub/new.npy", "cube")
    Path("in/b.npy").rename("in/sub/moved.npy")
    Path("in/c.npy").unlink()
    Path("in/d.npy").touch()
    counts = changes(Index("ix", cache=False).update())
    assert counts == {"added": 1, "changed": 1, "moved": 1, "removed": 1, "unchanged": 2}
    assert toy.embedded == 7
    assert indexed(index)[0] == "in/a.npy"
    assert sorted(indexed(index)) == sorted(map(str, Path("in").rglob("*.npy")))
    assert len(index) == rows_in_lancedb(index) == 5


def test_after_any_edits_the_index_equals_a_new_one(write):
    rng = np.random.default_rng(3)
    index = Index("ix")
    write("in/stays.npy", "fence")
    for _ in range(4):
        for _ in range(6):
            a, b = (Path(f"in/{rng.integers(2)}/{rng.integers(3)}.npy") for _ in range(2))
            b.parent.mkdir(exist_ok=True)
            if a == b or not a.exists():
                write(a, rng.choice(["pole", "slab", "cube"]))
            else:
                rng.choice([shutil.copy, shutil.move, lambda a, _: a.unlink()])(a, b)
        index.update("in")
    (fresh := Index("fresh")).update("in")
    ours, theirs = ({h.name: h.score for h in i.search("cube", top=99)} for i in (index, fresh))
    assert ours == pytest.approx(theirs)
    assert rows_in_lancedb(index) == rows_in_lancedb(fresh)


def test_a_change_that_keeps_size_and_date_is_seen(write):
    before = Path(write("in/a.npy", "pole")).stat()
    (index := Index()).update("in")
    os.utime(write("in/a.npy", "slab"), ns=(before.st_atime_ns, before.st_mtime_ns))
    assert changes(index.update()) == {"changed": 1}


def test_a_material_that_appears_or_changes_counts_as_a_change(write):
    Path("in").mkdir()
    Path("in/m.obj").write_text("mtllib m.mtl\n" + trimesh.creation.box().export(file_type="obj"))
    (index := Index()).update("in")
    for color in ("1 0 0", "0 1 0"):
        Path("in/m.mtl").write_text(f"newmtl a\nKd {color}\n")
        assert changes(index.update()) == {"changed": 1}
    assert changes(index.update()) == {"unchanged": 1}


def test_bad_files_are_reported_each_time_and_cost_no_others(write, cloud, run, ask):
    write("in/good.npy", "pole"), write("in/spoilt.npy", "pole")
    np.save("in/half.npy", np.stack([cloud("slab"), np.zeros((300, 3))]))
    ask("index", "in", status=1)
    Path("in/spoilt.npy").write_text("?")
    for _ in range(2):
        status, _, messages = run("index", "in")
        assert status == 1
        assert "spoilt.npy" in messages
        assert "half.npy (item 1)" in messages
    found = [(Path(hit["file"]).name, hit.get("item")) for hit in ask("search", "slab")]
    assert found == [("half.npy", 0), ("good.npy", None)]
    assert ["error" in line for line in ask("classify", "in/half.npy", status=1)] == [False, True]


def test_a_missing_folder_is_kept_until_it_is_forgotten(write, ask):
    write("disk/a.npy", "pole"), write("disk2/b.npy", "slab")
    ask("index", "disk", "disk2")
    Path("disk").rename("unplugged")
    [counts] = ask("index", status=1)
    assert (counts["removed"], counts["failed"], counts["objects"]) == (0, 1, 2)
    assert ask("index", "disk", "--forget")[0]["removed"] == 1
    assert ask("index")[0]["unchanged"] == 1
    assert indexed(Index()) == ["disk2/b.npy"]


def test_each_folder_keeps_its_up_axis(write, toy, ask, monkeypatch):
    ups = {}
    embed = toy.embed

    def note(shape, up):
        ups[Path(shape.name).stem] = up
        return embed(shape, up)

    monkeypatch.setattr(toy, "embed", note)
    write("in/a.npy", "pole"), write("in/cad/b.npy", "pole")
    ask("index", "in"), ask("index", "in/cad", "--up", "z")
    write("in/cad/c.npy", "pole")
    ask("index", "in")
    assert ups == {"a": "auto", "b": "z", "c": "z"}


def test_classify_takes_features_from_the_index_only_if_they_fit(write, toy, ask):
    write("in/a.npy", "pole"), write("in/b.npy", "slab")
    plain = ask("classify", "in", *LABELS, "--no-cache")
    ask("index", "in", "--no-cache")
    toy.embedded = 0
    assert ask("classify", "in", *LABELS) == plain
    assert toy.embedded == 0
    write("in/a.npy", "cube")
    assert list(Classifier("pole, slab, cube").predict("in")) == ["cube", "slab"]
    assert toy.embedded == 1
    ask("classify", "in/b.npy", *LABELS, "--up", "z")
    ask("classify", "in/b.npy", *LABELS, "--recipe", "fast")
    assert toy.embedded == 3


def test_another_release_embeds_again_and_never_mixes(write, toy, capsys):
    write("in/a.npy", "pole"), write("in/b.npy", "slab"), write("away/c.npy", "pole")
    Index("ix").update(["in", "away"])
    toy.version = 2
    Path("away").rename("unplugged")
    (fresh := Index("fresh")).update("in")
    assert Index("ix").search("pole") == fresh.search("pole")
    assert "Left out: 1 " in capsys.readouterr().err
    Path("unplugged").rename("away")
    assert indexed(Index("ix"), "slab")[0] == "in/b.npy"
    assert len(indexed(Index("ix"))) == rows_in_lancedb(Index("ix")) == 3


def test_the_recipe_is_recorded_and_another_is_refused(write, toy, run):
    write("in/a.npy", "pole")
    Index("ix", recipe="fast").update("in")
    assert changes(Index("ix").update("in")) == {"unchanged": 1}
    assert toy.recipe.name == "fast"
    status, _, messages = run("index", "in", "--index", "ix", "--recipe", "default")
    assert status == 2
    assert "recipe fast" in messages

    custom = replace(RECIPES["default"], regions=True)
    Index("custom", recipe=custom).update("in")
    assert len(Index("custom", recipe=custom).search("pole")) == 1
    with pytest.raises(UsageError, match="custom recipe"):
        Index("custom").search("pole")


def test_a_later_or_damaged_index_is_named_and_does_not_stop_classify(write, run):
    write("in/a.npy", "pole")
    (index := Index()).update("in")
    path = index.folder / "pointspeak.sqlite"
    with closing(sqlite3.connect(path)) as database:
        database.execute("PRAGMA user_version = 99")
    assert "later release" in run("search", "pole")[2]
    assert run("classify", "in", *LABELS)[0] == 0
    Path("bad").mkdir(), Path("bad", path.name).write_text("not a database" * 99)
    status, _, messages = run("search", "pole", "--index", "bad")
    assert status == 1
    assert "bad cannot be used" in messages


def test_the_search_table_recovers_from_interruption_and_loss(write, monkeypatch):
    write("in/a.npy", "pole")
    Index("in/ix").update("in")
    write("in/b.npy", "slab")
    with monkeypatch.context() as patch:
        patch.setattr(vectors.Vectors, "_tidy", lambda *_: sys.exit())
        with pytest.raises(SystemExit):
            Index("in/ix").update("in")
    assert indexed(Index("in/ix")) == ["in/a.npy", "in/b.npy"]
    shutil.rmtree("in/ix/search.lancedb")
    assert indexed(Index("in/ix")) == ["in/a.npy", "in/b.npy"]


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")
def test_a_killed_run_and_two_at_once_lose_and_repeat_nothing(write, cloud, mortal):
    names = [write(f"in/{number:02}.npy", "slab") for number in range(30)]
    np.save(names[25], cloud("pole", 14))
    script = (
        "import os; os.process_cpu_count = lambda: 1; import pointspeak, toy_model;"
        "recipe = toy_model.MortalRecipe(name='default');"
        "print(pointspeak.Index('ix', recipe=recipe, cache=False).update('in').added)"
    )
    command = [sys.executable, "-c", script]
    assert subprocess.run(command).returncode == -9
    kept = len(Index("ix"))
    assert 10 < kept <= 25
    runs = [subprocess.Popen(command, stdout=subprocess.PIPE) for _ in range(2)]
    assert sorted(int(run.communicate()[0]) for run in runs) == [0, 30 - kept]
    index = Index("ix", recipe=RECIPES["default"])
    assert sorted(indexed(index)) == names
    assert rows_in_lancedb(index) == 30


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such names")
def test_odd_names_are_kept_as_they_are(write):
    names = ['in/it\'s "100%".npy', os.fsdecode(b"in/\xff.npy"), "in/a\nb.npy"]
    for name in names:
        write(name, "pole")
    (index := Index("it's here")).update("in")
    assert sorted(indexed(index)) == sorted(names)
    Path(names[0]).unlink()
    assert changes(index.update()) == {"removed": 1, "unchanged": 2}


def test_the_keys_of_format_1_never_change(write):
    """Saved features and corrections are found by them."""

    def sha(content):
        return hashlib.sha256(content)

    Path("a.XYZ").write_bytes(b"1 2 3\n")
    digest = sha(b".xyz" + sha(b"1 2 3\n").digest()).hexdigest()[:32]
    entry = Entry("a.XYZ", Fingerprint.of(Path("a.XYZ")), Reading.of("z"), "e")
    assert (
        entry.content == sha(b"('%b', '{\"up\": \"z\"}', 'e')" % digest.encode()).hexdigest()[:24]
    )
    member = Member("a.XYZ", 3, 1, digest, entry.reading)
    assert member.identity == sha(b"('%b', 3, None)" % digest.encode()).hexdigest()[:24]
