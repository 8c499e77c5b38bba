"""Things that travel on roads, rails, water and air; they head toward +Z."""

import numpy as np

from pointspeak.generated.families.fittings import bail, railing, rotor, wheel, wing
from pointspeak.generated.families.hardware import boom
from pointspeak.generated.maker import Maker
from pointspeak.generated.parts import NOTHING, Part, arc, band, box, curve, sheet, slab


def car(m: Maker) -> Part:
    half, w, r = m.span(1.8, 2.5), m.span(0.8, 0.98), m.span(0.3, 0.42)
    floor, belt, axle = r * 0.65, r + m.span(0.45, 0.65), half * m.span(0.56, 0.66)
    roof, nose = belt + m.span(0.38, 0.7), belt - m.span(0.08, 0.25)
    # Where the cabin starts and ends: saloon, estate, coupe, pickup, van.
    rear, front = (
        m.vary(m.pick((-0.68, 0.45), (-0.95, 0.45), (-0.8, 0.35), (-0.15, 0.5), (-0.95, 0.7)), 0.04)
        * half
    )
    z = np.sort(
        np.concatenate(
            [
                np.array([-1, -0.97, -0.9, 0, 0.9, 0.97, 1]) * half,
                *(c + arc(0, 180, 7)[:, 0] * r * 1.15 for c in (axle, -axle)),
            ]
        )
    )
    arch = (r * 1.15) ** 2 - (abs(z) - axle) ** 2
    bottom = np.where(arch > 1e-6, r * 0.85 + np.sqrt(abs(arch)), floor)
    top = np.interp(z / half, [-1, -0.92, 0.4, 0.9, 1], [belt - 0.2, belt, belt, nose, nose - 0.18])
    width = w * np.interp(abs(z) / half, [0.7, 0.92, 1], [1, 0.94, 0.78])
    body = m.loft(
        np.array([z, width, np.minimum(bottom, top - 0.05), top]).T,
        m.pick(0, 0.25, 0.4, 0.5),
        smooth=False,
    )
    body += m.box(w * 1.5, belt - floor - 0.25, half * 1.8, 0, floor)
    slope, back, inset = (
        m.span(0.45, 0.85),
        m.span(0.1, 0.8) if rear < -0.5 else 0.1,
        w * m.span(0.72, 0.82),
    )
    low = np.array([(w * 0.93, belt - 0.06, rear), (w * 0.93, belt - 0.06, front)])
    high = np.array([(inset, roof, rear + back), (inset, roof, front - slope)])
    corners = np.array([[*edge, *(edge[::-1] * (-1, 1, 1)), edge[0]] for edge in (low, high)])
    cabin = m.pad(
        inset * 2.1, 0.1, high[1, 2] - high[0, 2] + 0.15, 0, roof - 0.05, high[:, 2].mean()
    )
    for t in (0, 0.5, 1):
        cabin += m.bar(
            low[0] + t * (low[1] - low[0]), high[0] + t * (high[1] - high[0]), 0.08
        ).paired()
    # Scanners and many models miss the glass.
    cabin += m.maybe(0.8, sheet(corners * (0.97, 1, 0.98)))
    if m.chance(0.45):
        sunk = belt - 0.35
        line = [
            (rear, w * 0.8, sunk, belt),
            (rear + back * 0.8, w * 0.92, sunk, roof),
            (front - slope, w * 0.92, sunk, roof + 0.05),
            (front + 0.25, w * 0.8, sunk, belt - 0.08),
        ]
        cabin = m.loft(line, m.pick(0.35, 0.55))
    seat = m.pad(w * 0.6, 0.55, 0.15, w * 0.42, belt - 0.3, (rear + front) / 2 - 0.1)
    cabin += seat.paired()
    trim = m.ball(0.36, 0.16, 0.2, w * 0.58, nose - 0.22, half - 0.08) + m.pad(
        0.2, 0.12, 0.08, w + 0.05, belt, front - 0.3
    )
    body += trim.paired() + m.pad(w * 1.8, 0.18, 0.3, 0, floor, half - 0.1).paired(2)
    if rear > -0.5:
        body += m.tray(w * 1.9, 0.25, half + rear - 0.1, 0.08).moved(
            0, belt - 0.05, (rear - half) / 2
        )
    return body + cabin + wheel(m, r, 0.25).moved(w - 0.11, r, axle).cornered()


