"""Whole made-up characters: a head, hair, clothes and whatever else could be mistaken for a face."""

import random

import cv2
import features
import numpy as np
from canvas import (
    EYE,
    EYE_DISTANCE_PIXELS,
    FRONT,
    MOUTH,
    OPENING,
    SIDE_PIXELS,
    SKIN,
    Canvas,
    Plane,
    Points,
    between,
    blob,
    chance,
    clouds,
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
from features import Face, Style


def any_face(canvas: Canvas) -> Face:
    style = random.choices(list(Style), (0.62, 0.18, 0.2))[0]
    skin = random.choice((between(0.85, 1), between(0.8, 0.97), between(0.6, 0.9), between(0.2, 0.7)))
    turn = between(-1, 1) * random.choice((0.1, 0.4, 0.9))
    if style == Style.ANIME:
        mouth_y, wide = between(0.38, 0.98), between(0.18, 0.39)
        tall = min(wide * between(0.35, 1.25), 0.6 * mouth_y)
        half_width, chin = between(0.85, 1.15) + max(0.0, 0.6 - mouth_y), between(0.2, 0.5)
    elif style == Style.PORTRAIT:
        mouth_y, wide = between(0.8, 1.3), between(0.19, 0.28)
        tall, half_width, chin = wide * between(0.28, 0.6), between(0.92, 1.2), between(0.4, 0.75)
    else:
        mouth_y, wide, skin = between(0.15, 0.9), between(0.15, 0.3), random.choice((skin, between(0.05, 1)))
        tall, half_width, chin = min(wide, 0.6 * mouth_y), between(0.85, 1.7), between(0.25, 0.9)
    skin = 1.0 if canvas.is_line_art else skin
    mouth_x = turn * between(-0.03, 0.14) + between(-0.04, 0.04)
    return Face(style, skin, turn, mouth_x, mouth_y, half_width, mouth_y + chin, wide, tall)


def mottled(shade: float, strength: float, cells_across: int, cells_down: int) -> Plane:
    return np.asarray(np.clip(shade + strength * clouds(cells_across, cells_down), 0, 1), np.float32)


def any_curve(x: float, y: float, size: float) -> Points:
    start, pull, end = ((x + between(-size, size), y + between(-size, size)) for _ in range(3))
    return curve(start, pull, end)


def trinket(canvas: Canvas, x: float, y: float, size: float, label: int | None = None) -> None:
    """A bow, a badge, a hand or a buckle, often one of a pair."""
    shade, outline = canvas.any_shade(), blob(0, y, size) if chance(0.6) else oval(0, y, size, size, between(1, 5))
    inner, inner_shade, apart = between(0.2, 0.7) if chance(0.5) else 0.0, canvas.any_shade(), between(0.6, 3) * size
    for side in (-1, 1) if chance(0.4) else (1,):
        moved = from_columns(x + side * (outline[:, 0] + apart / 2), outline[:, 1])
        canvas.shape(moved, shade, label)
        if inner:
            canvas.shape(moved.mean(0) + (moved - moved.mean(0)) * inner, inner_shade, label)


def cloth(canvas: Canvas, outline: Points) -> None:
    shade = canvas.any_shade()
    inside = canvas.shape(outline, mottled(shade, between(0, 0.12), 6, 5) if chance(0.5) else shade).whole()
    low, high = np.maximum(outline.min(0), -2.4), np.minimum(outline.max(0), 2.6)

    def somewhere() -> tuple[float, float]:
        return between(low[0], high[0]), between(low[1], high[1])

    for tone in (shade * between(0.4, 0.9), between(shade, 1)):
        folds = [tapered(any_curve(*somewhere(), 0.8), between(0.03, 0.35)) for _ in range(random.randint(1, 6))]
        canvas.paint(mask(folds, blur=random.choice((0.0, 0.0, 0.04))), tone, within=inside)
    canvas.line([any_curve(*somewhere(), between(0.1, 0.7)) for _ in range(random.randint(1, 10))], within=inside)
    if chance(0.25):
        size = between(0.04, 0.25)
        canvas.paint(mask([blob(*somewhere(), size) for _ in range(20)]), canvas.any_shade(), within=inside)


def body(canvas: Canvas, face: Face) -> None:
    x, neck, top = -0.4 * face.turn, between(0.18, 0.62), face.chin_y + between(-0.15, 0.6)
    skin = canvas.shape(points((x - neck, 0), (x + neck, 0), (x + neck, 3), (x - neck, 3)), face.skin).whole()
    if chance(0.8):
        shadow = oval(x, face.chin_y - 0.2, 0.8, between(0.25, 0.7), between(1.2, 2))
        canvas.paint(mask([shadow], blur=random.choice((0.0, 0.05))), face.skin * between(0.6, 0.92), within=skin)
    wide, dip = between(0.6, 2.2), between(0, 0.9)
    shoulder = curve((x + neck, top), (x + wide, top + between(0, 0.5)), (x + wide, 3.2))
    neckline = curve((x - neck, top), (x, top + 2 * dip), (x + neck, top))
    cloth(canvas, joined(neckline, shoulder, from_columns(2 * x - shoulder[:, 0], shoulder[:, 1])[::-1]))
    if chance(0.5):
        shade, reach = canvas.any_shade(), between(0.2, 0.6)
        for side in (-1, 1):
            tips = ((side * neck, -0.1), (side * (neck + reach), 0.2), (side * neck, dip + reach), (0, dip))
            canvas.shape(points(*tips) + points((x, top)), shade)
    if chance(0.3):
        canvas.line(
            [
                curve((x + side * 0.1, top + 0.3), (x + side * 0.2, top + 0.2), (x + side * 0.7, top + 0.2))
                for side in (-1, 1)
            ]
        )
    for _ in range(random.randint(0, 3)):
        trinket(canvas, x + between(-0.3, 0.3), top + between(0.1, 1.2), between(0.05, 0.35))


def head(canvas: Canvas, face: Face) -> None:
    x, wide = -0.42 * face.turn, face.half_width + 0.1 * abs(face.turn)
    if face.style == Style.MASCOT:
        top = between(0.6, 1.5)
        outline = oval(x, (face.chin_y - top) / 2, wide, (face.chin_y + top) / 2, between(1.9, 4))
    else:
        jaw, tip = (between(0.62, 1.02), between(0.5, 1.0)), between(0, 0.3)
        left, right = (
            curve(
                (x + side * wide, -0.1),
                (x + side * wide * jaw[0], face.chin_y * jaw[1]),
                (face.mouth_x + side * tip, face.chin_y),
            )
            for side in (-1, 1)
        )
        outline = joined(left, right[::-1], oval(x, -0.1, wide, 1.2)[:13:-1])
        if chance(0.6):
            for side in (-1, 1):
                ear = oval(x + side * wide, 0.2, between(0.12, 0.2), between(0.2, 0.32))
                canvas.shape(ear, face.skin)
                canvas.line([(ear.mean(0) + (ear - ear.mean(0)) * 0.55)[random.randint(0, 12) :]])
    relief = between(0.02, 0.13) if face.style == Style.PORTRAIT else between(0, 0.04) * chance(0.5)
    cells = random.randint(4, 14)
    face.inside = canvas.shape(outline, mottled(face.skin, relief, cells, cells), SKIN).whole()
    if chance(0.45):
        lit = mask([outline + points((between(-0.4, 0.4), between(-0.15, 0.05)))], blur=random.choice((0.0, 0.08)))
        canvas.grey *= 1 - face.inside * (1 - lit.whole()) * between(0.05, 0.4)


def lock(root: tuple[float, float], tip: tuple[float, float], width: float, bluntness: float) -> Points:
    pull = (tip[0] + (tip[0] - root[0]) * between(-0.1, 0.5) + between(-0.15, 0.15), (root[1] + tip[1]) / 2 - 0.15)
    swell = np.sin(np.linspace(0.5, np.pi, 12).clip(0, 3.14)) ** 0.8
    return ribbon(curve(root, pull, tip), width * np.maximum(swell, bluntness))


def back_hair(canvas: Canvas, face: Face, shade: Plane) -> None:
    x, wide, length = -0.45 * face.turn, face.half_width + between(0.05, 0.55), random.choice((0.2, 0.8, 1.3, 3.2))
    under = np.asarray(shade * between(0.55, 1), np.float32)
    canvas.shape(oval(x, (length - 1.6) / 2, wide, (length + 1.6) / 2 + between(0, 0.25), between(2, 3)), under)
    for _ in range(random.randint(0, 8)):
        side = either_sign()
        tip = (x + side * (wide + between(-0.4, 0.6)), between(-1.8, length + 0.3))
        canvas.shape(lock((x + side * 0.6, -1.1), tip, between(0.15, 0.6), 0), under)


def front_hair(canvas: Canvas, face: Face, shade: Plane) -> None:
    x, wide = -0.3 * face.turn, face.half_width
    hem = random.choice((between(-1, -0.4), between(-0.55, -0.15), -face.eye_half_height + between(-0.15, 0.12)))
    count, bluntness = random.choice((4, 6, 9, 14, 20)), between(0.5, 1) * chance(0.25)
    parting, sweep, ragged = (
        between(-0.6, 0.6),
        between(-0.4, 0.4) * chance(0.5),
        0.03 if bluntness else between(0.05, 0.25),
    )
    locks = []
    for across in np.linspace(-1, 1, count):
        tip_x = x + across * wide + between(-0.08, 0.08)
        tip_y = (
            hem
            + sweep * across
            + between(-ragged, ragged)
            + (between(0, 0.4) if abs(tip_x) < 0.2 and not bluntness else 0)
        )
        locks.append(
            lock((x + parting * 0.5 + across * 0.5, -1.5), (tip_x, tip_y), between(2.2, 4) * wide / count, bluntness)
        )
    length = between(0.2, 2.4)
    for side in (-1, 1) * random.choice((0, 1, 1, 2, 3)):
        tip = (x + side * (wide + between(-0.3, 0.2)), length * between(0.7, 1))
        locks.append(lock((x + side * wide * 0.75, -1.2), tip, between(0.12, 0.5), bluntness))
    for _ in range(random.choice((0, 0, 1, 3))):
        locks.append(
            lock((x + between(-0.5, 0.5), -1.3), (between(-0.9, 0.9), between(-0.1, 0.5)), between(0.02, 0.14), 0)
        )
    random.shuffle(locks)
    cap = oval(x, -1.2, wide * between(0.8, 1.05), between(0.45, 0.62))
    if chance(0.65):
        drop = points((between(-0.06, 0.06), between(0.04, 0.2)))
        shadow = mask([shape + drop for shape in locks], blur=random.choice((0.0, 0.0, 0.04)))
        canvas.paint(shadow, face.skin * 0.4, between(0.15, 0.5), canvas.labels[SKIN])
    whole = mask([*locks, cap])
    if canvas.has_outlines:
        canvas.paint(mask([*locks, cap], 1.6 * canvas.pen, True), canvas.ink, label=FRONT)
    canvas.paint(whole, shade, between(0.75, 1) if chance(0.12) else 1.0, label=FRONT)
    inside, tone = whole.whole(), float(shade.mean())
    if chance(0.8):
        canvas.line([shape[random.randint(2, 8) : 12] for shape in locks], between(0.3, 1), inside)
    if chance(0.6):
        streaks = [tapered(shape[2 : random.randint(6, 12)], between(0.03, 0.12)) for shape in locks]
        canvas.paint(mask(streaks), between(0, 1), between(0.2, 0.7), inside)
    if chance(0.6):
        y = between(-1.2, -0.7)
        glints = [blob(x + across, y + 0.2 * across**2, between(0.03, 0.14)) for across in np.linspace(-1, 1, count)]
        canvas.paint(mask(glints, blur=random.choice((0.0, 0.03))), between(tone, 1), within=inside)


def character(canvas: Canvas, has_face: bool) -> bool:
    """Returns whether both eyes and the mouth can be seen."""
    face = any_face(canvas)
    has_hair = chance(0.15 if face.style == Style.MASCOT else 0.94)
    tone = canvas.any_shade()
    hair = mottled(tone, between(0, 0.16) * (not canvas.is_line_art), random.choice((3, 12, 50)), random.randint(3, 7))
    if chance(0.15):
        cloth(canvas, blob(-0.4 * face.turn, -0.2, between(1.4, 2)))
    if has_hair:
        back_hair(canvas, face, hair)
    if chance(0.4):
        x, shade = between(0.6, 1.4), random.choice((tone, face.skin))
        ear = blob(x, between(-1.7, -0.9), between(0.3, 0.6))
        for outline in (ear, ear * points((-1, 1))):
            canvas.shape(outline, shade)
            canvas.shape(outline.mean(0) + (outline - outline.mean(0)) * 0.55, 1 - shade)
    if chance(0.92):
        body(canvas, face)
    head(canvas, face)
    features.marks(canvas, face)
    has_mouth = has_face and chance(0.96)
    if has_face:
        features.nose(canvas, face)
        features.eyes(canvas, face)
    if has_mouth:
        features.mouth(canvas, face)
    has_brows, are_brows_over_hair = chance(0.35 if face.style == Style.MASCOT else 0.92), chance(0.5)
    brow_shade = min(tone, face.skin) * between(0.1, 0.8)
    if has_brows and not are_brows_over_hair:
        features.brows(canvas, face, brow_shade)
    if has_face and chance(0.17):
        features.glasses(canvas, face)
    if has_hair:
        front_hair(canvas, face, hair)
    if has_brows and are_brows_over_hair:
        features.brows(canvas, face, brow_shade)
    for _ in range(random.choice((0, 0, 1, 2, 3))):
        angle = between(-3.6, 0.5)
        trinket(canvas, 1.4 * np.cos(angle), 1.2 * np.sin(angle) - 0.2, between(0.08, 0.4), FRONT)
    if chance(0.08):
        trinket(canvas, between(-1, 1), face.chin_y + between(-0.2, 0.2), between(0.2, 0.45), FRONT)

    # What is mostly hidden cannot be found, and must not be guessed.
    is_whole, middle = has_mouth, SIDE_PIXELS // 2
    for label, columns in ((EYE, slice(0, middle)), (EYE, slice(middle, None)), (MOUTH, slice(None))):
        feature = canvas.labels[label][:, columns]
        if (feature * canvas.labels[FRONT][:, columns]).sum() > 0.7 * feature.sum():
            feature[:] = 0
            is_whole = False
    canvas.labels[OPENING] *= canvas.labels[MOUTH]
    return is_whole


def clutter(canvas: Canvas) -> None:
    """The rest of a figure: sleeves, skirts, buttons and hair."""
    for _ in range(random.randint(1, 4)):
        cloth(canvas, blob(between(-1.5, 1.5), between(-1.5, 1.5), between(0.7, 2.5)))
    shade = canvas.any_shade()
    for _ in range(random.choice((0, 0, 4, 10))):
        x = between(-2, 2)
        canvas.shape(lock((x, between(-3, 0)), (x + between(-1, 1), between(0, 3)), between(0.1, 0.6), 0), shade)
    for _ in range(random.randint(0, 6)):
        trinket(canvas, between(-1.2, 1.2), between(-1.2, 1.5), between(0.05, 0.5))


def scenery(canvas: Canvas) -> None:
    """Busy, glossy things, as in a photo or a painted background."""
    canvas.grey, canvas.alpha = mottled(between(0, 1), between(0, 0.3), 9, 9), np.ones_like(canvas.alpha)
    tones, grain = [between(0, 1) ** 1.5 for _ in range(random.randint(2, 6))], between(0, 0.2) * clouds(14, 14)
    for _ in range(random.randint(10, 70)):
        x, y, size = between(-1.8, 1.8), between(-1.5, 1.9), 0.04 * 25 ** random.random()
        outline = random.choice((blob(x, y, size), oval(x, y, size, size * between(0.3, 1.5))))
        if chance(0.4):
            outline = tapered(any_curve(x, y, 2 * size), between(0.02, 0.25))
        shade = random.choice(tones) + between(-0.1, 0.1)
        area = mask([outline], between(0.02, 0.1) * chance(0.25), True, random.choice((0.0, 0.0, 0.02)))
        canvas.paint(area, shade)
        canvas.grey[area.window] += area.cover * grain[area.window]
        if chance(0.25):
            canvas.paint(mask([tapered(any_curve(x, y, size / 2), size / 4)], blur=0.01), between(0.7, 1))


def drawing(seed: int) -> tuple[Plane, bool]:
    """Grey over mid-grey, alpha and the labels as planes, and whether it shows a whole face."""
    random.seed(seed)
    np.random.seed(seed)
    canvas, kind, is_whole = Canvas(), random.random(), False
    if kind < 0.11 or chance(0.06):
        scenery(canvas)
    if kind > 0.23:
        is_whole = character(canvas, kind > 0.26)
    elif kind > 0.11:
        clutter(canvas)
    if chance(0.2):
        canvas.grey += (1 - canvas.alpha) * random.choice((1.0, 1.0, between(0, 1)))
        canvas.alpha[:] = 1
    grey = canvas.grey + 0.5 * (1 - canvas.alpha)
    if chance(0.25):
        cells = random.choice((25, 60, 150))
        grey += canvas.alpha * between(0, 0.04) * clouds(cells, cells)
    # No hand draws a face quite evenly.
    columns, rows = np.meshgrid(*[np.arange(SIDE_PIXELS, dtype=np.float32)] * 2)
    wobble, cells = between(0.003, 0.028) * EYE_DISTANCE_PIXELS, random.randint(5, 12)
    places = (columns + wobble * clouds(cells, cells), rows + wobble * clouds(cells, cells))
    planes = [grey, canvas.alpha, *canvas.labels]
    return np.stack(
        [cv2.remap(plane, *places, cv2.INTER_LINEAR, None, cv2.BORDER_REPLICATE) for plane in planes]
    ), is_whole
