"""Changes that suit any object: uneven proportions, a taper or bend, and small surface details."""

import numpy as np

from pointspeak.generated.maker import Maker
from pointspeak.generated.parts import Part, joined


def reshaped(m: Maker, part: Part) -> Part:
    width = m.size(0.87, 1.15)
    # Half keep their plan, so that round things stay round.
    points = part.points * (width, m.size(0.87, 1.15), m.pick(width, m.size(0.87, 1.15)))
    if m.chance(0.25):
        # Stretch the lower half against the upper: longer legs, a lower back.
        y = points[:, 1]
        low, high = y.min(), y.max()
        points[:, 1] = np.interp(
            y, [low, (low + high) / 2, high], [low, low + (high - low) * m.span(0.43, 0.57), high]
        )
    if m.chance(0.12):
        y = points[:, 1:2]
        level = (y - y.min()) / np.ptp(y)
        if m.chance(0.6):
            points = points * (1 + level * m.span(-0.25, 0.15) * np.array([1, 0, 1]))
        else:
            points = points + level**2 * np.ptp(y) * (0, 0, m.span(-0.08, 0.08))
    return Part(points, part.faces)


def laden(m: Maker, part: Part, things: list[Part]) -> Part:
    """Stand things on a part's widest high level face, as on a desk or a cupboard."""
    a, b, c = corners = part.points[part.faces.T]
    level = np.ptp(corners[..., 1], axis=0) < 1e-6
    areas = abs(np.cross(b - a, c - a)[:, 1]) * level
    face = np.where(areas > 0.7 * areas.max(), a[:, 1], -np.inf).argmax()
    low, high = corners[:, face].min(axis=0), corners[:, face].max(axis=0)
    for thing in things:
        size = areas[face] ** 0.5 * m.span(0.2, 0.5) / np.ptp(thing.points, axis=0).max()
        centred = thing.points - thing.points.mean(axis=0)
        centred[:, 1] -= centred[:, 1].min()
        part += Part(centred * size + low + (high - low) * m.rng.uniform(0.2, 0.8, 3), thing.faces)
    return part


def detailed(m: Maker, part: Part) -> Part:
    """Stick plates, trims, vents and knobs on some of the largest flat faces."""
    a, b, c = part.points[part.faces.T]
    normals = np.cross(b - a, c - a)
    areas = np.einsum("ij,ij->i", normals, normals) ** 0.5
    details = []
    for face in np.argsort(areas)[-24:][m.rng.permutation(min(24, len(areas)))[: m.count(1, 5)]]:
        corners = np.array([a[face], b[face], c[face]])
        sides = corners[[1, 2, 0]] - corners[[2, 0, 1]]
        lengths = np.linalg.norm(sides, axis=1)
        # The triangle's inscribed circle keeps the detail on its face.
        radius, centre = areas[face] / lengths.sum(), lengths @ corners / lengths.sum()
        if radius < 1e-6:
            continue
        along, normal = sides[lengths.argmin()] / lengths.min(), normals[face] / areas[face]
        basis = np.array([along, np.cross(normal, along), normal]) * radius
        detail = _detail(m)
        details.append(Part(detail.points @ basis + centre, detail.faces))
    return joined(part, *details)


def _detail(m: Maker) -> Part:
    """Within the unit circle, and on both sides of z = 0: a face has no outside."""
    w, h, d = m.span(0.5, 1.4), m.span(0.3, 1.4), m.size(0.05, 0.2)
    match m.count(0, 3):
        case 0:
            return m.frame(w, h, 0.07, d).moved(y=-h / 2)
        case 1:
            return m.box(w, h / 16, d).spread(m.count(3, 8), y=h)
        case 2:
            return m.disc(0.13, d * 2, 0, 0, -d).spread(m.count(1, 3), x=w)
    return m.box(w, h, d, 0, -h / 2)
