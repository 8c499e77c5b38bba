"""A few everyday objects, for the demo and the tests."""

import numpy as np

from pointspeak.generated.parts import (
    Part,
    box,
    curve,
    cushion,
    cylinder,
    joined,
    lathe,
    slab,
    tube,
)
from pointspeak.shape import Shape


def samples() -> dict[str, Shape]:
    """Meshes with Y up, by name."""
    makers = (_chair, _table, _sofa, _lamp, _mug, _bottle, _airplane, _ladder)
    names = (make.__name__.lstrip("_") for make in makers)
    return {name: make().shape(name) for name, make in zip(names, makers, strict=True)}


def _chair() -> Part:
    legs = box(0.05, 0.45, 0.05).moved(0.2, 0, 0.2).paired(0).paired(2)
    posts = box(0.05, 0.5, 0.05).moved(0.2, 0.45, -0.2).paired()
    slats = box(0.4, 0.08, 0.025).moved(0, 0.6, -0.2).repeated(3, y=0.135)
    return joined(legs, posts, slats, box(0.48, 0.04, 0.48).moved(y=0.45))


def _table() -> Part:
    legs = box(0.08, 0.7, 0.08).moved(0.68, 0, 0.36).paired(0).paired(2)
    return joined(legs, box(1.4, 0.08, 0.76).moved(y=0.62), box(1.6, 0.05, 0.95).moved(y=0.7))


def _sofa() -> Part:
    seats = cushion(0.6, 0.16, 0.68).moved(-0.6, 0.3, 0.08).repeated(3, x=0.6)
    backs = cushion(0.6, 0.45, 0.2).moved(-0.6, 0.42, -0.22).repeated(3, x=0.6)
    arms = cushion(0.22, 0.58, 0.85).moved(1, 0.06).paired()
    feet = cylinder(0.04, 0.08).moved(0.98, 0, 0.33).paired(0).paired(2)
    frame = joined(box(1.9, 0.24, 0.8).moved(y=0.07), box(1.9, 0.7, 0.12).moved(0, 0.07, -0.36))
    return joined(seats, backs, arms, feet, frame)


def _lamp() -> Part:
    stem = curve([(0.15, 0), (0.15, 0.03), (0.02, 0.05), (0.09, 0.2), (0.015, 0.33), (0.015, 0.6)])
    return joined(lathe(stem), lathe([(0.26, 0.46), (0.14, 0.78)]))


def _mug() -> Part:
    handle = curve([(0.38, 0.75, 0), (0.75, 0.8, 0), (0.75, 0.2, 0), (0.38, 0.2, 0)], 3)
    body = lathe([(0, 0), (0.38, 0), (0.4, 0.95), (0.36, 0.95), (0.34, 0.06), (0, 0.06)])
    return joined(body, tube(handle, 0.05))


def _bottle() -> Part:
    shoulder = curve([(0.13, 0.5), (0.13, 0.62), (0.045, 0.72), (0.045, 0.95)])
    return lathe([(0, 0), (0.13, 0), *shoulder, (0.055, 0.95), (0.055, 1), (0, 1)])


def _airplane() -> Part:
    hull = lathe(curve([(0, -1), (0.1, -0.5), (0.1, 0.6), (0.1, 0.9), (0, 1)])).turned(0, 90)
    wing = slab([(0, 0.35), (1, -0.2), (1, -0.32), (0, -0.1)], 0.025).turned(0, 90).paired()
    fin = slab([(0.6, 0), (0.88, 0.4), (1, 0.4), (0.92, 0)], 0.02).turned(1, 90)
    engines = cylinder(0.055, 0.22).turned(0, 90).moved(0.36, -0.07, 0.05).paired()
    return joined(hull, wing, wing.scaled(0.36, 1, 0.45).moved(z=-0.84), fin, engines)


def _ladder() -> Part:
    rungs = tube(np.array([(-0.22, 0.2, 0), (0.22, 0.2, 0)]), 0.02).repeated(7, y=0.26)
    return joined(box(0.04, 2, 0.08).moved(0.22).paired(), rungs).turned(0, -12)
