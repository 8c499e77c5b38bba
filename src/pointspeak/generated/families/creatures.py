"""People and animals, built from jointed limbs."""

import math

import numpy as np

from pointspeak.arrays import Doubles
from pointspeak.generated.families.fittings import wing
from pointspeak.generated.maker import Maker
from pointspeak.generated.parts import NOTHING, Part, cushion, lathe, slab

_HEAD = lathe(
    np.array(
        [
            (1 - np.linspace(-1, 1, 37) ** 2) ** 0.42,
            np.sin(np.linspace(-1, 1, 37) * 1.1) / np.sin(1.1),
        ]
    ).T
    / 2,
    48,
)


def _step(length: float, swing: float, spread: float = 0) -> Doubles:
    """A bone that hangs down, swung forward and spread sideways by angles in degrees."""
    swing, spread = math.radians(swing), math.radians(spread)
    reach = length * math.cos(spread)
    return np.array([length * math.sin(spread), -reach * math.cos(swing), reach * math.sin(swing)])


def _jointed(m: Maker, start: Doubles, upper: Doubles, lower: Doubles, r: float) -> Part:
    joint = start + upper
    bones = [
        (start - upper * 0.22, 0.3),
        (start, 1.1),
        (start + upper / 2, 0.95),
        (joint, 0.65),
        (joint + lower * 0.3, 0.75),
        (joint + lower, 0.42),
    ]
    return m.limb([(*at, r * swell) for at, swell in bones])


def _head(m: Maker) -> Part:
    """One unit tall, centred on the origin."""
    head = m.ball(0.72, 0.78, 0.86, 0, 0.12) + m.ball(0.6, 0.8, 0.64, 0, -0.1, 0.1)
    head += (
        m.rod((0, 0.1, 0.38), (0, -0.13, 0.43), 0.025, 0.075)
        + m.bead(0.1).scaled(0.4, 1.2, 0.8).moved(0.36).paired()
    )
    long = m.span(0.6, 1.2)
    hair = m.ball(0.8, long, 0.85, 0, 0.56 - long / 2, -0.1)
    hat = m.drum(0.38, 0.35, 0, 0.28) + m.drum(m.span(0.45, 0.75), 0.04, 0, 0.28)
    return head + m.pick(NOTHING, hair, hair, hat)


