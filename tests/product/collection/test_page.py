"""The page's server over real sockets, and the page in Chromium."""

import csv
import io
import shutil
import threading
from contextlib import ExitStack
from pathlib import Path

import httpx2
import numpy as np
import pytest
import trimesh
from PIL import Image
from playwright.sync_api import expect, sync_playwright

from pointspeak import Index
from pointspeak.ui.collection import Collection
from pointspeak.ui.labelling import Labelling
from pointspeak.ui.server import create_app, listen, server_for

LABELS = {"pole": [], "slab": [], "cube": []}
NASTY = "<img src=x onerror=alert(1)>"


@pytest.fixture
def serve(toy, write):
    """Starts a server for `in/`, and gives a client for its API."""
    for name in ("fence1", "fence2", "pole1", "slab1"):
        write(f"in/{name}.npy", name[:-1])
    stack = ExitStack()

    def serve(labels=None):
        (index := Index()).update("in")
        collection = Collection(index, Path("in"))
        server = server_for(create_app(collection, Labelling(collection, labels)))
        listening = stack.enter_context(listen(0))
        (thread := threading.Thread(target=server.run, args=[[listening]])).start()
        stack.callback(thread.join)
        stack.callback(setattr, server, "should_exit", True)
        host, port = listening.getsockname()
        assert host == "127.0.0.1"
        client = stack.enter_context(httpx2.Client(trust_env=False, timeout=30))
        client.home = f"http://{host}:{port}"
        client.base_url = client.home + client.get(f"{client.home}/api").json()["api"]
        return client

    with stack:
        yield serve


def exported(client):
    rows = csv.DictReader(io.StringIO(client.get("results.csv").text))
    return {Path(row["file"]).stem: row for row in rows}


def labels(client):
    return {name: row["label"] for name, row in exported(client).items()}


def test_without_corrections_the_page_agrees_with_classify(serve, ask):
    rows = exported(serve(LABELS))
    for line in ask("classify", "in", "--labels", ",".join(LABELS)):
        row = rows[Path(line["file"]).stem]
        assert (row["label"], row["uncertain"]) == (line["label"], str(line["uncertain"]).lower())
        assert float(row["probability"]) == pytest.approx(line["probability"], abs=1e-4)


def test_a_correction_teaches_and_outlives_a_move_and_a_release(serve, toy):
    first = serve(LABELS)
    before = labels(first)
    first.put("objects/0/label", json={"label": "=fence"}).raise_for_status()
    assert labels(first) == before | {"fence1": "'=fence", "fence2": "'=fence"}

    Path("in/fence1.npy").rename("in/z.npy")
    toy.version = 2
    second = serve()
    assert labels(second)["fence2"] == "'=fence"
    assert second.get("rows", params={"only": "corrected"}).json() == [3]
    assert second.get(second.home + first.base_url.path + "rows").status_code == 404
    second.delete("objects/3/label").raise_for_status()
    assert labels(serve())["fence2"] == before["fence2"]


def test_the_list_of_labels_can_be_edited(serve):
    client = serve({"thing, long": ["a pole"], "cube": []})
    client.put("labels", json={"text": "thing, long\nslab, cube,\n"}).raise_for_status()
    assert client.get("labels").json()["typed"] == ["thing, long", "slab", "cube"]
    assert labels(client)["pole1"] == "thing, long"
    assert "repeats" in client.put("labels", json={"text": "a, A"}).json()["detail"]
    assert client.put("objects/0/label", json={"label": " "}).status_code == 400
    client.put("labels", json={"text": ""})
    assert len(client.get("labels").json()["classes"]) >= 1000


def test_other_hosts_and_origins_are_refused(serve):
    client = serve(LABELS)
    for headers in (
        {"Host": "example.test"},
        {"Host": "localhost.example.test"},
        {"Origin": "http://example.test"},
        {"Origin": "http://127.0.0.1:1"},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "cross-site"},
    ):
        assert client.get("results.csv", headers=headers).status_code == 403
        assert (
            client.put("objects/0/label", json={"label": "x"}, headers=headers).status_code == 403
        )
    assert client.get("counts", headers={"Origin": client.home}).json()["corrected"] == 0
    assert client.put("labels", json={"text": "x" * 2**20}).status_code == 413


