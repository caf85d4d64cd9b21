"""Lets a graph take its large tensors from the model's own weights, so that none is shipped twice."""

import json

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper
from safetensors.numpy import load

from ocrd_htrcore.networks.graphs import WEIGHTS_FILE

LEAST_SIZE = 100_000  # numbers of a tensor that is worth it
HEADER = 8  # bytes at the start of a safetensors file, which give the length of its index


def sharing(graph: bytes, weights: bytes) -> bytes:
    """Folding and rounding only scale each filter. The graph does that again when it is loaded."""
    model, stored = onnx.load_from_string(graph), load(weights)
    for tensor in list(model.graph.initializer):
        values = numpy_helper.to_array(tensor)
        alike = [name for name, own in stored.items() if own.shape == values.shape and own.size >= LEAST_SIZE]
        for name in alike:
            if (factors := factors_between(stored[name].astype(np.float32), values)) is not None:
                model.graph.initializer.remove(tensor)
                model.graph.initializer.append(reference(name, stored[name], weights))
                model.graph.initializer.append(numpy_helper.from_array(factors, f"{name}.factors"))
                for node in reversed(derivation(name, tensor)):
                    model.graph.node.insert(0, node)
                break
    return model.SerializeToString()


def factors_between(source: np.ndarray, target: np.ndarray) -> np.ndarray | None:
    """For each filter, the factor that turns one into the other. None if there are no such factors."""
    axes = tuple(range(1, source.ndim))
    factors = (source * target).sum(axes, keepdims=True) / (np.square(source).sum(axes, keepdims=True) + 1e-30)
    tolerance = 0.75 if target.dtype == np.int8 else 1e-5
    return factors if np.abs(source * factors - target).max() < tolerance else None


def reference(name: str, values: np.ndarray, weights: bytes) -> TensorProto:
    length = int.from_bytes(weights[:HEADER], "little")
    start, end = json.loads(weights[HEADER : HEADER + length])[name]["data_offsets"]
    kind = helper.np_dtype_to_tensor_dtype(values.dtype)
    tensor = TensorProto(name=name, dims=values.shape, data_type=kind, data_location=TensorProto.EXTERNAL)
    for key, value in {"location": WEIGHTS_FILE, "offset": HEADER + length + start, "length": end - start}.items():
        tensor.external_data.add(key=key, value=str(value))
    return tensor


def derivation(name: str, target: TensorProto) -> list[onnx.NodeProto]:
    rounding = "Round" if target.data_type == TensorProto.INT8 else "Identity"
    return [
        helper.make_node("Cast", [name], [f"{name}.float"], to=TensorProto.FLOAT),
        helper.make_node("Mul", [f"{name}.float", f"{name}.factors"], [f"{name}.scaled"]),
        helper.make_node(rounding, [f"{name}.scaled"], [f"{name}.rounded"]),
        helper.make_node("Cast", [f"{name}.rounded"], [target.name], to=target.data_type),
    ]
