from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from toy_model import direction

from pointspeak import Classifier, Index
from pointspeak.index import vectors
from pointspeak.pipeline import Pipeline
from pointspeak.vocabulary import vocabulary


@pytest.fixture
def collection(toy, write):
    for kind in ("pole", "slab", "cube"):
        write(f"in/{kind}1.npy", kind), write(f"in/{kind}2.npy", kind)
    (index := Index()).update("in")
    return index


def kinds(hits):
    return [Path(hit["file"]).stem[:-1] for hit in hits]


def test_search_by_words_shape_and_photo(collection, write, ask):
    hits = ask("search", "a", "thin", "pole", "--top", "3")
    assert kinds(hits)[:2] == ["pole", "pole"]
    assert [hit["score"] for hit in hits] == sorted((hit["score"] for hit in hits), reverse=True)
    assert len(hits) == 3
    assert kinds(ask("search", "--like", write("query.npy", "cube")))[:2] == ["cube", "cube"]

    # Stored on its side, and black where it is transparent.
    photo = Image.new("RGBA", (90, 60))
    photo.paste("black", (5, 25, 85, 35))
    exif = Image.Exif()
    exif[0x0112] = 6
    photo.save("turned.png", exif=exif), photo.save("flat.png")
    assert kinds(ask("search", "--image", "turned.png"))[0] == "pole"
    assert kinds(ask("search", "--image", "flat.png"))[0] == "slab"


def test_a_score_is_a_cosine(collection, cloud):
    query = cloud("fence")
    for hit in collection.search(like=query):
        a, b = (r.embedding.likeness for r in Pipeline().stream([query, hit.name]))
        assert hit.score == pytest.approx(a @ b / np.linalg.norm(a) / np.linalg.norm(b), abs=1e-5)
    for hit in collection.search("pole"):
        [mean] = (r.embedding.views.mean((0, 1)) for r in Pipeline().stream([hit.name]))
        assert hit.score == pytest.approx(mean @ direction("pole") / np.linalg.norm(mean), abs=1e-5)


def test_a_large_index_is_partitioned_and_still_follows_changes(toy, write, monkeypatch):
    monkeypatch.setattr(vectors, "APPROXIMATE_FROM", 256)
    Path("in").mkdir()
    sides = np.random.default_rng(1).uniform(0.2, 1, (300, 1, 3))
    np.save("in/many.npy", sides * np.random.default_rng(2).random((300, 20, 3)))
    (index := Index(cache=False)).update("in")
    assert list(index.folder.glob("search.lancedb/*/_indices/*"))
    assert index.search(like="in/many.npy", item=123)[0].item == 123
    write("in/new.npy", "pole")
    index.update()
    assert Path(index.search(like="in/new.npy")[0].name).name == "new.npy"
    assert len(index.search("pole", top=400)) == 301
    Path("in/many.npy").unlink()
    index.update()
    assert len(index.search("pole")) == 1


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], "one of"),
        (["pole", "--like", "in/pole1.npy"], "one of"),
        ([" "], "no words"),
        (["pole", "--top", "0"], "at least 1"),
        (["pole", "--index", "nowhere"], "no index in"),
        (["pole", "--index", "in/pole1.npy"], "is a file"),
        (["--image", "in/pole1.npy"], "pole1.npy cannot be read as a picture"),
        (["--image", "none.jpg"], "no such file"),
        (["--like", "two.npy"], "--item"),
        (["--like", "two.npy", "--item", "5"], "no item 5"),
    ],
)
def test_wrong_usage_says_what_to_do(collection, cloud, run, arguments, message):
    np.save("two.npy", np.stack([cloud("pole"), cloud("slab")]))
    status, output, messages = run("search", *arguments)
    assert (status, output) == (2, "")
    assert message in messages
    assert not Path("nowhere").exists()


def test_without_labels_the_vocabulary_answers(toy, write, ask):
    assert len(Classifier(vocabulary()).classes_) >= 1000
    [line] = ask("classify", write("a.npy", "cube"))
    assert "cube" in line["label"]
    assert list(line["scores"]) == list(vocabulary())
    assert sum(line["scores"].values()) == pytest.approx(1, abs=1e-4)
