"""The bundled models' 8-bit graphs, which a CPU runs in the place of torch."""

import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import torch
from helpers import small_scan
from hypothesis import given
from hypothesis import strategies as st
from rapidfuzz.distance import Levenshtein

from ocrd_htrcore.geometry.boxes import bounds, box_iou
from ocrd_htrcore.networks.graphs import graph_of
from ocrd_htrcore.networks.store import read_model
from ocrd_htrcore.runtime.errors import InputError
from ocrd_htrmix.catalog.architectures import load_model
from ocrd_htrmix.catalog.finding import bundled_model
from ocrd_htrmix.decoding.likelihood import log_likelihoods
from ocrd_marginalia.api import Reader
from ocrd_marginalia.catalog import find_detector
from ocrd_marginalia.detection.stages import DetectorStages

WITHOUT_TORCH = """
import os, sys
from ocrd_marginalia.api import Reader
from ocrd_marginalia.segmentation.segmenter import Segmenter

settings = []
sys.addaudithook(
    lambda event, details: event == "import" and details[0] == "onnxruntime"
    and settings.append(os.environ.get("ORT_DISABLE_TELEMETRY"))
)
assert Reader(device="cpu").read(sys.argv[1]).notes
Segmenter(device="cpu")._method()
assert "torch" not in sys.modules and settings == ["1"]
"""


def test_the_bundled_models_read_without_torch_and_without_telemetry(tmp_path):
    small_scan(0).save(tmp_path / "scan.png")
    subprocess.run([sys.executable, "-c", WITHOUT_TORCH, tmp_path / "scan.png"], check=True)


def test_the_graphs_find_and_read_what_the_weights_do(sample, monkeypatch):
    rounded = Reader(device="cpu").read(sample.grey)
    monkeypatch.setenv("HTRMIX_PRECISION", "fp32")
    exact = Reader(device="cpu").read(sample.grey)
    assert exact.notes
    for one, other in zip(rounded.regions, exact.regions, strict=True):
        assert box_iou(bounds(one.outline), bounds(other.outline)) > 0.85
    for one, other in zip(rounded.notes, exact.notes, strict=True):
        assert one.detection_confidence == pytest.approx(other.detection_confidence, abs=0.05)
    texts = ("\n".join(region.text for region in page.regions) for page in (rounded, exact))
    assert Levenshtein.normalized_distance(*texts) < 0.02


@pytest.mark.parametrize("shape", [(1, 1), (3, 4000), (4000, 3), (64, 64), (700, 500)])
@pytest.mark.parametrize("level", [0, 255])
def test_the_detectors_graphs_take_an_empty_page_of_any_shape(shape, level):
    found = DetectorStages.load(find_detector("notes"), "cpu").detect(np.full(shape, level, np.uint8), 0.5)
    assert not [one for one in found if one.kind.name in ("HANDWRITTEN", "MARK")]


def test_a_graph_is_for_the_cpu_and_stays_only_with_its_own_weights(tmp_path):
    model = load_model(base := bundled_model("print"))
    assert graph_of(base, "weights0", "cpu") and not graph_of(base, "weights0", "cuda")
    model.save(tmp_path, "", base=base)
    assert graph_of(read_model(tmp_path), "weights0", "cpu")
    model.networks[0].classify.bias.data += 1
    model.save(tmp_path, "", base=base)
    assert not graph_of(read_model(tmp_path), "weights0", "cpu") and not list(tmp_path.glob("*.onnx"))


@pytest.mark.parametrize("role", ["graph.weights0", "weights0"])
def test_a_damaged_file_is_named(tmp_path, role):
    model = read_model(Path(shutil.copytree(bundled_model("print").folder, tmp_path / "model")))
    file = model.needed(role)
    file.write_bytes(file.read_bytes()[:1000])
    with pytest.raises(InputError, match=file.name):
        graph_of(model, "weights0", "cpu")


@given(
    st.lists(st.tuples(st.integers(0, 90), st.lists(st.integers(1, 4), max_size=12)), max_size=5), st.integers(0, 99)
)
def test_the_likelihood_of_each_reading_is_that_of_torchs_loss(cases, seed):
    random, readings = np.random.default_rng(seed), [reading for _, reading in cases]
    lines = [random.dirichlet([0.2] * 5, 2 * len(reading) + 1 + spare) for spare, reading in cases]
    for frames, reading, found in zip(lines, readings, log_likelihoods(lines, readings), strict=True):
        logs, targets = torch.from_numpy(np.log(frames + 1e-12))[:, None], torch.tensor([reading], dtype=torch.long)
        loss = torch.nn.functional.ctc_loss(logs, targets, [len(frames)], [len(reading)], reduction="sum")
        assert found == pytest.approx(-loss.item(), abs=1e-6)
