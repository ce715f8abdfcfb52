"""Eyes, brows, noses, mouths and glasses, in the styles of anime, cartoons and painted portraits."""

import random
from dataclasses import dataclass
from enum import Enum

import numpy as np
from canvas import (
    EYE,
    FRONT,
    MOUTH,
    OPENING,
    SKIN,
    Canvas,
    Plane,
    Points,
    between,
    blob,
    chance,
    curve,
    either_sign,
    from_columns,
    joined,
    mask,
    oval,
    points,
    ribbon,
    tapered,
)


class Style(Enum):
    ANIME = 1
    PORTRAIT = 2
    MASCOT = 3


@dataclass
class Face:
    style: Style
    skin: float
    # From -1 to 1: how far it is turned to the picture's right.
    turn: float
    mouth_x: float
    mouth_y: float
    half_width: float
    chin_y: float
    eye_half_width: float
    eye_half_height: float
    inside: Plane | None = None


def dark_on(canvas: Canvas, face: Face) -> float:
    return max(0.0, min(canvas.ink, face.skin - 0.3))


def placed(shape: Points, face: Face, side: float) -> Points:
    """From an eye's own space, where x runs outward, to the face's. The far eye is narrower."""
    return from_columns(side * (0.5 + shape[:, 0] * (1 - 0.55 * max(0.0, face.turn * side))), shape[:, 1])


def lidded_eye(canvas: Canvas, face: Face, side: float, gaze: float) -> None:
    wide, tall, is_portrait = face.eye_half_width, face.eye_half_height, face.style == Style.PORTRAIT
    across = -np.cos(np.linspace(0, np.pi, 15))
    corner, slant = between(-0.65, 0.35) * tall, between(-0.4, 0.3) * min(wide, 1.6 * tall)
    bulge = np.maximum(1 - across**2, 0)
    top_power, low_power = (between(0.7, 1.1) if is_portrait else between(0.25, 0.9) for _ in range(2))
    leaning = across + between(-0.3, 0.3) * bulge
    upper = from_columns(wide * leaning, corner + slant * across - (tall + corner) * bulge**top_power)
    lower = from_columns(wide * across, corner + slant * across + (tall - corner) * bulge**low_power)
    upper, lower = placed(upper, face, side), placed(lower, face, side)
    line, lash = dark_on(canvas, face), between(0.012, 0.045) if is_portrait else between(0.02, 0.12)

    if is_portrait or chance(0.25):
        socket = mask([placed(oval(0, -0.5 * tall, 1.3 * wide, tall + 0.1), face, side)], blur=between(0.01, 0.07))
        canvas.paint(socket, face.skin * 0.5, between(0.1, 0.6), face.inside)
    if chance(0.6):
        crease = upper[random.randint(0, 3) : random.randint(7, 14)] - points((0, lash + between(0.02, 0.07)))
        canvas.paint(mask([tapered(crease, between(0.008, 0.025))]), line, between(0.3, 1))
    if chance(0.2):
        canvas.paint(mask([tapered(lower[3:12] + points((0, between(0.04, 0.1))), 0.015)]), line, between(0.2, 0.8))

    white = random.choice((1.0, between(0.8, 1), max(face.skin, between(0.6, 0.95)), face.skin))
    opening = mask([joined(upper, lower[::-1])])
    canvas.paint(opening, white, label=EYE)
    inside = opening.whole()
    radius = wide * random.choice((between(0.38, 0.6), between(0.5, 0.85), between(0.5, 0.85), between(0.15, 0.45)))
    height = radius * between(0.95, 1.2) if chance(0.3) or is_portrait else max(radius, tall * between(0.8, 1.3))
    height = min(height, 2.1 * radius)
    x, y = gaze * side * (wide - radius) - between(0, 0.15) * wide, between(-0.35, 0.1) * tall
    shade = random.choice((between(0, 0.3), between(0.1, 0.6), between(0.3, 0.85)))

    def spot(dx: float, dy: float, size: float, stretch: float = 1.0) -> Points:
        return placed(oval(x + dx * radius, y + dy * height, size * radius, size * height * stretch), face, side)

    iris = mask([spot(0, 0, 1)])
    canvas.paint(iris, shade, within=inside)
    in_iris = iris.whole() * inside
    if chance(0.6):
        canvas.paint(mask([spot(0, 0.7, 0.8, 0.7)], blur=between(0, 0.04)), between(shade, 1), within=in_iris)
    if chance(0.6):
        canvas.paint(mask([spot(0, -0.8, 1.2, 0.7)], blur=between(0, 0.04)), shade * 0.3, within=in_iris)
    if chance(0.8):
        pupil = spot(0, between(-0.2, 0), between(0.15, 0.6), between(0.8, 1.5))
        canvas.paint(mask([pupil]), 1.0 if chance(0.08) else shade * between(0, 0.6), within=in_iris)
    if chance(0.7):
        canvas.paint(mask([spot(0, 0, 1)], between(0.008, 0.035), True), min(line, shade), within=inside)
    if chance(0.55):
        canvas.paint(mask([upper], between(0.05, 0.25) * min(1.0, 5 * tall)), 0.1, between(0.1, 0.5), inside)
    for glint in range(random.choice((0, 1, 1, 2, 2, 3, 5))):
        place = (side * between(-0.8, 0.8), between(-0.6, 0.7 if glint else 0))
        canvas.paint(mask([spot(*place, between(0.1, 0.22 if glint else 0.42), radius / height)]), 1.0, within=inside)

    swell = np.sin(np.linspace(between(0.1, 0.7), between(1.9, 3.0), 15))
    start = random.choice((0, 0, 1, 2, 4))
    strokes = [ribbon(upper[start:] - points((0, 0.3 * lash)), lash * swell[start:])]
    if chance(0.55):
        strokes.append(tapered(lower[random.randint(8, 12) :], lash * between(0.3, 0.9)))
    if chance(0.7):
        strokes.append(tapered(lower[random.randint(2, 5) : random.randint(9, 14)], between(0.008, 0.03)))
    for _ in range(0 if is_portrait else random.choice((0, 0, 1, 2, 3, 5))):
        root = upper[random.randint(6, 14)]
        tip = root + points((side * between(0.02, 0.11), -between(0, 0.08) - lash / 2))[0]
        strokes.append(ribbon(np.stack([root, (root + tip) / 2, tip]), np.array([0.05, 0.03, 0.0]) * between(0.4, 1.2)))
    canvas.paint(mask(strokes, blur=0.012 if is_portrait and chance(0.5) else 0), line, label=EYE)
    if chance(0.3):
        canvas.paint(mask([joined(upper, lower[::-1])], canvas.pen, True), line, between(0.4, 1), label=EYE)


