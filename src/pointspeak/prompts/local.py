"""A language model that runs in this process, through transformers."""

from pointspeak.errors import ModelError
from pointspeak.timeouts import limit_hub_timeouts

MAX_ANSWER_TOKENS = 60


class LocalModel:
    """A chat, plain causal or encoder-decoder model, by hub name or folder. Decodes greedily."""

    def __init__(self, name: str) -> None:
        import torch
        import transformers

        self.name = name
        limit_hub_timeouts()
        try:
            config = transformers.AutoConfig.from_pretrained(name, trust_remote_code=False)
            kind = (
                transformers.AutoModelForSeq2SeqLM
                if config.is_encoder_decoder
                else transformers.AutoModelForCausalLM
            )
            device = torch.accelerator.current_accelerator(check_available=True)
            model = kind.from_pretrained(
                name, trust_remote_code=False, dtype="auto" if device else torch.float32
            )
            self._model = model.to(device or "cpu")
            self._tokenizer = transformers.AutoTokenizer.from_pretrained(
                name, trust_remote_code=False
            )
        except (OSError, ValueError) as error:
            cause = str(error).partition("\n")[0]
            raise ModelError(
                f"cannot load the language model {name!r}; check its name and the network: {cause}"
            ) from error

    def answer(self, question: str) -> str:
        if self._tokenizer.chat_template:
            inputs = self._tokenizer.apply_chat_template(
                [{"role": "user", "content": question}],
                add_generation_prompt=True,
                return_tensors="pt",
                return_dict=True,
            )
        else:
            inputs = self._tokenizer(f"{question}\nAnswer:", return_tensors="pt")
        config, asked = self._model.config, inputs["input_ids"].shape[1]
        if asked + MAX_ANSWER_TOKENS > getattr(config, "max_position_embeddings", float("inf")):
            raise ModelError(
                f"the list of labels makes a question of {asked} tokens, too long for "
                f"{self.name}; use fewer labels or a model with a longer context"
            )
        [tokens] = self._model.generate(
            **inputs.to(self._model.device), max_new_tokens=MAX_ANSWER_TOKENS, do_sample=False
        )
        answer = tokens if config.is_encoder_decoder else tokens[asked:]
        return str(self._tokenizer.decode(answer, skip_special_tokens=True))
