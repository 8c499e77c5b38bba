"""Shapes to features."""
