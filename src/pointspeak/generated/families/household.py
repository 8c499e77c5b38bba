"""Vessels, lamps, luggage, cloth and things to wear."""

import numpy as np

from pointspeak.generated.families.fittings import bail, pedestal, rotor, spindle
from pointspeak.generated.maker import Maker
from pointspeak.generated.parts import Part, arc, box, curve, lathe, sheet


def open_vessel(m: Maker) -> Part:
    """Plates, bowls, cups, pans, buckets and goblets, one unit in radius."""
    h, foot = (
        m.pick(m.size(0.15, 1), m.size(0.6, 1.5), m.span(1.6, 3.2), m.span(1.6, 3.2)),
        m.span(0.35, 1),
    )
    belly, wall = m.pick((foot + 1) / 2, 1, m.span(0.9, 1.15)), m.size(0.03, 0.1)
    body = m.hollow(
        [(foot, 0), (belly, h * m.span(0.15, 0.5)), (1, h)], wall, m.pick(1, 1, 1, 1, 1, 0.3)
    )
    body += m.maybe(0.3, m.ring(1, wall).moved(y=h))
    match m.count(0, 6):
        case 0 | 1 | 2 if h > 1:
            out = 1 + h * m.span(0.25, 0.4)
            ear = [
                (0.97, h * 0.82, 0),
                (out, h * 0.92, 0),
                (out, h * 0.35, 0),
                (belly * 0.9, h * 0.25, 0),
            ]
            body += m.pipe(ear, m.span(0.07, 0.13)).scaled(z=1.4).turned(1, m.pick(0, 90, 180))
            return body + m.maybe(0.15, m.hollow([(0.8, -0.1), (1.7, 0.15)], 0.05))
        case 0 if h > 0.25:
            return body + m.rod((0, h * 0.85, 0.97), (0, h + 0.25, m.span(2.2, 3)), 0.06, 0.11)
        case 3 if h > 0.7:
            body += bail(m, 0.7, 0.35, 0.05).turned(0, 90).moved(0, h * 0.85, 0.92).paired(2)
            return body + m.maybe(0.6, _lid(m, 1).moved(y=h))
        case 4 if h > 1:
            return body + bail(m, 2, 1.3, 0.035).turned(0, m.pick(0, m.span(0, 80))).moved(
                y=h * 0.95
            )
        case 5 if h > 1:
            stem, thin = m.span(1, 2.6), m.size(0.07, 0.22)
            cup = m.hollow([(thin, 0), (1.2, h * 0.2), (m.span(0.75, 1.15), h)], wall)
            return cup + m.spin(
                [(0.9, -stem), (thin, 0.12 - stem), (thin, -stem / 2), (thin, 0.05)], smooth=True
            )
    return body + m.maybe(0.4, m.drum(foot * 0.9, 0.08, 0, -0.08))


def necked_vessel(m: Maker) -> Part:
    """Bottles, jars, vases, jugs and teapots."""
    h, neck = m.size(2, 8), m.span(0.25, 0.45)
    match m.count(0, 5):
        case 0 | 1:
            neck, shoulder = neck if h > 3.2 else m.span(0.6, 0.9), m.span(0.5, 0.78) * h
            slope = min(h * 0.93, shoulder + m.span(0.3, 1.8))
            upper = curve(
                [(1, shoulder * 0.85), (1, shoulder), (neck * 1.1, slope), (neck, h)], m.rounds
            )
            waist = [(1, h * 0.15), (0.9, h * 0.25), (1, h * 0.38)] * m.chance(0.3)
            body = m.spin([(0.88, 0), (1, 0.12), *waist, *upper], square=m.pick(1, 1, 1, 0.4))
            return body.scaled(z=m.pick(1, 1, 1, 0.65)) + m.drum(
                neck * 1.15, m.span(0.15, 0.5), 0, h - 0.1
            )
        case 2:
            h = m.span(1.2, 2.4)
            body = m.spin(
                [(m.span(0.6, 1), 0), (1.15, h * 0.2), (m.span(0.8, 1.1), h * 0.75), (0.55, h)],
                smooth=True,
            )
            body += m.limb(
                [
                    (0.8, h * 0.35, 0, 0.28),
                    (1.4, h * 0.4, 0, 0.18),
                    (1.4, h * 0.8, 0, 0.12),
                    (1.75, h * 0.95, 0, 0.08),
                ]
            )
            ear = m.pipe(
                [(-0.7, h * 0.8, 0), (-1.7, h, 0), (-1.7, h * 0.35, 0), (-0.9, h * 0.25, 0)], 0.09
            )
            return (
                body
                + _lid(m, 0.58).moved(y=h)
                + m.pick(ear, bail(m, 1.4, 1.1, 0.08).moved(y=h * 0.85))
            )
    h, neck = m.size(1.8, 5), m.span(0.25, 0.7)
    radii = [
        m.span(0.35, 0.7),
        m.span(0.4, 1.1),
        1.15,
        m.span(neck, 1),
        neck,
        neck * m.span(1, 1.9),
    ]
    heights = [0, 0.1, m.span(0.25, 0.58), 0.7, 0.85, 1]
    body = m.hollow(np.array([radii, heights]).T * (1, h), 0.05, m.pick(1, 1, 1, 1, 0.4))
    ear = m.pipe(
        [(neck, h * 0.88, 0), (1.4, h * 0.95, 0), (1.4, h * 0.65, 0), (0.7, h * 0.5, 0)], 0.07
    )
    return body + m.maybe(0.3, ear.ringed(m.count(1, 2)))


