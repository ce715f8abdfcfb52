"""LiteRT, as the peer of our network runner. Run it in the project's root, after `pip install ai-edge-litert==2.5.1`.

python benches/litert_peer.py face_landmarker.task

It writes a small network with awkward sizes to tests/data/fuzz/network, and to tests/data/litert_outputs.json some of the
numbers that LiteRT gives for that one and for Google's. It cannot run the attention mesh, whose operators are MediaPipe's.
"""

import json
import sys
import zipfile
from pathlib import Path
from typing import Any

import flatbuffers
import numpy as np
from ai_edge_litert import schema_py_generated as schema
from ai_edge_litert.interpreter import Interpreter

SAME, VALID = 0, 1
KEPT_NUMBERS = 40


class Graph:
    def __init__(self) -> None:
        self.random = np.random.default_rng(1)
        self.model = schema.ModelT(version=3, operatorCodes=[], buffers=[schema.BufferT()])
        self.graph = schema.SubGraphT(tensors=[], operators=[], inputs=[0])
        self.model.subgraphs = [self.graph]

    def tensor(self, shape: list[int], values: Any = None) -> int:
        tensor = schema.TensorT(shape=shape)
        if values is not None:
            tensor.type = schema.TensorType.INT32 if values.dtype == np.int32 else schema.TensorType.FLOAT32
            tensor.buffer = len(self.model.buffers)
            self.model.buffers.append(schema.BufferT(data=np.frombuffer(values.tobytes(), np.uint8)))
        self.graph.tensors.append(tensor)
        return len(self.graph.tensors) - 1

    def weights(self, *shape: int) -> int:
        return self.tensor(list(shape), self.random.uniform(-0.5, 0.5, shape).astype(np.float32))

    def integers(self, values: list[Any]) -> int:
        return self.tensor(list(np.shape(values)), np.array(values, np.int32))

    def add(self, name: str, inputs: list[int], shape: list[int], options: Any = None) -> int:
        code = getattr(schema.BuiltinOperator, name)
        operator = schema.OperatorT(opcodeIndex=len(self.model.operatorCodes), inputs=inputs, builtinOptions=options)
        operator.outputs = [self.tensor(shape)]
        if options is not None:
            operator.builtinOptionsType = getattr(schema.BuiltinOptions, type(options).__name__[:-1])
        self.model.operatorCodes.append(schema.OperatorCodeT(deprecatedBuiltinCode=code, builtinCode=code))
        self.graph.operators.append(operator)
        return len(self.graph.tensors) - 1

    def filter(self, source: int, side: int, stride: int, padding: int, shape: list[int], depthwise: bool) -> int:
        depth, channels = self.graph.tensors[source].shape[3], shape[3]
        inputs = [source, self.weights(1 if depthwise else channels, side, side, depth), self.weights(channels)]
        if depthwise:
            options = schema.DepthwiseConv2DOptionsT(padding, stride, stride, 1)
            return self.add("DEPTHWISE_CONV_2D", inputs, shape, options)
        return self.add("CONV_2D", inputs, shape, schema.Conv2DOptionsT(padding, stride, stride))


def awkward_network() -> bytes:
    """Its sides are odd and unequal, and its channels fill no vector."""
    net, large, small, wide = Graph(), [1, 13, 19, 5], [1, 7, 10, 5], [1, 7, 10, 19]
    first = net.add("RELU", [net.filter(net.tensor([1, 13, 19, 2]), 3, 1, SAME, large, False)], large)
    spread = net.filter(first, 5, 1, SAME, large, True)
    summed = net.add("ADD", [first, spread], large, schema.AddOptionsT(fusedActivationFunction=3))
    pooled = net.add("MAX_POOL_2D", [summed], small, schema.Pool2DOptionsT(SAME, 2, 2, 3, 3))
    widened = net.add("PAD", [pooled, net.integers([[0, 0], [0, 0], [0, 0], [0, 14]])], wide)
    joined = net.add("ADD", [widened, net.filter(summed, 3, 2, SAME, wide, False)], wide, schema.AddOptionsT())
    leaky = net.add("PRELU", [joined, net.weights(1, 1, 19)], wide)
    framed = net.add("PAD", [leaky, net.integers([[0, 0], [1, 1], [2, 0], [0, 0]])], [1, 9, 12, 19])
    narrow = net.filter(framed, 3, 2, VALID, [1, 4, 5, 19], True)
    resizing = schema.ResizeBilinearOptionsT(halfPixelCenters=True)
    resized = net.add("RESIZE_BILINEAR", [narrow, net.integers([8, 10])], [1, 8, 10, 19], resizing)
    turned = net.add("TRANSPOSE", [resized, net.integers([0, 3, 1, 2])], [1, 19, 8, 10])
    mean = net.add("MEAN", [turned, net.integers([1, 2])], [1, 10], schema.ReducerOptionsT())
    dense = net.add(
        "FULLY_CONNECTED", [mean, net.weights(3, 10), net.weights(3)], [1, 3], schema.FullyConnectedOptionsT()
    )
    net.graph.outputs = [resized, net.add("LOGISTIC", [dense], [1, 3])]
    builder = flatbuffers.Builder()
    builder.Finish(net.model.Pack(builder), b"TFL3")
    return bytes(builder.Output())


def outputs(network: bytes) -> list[dict[str, Any]]:
    runner = Interpreter(model_content=network)
    runner.allocate_tensors()
    source = runner.get_input_details()[0]
    numbers = np.arange(np.prod(source["shape"])) * 37 % 251 / 250
    runner.set_tensor(source["index"], numbers.astype(np.float32).reshape(source["shape"]))
    runner.invoke()
    kept = []
    for output in runner.get_output_details():
        values = runner.get_tensor(output["index"]).flatten()
        step = len(values) // KEPT_NUMBERS | 1
        kept.append({"step": step, "numbers": [float(f"{value:.7g}") for value in values[::step]]})
    return kept


def main() -> None:
    seed = Path("tests/data/fuzz/network/awkward.tflite")
    seed.write_bytes(awkward_network())
    names = ["face_detection", "palm_detection", "hand_landmark", "pose_detection", "pose_landmark"]
    paths = [seed, *(Path(f"data/models/{name}.tflite") for name in names)]
    networks = {path.as_posix(): path.read_bytes() for path in paths}
    with zipfile.ZipFile(sys.argv[1]) as bundle:
        networks |= {name: bundle.read(name) for name in ["face_landmarks_detector.tflite", "face_blendshapes.tflite"]}
    lines = [f'"{name}":{json.dumps(outputs(network), separators=(",", ":"))}' for name, network in networks.items()]
    Path("tests/data/litert_outputs.json").write_text("{\n" + ",\n".join(lines) + "\n}\n")


if __name__ == "__main__":
    main()
