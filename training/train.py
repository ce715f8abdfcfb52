"""Trains the networks that find drawn faces, on made-up drawings alone. README.md has the commands."""

import argparse
import math
import multiprocessing
from collections.abc import Callable
from pathlib import Path
from typing import TypeAlias

import canvas
import cv2
import figures
import numpy as np
import torch
from networks import FINDER_STRIDE_PIXELS, Finder, Parser
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn import functional

# src/vision/drawn_face.rs shows the networks faces of these sizes, and in this place.
FINDER_EYE_DISTANCE_PIXELS = (11.0, 19.0)
PARSER_SIDE_PIXELS = 96
PARSER_EYE_DISTANCE_PIXELS = 42.0
PARSER_CENTRE_Y = 0.35

FINDER_SIDE_PIXELS = 64
# What is kept of each drawing: all of it, small, and its middle, which is this many eye distances wide.
WHOLE_PIXELS, MIDDLE_PIXELS, MIDDLE_SIDE = 84, 136, 3.0
DEVICE = "cuda" if torch.cuda.is_available() else "cpu"

Bytes: TypeAlias = NDArray[np.uint8]


def sample(seed: int) -> tuple[Bytes, Bytes, bool]:
    cv2.setNumThreads(1)
    planes, is_whole = figures.drawing(seed)
    half = round(MIDDLE_SIDE / 2 * canvas.EYE_DISTANCE_PIXELS)
    x, y = np.rint(canvas.ORIGIN_PIXELS + (0, PARSER_CENTRE_Y * canvas.EYE_DISTANCE_PIXELS)).astype(int)

    def shrunk(planes: canvas.Plane, side: int) -> Bytes:
        small = np.stack([cv2.resize(plane, (side, side), interpolation=cv2.INTER_AREA) for plane in planes])
        return np.asarray(np.rint(small.clip(0, 1) * 255), np.uint8)

    middle = planes[:, y - half : y + half, x - half : x + half]
    return shrunk(planes[:2], WHOLE_PIXELS), shrunk(middle, MIDDLE_PIXELS), is_whole


def draw(folder: Path, count: int, jobs: int) -> None:
    shapes = {"wholes": (2, WHOLE_PIXELS, WHOLE_PIXELS), "middles": (2 + canvas.LABELS, MIDDLE_PIXELS, MIDDLE_PIXELS)}
    files = [
        np.lib.format.open_memmap(folder / f"{name}.npy", "w+", np.uint8, (count, *shape))
        for name, shape in {**shapes, "faces": ()}.items()
    ]
    with multiprocessing.Pool(jobs) as pool:
        for seed, parts in enumerate(pool.imap(sample, range(count), 50)):
            for file, part in zip(files, parts):
                file[seed] = part


def spread(count: int, low: float, high: float) -> Tensor:
    return torch.empty(count, device=DEVICE).uniform_(low, high)


def sometimes(count: int, share: float) -> Tensor:
    return (spread(count, 0, 1) < share).float()


def turned_and_mirrored(scales: Tensor, degrees: float) -> Tensor:
    count = len(scales)
    angles = torch.randn(count, device=DEVICE) * math.radians(degrees)
    turn = torch.stack([angles.cos(), -angles.sin(), angles.sin(), angles.cos()], 1).view(count, 2, 2)
    stretch = torch.stack([1 - 2 * sometimes(count, 0.5), spread(count, 0.9, 1.1)], 1)
    return turn * (stretch * scales[:, None])[:, None, :]


def cropped(planes: Tensor, matrices: Tensor, shifts: Tensor, side: int) -> Tensor:
    grid = functional.affine_grid(torch.cat([matrices, shifts[:, :, None]], 2), [len(planes), 1, side, side], False)
    return functional.grid_sample(planes / 255, grid, padding_mode="border", align_corners=False)