def simple_eye(canvas: Canvas, face: Face, side: float, gaze: float) -> None:
    wide, tall, line = face.eye_half_width, face.eye_half_height, dark_on(canvas, face)
    if face.skin < 0.25:
        line = between(0.7, 1)
    kind = between(0.8, 1) if face.style == Style.ANIME and chance(0.45) else random.random()
    if kind < 0.42:
        wide = between(0.045, 0.22)
        tall = min(wide * between(0.9, 2.4), 0.3)
        canvas.paint(mask([placed(oval(0, 0, wide, tall, between(1.9, 3.5)), face, side)]), line, label=EYE)
        for _ in range(random.choice((0, 1, 1, 2))):
            glint = oval(side * between(-0.4, 0.4) * wide, between(-0.55, 0.4) * tall, *[wide * between(0.2, 0.45)] * 2)
            canvas.paint(mask([placed(glint, face, side)]), 1.0)
        if chance(0.25):
            lid = placed(curve((-wide - 0.04, -0.7 * tall), (0, -1.4 * tall), (wide + 0.07, -0.7 * tall)), face, side)
            canvas.paint(mask([lid], between(0.02, 0.06)), line, label=EYE)
    elif kind < 0.8:
        wide = between(0.14, 0.45)
        tall = min(wide * between(0.8, 1.4), 0.8 * face.mouth_y + 0.05)
        ball = placed(oval(0, 0, wide, tall, between(1.9, 2.8)), face, side)
        canvas.paint(mask([ball]), between(0.85, 1), label=EYE)
        inside, size = mask([ball]).whole(), between(0.15, 0.75)
        x, y = gaze * side * wide * (1 - size), between(-0.4, 0.4) * tall * (1 - size)
        for scale, shade in ((1.0, between(0, 0.5)), (between(0.3, 1), 0.02)):
            pupil = placed(oval(x, y, wide * size * scale, tall * size * scale), face, side)
            canvas.paint(mask([pupil]), shade, within=inside)
        if chance(0.6):
            glint = oval(x + side * 0.3 * wide * size, y - 0.35 * tall * size, *[wide * size * 0.3] * 2)
            canvas.paint(mask([placed(glint, face, side)]), 1.0)
        if chance(0.25):
            edge = placed(points((-1, between(-2, 1.5) * tall), (1, between(-2, 0) * tall)), face, side)
            canvas.paint(mask([joined(edge, edge[::-1] - points((0, 2)))]), face.skin * 0.9, within=inside)
            canvas.line([edge], within=inside)
        if canvas.has_outlines:
            canvas.paint(mask([ball], canvas.pen * between(0.8, 1.5), True), canvas.ink, label=EYE)
    elif face.style == Style.ANIME and kind < 0.95:
        rise = random.choice((between(0.03, 0.12), -between(0.02, 0.07)))
        arch = placed(
            curve((-wide, rise), (between(-0.1, 0.1), -3 * rise), (wide, rise + between(-0.05, 0.08))), face, side
        )
        canvas.paint(mask([tapered(arch, between(0.04, 0.12))]), line, label=EYE)
        canvas.paint(mask([tapered(arch[1:9] - points((0, between(0.08, 0.16))), 0.015)]), line, between(0, 0.8))
    else:
        wide, rise = between(0.1, 0.28), random.choice((between(0.03, 0.14), between(0.1, 0.25), -between(0.02, 0.09)))
        arch = curve((-wide, rise), (0, -3 * rise), (wide, rise))
        if chance(0.15):
            arch = points((wide, -0.12), (-wide, 0), (wide, 0.12))
        canvas.paint(mask([placed(arch, face, side)], between(0.025, 0.09)), line, label=EYE)


