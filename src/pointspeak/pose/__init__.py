"""Finds how an object stands: its up direction, its heading and its mirror planes."""
