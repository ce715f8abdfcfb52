"""Copies the networks in this folder out of Google's MediaPipe wheel, unchanged. Users never need to run it.

pip download --no-deps mediapipe==0.10.14
python extract.py mediapipe-0.10.14-*.whl
"""

import hashlib
import sys
import zipfile
from pathlib import Path

# Each network's place in the wheel, and its SHA-256.
NETWORKS = {
    "face_detection": (
        "face_detection/face_detection_short_range",
        "bbff11cebd1eb27a1e004cae0b0e63ec8c551cbf34a4451148b4908b8db3eca8",
    ),
    "face_landmark": (
        "face_landmark/face_landmark_with_attention",
        "e06a804e0144f9929eda782122916b35d60c697c3c9344013ca2bbe76a6ce2b4",
    ),
    "palm_detection": (
        "palm_detection/palm_detection_full",
        "1b14e9422c6ad006cde6581a46c8b90dd573c07ab7f3934b5589e7cea3f89a54",
    ),
    "hand_landmark": (
        "hand_landmark/hand_landmark_lite",
        "048edd3645c9bf7397d19a9f6e3a42957d6e414c9bea6598030a2e9b624156e6",
    ),
    "pose_detection": (
        "pose_detection/pose_detection",
        "9ba9dd3d42efaaba86b4ff0122b06f29c4122e756b329d89dca1e297fd8f866c",
    ),
    "pose_landmark": (
        "pose_landmark/pose_landmark_full",
        "e9a5c5cb17f736fafd4c2ec1da3b3d331d6edbe8a0d32395855aeb2cdfd64b9f",
    ),
}


def main() -> None:
    with zipfile.ZipFile(sys.argv[1]) as wheel:
        for name, (source, digest) in NETWORKS.items():
            network = wheel.read(f"mediapipe/modules/{source}.tflite")
            if hashlib.sha256(network).hexdigest() != digest:
                raise SystemExit(f"{source} is not the one of mediapipe 0.10.14")
            Path(__file__).with_name(f"{name}.tflite").write_bytes(network)


if __name__ == "__main__":
    main()