def eyes(canvas: Canvas, face: Face) -> None:
    is_simple = chance({Style.ANIME: 0.16, Style.PORTRAIT: 0.0, Style.MASCOT: 0.85}[face.style])
    gaze, state = between(-1, 1) * between(0, 1), random.getstate()
    for side in (-1.0, 1.0):
        # Both eyes make the same choices.
        random.setstate(state)
        (simple_eye if is_simple else lidded_eye)(canvas, face, side, gaze)


def brows(canvas: Canvas, face: Face, shade: float) -> None:
    y = -face.eye_half_height - between(0.07, 0.2 if face.style == Style.PORTRAIT else 0.38)
    inner, outer, tilt = -between(0.1, 0.33), between(0.08, 0.36), between(-0.09, 0.13)
    path = curve((inner, y + tilt), (between(-0.1, 0.1), y - between(-0.02, 0.16)), (outer, y - tilt))
    width = between(0.04, 0.15) if face.style == Style.PORTRAIT or chance(0.25) else between(0.012, 0.05)
    blur = 0.015 if face.style == Style.PORTRAIT and chance(0.5) else 0.0
    shapes = [placed(tapered(path, width), face, side) for side in (-1.0, 1.0)]
    area = mask(shapes, canvas.pen, True) if width > 0.08 and chance(0.2) else mask(shapes, blur=blur)
    canvas.paint(area, shade, label=FRONT)