def person(m: Maker) -> Part:
    """Standing, walking, sitting or gesturing; lifelike, or stubby like a toy."""
    toy = m.chance(0.2)
    girth, head, long = (
        (m.span(1.3, 1.9), m.span(0.4, 0.6), m.span(0.5, 0.8))
        if toy
        else (m.span(0.9, 1.25), m.span(0.23, 0.27), 1)
    )
    chest, hips = m.span(0.17, 0.22) * girth**0.6, m.span(0.16, 0.19) * girth**0.6
    robot = m.chance(0.4 if toy else 0.05)
    trunk = m.spin(
        [
            (0.08, -0.1),
            (hips * 1.1, -0.02),
            (hips * 0.78, 0.2),
            (chest, 0.42),
            (chest, 0.52),
            (0.05, 0.56),
            (0.05, 0.66),
        ],
        smooth=True,
    ).scaled(z=0.68)
    skull = _head(m)
    if robot:
        trunk, skull = (
            m.block(chest * 2, 0.62, 0.3, 0, -0.05),
            m.block(0.9, 0.9, 0.8, 0, -0.5) + m.disc(0.13, 0.1, 0.22, 0.1, 0.38).paired(),
        )
    elif toy and m.chance(0.5):
        skull = (
            m.ball(1, 0.9, 0.9)
            + m.ball(0.35, 0.35, 0.15, 0.38, 0.42).paired()
            + m.ball(0.4, 0.3, 0.4, 0, -0.1, 0.4)
        )
    body = trunk + skull.sized(head).turned(1, m.span(-20, 20)).moved(0, 0.58 + head * 0.47, 0.015)
    pose = m.pick("stand", "stand", "walk", "walk", "walk", "sit", "spread", "act", "act")
    stride, spread = (
        m.span(10, 35) * (pose in {"walk", "act"}),
        m.pick(45, 88) if pose == "spread" else m.span(6, 16),
    )
    lower_body = NOTHING
    for side in (1, -1):
        swing, out, bend = -side * stride, spread, m.span(5, 35)
        if pose == "act":
            swing, out, bend = m.span(-30, 150), m.span(5, 60), m.span(0, 100)
        shoulder, upper, lower = (
            np.array([chest, 0.48, 0]),
            _step(0.29 * long, swing, out),
            _step(0.27 * long, swing + bend, out),
        )
        arm = _jointed(m, shoulder, upper, lower, 0.052 * girth) + m.bead(
            0.045 * girth, *(shoulder + upper + lower * 1.12)
        )
        body += arm.scaled(side)
        swing, bend = (
            (85, m.span(60, 100))
            if pose == "sit"
            else (side * stride + stride / 4, m.span(0, 1.3) * stride)
        )
        hip, upper, lower = (
            np.array([hips * 0.52, -0.02, 0]),
            _step(0.44 * long, swing, m.span(1, 9)),
            _step(0.42 * long, swing - bend, 2),
        )
        x, y, z = hip + upper + lower
        lower_body += (
            _jointed(m, hip, upper, lower, 0.088 * girth)
            + cushion(0.1 * girth, 0.09, 0.25, 0.7, 8).moved(x, y - 0.05, z + 0.06)
        ).scaled(side)
    body += m.maybe(0.12, m.pad(0.3, 0.4, 0.18, 0, 0.12, -0.19))
    if pose != "sit" and m.chance(0.2):
        lower_body += lathe(
            [(hips * 0.8, 0.18), (hips * 1.15, 0), (m.span(0.26, 0.4), -m.span(0.4, 0.85) * long)],
            m.sides,
        ).scaled(z=0.85)
    if pose != "sit" and m.chance(0.1):
        lower_body += m.block(0.7, 0.4, 0.7, 0, -0.86 * long - 0.42)
    return body.turned(0, m.span(-3, 25 if pose == "act" else 6)) + lower_body


def _face(m: Maker, hollowness: float) -> Part:
    """A head one unit tall, with its features pressed into one surface."""
    points = _HEAD.points * (0.7, 1, 0.85)
    x, y, z = points.T
    # Across, up, width, height and depth of the nose, eyes, brow, lips, mouth and chin.
    nose = 0.11 if hollowness == 1 else -0.1
    features = [
        (0, -0.1, 0.055, 0.08, nose),
        (0.14, 0.04, 0.08, 0.055, -0.05 * hollowness),
        (0.1, 0.14, 0.16, 0.04, 0.02),
        (0, -0.27, 0.11, 0.05, 0.05),
        (0, -0.28, 0.11, 0.018, -0.035),
        (0, -0.42, 0.14, 0.08, 0.09),
    ]
    across, up, wide, tall, deep = m.vary(features, 0.15).T[..., None]
    relief = deep * np.exp(-(((abs(x) - across) / wide) ** 2) - ((y - up) / tall) ** 2)
    jaw = (-y).clip(0)
    return Part(
        np.array(
            [
                x * (1 - jaw * 0.3 * hollowness**0.7),
                y,
                z + relief.sum(axis=0) * (z > 0) + jaw * 0.3 * (z < 0) * -z * 4,
            ]
        ).T,
        _HEAD.faces,
    )


def body_part(m: Maker) -> Part:
    """A head, a skull, a bust or a hand."""
    if m.chance(0.6):
        if m.chance(0.2):
            teeth = m.box(0.04, 0.1, 0.04, 0, -0.36, 0.36).spread(6, x=0.3)
            return _face(m, 3) + teeth
        head = _face(m, 1) + m.ball(0.07, 0.22, 0.14, 0.35, 0, -0.03).paired()
        head += m.maybe(0.5, m.lumpy(m.ball(0.8, 0.8, 0.9, 0, 0.17, -0.09), 0.02, 9)) + m.drum(
            0.22, 0.55, 0, -0.75, -0.05
        )
        shoulders = m.spin(
            [(0.4, -1.5), (0.95, -1.1), (0.9, -0.75), (0.2, -0.6)], smooth=True
        ).scaled(z=0.5)
        return m.lumpy(
            head + m.maybe(0.55, shoulders + m.maybe(0.5, m.drum(0.42, 0.3, 0, -1.75))), 0.012, 3
        )
    hand = m.pad(0.85, 0.95, 0.28) + m.rod((0, -m.span(0.3, 1), 0), (0, 0.2, 0), 0.34, 0.3).scaled(
        z=0.6
    )
    curl, fan = m.span(0, 40), m.span(2, 12)
    for i, length in enumerate((0.36, 0.45, 0.48, 0.44, 0.36)):
        first, second = -_step(length, -curl), -_step(length, -curl * 2.2)
        finger = m.limb(
            [
                (0, -0.1, 0, 0.12),
                (*first, 0.1),
                (*(first + second * 0.9), 0.085),
                (*(first + second), 0.03),
            ]
        )
        hand += (
            finger.turned(2, (1.5 - i) * fan).moved((i - 1.5) * 0.21, 0.88)
            if i < 4
            else finger.turned(2, -50).moved(0.33, 0.28)
        )
    return hand


