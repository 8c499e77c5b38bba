"""Seats, tables, beds, storage and the fixtures of rooms, in metres."""

import numpy as np

from pointspeak.generated.families.fittings import castors, grip, legs, pedestal, railing, tap
from pointspeak.generated.maker import Maker
from pointspeak.generated.parts import NOTHING, Part, arc, band, box, curve, sheet


def seat(m: Maker) -> Part:
    """Chairs, stools and benches."""
    long = m.chance(0.2)
    w, d = m.span(1.1, 2) if long else m.span(0.38, 0.58), m.span(0.38, 0.52)
    h, bar = m.span(0.38, 0.48) if long or m.chance(0.8) else m.span(0.55, 0.8), m.size(0.022, 0.06)
    swivel = not long and m.chance(0.25)
    soft = m.chance(0.8 if swivel else 0.3)
    thick = m.span(0.05, 0.11) if soft else m.span(0.02, 0.045)
    top = (m.pad if soft else m.block)(w, thick, d)
    if long and not soft and m.chance(0.7):
        top = m.box(w, thick, d / 6).spread(5, z=d)
    if not long and m.chance(0.1 if h < 0.5 else 0.6):
        base = pedestal(m, w / 2, h, 0.03) if m.chance(0.4) else legs(m, w * 0.7, h, w * 0.7, bar)
        rest = m.maybe(0.4, m.ring(w * 0.42, 0.01).moved(y=h / 3))
        return (
            base + rest + m.pick(m.drum(w / 2, thick), m.pad(w * 0.85, thick, w * 0.85)).moved(y=h)
        )
    base = m.pick(castors, pedestal)(m, w * 0.6, h, 0.028) if swivel else legs(m, w, h, d, bar)
    rise = m.span(0.3, 0.75 if swivel else 0.58)
    if not long and m.chance(0.15):
        cantilever = m.pipe(
            [(0, 0, -d / 2), (0, 0, d / 2), (0, 0.05, d / 2), (0, h, d / 2), (0, h, -d / 2)], 0.014
        )
        return m.pick(base, base, cantilever.moved(w * 0.45).paired()) + _shell(
            m, w, rise, d
        ).moved(y=h)
    if not long and m.chance(0.1):
        wall = band(arc(-10, 190, 13) * (w / 2), arc(-10, 190, 13) * (w / 2 + thick), rise * 0.8)
        return base + top.moved(y=h) + wall.turned(0, -90).moved(y=h + rise * 0.4)
    if swivel or m.chance(0.4):
        gap = m.pick(0, rise * m.span(0.1, 0.5))
        back = m.pad(w, rise - gap, thick, 0, gap)
        bowed = back.points[:, :1] ** 2 * (0, 0, m.span(0, 0.25) / w**2)
        back = Part(back.points + bowed, back.faces)
        back += m.box(bar, rise * 0.7, bar, 0.02 if swivel else (w - bar) / 2, 0, -0.01).paired()
    else:
        back = railing(m, w, rise, bar, 14 if long else 6)
    back = back.turned(0, -m.span(0, 16)).moved(0, h, (bar - d) / 2)
    x, y = w / 2, h + m.span(0.2, 0.27)
    arm = m.pipe([(x, h, d * 0.35), (x, y, d * 0.45), (x, y, 0), (x, y, -d * 0.55)], bar / 2)
    if m.chance(0.5):
        arm = m.block(0.055, 0.03, d * 0.9, x, y, -d / 10) + m.box(bar, y - h, bar, x, h, d / 4)
    return base + top.moved(y=h) + m.maybe(0.93, back) + m.maybe(0.35 + swivel / 3, arm.paired())


def _shell(m: Maker, w: float, rise: float, d: float) -> Part:
    """A seat and back moulded in one piece."""
    lean, cup = m.span(0.03, 0.25), m.span(0, 0.14)
    spine = [
        (0.9, -0.03, d / 2),
        (1, 0.02, d * 0.4),
        (1, 0, -d / 2),
        (m.span(0.7, 1.1), rise * 0.7, -d / 2 - lean * 0.7),
        (m.span(0.5, 1), rise, -d / 2 - lean),
    ]
    half, y, z = curve(spine, m.rounds).T[..., None]
    across, back = np.linspace(-1, 1, 9), np.minimum(y / rise * 2, 1)
    grid = [half * across * w / 2, y + cup * across**2 * (1 - back), z + cup * across**2 * back]
    return sheet(np.stack(grid, axis=-1))


