"""Makes the ONNX models in this folder from those in Google's MediaPipe wheel. Users never need to run it.

python3.11 -m venv env
env/bin/pip install tensorflow-cpu==2.15.1 tf2onnx==1.16.1 onnx==1.16.2
env/bin/pip download --no-deps mediapipe==0.10.14
env/bin/python convert.py mediapipe-0.10.14-*.whl
"""

import sys
import tempfile
import zipfile
from pathlib import Path

import numpy as np
import onnx
import tensorflow as tf
import tf2onnx
from onnx import helper, numpy_helper
from tensorflow.lite.python import schema_py_generated as schema
from tensorflow.lite.tools import flatbuffer_utils

# Each model's place in the wheel, and the outputs that are kept, in order.
MODELS = {
    "face_detection": ("face_detection/face_detection_short_range", ["regressors", "classificators"]),
    "face_landmark": ("face_landmark/face_landmark", ["conv2d_21", "conv2d_31"]),
    "iris_landmark": ("iris_landmark/iris_landmark", ["output_eyes_contours_and_brows", "output_iris"]),
    "pose_detection": ("pose_detection/pose_detection", ["Identity", "Identity_1"]),
    "pose_landmark": ("pose_landmark/pose_landmark_full", ["Identity", "Identity_1", "Identity_4"]),
}


def unpack_sparse_weights(path: Path) -> None:
    """The converter does not know TensorFlow Lite's sparse tensors, so each is replaced by what it unpacks to."""
    plain = tf.lite.experimental.OpResolverType.BUILTIN_WITHOUT_DEFAULT_DELEGATES
    runner = tf.lite.Interpreter(str(path), experimental_preserve_all_tensors=True, experimental_op_resolver_type=plain)
    runner.allocate_tensors()
    runner.invoke()
    model = flatbuffer_utils.read_model(str(path))
    graph = model.subgraphs[0]
    codes = [max(code.builtinCode, code.deprecatedBuiltinCode) for code in model.operatorCodes]
    for step in [step for step in graph.operators if codes[step.opcodeIndex] == schema.BuiltinOperator.DENSIFY]:
        packed, unpacked = graph.tensors[step.inputs[0]], graph.tensors[step.outputs[0]]
        model.buffers[packed.buffer].data = runner.get_tensor(int(step.outputs[0])).flatten().view(np.uint8)
        packed.sparsity, unpacked.buffer = None, packed.buffer
        graph.operators.remove(step)
    flatbuffer_utils.write_model(model, str(path))


def halve_weights(model: onnx.ModelProto) -> None:
    """Stores as 16-bit floats the weights that were so to begin with, which loses nothing."""
    for weights in model.graph.initializer:
        values = numpy_helper.to_array(weights)
        if values.dtype == np.float32 and values.size > 256 and np.array_equal(values, values.astype(np.float16)):
            name = weights.name
            weights.CopyFrom(numpy_helper.from_array(values.astype(np.float16), f"{name}_half"))
            model.graph.node.insert(0, helper.make_node("Cast", [weights.name], [name], to=onnx.TensorProto.FLOAT))


def convert(path: Path, outputs: list[str]) -> onnx.ModelProto:
    unpack_sparse_weights(path)
    picture = tf.lite.Interpreter(str(path)).get_input_details()[0]["name"]
    model: onnx.ModelProto = tf2onnx.convert.from_tflite(str(path), opset=17, inputs_as_nchw=[picture])[0]
    model = onnx.utils.Extractor(model).extract_model([picture], outputs)
    halve_weights(model)
    del model.graph.value_info[:]
    return model


def main() -> None:
    with zipfile.ZipFile(sys.argv[1]) as wheel, tempfile.TemporaryDirectory() as folder:
        for name, (source, outputs) in MODELS.items():
            path = Path(wheel.extract(f"mediapipe/modules/{source}.tflite", folder))
            onnx.save(convert(path, outputs), Path(__file__).with_name(f"{name}.onnx"))


if __name__ == "__main__":
    main()
