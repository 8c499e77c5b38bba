"""Appliances, electronics and musical instruments."""

import numpy as np

from pointspeak.generated.families.fittings import bail, grip, keys, legs, pedestal
from pointspeak.generated.maker import Maker
from pointspeak.generated.parts import NOTHING, Part, box, curve, lathe, slab


def appliance(m: Maker) -> Part:
    """A casing with doors, ports, controls and vents."""
    w, h, d = m.span(0.5, 0.9), m.span(0.8, 0.95), m.span(0.5, 0.7)
    knobs = m.disc(0.022, 0.03).spread(m.count(2, 6), x=w * 0.7)
    vents = m.box(w * 0.6, 0.008, 0.02).repeated(m.count(3, 8), y=0.02)
    top = NOTHING
    match m.count(0, 7):
        case 0 | 1:
            h, split = m.span(1.2, 1.9), m.span(0.3, 0.7)
            front = m.block(w, h * split - 0.03, 0.08, 0, 0.02) + m.block(
                w, h * (1 - split) - 0.02, 0.08, 0, h * split + 0.02
            )
            front += (
                grip(m, 0.3, 0.014)
                .turned(2, 90)
                .moved(-w * 0.38, h * split - 0.22, 0.04)
                .repeated(2, y=0.44)
            )
            front = front.scaled(0.48).moved(w / 4).paired() if w > 0.78 else front
        case 2:
            w = m.span(0.58, 0.68)
            front = (m.hoop(w * 0.3, 0.03) + m.ball(w * 0.55, w * 0.55, 0.07)).moved(y=h * 0.45)
            front += m.box(w, 0.12, 0.03, 0, h - 0.13) + knobs.scaled(0.7).moved(0, h - 0.07, 0.01)
        case 3:
            front = m.frame(w * 0.92, h * 0.6, 0.08, 0.05).moved(y=h * 0.15) + knobs.moved(
                y=h * 0.9
            )
            front += grip(m, w * 0.75, 0.012).moved(0, h * 0.72, 0.02)
            top = (m.ring(0.075, 0.012) + m.drum(0.04, 0.02)).moved(w / 4, h, d / 4).cornered()
            top += m.maybe(0.5, m.block(w, 0.14, 0.06, 0, h, 0.03 - d / 2))
        case 4:
            h, d = w * m.span(0.5, 0.65), w * 0.7
            front = m.frame(w * 0.72, h * 0.9, 0.04, 0.03).moved(-w * 0.12, h * 0.05)
            front += keys(m, w * 0.16, h * 0.5, 3, 5).turned(0, 90).moved(w * 0.37, h * 0.45)
            top = m.drum(0.02, 0.02, w * 0.4, -0.02, d * 0.4).cornered()
        case 5:
            w, d, count = m.span(0.3, 0.55), m.span(0.3, 0.5), m.count(1, 3)
            cone = lathe(
                [(1, 0), (0.95, 0.3), (0.82, 0.25), (0.3, 0.02), (0.2, 0.15), (0, 0.2)], m.sides
            )
            h = w * (count + 0.5) * 0.9
            front = cone.sized(w * 0.38).turned(0, 90).moved(y=h / 2).spread(count, y=h * 0.92)
        case 6:
            w, h, d = m.span(0.3, 0.45), m.span(0.7, 1), m.span(0.7, 0.9)
            front = m.box(w * 0.8, 0.06, 0.025, 0, h * 0.88).repeated(m.count(1, 4), y=-0.08)
            front += vents.scaled(0.5).moved(y=0.08) + m.disc(0.025, 0.02, 0, h * 0.45)
        case _:
            h = m.size(0.15, 0.55)
            front = m.pick(m.tray(w * 0.6, 0.03, 0.35, 0.01), knobs).moved(y=h * 0.25) + m.frame(
                w * 0.7, h * 0.3, 0.012, 0.03
            ).moved(y=h / 2)
            feed = m.box(w * 0.6, 0.25, 0.015).turned(0, -25).moved(0, h, -d * 0.4)
            top = m.pick(
                feed,
                bail(m, w * 0.6, 0.12, 0.015).moved(y=h),
                keys(m, w * 0.7, d * 0.5, m.count(1, 6), 2).scaled(y=0.4).moved(y=h),
            )
    return m.block(w, h, d) + front.moved(z=d / 2) + top


