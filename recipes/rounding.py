"""Rounds an ONNX graph to 8 bits."""

import os
import tempfile
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

os.environ["ORT_DISABLE_TELEMETRY"] = "1"

import numpy as np
import onnx
import onnxruntime
from onnx import numpy_helper
from onnxruntime import quantization

# Without VNNI, a CPU adds pairs of products in 16 bits. Weights of 7 bits cannot overflow that.
WEIGHTS = {"per_channel": True, "reduce_range": True, "weight_type": quantization.QuantType.QInt8}
BETWEEN_CONVOLUTIONS = "Relu", "Add", "MaxPool", "Resize"
VALUES = 20_000  # of each tensor and input, from which its range is chosen
BIAS_INPUTS = 16
CLIPPING_WEIGHT = 4  # of its error against that of rounding: the rare high values are the telling ones

Inputs = tuple[np.ndarray, ...]


def rounded(graph: bytes, inputs: Sequence[Inputs], exact: Sequence[str]) -> bytes:
    """Convolutions get fixed ranges; LSTMs and linear layers find theirs anew for each input.

    A layer stays as it is if one of `exact` is in its name.
    """
    with tempfile.TemporaryDirectory() as folder:
        options, file = onnxruntime.SessionOptions(), Path(folder, "graph.onnx")
        options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_ENABLE_BASIC
        options.optimized_model_filepath = str(file)
        onnxruntime.InferenceSession(graph, options)  # folds batch norms and constants
        full = onnx.load(file)
        kept = [node.name for node in full.graph.node if any(part in node.name for part in exact)]
        nodes = [node for node in convolutional(full) if node.name not in kept]
        quantization.quantize_static(
            file,
            file,
            Samples(inputs[:1]),
            nodes_to_quantize=[node.name for node in nodes],
            op_types_to_quantize=["Conv", *BETWEEN_CONVOLUTIONS],
            activation_type=quantization.QuantType.QUInt8,
            extra_options={"TensorQuantOverrides": ranges(full, nodes, inputs)},
            **WEIGHTS,
        )
        onnx.save(with_corrected_biases(onnx.load(file), full, inputs[:BIAS_INPUTS]), file)
        if any(node.op_type == "LSTM" for node in full.graph.node):
            quantization.quantize_dynamic(file, file, ["LSTM", "MatMul"], nodes_to_exclude=kept, **WEIGHTS)
        return file.read_bytes()


class Samples(quantization.CalibrationDataReader):
    def __init__(self, inputs: Sequence[Inputs]) -> None:
        self._waiting = map(named, inputs)

    def get_next(self) -> dict[str, np.ndarray] | None:
        return next(self._waiting, None)


def named(arrays: Inputs) -> dict[str, np.ndarray]:
    return {f"input{k}": own for k, own in enumerate(arrays)}


def convolutional(model: onnx.ModelProto) -> Iterator[onnx.NodeProto]:
    """The convolutions, and what follows from them alone: there the planes can stay in 8 bits."""
    planes = set()
    for node in model.graph.node:
        if node.op_type == "Conv" or (node.op_type in BETWEEN_CONVOLUTIONS and planes.issuperset(operands(node))):
            planes.update(node.output)
            yield node


def operands(node: onnx.NodeProto) -> Sequence[str]:
    return node.input if node.op_type == "Add" else node.input[:1]


def tensors(model: onnx.ModelProto, names: list[str], inputs: Sequence[Inputs]) -> Iterator[list[np.ndarray]]:
    """The values that the named tensors take for each input."""
    opened = onnx.ModelProto.FromString(model.SerializeToString())
    del opened.graph.output[:]
    opened.graph.output.extend(onnx.ValueInfoProto(name=name) for name in names)
    session = onnxruntime.InferenceSession(opened.SerializeToString())
    return (session.run(None, named(own)) for own in inputs)


def ranges(model: onnx.ModelProto, nodes: list[onnx.NodeProto], inputs: Sequence[Inputs]) -> dict[str, list[dict]]:
    """Extremes would leave the usual values too few steps."""
    names = list(dict.fromkeys(name for node in nodes for name in (*operands(node), *node.output)))
    random, drawn = np.random.default_rng(0), defaultdict(list)
    for arrays in tensors(model, names, inputs):
        for name, array in zip(names, arrays, strict=True):
            drawn[name].append(array.ravel()[random.integers(array.size, size=VALUES)])
    found = {name: best_range(np.concatenate(values)) for name, values in drawn.items()}
    for node in reversed(nodes):
        if node.op_type == "Relu":
            found[node.input[0]] = found[node.output[0]]
        elif node.op_type == "Add" and found[node.output[0]][0] == 0:
            # What is too low for the other operand to lift above zero need not be told apart.
            for own, other in node.input, node.input[::-1]:
                found[own] = max(found[own][0], -found[other][1]), found[own][1]
    shared = {node.output[0] for node in nodes if node.op_type in ("MaxPool", "Resize")}  # have their input's range
    return {name: [{"rmin": low, "rmax": high}] for name, (low, high) in found.items() if name not in shared}


def best_range(values: np.ndarray) -> tuple[np.float32, np.float32]:
    """With the least squared error of rounding and clipping together."""
    low, high, share = min(values.min(), 0), max(values.max(), 1e-6), np.count_nonzero(values) / len(values)

    def error(low: float, high: float) -> float:
        return share * ((high - low) / 255) ** 2 / 12 + CLIPPING_WEIGHT * np.mean(
            (values - values.clip(low, high)) ** 2
        )

    shares = np.linspace(0.2, 1, 17, dtype=np.float32)
    high = min(high * shares, key=lambda own: error(low, own))
    return np.float32(min(low * shares, key=lambda own: error(own, high))), np.float32(high)


def with_corrected_biases(model: onnx.ModelProto, full: onnx.ModelProto, inputs: Sequence[Inputs]) -> onnx.ModelProto:
    """Most of a page is paper, where rounding errs the same way everywhere. Layer by layer, the mean is set right."""
    constants = {own.name: own for own in model.graph.initializer}
    makers = {node.output[0]: node for node in model.graph.node}
    originals = {node.name: node for node in full.graph.node}
    layers = [node for node in model.graph.node if node.op_type == "Conv" and node.input[-1] in makers]
    wanted = mean_planes(full, [originals[node.name].output[0] for node in layers], inputs)
    for node, mean in zip(layers, wanted, strict=True):
        bias, scale = (constants[name] for name in makers[node.input[2]].input[:2])
        (found,) = mean_planes(model, [node.output[0]], inputs)
        steps = numpy_helper.to_array(bias) + np.round((mean - found) / numpy_helper.to_array(scale))
        # A filter without weights has a tiny scale, and a bias near the limit.
        steps = np.where(np.abs(steps) < 2**30, steps, numpy_helper.to_array(bias))
        bias.CopyFrom(numpy_helper.from_array(steps.astype(np.int32), bias.name))
    return model


def mean_planes(model: onnx.ModelProto, names: list[str], inputs: Sequence[Inputs]) -> list[np.ndarray]:
    means = ([array.mean((0, 2, 3), np.float64) for array in arrays] for arrays in tensors(model, names, inputs))
    return [np.mean(own, 0) for own in zip(*means, strict=True)]
