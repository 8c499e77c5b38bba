import pytest

from pointspeak.datasets.classes import MODELNET40, SCANOBJECTNN
from pointspeak.prompts.comparative import comparative_prompts, questions
from pointspeak.prompts.writing import first_sentence

MODELNET10 = "bathtub bed chair desk dresser monitor Night_Stand sofa table toilet".split()  # noqa: SIM905


@pytest.mark.parametrize("labels", [MODELNET40, MODELNET10, SCANOBJECTNN])
def test_each_benchmark_class_has_its_name_and_two_descriptions_of_it(labels):
    for label, prompts in zip(labels, comparative_prompts(labels), strict=True):
        assert len(set(prompts)) == 3
        assert all(label.replace("_", " ").lower() in text.lower() for text in prompts)


def test_descriptions_belong_to_their_own_list_of_classes():
    assert comparative_prompts(MODELNET10)[0] != comparative_prompts(MODELNET40)[1]
    assert comparative_prompts(["chair", "hex_nut"]) == [["chair"], ["hex nut"]]


def test_both_questions_list_every_class():
    for question in questions("hex_nut", ["bolt", "hex_nut", "washer"]):
        assert "bolt, hex nut, washer" in question
        assert question.count("hex nut") == 2


@pytest.mark.parametrize(
    "reply",
    [
        "A bolt is 2.5 cm long.",
        '"A **bolt** is 2.5 cm long." It has a head.',
        "<think>Bolts. Hmm.</think>\n\nA bolt is\n2.5 cm long.\nHope that helps!",
    ],
)
def test_a_reply_is_cut_to_its_answer(reply):
    assert first_sentence(reply) == "A bolt is 2.5 cm long."
