"""All that needs TensorFlow or Calamari. Only weights are read from a SavedModel, since its graph can run code."""

import json
import logging
import os
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from ocrd_htrcore.arrays import Floats
from ocrd_htrcore.imaging.centring import Centring
from ocrd_htrcore.runtime.errors import InputError
from ocrd_htrcore.runtime.files import atomic_folder
from ocrd_htrcore.runtime.hardware import core_count

from .checkpoints import SUFFIX, VERSIONS, Checkpoint, Checkpoints


@contextmanager
def _needing_calamari(subject: Path) -> Iterator[None]:
    os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")
    try:
        yield
    except ImportError as error:
        raise InputError(f"{subject}: needs the extra 'calamari', on Python 3.11 or lower ({error})") from None


def read_weights(checkpoint: Checkpoint, shapes: Mapping[str, Sequence[int]]) -> dict[str, Floats]:
    """The tensors that `shapes` names."""
    file = checkpoint.weight_files[0]
    with _needing_calamari(checkpoint.file):
        stored = {_plain(name): value for name, value in (_h5 if file.suffix == ".h5" else _saved_variables)(file)}
    for name, shape in shapes.items():
        if name not in stored or stored[name].shape != tuple(shape):
            raise InputError(f"{file}: has no tensor {name} of the shape {tuple(shape)}, which its settings call for")
    return stored


def _plain(name: str) -> str:
    """Without the parts that differ between versions of Keras and Calamari."""
    return re.sub(r"^(.*/)?CalamariGraph/|^root/|lstm_cell(_\d+)?/|:0$", "", name)


def _h5(file: Path) -> list[tuple[str, Floats]]:
    import h5py

    try:
        with h5py.File(file) as stored:
            layers = stored.get("model_weights", stored).values()
            return [(name, layer[name][()]) for layer in layers for name in layer.attrs["weight_names"].astype(str)]
    except (OSError, KeyError) as error:
        raise InputError(f"{file}: cannot load the weights: {error}") from None


def _saved_variables(index: Path) -> list[tuple[str, Floats]]:
    """Their keys vary from one checkpoint to the next; the object graph has their names."""
    import tensorflow as tf
    from tensorflow.core.protobuf.trackable_object_graph_pb2 import TrackableObjectGraph

    try:
        reader = tf.train.load_checkpoint(str(index.with_suffix("")))
        graph = TrackableObjectGraph.FromString(reader.get_tensor("_CHECKPOINTABLE_OBJECT_GRAPH"))
        entries = [entry for node in graph.nodes for entry in node.attributes if entry.name == "VARIABLE_VALUE"]
        return [(entry.full_name, reader.get_tensor(entry.checkpoint_key)) for entry in entries]
    except (tf.errors.OpError, ValueError, IndexError, RuntimeError) as error:
        raise InputError(f"{index}: cannot load the weights: {' '.join(str(error).split())[:200]}") from None


def _build(settings: dict[str, Any]) -> tuple[Any, Any]:
    """A Keras model with fresh weights, and its data pipeline."""
    from calamari_ocr.ocr.scenario import CalamariScenario
    from tensorflow import keras

    params = CalamariScenario.params_from_dict(settings)
    params.data.pre_proc.run_parallel = params.data.post_proc.run_parallel = False
    scenario = CalamariScenario(params)
    inputs = scenario.data.create_input_layers()
    return keras.Model(inputs, scenario.graph.predict(inputs)), scenario.data


def _assign(model: Any, weights: Mapping[str, Floats]) -> None:
    for variable in model.weights:
        variable.assign(weights[_plain(variable.name)])


def calamari_predictor(checkpoints: Checkpoints, device: str) -> Any:
    with _needing_calamari(checkpoints.folds[0].file):
        import tensorflow as tf
        from calamari_ocr.ocr.predict.params import PredictorParams
        from calamari_ocr.ocr.predict.predictor import MultiPredictor

    with suppress(RuntimeError):  # once TensorFlow has started, its devices and threads are fixed
        if device == "cpu":
            tf.config.set_visible_devices([], "GPU")
        tf.config.threading.set_intra_op_parallelism_threads(core_count())
    models, pipelines = [], []
    for fold in checkpoints.folds:
        model, data = _build(fold.settings)
        _assign(model, read_weights(fold, {_plain(variable.name): variable.shape for variable in model.weights}))
        models.append(model)
        pipelines.append(data)
    settings = PredictorParams(silent=True, progress_bar=False)
    settings.pipeline.batch_size = settings.pipeline.num_processes = 1
    predictor = MultiPredictor(None, settings, pipelines[0])
    predictor.set_models(models, pipelines)
    return predictor


def write_checkpoints(
    folder: Path, network: str, characters: str, centring: Centring, folds: Sequence[Mapping[str, Floats]]
) -> None:
    with _needing_calamari(folder):
        settings = _settings(network, characters, centring)
    model, _ = _build(settings)
    logging.getLogger("tensorflow").setLevel(logging.ERROR)  # it warns that a model without metrics has none
    with atomic_folder(folder) as draft:
        for number, weights in enumerate(folds):
            _assign(model, weights)
            model.save(draft / f"{number}.ckpt", include_optimizer=False)
            (draft / f"{number}{SUFFIX}").write_text(json.dumps(settings, indent=1), encoding="utf-8")


def _settings(network: str, characters: str, centring: Centring) -> dict[str, Any]:
    from calamari_ocr.ocr.dataset.codec import Codec
    from calamari_ocr.ocr.scenario import CalamariScenario
    from calamari_ocr.ocr.training.params import parse_network_param
    from tfaip.util.tfaipargparse import post_init

    settings = CalamariScenario.default_trainer_params()
    model, data = settings.scenario.model, settings.scenario.data
    model.layers, model.classes = parse_network_param(network), len(characters) + 1
    data.codec, data.line_height = Codec(["", *characters]), 48
    for step in data.pre_proc.processors:
        if hasattr(step, "extra_params"):
            step.extra_params = centring
    post_init(settings)
    return json.loads(settings.to_json()) | {"version": max(VERSIONS)}