def quadruped(m: Maker) -> Part:
    """From mice to giraffes and lizards; the trunk is one unit long."""
    r, reptile = m.span(0.15, 0.3), m.chance(0.22)
    leg, neck, rise = m.span(0.3, 0.8), m.size(0.15, 0.75) * (1.25 - r * 1.5), m.span(10, 65)
    chest, rump = r * m.span(0.95, 1.2), r * m.span(0.85, 1.1)
    body = m.loft(
        [
            (-0.6, 0.03, 0, 0.1),
            (-0.5, rump * 0.85, -rump, rump),
            (-0.1, r * 0.85, -r * 0.9, r * 0.85),
            (0.35, chest * 0.9, -chest * 1.1, chest),
            (0.55, r / 2, -r / 2, r * 0.8),
            (0.58, 0.02, 0, 0.1),
        ]
    )
    size, snout = m.span(0.085, 0.15) + r * 0.12, m.span(1.1, 2.6)
    if leg > 0.55 and r < 0.23 and m.chance(0.3):
        neck, rise, size = m.span(0.6, 1.2), m.span(50, 70), 0.09
    poll = np.array([0, r * 0.3, 0.48]) + _step(neck, 90 + rise)
    body += m.limb(
        [
            (0, 0, 0.3, r * 0.85),
            (*((poll + np.array([0, 0, 0.45])) / 2), size * 0.95),
            (*poll, size * 0.75),
        ]
    )
    head = m.loft(
        [
            (-1, 0.1, -0.1, 0.1),
            (-0.7, 0.9, -0.9, 1),
            (0.5, 0.9, -0.9, 0.95),
            (0.9, 0.5, -0.75, 0.3),
            (snout + 0.2, 0.45, -0.7, 0.15),
            (snout + 0.3, 0.1, -0.4, -0.1),
        ]
    )
    ear = (
        m.ball(0.6, 1, 0.2, 0, 0.4)
        .sized(m.size(0.7, 1.8))
        .turned(2, -m.pick(10, 25, 80, 150))
        .moved(0.55, 0.6, -0.3)
    )
    head += (m.bead(0.14, 0.62, 0.35, 0.55) + (NOTHING if reptile else ear)).paired()
    if m.chance(0.25):
        horn = m.limb(
            [
                (0.3, 0.7, 0, 0.2),
                (m.span(0.6, 1.6), 1.3, -0.3, 0.14),
                (1, m.span(1.6, 3), m.span(-1.2, 0.5), 0.03),
            ]
        )
        head += (
            horn
            + m.maybe(
                0.4, m.rod((0.8, 1.4, -0.3), (0.6, 2.2, 0.7), 0.1, 0.03).repeated(2, 0.2, 0.5)
            )
        ).paired()
    elif r > 0.25 and not reptile and m.chance(0.35):
        head += (
            m.limb(
                [
                    (0, 0, 0.8, 0.55),
                    (0, -0.3, snout + 0.8, 0.4),
                    (0, -2.8, snout, 0.25),
                    (0, -3.3, snout + 0.5, 0.18),
                ]
            )
            + m.ball(1.6, 2.2, 0.2, 1.3, -0.1, -0.4).paired()
        )
    body += (
        head.sized(size).turned(0, m.span(0, 40)).turned(1, m.pick(0, m.span(-35, 35))).moved(*poll)
    )
    stride, thick, sprawl = (
        m.pick(0, m.span(5, 22)),
        r * m.span(0.3, 0.5),
        65 * (reptile and leg < 0.55),
    )
    # Sitting or two-legged animals tip their trunks up, and their legs still hang down.
    tilt = m.span(20, 50) if not sprawl and m.chance(0.2) else 0
    limbs = NOTHING
    for z, crook in ((0.35, -4), (-0.4, m.span(8, 28))):
        for side in (1, -1):
            swing = side * stride * math.copysign(1, z)
            top, upper, lower = (
                np.array([r * 0.52, -r * 0.2, z]),
                _step(leg / 2 + r / 3, swing + crook, sprawl),
                _step(leg / 2, swing - crook),
            )
            if tilt:
                top = _step(z, 90 + tilt) + top * (1.2, 1, 0)
                reach = 0.4 * math.sin(math.radians(tilt)) + r * 1.3 + top[1]
                if reptile:
                    bone, fold = (0.15, 60) if z > 0 else (0.45, 25)
                else:
                    bone, fold = (reach / 2, 0) if z > 0 else (0.25, 68)
                upper, lower = _step(bone, fold, 8), _step(bone, fold if z > 0 else -fold)
            x, y, at = top + upper + lower
            paw = m.bead(thick * 0.6).scaled(1, 0.7, 1.4).moved(x, y, at + 0.02)
            limbs += (_jointed(m, top, upper, lower, thick * (1.2 if z < 0 else 1)) + paw).scaled(
                side
            )
    long, root, drop = (
        (m.span(0.8, 1.5), r * 0.75, -0.2)
        if reptile
        else (m.size(0.12, 0.55), m.span(0.025, 0.06), m.span(-1.5, 1))
    )
    drop = 0.6 if tilt else drop
    body += m.limb(
        [
            (0, r * 0.45 - root / 2, -0.35, root),
            (0, r * 0.6 - root * 0.7, -0.55 - long / 2, root * 0.7),
            (m.span(-0.2, 0.2) * long, drop * long, -0.55 - long * 0.8, 0.012),
        ]
    )
    if reptile:
        spines = (
            slab([(-0.07, 0), (0.07, 0), (0, 0.2)], 0.02)
            .turned(1, 90)
            .moved(y=r * 0.8)
            .spread(6, z=1)
        )
        body += m.maybe(
            0.8,
            m.pick(
                spines,
                m.ball(1, 0.6, 1.3, 0, 0.05),
                wing(1.1, 0.7, 0.15, 0.2, 0.03).turned(2, 35).moved(0, r / 2, 0.4).paired(),
            ),
        )
    return body.turned(0, -tilt) + limbs


