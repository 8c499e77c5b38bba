"""Cuts a huge BPE tokenizer down to what some texts need.

SigLIP 2's takes over a second and 400 MB to load whole. BPE only ever joins neighbouring pieces of
a text, so the tokens that the text spells, with the merges that make them, give the same result.
"""

import json
import sqlite3
from collections import defaultdict
from collections.abc import Iterable, Sequence
from contextlib import closing
from functools import cache, partial
from pathlib import Path
from typing import Any

from pointspeak.encoders.checkpoint import Checkpoint
from pointspeak.storage import build_once, cache_dir, fingerprint

_SCHEMA = """
CREATE TABLE frame (json TEXT);
CREATE TABLE tokens (token TEXT PRIMARY KEY, id INTEGER, merges TEXT) WITHOUT ROWID;
"""
_SPACES_AS_MARKS = {"type": "Replace", "pattern": {"String": " "}, "content": "▁"}

type Row = tuple[str, int, str]


def tokenizer_excerpt(checkpoint: Checkpoint, texts: Sequence[str]) -> str | None:
    """A `tokenizer.json` that serves these texts; None if the model's is of another kind."""
    path = cache_dir() / "tokenizers" / f"{fingerprint(checkpoint.identity)}.sqlite"
    with closing(sqlite3.connect(build_once(path, partial(_index, checkpoint)))) as database:
        if not (found := database.execute("SELECT json FROM frame").fetchone()):
            return None
        rows = _spelled(database, (text.replace(" ", "▁") for text in texts))
    frame = json.loads(found[0])
    ranked = [(rank, t[:cut], t[cut:]) for t, _, merges in rows for rank, cut in json.loads(merges)]
    vocabulary = frame["model"]["vocab"] | {token: number for token, number, _ in rows}
    frame["model"] |= {"vocab": vocabulary, "merges": [pair for _, *pair in sorted(ranked)]}
    return json.dumps(frame)


def _spelled(database: sqlite3.Connection, texts: Iterable[str]) -> set[Row]:
    """The tokens that occur anywhere in the texts."""

    @cache
    def first_from(piece: str) -> Row | None:
        query = "SELECT * FROM tokens WHERE token >= ? ORDER BY token LIMIT 1"
        return database.execute(query, (piece,)).fetchone()

    rows = set()
    for text in texts:
        for start in range(len(text)):
            for end in range(start + 1, len(text) + 1):
                row = first_from(piece := text[start:end])
                if row is None or not row[0].startswith(piece):
                    break
                if row[0] == piece:
                    rows.add(row)
    return rows


def _index(checkpoint: Checkpoint, path: Path) -> None:
    """Store the tokens in order, and a frame: the tokenizer with only those that any text needs."""
    whole = checkpoint.settings("tokenizer.json")
    path.unlink(missing_ok=True)
    with closing(sqlite3.connect(path)) as database, database:
        database.executescript("PRAGMA journal_mode = OFF;" + _SCHEMA)
        if not _is_like_gemmas(whole):
            return
        model, merges = whole["model"], defaultdict(list)
        for rank, merge in enumerate(model["merges"]):
            left, right = merge.split(" ") if isinstance(merge, str) else merge
            merges[left + right].append([rank, len(left)])
        tokens = sorted(model["vocab"].items())
        rows = ((token, number, str(merges[token])) for token, number in tokens)
        database.executemany("INSERT INTO tokens VALUES (?, ?, ?)", rows)
        unknown = model.get("unk_token")
        always = {token: n for token, n in tokens if token.startswith("<0x") or token == unknown}
        always |= {added["content"]: added["id"] for added in whole.get("added_tokens", [])}
        frame = whole | {"model": model | {"vocab": always, "merges": []}}
        database.execute("INSERT INTO frame VALUES (?)", (json.dumps(frame),))


def _is_like_gemmas(tokenizer: dict[str, Any]) -> bool:
    """Whether it is BPE on the text as typed, but for a mark in place of each space."""
    model = tokenizer.get("model", {})
    return (
        model.get("type") == "BPE"
        and not (model.get("continuing_subword_prefix") or model.get("end_of_word_suffix"))
        and tokenizer.get("normalizer") == _SPACES_AS_MARKS
        and (tokenizer.get("pre_tokenizer") or {}).get("type", "Split") == "Split"
    )
