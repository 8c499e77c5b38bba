"""Pieces that many families share: legs, railings, handles, wheels, taps, blades."""

import numpy as np

from pointspeak.arrays import Doubles
from pointspeak.generated.maker import Maker
from pointspeak.generated.parts import NOTHING, Part, box, curve, lathe, loft, sheet


def spindle(m: Maker, radius: float, h: float) -> Part:
    """A column turned on a lathe."""
    heights = np.sort(m.rng.random(m.count(3, 7)))
    swell = [(m.span(0.35, 1.2), y) for y in heights]
    return lathe(
        curve([(0, 0), (0.7, 0), *swell, (1, 1), (0, 1)], 1) * (radius, h), min(m.sides, 14)
    )


def legs(m: Maker, w: float, h: float, d: float, bar: float) -> Part:
    x, z = (w - bar) / 2, (d - bar) / 2
    splay, low = m.pick(1, m.span(1, 1.25)), h * m.span(0.15, 0.45)
    match m.count(0, 8):
        case 0:
            return m.box(bar * 0.7, h, d, x).paired() + m.maybe(
                0.5, m.box(w, h / 3, bar / 2, 0, low)
            )
        case 1:
            return m.frame(d, h, bar * 0.7, bar).turned(1, 90).moved(x).paired()
        case 2:
            cross = m.bar((x, 0, z), (x, h, -z), bar * 0.8).cornered()
            return cross + m.rod((-x, h / 2, 0), (x, h / 2, 0), bar / 3)
        case 3:
            leg = spindle(m, bar * 0.8, h).moved(x, 0, z)
        case 4:
            knee = (x + bar, h * 0.75, z + bar, bar * 0.7)
            toe = (x + bar / 2, 0, z + bar / 2, bar * 0.4)
            leg = m.limb(
                [(x, h, z, bar * 0.6), knee, (x - bar / 2, low, z - bar / 2, bar / 4), toe]
            )
        case 5 | 6:
            leg = m.rod((x * splay, 0, z * splay), (x, h, z), bar * m.span(0.25, 0.5), bar / 2)
        case _:
            leg = m.box(bar, h, bar, x, 0, z)
    if m.chance(0.35):
        leg += m.box(bar / 2, bar / 2, z, x, low, z / 2)
        leg += m.box(x, bar / 2, bar / 2, x / 2, low, m.pick(0, z))
    return leg.cornered() + m.maybe(0.45, m.tray(2 * x, h / 7, 2 * z, bar / 3).moved(y=h * 6 / 7))


def pedestal(m: Maker, reach: float, h: float, pole: float) -> Part:
    """One column on a plate, a flared foot, a tripod or a star of castors."""
    column = spindle(m, pole * 1.7, h) if m.chance(0.25) else m.drum(pole, h)
    match m.count(0, 4):
        case 0:
            return m.spin([(reach, 0), (reach, 0.02 * h), (pole, 0.08 * h), (pole, h)], smooth=True)
        case 1:
            return column + m.pick(
                m.drum(reach, reach / 8), m.block(reach * 1.6, reach / 8, reach * 1.6)
            )
        case 2:
            rise = min(h / 2, reach)
            foot = m.pipe([(0, 0, 0), (0, 0, reach * 0.5), (0, -rise, reach)], pole * 0.6)
            return column.scaled(y=1 - rise * 0.8 / h).moved(y=rise * 0.8) + foot.moved(
                y=rise
            ).ringed(m.count(3, 4))
    return castors(m, reach, h, pole)


def castors(m: Maker, reach: float, h: float, pole: float) -> Part:
    wheel = reach / 10
    foot = m.bar((0, 3.5 * wheel, 0), (0, 2.4 * wheel, reach), wheel) + m.bead(
        wheel, 0, wheel, reach
    )
    return foot.ringed(m.pick(4, 5, 5)) + m.drum(pole, h - 3 * wheel, 0, 3 * wheel)


