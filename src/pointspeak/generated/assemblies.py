"""Random objects, built the ways that made and grown things are built.

They are the only shapes that the surface network and the drift correction learn from.
"""

from typing import Any

import numpy as np
from numpy.random import Generator

from pointspeak.generated.parts import (
    Part,
    box,
    curve,
    cushion,
    cylinder,
    joined,
    lathe,
    sheet,
    slab,
    tube,
)
from pointspeak.shape import Shape


def random_object(rng: Generator) -> Shape:
    """A mesh with Y up."""
    part = _random_family(rng)
    if rng.random() < 0.15:
        top = _random_family(rng)
        scale = rng.uniform(0.3, 0.8) * np.ptp(part.points) / np.ptp(top.points)
        lift = np.quantile(part.points[:, 1], 0.9) - scale * top.points[:, 1].min()
        part = joined(part, top.scaled(scale, scale, scale).moved(y=lift))
    return part.shape()


def _random_family(rng: Generator) -> Part:
    shares = {
        _legged: 0.18, _carcass: 0.14, _turned: 0.12, _hull: 0.14, _limbed: 0.1,
        _branching: 0.06, _cluster: 0.1, _patterned: 0.06, _extruded: 0.06, _post: 0.04,
    }  # fmt: skip
    return list(shares)[rng.choice(len(shares), p=list(shares.values()))](rng)


def _pick(rng: Generator, options: list[float]) -> float:
    return float(rng.choice(options))


def _scale(rng: Generator, low: float, high: float) -> float:
    return float(np.exp(rng.uniform(np.log(low), np.log(high))))


def _block(rng: Generator, width: float, height: float, depth: float, soft: float = 0.25) -> Part:
    if rng.random() < soft:
        return cushion(width, height, depth, rng.uniform(0.12, 0.6))
    return box(width, height, depth)


def _primitive(rng: Generator, size: float) -> Part:
    width, height, depth = (size * _scale(rng, 0.12, 1) for _ in range(3))
    match rng.integers(6):
        case 0 | 1:
            return box(width, height, depth, _pick(rng, [1, 1, rng.uniform(0.3, 1)]))
        case 2:
            return cushion(width, height, depth, rng.uniform(0.2, 1))
        case 3:
            return cylinder(width / 2, height, _pick(rng, [width / 2, depth / 2]))
        case 4:
            return _turned(rng).scaled(size / 2, size / 2, size / 2)
        case _:
            path = np.cumsum(rng.normal(0, size / 3, (4, 3)), axis=0)
            return tube(curve(path - path[0]), size * _scale(rng, 0.015, 0.1))


def _legged(rng: Generator) -> Part:
    """A platform on supports, with rails, panels and padding on it."""
    width, depth, height = _scale(rng, 0.8, 3), _scale(rng, 0.7, 2), _scale(rng, 0.15, 1.6)
    bar, soft = _scale(rng, 0.035, 0.16), _pick(rng, [0, 0.8])
    thickness = _scale(rng, 0.03, 0.45)
    top = _block(rng, width, thickness, depth, soft)
    if rng.random() < 0.15:
        top = cylinder(0.68, thickness).scaled(width, 1, depth)
    parts = [top.moved(y=height), _supports(rng, width, height, depth, bar)]
    level = height + thickness
    if rng.random() < 0.55:
        rise, pad = _scale(rng, 0.3, 1.5), _scale(rng, 0.04, 0.35)
        back = _block(rng, width, rise, pad, soft)
        if rng.random() < 0.35:
            back = _lattice(rng, width, rise, bar)
        parts.append(
            back.turned(0, -_pick(rng, [0, 12 * rng.random()])).moved(0, level, -depth / 2)
        )
        if rng.random() < 0.5:
            side = _block(rng, pad, rise * rng.uniform(0.3, 0.7) + thickness, depth, soft)
            if rng.random() < 0.4:
                side = _lattice(rng, depth, rise / 2 + thickness, bar).turned(1, 90)
            parts.append(side.moved(width / 2, height).paired())
    if rng.random() < 0.35:
        count = int(rng.integers(1, 4))
        pad_part = _block(rng, 0.95 * width / count, 0.18, depth * _pick(rng, [0.3, 0.9]), 0.9)
        row = pad_part.moved((1 / count - 1) * width / 2, level).repeated(count, x=width / count)
        parts.append(row)
    return joined(*parts)