def _lid(m: Maker, radius: float) -> Part:
    dome = m.span(0.05, 0.4)
    lid = m.spin([(1.03, 0), (0.8, dome * 0.7), (0.05, dome)], smooth=True)
    return (lid + m.bead(0.16, 0, dome + 0.1)).sized(radius)


def ornament(m: Maker) -> Part:
    """Turned things on a foot: chessmen, candlesticks, trophies, bells, globes."""
    h = m.span(1.5, 4.5)
    foot = m.spin(
        [(1, 0), (1, 0.2), (0.8, 0.3), (0.85, 0.45), (0.35, 0.8), (0.28, h), (0.55, h + 0.1)]
    )
    if m.chance(0.4):
        foot = m.block(1.7, m.span(0.2, 0.8), 1.7) + spindle(m, 0.5, h)
    match m.count(0, 5):
        case 0:
            top = m.drum(0.25, 2) + m.ball(0.2, 0.5, 0.2, 0, 2.25)
            arm = m.pipe([(0, -1, 0), (1.5, -1.3, 0), (1.5, 0, 0)], 0.1) + top.moved(1.5)
            top += m.maybe(0.4, arm.paired())
        case 1:
            top = m.hollow([(0.3, 0), (1.2, 0.5), (1.2, 2.3)], 0.06)
            top += bail(m, 1.3, 0.9, 0.08).turned(2, -90).moved(1, 1.4).paired()
        case 2:
            top = m.sleeve(0.6, 0.4, 0.5) + m.box(0.2, 0.3, 0.3, 0.5, 0.5).ringed(6)
        case 3:
            return m.hollow([(0.1, 0), (0.7, 0.05), (0.6, 1.2), (1.1, 1.7)], 0.05).scaled(
                y=-1
            ) + spindle(m, 0.2, h / 3)
        case _:
            size = m.size(1, 3.5)
            top = m.ball(size, size * m.pick(1, 1.3), size, 0, size * 0.48)
    return foot + top.moved(y=h)


