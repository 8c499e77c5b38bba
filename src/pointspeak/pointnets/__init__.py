"""Trained point networks: their layers, their checkpoint file, and naming objects with one."""