def _supports(rng: Generator, width: float, height: float, depth: float, bar: float) -> Part:
    x, z = (side * rng.uniform(0.8, 1) / 2 - bar / 2 for side in (width, depth))
    match rng.integers(8):
        case 0:
            return box(bar, height, depth).moved(x).paired()
        case 1:
            foot = tube([(0, height / 6, 0), (z, 0, 0)], bar / 2).ringed(int(rng.integers(3, 6)))
            return joined(cylinder(bar, height), foot if rng.random() < 0.5 else cylinder(z, 0.04))
        case 2:
            pier = box(width * rng.uniform(0.2, 0.35), height, depth).moved(width / 3)
            other = pier.scaled(-1) if rng.random() < 0.5 else box(bar, height, depth).moved(-x)
            return joined(pier, other)
    leg = box(bar, height, bar).moved(x, 0, z)
    if rng.random() < 0.4:
        splay = rng.uniform(1, 1.25)
        leg = tube(
            [(x * splay, 0, z * splay), (x, height, z)], [bar * rng.uniform(0.3, 0.5), bar / 2]
        )
    parts, low = [leg.paired(0).paired(2)], height * rng.uniform(0.15, 0.5)
    if rng.random() < 0.3:
        parts.append(box(bar / 2, bar / 2, 2 * z).moved(x, low).paired())
        parts.append(box(2 * x, bar / 2, bar / 2).moved(0, low, z * rng.integers(2)).paired(2))
    elif rng.random() < 0.25:
        parts.append(box(2 * x, 0.03, 2 * z).moved(y=low))
    if rng.random() < 0.3:
        parts.append(box(2 * x, height / 5, 2 * z).moved(y=0.8 * height))
    return joined(*parts)


