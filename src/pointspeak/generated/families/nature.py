"""Trees, plants, stones and food."""

import numpy as np

from pointspeak.arrays import Doubles
from pointspeak.generated.families.fittings import leaf, scattered
from pointspeak.generated.maker import Maker
from pointspeak.generated.parts import NOTHING, Part, arc, curve, cushion, cylinder, lathe, sheet


def _foliage(m: Maker, centres: Doubles, radius: float) -> Part:
    """Clumps, or loose leaves, around `(k, 3)` points."""
    if m.chance(0.5):
        clump = m.lumpy(cushion(2, 1.6, 2, 1, min(m.sides, 12)).moved(y=-0.8), 0.16, 2.5)
        return scattered(m, clump.sized(radius * 1.2), centres)
    count = m.count(400, 2200)
    middles = centres[m.rng.integers(len(centres), size=count)] + m.rng.normal(
        0, radius / 2, (count, 3)
    ).clip(-radius * 0.8, radius * 0.8)
    corners = middles[:, None] + m.rng.normal(0, radius * m.span(0.1, 0.22), (count, 3, 3))
    return Part(corners.reshape(-1, 3), np.arange(count * 3, dtype=np.int32).reshape(-1, 3))


def tree(m: Maker) -> Part:
    h, r, lean = m.span(0.5, 1.4), m.size(0.03, 0.1), m.span(-0.1, 0.1)
    match m.count(0, 6):
        case 0 | 1:
            tiers, w = m.count(3, 8), m.span(0.4, 0.8)
            body = cylinder(r, 2, r / 4, 8)
            for tier in range(tiers):
                size = w * (1 - tier / (tiers + 0.5))
                skirt = (
                    cylinder(size, 3 / tiers, 0.02, m.sides)
                    if tiers < 6
                    else leaf(m, size * 1.2, size * 0.45, 0.1, 0.6).ringed(9).moved(y=0.25)
                )
                body += skirt.turned(1, tier * 25).moved(y=h / 3 + 1.7 * tier / tiers)
            return m.lumpy(body, 0.015, 8)
        case 2:
            crown = _rosette(m, 0.9, m.span(0.12, 0.25), 0.9).moved(lean * 3, h + 1)
            return (
                m.limb([(0, 0, 0, 0.08), (0, h / 2 + 0.5, 0, 0.05), (lean * 3, h + 1, 0, 0.045)])
                + crown
            )
    body = m.limb(
        [(0, 0, 0, r * 1.6), (0, h * 0.15, 0, r), (lean, h, 0, r * 0.85), (0, h + 0.6, 0, r / 4)]
    )
    w, tall = m.span(0.25, 0.7), m.span(0.5, 1.2)
    tips = m.rng.uniform((-w, h + 0.05, -w), (w, h + tall, w), (m.count(5, 11), 3))
    bare = m.chance(0.15)
    for x, y, z in tips:
        fork = (x * 0.6, (h + y) / 2 - 0.1, z * 0.6)
        body += m.limb(
            [(lean, h * m.span(0.7, 1), 0, r * 0.55), (*fork, r * 0.35), (x, y, z, r / 8)], 0
        )
        if bare:
            body += m.rod(fork, np.add((x, y, z), m.rng.normal(0, 0.2, 3)), r / 4, r / 10, 4)
    return (
        body
        if bare
        else body + _foliage(m, np.vstack([tips, (0, h + tall * 0.8, 0)]), m.span(0.28, 0.42))
    )


def _rosette(m: Maker, length: float, breadth: float, droop: float) -> Part:
    leaves = NOTHING
    for rise in (0.6, 1.3, 2.8):
        blade = leaf(m, length, breadth, rise, droop * m.span(0.6, 1.3))
        leaves += scattered(m, blade, np.zeros((m.count(3, 8), 3)), 0.7)
    return leaves


def plant(m: Maker) -> Part:
    """Leaves, shrubs, flowers and cacti, often in a pot."""
    h = m.span(0.5, 1.3)
    match m.count(0, 5):
        case 0 | 1:
            growth = _rosette(m, h, m.size(0.04, 0.3), m.span(0.2, 1.4))
        case 2:
            centres = m.rng.uniform((-0.25, 0.2, -0.25), (0.25, h * 0.7, 0.25), (9, 3))
            growth = _foliage(m, centres, 0.24) + m.drum(0.02, h / 2)
        case 3:
            bloom = leaf(m, 0.18, 0.1, m.span(0.2, 2), 0.2).ringed(m.count(5, 10)) + m.bead(0.04)
            stalk = m.pipe([(0, 0, 0), (0, h * 0.6, 0.02), (0, h, 0.22)], 0.01) + bloom.turned(
                0, 35
            ).moved(0, h, 0.22)
            stalk += leaf(m, 0.3, 0.1, 1, 0.7).moved(y=h / 3).ringed(2)
            growth = scattered(m, stalk, np.zeros((m.count(1, 6), 3)))
        case 4:
            arm = m.limb(
                [
                    (0, 0, 0, 0.06),
                    (0.3, 0, 0, 0.07),
                    (0.28, h * 0.4, 0, 0.07),
                    (0.28, h * 0.45, 0, 0.02),
                ]
            )
            growth = (
                m.spin([(0.1, 0), (0.12, h * 0.9), (0.02, h)], smooth=True)
                + arm.moved(y=h * 0.3)
                + arm.scaled(-1).moved(y=h * 0.45)
            )
        case _:
            count = m.count(8, 24)
            blade = leaf(m, m.span(0.3, 0.5), m.span(0.1, 0.25), 0.8, 0.8)
            growth = m.drum(0.015, h) + scattered(
                m, blade, np.linspace(0.2, 1, count)[:, None] * (0, h, 0)
            )
    r, deep = m.span(0.14, 0.3), m.span(0.22, 0.55)
    square = m.pick(1, 1, 0.2)
    pot = m.hollow(
        [(r * m.span(0.55, 1), -deep), (r * m.span(0.85, 1.25), -deep / 2), (r, 0.04)], 0.02, square
    )
    return growth + m.maybe(0.7, pot + m.spin([(r * 0.9, -0.02), (r * 0.9, 0)], square=square))


