import unicodedata

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pointspeak.errors import UsageError
from pointspeak.io.labels import read_labels, write_labels

from .checks import saved


@pytest.mark.parametrize(
    "text",
    [
        "chair\ncoffee table\nlamp\n",
        "\ufeff\r\n chair \r\n\r\ncoffee  table\r\n\tlamp",
        "chair\rcoffee table\rlamp",
        "chair, coffee table, lamp\n",
        "chair;coffee table;lamp;",
        "chair\tcoffee table\tlamp",
        "chair, coffee table,\nlamp\n",
        "chair, coffee table\nlamp\n",
        "Labels: chair, coffee table, lamp",
        "# furniture, mostly\n- chair\n- coffee table\n- lamp\n",
        "My furniture classes\n\n1. chair\n2. coffee table\n3. lamp\n",
        "0 chair\n1 coffee table\n2 lamp\n",
        "0,chair\n1,coffee table\n2,lamp\n",
        "LABEL\nchair\ncoffee table\nlamp\n",
        'sep=;\nStock list;;\n;;\nid;Class name;count\n1;"chair";4\n;;\n2;coffee table;1\n3;lamp;2',
        "label,name\n0,chair\n1,coffee table\n2,lamp\n",
        ",,\n,chair,\n,coffee table,\n,lamp,\n",
        "['chair', 'coffee table', 'lamp']",
        '[\n  "chair",\n  "coffee table",\n  "lamp"\n]\n',
        "```csv\nlabel\nchair\ncoffee table\nlamp\n```\n",
        "names:\n  0: chair\n  1: coffee table\n  2: lamp\n",
        "Site 4 survey, March\nLabel;Count\nchair;1,5\ncoffee table;2\nlamp;3\n",
        'labels = ["chair", "coffee table", "lamp"]',
    ],
)
def test_a_list_as_people_save_it(tmp_path, text):
    labels = read_labels(saved(tmp_path / "labels.txt", text))
    assert list(labels.items()) == [("chair", []), ("coffee table", []), ("lamp", [])]


@pytest.mark.parametrize(
    "labels", [["box", "label", "lid"], ["747", "737"], ['3" nail', "bolt"], ["#2 pencil", "pen"]]
)
def test_labels_that_look_like_something_else(tmp_path, labels):
    assert list(read_labels(saved(tmp_path / "labels.txt", "\n".join(labels)))) == labels


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.csv", 'label,description\nchair,"a seat, padded"\n,four legs\nlamp,\n'),
        ("a.tsv", "Prompt 1\tClass\tPrompt 2\na seat, padded\tchair\tfour legs\n\tlamp\n"),
        ("a.json", '{"chair": ["a seat, padded", "four legs"], "lamp": []}'),
        ("a.txt", 'chair = ["a seat, padded", "four legs"]\nlamp = ""'),
    ],
)
def test_descriptions(tmp_path, name, text):
    expected = {"chair": ["a seat, padded", "four legs"], "lamp": []}
    assert read_labels(saved(tmp_path / name, text)) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("\n\n", "no labels"),
        ("id,Label,description\n", "no labels"),
        ("caf\xe9\ncafe\u0301\n", "twice"),
        ("chair\nlamp\nChair\n", "twice"),
        ("chair\ntable, round\nlamp\n", "one label or several"),
        ("chair,furniture\nlamp,light\n", "one label or several"),
        ("Things in the attic\n\nchair\nlamp\n", "a title or a label"),
        ('chair\n"table\nlamp\n', "never closed"),
        ('chair = ["a seat"\nlamp = []', "should read"),
        ("Seats:\n- chair\n- sofa\nLights:\n- lamp\n", "a heading or a label"),
        ("{\\rtf1\\ansi chair\\\nlamp}", "rich text"),
        ("chair\nlamp".encode("utf-16"), "save it as UTF-8"),
    ],
)
def test_an_unclear_file_names_itself_and_the_cause(tmp_path, text, expected):
    with pytest.raises(UsageError, match=rf"labels\.txt: .*{expected}"):
        read_labels(saved(tmp_path / "labels.txt", text))


phrases = st.text(st.characters(codec="utf-8"), min_size=1).map(
    lambda text: unicodedata.normalize("NFC", " ".join(text.split()))
)


@settings(max_examples=60, derandomize=True, deadline=None, database=None)
@given(st.lists(phrases.filter(bool), min_size=1, unique_by=str.casefold))
def test_written_labels_read_back(tmp_path_factory, texts):
    labels = dict.fromkeys(texts, texts[:1] + texts[2:])
    path = tmp_path_factory.getbasetemp() / "written.txt"
    write_labels(path, labels)
    assert read_labels(path) == labels


@pytest.mark.parametrize(
    "labels",
    [{"label": ["a sticker"]}, {"names": ["a sign"]}, {"7": ["a seven"], "8": ["an eight"]}],
)
def test_written_labels_are_never_taken_for_a_list(tmp_path, labels):
    write_labels(tmp_path / "a.toml", labels)
    assert read_labels(tmp_path / "a.toml") == labels


@pytest.mark.parametrize(
    "text",
    [
        "\nName\n----\nchair\nfloor lamp\n\n",
        "| label | note |\n|:--- | ---:|\n| chair | a |\n| floor lamp | b |\n",
        "- [ ] chair\n- [x] floor lamp\n",
        "1. **chair**\n2. `floor lamp`\n",
        "chair\r\nfloor lamp\r\n\x1a",
        '{"chair": [], "floor lamp": []}',
    ],
)
def test_layout_is_not_taken_for_labels(tmp_path, text):
    assert read_labels(saved(tmp_path / "labels.txt", text)) == {"chair": [], "floor lamp": []}