def _windows(m: Maker, w: float, h: float, length: float, count: int) -> Part:
    pane = m.frame(length / count * 0.85, h, 0.06, 0.1).turned(1, 90)
    return pane.moved(w).spread(count, z=length).paired()


def heavy_vehicle(m: Maker) -> Part:
    """Lorries, buses, carriages and locomotives."""
    half, h, r = m.span(2.8, 6), m.span(2, 2.9), m.span(0.45, 0.58)
    tyre = wheel(m, r, 0.38).moved(1.08, r)
    body = (
        m.box(2, 0.3, half * 2, 0, r)
        + (
            tyre.moved(z=half - 1.2) + tyre.moved(z=1.2 - half).repeated(m.count(1, 2), z=r * 2.2)
        ).paired()
    )
    match m.count(0, 5):
        case 0 | 1:
            body += m.loft(
                [
                    (-half, 1.2, r, r + h),
                    (half - m.span(0.2, 1), 1.2, r, r + h),
                    (half, 1.15, r, r + h * 0.5),
                ],
                m.pick(0, 0.2),
                smooth=False,
            )
            body += _windows(m, 1.19, h * 0.36, half * 1.7, m.count(4, 9)).moved(0, r + h / 2, -0.3)
            return body + m.maybe(0.6, m.pad(1.4, 0.3, 2, 0, r + h - 0.05))
        case 2:
            body += m.disc(0.85, half * 1.4, 0, r + 1.2, -half * 0.42) + m.block(
                2.3, h, half * 0.55, 0, r, -half * 0.7
            )
            body += m.spin([(0.22, 0), (0.22, 0.6), (0.4, 1.1)]).moved(
                0, r + 1.9, half * 0.75
            ) + m.ball(0.7, 1, 0.7, 0, r + 2.1)
            return (
                body
                + tyre.spread(3, z=half).paired()
                + _windows(m, 1.15, 0.7, half * 0.45, 1).moved(0, r + h * 0.55, -half * 0.7)
            )
    bonnet, deck, tall = m.pick(0, m.span(0.7, 1.3)), r * 2, m.span(1.6, 2.1)
    front = half - bonnet
    body += m.loft(
        [
            (front - 1.7, 1.15, r, deck + tall),
            (front - 0.35, 1.15, r, deck + tall),
            (front, 1.15, r, deck + tall * 0.45),
        ],
        m.pick(0, 0.2),
        smooth=False,
    )
    body += m.block(1.8, 1.2, bonnet + 0.2, 0, r, front + bonnet / 2) + m.block(
        2.4, 0.3, 0.3, 0, r * 0.8, half
    )
    body += _windows(m, 1.15, 0.7, 1.2, 1).moved(0, deck + tall / 2, front - 1)
    long = half + front - 1.9
    load = m.pick(
        m.block(2.45, h, long),
        m.tray(2.4, m.span(0.3, 1.3), long, 0.1),
        m.pad(2.3, 2, long),
        m.disc(1.05, long, 0, 1, -long / 2),
    )
    return body + load.moved(0, deck, long / 2 - half)