def lamp(m: Maker) -> Part:
    """Standing, jointed and hanging lamps, and fans."""
    r, rise = m.span(0.13, 0.26), m.span(0.14, 0.32)
    shade = m.pick(
        lathe([(r, 0), (r * m.span(0.4, 1), rise)], m.pick(m.sides, m.sides, 4, 6)),
        lathe(arc(0, 88, 7) * (r, rise), m.sides),
        lathe(curve([(r, 0), (r * 0.55, rise * 0.4), (r * 0.45, rise)]), m.sides),
    ) + m.ball(0.07, 0.1, 0.07, 0, rise / 2)
    h = m.pick(m.span(0.2, 0.45), m.span(0.2, 0.45), m.span(1, 1.5))
    match m.count(0, 7):
        case 0 | 1:
            elbow, head = (0, h * 0.7, -m.span(0, 0.2)), (0, h + 0.15, m.span(0.15, 0.4))
            arm = m.rod((0, 0, 0), elbow, 0.012) + m.rod(elbow, head, 0.012) + m.bead(0.022, *elbow)
            if m.chance(0.5):
                arm = m.pipe([(0, 0, 0), (0, h + 0.25, 0), head], 0.011)
            return (
                m.drum(0.11, 0.025)
                + arm
                + shade.moved(y=-rise).sized(0.55).turned(0, -m.span(0, 50)).moved(*head)
            )
        case 2:
            return shade + m.drum(0.007, h, 0, rise / 2) + m.drum(0.06, 0.03, 0, h + rise / 2)
        case 3:
            arm = m.pipe([(0, 0.1, 0), (0.2, -0.15, 0), (0.42, -0.05, 0), (0.4, 0.1, 0)], 0.012)
            arm += m.pick(
                m.drum(0.018, 0.14), lathe([(0.02, 0), (0.07, 0.04), (0.08, 0.13)], 10)
            ).moved(0.4, 0.1)
            return arm.ringed(m.count(3, 7)) + spindle(m, 0.05, 0.6) + m.drum(0.08, 0.03, 0, 0.6)
        case 4:
            blades = rotor(m, 0.22, m.count(3, 5), m.span(0.05, 0.16))
            if m.chance(0.35):
                return (
                    blades.scaled(3, 1, 3)
                    + m.drum(0.11, 0.1)
                    + m.drum(0.015, 0.3)
                    + m.drum(0.07, 0.04, 0, 0.3)
                )
            wire = m.bar((0, 0.07, 0), (0.24, 0.02, 0), 0.004).ringed(16)
            cage = blades + m.ring(0.24, 0.009) + wire + m.drum(0.06, 0.15, 0, -0.16)
            return pedestal(m, 0.16, h + 0.1, 0.02) + cage.turned(0, 90).moved(0, h + 0.1, 0.09)
    stand = pedestal(m, r * 0.7, h + rise / 2, 0.014)
    if h < 0.5 and m.chance(0.6):
        stand = m.spin(
            [
                (0.06, 0),
                (m.span(0.04, 0.16), h * m.span(0.2, 0.6)),
                (0.015, h * 0.9),
                (0.012, h + 0.1),
            ],
            smooth=True,
        )
    return stand + shade.moved(y=h)


def container(m: Maker) -> Part:
    """Barrels, bins, cartons, crates, chests, bags, pallets and books."""
    w, h, d = m.span(0.7, 1.5), m.span(0.5, 1.3), m.span(0.5, 1)
    match m.count(0, 8):
        case 0:
            belly, h = m.pick(0.4, 0.52), m.span(1, 1.5)
            body = m.spin(
                [(0.37, h - 0.04), (0.37, h), *curve([(0.4, h), (belly, h / 2), (0.4, 0)])]
            )
            return body + m.ring(0.2 + belly / 2, 0.02).moved(y=h / 2).spread(2, y=h * 1.1)
        case 1:
            body = box(0.5, 1, 0.55, m.span(1, 1.3)) + m.block(0.69, 0.07, 0.75, 0, 1)
            wheels = m.disc(0.11, 0.06).turned(1, 90).moved(0.27, 0.08, -0.27).paired()
            return (body + m.maybe(0.6, wheels) + bail(m, 0.3, 0.07, 0.015).moved(y=1.06)).scaled(
                m.pick(1, 1, 2)
            )
        case 2:
            flap = m.box(w, d / 2, 0.012).turned(0, m.span(10, 130)).moved(0, h, d / 2).paired(2)
            return (
                m.tray(w, h, d, 0.015)
                + m.maybe(0.7, flap)
                + m.maybe(0.3, bail(m, w, 0.7, 0.02).moved(y=h))
            )
        case 3:
            count = m.count(3, 6)
            slats = (
                m.frame(w, d, 0.03, h / count * m.span(0.6, 0.92))
                .turned(0, 90)
                .moved(0, h / 2, -d / 2)
            )
            crate = (
                slats.spread(count, y=h)
                + m.box(0.08, h, 0.08, w / 2 - 0.02, 0, d / 2 - 0.02).cornered()
            )
            return (
                crate
                + m.box(w, 0.03, d)
                + m.maybe(0.5, m.box(w, 0.03, d / 5.5, 0, h).spread(5, z=d))
            )
        case 4:
            lid = (
                m.disc(d / 2, w, 0, 0, -w / 2)
                .turned(1, 90)
                .scaled(y=m.span(0.15, 0.8))
                .moved(y=h * 0.6)
            )
            straps = m.box(0.07, h * 0.6, d + 0.04, w * 0.35).paired()
            return (
                m.block(w, h * 0.6, d) + lid + straps + m.box(0.12, 0.15, 0.04, 0, h * 0.45, d / 2)
            )
        case 5:
            deck = m.box(w, 0.025, 0.1, 0, 0.12).spread(m.count(5, 8), z=1.1) + m.box(
                w, 0.025, 0.1
            ).spread(3, z=1.4)
            return deck + m.box(0.1, 0.1, 1.04, 0, 0.02).spread(3, x=w * 1.35)
        case 6:
            thick = m.size(0.08, 0.3)
            book = (
                m.box(0.68, thick, 0.96)
                + m.box(0.72, 0.015, 1).repeated(2, y=thick)
                + m.box(0.02, thick, 1, -0.35)
            )
            pile = book + book.sized(0.9).turned(1, m.span(-30, 30)).moved(y=thick + 0.015)
            return m.pick(book, pile, book.turned(0, 90))
    d, h = d * 0.5, h + 0.3
    bag = m.pad(w, h, d) + m.maybe(0.6, m.pad(w * 0.7, h * 0.5, d * 0.5, 0, h * 0.1, d * 0.45))
    handle = (
        bail(m, w * 0.4, m.size(0.15, 0.7), 0.025).moved(0, h * 0.95, m.pick(0, d / 4)).paired(2)
    )
    straps = (
        bail(m, h * 0.7, 0.3, 0.035)
        .turned(2, 90)
        .turned(1, -90)
        .moved(w / 4, h / 2, -d * 0.4)
        .paired()
    )
    return bag + handle + m.pick(straps, m.bead(0.06, w * 0.38, 0, d * 0.25).cornered())


