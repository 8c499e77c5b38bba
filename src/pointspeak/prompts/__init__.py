"""The texts that stand for a label."""