def work_vehicle(m: Maker) -> Part:
    """A chassis on tracks or big wheels, with a turret, a digging arm or forks."""
    half, kind = m.span(1.5, 2.2), m.count(0, 3)
    if kind == 0:
        half *= 1.5
    body = box(2.2 if kind < 2 else 1.2, 0.9, half * 1.9, 0.85).moved(y=0.55)
    if kind < 2:
        loop = (
            np.concatenate(
                [arc(-90, 90, 6) + np.array([half * 2 - 1, 0]), arc(90, 270, 6) - (half * 2 - 1, 0)]
            )
            / 2
        )
        track = band(loop * (0.96, 0.8), loop, 0.55, closed=True).turned(1, 90)
        body += (
            (track + m.rod((-0.22, 0, 0), (0.22, 0, 0), 0.38).spread(int(half * 2.3), z=half * 1.9))
            .moved(1.2, 0.5)
            .paired()
        )
    else:
        big = m.span(0.5, 0.95)
        body += (
            wheel(m, big, 0.5).moved(0.9, big, -half * 0.6)
            + wheel(m, 0.48, 0.35).moved(0.8, 0.48, half * 0.65)
        ).paired()
    if kind == 0:
        turret = m.pick(m.pad(1.8, 0.75, 2.4), box(2, 0.7, 2.5, 0.7)) + m.drum(0.3, 0.85, 0.3)
        turret += m.rod((0, 0.35, 0), (0, m.span(0.3, 1), m.span(3, 4.8)), 0.13, 0.08)
        return body + turret.turned(1, m.pick(0, 0, m.span(-40, 40))).moved(y=1.4)
    cab = (
        m.box(0.09, 1.2, 0.09, 0.55, 0, 0.6).cornered()
        + m.block(1.35, 0.1, 1.5, 0, 1.2)
        + m.pick(m.box(1.05, 1.2, 1.15), m.pad(0.6, 0.6, 0.2, 0, 0, -0.3))
    )
    body += cab.moved(0, 1.4, -half * 0.35) + m.drum(0.06, 1, 0.3, 1.4, half / 2)
    if kind == 2:
        return (
            body
            + m.frame(1, 2.9, 0.13, 0.15).moved(0, 0.1, half)
            + m.box(0.14, 0.06, 1.3, 0.35, 0.15, half + 0.65).paired()
        )
    return body + (
        boom(m, m.span(2.5, 3.8), 0.35).moved(0, 1.2, half / 2) if kind == 1 else NOTHING
    )


def cycle(m: Maker) -> Part:
    """Bicycles and motorcycles."""
    motor = m.chance(0.5)
    r, axle, bar = (
        m.span(0.27, 0.36),
        m.span(0.65, 0.8) if motor else m.span(0.5, 0.58),
        0.03 if motor else 0.018,
    )
    body = (
        wheel(m, r, m.span(0.1, 0.16) if motor else 0.045, m.pick(5, 8) if motor else 18)
        .moved(0, r, axle)
        .paired(2)
    )
    saddle, crank, stem = (
        (0, m.span(0.75, 0.9), -0.22),
        (0, r * 0.9, -0.08),
        (0, m.span(0.85, 0.98), axle - 0.2),
    )
    for a, b in ((saddle, crank), (saddle, stem), (crank, stem)):
        body += m.rod(a, b, bar)
    for a, z in ((saddle, -axle), (crank, -axle), (stem, axle)):
        body += m.rod(a, (bar * 3, r, z), bar * 0.8).paired()
    body += (
        m.pipe(
            [(0, -0.05, 0), (0, 0.1, 0), (0.15, 0.1, 0.02), (0.33, m.span(0.05, 0.2), -0.08)], 0.016
        )
        .paired()
        .moved(*stem)
    )
    if not motor:
        return (
            body
            + m.ball(0.16, 0.06, 0.28, 0, saddle[1] + 0.06, -0.24)
            + m.disc(0.1, 0.02).turned(1, 90).moved(*crank)
        )
    body += (
        m.ball(0.34, 0.28, 0.6, 0, 0.8, 0.18)
        + m.pad(0.3, 0.14, 0.75, 0, 0.7, -0.42)
        + m.pad(0.36, 0.38, 0.55, 0, 0.22)
    )
    body += m.rod((0.2, 0.3, 0), (0.2, 0.42, -axle - 0.2), 0.035, 0.06) + m.ball(
        0.2, 0.2, 0.2, 0, stem[1] - 0.05, axle - 0.1
    )
    guard = band(arc(20, 160, 8) * (r + 0.02), arc(20, 160, 8) * (r + 0.04), 0.16).turned(1, 90)
    return body + guard.moved(0, r, axle).paired(2)


