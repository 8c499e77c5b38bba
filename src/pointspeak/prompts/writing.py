"""Having a language model write the comparative descriptions of any list of labels."""

import re
from collections.abc import Sequence
from typing import Protocol

from pointspeak.errors import ModelError
from pointspeak.prompts.comparative import questions


class LanguageModel(Protocol):
    def answer(self, question: str) -> str: ...


def describe_label(model: LanguageModel, label: str, labels: Sequence[str]) -> list[str]:
    """The model's answers to the two questions, one sentence each."""
    answers = [first_sentence(model.answer(question)) for question in questions(label, labels)]
    if not any(answers):
        raise ModelError(f"the language model gave no answer about {label!r}; try another model")
    return list(dict.fromkeys(filter(None, answers)))


def first_sentence(reply: str) -> str:
    """Drop what chat models put around an answer: reasoning, emphasis, quotes and more text."""
    text = " ".join(reply.rpartition("</think>")[2].replace("*", "").split())
    return re.split(r"(?<=[.!?])[\"”]? (?=[A-Z])", text, maxsplit=1)[0].strip('"“” ')
