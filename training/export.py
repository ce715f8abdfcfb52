"""Writes the trained networks as TensorFlow Lite files, with 16-bit weights."""

import sys
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import flatbuffers
import numpy as np
import tflite
import torch
from networks import Convolution, Finder, Parser
from numpy.typing import NDArray
from tflite import BuiltinOperator, BuiltinOptions, TensorType
from train import PARSER_SIDE_PIXELS

# Larger than in training: it is moved over a picture in tiles.
FINDER_TILE_PIXELS = 128
OPERATORS = [BuiltinOperator.CONV_2D, BuiltinOperator.ADD, BuiltinOperator.RESIZE_BILINEAR, BuiltinOperator.DEQUANTIZE]


@dataclass
class Graph:
    builder: Any = field(default_factory=flatbuffers.Builder)
    shapes: list[tuple[int, ...]] = field(default_factory=list)
    tensors: list[int] = field(default_factory=list)
    buffers: list[int] = field(default_factory=list)
    operators: list[int] = field(default_factory=list)

    def table(self, name: str, **fields: int) -> int:
        getattr(tflite, f"{name}Start")(self.builder)
        for key, value in fields.items():
            getattr(tflite, f"{name}Add{key}")(self.builder, value)
        return int(getattr(tflite, f"{name}End")(self.builder))

    def numbers(self, *values: int) -> int:
        return int(self.builder.CreateNumpyVector(np.array(values, np.int32)))

    def tables(self, offsets: list[int]) -> int:
        self.builder.StartVector(4, len(offsets), 4)
        for offset in reversed(offsets):
            self.builder.PrependUOffsetTRelative(offset)
        return int(self.builder.EndVector())

    def tensor(self, shape: tuple[int, ...], values: NDArray[Any] | None = None) -> int:
        kind, buffer = TensorType.FLOAT32, 0
        if values is not None:
            kind = TensorType.INT32 if values.dtype == np.int32 else TensorType.FLOAT16
            self.builder.Prep(16, values.nbytes)
            self.buffers.append(self.table("Buffer", Data=self.builder.CreateByteVector(values.tobytes())))
            buffer = len(self.buffers)
        name = self.builder.CreateString(str(len(self.tensors)))
        self.tensors.append(self.table("Tensor", Shape=self.numbers(*shape), Type=kind, Buffer=buffer, Name=name))
        self.shapes.append(shape)
        return len(self.tensors) - 1

    def operator(self, code: int, inputs: list[int], shape: tuple[int, ...], options: str, **fields: int) -> int:
        output = self.tensor(shape)
        self.operators.append(
            self.table(
                "Operator",
                OpcodeIndex=OPERATORS.index(code),
                Inputs=self.numbers(*inputs),
                Outputs=self.numbers(output),
                BuiltinOptionsType=getattr(BuiltinOptions, options),
                BuiltinOptions=self.table(options, **fields),
            )
        )
        return output

    def weights(self, values: torch.Tensor) -> int:
        halves = self.tensor(tuple(values.shape), values.detach().contiguous().half().numpy())
        return self.operator(BuiltinOperator.DEQUANTIZE, [halves], tuple(values.shape), "DequantizeOptions")

    def convolution(self, source: int, layer: Convolution | torch.nn.Conv2d) -> int:
        has_relu = isinstance(layer, Convolution)
        plain: Any = torch.nn.utils.fuse_conv_bn_eval(layer.weights, layer.norm) if has_relu else layer
        stride, side = plain.stride[0], self.shapes[source][1]
        return self.operator(
            BuiltinOperator.CONV_2D,
            [source, self.weights(plain.weight.permute(0, 2, 3, 1)), self.weights(plain.bias)],
            (1, side // stride, side // stride, plain.out_channels),
            "Conv2DOptions",
            StrideW=stride,
            StrideH=stride,
            FusedActivationFunction=tflite.ActivationFunctionType.RELU if has_relu else 0,
        )

    def added(self, first: int, second: int) -> int:
        return self.operator(BuiltinOperator.ADD, [first, second], self.shapes[first], "AddOptions")

    def doubled(self, source: int) -> int:
        _, side, _, channels = self.shapes[source]
        inputs = [source, self.tensor((2,), np.array([2 * side] * 2, np.int32))]
        shape = (1, 2 * side, 2 * side, channels)
        return self.operator(
            BuiltinOperator.RESIZE_BILINEAR, inputs, shape, "ResizeBilinearOptions", HalfPixelCenters=1
        )

    def file(self, output: int) -> bytes:
        graph = self.table(
            "SubGraph",
            Tensors=self.tables(self.tensors),
            Inputs=self.numbers(0),
            Outputs=self.numbers(output),
            Operators=self.tables(self.operators),
        )
        codes = [
            self.table("OperatorCode", DeprecatedBuiltinCode=code, BuiltinCode=code, Version=3 if index > 1 else 1)
            for index, code in enumerate(OPERATORS)
        ]
        model = self.table(
            "Model",
            Version=3,
            OperatorCodes=self.tables(codes),
            Subgraphs=self.tables([graph]),
            Buffers=self.tables([self.table("Buffer"), *self.buffers]),
        )
        self.builder.Finish(model, b"TFL3")
        return bytes(self.builder.Output())


def finder(graph: Graph, network: Finder) -> int:
    found = graph.tensor((1, FINDER_TILE_PIXELS, FINDER_TILE_PIXELS, 2))
    for layer in network.stem:
        found = graph.convolution(found, layer)
    for layer in network.residuals:
        found = graph.added(found, graph.convolution(found, layer))
    return graph.convolution(found, network.head)


def parser(graph: Graph, network: Parser) -> int:
    levels = [graph.tensor((1, PARSER_SIDE_PIXELS, PARSER_SIDE_PIXELS, 2))]
    for first, second in network.downs:
        levels.append(graph.convolution(graph.convolution(levels[-1], first), second))
    found = levels.pop()
    for layer in network.residuals:
        found = graph.added(found, graph.convolution(found, layer))
    for narrowing, up in zip(reversed(network.narrowings), reversed(network.ups)):
        found = graph.convolution(graph.added(levels.pop(), graph.doubled(graph.convolution(found, narrowing))), up)
    return graph.convolution(found, network.head)


def main(trained: Path, models: Path) -> None:
    layouts: list[Callable[[Graph, Any], int]] = [finder, parser]
    for layout in layouts:
        graph, network = Graph(), torch.load(trained / f"{layout.__name__}.pt", "cpu", weights_only=False).eval()
        (models / f"drawn_face_{layout.__name__}.tflite").write_bytes(graph.file(layout(graph, network)))


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
