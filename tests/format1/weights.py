"""Weights for the model in this folder, from a seed: real ones would take megabytes."""

import json
from pathlib import Path

import numpy as np
from safetensors.numpy import save_file


def write_weights(file):
    random, tensors = np.random.RandomState(0), {}  # NumPy keeps the numbers of this generator fixed
    for name, shape in json.loads(Path(__file__).with_name("shapes.json").read_text()).items():
        if len(shape) > 1:
            tensors[name] = random.normal(0, 1.3 / np.prod(shape[1:]) ** 0.5, shape).astype(np.float16)
        elif name.endswith("num_batches_tracked"):
            tensors[name] = np.array(1)
        else:
            tensors[name] = np.full(shape, name.endswith(("weight", "running_var")), np.float32)
    tensors["classify.weight"] *= 6
    save_file(tensors, file)
