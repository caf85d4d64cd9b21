"""Runs a model's graphs: its networks as exported for ONNX Runtime, with 8-bit weights.

On a CPU they are quicker than torch, start ten times as fast and need half the memory.
"""

import os
from collections.abc import Callable
from functools import cache
from pathlib import Path

from ..arrays import Floats
from ..runtime.devices import CPU, wants_full_precision
from ..runtime.errors import InputError
from ..runtime.host import keeping_host_settings
from .store import GRAPH, StoredModel

Inference = Callable[..., list[Floats]]
"""A network's `infer`, from arrays to arrays."""


WEIGHTS_FILE = "weights"  # what a graph calls the file in which it finds its large tensors


def graph_of(model: StoredModel, name: str, device: str) -> Inference | None:
    """None where torch has to run the network: on a GPU, in full precision, or for a model without graphs.

    `name` is the role of the weights. If they are those of several networks, a dot and the name of one follow.
    """
    file = model.file(f"{GRAPH}.{name}")
    if file is None or device != CPU or wants_full_precision():
        return None
    return load_graph(file, model.needed(name.partition(".")[0]))


@cache  # files are named by their content
def load_graph(file: Path, weights_file: Path) -> Inference:
    with keeping_host_settings():
        os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # else it reports its use to Microsoft, from the import on
        import onnxruntime

        options = onnxruntime.SessionOptions()
        # Pages go to a process for each core. Without threads, a session also survives a fork.
        options.intra_op_num_threads = 1
        options.enable_cpu_mem_arena = options.enable_mem_pattern = False  # they keep memory for every size of page
        options.log_severity_level = 3
        try:
            weights = weights_file.read_bytes()
            options.add_external_initializers_from_files_in_memory([WEIGHTS_FILE], [weights], [len(weights)])
            session = onnxruntime.InferenceSession(file.read_bytes(), options, ["CPUExecutionProvider"])
        except Exception as error:  # its errors have no common class
            cause = " ".join(str(error).split())[:200]
            raise InputError(f"{file}: cannot load it with {weights_file.name}: {cause}") from None
    names = [own.name for own in session.get_inputs()]
    return lambda *arrays: session.run(None, dict(zip(names, arrays, strict=True)))
