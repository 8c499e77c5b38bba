"""Tiny random checkpoints, and transformers' own features for them to be compared with."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pytest

WORDS = ["<pad>", "<unk>", "a", "chair", "table", "tall", "red", "<start>", "<end>"]
TEXT_LENGTH = 8
LAYERS = {"hidden_size": 32, "intermediate_size": 64, "num_attention_heads": 2}


@dataclass
class Reference:
    folder: Path
    model: Any
    processor: Any
    tokenizer: Any

    def pixels(self, images):
        return self.processor(images=list(images), return_tensors="pt")["pixel_values"]

    def images(self, images):
        return self._unit(self.model.get_image_features(pixel_values=self.pixels(images)))

    def texts(self, texts):
        length = self.model.config.text_config.max_position_embeddings
        lowered = [text.lower() for text in texts]
        ids = self.tokenizer(
            lowered, padding="max_length", max_length=length, truncation=True, return_tensors="pt"
        )["input_ids"]
        return self._unit(self.model.get_text_features(input_ids=ids))

    @staticmethod
    def _unit(output):
        features = output.pooler_output.detach().numpy()
        return features / np.linalg.norm(features, axis=-1, keepdims=True)


def save_tiny(folder, model_class, config, processor, template):
    import torch
    from tokenizers import Tokenizer, models, pre_tokenizers, processors
    from transformers import PreTrainedTokenizerFast

    torch.manual_seed(0)
    model = model_class(config).eval().requires_grad_(False)
    # transformers starts biases at zero and gains at one, which would hide their being misplaced.
    for weight in model.parameters():
        weight += 0.1 * torch.randn_like(weight)
    words = Tokenizer(models.WordLevel({word: i for i, word in enumerate(WORDS)}, "<unk>"))
    words.pre_tokenizer = pre_tokenizers.Whitespace()
    special = [(word, WORDS.index(word)) for word in ("<start>", "<end>")]
    words.post_processor = processors.TemplateProcessing(template, special_tokens=special)
    tokenizer = PreTrainedTokenizerFast(tokenizer_object=words, pad_token="<pad>")
    for part in (model, processor, tokenizer):
        part.save_pretrained(folder)
    return Reference(folder, model, processor, tokenizer)


def two_towers(image_size):
    text = {"vocab_size": len(WORDS), "max_position_embeddings": TEXT_LENGTH}
    text |= {"pad_token_id": 0, "bos_token_id": 7, "eos_token_id": 8, "num_hidden_layers": 2}
    vision = {"image_size": image_size, "patch_size": 8, "num_hidden_layers": 3}
    return {"text_config": LAYERS | text, "vision_config": LAYERS | vision}


@pytest.fixture(scope="session")
def siglip(tmp_path_factory):
    from transformers import SiglipConfig, SiglipImageProcessorPil, SiglipModel

    processor = SiglipImageProcessorPil(size={"height": 32, "width": 32})
    config = SiglipConfig(**two_towers(32))
    return save_tiny(tmp_path_factory.mktemp("siglip"), SiglipModel, config, processor, "$A <end>")


@pytest.fixture(scope="session")
def clip(tmp_path_factory):
    from transformers import CLIPConfig, CLIPImageProcessorPil, CLIPModel

    processor = CLIPImageProcessorPil(size={"shortest_edge": 28}, crop_size=24)
    config = CLIPConfig(**two_towers(24), projection_dim=12)
    folder = tmp_path_factory.mktemp("clip")
    return save_tiny(folder, CLIPModel, config, processor, "<start> $A <end>")


@pytest.fixture(scope="session")
def blip2(tmp_path_factory):
    from transformers import Blip2Config, Blip2ForImageTextRetrieval, BlipImageProcessorPil

    qformer = {"vocab_size": len(WORDS), "use_qformer_text_input": True, "num_hidden_layers": 2}
    config = Blip2Config(
        vision_config=two_towers(32)["vision_config"],
        qformer_config=LAYERS | qformer,
        image_text_hidden_size=16,
        image_token_index=len(WORDS),
    )
    processor = BlipImageProcessorPil(size={"height": 32, "width": 32})
    folder = tmp_path_factory.mktemp("blip2")
    return save_tiny(folder, Blip2ForImageTextRetrieval, config, processor, "<start> $A <end>")


@pytest.fixture(scope="session")
def default_reference():
    from transformers import AutoModel, AutoTokenizer, SiglipImageProcessorPil

    from pointspeak.encoders import DEFAULT_MODEL
    from pointspeak.encoders.checkpoint import find_checkpoint

    folder = find_checkpoint(DEFAULT_MODEL).folder
    parts = (AutoModel, SiglipImageProcessorPil, AutoTokenizer)
    model, processor, tokenizer = (part.from_pretrained(folder) for part in parts)
    return Reference(folder, model.requires_grad_(False), processor, tokenizer)


@pytest.fixture
def empty_cache(tmp_path, monkeypatch):
    from pointspeak.encoders import _shared_encoder

    monkeypatch.setenv("POINTSPEAK_CACHE", str(tmp_path / "cache"))
    _shared_encoder.cache_clear()
    return tmp_path / "cache"


@pytest.fixture
def noise():
    def make(count, height=32, width=32):
        return np.random.default_rng(0).integers(0, 255, (count, height, width, 3), np.uint8)

    return make