def screen(m: Maker) -> Part:
    """Monitors, televisions, laptops, keyboards and handsets."""
    h, bezel = m.span(0.55, 0.8), m.size(0.015, 0.07)
    display = m.frame(1, h, bezel, 0.035) + m.box(0.99, h, 0.02, 0, 0, -0.012)
    match m.count(0, 8):
        case 0 | 1:
            base = m.block(1, m.span(0.02, 0.06), h).moved(y=-0.02)
            level = base.points[:, 1].max()
            base += keys(m, 0.88, h * 0.45, 13, 5).moved(0, level, -h * 0.14) + m.box(
                0.28, 0.005, h / 4, 0, level, h * 0.3
            )
            return base + display.turned(0, -m.span(-5, 35)).moved(0, level, -h / 2)
        case 2:
            d, columns = m.span(0.3, 0.42), m.count(14, 20)
            field = keys(m, 0.94, d * 0.72, columns, 5).moved(z=-d * 0.08) + m.box(
                0.35, 0.013, d * 0.12, -0.1, 0, d * 0.36
            )
            return (m.block(1, 0.03, d, 0, -0.03) + field).turned(0, m.span(0, 6))
        case 3:
            body = m.pad(0.45, m.span(0.05, 0.12), 1)
            level = body.points[:, 1].max() - 0.008
            body += keys(m, 0.33, 0.42, 3, m.count(4, 6)).moved(0, level, 0.2)
            return body + m.tray(0.34, 0.015, 0.32, 0.012).moved(0, level, -0.24)
        case 5:
            mouse = m.loft(
                [
                    (-0.5, 0.1, 0, 0.1),
                    (-0.35, 0.32, 0, 0.38),
                    (0.1, 0.3, 0, 0.36),
                    (0.45, 0.27, 0, 0.18),
                    (0.5, 0.15, 0, 0.1),
                ],
                0.7,
            )
            pad = (
                m.pad(1, 0.2, 0.45)
                + m.ball(0.3, 0.25, 0.7, 0.42, 0.08, 0.15).paired()
                + m.drum(0.06, 0.26, 0.25).paired()
            )
            return m.pick(mouse + m.ball(0.05, 0.15, 0.15, 0, 0.26, 0.25), pad)
        case 4:
            tube = box(1, m.span(0.5, 0.85), h, m.span(0.5, 0.9)).turned(0, -90).moved(y=h / 2)
            return display + tube + m.block(0.55, 0.07, 0.5, 0, -0.07, -0.25)
    lift = m.size(0.05, 0.3)
    foot = m.pick(m.drum(0.2, 0.02).scaled(z=0.7), m.block(m.span(0.3, 0.6), 0.025, 0.26))
    stand = foot + m.block(m.span(0.06, 0.2), lift + h / 2, 0.04, 0, 0, -0.075)
    display += m.pad(0.7, h * 0.7, 0.07, 0, h * 0.12, -0.045)
    return stand + display.turned(0, -m.span(0, 5)).moved(y=lift)


def gadget(m: Maker) -> Part:
    """Cameras, clocks, circuit boards, microphones, telephones and bulbs."""
    match m.count(0, 5):
        case 0:
            h, r = m.span(0.55, 0.7), m.span(0.17, 0.27)
            lens = m.spin(
                [
                    (r, 0),
                    (r, 0.15),
                    (r * 1.1, 0.16),
                    (r * 1.1, 0.4),
                    (r * 0.9, 0.4),
                    (r * 0.8, 0.34),
                ]
            )
            body = m.pad(1, h, 0.35) + lens.scaled(y=m.span(0.4, 1.6)).turned(0, 90).moved(
                0.08, h / 2, 0.15
            )
            return (
                body
                + box(0.34, 0.14, 0.3, 0.6).moved(0.08, h - 0.02)
                + m.drum(0.07, 0.07, -0.33, h - 0.02)
                + m.pad(0.22, h, 0.3, -0.38, 0, 0.12)
            )
        case 1:
            face = (
                m.disc(0.5, 0.15, 0, 0, -0.15)
                + m.hoop(0.5, 0.04)
                + m.box(0.025, 0.08, 0.03, 0, 0.35).ringed(12, 2)
            )
            for length in (0.25, 0.38):
                face += m.box(0.03, length, 0.04).turned(2, m.span(0, 360))
            bells = m.ball(0.34, 0.2, 0.3, 0, 0.6, -0.07).turned(2, 32) + m.rod(
                (0.25, -0.4, -0.07), (0.36, -0.6, -0.07), 0.03
            )
            case = m.block(1.2, m.pick(1.3, 4.5), 0.5).scaled(y=-1).moved(0, 0.62, -0.26)
            return face + m.maybe(0.8, m.pick(bells.paired(), case))
        case 2:
            board = m.box(1, 0.02, 0.7) + keys(m, 0.6, 0.06, 14, 2).scaled(y=5).moved(z=0.3)
            for _ in range(m.count(6, 16)):
                x, z = m.span(-0.4, 0.4), m.span(-0.26, 0.2)
                chip = m.box(m.size(0.04, 0.22), m.size(0.03, 0.1), m.size(0.04, 0.2), x, 0, z)
                board += chip if m.chance(0.7) else m.drum(0.03, 0.11, x, 0, z)
            return board
        case 3:
            head = m.rod((0, -0.2, 0), (0, 0.25, 0), 0.04, 0.06) + m.ball(
                0.2, m.span(0.2, 0.35), 0.2, 0, 0.3
            )
            h = m.size(0.4, 2)
            return pedestal(m, 0.25, h, 0.018) + head.turned(0, m.span(0, 70)).moved(y=h)
        case 4:
            base = m.loft(
                [(-0.4, 0.4, 0, 0.35), (-0.1, 0.42, 0, 0.35), (0.45, 0.45, 0, 0.1)], 0, smooth=False
            )
            handset = bail(m, 0.9, 0.14, 0.06) + m.ball(0.28, 0.16, 0.28, 0.45).paired()
            return (
                base
                + handset.moved(0, 0.36, -0.25)
                + keys(m, 0.4, 0.36, 3, 4).turned(0, 24).moved(0, 0.23, 0.17)
            )
    glass = m.spin([(0.2, 0.3), (0.22, 0.55), (0.55, 0.9), (0.5, 1.35), (0.05, 1.48)], smooth=True)
    return glass + m.drum(0.18, 0.35) + m.ring(0.18, 0.025).moved(y=0.06).repeated(4, y=0.07)