def upholstered(m: Maker) -> Part:
    """Armchairs, sofas and corner sofas."""
    places, each, d = m.pick(1, 1, 2, 2, 3, 3, 4), m.span(0.52, 0.75), m.span(0.7, 1)
    w, lift, h = places * each, m.size(0.02, 0.2), m.span(0.28, 0.36)
    arm, rise, back = m.size(0.08, 0.28), m.span(0.65, 1), m.span(0.12, 0.25)
    solid, split = m.pick(m.pad, m.block), m.pick(places, places, 1)
    body = solid(w + arm, h - lift, d, 0, lift) + solid(
        w + arm, rise - lift, back, 0, lift, (back - d) / 2
    )
    body += m.pad(w / split, 0.15, d - back, 0, h - 0.02, back / 2 + 0.02).spread(split, x=w)
    pillow = m.pad(w / split, rise - h - m.span(0, 0.1), 0.17).turned(0, -m.span(5, 18))
    body += m.maybe(0.75, pillow.moved(0, h + 0.1, back - d / 2 + 0.08).spread(split, x=w))
    top, x = m.span(0.5, min(rise, 0.72)), (w + arm) / 2
    side = solid(arm, top - lift, d, x, lift) + m.maybe(
        0.3, m.disc(arm * 0.65, d, x + 0.02, top - 0.04, -d / 2)
    )
    body += m.maybe(0.88, side.paired()) + m.drum(0.03, lift + 0.03, w / 2, 0, d * 0.42).cornered()
    if places > 2 and m.chance(0.35):
        body += solid(
            each, h + 0.12 - lift, m.span(0.9, 1.6), m.pick(-1, 1) * (w - each) / 2, lift, d * 0.7
        )
    throw = m.pad(0.36, 0.36, 0.12).turned(0, -25).turned(1, -30).moved(w / 2 - 0.2, h + 0.1, 0.08)
    return body + m.maybe(0.25, throw.paired() if places > 1 else NOTHING)


def table(m: Maker) -> Part:
    w, d, h = m.size(0.5, 2.2), m.span(0.45, 1), m.pick(m.span(0.3, 0.55), m.span(0.68, 0.9))
    thick, bar, inset = m.size(0.015, 0.08), m.size(0.03, 0.1), m.span(0.8, 1)
    if m.chance(0.25):
        base = (
            pedestal(m, d * 0.35, h, bar * 0.7)
            if m.chance(0.6)
            else legs(m, d * 0.7, h, d * 0.7, bar)
        )
        return (base + m.drum(d * 0.58, thick, 0, h)).scaled(m.pick(1, 1, 1.5))
    top = m.block(w, thick, d, 0, h)
    if w < 1 or h < 0.6 or m.chance(0.4):
        shelf = m.maybe(0.25, m.box(w * inset, 0.02, d * inset, 0, h * m.span(0.2, 0.6)))
        return top + shelf + legs(m, w * inset, h, d * inset, bar)
    low = m.pick(0, h * m.span(0.1, 0.6))
    pier = carcass(m, 0.4, h - low, d * 0.92, 1, m.count(2, 4), 1).moved(w / 2 - 0.22, low)
    desk = (
        top
        + (pier.paired() if m.chance(0.4) else pier)
        + m.box(0.03, h, d * 0.95, w / 2 - 0.02).paired()
    )
    if m.chance(0.25):
        desk += carcass(m, w, m.span(0.3, 0.8), 0.25, m.count(1, 3), 2, 0.2).moved(
            0, h, 0.125 - d / 2
        )
    elif m.chance(0.25):
        desk += (m.box(0.55, thick, 1, 0, h) + m.box(0.55, h, 0.03, 0, 0, 0.48)).moved(
            0.275 - w / 2, 0, d / 2 + 0.5
        )
    return desk.scaled(m.pick(-1, 1)) + m.maybe(0.5, m.box(w, h / 2, 0.02, 0, h / 2, -d * 0.4))