def railing(m: Maker, w: float, h: float, bar: float, most: int = 7) -> Part:
    """Two posts and a top rail, filled with slats, rungs, a cross or a panel."""
    posts = m.box(bar, h, bar, (w - bar) / 2).paired()
    posts += m.box(w, bar * 1.5, bar * 0.8, 0, h - bar * m.pick(1.5, 1.5, 2.5))
    sill, count = m.box(w, bar, bar * 0.7, 0, h * 0.1), m.count(max(2, most // 2), most)
    match m.count(0, 5):
        case 0:
            rung = m.box(w, h * m.span(0.05, 0.15), bar / 2, 0, h * 0.45)
            return posts + rung.spread(m.count(1, 4), y=h * 0.8)
        case 1:
            return (
                posts + sill + m.bar((-w / 2, h * 0.1, 0), (w / 2, h - bar, 0), bar * 0.6).paired()
            )
        case 2:
            return posts + m.box(w, h * 0.6, bar / 2, 0, h * m.span(0.1, 0.35))
        case 3:
            slat = m.rod((0, h * 0.1, 0), (0, h - bar, 0), bar / 3)
        case _:
            slat = m.box(w / count * m.span(0.2, 0.6), h * 0.9 - bar, bar / 2, 0, h * 0.1)
    return posts + sill + slat.spread(count, x=w - bar)


def grip(m: Maker, w: float, bar: float) -> Part:
    """A handle along X that stands out from the plane z = 0."""
    if m.chance(0.3):
        return m.box(w, bar * 1.6, bar * 4, 0, -bar, bar)
    post = m.bar((w * 0.42, 0, 0), (w * 0.42, 0, bar * 4), bar * 1.5).paired()
    return post + m.bar((-w / 2, 0, bar * 4), (w / 2, 0, bar * 4), bar * 1.7)


def bail(m: Maker, w: float, h: float, bar: float) -> Part:
    """A carrying handle that arches over the origin."""
    x = w / 2 * m.span(0.6, 1)
    return m.pipe([(-w / 2, 0, 0), (-x, h, 0), (x, h, 0), (w / 2, 0, 0)], bar)


def keys(m: Maker, w: float, d: float, columns: int, rows: int) -> Part:
    """A field of buttons on the floor."""
    key = box(0.82 * w / columns, 0.3 * min(w / columns, d / rows), 0.82 * d / rows, m.pick(1, 0.8))
    return key.spread(columns, x=w).spread(rows, z=d)


def wheel(m: Maker, radius: float, width: float, spokes: int = 0) -> Part:
    """A wheel about the X axis: solid with a hub cap, or open with spokes."""
    half, rim = width / radius / 2, m.span(0.55, 0.72)
    if spokes:
        spoke = m.bar((0, 0, 0), (1 - half, 0, 0), max(0.02, 0.6 / spokes * m.span(0.4, 1)))
        body = m.ring(1 - half, half) + spoke.ringed(spokes) + m.drum(0.13, 2 * half, 0, -half)
    else:
        side = [(0.2, 0.9), (rim - 0.08, 0.3), (rim, 1), (0.9, 1), (1, 0.6)]
        profile = np.array([(0, 0.9), *side]) * (1, half)
        body = lathe(np.concatenate([profile * (1, -1), profile[::-1]]), min(20, m.sides + 4))
        body += m.maybe(0.5, m.box(rim, 1.8 * half, 0.14, rim / 2, -0.9 * half).ringed(5))
    return body.sized(radius).turned(2, 90)


def tap(m: Maker, h: float) -> Part:
    reach, bore = h * m.span(0.5, 1.1), h * m.span(0.05, 0.11)
    if m.chance(0.6):
        spout = m.pipe([(0, 0, 0), (0, h, 0), (0, h * 1.1, reach), (0, h * 0.65, reach)], bore)
    else:
        spout = m.drum(bore * 1.5, h) + m.bar((0, h * 0.7, 0), (0, h * 0.8, reach), bore * 1.8)
    if m.chance(0.5):
        valve = m.drum(bore, h * 0.3) + m.box(bore * 5, bore, bore, 0, h * 0.3).ringed(4)
        spout += valve.moved(h * 0.5).paired()
    else:
        spout += m.rod((0, h * 0.3, 0), (h * 0.35, h * 0.5, 0), bore * 0.7)
    return spout + m.drum(bore * 2, h / 12)


def wing(span: float, chord: float, tip: float, sweep: float, thickness: float = 0.1) -> Part:
    """An aerofoil along +X, with its leading edge at the origin and swept toward -Z."""
    root = loft([(0, chord / 2, -0.5, 0.5), (span, tip / 2, -tip / chord / 2, tip / chord / 2)], 8)
    x, y, z = root.points.T
    lead = z / span * (sweep + (tip - chord) / 2) + chord / 2
    return Part(np.array([z, y * chord * thickness, x - lead]).T, root.faces)


def rotor(m: Maker, radius: float, blades: int, breadth: float) -> Part:
    """Pitched blades around the Y axis."""
    stations = [(0, 0.2, -1, 1), (0.35, m.span(0.6, 1), -1, 1), (0.9, 1, -1, 1), (1, 0.4, -1, 1)]
    blade = loft(curve(stations, 1), 4).scaled(breadth / 2, radius / 90, radius)
    hub = m.ball(radius / 4, radius / 5, radius / 4)
    return blade.turned(2, m.span(8, 28)).ringed(blades).turned(1, m.span(0, 90)) + hub


def leaf(m: Maker, length: float, breadth: float, rise: float, droop: float) -> Part:
    """A folded blade that arches from the origin toward +Z."""
    t = _ALONG
    spine = np.array([0 * t, rise * t - droop * t * t, t]).T
    spine *= length / np.hypot(1, max(rise - droop, rise / 2))
    half = np.sin(np.pi * t ** m.span(0.6, 1.3))[:, None] * breadth
    return sheet(np.array([spine + half * (-0.5, 0.15, 0), spine, spine + half * (0.5, 0.15, 0)]))


def truss(m: Maker, w: float, h: float, bays: int, top: float = 1) -> Part:
    """A lattice mast; `top` scales its upper end."""
    x, step, bar = w / 2, h / bays, w / 14
    bay = m.bar((-x, 0, x), (x, step, x), bar * 0.7) + m.bar((-x, step, x), (x, step, x), bar * 0.7)
    mast = (bay.repeated(bays, y=step) + m.box(bar, h, bar, x, 0, x)).ringed(4)
    narrowing = 1 + (top - 1) * mast.points[:, 1:2] / h * (1, 0, 1)
    return Part(mast.points * narrowing, mast.faces)


def scattered(m: Maker, part: Part, places: Doubles, least: float = 0.6) -> Part:
    """A copy at each of `(k, 3)` places, with its own size and heading."""
    if not len(places):
        return NOTHING
    angles, sizes = m.rng.uniform(0, 7, len(places)), m.rng.uniform(least, 1, len(places))
    turns = np.zeros((len(places), 3, 3))
    turns[:, 0, 0] = turns[:, 2, 2] = np.cos(angles) * sizes
    turns[:, 2, 0] = np.sin(angles) * sizes
    turns[:, 0, 2], turns[:, 1, 1] = -turns[:, 2, 0], sizes
    return part.copied(part.points @ turns + places[:, None])


_ALONG = np.linspace(0, 1, 8)