def cart(m: Maker) -> Part:
    """Trolleys, wagons, barrows, wheelchairs, cannon and boards."""
    w, d, r = m.span(0.45, 0.8), m.span(0.7, 1.3), m.size(0.06, 0.3)
    big = wheel(m, 0.32, 0.05, m.count(8, 14)).moved(0.3, 0.32, -0.1).paired()
    handle = bail(m, w, m.span(0.5, 0.8), 0.018).turned(0, -m.span(10, 45))
    match m.count(0, 6):
        case 0:
            deck = m.loft(
                [(-0.42, 0.03, 0.13, 0.14), (-0.33, 0.11, 0.08, 0.095), (0, 0.1, 0.08, 0.095)], 0
            ).paired(2)
            deck += wheel(m, 0.035, 0.04).moved(0.08, 0.035, 0.25).cornered()
            return deck + m.maybe(
                0.4, m.drum(0.015, 0.8, 0, 0.05, 0.36) + m.box(0.4, 0.03, 0.03, 0, 0.85, 0.36)
            )
        case 1:
            frame = m.pipe(
                [
                    (0.24, 0.95, -0.4),
                    (0.24, 0.95, -0.24),
                    (0.24, 0.65, -0.24),
                    (0.24, 0.68, 0.25),
                    (0.24, 0.1, 0.33),
                ],
                0.016,
            )
            return (
                big
                + (frame + m.bead(0.06, 0.24, 0.06, 0.33)).paired()
                + m.pad(0.46, 0.06, 0.46, 0, 0.45)
                + m.pad(0.46, 0.42, 0.04, 0, 0.5, -0.24)
            )
        case 2:
            barrel = m.hollow(
                [(0.08, -0.4), (0.14, -0.3), (0.08, 0.75), (0.11, 0.85)], 0.035
            ).turned(0, m.span(65, 88))
            return big + barrel.moved(0, 0.5, -0.1) + m.bar((0, 0.38, 0), (0, 0.05, -0.9), 0.15)
        case 3:
            tub = m.hollow([(0.2, 0.35), (0.33, 0.62)], 0.015, 0.35).scaled(z=1.4)
            shaft = m.rod((0.05, 0.2, 0.6), (0.28, 0.55, -0.95), 0.02) + m.rod(
                (0.2, 0.4, -0.3), (0.24, 0, -0.4), 0.018
            )
            return tub + shaft.paired() + wheel(m, 0.19, 0.09).moved(0, 0.19, 0.6)
    h, lift = m.span(0.15, 0.5), m.pick(r * 1.5, 0.5)
    cage = (
        m.box(w, 0.02, d)
        + railing(m, d, h, 0.02, 12).turned(1, 90).moved(w / 2).paired()
        + railing(m, w, h, 0.02).moved(z=d / 2).paired(2)
    )
    gear = wheel(m, r, 0.05, 8 * (r > 0.15)).moved(w / 2 + 0.03, r, d * 0.36) + m.box(
        0.03, max(lift - r, 0.01), 0.03, w / 2, r, d * 0.36
    )
    return (
        m.pick(cage, m.tray(w, h, d, 0.025)).moved(y=lift)
        + gear.cornered()
        + handle.moved(0, lift, -d / 2)
    )


def boat(m: Maker) -> Part:
    """An open or decked hull, with seats, sails or a superstructure; or a submarine."""
    w, h, kind = m.span(0.16, 0.34), m.span(0.13, 0.24), m.count(0, 5)
    if kind == 5:
        hull = m.spin(
            [(0.01, -1), (0.11, -0.5), (0.12, 0.7), (0.1, 0.97), (0.01, 1)], smooth=True
        ).turned(0, 90)
        return (
            hull
            + m.pad(0.07, 0.2, 0.28, 0, 0.06, 0.25)
            + m.drum(0.007, 0.35, 0, 0, 0.28)
            + wing(0.18, 0.16, 0.08, 0.06).moved(z=-0.78).ringed(4, 2)
        )
    stern, sheer = m.pick(0.02, 0.7, 0.85), m.span(0, 0.1)
    z, beam, lift = curve(
        [
            (-1, stern, sheer / 2),
            (-0.5, 1, 0),
            (0.4, 1, 0),
            (0.8, 0.5, sheer / 2),
            (1, 0.01, sheer),
        ],
        m.rounds,
    ).T[..., None]
    section = [
        (0, -1),
        (0.6, -0.85),
        (0.9, -0.4),
        (1, 0),
        (0.92, 0),
        *([(0.6, -0.7), (0, -0.8)] if kind == 0 else [(0.9, -0.12), (0, -0.1)]),
    ]
    x, y = np.array(section).T
    grid = np.stack([beam * x * w, y * h + lift * (1 + y), z * (1 + 0.14 * y)], axis=-1)
    hull = sheet(np.concatenate([grid[:1] * (0, 1, 1), grid])).paired()
    if kind == 0:
        return hull + m.box(w * 1.7, 0.02, 0.12, 0, -h * 0.3).spread(m.count(1, 3), z=1.3)
    if kind < 3:
        masts = m.pick(1, 1, 2, 3)
        tall, v, u = (
            m.span(1.5, 2.2) / masts**0.4,
            np.linspace(0, 1, 6)[:, None],
            np.linspace(0, 1, 6),
        )
        belly = np.sin(u * np.pi) * 0.1
        if masts == 1:
            sail = sheet(
                np.stack(
                    np.broadcast_arrays(
                        belly * (1 - v), 0.15 + v * (tall - 0.2), -u * (1 - v) * 0.9
                    ),
                    axis=-1,
                )
            )
            sail += m.maybe(0.8, sail.scaled(1, 0.85, -0.85))
        else:
            sail = sheet(
                np.stack(
                    np.broadcast_arrays((v - 0.5) * 0.7, 0.2 + u * tall * 0.38, belly), axis=-1
                )
            )
            sail += sail.scaled(0.75, 0.85).moved(y=tall * 0.45)
        return (
            hull
            + (m.drum(0.014, tall + 0.05, 0, -0.05) + sail).moved(z=0.1).spread(masts, z=1.5)
            + m.block(w, 0.09, 0.4, 0, -0.03, -0.4)
        )
    long, z0, level = m.span(0.5, 1.3), m.span(-0.3, 0), -0.03
    for deck in range(m.count(1, 4)):
        wide, long = w * (1.4 - 0.22 * deck), long * m.span(0.65, 0.95)
        hull += m.block(wide, 0.1, long, 0, level, z0) + m.box(
            wide + 0.03, 0.012, long + 0.05, 0, level + 0.1, z0
        )
        hull += m.box(wide + 0.015, 0.035, 0.04, 0, level + 0.045, z0).spread(
            int(long * 12) + 1, z=long
        )
        level += 0.1
    return (
        hull
        + m.drum(0.045, 0.14, 0, level, z0).spread(m.count(1, 2), z=long)
        + m.drum(0.007, level + 0.3, 0, 0, z0 + long / 2)
    )


