"""Buildings, structures and street furniture, in metres."""

import numpy as np

from pointspeak.generated.families.fittings import railing, rotor, spindle, truss
from pointspeak.generated.maker import Maker
from pointspeak.generated.parts import Part, arc, band, box, cylinder, lathe, slab, tube


def _storeys(m: Maker, w: float, d: float, floors: int) -> Part:
    """Walls with rows of windows, under a flat, gabled or hipped roof."""
    h, pitch, wide, tall = (
        floors * 3,
        max(m.span(2, 3.5), max(w, d) / 6),
        m.span(0.35, 0.7),
        m.span(1.2, 1.9),
    )
    pane = m.frame(pitch * wide, tall, 0.12, 0.3) if floors < 4 else m.box(pitch * wide, tall, 0.3)
    column = pane.moved(y=0.9).repeated(floors, y=3)
    body = m.box(w, h, d) + column.moved(z=d / 2).spread(max(1, int(w / pitch)), x=w * 0.92).paired(
        2
    )
    body += column.turned(1, 90).moved(w / 2).spread(max(1, int(d / pitch)), z=d * 0.92).paired()
    if floors > 3 or m.chance(0.15):
        body += m.maybe(0.5, m.box(w + 0.5, 0.25, d + 0.5, 0, 2.9).repeated(floors, y=3))
        return (
            body
            + m.tray(w + 0.2, 0.7, d + 0.2, 0.3).moved(y=h)
            + m.box(w / 4, 2, d / 3, m.span(-0.3, 0.3) * w, h)
        )
    rise, eave = d * m.span(0.2, 0.55), m.span(0.2, 0.7)
    x, y = d / 2 + eave, -rise * eave / d * 2
    if m.chance(0.35):
        roof = box(w + 2 * eave, rise, 2 * x)
        ridge = roof.points.copy()
        ridge[4:] *= (max(0.02, 1 - d / w), 1, 0.01)
        roof = Part(ridge, roof.faces)
    else:
        slopes = np.array([(-x, y), (0, rise), (x, y)])
        roof = (
            slab([(-d / 2, 0), (d / 2, 0), (0, rise)], w)
            + band(slopes, slopes + np.array([0, 0.25]), w + 2 * eave)
        ).turned(1, 90)
    return body + (roof + m.maybe(0.5, m.box(0.8, rise + 0.8, 0.8, w * 0.25, 0, d / 8))).moved(y=h)


def building(m: Maker) -> Part:
    floors = m.pick(1, 1, 1, 2, 2, 3, m.count(4, 8), m.count(6, 14))
    w, d = m.span(6, 15) + floors, m.span(5, 9) + floors / 2
    body = _storeys(m, w, d, floors) + m.box(1.3, 2.3, 0.5, 0, 0, d / 2)
    match m.count(0, 5):
        case 0 | 1:
            annex = _storeys(m, d * m.span(0.8, 1.3), w * 0.42, m.count(1, min(floors, 5)))
            body += annex.turned(1, 90).moved(m.pick(-1, 1) * w * 0.28, 0, d * 0.4)
        case 2:
            body += m.drum(0.2, 2.8, 0, 0, d / 2 + 2).spread(m.count(2, 6), x=w * 0.8) + m.box(
                w * 0.8, 0.3, 2.5, 0, 2.8, d / 2 + 1.1
            )
        case 3 if floors < 4:
            body += _turret(m, 2.2, floors * 3 + m.span(5, 10)).moved(w / 2)
    return body + m.maybe(0.2, m.box(w * 1.4, 0.2, d * 2, 0, -0.2))


def _turret(m: Maker, r: float, h: float) -> Part:
    sides, top = m.pick(4, 4, 8, m.sides), r * m.pick(1, m.span(0.6, 1))
    body = cylinder(r, h, top, sides) + cylinder(top * 1.2, r * 0.3, sides=sides).moved(
        y=h - r * 0.3
    )
    match m.count(0, 3):
        case 0:
            cap = m.box(top / 4, r * 0.4, top * 0.4, top * (0.72 if sides == 4 else 1.05)).ringed(
                4 if sides == 4 else 8
            )
        case 1:
            cap = lathe(arc(0, 90, 7) * top * (1, 1.2), m.sides) + m.drum(r / 20, top * 2)
        case _:
            cap = cylinder(top * 1.25, r * m.span(1, 3.5), 0, sides)
    return body + cap.moved(y=h)


