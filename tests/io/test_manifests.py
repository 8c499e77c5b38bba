import json

import pytest

from pointspeak.cli import main


@pytest.mark.parametrize("folder", ["public", "cases"])
def test_info_agrees_with_the_manifest(shared, capsys, folder):
    root = shared / "formats" / folder
    entries = {entry["file"]: entry for entry in json.loads((root / "manifest.json").read_text())}

    status = main(["info", str(root), "--format", "json"])

    lines = [json.loads(line) for line in capsys.readouterr().out.splitlines()]
    assert [line["file"] for line in lines] == [str(root / name) for name in sorted(entries)]
    assert status == (folder == "cases")
    for line, name in zip(lines, sorted(entries), strict=True):
        entry = entries[name]
        if entry.get("expect") == "error":
            assert "error" in line, name
            continue
        assert line.get("kind") == entry["kind"], line
        assert entry["points"] in (None, line["points"]), line
        assert line["extent"] == pytest.approx(entry["extent"], rel=1e-6, abs=1e-7), name
