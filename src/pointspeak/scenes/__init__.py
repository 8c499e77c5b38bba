"""Prompt-guided scene generation: training a point network on seen classes to name unseen ones."""
