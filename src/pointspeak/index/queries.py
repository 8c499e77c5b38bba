"""Words and photos as unit vectors, to compare with objects' pooled features."""

import re

from pointspeak.arrays import Floats, unit
from pointspeak.encoders.base import Encoder
from pointspeak.errors import UsageError
from pointspeak.pictures import Photo, read_photo
from pointspeak.prompts.templates import fill_templates, spoken

# The templates bring their own.
_ARTICLE = re.compile(r"^(an?|the) ", re.IGNORECASE)


def words_query(encoder: Encoder, words: str) -> Floats:
    if not spoken(words):
        raise UsageError("there are no words to search for")
    return unit(encoder.encode_texts(fill_templates(_ARTICLE.sub("", spoken(words)))).mean(axis=0))


def photo_query(encoder: Encoder, photo: Photo, name: str | None = None) -> Floats:
    return unit(encoder.encode_images(read_photo(photo, name)[None]).mean(axis=(0, 1)))