def cloth(m: Maker) -> Part:
    """Curtains, flags, tablecloths, tents and umbrellas."""
    w, h = m.span(0.7, 2.5), m.span(1, 2.4)
    u, v = np.linspace(0, 1, 65)[None], np.linspace(0, 1, 7)[:, None]
    phase = u * m.span(25, 65) + m.span(0, 2) * np.sin(u * m.span(5, 15) + v)
    match m.count(0, 6):
        case 0 | 1:
            gather = 1 - m.pick(0, 0, 0.6) * np.sin(np.minimum((1 - v) * 2.4, 2))
            opening = m.pick(1, m.span(0.25, 0.48))
            grid = np.broadcast_arrays(
                (u * gather * opening - 0.5) * w,
                v * h,
                np.sin(phase) * (1.4 - v) * m.span(0.02, 0.06),
            )
            drape = sheet(np.stack(grid, axis=-1))
            return (drape if opening == 1 else drape.paired()) + m.maybe(
                0.7, m.rod((-w * 0.55, h, 0), (w * 0.55, h, 0), 0.02)
            )
        case 2:
            grid = np.broadcast_arrays(
                u * 1.2, h + v * 0.75 - u * u * m.span(0, 0.4), np.sin(phase / 4 + v * 2) * u * 0.12
            )
            return (
                sheet(np.stack(grid, axis=-1))
                + m.drum(0.02, h + 0.8)
                + m.maybe(0.5, m.drum(0.2, 0.05))
            )
        case 3:
            radius = np.minimum(v * 6, 1) * (
                1 + (v - 1 / 6).clip(0) * 0.12 * (1 + np.sin(u * 2 * np.pi * m.count(8, 14)))
            )
            x, z = arc(0, 360, 65).T
            square = m.pick(1, 1 / np.maximum(abs(x), abs(z)))
            grid = np.broadcast_arrays(
                radius * x * square * w / 2,
                0.75 - (v - 1 / 6).clip(0) * m.span(0.3, 0.85),
                radius * z * square / 2,
            )
            return (
                sheet(np.stack(grid, axis=-1)) + m.box(0.06, 0.74, 0.06, w * 0.3, 0, 0.3).cornered()
            )
        case 4:
            canopy = lathe(arc(m.span(15, 50), 90, 6) * (1, m.span(0.5, 0.8)), m.pick(6, 8, 10))
            hook = m.pipe([(0, -0.7, 0), (0, -0.95, 0), (0.2, -0.95, 0), (0.2, -0.8, 0)], 0.025)
            return (
                canopy + m.drum(0.015, 1.55, 0, -0.7) + m.pick(hook, m.drum(0.25, 0.06, 0, -0.75))
            )
    eave = m.pick(0.02, m.span(0.3, 0.9))
    if m.chance(0.5):
        roof = (
            arc(0, 90, 7) * (1, 1.1)
            if eave < 0.1
            else [(1, 0), (1, eave), (1.05, eave), (0.4, eave + 0.25), (0, eave + 0.7)]
        )
        tent = lathe(roof, m.pick(4, 6, 8))
        return tent + m.loft([(0, 0.35, 0, 0.7), (1, 0.25, 0, 0.55)], 0.6, smooth=False)
    side = np.array([(0.8, 0, 0), (0.75, eave, 0), (0.35, eave + 0.4, 0), (0, eave + 1, 0)])
    rows = [
        side * (end, 1, 1) + (0, 0, z * w / 2)
        for end, z in ((0, -1), (1, -1), (0.92, 0), (1, 1), (m.pick(0, 1), 1))
    ]
    return sheet(np.array(rows)).paired()


