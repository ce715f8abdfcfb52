"""A grey picture with alpha, and the labels that say what each of its pixels shows.

Points are in face space: the eyes are at (-0.5, 0) and (0.5, 0), and y runs down.
"""

import random
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypeAlias

import cv2
import numpy as np
from numpy.typing import NDArray

Points: TypeAlias = NDArray[np.float32]
Plane: TypeAlias = NDArray[np.float32]

SIDE_PIXELS = 336
EYE_DISTANCE_PIXELS = 72
# Where the point between the eyes lies.
ORIGIN_PIXELS = np.array([168, 148], np.float32)

# The order of the parser's outputs, as src/vision/drawn_face.rs reads them.
EYE, MOUTH, OPENING, FRONT, SKIN = range(5)
LABELS = 5

between = random.uniform


def chance(share: float) -> bool:
    return random.random() < share


def either_sign() -> float:
    return random.choice((-1.0, 1.0))


def points(*corners: Sequence[float]) -> Points:
    return np.array(corners, np.float32)


def joined(*parts: Points) -> Points:
    return np.concatenate(parts).astype(np.float32)


def from_columns(x: NDArray[np.floating], y: NDArray[np.floating]) -> Points:
    return np.stack([x, y], 1).astype(np.float32)


ALONG = np.linspace(0, 1, 12, dtype=np.float32)[:, None]


def curve(start: Sequence[float], pull: Sequence[float], end: Sequence[float]) -> Points:
    a, b, c = points(start, pull, end)
    return np.asarray((1 - ALONG) ** 2 * a + 2 * ALONG * (1 - ALONG) * b + ALONG**2 * c, np.float32)


def oval(x: float, y: float, half_width: float, half_height: float, squareness: float = 2.0) -> Points:
    angles = np.linspace(0, 2 * np.pi, 28, endpoint=False)
    across, down = (np.sign(wave) * np.abs(wave) ** (2 / squareness) for wave in (np.cos(angles), np.sin(angles)))
    return from_columns(x + half_width * across, y + half_height * down)


def blob(x: float, y: float, size: float) -> Points:
    """Anything from a pebble to a star."""
    angles = np.linspace(0, 2 * np.pi, random.choice((3, 4, 5, 10, 24, 24)), endpoint=False) + between(0, 6)
    radii = 1 + sum(between(0, 0.3) * np.sin(angles * random.randint(1, 6) + between(0, 6)) for _ in range(2))
    return from_columns(x + size * radii * np.cos(angles), y + size * between(0.4, 1.4) * radii * np.sin(angles))


def ribbon(path: Points, widths: float | NDArray[np.floating]) -> Points:
    """The outline of a stroke along `path`."""
    steps = np.empty_like(path)
    steps[1:-1] = path[2:] - path[:-2]
    steps[0], steps[-1] = path[1] - path[0], path[-1] - path[-2]
    scale = widths / 2 / (np.hypot(steps[:, 0], steps[:, 1]) + 1e-6)
    sideways = from_columns(-steps[:, 1] * scale, steps[:, 0] * scale)
    return joined(path + sideways, (path - sideways)[::-1])


def tapered(path: Points, width: float) -> Points:
    return ribbon(path, width * np.sin(np.linspace(0.15, 3.0, len(path))) ** 0.7)


@dataclass
class Mask:
    """Coverage within a window of the canvas."""

    window: tuple[slice, slice]
    cover: Plane

    def whole(self) -> Plane:
        plane = np.zeros((SIDE_PIXELS, SIDE_PIXELS), np.float32)
        plane[self.window] = self.cover
        return plane


def mask(shapes: Sequence[Points], line_width: float = 0.0, is_closed: bool = False, blur: float = 0.0) -> Mask:
    """Filled, or with a `line_width` only outlined. It is drawn at twice the size, for its edges."""
    pixels = [shape * EYE_DISTANCE_PIXELS + ORIGIN_PIXELS for shape in shapes]
    margin = 2 + (line_width + 2.5 * blur) * EYE_DISTANCE_PIXELS
    every = np.concatenate(pixels)
    low = np.clip(every.min(0) - margin, 0, SIDE_PIXELS - 1).astype(int)
    high = np.maximum(np.clip(every.max(0) + margin, 0, SIDE_PIXELS).astype(int), low + 1)
    width, height = high - low
    large = np.zeros((2 * height, 2 * width), np.uint8)
    fixed = [((shape - low) * 16 - 4).astype(np.int32) for shape in pixels]
    if line_width:
        cv2.polylines(large, fixed, is_closed, 255, max(1, round(2 * line_width * EYE_DISTANCE_PIXELS)), shift=3)
    else:
        for shape in fixed:
            cv2.fillPoly(large, [shape], 255, shift=3)
    cover = cv2.resize(large, (width, height), interpolation=cv2.INTER_AREA)
    if blur:
        cover = cv2.stackBlur(cover, (2 * round(2 * blur * EYE_DISTANCE_PIXELS) + 1,) * 2)
    return Mask((slice(low[1], high[1]), slice(low[0], high[0])), cover * np.float32(1 / 255))


def clouds(cells_across: int, cells_down: int) -> Plane:
    """Smooth noise of about unit size."""
    coarse = np.random.standard_normal((cells_down, cells_across)).astype(np.float32)
    return np.asarray(cv2.resize(coarse, (SIDE_PIXELS, SIDE_PIXELS), interpolation=cv2.INTER_CUBIC), np.float32)


class Canvas:
    def __init__(self) -> None:
        # Premultiplied.
        self.grey: Plane = np.zeros((SIDE_PIXELS, SIDE_PIXELS), np.float32)
        self.alpha: Plane = np.zeros_like(self.grey)
        self.labels: Plane = np.zeros((LABELS, SIDE_PIXELS, SIDE_PIXELS), np.float32)
        self.ink = random.choice((between(0, 0.12), between(0, 0.12), between(0.1, 0.4), between(0.2, 0.65)))
        self.pen = random.choice((between(0.008, 0.022), between(0.012, 0.035), between(0.02, 0.075)))
        self.has_outlines = chance(0.82)
        # Line art has paper where other drawings have colour.
        self.is_line_art = self.has_outlines and chance(0.06)

    def any_shade(self) -> float:
        return 1.0 if self.is_line_art and chance(0.8) else min(1.0, max(0.02, between(-0.05, 1.08)))

    def paint(
        self,
        area: Mask,
        shade: float | Plane,
        opacity: float = 1.0,
        within: Plane | None = None,
        label: int | None = None,
    ) -> None:
        """What is painted with a label is no longer plain skin."""
        cover = area.cover if within is None else area.cover * within[area.window]
        if label is not None:
            np.maximum(self.labels[label][area.window], cover, out=self.labels[label][area.window])
            if label != SKIN:
                self.labels[SKIN][area.window] *= 1 - cover
        if opacity != 1.0:
            cover = cover * opacity
        grey, alpha = self.grey[area.window], self.alpha[area.window]
        grey += ((shade[area.window] if isinstance(shade, np.ndarray) else shade) - grey) * cover
        alpha += (1 - alpha) * cover

    def line(self, paths: Sequence[Points], opacity: float = 1.0, within: Plane | None = None) -> None:
        area = mask(paths, self.pen * between(0.6, 1.1))
        self.paint(area, self.ink, opacity, within)

    def shape(self, outline: Points, shade: float | Plane, label: int | None = None) -> Mask:
        area = mask([outline])
        self.paint(area, shade, label=label)
        if self.has_outlines:
            self.paint(mask([outline], self.pen, is_closed=True), self.ink, label=FRONT if label == FRONT else None)
        return area