def relit(planes: Tensor) -> Tensor:
    """The network's input, as another artist and another program might have saved it."""
    count, grey, alpha = len(planes), planes[:, :1], planes[:, 1:2]

    def each(values: Tensor) -> Tensor:
        return values.view(count, 1, 1, 1)

    own = ((grey - 0.5 * (1 - alpha)) / alpha.clamp(min=0.02)).clamp(0.002, 1) ** each(spread(count, -0.5, 0.5).exp())
    black = each(spread(count, 0, 0.5) * sometimes(count, 0.25))
    white = each(1 - spread(count, 0, 0.6) * sometimes(count, 0.25))
    light = functional.interpolate(torch.randn(count, 1, 4, 4, device=DEVICE), grey.shape[2:], mode="bilinear")
    own = (own * white * (1 - black) + black) * (1 + light * each(spread(count, 0, 0.15) * sometimes(count, 0.4)))
    grey = own.clamp(0, 1) * alpha + 0.5 * (1 - alpha)
    soft = functional.avg_pool2d(grey, 3, 1, 1, count_include_pad=False)
    grey = grey + (soft - grey) * each(spread(count, -0.7, 1) * sometimes(count, 0.5))
    grey = grey + torch.randn_like(grey) * each(spread(count, 0, 0.025) * sometimes(count, 0.25))
    return (torch.cat([grey.clamp(0, 1), alpha], 1) * 2 - 1).contiguous(memory_format=torch.channels_last)


def finder_loss(network: nn.Module, planes: Tensor, has_face: Tensor) -> Tensor:
    count, half = len(planes), canvas.SIDE_PIXELS / 2
    low, high = (math.log(pixels) for pixels in FINDER_EYE_DISTANCE_PIXELS)
    eye_distance_pixels = spread(count, low - 0.1, high + 0.1).exp()
    scales = FINDER_SIDE_PIXELS / 2 / eye_distance_pixels * canvas.EYE_DISTANCE_PIXELS / half
    matrices, shifts = turned_and_mirrored(scales, 13), spread(2 * count, -0.22, 0.22).view(count, 2)
    found = network(relit(cropped(planes, matrices, shifts, FINDER_SIDE_PIXELS))).float()

    eyes = torch.tensor([[-0.5, 0], [0.5, 0]]) * canvas.EYE_DISTANCE_PIXELS + torch.from_numpy(canvas.ORIGIN_PIXELS)
    eyes = (eyes.to(DEVICE) / half - 1 - shifts[:, None]) @ matrices.inverse().mT
    eyes = torch.where((eyes[:, :1, :1] < eyes[:, 1:, :1]), eyes, eyes.flip(1))
    cells = FINDER_SIDE_PIXELS // FINDER_STRIDE_PIXELS
    middles = torch.arange(cells, device=DEVICE) + 0.5 - cells / 2
    grid = torch.stack(torch.meshgrid(middles, middles, indexing="xy"))
    offsets = eyes[..., None, None] * cells / 2 - grid
    distances = offsets.mean(1).norm(dim=1) + 99 * (1 - has_face[:, None, None])
    # Cells that are neither near nor far may say what they like.
    is_near, is_far = (distances < 0.8).float(), (distances > 1.3).float()
    wrong = functional.binary_cross_entropy_with_logits(found[:, 0], is_near, reduction="none")
    misses = (found[:, 1:] - offsets.flatten(1, 2)).abs().sum(1)
    return (wrong * (is_near + is_far) + misses * (1 - is_far)).sum() / count


