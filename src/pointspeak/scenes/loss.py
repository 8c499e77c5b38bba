"""The paper's contrastive loss, and the two losses of the default method."""

import torch
from torch import Tensor
from torch.nn import functional

TEMPERATURE = 0.07


def contrastive_loss(scenes: Tensor, texts: Tensor, sentences: Tensor) -> Tensor:
    """The mean over pairs of the sum of both directions' losses.

    Each of the `2n` features has its partner as the positive, and as negatives all features, of
    either kind, that belong to another sentence.

    Args:
        scenes: `(n, dim)` features.
        texts: `(n, dim)` features of their sentences.
        sentences: `(n,)` numbers, equal where the sentences are.
    """
    count = len(scenes)
    features = functional.normalize(torch.cat([scenes, texts]).float())
    partners = torch.arange(2 * count, device=scenes.device).roll(count)
    left_out = (sentences[:, None] == sentences).repeat(2, 2).scatter(1, partners[:, None], False)
    logits = (features @ features.T / TEMPERATURE).masked_fill(left_out, -torch.inf)
    return functional.cross_entropy(logits, partners, reduction="sum") / count


def choice_loss(scenes: Tensor, texts: Tensor, sentences: Tensor) -> Tensor:
    """The loss of picking each scene's sentence from all of them, whose features stay fixed.

    Unlike the paper's loss it does not push scenes of different sentences apart, so shapes that
    look alike stay near each other, as they are for the teacher.

    Args:
        scenes: `(n, dim)` features.
        texts: `(all sentences, dim)` features.
        sentences: `(n,)` rows of `texts`.
    """
    cosines = functional.normalize(scenes) @ functional.normalize(texts).T
    return functional.cross_entropy(cosines / TEMPERATURE, sentences)


def imitation_loss(features: Tensor, wanted: Tensor) -> Tensor:
    return 1 - functional.cosine_similarity(features, wanted).mean()
