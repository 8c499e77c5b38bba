"""The optimiser's steps. An epoch depends only on the seed, its number and the state before it."""

import math
from collections.abc import Mapping

import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor

from pointspeak.arrays import Floats
from pointspeak.pointnets.checkpoint import Design
from pointspeak.pointnets.layers import fast_arithmetic
from pointspeak.pointnets.network import Network
from pointspeak.progress import track
from pointspeak.scenes.course import Course
from pointspeak.scenes.generator import augmented
from pointspeak.scenes.loss import choice_loss, contrastive_loss, imitation_loss
from pointspeak.scenes.settings import Settings

HALVING_EPOCHS = 20
WARM_UP = 0.05
# The weight of the teacher's loss, where the scenes' has 1.
IMITATION = 20.0
_MOMENTS = ("step", "exp_avg", "exp_avg_sq")


class Trainer:
    def __init__(self, course: Course, settings: Settings, design: Design, device: str) -> None:
        self.course, self.settings, self.device = course, settings, torch.device(device)
        self.steps = settings.steps or math.ceil(len(course.generator.clouds) / settings.batch_size)
        with torch.random.fork_rng(devices=[]):
            torch.default_generator.manual_seed(settings.seed)
            self.network = Network(design, course.texts.shape[1])
        self._texts = torch.tensor(course.texts, device=self.device)
        names = self._texts[: len(design.seen)]
        self.network.text_centre.copy_(names.mean(dim=0))
        self.network.text_spread.fill_(names.var(dim=0).sum().sqrt().clamp(min=1e-6))
        self.network.to(self.device)
        self.optimiser = torch.optim.Adam(self.network.parameters(), fused=True)
        self.rounded = True

    def epoch(self, number: int) -> float:
        """Run an epoch, counted from 0, and return its mean loss."""
        rng = np.random.default_rng([self.settings.seed, number])
        total = torch.zeros((), device=self.device)
        for step in track(range(self.steps), f"Epoch {number + 1} of {self.settings.epochs}"):
            self.optimiser.param_groups[0]["lr"] = self.learning_rate(number, step)
            total += self.step(rng)
        return total.item() / self.steps

    def learning_rate(self, epoch: int, step: int) -> float:
        highest = self.settings.learning_rate
        if self.settings.schedule == "halving":
            return highest / 2 ** (epoch // HALVING_EPOCHS)
        done = (epoch + (step + 0.5) / self.steps) / self.settings.epochs
        return highest * min(done / WARM_UP, (1 + math.cos(math.pi * done)) / 2)

    def step(self, rng: Generator) -> Tensor:
        course, count, points = self.course, self.settings.batch_size, self.settings.points
        clouds, plans = course.generator.draw(count, points, rng)
        sentences = torch.tensor(course.sentence_of[plans], dtype=torch.long, device=self.device)
        if lessons := course.lessons:
            taught = rng.integers(len(lessons.clouds), size=count)
            clouds = np.vstack([clouds, augmented(lessons.clouds, taught, points, rng).mT])
        learned = self.settings.text_head
        with fast_arithmetic(self.device, self.rounded):
            features = self.network.points(torch.tensor(clouds, device=self.device)).float()
            texts = self.network.encode_texts(self._texts[sentences] if learned else self._texts)
        loss = (contrastive_loss if learned else choice_loss)(features[:count], texts, sentences)
        if lessons:
            wanted = torch.tensor(lessons.features[taught], device=self.device)
            loss = loss + IMITATION * imitation_loss(features[count:], wanted)
        self.optimiser.zero_grad()
        loss.backward()
        self.optimiser.step()
        return loss.detach()

    def arrays(self, *, resumable: bool) -> dict[str, Floats]:
        states = self.optimiser.state_dict()["state"] if resumable else {}
        return self.network.arrays() | {
            f"optimiser.{number}.{moment}": state[moment].cpu().numpy()
            for number, state in states.items()
            for moment in _MOMENTS
        }

    def restore(self, arrays: Mapping[str, Floats]) -> None:
        self.network.load_arrays(arrays)
        saved = self.optimiser.state_dict()
        saved["state"] = {
            number: {name: torch.tensor(arrays[f"optimiser.{number}.{name}"]) for name in _MOMENTS}
            for number in saved["param_groups"][0]["params"]
        }
        self.optimiser.load_state_dict(saved)
