"""PointBLIP's comparative prompts: how each class's shape differs from the other classes'.

The files in `descriptions/` are model-written answers to `questions` for three benchmarks.
"""

import json
from collections.abc import Sequence
from importlib.resources import files

from pointspeak.prompts.templates import spoken

# Shortest first: a description compares its class with the others on its own list.
BENCHMARKS = ("modelnet10", "scanobjectnn", "modelnet40")


def questions(label: str, labels: Sequence[str]) -> tuple[str, str]:
    """The two questions that the paper asks a language model about `label`."""
    listing = f"Here are some kinds of object: {', '.join(map(spoken, labels))}."
    name = spoken(label)
    return (
        f"{listing} In one short sentence, how does the shape of a {name} differ from the others?",
        f"{listing} In which respects does a {name} look different in shape from the others? "
        "Answer in one sentence.",
    )


def comparative_prompts(labels: Sequence[str]) -> list[list[str]]:
    """Each label's name, followed by its two descriptions if one benchmark has all the labels.

    Describing only some would favour them, since Max-Max takes a class's best prompt.
    """
    names = [spoken(label) for label in labels]
    for benchmark in BENCHMARKS:
        shipped = files("pointspeak.prompts") / "descriptions" / f"{benchmark}.json"
        answers = json.loads(shipped.read_bytes())
        if all(name.casefold() in answers for name in names):
            return [[name, *answers[name.casefold()]] for name in names]
    return [[name] for name in names]
