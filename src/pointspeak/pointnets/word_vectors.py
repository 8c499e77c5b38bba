"""Sentences as the mean of their words' vectors, from a word2vec or GloVe file."""

import gzip
import re
import zlib
from collections.abc import Collection, Iterable, Iterator, Mapping
from pathlib import Path
from typing import IO

import numpy as np

from pointspeak.arrays import Floats
from pointspeak.errors import ModelError, UsageError

# The published word2vec vectors leave out these words.
_STOP_WORDS = frozenset({"a", "and", "of", "to"})
_LONGEST_WORD = 1000


def read_vectors(path: Path, texts: Iterable[str]) -> dict[str, Floats]:
    """The vectors that these texts may need. A lower-case entry wins over other spellings."""
    wanted = {form for text in texts for word in _words(text) for form in _forms(word)}
    found: dict[str, Floats] = {}
    try:
        with gzip.open(path) if path.suffix.lower() == ".gz" else path.open("rb") as file:
            read = _binary_entries if ".bin" in path.name.lower() else _text_entries
            for word, vector in read(file, wanted):  # type: ignore[arg-type]
                if word in wanted or word.lower() not in found:
                    found[word.lower()] = vector
        if found and not np.isfinite(np.stack(list(found.values()))).all():
            raise ValueError("a value is not finite")
    except (OSError, EOFError, ValueError, zlib.error) as error:
        raise ModelError(f"{path} is not a readable word2vec or GloVe file: {error}") from error
    return found


def mean_vector(text: str, vectors: Mapping[str, Floats], path: Path) -> Floats:
    known = []
    for word in _words(text):
        if forms := [form for form in _forms(word) if form in vectors]:
            known.append(vectors[forms[0]])
        elif word not in _STOP_WORDS:
            raise UsageError(f"{path} has no vector for {word!r}, in {text!r}")
    if not known:
        raise UsageError(f"{path} has no vector for any word of {text!r}")
    return np.mean(known, axis=0)


def _words(text: str) -> list[str]:
    return re.findall(r"[^\W_]+", text.lower())


def _forms(word: str) -> tuple[str, ...]:
    """A rare plural falls back on its singular."""
    return word, word.removesuffix("s"), word.removesuffix("es")


def _text_entries(file: IO[bytes], wanted: Collection[str]) -> Iterator[tuple[str, Floats]]:
    """Lines of a word and its numbers. word2vec's first line, of two counts, names no word."""
    for number, line in enumerate(file):
        if len(fields := line.split(maxsplit=2)) < 2 or (number == 0 and len(fields) == 2):
            continue
        word = fields[0].decode("utf-8" if number else "utf-8-sig", errors="replace")
        # GloVe has a few entries of several words.
        if word.lower() in wanted and re.fullmatch(rb"[-+]?\d*\.?\d+([eE][-+]?\d+)?", fields[1]):
            yield word, np.array(line.split()[1:], np.float32)


def _binary_entries(file: IO[bytes], wanted: Collection[str]) -> Iterator[tuple[str, Floats]]:
    """A line of two counts; then each word, a space, and its little-endian floats."""
    count, width = map(int, file.readline(100).split())
    longest, pending, start = _LONGEST_WORD + 4 * width, b"", 0
    for _ in range(count):
        if len(pending) - start < longest:
            pending, start = pending[start:] + file.read(max(2**20, longest)), 0
        space = pending.find(b" ", start)
        if space < 0 or space + 4 * width >= len(pending):
            raise ValueError(f"it ends before its {count} words do")
        word = pending[start:space].strip().decode(errors="replace")
        if word.lower() in wanted:
            yield word, np.frombuffer(pending, "<f4", width, space + 1).copy()
        start = space + 1 + 4 * width