def stringed(m: Maker) -> Part:
    """A waisted or pear-shaped body with a neck."""
    lower, waist, upper = m.vary(m.pick((0.23, 0.1, 0.18), (0.23, 0.1, 0.18), (0.23, 0.17, 0.09)))
    thick, length = m.size(0.04, 0.12), m.span(0.3, 0.55)
    outline = [
        (0, 0.06),
        (0.02, lower * 0.85),
        (0.18, lower),
        (0.3, waist),
        (0.41, upper),
        (0.5, upper * 0.8),
        (0.51, 0.03),
    ]
    body = m.loft([(z, half, 0, thick) for z, half in outline], 0).turned(0, -90).moved(z=thick)
    body += m.box(0.05, length + 0.12, 0.03, 0, 0.39, thick) + m.block(
        0.075, 0.15, 0.025, 0, 0.5 + length, thick - 0.01
    )
    body += m.box(0.13, 0.012, 0.012, 0, 0.53 + length, thick - 0.01).repeated(3, y=0.04)
    body += m.box(0.13, 0.025, 0.03, 0, 0.13, thick) + m.hoop(0.048, 0.007).moved(0, 0.32, thick)
    body += m.box(0.003, 0.38 + length, 0.003, 0, 0.14, thick + 0.02).spread(4, x=0.045)
    horn = m.limb([(0.1, 0.4, 0, 0.05), (0.15, 0.52, 0, 0.04), (0.11, 0.62, 0, 0.01)]).scaled(z=0.6)
    return body + m.maybe(0.6 * (thick < 0.065), horn.moved(z=thick / 2).paired())


def instrument(m: Maker) -> Part:
    """Keyboards, drums and horns."""
    match m.count(0, 4):
        case 0:
            h = m.size(0.35, 1.6)
            shell = (
                m.drum(0.5, h)
                + m.ring(0.51, 0.025).repeated(2, y=h)
                + m.box(0.03, h, 0.03, 0.53).ringed(m.count(6, 10))
            )
            return shell + m.maybe(0.5, m.rod((0.45, 0.1, 0), (0.65, -0.7, 0), 0.018).ringed(3))
        case 1:
            bell = lathe(
                curve([(0.02, -0.5), (0.025, 0.2), (0.06, 0.42), (m.span(0.13, 0.25), 0.5)]),
                m.sides,
            ).turned(0, 90)
            loop = m.pipe(
                [(0, 0, -0.3), (0, -0.16, -0.42), (0, -0.18, 0), (0, -0.16, 0.32), (0, 0, 0.2)],
                0.018,
            )
            return bell + loop + m.drum(0.022, 0.28, 0, -0.18, -0.05).spread(3, z=0.18)
    ebony = m.box(0.022, 0.035, 0.09, 0, 0, -0.03).spread(21, x=1.3)
    board = (
        m.block(1.45, 0.08, 0.3, 0, -0.08)
        + m.box(0.038, 0.02, 0.17, 0, 0, 0.03).spread(30, x=1.3)
        + ebony
    ).moved(0, 0.72, 0.13)
    match m.count(0, 4):
        case 0:
            return board + legs(m, 1.1, 0.65, 0.35, 0.04).moved(z=0.13)
        case 1 | 2:
            h = m.span(1, 1.35)
            case = m.block(1.45, h, 0.35, 0, 0, -0.17) + m.box(1.5, 0.03, 0.4, 0, h, -0.17)
            return case + board + m.box(0.06, 0.66, 0.06, 0.68, 0, 0.23).paired()
    long = m.span(1.3, 2.1)
    tail = curve(
        [(0.72, 0), (0.72, -0.45), (0.1, -long / 2), (0.05, -long), (-0.72, -long), (-0.72, 0)]
    )
    case = slab(tail, 0.28).turned(0, 90).moved(y=0.76)
    lid = (
        slab(tail + np.array([0.72, 0]), 0.025)
        .turned(0, 90)
        .turned(2, m.pick(0, 30, 38))
        .moved(-0.72, 0.92)
    )
    feet = m.rod((0, 0, 0), (0, 0.65, 0), 0.035, 0.06)
    return case + lid + board + feet.moved(0.62).paired() + feet.moved(-0.3, 0, 0.25 - long)
