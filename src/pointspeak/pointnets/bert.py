"""The paper's text features: the mean over a sentence of BERT's second-to-last layer."""

from collections.abc import Sequence

import torch
from transformers import AutoTokenizer, BertModel
from transformers.utils import logging

from pointspeak.arrays import Floats
from pointspeak.errors import ModelError
from pointspeak.pointnets.layers import fast_arithmetic
from pointspeak.timeouts import limit_hub_timeouts


class Bert:
    def __init__(self, name: str) -> None:
        limit_hub_timeouts()
        verbosity = logging.get_verbosity()
        logging.set_verbosity_error()  # It would list the weights of the heads, which go unused.
        try:
            self._tokenizer = AutoTokenizer.from_pretrained(name)
            model = BertModel.from_pretrained(name, add_pooling_layer=False, use_safetensors=True)
        except Exception as error:  # The hub client lets its HTTP library's own errors through.
            cause = str(error).strip().partition("\n")[0]
            raise ModelError(f"Could not load the text model {name}: {cause}") from error
        finally:
            logging.set_verbosity(verbosity)
        del model.encoder.layer[-1]
        self._model = model.eval()

    @torch.no_grad()
    def __call__(self, texts: Sequence[str]) -> Floats:
        tokens = self._tokenizer(list(texts), padding=True, truncation=True, return_tensors="pt")
        with fast_arithmetic(torch.device("cpu")):
            states = self._model(**tokens).last_hidden_state.float()
        real = tokens["attention_mask"][:, :, None]
        return ((states * real).sum(dim=1) / real.sum(dim=1)).numpy()