def structure(m: Maker) -> Part:
    """Towers, castles, colonnades, bridges, cranes and mills."""
    match m.count(0, 8):
        case 0:
            h = m.span(3, 8)
            sails = rotor(m, h * 0.55, 4, 0.7).turned(0, 90).moved(0, h * 0.9, 1.2)
            return _turret(m, 1, h) + m.maybe(0.35, sails) + m.box(0.5, 0.9, 0.6, 0, 0, 0.7)
        case 1:
            w, h = m.span(3, 6), m.span(1.5, 3)
            wall = m.box(2 * w, h, 0.6, 0, 0, w) + m.box(w / 9, 0.4, 0.6, 0, h, w).spread(
                9, x=2 * w
            )
            return (wall + _turret(m, 1, h * 1.6).moved(w, 0, w)).ringed(4) + m.maybe(
                0.7, _turret(m, w / 2, h * 2.2)
            )
        case 2:
            column = (
                m.spin([(0.45, 0), (0.45, 0.2), (0.32, 0.35), (0.27, 3.6), (0.45, 3.85)])
                + m.box(1, 0.15, 1, 0, 3.85)
                + m.box(1, 0.15, 1)
            )
            if m.chance(0.4):
                return column
            count = m.count(3, 6)
            w = count * 1.6
            roof = slab([(-w / 2, 4), (w / 2, 4), (w / 2, 4.5), (0, 5.8), (-w / 2, 4.5)], 6)
            return column.spread(count, x=w).spread(2, z=9) + roof + m.box(w + 1, 0.5, 7, 0, -0.5)
        case 3 | 4:
            count, pier, d = m.count(1, 5), m.size(0.2, 2), m.span(0.5, 1.5)
            vault = np.array(
                [(1, -pier), (0.75, -pier), *(arc(0, 180, 11) * 0.75), (-0.75, -pier), (-1, -pier)]
            )
            spans = band(vault, vault * (1, 0) + (0, 1), d).spread(count, x=2 * count)
            return spans + m.box(2 * count + 0.1, 0.2, 0.08, 0, 1, d / 2).paired(2)
        case 5:
            h, x = m.span(1, 2), np.linspace(-5, 5, 21)
            sag = np.interp(abs(x), [0, 1, 2, 2.5, 5], [0.15, 0.28, 0.7, 1, 0]) * h
            cables = tube(np.array([x, sag, 0 * x + 0.4]).T, 0.03, 4)
            for at, top in zip(x[1:-1], sag[1:-1], strict=True):
                cables += m.box(0.02, top, 0.02, at, 0, 0.4)
            return (
                m.box(10, 0.1, 0.9)
                + cables.paired(2)
                + m.frame(1, h + 0.8, 0.14, 0.2).turned(1, 90).moved(2.5, -0.7).paired()
            )
        case 6:
            h, reach = m.span(7, 12), m.span(6, 10)
            jib = truss(m, 0.6, reach, 10).turned(0, 90).moved(0, h, -reach / 4) + m.box(
                0.9, 1, 1.2, 0, h - 0.8, -reach / 4
            )
            return (
                truss(m, 0.9, h + 1, 10)
                + jib
                + m.box(0.05, 3, 0.05, 0, h - 3, reach * 0.6)
                + m.box(2.2, 0.3, 2.2)
            )
        case 7:
            h = m.span(6, 10)
            arms = m.bar((-1.8, h * 0.7, 0), (1.8, h * 0.7, 0), 0.15).repeated(
                m.count(2, 3), y=h * 0.12
            )
            tank = m.spin([(1.5, h), (1.5, h + 2), (0.1, h + 2.8)])
            return (
                truss(m, 2.4, h, 6, 0.15) + arms
                if m.chance(0.6)
                else truss(m, 2.4, h, 4, 0.7) + tank
            )
    return (
        cylinder(0.25, 9, 0.14)
        + m.pad(0.5, 0.5, 1.2, 0, 8.8)
        + rotor(m, 4.5, 3, 0.45).turned(0, 90).moved(0, 9, 0.7)
    )