def parser_loss(network: nn.Module, planes: Tensor, _: Tensor) -> Tensor:
    count = len(planes)
    scales = PARSER_SIDE_PIXELS / PARSER_EYE_DISTANCE_PIXELS / MIDDLE_SIDE * spread(count, -0.17, 0.17).exp()
    shifts = torch.randn(count, 2, device=DEVICE) * 0.055
    planes = cropped(planes, turned_and_mirrored(scales, 5), shifts, PARSER_SIDE_PIXELS)
    logits, labels = functional.pixel_shuffle(network(relit(planes)).float(), 2).contiguous(), planes[:, 2:]
    wrong = functional.binary_cross_entropy_with_logits(logits, labels, reduction="none")
    # What lies in front matters where it crosses an eye.
    near_eyes = functional.max_pool2d(functional.max_pool2d(labels[:, :1], 4), 3, 1, 1)
    crossing = functional.avg_pool2d(wrong[:, canvas.FRONT, None], 4) * near_eyes
    weights = torch.tensor([5, 8, 5, 0.5, 0.7], device=DEVICE)
    shares, wanted = logits[:, :3].sigmoid(), labels[:, :3]
    overlap = (2 * (shares * wanted).sum((2, 3)) + 8) / ((shares**2 + wanted**2).sum((2, 3)) + 8)
    return (wrong.mean((0, 2, 3)) * weights).sum() + 4 * crossing.mean() + 0.6 * (1 - overlap).mean()


def train(
    network: nn.Module, loss: Callable[[nn.Module, Tensor, Tensor], Tensor], data: Path, steps: int, batch: int
) -> None:
    planes = torch.from_numpy(np.load(data, "c")).to(DEVICE)
    has_face = torch.from_numpy(np.load(data.with_name("faces.npy"))).float().to(DEVICE)
    network.to(DEVICE, memory_format=torch.channels_last)
    # Muon gets further than Adam in a short run, but takes only matrices.
    kernels = [weights for weights in network.parameters() if weights.ndim == 4 and weights.shape[2] == 3]
    others = [weights for weights in network.parameters() if all(weights is not kernel for kernel in kernels)]
    momenta = [torch.zeros_like(kernel) for kernel in kernels]
    adam, recent = torch.optim.AdamW(others, weight_decay=0.01), torch.zeros((), device=DEVICE)
    for step in range(steps):
        pace = min((step + 1) / 60, 1, 1.4 * (1 - step / steps))
        adam.param_groups[0]["lr"] = 6e-3 * pace
        chosen = torch.randint(len(planes), (batch,), device=DEVICE)
        network.zero_grad()
        error = loss(network, planes[chosen], has_face[chosen])
        error.backward()
        adam.step()
        for kernel, momentum in zip(kernels, momenta):
            momentum.lerp_(kernel.grad, 0.1)
            update = orthogonal(kernel.grad.lerp(momentum, 0.9).flatten(1)).view(kernel.shape)
            kernel.data.mul_(1 - 0.0006 * pace).add_(update, alpha=-0.015 * pace)
        recent += error.detach()
        if step % 200 == 199:
            print(f"{step + 1} of {steps}: {recent.item() / 200:.4f}", flush=True)
            recent.zero_()
            torch.save(network, data.with_name(f"{type(network).__name__.lower()}.pt"))


def orthogonal(matrix: Tensor) -> Tensor:
    """Nearly so, by five Newton-Schulz steps."""
    matrix = matrix / (matrix.norm() + 1e-7)
    for _ in range(5):
        square = matrix @ matrix.T
        matrix = 3.4445 * matrix + (2.0315 * square @ square - 4.775 * square) @ matrix
    return matrix


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("job", choices=["draw", "finder", "parser"])
    parser.add_argument("folder", type=Path)
    parser.add_argument("count", type=int, help="drawings, or steps in multiples of 200")
    parser.add_argument("--jobs", type=int, default=1)
    parser.add_argument("--batch", type=int, default=32)
    parser.add_argument("--widths", type=int, nargs="+", default=[16, 32, 48, 64])
    given = parser.parse_args()
    torch.manual_seed(1)
    torch.set_num_threads(given.jobs)
    torch.set_flush_denormal(True)
    if given.job == "draw":
        draw(given.folder, given.count, given.jobs)
    elif given.job == "finder":
        train(Finder(tuple(given.widths)), finder_loss, given.folder / "wholes.npy", given.count, given.batch)
    else:
        train(Parser(tuple(given.widths)), parser_loss, given.folder / "middles.npy", given.count, given.batch)


if __name__ == "__main__":
    main()