def apparel(m: Maker) -> Part:
    """Hats, helmets, shoes, shirts, spectacles and headphones."""
    match m.count(0, 6):
        case 0:
            h, brim = m.span(0.8, 1.7), m.span(1.1, 2.1)
            crown = lathe(
                curve([(1, 0), (m.span(0.8, 1.1), h), (m.span(0.1, 0.9), h), (0, h)]), m.sides
            )
            peak = m.ball(1.8, 0.1, 2, 0, 0, 0.9)
            return crown + m.pick(
                peak, lathe([(1.03, 0.25), (1.03, 0), (brim, m.span(-0.2, 0.2))], m.sides)
            )
        case 1 | 2:
            shaft, heel = m.pick(0.36, m.span(0.4, 1)), m.pick(0, 0, m.span(0.05, 0.25))
            last = [
                (-0.5, 0.06, heel, heel + 0.25),
                (-0.42, 0.16, heel, heel + 0.32),
                (-0.1, 0.16, heel * 0.6, heel + 0.36),
                (0.15, 0.2, 0, 0.22),
                (0.42, 0.17, 0, 0.16),
                (0.52, 0.04, 0.02, 0.1),
            ]
            sole = [(z, half * 1.08, low - 0.04, low + 0.03) for z, half, low, _ in last]
            shoe = (
                m.loft(last, 0.7)
                + m.loft(sole, 0.3)
                + m.box(0.16, heel + 0.02, 0.16, 0, -0.04, -0.38)
            )
            shoe += m.sleeve(0.14, 0.12, shaft - 0.12).scaled(z=1.35).moved(0, heel + 0.16, -0.28)
            return shoe.moved(0.25).paired() if m.chance(0.3) else shoe
        case 3:
            hem, reach = m.pick((0.26, 0), (m.span(0.3, 0.5), -0.5)), m.span(0.4, 1)
            trunk = lathe(
                curve([hem, (0.22, 0.25), (0.28, 0.6), (0.26, 0.7), (0.08, 0.76)]), m.sides
            )
            sleeve = m.rod(
                (0.18, 0.64, 0),
                (0.25 + 0.35 * reach, 0.62 - m.span(0.1, 0.55) * reach, 0),
                0.1,
                0.07,
            )
            return m.lumpy((trunk + sleeve.paired()).scaled(z=0.55), 0.01, 10)
        case 4:
            lens = (
                (m.hoop(0.2, 0.02) + m.maybe(0.6, m.disc(0.2, 0.01)))
                .scaled(y=m.span(0.6, 1))
                .moved(0.26)
            )
            temple = m.pipe([(0.47, 0.05, 0), (0.5, 0.05, -0.8), (0.46, -0.1, -1)], 0.016)
            return (lens + temple).paired() + bail(m, 0.14, 0.05, 0.016).moved(y=0.03)
        case 5:
            dome = lathe(arc(m.span(-35, 0), 90, 9), m.sides).scaled(0.88)
            peak = m.pick(
                m.ring(0.98, 0.08).scaled(0.92),
                m.ball(1.3, 0.08, 1.2, 0, 0.1, 0.7),
                m.ball(1.4, 0.6, 1.2, 0, -0.5, 0.5),
            )
            return dome + peak + m.maybe(0.4, m.ball(0.2, 2.2, 2.1).scaled(y=0.55).moved(y=0.5))
    cup = m.ball(0.22, 0.55, 0.45, 0.5) + m.ring(0.19, 0.06).turned(2, 90).moved(0.4)
    return cup.paired() + bail(m, 1.1, 0.95, 0.035).scaled(z=2.2)