def bed(m: Maker) -> Part:
    w, d, lift, bar = m.span(0.9, 1.9), m.span(1.9, 2.2), m.size(0.05, 0.3), m.span(0.04, 0.09)
    thick, pillows = m.span(0.14, 0.3), 1 + (w > 1.25)
    level = lift + 0.15 + thick
    berth = m.block(w + 0.06, 0.18, d + 0.05, 0, lift) + m.pad(w, thick, d, 0, lift + 0.15)
    pillow = m.pad(w / pillows * 0.8, 0.13, 0.4).turned(0, m.span(0, 35))
    berth += m.maybe(0.85, pillow.moved(0, level, 0.28 - d / 2).spread(pillows, x=w))
    berth += m.maybe(
        0.6, m.lumpy(m.pad(w + 0.1, thick, d * 0.7, 0, level - thick + 0.04, d * 0.16), 0.008, 5)
    )
    posts = m.box(bar, lift, bar, w / 2, 0, d / 2)
    if w < 1.25 and m.chance(0.5):
        sides = railing(m, d, 0.7, bar, 14).turned(1, 90).moved(w / 2, level - 0.2).paired()
        if m.chance(0.5):
            ends = railing(m, w, 0.7, bar).moved(0, level - 0.2, d / 2).paired(2)
            return berth + sides + ends + m.box(bar, level + 0.55, bar, w / 2, 0, d / 2).cornered()
        ladder = m.box(bar, 1.5, bar, 0, 0, 0.2).paired(2) + m.box(
            0.03, 0.04, 0.4, 0, 0.3
        ).repeated(4, y=0.3)
        berth = berth.repeated(2, y=1.1) + sides.scaled(y=0.5).moved(y=1.1 + level / 2)
        return (
            berth
            + ladder.moved(w / 2 + 0.05, 0, d / 4)
            + m.box(bar, level + 1.4, bar, w / 2, 0, d / 2).cornered()
        )
    rise = level + m.span(0.25, 0.8)
    board = m.pick(
        railing(m, w + 0.1, rise, bar, 12), m.pad(w + 0.1, rise, 0.12), m.block(w + 0.1, rise, bar)
    )
    foot = m.maybe(0.45, board.scaled(y=(level + 0.1) / rise).moved(z=d / 2))
    return berth + posts.cornered() + board.moved(z=-d / 2) + foot


def carcass(m: Maker, w: float, h: float, d: float, columns: int, rows: int, closed: float) -> Part:
    """Boards around compartments; a share of the rows have doors or drawers."""
    board, tall, wide = m.size(0.015, 0.04), h / rows, w / columns
    body = m.box(w, board, d).repeated(rows + 1, y=(h - board) / rows)
    body += m.box(board, h, d, (board - w) / 2).repeated(columns + 1, x=(w - board) / columns)
    body += m.maybe(0.8 + closed, m.box(w, h, 0.01, 0, 0, -d / 2))
    shut = round(rows * closed)
    if shut:
        gap = m.span(0.012, 0.035)
        front = m.box(wide - gap, tall - gap, 0.035, 0, gap / 2)
        front += m.maybe(
            0.35, m.frame(wide - gap, tall - gap, min(wide, tall) / 7, 0.06).moved(y=gap / 2)
        )
        pull = (
            m.bead(0.02, 0, 0, 0.02)
            if m.chance(0.35)
            else grip(m, min(wide, tall) * m.span(0.3, 0.7), 0.008)
        )
        pull = pull.turned(2, 90).moved(wide * 0.36) if tall > wide else pull
        front += pull.moved(0, tall * 0.55, 0.02)
        for column in range(columns):
            stack = front.scaled((-1) ** column).moved((column + 0.5) * wide - w / 2, 0, d / 2)
            body += stack.repeated(shut, y=tall)
    if shut < rows and m.chance(0.4):
        for row in range(shut, rows):
            book = m.box(
                0.035, min(0.3, tall * m.span(0.55, 0.8)), d * 0.7, m.span(-0.45, 0) * w, row * tall
            )
            body += book.repeated(m.count(1, 1 + int(w * 10)), x=0.043)
    return body


