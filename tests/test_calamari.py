"""Compares us with real Calamari. `make test-calamari` installs it."""

import json
import shutil
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
import torch
from helpers import assert_valid, invoke, make_workspace, process, regions_xml, snapshot, text_of
from lxml import etree

from ocrd_htrcore.imaging.scan import Scan
from ocrd_htrcore.text.normalization import Normalization
from ocrd_htrmix.catalog import finding as catalog
from ocrd_htrmix.catalog.architectures import load_model, trainable_copy, untrained_model
from ocrd_htrmix.catalog.convert import convert
from ocrd_htrmix.catalog.loading import load_engine
from ocrd_htrmix.catalog.options import Options
from ocrd_htrmix.cli import main as htrmix
from ocrd_htrmix.engines.calamari import keras
from ocrd_htrmix.engines.calamari.checkpoints import find_checkpoints
from ocrd_htrmix.processor import Recognize

pytest.importorskip("calamari_ocr")


@pytest.fixture(autouse=True)
def full_precision(monkeypatch):
    monkeypatch.setenv("HTRMIX_PRECISION", "fp32")


@pytest.fixture
def workspace(tmp_path, sample):
    zones = [replace(sample.zones[0], lines=sample.zones[0].lines[:5]), sample.zones[1]]
    return make_workspace(tmp_path / "workspace", sample.grey, regions_xml(zones, text=False))


def texts(root):
    return [text_of(line) for line in root.iter("{*}TextLine")]


def keras_checkpoint(folder, settings):
    """Version 5, with random weights large enough for a varied text."""
    model, _ = keras._build(settings)
    random = np.random.default_rng(0)
    for weight in model.weights:
        gain = 0.3 if "recurrent" in weight.name else 0.02 if "bias" in weight.name else 3
        weight.assign(random.normal(0, gain / np.prod(weight.shape[:-1]) ** 0.5, weight.shape))
    folder.mkdir()
    model.save_weights(folder / "0.ckpt.h5")
    (folder / "0.ckpt.json").write_text(json.dumps(settings | {"version": 5}))
    return model


def test_calamari_predict_reads_our_voters_as_we_read_them_back(tmp_path, workspace):
    torch.manual_seed(0)
    model = trainable_copy(untrained_model("def", Normalization()), ["abcdefg"], 3)
    with torch.no_grad():
        for name, first in model.networks[0].named_parameters():
            first *= 0 if first.ndim == 1 else 0.5 if "_hh" in name else 6  # strong feedback would be chaotic
            for other in model.networks[1:]:
                other.get_parameter(name).copy_(first * (1 + 0.05 * torch.randn_like(first)))
    model.save(tmp_path / "ours", "card")
    invoke(htrmix, "convert", tmp_path / "ours", "--to", "calamari", "-o", tmp_path / "theirs")
    shutil.copyfile(workspace / "in.xml", workspace / "scan.xml")
    options = ["--data", "PageXML", "--data.images", workspace / "scan.png", "--pipeline.batch_size", "1"]
    voters = sorted(tmp_path.glob("theirs/*.ckpt.json"))  # their order decides ties
    command = [sys.executable, "-m", "calamari_ocr.scripts.predict", "--checkpoint", *voters]
    subprocess.run([*command, *options], check=True, capture_output=True)
    wanted = texts(etree.parse(workspace / "scan.pred.xml"))
    assert len(set(wanted)) == 8 and len(wanted[0]) > 20
    before = snapshot(tmp_path / "theirs")
    for group, folder, engine in ("A", "ours", "auto"), ("B", "theirs", "auto"), ("C", "theirs", "calamari"):
        assert texts(process(workspace, Recognize, "IN", group, model=str(tmp_path / folder), engine=engine)) == wanted
        assert_valid(workspace / group)
    assert snapshot(tmp_path / "theirs") == before


@pytest.mark.parametrize("network", ["deep3", "htr+"])
def test_version_5_reads_alike_converted_and_through_calamari(tmp_path, workspace, network):
    keras_checkpoint(tmp_path / "v5", keras._settings(network, "abcdefg ", (4, 1.0, 0.3)))
    before = snapshot(tmp_path / "v5")
    convert(tmp_path / "v5", tmp_path / "ours")
    ours = texts(process(workspace, Recognize, "IN", "A", model=str(tmp_path / "ours")))
    assert ours == texts(process(workspace, Recognize, "IN", "B", model=str(tmp_path / "v5"), engine="calamari"))
    assert len(set(ours)) >= 7 and snapshot(tmp_path / "v5") == before


