"""Hand tools, arms, machine parts and abstract assemblies."""

import numpy as np

from pointspeak.generated.families.fittings import legs, rotor, spindle, wheel
from pointspeak.generated.maker import Maker
from pointspeak.generated.parts import Part, arc, band, box, curve, cylinder, lathe, slab, tube


def hand_tool(m: Maker) -> Part:
    """A handle below the origin and a working end above it."""
    r, long = m.span(0.025, 0.045), m.span(0.7, 1.1)
    match m.count(0, 13):
        case 0:
            head = m.pick(
                m.block(0.34, 0.13, 0.13, 0, -0.05),
                m.rod((0, 0, 0), (0.17, 0, 0), 0.05, 0.06)
                + m.limb([(0.03, 0, 0, 0.055), (-0.13, 0.01, 0, 0.04), (-0.24, -0.08, 0, 0.008)]),
            )
        case 1:
            blade = m.loft(
                [
                    (-0.07, 0.04, -0.06, 0.06),
                    (0.1, 0.03, -0.06, 0.06),
                    (0.28, 0.003, -m.span(0.1, 0.22), 0.14),
                ],
                0,
            ).turned(1, 90)
            head = blade.paired() if m.chance(0.25) else blade
        case 2:
            long, r, reach = 0.35, r * 1.4, m.span(0.3, 0.7)
            head = m.rod((0, 0, 0), (0, reach, 0), 0.013) + box(0.035, 0.06, 0.012, 0.6).moved(
                y=reach
            )
        case 3 | 4:
            long, reach, half = 0.22, m.size(0.4, 1.4), m.span(0.03, 0.055)
            blade = m.loft(
                [
                    (0, half, -0.008, 0.008),
                    (reach * 0.8, half, -0.008, 0.008),
                    (reach, 0.002, 0, 0.002),
                ],
                smooth=False,
            ).turned(0, -90)
            blade = Part(
                blade.points + blade.points[:, 1:2] ** 2 * (m.pick(0, 0.08), 0, 0), blade.faces
            )
            head, r = (
                blade
                + m.pad(m.span(0.2, 0.35) if reach > 0.7 else 0.09, 0.035, 0.05)
                + m.bead(0.035, 0, -long),
                0.024,
            )
        case 5:
            long, r = m.pick(0.8, 1.3), 0.02
            head = (
                lathe(curve([(0, -0.04), (0.09, -0.03), (0.12, 0.01)]), m.sides, m.pick(1, 0.4))
                .scaled(z=1.45)
                .turned(0, 90)
                .moved(y=0.16)
            )
        case 6:
            count, w = m.pick((3, 0.13), (4, 0.15), (11, 0.5))
            head, r = (
                m.box(w, 0.07, 0.02)
                + box(w / count * 0.6, 0.24, 0.016, 0.4).spread(count, x=w * 1.08),
                0.02,
            )
        case 7:
            jaw = band(arc(125, 415, 12) * 0.055, arc(115, 425, 12) * 0.11, 0.04).moved(y=0.07)
            return (
                jaw
                + m.block(0.075, long, 0.03, 0, -long)
                + m.pick(jaw.scaled(y=-1), m.hoop(0.07, 0.025).moved(y=-0.06)).moved(y=-long)
            )
        case 8:
            tip = slab(
                [(-0.035, -0.05), (0.035, -0.05), (0.03, 0.1), (-0.02, m.span(0.2, 0.55))], 0.025
            )
            loop = m.rod((0, 0, 0), (0, -0.25, 0), 0.02) + m.hoop(0.08, 0.02).scaled(y=1.4).moved(
                0.04, -0.35
            )
            lever = m.pick(loop, m.pipe([(0, 0, 0), (0.07, -0.25, 0), (0.02, -0.6, 0)], 0.028))
            return (tip + lever).turned(2, m.span(5, 22)).paired() + m.disc(
                0.03, 0.05, 0, 0, -0.025
            )
        case 9:
            teeth = m.box(0.05, 0.035, 0.02, 0.04, m.span(0.3, 0.45)).repeated(
                m.count(2, 4), y=0.06
            )
            return (
                m.hoop(0.11, 0.035).scaled(z=0.5).moved(y=-0.1) + m.box(0.05, 0.65, 0.025) + teeth
            )
        case 10:
            return m.spin(
                [(0.003, 0), (r, 0.13), (r, 0.7), (r * 1.15, 0.7), (r * 1.15, 1)]
            ) + m.box(0.02, 0.25, 0.015, r * 1.5, 0.7)
        case 11:
            teeth = slab([(0, 0), (0.03, 0), (0, 0.04)], 0.006).moved(0.1).repeated(22, y=0.04)
            return (
                slab([(-0.12, 0), (0.1, 0), (0.1, 0.9), (0.02, 0.9)], 0.006)
                + teeth
                + m.frame(0.24, 0.2, 0.05, 0.05).moved(y=-0.18)
            )
        case 12:
            outline = [
                (-0.6, m.span(0.02, 0.2)),
                (-0.25, 0.42),
                (0.3, 0.45),
                (0.45, m.span(0.15, 0.45)),
            ]
            plate = m.loft([(z, half, -0.03, 0.03) for z, half in outline]).turned(0, -90)
            return (
                plate + m.ball(0.25, 0.25, 0.18) + m.maybe(0.5, m.box(0.06, 0.95, 0.08, 0, -0.52))
            )
        case _:
            long, r = m.pick(0.5, 1.5), 0.022
            strings = m.box(0.005, 0.34, 0.005, 0, -0.17).spread(6, x=0.28).ringed(4, 2)
            head = m.pick(
                (m.hoop(0.2, 0.015) + strings).scaled(y=1.3).moved(y=0.26),
                box(0.25, 0.25, 0.06, 1.5),
            )
    return head + m.spin(
        [(r * 0.8, -long), (r * 1.3, -long * 0.95), (r, -long / 2), (r * 0.9, 0.02)], smooth=True
    ).scaled(z=m.pick(1, 0.7))