def nose(canvas: Canvas, face: Face) -> None:
    x, y = face.mouth_x + face.turn * between(0, 0.18), face.mouth_y * between(0.42, 0.7)
    line, toward, kind = dark_on(canvas, face), either_sign(), random.random()
    if face.style == Style.PORTRAIT or (face.mouth_y > 0.7 and kind < 0.15):
        wide, y, soft = between(0.13, 0.3), face.mouth_y * between(0.6, 0.74), random.choice((0.0, 0.02, 0.04))
        flank = points((0.15 * toward, -0.1), (x + toward * wide, y), (x + 0.05 * toward, y - 0.05))
        canvas.paint(mask([flank], blur=soft), face.skin * 0.5, between(0.1, 0.6))
        canvas.paint(mask([oval(x, y + 0.02, wide, between(0.03, 0.09))], blur=soft), face.skin * 0.5, between(0, 0.8))
        holes = [oval(x + side * wide * 0.55, y, wide * 0.25, between(0.01, 0.03)) for side in (-1, 1)]
        canvas.paint(mask(holes, blur=soft / 3), line, between(0.4, 1))
        if chance(0.5):
            canvas.line([curve((x - wide, y - 0.05), (x, y + 0.13), (x + wide, y - 0.05))], between(0.3, 1))
        if chance(0.5):
            canvas.line([curve((0.13 * toward, 0), (0.05 * toward, y / 2), (x + wide * toward, y))], between(0.3, 1))
        canvas.paint(mask([oval(x, y - 0.13, 0.05, 0.06)], blur=0.03), 1.0, between(0, 0.6))
    elif face.style == Style.MASCOT and kind < 0.45 and face.mouth_y > 0.3:
        wide = between(0.04, 0.2)
        if chance(0.4):
            muzzle = mask([oval(x, face.mouth_y - 0.05, between(0.3, 0.6), face.mouth_y * 0.55)])
            canvas.paint(muzzle, between(face.skin, 1))
        canvas.paint(mask([oval(x, y, wide, min(0.7 * wide, 0.22 * face.mouth_y), between(1.2, 2.6))]), between(0, 0.5))
        if chance(0.6):
            canvas.line([points((x, y), (face.mouth_x, face.mouth_y - 0.03))])
    elif kind < 0.8 and face.mouth_y > 0.35:
        long = between(0.01, 0.28) * face.mouth_y * between(0.2, 1)
        marks = (
            tapered(curve((x, y - long), (x + toward * between(0, 0.08), y), (x, y + 0.02)), between(0.012, 0.04)),
            oval(x, y, between(0.008, 0.03), between(0.008, 0.025)),
            points((x, y - long), (x + toward * between(0.03, 0.1), y), (x, y + 0.04)),
            tapered(curve((x - 0.05, y), (x, y + between(-0.04, 0.05)), (x + 0.05, y)), between(0.01, 0.03)),
        )
        canvas.paint(mask(random.sample(marks, random.choice((1, 1, 2)))), line, between(0.25, 1))
        if chance(0.25):
            canvas.paint(mask([oval(x - 0.03 * toward, y - 0.05, 0.02, 0.03)]), 1.0)


def shut_mouth(canvas: Canvas, face: Face, wide: float, line: float) -> None:
    x, y, tilt = face.mouth_x, face.mouth_y, between(-0.2, 0.2) * between(0, 1) * wide
    sag = between(-0.35, 0.6) * wide * between(0.2, 1)
    path = curve((x - wide, y - sag / 2 + tilt), (x, y + 1.5 * sag), (x + wide, y - sag / 2 - tilt))
    has_lips = chance(0.8 if face.style == Style.PORTRAIT else 0.08)
    if has_lips:
        path[:, 1] = y + (path[:, 1] - y) * 0.4
        swell = np.sin(np.linspace(0, np.pi, len(path))) * wide
        shade, soft = face.skin * between(0.35, 1), random.choice((0.0, 0.012))
        is_outlined, fullness = chance(0.35), between(0.8, 1.7)
        swell = fullness * wide * np.maximum(swell / wide, 0) ** between(0.4, 1)
        for height, tone in ((-between(0.12, 0.3), between(0.4, 0.9)), (between(0.2, 0.4), 1.0)):
            lip = joined(path, from_columns(path[:, 0], path[:, 1] + height * swell)[::-1])
            canvas.paint(mask([lip], blur=soft), shade * tone, label=MOUTH)
            if is_outlined:
                canvas.paint(
                    mask([lip[random.randint(12, 15) : random.randint(21, 24)]], canvas.pen), line, label=MOUTH
                )
        canvas.paint(mask([oval(x, y + 0.17 * wide, 0.3 * wide, 0.015)], blur=0.01), 1.0, between(0, 0.6))
    elif chance(0.16):
        dip = wide * between(0.4, 0.9)
        halves = [
            curve((x + side * wide, y - dip / 4), (x + side * wide / 2, y + dip), (x, y - dip / 3)) for side in (-1, 1)
        ]
        path = joined(halves[0], halves[1][::-1])
    width = max(0.012, canvas.pen * between(0.6, 1.4))
    area = mask([path], width) if chance(0.5) else mask([tapered(path, 1.3 * width)])
    canvas.paint(area, line, between(0.4, 1) if chance(0.4) else 1.0)
    canvas.paint(mask([path], width + 0.03), 0.0, 0.0, label=MOUTH)
    if not has_lips and chance(0.25):
        canvas.paint(
            mask([oval(x + between(-0.3, 0.3) * wide, y + sag / 2, 0.2 * wide, 0.04)], blur=0.01), face.skin, 0.8
        )