def test_nothing_outside_the_collection_is_served(serve, write):
    Index().update(Path(write("in2/other.npy", "cube")).parent)
    Path("in/link.npy").symlink_to("../in2/other.npy")
    Path("in/linked").symlink_to("../in2")
    client = serve(LABELS)
    assert set(labels(client)) == {"fence1", "fence2", "pole1", "slab1"}
    for path in ("objects/4/geometry", "objects/-1/thumbnail", "objects?row=-1", "rows?like=4"):
        assert client.get(path).status_code in (400, 422)
    for path in ("..%2Fserver.py", "docs", "openapi.json"):
        assert client.get(f"{client.home}/{path}").status_code == 404
    Path("in/fence1.npy").unlink(), Path("in/fence1.npy").symlink_to("../in2/other.npy")
    assert "leads out" in client.get("objects/0/geometry").json()["detail"]


def test_a_dropped_model_or_photo_ranks_the_collection(serve, write):
    client = serve(LABELS)

    def drop(*files):
        return client.post("drop", files=[("files", file) for file in files]).json()

    answer = drop(("../../new.npy", Path(write("new.npy", "slab")).read_bytes()))
    assert (answer["name"], answer["object"]["label"], answer["rows"][0]) == ("new.npy", "slab", 3)
    assert (
        drop(*trimesh.creation.box().export(file_type="gltf").items())["object"]["label"] == "cube"
    )
    Image.new("RGB", (10, 90)).save("tall.jpg")
    assert drop(("tall.jpg", Path("tall.jpg").read_bytes()))["rows"][0] == 2
    assert drop(("bad.ply", b"?"))["detail"].startswith("bad.ply: ")
    assert drop(("notes.doc", b"?"))["detail"].startswith("notes.doc ")


@pytest.mark.skipif(not shutil.which("chromium"), reason="needs chromium on PATH")
def test_the_page_in_a_browser(serve, write, cloud):
    trimesh.creation.box().export(f"in/{NASTY}.stl")
    np.save("in/zz.npy", np.stack([cloud("pole", 30) for _ in range(120)]))
    client = serve(LABELS)
    expect.set_options(timeout=20_000)
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        faults, asked = [], []
        page.on("pageerror", lambda error: faults.append(error))
        page.on("dialog", lambda dialog: faults.append(dialog))
        page.on("request", lambda request: asked.append(request.url))
        page.goto(client.home)
        tiles = page.locator(".tile")
        expect(page.locator("#status")).to_have_text("125 objects")
        expect(tiles.first).to_have_text(f"cube{NASTY}.stl")
        expect(tiles.first.locator("img")).to_have_js_property("naturalWidth", 32)
        assert tiles.count() < 40

        def view():
            page.evaluate("new Promise((done) => requestAnimationFrame(done))")
            return np.asarray(Image.open(io.BytesIO(page.locator("#viewer").screenshot())), int)

        with page.expect_response("**/geometry") as geometry:
            tiles.first.click()
        geometry.value.finished()
        page.wait_for_timeout(300)
        box = view()
        assert 0.2 < (box[..., 0] < 200).mean() < 0.8
        page.locator("#viewer").press("ArrowLeft")
        assert (view() != box).mean() > 0.05

        tiles.nth(1).click()
        expect(page.locator("#name")).to_have_text("fence1.npy")
        page.fill("#label", f"{NASTY} fence")
        page.press("#label", "Enter")
        expect(tiles.nth(2).locator("b")).to_have_text(f"{NASTY} fence")
        page.locator("#filters button", has_text="fence").click()
        expect(tiles).to_have_count(2)
        page.locator("#filters button", has_text="All").click()

        page.locator("#grid").evaluate("(grid) => (grid.scrollTop = 1e6)")
        expect(tiles.last).to_contain_text("zz.npy #119")
        page.fill("#words", "slab")
        page.press("#words", "Enter")
        expect(tiles.first).to_contain_text("slab1.npy")

        page.evaluate(
            """(bytes) => {
                const dataTransfer = new DataTransfer();
                dataTransfer.items.add(new File([Uint8Array.from(bytes)], "new.npy"));
                dispatchEvent(new DragEvent("drop", { dataTransfer }));
            }""",
            list(Path(write("new.npy", "cube")).read_bytes()),
        )
        expect(page.locator("#name")).to_have_text("new.npy")
        expect(tiles.first).to_contain_text(NASTY)

        with page.expect_download() as download:
            page.click("#export")
        assert len(Path(download.value.path()).read_text().splitlines()) == 126
    assert not faults
    assert all(url.startswith(client.home) for url in asked)