def gun(m: Maker) -> Part:
    """Things with a pistol grip: firearms and drills."""
    long, h = m.pick(m.span(0.16, 0.22), m.span(0.3, 0.45)), m.span(0.035, 0.06)
    body = m.block(0.03, h, long, 0, 0, long / 2 - 0.04) + m.block(
        0.028, 0.11, 0.045, 0, -0.1
    ).turned(0, m.span(8, 22))
    body += m.ring(0.02, 0.004).turned(2, 90).moved(0, -0.012, 0.04) + m.box(
        0.005, 0.012, 0.01, 0, h, long - 0.05
    )
    if long < 0.25:
        motor = (
            m.disc(0.035, long * 0.8, 0, h / 2, -0.05)
            + m.block(0.06, 0.04, 0.09, 0, -0.125, -0.015)
            + m.disc(0.004, 0.1, 0, h / 2, long - 0.04)
        )
        return body + m.disc(0.01, long, 0, h * 0.6, -0.02) + m.maybe(0.35, motor)
    body += m.disc(0.009, long + m.span(0.1, 0.35), 0, h * 0.6)
    body += m.loft(
        [(-0.3, 0.017, -0.08, h * 0.7), (-0.12, 0.015, -0.02, h * 0.7), (-0.03, 0.014, 0, h)],
        0.3,
        smooth=False,
    )
    body += m.maybe(0.6, m.box(0.022, 0.14, 0.06, 0, -0.13).turned(0, -12).moved(z=0.12))
    return body + m.maybe(
        0.5, m.disc(0.016, 0.2, 0, h + 0.03) + m.box(0.012, 0.03, 0.08, 0, h, 0.1)
    )


