"""Measuring a recipe on a benchmark, with the pipeline and scoring that `classify` uses."""

from pointspeak.evaluation.experiment import Experiment, Objects, Task
from pointspeak.evaluation.methods import Changes
from pointspeak.evaluation.runner import Outcome, run

__all__ = ["Changes", "Experiment", "Objects", "Outcome", "Task", "run"]