def bird(m: Maker) -> Part:
    r, neck, flying = m.span(0.18, 0.3), m.size(0.15, 0.8), m.chance(0.35)
    tilt = 0 if flying else m.span(5, 55)
    body = m.spin(
        [(0.03, -0.6), (r * 0.7, -0.25), (r * 1.2, 0.15), (r * 0.6, 0.42), (0.02, 0.45)],
        smooth=True,
    ).turned(0, 90)
    body += m.loft(
        [(-m.span(0.7, 1.1), m.span(0.06, 0.25), 0, 0.02), (-0.35, 0.07, -0.04, 0.06)], smooth=False
    )
    if flying:
        span = m.span(0.5, 0.8)
        pinion = wing(span, 0.42, 0.5, -0.15, 0.08) + wing(span, 0.5, 0.08, 0.35, 0.08).turned(
            2, -20
        ).moved(span, 0, 0.15)
        body += pinion.turned(2, m.span(0, 45)).moved(0, 0.05, 0.25).paired()
    else:
        body += m.ball(0.14, r * 1.3, 0.8, r * 0.78, 0.04, -0.1).paired()
    base = _step(0.3, 90 + tilt)
    poll, size = base + _step(neck, 105 if flying else 160), m.span(0.1, 0.16)
    body = (
        body.turned(0, -tilt)
        + m.rod(base, poll, r * 0.5, size * 0.55)
        + m.ball(size * 1.8, size * 2, size * 2.2, *poll)
    )
    body += m.rod(poll, poll + _step(size + m.size(0.08, 0.35), 80), size * 0.55, 0.005)
    y = -r - m.size(0.12, 0.8)
    leg = m.rod((0, -r / 2, -0.05), (0, y, 0), 0.025, 0.014) + m.bar(
        (0, y, 0), (0, y, 0.14), 0.02
    ).ringed(3)
    return body if flying else body + leg.moved(r * 0.4).paired()