def machine_part(m: Maker) -> Part:
    h, bore = m.size(0.1, 0.7), m.span(0.12, 0.5)
    match m.count(0, 10):
        case 0 | 1:
            teeth = m.count(8, 32)
            tooth = (
                box(3.4 / teeth, 4.5 / teeth, h, 0.6)
                .turned(2, -90)
                .turned(0, 90)
                .moved(0.97, h / 2)
            )
            web = m.pick(
                m.sleeve(0.9, bore, h * 0.6),
                m.box(0.85 - bore, h * 0.7, 0.16, (0.85 + bore) / 2).ringed(m.count(3, 6)),
            )
            return (
                m.sleeve(1, 0.8, h)
                + tooth.ringed(teeth)
                + web
                + m.sleeve(bore + 0.14, bore, h * m.span(1, 1.8))
            )
        case 2:
            long, r = m.size(1.5, 7), m.span(0.4, 0.6)
            thread = [(r * (1 - i % 2 * 0.2), -long * (0.2 + i / 35)) for i in range(29)]
            head = m.pick(cylinder(1, 0.6, sides=6), m.sleeve(0.85, 0.4, 0.8), m.ball(2, 0.8, 2))
            return head + m.spin([(r, 0.1), *thread, (r * m.pick(0.05, 0.7), -long - 0.4)])
        case 3:
            return lathe(
                [(0.5, 0), (0.9, 0), (1, 0.1), (1, h + 0.2), (0.9, h + 0.3), (0.5, h + 0.3)], 6
            ) + m.sleeve(0.62, 0.45, h + 0.3)
        case 4:
            turns = m.count(4, 10)
            x, z = arc(0, 360 * turns, turns * 12).T
            return tube(
                np.array([x, np.linspace(0, m.span(2, 6), len(x)), z]).T, m.span(0.06, 0.17), 6
            )
        case 5:
            flange = m.sleeve(0.6, 0.25, 0.1) + cylinder(0.06, 0.18, sides=6).moved(
                0.47, -0.04
            ).ringed(6)
            end = m.sleeve(0.32, 0.25, 1) + m.pick(flange, m.sleeve(0.4, 0.25, 0.25)).moved(y=0.9)
            stem = m.drum(0.08, 1.1) + (m.ring(0.5, 0.06) + m.box(1, 0.05, 0.07).ringed(4)).moved(
                y=1.1
            )
            body = end.turned(2, 90) + m.ball(0.7, 0.7, 0.7)
            return body + m.pick(end, end + end.turned(2, -90), end.turned(2, -90) + stem)
        case 6 | 7:
            thick, count = m.size(0.05, 0.25), m.count(1, 3)
            circle = arc(45, 405, 17)[:-1]
            edge = circle / np.abs(circle).max(axis=1, keepdims=True) / 2
            plate = (
                band(circle * bore * 0.7, edge, thick, closed=True)
                .moved(y=0.5)
                .spread(count, x=count)
                .repeated(m.count(1, 2), y=1)
            )
            upright = plate.scaled(y=m.pick(1, 0.6))
            bracket = plate.turned(0, m.pick(90, 90, 90, 130)) + upright
            rib = (
                slab([(0, 0), (0.7, 0), (0, 0.6)], thick)
                .turned(1, -90)
                .moved(count / 2 - thick / 2)
                .paired()
            )
            return bracket + m.maybe(
                0.7,
                m.pick(rib, upright.moved(z=1), m.rod((-count / 2, 0, 0), (count / 2, 0, 0), 0.14)),
            )
        case 8:
            link = m.ring(0.3, 0.08).scaled(z=1.6)
            return m.pick(
                rotor(m, 1, m.count(2, 7), h),
                wheel(m, 1, h + 0.1, m.pick(0, 6, 16)),
                (link + link.turned(2, 90).moved(z=0.7)).repeated(m.count(2, 4), z=1.4),
            )
    steps = np.cumsum(m.rng.uniform(0.1, 1, m.count(3, 6))) * h * 2
    radii = m.rng.uniform(bore + 0.05, 1, len(steps))
    wall = [
        (r, y) for r, low, high in zip(radii, [0, *steps], steps, strict=False) for y in (low, high)
    ]
    body = lathe([(bore, 0), *wall, (bore, steps[-1]), (bore, 0)], m.sides)
    return body + m.maybe(
        0.5, m.sleeve(0.25, 0.12, steps[0]).moved(radii[0] + 0.1).ringed(m.count(2, 6))
    )


def machine(m: Maker) -> Part:
    """Motors, tanks and jointed arms on a base."""
    base = m.block(m.span(0.8, 1.3), 0.1, m.span(0.8, 1.5))
    match m.count(0, 2):
        case 0:
            long = m.span(0.8, 1.5)
            fins = m.box(0.025, 0.08, long * 0.8, 0, 0.38).ringed(20, 2)
            body = (
                m.disc(0.4, long, 0, 0, -long / 2)
                + m.disc(0.07, long, 0, 0, 0)
                + m.pick(fins, m.disc(0.47, 0.03).spread(8, z=long))
            )
            return (
                base
                + body.moved(y=0.5)
                + m.block(0.35, 0.25, 0.4, 0, 0.85)
                + m.box(0.6, 0.3, long * 0.7)
            )
        case 1:
            h = m.span(1.3, 2.8)
            tank = m.spin(
                [(0.1, 0), (0.4, 0.02), (0.4, 0.3), (0.4, h - 0.4), (0.4, h - 0.1), (0.08, h)],
                smooth=True,
            )
            if m.chance(0.4):
                return (
                    tank.moved(y=-h / 2).turned(0, 90).moved(y=0.65)
                    + legs(m, 0.6, 0.45, h * 0.6, 0.08)
                    + m.drum(0.14, 0.2, 0, 1)
                )
            hose = m.pipe([(0, h + 0.1, 0), (0.55, h + 0.1, 0), (0.5, h / 3, 0)], 0.04)
            return (
                tank
                + m.drum(0.08, 0.25, 0, h)
                + hose
                + m.bar((0.05, h + 0.22, 0), (-0.4, h + 0.35, 0), 0.06)
            )
    return base + m.drum(0.35, 0.45) + boom(m, 1.1, 0.22).moved(y=0.45)