def _lattice(rng: Generator, width: float, height: float, bar: float) -> Part:
    count = int(rng.integers(1, 7))
    posts = box(bar, height, bar).moved((width - bar) / 2).paired()
    rail = box(width, bar * rng.uniform(1, 3), bar * 0.7).moved(y=height - bar)
    if rng.random() < 0.5:
        return joined(posts, rail.repeated(count // 2 + 1, y=-height / (count // 2 + 1)))
    step = width / (count + 1)
    slats = box(step * rng.uniform(0.15, 0.6), height, bar / 2).moved(step - width / 2)
    return joined(posts, rail, slats.repeated(count, x=step))


def _carcass(rng: Generator) -> Part:
    """Panels around compartments, each open or closed by a front with a handle."""
    width, height, depth = _scale(rng, 0.5, 2.2), _scale(rng, 0.5, 2.2), _scale(rng, 0.12, 1)
    board = _scale(rng, 0.012, 0.07)
    rows, columns = int(rng.integers(1, 7)), int(_pick(rng, [1, 1, 2, 3, 4]))
    tall, wide = height / rows, width / columns
    parts = [
        box(width, board, depth).repeated(rows + 1, y=tall),
        box(board, height, depth).moved(-width / 2).repeated(columns + 1, x=wide),
    ]
    if rng.random() < 0.8:
        parts.append(box(width, height, board).moved(z=-depth / 2))
    closed = _pick(rng, [0, 0.5, 1, 1])
    if closed == 1 and rng.random() < 0.6:
        parts = [box(width, height, depth)]
    handle = box(wide * rng.uniform(0.05, 0.5), 0.03, 0.05).moved(0, tall / 2, 0.04)
    gap = rng.uniform(0.02, 0.07)
    front = joined(box(wide - gap, tall - gap, rng.uniform(0.02, 0.06)).moved(y=gap / 2), handle)
    for row, column in np.ndindex(rows, columns):
        place = (column + 0.5) * wide - width / 2, row * tall
        if rng.random() < closed:
            parts.append(front.moved(*place, depth / 2))
        elif rng.random() < 0.15:
            parts.append(box(wide * rng.uniform(0.2, 0.8), tall * 0.7, depth * 0.7).moved(*place))
    if rng.random() < 0.5:
        lip = rng.uniform(0.04, 0.2)
        parts.append(box(width + lip, _scale(rng, 0.03, 0.1), depth + lip).moved(y=height))
    if rng.random() < 0.5:
        rise = _scale(rng, 0.05, 0.6)
        parts.append(_supports(rng, width, rise, depth, 0.07).moved(y=-rise))
    return joined(*parts)


def _turned(rng: Generator) -> Part:
    """A solid or hollow body of revolution, perhaps with handles."""
    count, widest = int(rng.integers(2, 8)), _scale(rng, 0.12, 1.2)
    heights = np.concatenate([[0], np.sort(rng.random(count - 2)), [1]])
    radii = widest * rng.uniform(0.12, 1, count)
    for i in range(1, count):
        if rng.random() < 0.3:
            radii[i] = radii[i - 1]
    wall = curve(np.stack([radii, heights], axis=1), int(_pick(rng, [0, 2, 2])))
    inner = (wall * (rng.uniform(0.85, 0.97), 0.96) + (0, 0.04))[::-1]
    tops: list[list[Any]] = [[(0, 1)], [(0, 1)], [*inner, (0, 0.04)], []]
    top = tops[rng.integers(4)]
    body = lathe([(0, 0), *wall, *top], 32, _pick(rng, [1, 1, 1, 1, 0.3]))
    if rng.random() < 0.25:
        low, high = np.interp([0.25, 0.8], heights, radii)
        out = max(low, high) + rng.uniform(0.15, 0.4)
        path = curve([(low, 0.25, 0), (out, 0.3, 0), (out, 0.85, 0), (high, 0.8, 0)])
        body = joined(body, tube(path, _scale(rng, 0.02, 0.06)).ringed(int(rng.integers(1, 3))))
    return body.scaled(_pick(rng, [1, 1, 1, rng.uniform(1, 2.2)]))


def _hull(rng: Generator) -> Part:
    """A long body with fins, pods or wheels."""
    if rng.random() < 0.45:
        return _wheeled(rng)
    girth = _scale(rng, 0.06, 0.3)
    profile = np.stack([girth * rng.uniform(0.4, 1, 4), np.linspace(-0.85, 0.85, 4)], axis=1)
    body = lathe(curve([(0, -1), *profile, (0, 1)]), 20, _pick(rng, [1, 1, 0.5])).turned(0, 90)
    parts = [body.scaled(1, rng.uniform(0.7, 1.5))]
    for fin_number in range(rng.integers(1, 5)):
        span, chord = _scale(rng, 0.5, 1.3) / (1 + fin_number), _scale(rng, 0.2, 0.7)
        sweep, tip = span * rng.uniform(0, 0.8), chord * rng.uniform(0.15, 0.9)
        outline = [(0, 0), (span, -sweep), (span, -sweep - tip), (0, -chord)]
        fin = slab(outline, _scale(rng, 0.01, 0.05)).turned(0, 90)
        if rng.random() < 0.3:
            pod = cylinder(girth / 2, 0.3).turned(0, 90).moved(span / 2.5, -girth / 2, -sweep / 2)
            fin = joined(fin, pod)
        tilt = _pick(rng, [0, 5, 90, rng.uniform(-40, 60)]) if fin_number else rng.uniform(-5, 8)
        along = rng.uniform(-0.75, -0.4) if fin_number else rng.uniform(0, 0.5)
        parts.append(fin.turned(2, tilt).moved(z=along).paired())
    return joined(*parts)


def _wheeled(rng: Generator) -> Part:
    width, height, wheel = rng.uniform(0.5, 0.95), rng.uniform(0.22, 0.6), rng.uniform(0.1, 0.2)
    cabin = box(width * 0.95, rng.uniform(0.15, 0.4), rng.uniform(0.5, 1.9), rng.uniform(0.6, 1))
    slack = 1 - np.ptp(cabin.points[:, 2]) / 2
    cabin = cabin.moved(0, wheel * 0.7 + height * 0.9, rng.uniform(-slack, slack))
    tyre = cylinder(wheel, 0.13).turned(2, 90).moved(width / 2 + 0.02, wheel, rng.uniform(0.5, 0.7))
    body = _block(rng, width, height, 2, 0.7).moved(y=wheel * 0.7)
    return joined(body, cabin, tyre.paired(0).paired(2))


def _limbed(rng: Generator) -> Part:
    """A rounded trunk, upright or level, with a head and jointed limbs."""
    girth, upright = _scale(rng, 0.13, 0.3), rng.random() < 0.55
    spine = np.array([0, 1, 0] if upright else [0, 0.1, 1.2])
    swell = np.array([0.4, 1, rng.uniform(0.7, 1.2), 1.1, 0.4]) * girth
    path = curve(np.outer([-0.1, 0.05, 0.4, 0.7, 0.85], spine))
    parts = [tube(path, curve(swell[:, None])[:, 0], 16).scaled(1.2 if upright else 1)]
    crown = 0.8 * spine + (0, rng.uniform(0.1, 0.2 if upright else 0.6), 0 if upright else 0.25)
    head = cushion(1, 1, 1, 0.9).scaled(*rng.uniform(0.2, 0.36, 3)).moved(*crown)
    parts += [tube([0.7 * spine, crown + np.array([0, 0.1, 0])], girth / 2.5), head]
    sway, reach = _pick(rng, [0, 0.15]), rng.uniform(0.35, 0.65)
    for along in (0.05, 0.7) if upright else np.linspace(0.05, 0.7, int(_pick(rng, [2, 2, 3, 4]))):
        is_arm = upright and along > 0.5
        spread = rng.uniform(0.1, 1.6) if is_arm or rng.random() < 0.15 else 0.05
        step = np.array([np.sin(spread), -np.cos(spread), 0]) * reach * (0.75 if is_arm else 1)
        bends = rng.normal(0, 0.06, (3, 3)) + np.array([step, step, (0, 0, 0.13)])
        thick = min(girth, 0.2) * (0.4 if is_arm else 0.62)
        for side in (1, -1):
            start = along * spine + (girth * (1.1 if is_arm else 0.6), 0, 0)
            joints = np.cumsum([start, *(bends + rng.normal(0, sway, (3, 3)) * reach)], axis=0)
            limb = curve(joints, 1)
            parts.append(tube(limb, np.linspace(thick, thick * 0.45, len(limb))).scaled(side))
    if not upright:
        tail = curve([(0, 0, 0), (0, 0.1, -0.3), (0, rng.uniform(-0.5, 0.4), -rng.uniform(0.3, 1))])
        parts.append(tube(tail, np.linspace(girth * rng.uniform(0.1, 0.8), 0.01, len(tail))))
    return joined(*parts)


def _branching(rng: Generator) -> Part:
    """A stem that forks into blades, twigs or clumps."""
    height, stem, style = _scale(rng, 0.1, 1.5), _scale(rng, 0.015, 0.08), rng.integers(3)
    parts, breadth = [cylinder(stem, height, stem * 0.7, 10)], _scale(rng, 0.03, 0.15)
    for _ in range(rng.integers(5, 26)):
        out, rise = rng.uniform(0.15, 0.7), rng.uniform(0.2, 0.9)
        path = curve([(0, 0, 0), (out / 2, rise, 0), (out, rise * rng.uniform(0.4, 1.3), 0)])
        if style == 0:
            half = np.outer(np.sin(np.linspace(0.1, np.pi, len(path))), (0, 0, breadth))
            shoot = sheet(np.stack([path - half, path - (0, 0.02, 0), path + half]))
        else:
            shoot = tube(path[::2], np.linspace(stem / 2, stem / 5, len(path[::2])), 5)
        if style == 2:
            leaves = _primitive(rng, 0.01) if breadth < 0.04 else cushion(3, 2, 3, 1)
            shoot = joined(shoot, leaves.scaled(breadth, breadth, breadth).moved(*path[-1]))
        parts.append(shoot.turned(1, rng.uniform(0, 360)).moved(y=height * rng.uniform(0.7, 1)))
    if rng.random() < 0.4:
        parts.append(cylinder(rng.uniform(0.1, 0.25), 0.4, rng.uniform(0.2, 0.3)).moved(y=-0.35))
    return joined(*parts)


def _cluster(rng: Generator) -> Part:
    """Primitives, each stuck on one that is already there."""
    parts, mirrored = [_primitive(rng, 1.5)], rng.random() < 0.6
    for _ in range(rng.integers(1, 8)):
        host = parts[rng.integers(len(parts))]
        anchor = host.points[host.faces[rng.integers(len(host.faces))]].mean(axis=0)
        angle = _pick(rng, [0, 90, 180, rng.uniform(0, 360)])
        part = _primitive(rng, _scale(rng, 0.3, 1.2)).turned(int(rng.integers(3)), angle)
        parts.append(part.moved(*anchor).paired() if mirrored else part.moved(*anchor))
    return joined(*parts)


def _patterned(rng: Generator) -> Part:
    """One part repeated around a hub, along a line or over a plate, as in machines."""
    count, size = int(rng.integers(3, 14)), _scale(rng, 0.15, 1.5)
    part = _primitive(rng, size)
    match rng.integers(3):
        case 0:
            hub, bore = rng.uniform(0.2, 0.6), rng.uniform(0, 0.9)
            height = _scale(rng, 0.05, 0.6)
            rim = [(hub * bore, 0), (hub, 0), (hub, height), (hub * bore, height), (hub * bore, 0)]
            wheel = joined(lathe(rim), part.moved(hub).ringed(count))
            return wheel.turned(0, _pick(rng, [0, 90]))
        case 1:
            step = (
                np.ptp(part.points, axis=0)
                * rng.uniform(1, 1.5)
                * rng.permutation([1, 0, int(rng.integers(2))])
            )
            return joined(part.repeated(count, *step), tube([(0, 0, 0), step * (count - 1)], 0.02))
    x, _, z = np.ptp(part.points, axis=0) * rng.uniform(1.2, 3)
    rows = int(rng.integers(1, 6))
    plate = box(x * count, size / 8, z * rows).moved(x * (count - 1) / 2, 0, z * (rows - 1) / 2)
    return joined(plate, part.repeated(count, x=x).repeated(rows, z=z)).turned(
        0, _pick(rng, [0, 90])
    )


def _extruded(rng: Generator) -> Part:
    """A flat outline with a depth: a prism, a bent sheet or a plate with a stem."""
    count, width = int(rng.integers(3, 14)), _scale(rng, 0.4, 2.5)
    match rng.integers(3):
        case 0:
            eave = rng.uniform(0.1, 1)
            gable = [
                (-0.5, 0),
                (0.5, 0),
                (0.5, eave),
                (0, eave + rng.uniform(0.1, 0.8)),
                (-0.5, eave),
            ]
            return joined(slab(gable, width), _primitive(rng, 0.8).moved(0.4))
        case 1:
            turns = rng.choice([-1, 1], count) * _pick(rng, [np.pi / 2, rng.uniform(0.3, 2)])
            steps = np.exp(1j * np.cumsum(turns)) * rng.uniform(0.1, 0.5, count)
            path = np.cumsum(np.stack([0 * steps.real, steps.imag, steps.real], axis=1), axis=0)
            edge = curve(path, int(_pick(rng, [0, 2])))
            return sheet(np.stack([edge, edge + np.array([width, 0, 0])])).turned(
                2, _pick(rng, [0, 90])
            )
    angles = np.linspace(-np.pi / 2, np.pi / 2, count // 2 + 3)
    half = np.stack([np.cos(angles), np.sin(angles)], 1) * rng.uniform(0.4, 1, (len(angles), 1))
    plate = slab(curve(half * (width / 2, 1), int(_pick(rng, [0, 2]))), _scale(rng, 0.03, 0.6))
    neck = box(_scale(rng, 0.08, 0.3), _scale(rng, 0.3, 3), 0.08)
    return joined(plate.paired(), neck).turned(0, _pick(rng, [0, 90, 180]))


def _post(rng: Generator) -> Part:
    """Something held up by a pole or a stand."""
    height, pole = _scale(rng, 0.2, 3), _scale(rng, 0.02, 0.1)
    reach = _pick(rng, [0, 0, rng.uniform(0.3, 1.2)])
    path = curve([(0, 0, 0), (0, height, 0), (reach, height + 0.1, 0)])
    panel = box(_scale(rng, 0.4, 1.6), _scale(rng, 0.4, 1), _scale(rng, 0.02, 0.3))
    load = panel if rng.random() < 0.5 else _primitive(rng, 1)
    foot = _block(rng, 0.5, 0.04, 0.4) if rng.random() < 0.6 else cylinder(pole * 1.5, 0.1)
    return joined(tube(path, pole), load.moved(reach, height * 0.9), foot)