def fish(m: Maker) -> Part:
    h, w = m.size(0.14, 0.45), m.span(0.08, 0.2)
    body = m.loft(
        [
            (-0.8, 0.015, -0.04, 0.04),
            (-0.4, w * 0.6, -h * 0.6, h * 0.6),
            (0.2, w * 1.1, -h * 1.1, h * 1.1),
            (0.7, w * 0.7, -h * 0.6, h * 0.55),
            (0.9, 0.02, -0.05, 0),
        ]
    )
    fluke = (
        wing(m.span(0.2, 0.42), 0.25, m.span(0.03, 0.2), m.span(0.15, 0.35)).paired().moved(z=-0.68)
    )
    body += fluke.turned(2, m.pick(90, 90, 90, 0)) + wing(
        h + m.span(0.1, 0.28), m.span(0.5, 0.9), 0.08, 0.5, 0.05
    ).turned(2, 90).moved(z=0.4)
    fin = wing(m.span(0.2, 0.45), 0.22, 0.07, 0.22).turned(2, -35).moved(w / 2, -h * 0.3, 0.45)
    body += (
        fin + fin.sized(0.55).moved(0, -h * 0.2, -0.5) + m.bead(0.035, w * 0.55, h * 0.12, 0.66)
    ).paired()
    return Part(body.points + body.points[:, 2:] ** 2 * (m.span(-0.2, 0.2), 0, 0), body.faces)


def crawler(m: Maker) -> Part:
    """Insects, spiders, crabs and snakes."""
    if m.chance(0.15):
        t = np.linspace(0, 1, 28)
        girth = np.interp(t, [0, 0.3, 0.88, 0.95, 1], [0.005, 0.05, 0.04, 0.065, 0.02])
        return m.limb(
            np.array(
                [
                    np.sin(t * m.span(8, 16)) * 0.25,
                    (t - 0.75).clip(0) * m.span(0, 2),
                    t * m.span(1, 2),
                    girth,
                ]
            ).T
        )
    w, long, pairs = m.span(0.25, 0.7), m.span(0.5, 1.1), m.pick(3, 3, 4)
    crab = pairs == 4 and m.chance(0.5)
    body = (
        m.ball(1, 0.32, 0.7)
        if crab
        else m.ball(0.3, 0.26, 0.42)
        + m.ball(w, w * 0.7, long, 0, 0.03, -0.1 - long / 2)
        + m.ball(0.25, 0.22, 0.24, 0, 0.02, 0.3)
    )
    reach, r = m.span(0.5, 1), m.span(0.018, 0.04)
    leg = m.limb(
        [
            (0.05, 0, 0, r * 1.3),
            (reach * 0.55, m.span(0.05, 0.4), 0, r),
            (reach * 0.85, -0.1, 0, r * 0.8),
            (reach, -0.35, 0, r / 3),
        ],
        0,
    )
    side = m.pipe([(0.05, 0.08, 0.35), (0.12, 0.3, 0.5), (0.3, 0.3, m.span(0.55, 0.9))], 0.01)
    if crab:
        side = m.pipe([(0.3, 0, 0.1), (0.65, 0.05, 0.4), (0.4, 0.05, 0.6)], 0.05) + m.ball(
            0.36, 0.18, 0.2, 0.3, 0.05, 0.62
        )
    for angle in np.linspace(-15 if crab else -45, 50, pairs):
        side += leg.turned(1, angle)
    if pairs == 3 and m.chance(0.55):
        vane = m.ball(1.1, 0.015, m.size(0.25, 0.9), 0.55)
        side += (
            (vane.turned(1, -15) + vane.sized(0.8).turned(1, 35))
            .turned(2, m.span(5, 45))
            .moved(y=0.1)
        )
    return body + side.paired()