def open_mouth(canvas: Canvas, face: Face, wide: float, line: float) -> None:
    room = min(face.chin_y - face.mouth_y - 0.04, 0.45 * face.mouth_y + 0.03)
    tall = max(0.03, min(room, wide * random.choice((between(0.2, 0.6), between(0.5, 1.4)))))
    across = -np.cos(np.linspace(0, np.pi, 13))
    bulge, corner = np.maximum(1 - across**2, 0), random.choice((between(-1.3, -0.5), between(-0.8, 0.8))) * tall
    base = face.mouth_y + corner + between(-0.15, 0.15) * wide * across
    upper = from_columns(face.mouth_x + wide * across, base - (tall + corner) * bulge ** between(0.3, 1))
    lower = from_columns(face.mouth_x + wide * across, base + (tall - corner) * bulge ** between(0.35, 1.3))
    if chance(0.12):
        upper[:, 1] += 0.25 * min(wide, 2 * tall) * np.abs(np.sin(across * np.pi))
    outline = joined(upper, lower[::-1])
    if face.style == Style.PORTRAIT and chance(0.7):
        canvas.paint(mask([outline], between(0.04, 0.13), True), face.skin * between(0.5, 0.9), label=MOUTH)
    area, shade = mask([outline]), random.choice((between(0.02, 0.35), between(0.3, 0.8), between(0.4, 0.8)))
    if abs(shade - face.skin) < 0.12:
        shade = face.skin * 0.6
    canvas.paint(area, 1.0 if canvas.is_line_art or (canvas.has_outlines and chance(0.12)) else shade, label=MOUTH)
    inside = area.whole()
    if chance(0.6):
        tongue = oval(
            face.mouth_x + between(-0.3, 0.3) * wide, face.mouth_y + tall, wide * 0.8, tall * between(0.6, 1.3)
        )
        canvas.paint(mask([tongue], blur=random.choice((0, 0.015))), between(shade, 0.88), within=inside)
        if chance(0.3):
            canvas.line([tongue], within=inside)
    if chance(0.5):
        canvas.paint(mask([upper], tall * between(0.5, 1.6)), between(0.88, 1), within=inside)
    if chance(0.15):
        root = upper[random.choice((3, 4, 8, 9))]
        canvas.paint(mask([root + points((-0.03, 0), (0, 0.07), (0.03, 0))]), 1.0, within=inside)
    if canvas.has_outlines or chance(0.3):
        canvas.paint(mask([outline], canvas.pen * between(0.5, 1.2), True), line, between(0.5, 1), label=MOUTH)
    canvas.paint(area, 0.0, 0.0, label=OPENING)


