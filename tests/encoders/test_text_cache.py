import numpy as np
import pytest

from pointspeak.encoders.text_cache import TEXTS_A_STEP, TextCache
from pointspeak.errors import UsageError

pytestmark = pytest.mark.usefixtures("empty_cache")


class Lengths:
    def __init__(self, limit=np.inf):
        self.seen, self.limit = [], limit

    def __call__(self, texts):
        if len(self.seen) >= self.limit:
            raise KeyboardInterrupt
        self.seen += texts
        return np.array([[len(text), 1] for text in texts], np.float32)


def test_each_text_is_encoded_once_for_each_model():
    encode = Lengths()
    assert TextCache("one", encode)(["ccc", "a", "ccc"])[:, 0].tolist() == [3, 1, 3]
    assert TextCache("one", encode)(["a", "007", "7", "'); --"])[:, 0].tolist() == [1, 3, 1, 6]
    assert sorted(encode.seen) == ["'); --", "007", "7", "a", "ccc"]
    TextCache("other", encode)(["a"])
    assert encode.seen.count("a") == 2


def test_an_interrupted_run_keeps_its_work():
    texts = [str(number) for number in range(TEXTS_A_STEP + 10)]
    with pytest.raises(KeyboardInterrupt):
        TextCache("model", Lengths(limit=1))(texts)
    resumed = Lengths()
    assert TextCache("model", resumed)(texts)[:, 0].tolist() == [len(text) for text in texts]
    assert len(resumed.seen) == 10


@pytest.mark.parametrize("texts", [[], "chair", ["caf\udce9"]])
def test_what_is_not_a_list_of_texts_is_refused(texts):
    with pytest.raises(UsageError):
        TextCache("model", Lengths())(texts)
