"""BERT, word2vec and GloVe features."""

import gzip

import numpy as np
import pytest

from pointspeak.errors import ModelError, UsageError
from pointspeak.pointnets.texts import TextModel

WORDS = {"two": [1, 0], "Box": [9, 9], "box": [0, 2], "Xbox": [4, 4], "box,": [7, 7]}
GLOVE = "".join(f"{word} {x}.0 {y}\n" for word, (x, y) in WORDS.items()).encode()
ENTRIES = [f"{word} ".encode() + np.array(v, "<f4").tobytes() for word, v in WORDS.items()]
FILES = {
    "glove.txt": GLOVE + b"two name@host 5 5\n",
    "windows.txt": b"\xef\xbb\xbf" + GLOVE.replace(b"\n", b" \r\n\r\n"),
    "word2vec.vec": b"5 2\n" + GLOVE,
    "word2vec.bin": b"5 2\n" + b"\n".join(ENTRIES),
    "word2vec.bin.gz": gzip.compress(b"5 2\n" + b"".join(ENTRIES)),
}


def model_of(folder, name, content):
    (folder / name).write_bytes(content)
    return TextModel.named(str(folder / name))


@pytest.mark.parametrize("name", FILES)
def test_a_sentence_is_the_mean_of_its_words(tmp_path, name):
    features = model_of(tmp_path, name, FILES[name]).encode(["Two boxes.", "A xbox."])
    assert features.tolist() == [[0.5, 1], [4, 4]]


def test_a_changed_file_is_read_again(tmp_path):
    assert model_of(tmp_path, "v.txt", b"box 1 2\n").encode(["box"]).tolist() == [[1, 2]]
    assert model_of(tmp_path, "v.txt", b"box 1 2.5\n").encode(["box"]).tolist() == [[1, 2.5]]


@pytest.mark.parametrize(
    ("name", "content", "error", "message"),
    [
        ("v.txt", b"two 1 2\n", UsageError, "no vector for 'boxes'"),
        ("v.txt", b"two 1 2\nbox 1 2 3\n", ModelError, "v.txt is not a readable"),
        ("v.txt", b"two 1 2\nbox 1 nan\n", ModelError, "not finite"),
        ("v.bin", FILES["word2vec.bin"][:-3], ModelError, "ends before"),
        ("v.bin.gz", FILES["word2vec.bin.gz"][:-20], ModelError, "not a readable"),
    ],
)
def test_bad_vectors_are_named(tmp_path, name, content, error, message):
    with pytest.raises(error, match=message):
        model_of(tmp_path, name, content).encode(["Two boxes."])


def test_bert_gives_the_mean_of_its_second_to_last_layer_and_is_cached(tmp_path, monkeypatch):
    import torch
    from transformers import BertConfig, BertModel, BertTokenizer

    words = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", "a", "big", "box", "."]
    tokenizer = BertTokenizer({word: number for number, word in enumerate(words)})
    sizes = {"hidden_size": 16, "intermediate_size": 16, "num_attention_heads": 2}
    torch.manual_seed(0)
    config = BertConfig(vocab_size=9, num_hidden_layers=3, initializer_range=0.3, **sizes)
    bert = BertModel(config).eval().requires_grad_(False)
    tokenizer.save_pretrained(tmp_path), bert.save_pretrained(tmp_path)

    texts = ["A big box.", "box"]
    model = TextModel.named(str(tmp_path))
    features = model.encode(texts)
    for text, feature in zip(texts, features, strict=True):
        layers = bert(**tokenizer(text, return_tensors="pt"), output_hidden_states=True)
        assert feature == pytest.approx(layers.hidden_states[-2][0].mean(dim=0).numpy(), abs=0.05)
    monkeypatch.delattr(TextModel, "_load")
    assert np.array_equal(model.encode(texts), features)