def storage(m: Maker) -> Part:
    w, h, d = m.size(0.4, 2), m.size(0.4, 2.1), m.span(0.28, 0.62)
    columns, rows = max(1, round(w / m.span(0.4, 0.9))), max(1, round(h / m.span(0.2, 0.42)))
    match m.count(0, 4):
        case 0:
            body = carcass(m, w, h, d, max(1, round(w / 0.5)), 1, 1)
        case 1:
            low = carcass(m, w, h * 0.4, d, columns, m.count(1, 3), 1)
            high = carcass(m, w, h * 0.6, d * 0.7, columns, *m.pick((1, 1), (rows // 2 + 1, 0)))
            body = low + high.moved(0, h * 0.4, -d * 0.15)
        case 2:
            body = carcass(m, w, h, d, columns, min(rows, 6), 1)
        case _:
            body = carcass(m, w, h, d * 0.75, columns, rows, m.pick(0, 0, 0.35))
            d *= 0.75
            if m.chance(0.2):
                return (
                    m.box(w, 0.03, d, 0, 0.1).repeated(rows + 1, y=h / rows)
                    + m.box(0.035, h + 0.13, 0.035, w / 2, 0, d / 2).cornered()
                )
    lip, lift = m.span(0.02, 0.08), m.size(0.05, 0.35 if h < 1.2 else 0.12)
    base = (
        legs(m, w, lift, d, 0.05)
        if m.chance(0.5)
        else m.box(w - 0.03, lift / 2, d - 0.05, 0, lift / 2)
    )
    return body + m.maybe(0.6, m.block(w + lip, 0.035, d + lip, 0, h)) + base.moved(y=-lift)


def basin(m: Maker) -> Part:
    """Washbasins, kitchen sinks and baths."""
    square, bath = m.pick(1, 0.6, 0.35, 0.2), m.chance(0.4)
    w, d = (m.span(1.4, 1.8), m.span(0.7, 1)) if bath else (m.span(0.4, 0.7), m.span(0.35, 0.5))
    h, inner = m.span(0.45, 0.6) if bath else m.span(0.12, 0.22), m.span(0.8, 0.92)
    pit = curve([(inner, 1), (inner * 0.92, 0.2), (inner * 0.6, 0.12), (0, 0.1)], m.rounds)
    built_in = m.chance(0.5)
    outside = (
        [(1, 0.97)] if built_in else curve([(0.5, 0), (m.span(0.75, 1), 0.05), (0.95, 0.92)], 1)
    )
    bowl = m.spin([*outside, (1, 0.93), (1, 1), *pit], square=square) if not built_in else NOTHING
    across = w * (1 if bath else m.pick(1.1, m.span(1.2, 2.6)))
    if built_in:
        angles = arc(45, 405, 25)
        rim = np.sign(angles) * np.abs(angles) ** square
        edge = angles / np.abs(angles).max(axis=1, keepdims=True) * (across / w, 1.15)
        rings = [(edge, 0), (edge, 1), *((rim * radius, y) for radius, y in pit)]
        bowl = sheet(np.array([np.insert(ring, 1, y, axis=1) for ring, y in rings], float))
    bowl = bowl.scaled(w / 2, h, d / 2)
    if bath:
        feet = m.maybe(
            0.6 * (not built_in),
            m.rod((w * 0.3, -0.1, d * 0.3), (w * 0.27, 0.1, d / 4), 0.03, 0.05).cornered(),
        )
        return bowl + feet + m.maybe(0.7, tap(m, 0.17).turned(1, 90).moved(-w * 0.47, h))
    bowl += tap(m, m.span(0.12, 0.28)).moved(0, h, -d * 0.48)
    if built_in:
        under = carcass(m, across, 0.65, d * 1.1, max(1, round(across / 0.45)), m.pick(1, 1, 3), 1)
        return bowl + m.maybe(0.7, under.moved(y=-0.65))
    return bowl + m.maybe(
        0.6, m.spin([(0.14, -0.65), (0.07, -0.5), (0.08, -0.1), (0.12, 0.02)], smooth=True)
    )


def toilet(m: Maker) -> Part:
    h, long, square = m.span(0.36, 0.44), m.span(1.15, 1.45), m.pick(1, 1, 0.7, 0.5)
    foot = m.span(0.1, 0.17)
    wall = [
        (foot, 0),
        (foot * 0.85, h * 0.4),
        (0.185, h * 0.75),
        (0.19, h),
        (0.14, h),
        (0.11, h * 0.6),
        (0.03, h / 2),
    ]
    bowl = (
        m.spin(curve(wall, 1), square=square) + m.ring(0.165, 0.03).scaled(y=0.5).moved(y=h)
    ).scaled(z=long)
    lid = m.spin([(0.19, 0), (0.18, 0.025)], square=square).scaled(z=long).moved(z=0.18 * long)
    bowl += m.maybe(0.8, lid.turned(0, m.pick(0, -92)).moved(0, h + 0.015, -0.17 * long))
    w, rise, z = m.span(0.34, 0.48), m.span(0.28, 0.42), -0.19 * long - 0.09
    tank = m.pick(m.pad, m.block)(w, rise, 0.18, 0, h, z) + m.block(
        w + 0.02, 0.03, 0.2, 0, h + rise - 0.01, z
    )
    tank += m.drum(0.025, 0.035, 0, h + rise, z)
    return bowl + m.block(foot * 1.8, h, 0.32, 0, 0, z + 0.1) + m.maybe(0.88, tank)


def panel(m: Maker) -> Part:
    """Doors, windows, pictures, mirrors and radiators."""
    w, h, bar = m.span(0.5, 1.6), m.span(0.6, 1.5), m.size(0.04, 0.12)
    match m.count(0, 4):
        case 0 | 1:
            w, h, columns, rows = m.span(0.7, 1), m.span(1.9, 2.3), m.count(1, 2), m.count(1, 4)
            inset = m.frame(w * 0.65 / columns, h * 0.72 / rows, 0.025, 0.075).moved(
                y=h / 2 - h * 0.36 / rows
            )
            door = m.box(w, h, 0.045) + m.maybe(
                0.75, inset.spread(columns, x=w * 0.85).spread(rows, y=h * 0.9)
            )
            door += grip(m, 0.12, 0.012).moved(-w * 0.38, 1, 0.02).paired(2)
            if m.chance(0.2):
                door, w = door.moved(w / 2).paired(), 2 * w
            return door + m.maybe(0.65, m.frame(w + 2 * bar, h + bar, bar, 0.13))
        case 2:
            columns, rows = m.count(1, 4), m.count(1, 3)
            pane = m.frame(w / columns, h / rows, 0.02, 0.04).moved(y=(h - h / rows) / 2)
            window = m.frame(w, h, bar, 0.1) + pane.spread(columns, x=w).spread(rows, y=h)
            return window + m.maybe(0.5, m.box(w, h, 0.005)) + m.box(w + 0.1, 0.04, 0.22)
        case 3:
            picture = m.frame(w, h, bar, 0.05) + m.box(w, h, 0.01)
            if m.chance(0.35):
                picture = (m.hoop(0.5, bar / 2) + m.disc(0.5, 0.01)).moved(y=0.5).scaled(w, h)
            stand = m.bar((0, h * 0.7, -h * 0.15), (0, 0, -h / 2), 0.05)
            return picture.turned(0, -12) + stand if m.chance(0.5) else picture
    fins = m.pad(0.05, h * 0.6, 0.14).spread(min(14, int(w * 12)), x=w * 0.8)
    return fins + m.rod((-w * 0.45, 0.06, 0), (w * 0.45, 0.06, 0), 0.025).repeated(
        2, y=h * 0.6 - 0.12
    )


def steps(m: Maker) -> Part:
    """Straight, open and spiral stairs, and ladders."""
    count, w, rise, run = m.count(4, 15), m.span(0.8, 1.6), m.span(0.16, 0.2), m.span(0.22, 0.32)
    match m.count(0, 4):
        case 0:
            tread = m.box(0.9, 0.04, 0.3, 0.45) + m.box(0.025, 0.9, 0.025, 0.88)
            stair, angles = m.drum(0.07, rise * (count + 9)), np.arange(count + 4) * 22
            for i, angle in enumerate(angles.tolist()):
                stair += tread.turned(1, angle).moved(y=(i + 1) * rise)
            x, z = 0.88 * np.cos(np.radians(angles)), -0.88 * np.sin(np.radians(angles))
            return stair + m.pipe(np.array([x, (angles / 22 + 1) * rise + 0.9, z]).T[::2], 0.025)
        case 1:
            h = 0.28 * (count // 2 + 3)
            ladder = m.box(0.04, h, 0.07, 0.22).paired() + m.box(0.44, 0.03, 0.05, 0, h / 2).spread(
                count // 2 + 3, y=h
            )
            ladder = ladder.moved(y=-h).turned(0, -m.span(8, 20))
            return ladder.paired(2) if m.chance(0.5) else ladder
        case 2:
            stair = m.box(w, 0.04, run * 1.1, 0, rise).repeated(count, 0, rise, -run)
            stair += m.bar(
                (w / 2, 0, run / 2), (w / 2, rise * count, run * (0.5 - count)), 0.11
            ).paired()
        case _:
            top = [(run * (i + j - 0.5), rise * (i + 1)) for i in range(count) for j in (0, 1)]
            drop = m.pick(0.35, 9)
            stair = band([(x, max(0, x * rise / run - drop)) for x, _ in top], top, w).turned(1, 90)
    rail = m.box(0.03, 0.9, 0.03, w / 2, rise).repeated(count, 0, rise, -run)
    rail += m.bar((w / 2, rise + 0.9, 0), (w / 2, rise * count + 0.9, run * (1 - count)), 0.05)
    return stair + m.pick(NOTHING, rail, rail.paired())


def fixture(m: Maker) -> Part:
    """Hearths, hoods, coat stands, taps, showers and counters."""
    w, h, d = m.span(0.7, 1.6), m.span(0.9, 1.3), m.span(0.3, 0.55)
    match m.count(0, 5):
        case 0:
            hearth = m.frame(w, h + 0.15, w * m.span(0.13, 0.25), d).moved(y=-0.05) + m.box(
                w, h, 0.03, 0, 0, -d / 2
            )
            hearth += m.block(w + 0.2, 0.07, d + 0.15, 0, h + 0.1) + m.block(
                w + 0.2, 0.2, d + 0.3, 0, -0.05, 0.1
            )
            return hearth + m.maybe(0.3, m.box(w * 0.6, h, d * 0.8, 0, h))
        case 1:
            canopy = box(w, m.size(0.05, 0.4), 0.55, m.span(0.3, 0.8)) + m.box(
                w, 0.05, 0.55, 0, -0.05
            )
            return canopy + m.pick(m.box(w * 0.3, h * 0.7, 0.22), m.drum(0.1, h * 0.7))
        case 2:
            hook = m.pipe([(0, 0, 0), (0.15, -0.05, 0), (0.22, 0.15, 0)], 0.012).ringed(
                m.count(3, 6)
            )
            return pedestal(m, 0.28, 1.75, 0.022) + hook.moved(y=1.6).repeated(
                m.count(1, 2), y=-0.3
            )
        case 3:
            return tap(m, 1) + m.maybe(0.4, m.pad(1.4, 0.08, 0.35))
        case 4:
            screen = m.frame(0.9, 2, 0.035, 0.04).moved(z=0.45) + m.box(0.9, 2, 0.02, 0, 0, -0.45)
            rose = m.pipe([(0, 1, -0.42), (0, 2, -0.42), (0, 1.95, -0.1)], 0.015) + m.drum(
                0.1, 0.03, 0, 1.92, -0.1
            )
            return m.tray(0.9, 0.12, 0.9, 0.05) + screen + screen.turned(1, 90) + rose
    units = m.count(2, 5)
    run = carcass(m, units * 0.55, 0.85, 0.58, units, m.pick(1, 1, 3), 1) + m.box(
        units * 0.55 + 0.04, 0.04, 0.64, 0, 0.85
    )
    wall = carcass(m, units * 0.55, 0.65, 0.32, units, 1, 1).moved(0, 1.45, -0.13) + m.box(
        units * 0.55, 1.4, 0.02, 0, 0.1, -0.29
    )
    return run + m.pick(wall, run.turned(1, 90).moved(0.3 - units * 0.275, 0, 0.3 + units * 0.275))
