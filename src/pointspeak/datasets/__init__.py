"""Labelled benchmarks, and the variations of them that test robustness."""

from pointspeak.datasets.catalog import DatasetName, open_dataset
from pointspeak.datasets.dataset import Dataset, Item, Split
from pointspeak.datasets.variations import Pose, Variation

__all__ = ["Dataset", "DatasetName", "Item", "Pose", "Split", "Variation", "open_dataset"]
