"""These need a GPU, and nothing of OCR-D: `pytest --noconftest tests/test_cuda.py`."""

import numpy as np
import pytest
import torch

from ocrd_htrcore.groundtruth.samples import Sample
from ocrd_htrcore.networks.inference import prepare_for_inference
from ocrd_htrcore.training import loop
from ocrd_htrmix.catalog.architectures import NETWORKS
from ocrd_htrmix.decoding.alphabet import Alphabet
from ocrd_htrmix.engines.ctc.batches import line_posteriors
from ocrd_htrmix.training.ctc import LineBatches, read_greedily

pytestmark = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")


@pytest.mark.parametrize("precision", ["fp32", "bf16"])
@pytest.mark.parametrize("name", ["compact", "large", "deep3", "htr+"])
def test_the_gpu_reads_as_the_cpu_does(name, precision, monkeypatch):
    torch.manual_seed(0)
    network, random = NETWORKS[name](7).eval(), np.random.default_rng(0)
    network.classify.weight.data *= 5  # so that the frames differ
    inks = [random.integers(0, 255, (network.height, width), np.uint8) for width in (31, 97, 150, 300)]
    monkeypatch.setenv("HTRMIX_PRECISION", "fp32")
    expected = line_posteriors(network, inks)
    monkeypatch.setenv("HTRMIX_PRECISION", precision)
    found = line_posteriors(prepare_for_inference(network, torch.device("cuda")), inks)
    for on_gpu, on_cpu in zip(found, expected, strict=True):
        np.testing.assert_allclose(on_gpu, on_cpu, atol=0.005 if precision == "fp32" else 0.05)


@pytest.mark.parametrize("devices", [("cuda", "cpu"), ("cpu", "cuda")])
def test_a_run_resumes_on_the_other_device(tmp_path, monkeypatch, devices):
    monkeypatch.setattr(loop, "SAVE_SECONDS", -1)
    bar, dash = np.zeros((2, 48, 40), np.uint8)
    bar[8:40, 17:23] = dash[21:27, 6:34] = 255
    texts = ["ab", "ba", "aab", "b", "abb", "a"]
    samples = [Sample("m", "p", t, np.hstack([bar if c == "a" else dash for c in t])) for t in texts * 8]
    torch.manual_seed(0)
    network, alphabet, steps = NETWORKS["compact"](3), Alphabet("ab"), []
    batches = LineBatches(samples, alphabet, network, 1024, 0)

    def train(network, device, last_step):
        plan = loop.Plan("test", 120, 0.003, device=device)

        def loss(network, number, random):
            if number // plan.parts > last_step:
                raise KeyboardInterrupt
            steps.append(number // plan.parts)
            return batches(network, number, random)

        loop.fit(network, loss, None, plan, tmp_path / "run.pt")

    with pytest.raises(KeyboardInterrupt):
        train(NETWORKS["compact"](3), devices[0], 49)
    steps.clear()
    train(network, devices[1], 999)
    assert min(steps) == 50 and read_greedily(network, alphabet, samples[:6]) == texts
