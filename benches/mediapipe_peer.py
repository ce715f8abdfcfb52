"""MediaPipe 0.10.14's own pipeline, as the peer of our built-in face mesh.

landmarks PICTURE  prints the figures that tests/data/mediapipe_faces.json holds for one picture
lips FRAMES...     prints the gap between the lips in each, in eye distances, as tests/data/mediapipe_lip_gaps.json holds it
"""

import json
import sys

import mediapipe as mp
import numpy as np
from PIL import Image

LEFT_IRIS, RIGHT_IRIS = 473, 468
UPPER_LIP, LOWER_LIP = 13, 14


def landmarks(picture: Image.Image) -> list[list[float]]:
    mesh = mp.solutions.face_mesh.FaceMesh(static_image_mode=True, refine_landmarks=True)
    points = mesh.process(np.asarray(picture)).multi_face_landmarks[0].landmark
    return [[round(point.x * picture.width, 2), round(point.y * picture.height, 2)] for point in points]


def lip_gaps(pictures: list[Image.Image]) -> list[float]:
    mesh = mp.solutions.face_mesh.FaceMesh(refine_landmarks=True)
    gaps = []
    for picture in pictures:
        found = mesh.process(np.asarray(picture)).multi_face_landmarks[0].landmark
        points = np.array([[point.x * picture.width, point.y * picture.height] for point in found])
        gap = np.linalg.norm(points[UPPER_LIP] - points[LOWER_LIP])
        gaps.append(round(float(gap / np.linalg.norm(points[LEFT_IRIS] - points[RIGHT_IRIS])), 3))
    return gaps


def main() -> None:
    pictures = [Image.open(path).convert("RGB") for path in sys.argv[2:]]
    if sys.argv[1] == "lips":
        print(json.dumps(lip_gaps(pictures)))
    else:
        refined = landmarks(pictures[0])
        print(json.dumps({"every_ninth": refined[::9], "irises": [refined[LEFT_IRIS], refined[RIGHT_IRIS]]}))


if __name__ == "__main__":
    main()