def aeroplane(m: Maker) -> Part:
    r, kind = m.span(0.075, 0.13), m.pick("liner", "liner", "fighter", "propeller")
    stations = [
        (-1, 0.15, 0.4, 0.8),
        (-0.5, 0.9, -0.8, 1),
        (-0.1, 1, -1, 1),
        (0.6, 1, -1, 1),
        (0.88, 0.75, -0.85, 0.6),
        (1, 0.1, -0.4, -0.2),
    ]
    span, chord, sweep, level = m.span(0.8, 1.1), m.span(0.32, 0.48), m.span(0.3, 0.55), -r / 2
    if kind == "fighter":
        span, chord = m.span(0.55, 0.75), m.span(0.65, 1)
        sweep, level = chord * m.span(0.6, 0.9), 0
        stations = [
            (-0.95, 1, -0.6, 0.6),
            (-0.3, 1.6, -0.8, 0.9),
            (0.3, 1, -0.8, 0.8),
            (0.7, 0.6, -0.6, 0.4),
            (1.1, 0.03, -0.25, -0.2),
        ]
    elif kind == "propeller":
        span, sweep, level, r = m.span(1, 1.4), m.span(0, 0.12), m.pick(-r / 2, r), r * 1.2
        stations = [
            (-1, 0.15, 0.1, 0.6),
            (-0.2, 0.8, -0.8, 0.9),
            (0.3, 1.1, -1.1, 1.1),
            (0.7, 0.9, -0.9, 0.8),
            (0.78, 0.4, -0.4, 0.4),
        ]
    body = m.loft(np.array(stations) * (1, r, r, r))
    lead = m.span(0.2, 0.4)
    side = (
        wing(span, chord, m.span(0.08, 0.14) + 0.14 * (kind == "propeller"), sweep)
        .turned(2, m.span(0, 7))
        .moved(0, level, lead)
    )
    if kind == "liner":
        pod = m.hollow([(0.025, -0.22), (0.06, -0.08), (0.052, 0)], 0.01).turned(0, 90)
        side += pod.moved(span * 0.33, level - 0.04, lead - sweep * 0.33 + 0.1).repeated(
            m.pick(1, 1, 2), span * 0.27, 0.015, -sweep * 0.27
        )
    else:
        body += m.ball(r * 1.2, r * 1.6, 0.45, 0, r * 0.7, 0.4 if kind == "fighter" else 0.15)
    if kind == "propeller":
        body += rotor(m, 0.3, m.count(2, 4), 0.05).turned(0, 90).moved(z=0.8)
        if level < 0 and m.chance(0.4):
            side = side.repeated(2, y=0.3) + m.box(
                0.015, 0.3, 0.015, span * 0.65, level + 0.04, lead - 0.2
            ).spread(2, z=0.3)
    side += wing(m.span(0.3, 0.42), 0.24, 0.1, sweep * 0.4).moved(0, r / 2, -0.74)
    side += (
        wing(m.span(0.3, 0.42), 0.34, 0.12, 0.26)
        .turned(2, 70 if kind == "fighter" and m.chance(0.5) else 90)
        .moved(0, r / 2, -0.64)
    )
    gear = m.rod((0.2, level, 0.1), (0.22, -r - 0.12, 0.15), 0.01) + m.ball(
        0.04, 0.09, 0.09, 0.22, -r - 0.12, 0.15
    )
    return body + (side + m.maybe(0.35, gear)).paired()


