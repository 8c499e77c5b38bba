import json
import os

from pointspeak.cli import main
from pointspeak.io import find_files

from .checks import cause, saved

CLOUD = "0 0 0\n1 2 3\n4 4 4\n"


def test_strays_are_skipped_and_links_never_loop(tmp_path):
    root = tmp_path / "scans"
    for folder in (root / "sub", root / ".git", root / "__MACOSX", tmp_path / "elsewhere"):
        folder.mkdir(parents=True)
    wanted = {
        "B.PLY": "damaged",
        "a b.xyz": CLOUD,
        "empty.csv": "",
        "license plate.txt": CLOUD.replace("4", "\u22124"),
        "model.gltf": json.dumps({"buffers": [{"uri": "sub/da%20ta.bin"}]}),
        "scan.bin": "x",
        "sub/größe.txt": "A title\n" + CLOUD,
        "sub/wide.txt": CLOUD.encode("utf-16"),
    }
    strays = dict.fromkeys([".DS_Store", "._a.ply", ".git/a.ply", "__MACOSX/a.ply", "a.png"], "x")
    strays |= {"README.txt": CLOUD, "labels.txt": "chair\nlamp", "sub/da ta.bin": "x"}
    strays |= {"index.csv": "file,label,year\na.ply,chair,2020\n", "../beside.xyz": CLOUD}
    strays |= {
        "results.csv": "file,chair,lamp,mug\n" + "".join(f"{n}.ply,.1,.2,.7\n" for n in "ab")
    }
    for name, content in (wanted | strays | {"../elsewhere/z.xyz": CLOUD}).items():
        saved(root / name, content)
    links = {"sub/up": root, "above": tmp_path, "again": root / "sub", "self": root / "self"}
    for name, target in (links | {"to": tmp_path / "elsewhere", "x.ply": root / "x.ply"}).items():
        (root / name).symlink_to(target)

    found = [path.relative_to(root).as_posix() for path in find_files([root])]

    assert found == [*wanted, "to/z.xyz", "x.ply"]
    assert root / "labels.txt" in find_files([root], known={str(root / "labels.txt")})
    assert "symbolic links" in cause(root / "x.ply")


def test_named_paths_are_passed_on_to_get_their_errors(tmp_path):
    (tmp_path / "empty").mkdir()
    os.mkfifo(tmp_path / "pipe.ply")
    saved(tmp_path / "a.fbx", "x")
    saved(tmp_path / "a.stl", "version https://git-lfs.github.com/spec/v1\noid sha256:0\nsize 9\n")
    parts = {"gone.ply": "no such", "empty": "no 3D file", "pipe.ply": "regular"}
    parts |= {"a.fbx": "suffix", "a.stl": "git lfs pull"}
    paths = [tmp_path / name for name in parts]
    assert list(find_files(paths)) == paths
    for path, expected in zip(paths, parts.values(), strict=True):
        assert expected in cause(path)


def test_info_reports_each_file_and_keeps_names_as_text(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    saved(tmp_path / "=1+1.xyz", CLOUD + "nan 0 0\n")
    saved(tmp_path / "bad.ply", "")

    assert main(["info", ".", "--format", "json"]) == 1
    good, bad = map(json.loads, capsys.readouterr().out.splitlines())
    assert (good["kind"], good["points"], good["dropped"]) == ("points", 3, 1)
    assert good["extent"] == [4, 4, 4]
    assert bad == {"file": "bad.ply", "error": "the file is empty"}

    assert main(["info", "=1+1.xyz", "--format", "csv"]) == 0
    assert capsys.readouterr().out.splitlines()[1].startswith("'=1+1.xyz,")
    assert main(["info", ".", "--columns", "0,1,2"]) == 2
