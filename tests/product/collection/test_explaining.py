from collections import Counter
from html.parser import HTMLParser
from pathlib import Path

import numpy as np
import pytest

from pointspeak import Classifier
from pointspeak.evaluation.confusion import Confusion
from pointspeak.explanation import example_evidence, prompt_evidence
from pointspeak.scoring import Examples, Features, Names

pytestmark = pytest.mark.usefixtures("toy")


def features(*objects):
    return Features(np.float32(objects)[:, :, None], np.empty((len(objects), 0), "f"))


def test_the_deciding_view_is_the_one_that_tells_the_two_best_labels_apart():
    # The first view fits label 0 best, but label 1 just as well.
    query = features([[0.7, 0.1, 0.7, 0], [0.1, 0.5, 0, 0.86]])
    axes = np.eye(4, dtype="f")
    names = Names([axes[:2], axes[2:3]], axes[3:])
    evidence = prompt_evidence(query, names, ["first", "second"], 0, 1)
    assert (evidence.view, evidence.match) == (1, "second")
    assert evidence.similarity == pytest.approx(0.5, abs=1e-3)
    assert prompt_evidence(query, names, ["first", "second"], 0, None).view == 0

    examples = Examples(features([axes[2]], [axes[1]], [axes[3]]), np.array([1, 0, 0]))
    assert example_evidence(query, examples, 0, 1)[:2] == (1, 2)
    assert example_evidence(query, examples, 2, 0) is None


def test_the_prompt_and_the_example_are_named(write, cloud):
    examples = [write("known/near.npy", "fence"), write("known/far.npy", "cube")]
    classifier = Classifier({"thing": "a thin pole"}).fit(examples, ["A7", "A7"])
    pole, fence = classifier.stream([cloud("pole"), cloud("fence")], explain=True)
    assert (pole.explanation.prompt.match, pole.explanation.example) == ("a thin pole", None)
    assert fence.explanation.example.match == str(Path("known/near.npy"))
    assert len(fence.explanation.views) == 4


def test_the_page_is_self_contained_and_shows_names_as_text(write, ask, run):
    write("in/<img src=x onerror=alert(1)>.npy", "pole"), Path("in/bad.ply").touch()
    command = ("classify", "in", "--labels", "<script>pole, slab")
    assert ask(*command, "--explain", "why.html", status=1) == ask(*command, status=1)
    tags, texts = [], []
    parser = HTMLParser()
    parser.handle_starttag = lambda tag, attributes: tags.append((tag, dict(attributes)))
    parser.handle_data = texts.append
    parser.feed(Path("why.html").read_text())
    assert [tag for tag, _ in tags].count("article") == 2
    assert not {"script", "link", "a"} & {tag for tag, _ in tags}
    sources = [attributes["src"] for _, attributes in tags if "src" in attributes]
    assert [source[:15] for source in sources] == ["data:image/webp"] * 4
    assert {"<script>pole", "the file is empty"} <= set(texts)

    assert run(*command, "--explain", "why.html")[0] == 1
    Path("mine.html").write_text("<h1>Mine</h1>")
    assert run(*command, "--explain", "mine.html")[0] == 2
    assert Path("mine.html").read_text() == "<h1>Mine</h1>"


def test_the_confusion_matrix_has_a_row_for_each_true_class():
    confusion = Confusion.of(Counter({("b", "b"): 3, ("b", "a"): 1, ("c", "b"): 2}))
    assert confusion.classes == ["a", "b", "c"]
    assert confusion.counts.tolist() == [[0, 0, 0], [1, 3, 0], [0, 2, 0]]


def test_eval_draws_the_confusion_matrix(write, cloud, ask):
    Path("data").mkdir()
    points = np.stack([cloud(kind) for kind in ("pole", "pole", "pole", "slab")])
    np.savez(
        "data/modelnet10_test.npz",
        points=points,
        counts=[300] * 4,
        labels=[0, 0, 1, 1],
        classes=["pole", r"slab $\x$"],
        ids=list("abcd"),
    )
    ask("eval", "modelnet10", "--data", "data", "--confusion", "matrix.svg")
    # Matplotlib writes each text as a comment before its outline.
    picture = Path("matrix.svg").read_text()
    assert (picture.count("<!-- 100 -->"), picture.count("<!-- 50 -->")) == (1, 2)
    ask("eval", "modelnet10", "--data", "data", "--confusion", "matrix.npy", status=2)
