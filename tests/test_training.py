import json

import numpy as np
import pytest
import torch
from helpers import invoke, make_workspace, regions_xml, snapshot

from ocrd_htrcore.groundtruth.samples import Sample
from ocrd_htrcore.imaging.lineformat import LinePlace
from ocrd_htrcore.imaging.lineimage import cut_line
from ocrd_htrcore.runtime.errors import InputError
from ocrd_htrcore.text.normalization import Normalization
from ocrd_htrcore.training import loop, optimizer
from ocrd_htrmix.catalog import finding as catalog
from ocrd_htrmix.catalog.architectures import NETWORKS, load_model, trainable_copy, untrained_model
from ocrd_htrmix.cli import main as htrmix
from ocrd_htrmix.decoding.alphabet import Alphabet
from ocrd_htrmix.engines.ctc.batches import line_posteriors
from ocrd_htrmix.training.ctc import LineBatches, ctc_loss


@pytest.mark.parametrize("name", ["compact", "large", "def", "deep3", "htr+"])
def test_networks_emit_a_frame_for_each_stride(name):
    network = NETWORKS[name](7).eval()
    assert network(torch.zeros(2, 1, network.height, 128)).shape == (2, 128 // network.stride, 7)


@pytest.mark.parametrize("name", ["compact", "def", "htr+"])
def test_frames_do_not_depend_on_batch_neighbours(name, monkeypatch):
    monkeypatch.setenv("HTRMIX_PRECISION", "fp32")
    network, random = NETWORKS[name](7).eval(), np.random.default_rng(0)
    inks = [random.integers(0, 255, (network.height, width), np.uint8) for width in (1, 31, 32, 97, 150)]
    for ink, frames in zip(inks, line_posteriors(network, inks), strict=True):
        np.testing.assert_allclose(frames, line_posteriors(network, [ink])[0], atol=1e-6)


def test_merging_absent_classes_changes_neither_loss_nor_gradient():
    scores, labels = torch.randn(2, 12, 30, requires_grad=True), [[4, 4, 9], [21]]
    frames = scores.log_softmax(2).transpose(0, 1)
    plain = torch.nn.functional.ctc_loss(frames, torch.tensor([4, 4, 9, 21]), [12, 12], [3, 1], reduction="sum")
    merged = ctc_loss(scores, labels)
    torch.testing.assert_close(merged, plain)
    torch.testing.assert_close(*(torch.autograd.grad(loss, scores)[0] for loss in (merged, plain)))


def test_a_resumed_run_ends_like_an_unbroken_one(tmp_path, monkeypatch):
    monkeypatch.setattr(loop, "SAVE_SECONDS", -1)
    random = np.random.default_rng(0)
    samples = [Sample("m", "p", "ab", random.integers(0, 255, (48, 50), np.uint8)) for _ in range(9)]
    batches = LineBatches(samples, Alphabet("ab"), NETWORKS["compact"](3), 256, 0)

    def train(checkpoint, last_batch=99):
        def loss(network, number, random):
            if number > last_batch:
                raise KeyboardInterrupt
            return batches(network, number, random)

        torch.manual_seed(0)
        network = NETWORKS["compact"](3)
        loop.fit(network, loss, None, loop.Plan("test", 5, 0.01, device="cpu"), checkpoint)
        return network.state_dict()

    with pytest.raises(KeyboardInterrupt):
        train(tmp_path / "run.pt", last_batch=5)
    assert (tmp_path / "run.pt").exists()
    torch.testing.assert_close(train(tmp_path / "run.pt"), train(None), rtol=0, atol=0)


def test_training_stops_early_and_keeps_the_best_weights():
    network, steps = torch.nn.Linear(2, 2), []
    start = network.weight.detach().clone()

    def loss(network, number, random):
        steps.append(number // loop.CPU_PARTS)
        return network.weight.sum()

    errors = iter(range(100))
    assert loop.fit(network, loss, lambda _: next(errors), loop.Plan("test", 20, 0.1, patience=2)) == 0
    assert max(steps) == 13 and torch.equal(network.weight, start)


def test_new_characters_leave_the_old_ones_alone():
    model = load_model(catalog.find("medieval"))
    wider = trainable_copy(model, ["ſ☃"], 1)
    ink = np.random.default_rng(0).integers(0, 255, (40, 90), np.uint8)
    before, after = (line_posteriors(m.networks[0], [ink])[0] for m in (model, wider))
    assert np.abs(after[:, : before.shape[1]] - before).max() < 0.06
    rows = wider.networks[0].classify.weight
    assert torch.equal(*(rows[wider.alphabet.encode(letter)] for letter in "ſs"))


def test_a_model_of_the_first_release_keeps_its_line_format_and_its_language_models(tmp_path, sample):
    model = load_model(catalog.find("print"))
    model.learn_language("style", ["ab"])
    model.save(tmp_path, "")
    described = json.loads((tmp_path / "model.json").read_text(encoding="utf-8"))
    keys = "format", "kind", "network", "voters", "alphabet", "normalization", "training", "files"
    (tmp_path / "model.json").write_text(json.dumps({key: described[key] for key in keys}))
    loaded, line = load_model(catalog.find(tmp_path)), sample.zones[1].lines[0]
    places = [LinePlace(x.outline, x.baseline) for x in (line, *sample.zones[0].lines)]
    own_scale = cut_line(sample.grey, line.outline, line.baseline, 40).ink
    assert np.array_equal(loaded.format.cut_all(sample.grey, places)[0].ink, own_scale)
    assert not np.array_equal(model.format.cut_all(sample.grey, places)[0].ink, own_scale)
    assert list(loaded.languages) == ["language", "style"]


def test_an_adapted_model_keeps_only_the_language_of_its_lines():
    model = load_model(catalog.find("hands"))
    adapted = trainable_copy(model, ["und ich habe ihnen gestern einen Brief geschrieben"], 1)
    assert adapted.repertoire is None and adapted.languages == {"language": model.repertoire.models["de"]}


def test_saving_over_a_model_replaces_it_and_damage_is_named(tmp_path):
    for architecture in "def", "compact":
        untrained_model(architecture, Normalization({"ſ": "s"})).save(tmp_path, "card")
    loaded = load_model(catalog.find(tmp_path))
    assert (loaded.architecture, loaded.normalization("ſ")) == ("compact", "s")
    (weights,) = tmp_path.glob("*.safetensors")
    weights.write_bytes(weights.read_bytes()[:999])
    with pytest.raises(InputError, match=f"{weights.name}: cannot load"):
        load_model(catalog.find(tmp_path))
    (tmp_path / "model.json").write_text('{"format": 99}')
    with pytest.raises(InputError, match="has model format 99"):
        catalog.find(tmp_path)


def test_the_recipe_makes_voting_models_for_each_style(tmp_path, sample):
    body, notes = tmp_path / "body", tmp_path / "notes"
    make_workspace(body, sample.grey, regions_xml(sample.zones[:1]))
    make_workspace(notes, sample.grey, regions_xml(sample.zones[1:]))
    before, out = snapshot(body), tmp_path / "mixed"
    invoke(htrmix, "train", body, "--style", f"pen={notes}", "--epochs", 2, "--folds", 2, "--rate", 0.0005, "-o", out)
    described = json.loads((out / "pen/model.json").read_text(encoding="utf-8"))
    assert (described["voters"], described["training"]["base"], described["training"]["lines"]) == (2, "mixed", 5)
    assert json.loads(invoke(htrmix, "eval", body, "--model", out, "--json").stdout)["cer"] < 0.05
    assert snapshot(body) == before and not (out / ".resume").exists()


def test_training_never_overwrites_a_foreign_readme(tmp_path, sample):
    make_workspace(tmp_path, sample.grey, regions_xml(sample.zones))
    (tmp_path / "README.md").write_text("mine")
    assert "is no model" in invoke(htrmix, "train", tmp_path, "-o", tmp_path, fails=True).output
    assert (tmp_path / "README.md").read_text() == "mine"


@pytest.mark.parametrize("shape", [(192, 400), (400, 192), (40, 90)])
def test_an_update_in_blocks_is_as_large_as_a_whole_one_and_follows_the_gradient(shape, monkeypatch):
    monkeypatch.setenv("HTRMIX_PRECISION", "fp32")
    gradient = torch.randn(shape, generator=torch.Generator().manual_seed(0))
    gradient[: len(gradient) // 3] *= 4
    update = optimizer._orthogonalize(gradient)
    assert update.shape == shape and update.square().sum() / min(shape) == pytest.approx(1, abs=0.3)
    assert torch.cosine_similarity(update.flatten(), gradient.flatten(), 0) > 0.7