def post(m: Maker) -> Part:
    """Street lights, signs, signals, letter boxes and poles."""
    h, r = m.span(2, 3.5), m.span(0.03, 0.07)
    match m.count(0, 8):
        case 0 | 1:
            h, reach = h * 1.8, m.span(0.6, 2)
            arm = m.pipe([(0, -0.8, 0), (0, 0.3, 0), (reach, 0.35, 0)], r * 0.8) + m.pad(
                0.7, 0.16, 0.3, reach + 0.2, 0.25
            )
            top = arm.ringed(m.pick(1, 1, 2))
        case 2:
            lantern = cylinder(0.12, 0.4, 0.24, 6) + cylinder(0.3, 0.2, 0.02, 6).moved(y=0.4)
            top = m.pick(lantern, m.ball(0.45, 0.45, 0.45, 0, 0.2)) + spindle(
                m, r * 2.5, h / 3
            ).moved(y=-h)
        case 3 | 4:
            size = m.span(0.3, 0.55)
            plate = (
                cylinder(size, 0.03, sides=m.pick(3, 4, 8, 24))
                .turned(1, m.pick(0, 90))
                .turned(0, 90)
            )
            top = m.pick(plate, plate, m.box(size * 3, size, 0.03, 0, -size / 2)).moved(z=r)
            top += m.maybe(0.3, m.box(0.6, 0.3, 0.03, 0, -size - 0.4, r))
        case 5:
            lights = m.sleeve(0.12, 0.1, 0.2).turned(0, 90).moved(0, 0.5, 0.1).spread(3, y=0.9)
            top = m.block(0.36, 1, 0.28) + lights
            if m.chance(0.4):
                top = top.moved(2.2, -0.6) + m.rod((0, -0.1, 0), (2.2, -0.1, 0), r)
        case 6:
            h = 1.1
            top = (
                m.box(0.26, 0.15, 0.5)
                + m.disc(0.13, 0.5, 0, 0.15, -0.25)
                + m.box(0.02, 0.25, 0.05, 0.14, 0.15)
            )
        case 7:
            h, r = h * 2, r * 2
            arm = m.box(1.8, 0.1, 0.1) + m.box(0.07, 0.22, 0.07).spread(4, x=2.2)
            top = arm.moved(y=-0.3).repeated(m.count(1, 3), y=-0.6) + m.maybe(
                0.4, m.drum(0.22, 0.7, 0.3, -2.2)
            )
        case _:
            w = m.span(1.5, 4)
            return m.drum(r * 1.5, h, w * 0.35).paired() + (
                m.box(w, w / 2, 0.08) + m.frame(w, w / 2, 0.07, 0.16)
            ).moved(0, h * 0.6, 0.1)
    return (
        m.rod((0, 0, 0), (0, h, 0), r * 1.2, r)
        + top.moved(y=h)
        + m.maybe(0.5, m.drum(r * 2.5, m.size(0.05, 0.5)))
    )


def street_fixture(m: Maker) -> Part:
    """Fences, barriers, cones, hydrants, fountains, shelters and swings."""
    match m.count(0, 7):
        case 0 | 1:
            count, w, h = m.count(1, 4), m.span(1.2, 2.4), m.span(0.8, 1.8)
            picket = slab([(-0.05, 0), (0.05, 0), (0.05, h), (0, h + 0.08), (-0.05, h)], 0.025)
            paling = picket.spread(int(w * 6), x=w) + m.box(w, 0.07, 0.04, 0, h / 2, -0.03).spread(
                2, y=h
            )
            return m.pick(paling, railing(m, w, h, 0.06, 12)).spread(count, x=w * count)
        case 2:
            h = m.span(0.5, 0.9)
            return m.block(0.42, 0.035, 0.42) + m.spin([(0.16, 0), (m.pick(0.025, 0.025, 0.12), h)])
        case 3:
            body = m.spin(
                [
                    (0.17, 0),
                    (0.17, 0.04),
                    (0.11, 0.05),
                    (0.11, 0.55),
                    (0.15, 0.56),
                    (0.15, 0.6),
                    (0.11, 0.61),
                    (0.08, 0.7),
                    (0.03, 0.73),
                    (0.03, 0.78),
                ]
            )
            return body + m.maybe(
                0.75, m.rod((-0.19, 0.44, 0), (0.19, 0.44, 0), 0.05) + m.disc(0.07, 0.18, 0, 0.4)
            )
        case 4:
            fountain = m.hollow([(1.5, 0), (1.5, 0.4)], 0.15) + spindle(m, 0.25, 2)
            for tier in range(m.count(1, 3)):
                fountain += (
                    m.hollow([(0.1, 0), (0.7, 0.08), (0.8, 0.25)], 0.05)
                    .sized(0.65**tier)
                    .moved(y=0.9 + tier * 0.5)
                )
            return fountain
        case 5:
            w, d = m.span(2.5, 4.5), m.span(1.3, 3)
            roof = box(w + 0.5, m.pick(0.12, 0.9), d + 0.5, m.pick(0.9, 0.1)).moved(y=2.3)
            return (
                roof
                + m.box(0.1, 2.3, 0.1, w / 2, 0, d / 2).cornered()
                + railing(m, w, m.pick(1, 2.2), 0.07).moved(z=-d / 2)
                + m.box(w * 0.8, 0.07, 0.4, 0, 0.45, 0.25 - d / 2)
            )
        case 6:
            swing = m.box(0.45, 0.04, 0.2, 0, 0.5) + m.box(0.02, 1.7, 0.02, 0.2, 0.5).paired()
            return (
                m.rod((1.4, 0, 0.8), (1.3, 2.2, 0), 0.045).cornered()
                + m.box(2.7, 0.08, 0.08, 0, 2.16)
                + swing.spread(m.count(1, 2), x=2.2)
            )
    side = np.array([(0.3, 0), (0.3, 0.1), (0.12, 0.3), (0.08, m.span(0.7, 1.2))])
    return band(side * (-1, 1), side, m.span(1.2, 4)).turned(1, 90)
