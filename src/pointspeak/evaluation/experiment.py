"""What an experiment is: which objects, which task and which method."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, Literal

from pointspeak.datasets import DatasetName, Split, Variation
from pointspeak.errors import UsageError
from pointspeak.evaluation.methods import Changes
from pointspeak.recipes import Recipe
from pointspeak.shape import Up
from pointspeak.storage import fingerprint


@dataclass(frozen=True, kw_only=True)
class Objects:
    """Which objects of a benchmark are used.

    Attributes:
        data: The folder that has the data set. Without it, the official files are downloaded.
        accept_terms: Confirm that you accept ScanObjectNN's terms of use, to download it.
        split: The objects for reporting results, or those for tuning.
        per_class: Use at most this many objects of each class.
        fraction: Use this share of each class, rounded up.
        seed: Decides subsets, examples, episodes, samples and poses.
    """

    data: Path | None = None
    accept_terms: bool = False
    split: Split = "report"
    per_class: int | None = None
    fraction: float = 1.0
    seed: int = 0


@dataclass(frozen=True, kw_only=True)
class Task:
    """What is asked of the method. With nothing set, it names objects from the labels alone.

    Attributes:
        shots: Give this many examples of each class, from the tuning split.
        ways: With --shots, run episodes of this many classes, with examples from the same split.
        queries: The objects to name for each class of an episode.
        names: With --shots, what the classes are called: nothing, their real names, or "A7".
        leave_out: Take this share of the classes off the label list, to measure `uncertain`.
        majority: Name folders in which this share of the objects are of one class.
        together: Let the objects inform each other.
        trials: How often to draw: 700 episodes, a folder for each class, or else 5 times.
    """

    shots: int | None = None
    ways: int | None = None
    queries: int = 15
    names: Literal["none", "real", "meaningless"] = "none"
    leave_out: float | None = None
    majority: float | None = None
    together: bool = False
    trials: int | None = None

    @property
    def protocol(self) -> Literal["episodes", "k-shot", "left-out", "majority", "zero-shot"]:
        if self.shots:
            return "episodes" if self.ways else "k-shot"
        return "left-out" if self.leave_out else "majority" if self.majority else "zero-shot"


@dataclass(frozen=True, kw_only=True)
class Experiment:
    """One row of the results.

    Attributes:
        up: The up axis that the method is told; without it, the objects' true one.
        descriptions: Sentences for the labels, in place of those that the recipe has.
    """

    dataset: DatasetName
    recipe: Recipe
    objects: Objects = Objects()
    variation: Variation = field(default_factory=Variation)
    task: Task = Task()
    changes: Changes = field(default_factory=Changes)
    up: Up | None = None
    descriptions: Mapping[str, Sequence[str]] = field(default_factory=dict)

    def __post_init__(self) -> None:
        task, objects = self.task, self.objects
        least = {"per_class": 1, "seed": 0, "shots": 1, "ways": 2, "queries": 1, "trials": 1}
        given = asdict(task) | asdict(objects) | asdict(self.variation)
        for name, bound in (least | {"points": 4}).items():
            if given[name] is not None and given[name] < bound:
                raise UsageError(f"--{name.replace('_', '-')} must be at least {bound}")
        for name in ("leave_out", "majority"):
            if given[name] is not None and not 0 < given[name] < 1:
                raise UsageError(f"--{name.replace('_', '-')} must be between 0 and 1")
        if not 0 < objects.fraction <= 1:
            raise UsageError("--fraction must be above 0 and at most 1")
        if sum(map(bool, (task.shots, task.leave_out, task.majority))) > 1:
            raise UsageError("give only one of --shots, --leave-out and --majority")
        if not task.shots and (task.ways or task.names != "none"):
            raise UsageError("--ways and --names need --shots")

    def setup(self) -> dict[str, Any]:
        """All that tells this experiment from another, less what has its usual value."""
        parts = (self.objects, self.variation, self.task)
        unusual = {
            name: value
            for part in parts
            for name, value in asdict(part).items()
            if value != getattr(type(part), name) and name not in ("data", "accept_terms")
        }
        if self.up:
            unusual["up"] = self.up
        if described := sorted((k, list(v)) for k, v in self.descriptions.items() if v):
            unusual["descriptions"] = fingerprint(described)
        return {
            "dataset": self.dataset,
            "protocol": self.task.protocol,
            "recipe": self.recipe.name,
            "model": self.recipe.model,
            **self.changes.differences(self.recipe),
            **unusual,
        }
