"""The encoder for CLIP and SigLIP checkpoints."""

from collections.abc import Callable, Iterable, Sequence

from pointspeak.arrays import Floats, Pixels, unit
from pointspeak.encoders.architecture import Tower, read_tower
from pointspeak.encoders.base import VERSION
from pointspeak.encoders.checkpoint import Checkpoint
from pointspeak.encoders.image_tokens import ImageTokenizer
from pointspeak.encoders.lazy import lazy
from pointspeak.encoders.options import Options
from pointspeak.encoders.preprocessing import check_images
from pointspeak.encoders.shortcuts import find_registers
from pointspeak.encoders.text_cache import TextCache
from pointspeak.encoders.text_tokens import TextTokenizer
from pointspeak.encoders.tokens import Tokens

type LoadTower = Callable[[Tower, Options], Callable[[Iterable[Tokens]], Floats]]


def load_tower(tower: Tower, options: Options) -> Callable[[Iterable[Tokens]], Floats]:
    if options.device == "cpu":
        from pointspeak.encoders.cpu import CpuTower

        return CpuTower(tower, options)
    from pointspeak.encoders.gpu import GpuTower

    return GpuTower(tower, options)


class TwoTowerEncoder:
    """An `Encoder`. Each tower is loaded when it is first needed."""

    def __init__(
        self, checkpoint: Checkpoint, options: Options, load: LoadTower = load_tower
    ) -> None:
        vision, text = read_tower(checkpoint, "vision"), read_tower(checkpoint, "text")
        text_key = f"{checkpoint.identity} v{VERSION} {options.precision}"
        self.key = text_key + " merged" * options.merge_blank + " regions" * options.regions
        self.device = options.device

        def make_image_tokenizer() -> ImageTokenizer:
            registers = find_registers(vision) if options.merge_blank else None
            return ImageTokenizer(vision, registers=registers, regions=options.regions)

        self._image_tokenizer = lazy(make_image_tokenizer)
        self._text_tokenizer = lazy(lambda: TextTokenizer(text))
        self._vision = lazy(lambda: load(vision, options))
        self._text = lazy(lambda: load(text, options))
        self._text_cache = TextCache(text_key, self._encode_new_texts)

    def preload(self) -> None:
        # Runtimes arrange the weights for the device during their first run.
        self._vision()([self._image_tokenizer().least()])

    def encode_images(self, images: Pixels) -> Floats:
        check_images(images)
        tokens = map(self._image_tokenizer(), images)
        features = self._vision()(tokens)
        return unit(features.reshape(len(images), -1, features.shape[1]))

    def encode_texts(self, texts: Sequence[str]) -> Floats:
        return self._text_cache(texts)

    def _encode_new_texts(self, texts: Sequence[str]) -> Floats:
        tokens = self._text_tokenizer()(texts)
        return unit(self._text()(tokens))