def flyer(m: Maker) -> Part:
    """Helicopters, drones, rockets, satellites and balloons."""
    match m.count(0, 6):
        case 0 | 1 | 2:
            r = m.span(0.14, 0.22)
            body = m.loft(
                [
                    (-1.1, 0.02, 0.08, 0.13),
                    (-0.35, 0.05, 0.02, 0.15),
                    (-0.2, r, -r, r),
                    (0.35, r, -r, r),
                    (0.55, r / 2, -r * 0.9, 0),
                    (0.6, 0.02, -r * 0.6, -r / 2),
                ],
                m.pick(1, 0.7),
            )
            skid = m.pipe(
                [(r, -r - 0.1, -0.25), (r, -r - 0.1, 0.4), (r, -r - 0.04, 0.48)], 0.012
            ) + m.rod((r / 2, -r / 2, 0.08), (r, -r - 0.1, 0.08), 0.01).spread(2, z=0.6)
            body += rotor(m, m.span(0.8, 1.1), m.count(2, 5), 0.07).moved(y=r + 0.13) + m.pad(
                r, 0.12, 0.4, 0, r - 0.05
            )
            return (
                body
                + skid.paired()
                + rotor(m, 0.17, 3, 0.04).turned(2, 90).moved(0.04, 0.18, -1.08)
                + wing(0.22, 0.13, 0.07, 0.1).turned(2, 90).moved(0, 0.08, -0.97)
            )
        case 3:
            arm = (
                m.bar((0, 0, 0), (1, 0, 0), 0.08)
                + m.drum(0.09, 0.18, 1, -0.04)
                + rotor(m, 0.45, 2, 0.1).moved(1, 0.16)
                + m.rod((0.3, 0, 0), (0.5, -0.45, 0), 0.025)
            )
            return arm.ringed(m.pick(4, 4, 6)).turned(1, 45) + m.pad(0.55, 0.28, 0.75, 0, -0.14)
        case 4:
            r = m.size(0.07, 0.25)
            body = m.spin(
                [(r * 0.7, -0.1), (r / 2, 0), (r, 0), *curve([(r, 1.1), (r, 1.6), (0.005, 2)])]
            )
            fins = slab([(r * 0.9, 0.5), (r * 0.9, 0), (r + 0.25, -0.15), (r + 0.22, 0.15)], 0.02)
            return body + m.pick(fins, fins, body.sized(0.5).moved(r * 1.5)).ringed(m.count(3, 4))
        case 5:
            panels = m.box(0.45, 0.02, 0.55, 0.7).repeated(m.count(2, 4), x=0.48).turned(
                0, m.span(0, 70)
            ) + m.rod((0, 0, 0), (1, 0, 0), 0.025)
            return (
                m.block(0.55, 0.7, 0.55, 0, -0.35)
                + panels.paired()
                + m.hollow([(0.03, 0.35), (0.3, 0.42), (0.4, 0.6)], 0.015)
            )
    envelope = m.spin([(0.15, 0), (0.7, 0.6), (1.1, 1.3), (0.7, 2), (0.02, 2.05)], smooth=True)
    return (
        envelope
        + m.tray(0.3, 0.22, 0.3, 0.02).moved(y=-0.5)
        + m.box(0.012, 0.4, 0.012, 0.12, -0.3, 0.12).cornered()
    )