def test_another_network_runs_through_calamari_but_cannot_be_trained(tmp_path, workspace):
    keras_checkpoint(tmp_path / "odd", keras._settings("cnn=8:3x3,pool=2x2,lstm=16", "abc", (4, 1.0, 0.3)))
    assert all(texts(process(workspace, Recognize, "IN", "A", model=str(tmp_path / "odd"))))
    assert_valid(workspace / "A")
    refusal = invoke(htrmix, "convert", tmp_path / "odd", "-o", tmp_path / "out", fails=True)
    assert "its network is none of" in refusal.output


def test_a_checkpoint_in_the_published_layout_loads_and_can_be_adapted(tmp_path, shared, sample):
    import tensorflow as tf
    from tensorflow.core.protobuf.trackable_object_graph_pb2 import TrackableObjectGraph

    published = shared / "data/calamari/deep3_htr-gothic"
    settings = json.loads(published.with_suffix(".ckpt.json").read_text(encoding="utf-8"))
    weights = keras_checkpoint(tmp_path / "v5", settings).weights
    tensors, graph = {}, TrackableObjectGraph()
    for number, weight in enumerate(weights):
        tensors[key := f"trainable_variables/{number}/.ATTRIBUTES/VARIABLE_VALUE"] = weight
        graph.nodes.add().attributes.add(name="VARIABLE_VALUE", full_name=weight.name[:-2], checkpoint_key=key)
    tensors["_CHECKPOINTABLE_OBJECT_GRAPH"] = tf.constant(graph.SerializeToString())
    prefix = str(tmp_path / "gothic/0.ckpt/variables/variables")
    tf.io.gfile.makedirs(prefix.rpartition("/")[0])
    tf.raw_ops.SaveV2(
        prefix=prefix, tensor_names=list(tensors), shape_and_slices=[""] * len(tensors), tensors=list(tensors.values())
    )
    assert tf.train.list_variables(prefix) == tf.train.list_variables(f"{published}.variables")
    shutil.copyfile(published.with_suffix(".ckpt.json"), tmp_path / "gothic/0.ckpt.json")
    assert not find_checkpoints(tmp_path / "gothic").obstacle
    loaded = load_model(catalog.find(tmp_path / "gothic"))
    assert len(loaded.alphabet) == 294
    assert np.array_equal(loaded.networks[0].classify.bias.detach()[1:], weights[-1][:-1])
    make_workspace(tmp_path / "truth", sample.grey, regions_xml(sample.zones[1:]))
    invoke(htrmix, "finetune", tmp_path / "truth", "--base", tmp_path / "gothic", "--steps", 2, "-o", tmp_path / "own")
    assert catalog.mixed_model_of(catalog.find(tmp_path / "own")).origin == tmp_path / "gothic"


def test_voters_with_their_alphabets_in_other_orders_and_a_stray_file_are_converted(tmp_path, workspace):
    model = keras_checkpoint(folder := tmp_path / "v5", keras._settings("def", "abcdefg ", (4, 1.0, 0.3)))
    wanted = texts(process(workspace, Recognize, "IN", "ONE", model=str(folder)))
    for weight in model.weights[-2:]:
        weight.assign(weight.numpy()[..., [*range(8)[::-1], 8]])
    model.save_weights(folder / "1.ckpt.h5")
    for name in "1", "stray":
        (folder / f"{name}.ckpt.json").write_text(
            json.dumps(keras._settings("def", " gfedcba", (4, 1.0, 0.3)) | {"version": 5})
        )
    assert catalog.find(folder)["voters"] == 2
    assert texts(process(workspace, Recognize, "IN", "TWO", model=str(folder))) == wanted


def test_a_model_of_binarised_lines_gets_those_and_calamari_keeps_to_the_cpu(tmp_path, sample):
    import tensorflow as tf

    keras_checkpoint(folder := tmp_path / "fraktur_historical", keras._settings("def", "ab", (4, 1.0, 0.3)))
    for engine in "auto", "calamari":
        pixels = load_engine(Options(str(folder), engine=engine, device="cpu")).format.pixels_of(Scan(sample.grey))
        assert set(np.unique(pixels)) == {0, 255} and ((pixels == 0) == (sample.grey < 130)).mean() > 0.99
    assert tf.config.get_visible_devices("GPU") == []
