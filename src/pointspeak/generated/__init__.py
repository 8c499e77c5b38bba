"""Shapes that the project makes itself: demo samples and training material."""