def boom(m: Maker, length: float, bar: float) -> Part:
    """A jointed arm that reaches forward, with a scoop or a claw."""
    joint, angle = np.zeros(3), m.span(0.1, 0.8)
    pin = m.disc(bar * 0.7, bar * 1.4, 0, 0, -bar * 0.7).turned(1, 90)
    arm = pin
    for share in (1, 0.8):
        end = joint + np.array([0, np.cos(angle), np.sin(angle)]) * length * share
        arm += m.bar(joint, end, bar * share) + pin.sized(share).moved(*end)
        joint, angle = end, angle + m.span(0.9, 1.8)
    scoop = m.tray(bar * 3, bar * 2, bar * 3, bar / 6).turned(0, -60).moved(y=-bar * 2)
    claw = m.pipe([(0, 0, 0), (bar, -bar, 0), (bar / 2, -bar * 2.5, 0)], bar / 4).ringed(3)
    return arm + m.pick(scoop, claw).moved(*joint)


def primitive(m: Maker, size: float) -> Part:
    w, h, d = (size * m.size(0.15, 1) for _ in range(3))
    match m.count(0, 12):
        case 0:
            return box(w, h, d, m.span(0.05, 1))
        case 1:
            return m.pad(w, h, d)
        case 2:
            return m.ball(w, h, d)
        case 3:
            return cylinder(w / 2, h, m.pick(w / 2, d / 2, 0), m.pick(m.sides, m.sides, 3, 6))
        case 4:
            return m.pick(
                m.ring(w / 2, w * m.span(0.04, 0.2)), m.sleeve(w / 2, w * m.span(0.2, 0.47), h)
            )
        case 5:
            return m.pipe(np.cumsum([(0, 0, 0), *m.rng.normal(0, size / 3, (3, 3))], axis=0), w / 8)
        case 6:
            return m.pick(
                spindle(m, w / 2, h * 1.5),
                m.tray(w, h, d, min(w, h, d) / 10),
                m.frame(w, h, min(w, h) / 5, d / 2),
            )
        case 7:
            count = m.count(4, 12)
            outline = m.vary(arc(0, 360, count + 1)[:-1], 0.45) * (w, h)
            return slab(curve(outline, m.pick(0, 2)), d / 2)
        case 8:
            angles = arc(0, m.span(60, 300), 12) * w
            return band(angles * m.span(0.5, 0.95), angles, d)
        case 9:
            stations = m.vary([(0, w / 2, -h / 2, h / 2)] * 5, 0.7) + np.outer(
                np.arange(5), (size / 4, 0, 0, 0)
            )
            return m.loft(stations, m.pick(0, 0.4, 1), smooth=m.chance(0.6))
        case 10:
            turns = np.cumsum(m.rng.choice([-1, 1], m.count(2, 6))) * m.pick(
                np.pi / 2, m.span(0.4, 1.5)
            )
            path = curve(
                np.cumsum(
                    [(0, 0), *(np.array([np.cos(turns), np.sin(turns)]).T * size / 3)], axis=0
                ),
                m.pick(0, 2),
            )
            return band(path, path + size * m.size(0.01, 0.06), d)
    return m.block(w, h, d)


def cluster(m: Maker) -> Part:
    """Primitives, each stuck on one that is already there."""
    whole, mirrored = primitive(m, 1.5), m.chance(0.6)
    for _ in range(m.count(1, 6)):
        anchor = whole.points[whole.faces[m.count(0, len(whole.faces) - 1)]].mean(axis=0)
        part = primitive(m, m.size(0.5, 1.6)).turned(
            m.count(0, 2), m.pick(0, 90, 180, m.span(0, 360))
        )
        whole += part.moved(*anchor).paired() if mirrored else part.moved(*anchor)
    return whole


def pattern(m: Maker) -> Part:
    """One primitive repeated around a hub, along a line or over a plate."""
    part, count = primitive(m, m.size(0.3, 1.5)), m.count(3, 9)
    x, y, z = np.ptp(part.points, axis=0) * m.span(1.05, 2)
    match m.count(0, 2):
        case 0:
            hub = m.span(0.2, 0.7)
            return m.sleeve(hub, hub * m.span(0, 0.9), y / 2) + part.moved(hub).ringed(count)
        case 1:
            return part.spread(count, x=x * count) + m.rod(
                (-x * count / 2, 0, 0), (x * count / 2, 0, 0), 0.03
            )
    columns, rows = m.count(2, 5), m.count(1, 3)
    return m.block(x * columns, y / 6, z * rows) + part.spread(columns, x=x * columns).spread(
        rows, z=z * rows
    )