def lump(m: Maker) -> Part:
    """Stones, logs, bones, shells and long fruit."""
    match m.count(0, 6):
        case 0:
            return m.lumpy(
                m.limb([(0, 0, z, 0.2) for z in np.linspace(0, m.span(1, 2), 6)])
                + m.rod((0, 0, 0.5), (0.25, 0.35, 0.7), 0.08),
                0.02,
                4,
            )
        case 1:
            bend, r = m.span(0, 0.5), m.span(0.08, 0.2)
            return m.limb(
                [
                    (0, bend, -0.6, 0.02),
                    (0, bend / 2, -0.5, r),
                    (0, -bend / 3, 0, r * m.span(0.7, 1.2)),
                    (0, bend / 2, 0.5, r * m.span(0.3, 1)),
                    (0, bend, 0.6, 0.02),
                ],
                2,
            )
        case 2:
            ends = m.ball(0.2, 0.2, 0.24, 0.07, 0, 0.55).cornered()
            return m.lumpy(
                ends + m.limb([(0, 0, -0.55, 0.1), (0, 0, 0, 0.04), (0, 0, 0.55, 0.1)]), 0.02, 4
            )
        case 3:
            size = np.exp(np.linspace(-2.5, 0, 36))
            x, z = arc(0, 1200, 36).T * size * 0.6
            return m.limb(np.array([x, -size * m.span(0, 2), z, size * 0.5]).T, 0)
    stone = cushion(1, m.span(0.4, 1), m.span(0.6, 1.4), m.pick(1, 0.7, 0.5), m.pick(8, 12, 32, 40))
    return m.lumpy(stone, m.span(0.04, 0.13), m.span(2, 5))


def growth(m: Maker) -> Part:
    """Fruit, mushrooms, cakes and hills."""
    match m.count(0, 5):
        case 0 | 1:
            h, neck = m.span(1.3, 2.6), m.pick(1, 1, 0.45)
            skin = lathe(
                curve(
                    [
                        (0, 0.12),
                        (0.5, -0.08),
                        (1.15, h * 0.35),
                        (neck, h * 0.75),
                        (neck / 2, h * 1.03),
                        (0, h * 0.9),
                    ]
                ),
                40,
            )
            x, _, z = skin.points.T
            ribs = 1 + m.pick(0, 0.1) * abs(np.sin(np.arctan2(x, z) * 5))[:, None] * (1, 0, 1)
            stalk = m.pipe(
                [(0, h * 0.85, 0), (0, h + 0.2, 0), (0.15, h + 0.35, 0)], m.span(0.04, 0.12)
            )
            return (
                m.lumpy(Part(skin.points * ribs, skin.faces), 0.03, 1.2)
                + stalk
                + m.maybe(0.3, leaf(m, 0.8, 0.4, 0.8, 0.5).moved(y=h))
            )
        case 2:
            h = m.span(0.8, 2)
            cap = m.spin(
                [(0.2, h), (1.1, h - 0.15), (0.8, h + m.span(0.2, 0.6)), (0.02, h + 0.65)],
                smooth=True,
            )
            one = m.lumpy(cap + m.spin([(0.3, 0), (0.2, h / 2), (0.2, h)]), 0.04, 1.5)
            return one + m.maybe(0.3, one.sized(0.55).turned(2, -15).moved(0.8))
        case 3:
            cake, tiers = m.drum(1.25, 0.04), m.count(1, 3)
            for tier in range(tiers):
                r = 1 - tier * 0.27
                cake += (m.drum(r, 0.6) + m.ring(r - 0.03, 0.06).moved(y=0.6)).moved(y=tier * 0.6)
            return cake + m.box(0.04, 0.35, 0.04, 0.3, tiers * 0.6).ringed(m.count(1, 7))
    x, z = np.meshgrid(*[np.linspace(-1, 1, m.sides + 8)] * 2)
    hill = np.exp(-(x * x + z * z) * m.span(2, 6)) * m.span(0.3, 1)
    return m.lumpy(sheet(np.stack([x, hill, z], axis=-1)), 0.05, 3)