def mouth(canvas: Canvas, face: Face) -> None:
    wide = {
        Style.ANIME: random.choice((between(0.05, 0.16), between(0.1, 0.34))),
        Style.PORTRAIT: between(0.22, 0.46),
        Style.MASCOT: between(0.08, 0.62),
    }[face.style]
    line = between(0.7, 1) if face.skin < 0.15 else dark_on(canvas, face)
    is_open = chance(0.3 if face.style == Style.PORTRAIT else 0.45)
    if not is_open and chance(0.4) and face.style != Style.MASCOT:
        y = face.mouth_y + (0.5 * wide if face.style == Style.PORTRAIT else between(0.07, 0.14))
        under_lip = oval(face.mouth_x, y, wide * between(0.2, 0.5), between(0.006, 0.028))
        canvas.paint(mask([under_lip], blur=between(0, 0.02)), line, between(0.15, 0.7), face.inside)
    (open_mouth if is_open else shut_mouth)(canvas, face, wide, line)


def marks(canvas: Canvas, face: Face) -> None:
    """Blushes, freckles, whiskers and beards, none of which is an eye or a mouth."""
    x, y = between(0.5, 0.8), face.eye_half_height + between(0.08, 0.25)
    if chance(0.5):
        size = (between(0.1, 0.28), between(0.05, 0.15))
        cheeks = mask([oval(side * x, y, *size) for side in (-1, 1)], blur=random.choice((0.0, 0.04, 0.07)))
        canvas.paint(cheeks, face.skin * between(0.6, 0.95), within=face.inside)
    if chance(0.25):
        reach = (between(0.01, 0.05), -between(0.03, 0.1)) if chance(0.75) else (0.3, between(-0.05, 0.05))
        starts = [(side * x + 0.05 * step, y + 0.03) for side in (-1, 1) for step in range(-1, random.randint(1, 3))]
        canvas.line([points(start, (start[0] + reach[0], start[1] + reach[1])) for start in starts], between(0.25, 1))
    if chance(0.18):
        dots = [oval(between(-0.8, 0.8), between(0.2, face.mouth_y), *[between(0.005, 0.018)] * 2) for _ in range(30)]
        canvas.paint(mask(dots[: random.choice((1, 1, 6, 30))]), face.skin * 0.4, between(0.4, 1), face.inside)
    if chance(0.08):
        canvas.paint(mask([blob(either_sign() * x, y + 0.1, 0.09)]), canvas.any_shade(), within=face.inside)
    if face.style == Style.PORTRAIT and chance(0.3):
        beard = mask([oval(face.mouth_x, face.chin_y, between(0.2, 1.1), between(0.15, 0.8))], blur=between(0, 0.05))
        canvas.paint(beard, between(0, 0.5), between(0.3, 1), face.inside)
    if face.style == Style.PORTRAIT and chance(0.4):
        start, end = face.mouth_y * 0.6, face.mouth_y + 0.05
        canvas.line([curve((0.3 * side, start), (0.5 * side, end - 0.2), (0.52 * side, end)) for side in (-1, 1)], 0.3)


def glasses(canvas: Canvas, face: Face) -> None:
    wide, tall, y, squareness = between(0.3, 0.46), between(0.14, 0.42), between(0, 0.18), between(2, 6)
    shift = points((face.turn * 0.08, 0))
    lenses = [placed(oval(0.02, y, wide, tall, squareness), face, side) + shift for side in (-1.0, 1.0)]
    if chance(0.4):
        canvas.paint(mask(lenses), random.choice((1.0, 1.0, 0.3)), between(0.05, 0.35))
    rims = [joined(lens, lens[:1]) if squareness < 5 else lens[:15] for lens in lenses]
    bridge = curve((wide - 0.52, y - 0.03), (0, y - 0.12), (0.52 - wide, y - 0.03)) + shift
    arms = [points((side * (0.52 + wide), y - 0.03), (side * (face.half_width + 0.05), -0.1)) for side in (-1, 1)]
    frame = mask([*rims, bridge, *arms], random.choice((between(0.012, 0.035), between(0.02, 0.075))))
    canvas.paint(frame, between(0, 0.35) if chance(0.8) else between(0.3, 1), label=FRONT)
    canvas.labels[SKIN][frame.window] *= 1 - frame.cover
