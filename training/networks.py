"""The two networks. Both take grey over mid-grey, and alpha, each from -1 to 1."""

from itertools import pairwise

import torch
from canvas import LABELS
from torch import Tensor, nn

FINDER_STRIDE_PIXELS = 8


class Convolution(nn.Module):  # type: ignore[misc]
    """With a normalisation, which is folded into it on export, and a ReLU."""

    def __init__(self, inputs: int, outputs: int, side: int = 3, stride: int = 1) -> None:
        super().__init__()
        self.weights = nn.Conv2d(inputs, outputs, side, stride, side // 2 if stride == 1 else 0, bias=False)
        self.norm = nn.BatchNorm2d(outputs)
        self.stride = stride

    def forward(self, picture: Tensor) -> Tensor:
        if self.stride == 2:
            # As TensorFlow Lite pads.
            picture = nn.functional.pad(picture, (0, 1, 0, 1))
        return torch.relu_(self.norm(self.weights(picture)))


class Finder(nn.Module):  # type: ignore[misc]
    """For each cell: the logit of a face's being there, then x and y of each eye from the cell's middle, in cells."""

    def __init__(self, widths: tuple[int, ...]) -> None:
        super().__init__()
        first, second, third = widths[:3]
        self.stem = nn.Sequential(
            Convolution(2, first, stride=2),
            Convolution(first, second, stride=2),
            Convolution(second, second),
            Convolution(second, third, stride=2),
        )
        self.residuals = nn.ModuleList(Convolution(third, third) for _ in range(3))
        self.head = nn.Conv2d(third, 5, 1)
        nn.init.constant_(self.head.bias[:1], -4)

    def forward(self, picture: Tensor) -> Tensor:
        found = self.stem(picture)
        for residual in self.residuals:
            found = found + residual(found)
        return self.head(found)


class Parser(nn.Module):  # type: ignore[misc]
    """A U-Net. Each of its cells has, for each label, the logits of its four pixels in reading order."""

    def __init__(self, widths: tuple[int, ...]) -> None:
        super().__init__()
        self.downs = nn.ModuleList(
            nn.Sequential(Convolution(inputs, outputs, stride=2), Convolution(outputs, outputs))
            for inputs, outputs in zip((2, *widths), widths)
        )
        self.residuals = nn.ModuleList(Convolution(widths[-1], widths[-1]) for _ in range(2))
        self.narrowings = nn.ModuleList(Convolution(wide, narrow, 1) for narrow, wide in pairwise(widths))
        self.ups = nn.ModuleList(Convolution(width, width) for width in widths[:-1])
        self.head = nn.Conv2d(widths[0], 4 * LABELS, 1)
        nn.init.constant_(self.head.bias, -3)

    def forward(self, picture: Tensor) -> Tensor:
        levels = []
        for down in self.downs:
            picture = down(picture)
            levels.append(picture)
        found = levels.pop()
        for residual in self.residuals:
            found = found + residual(found)
        for narrowing, up in zip(reversed(self.narrowings), reversed(self.ups)):
            found = up(levels.pop() + nn.functional.interpolate(narrowing(found), scale_factor=2, mode="bilinear"))
        return self.head(found)
