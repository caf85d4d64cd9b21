"""Each kind of network learns a toy task from random weights.

Every test asks for right answers: batch norm statistics alone can lower a loss.
"""

import cv2
import numpy as np
import pytest
import torch
from helpers import invoke, make_workspace
from test_inspector import toy_lessons

from ocrd_htrcore.geometry.boxes import box_iou
from ocrd_htrcore.groundtruth.samples import Sample
from ocrd_htrcore.runtime.devices import CPU
from ocrd_htrcore.text.scores import error_rate
from ocrd_htrcore.training.loop import Plan, fit
from ocrd_htrmix.catalog.architectures import NETWORKS
from ocrd_htrmix.decoding.alphabet import Alphabet
from ocrd_htrmix.decoding.reading import text_of
from ocrd_htrmix.engines.attention.engine import read_words
from ocrd_htrmix.engines.calamari.network import pooled_network
from ocrd_htrmix.engines.ctc.batches import line_posteriors
from ocrd_htrmix.engines.ctc.network import WordNet
from ocrd_htrmix.engines.ctc.words import SHAPES, shapes_of
from ocrd_htrmix.training.ctc import ctc_loss, read_greedily
from ocrd_htrmix.training.stage import Stage, train_stage
from ocrd_htrmix.training.words import WordBatches
from ocrd_marginalia.catalog import find_line_finder
from ocrd_marginalia.cli import main as marginalia
from ocrd_marginalia.contrast import as_batch, normalize_contrast
from ocrd_marginalia.detection.classes import Detection, Kind
from ocrd_marginalia.detection.colournets import InspectorNets
from ocrd_marginalia.detection.look import Ink
from ocrd_marginalia.detection.networks import CompactDetector
from ocrd_marginalia.detection.penmap import Spot
from ocrd_marginalia.detection.stages import DetectorStages
from ocrd_marginalia.segmentation.maps import CELL, MULTIPLE
from ocrd_marginalia.segmentation.network import LineNet
from ocrd_marginalia.synthesis.pages import LabelledPage, packed
from ocrd_marginalia.training import lines as line_training
from ocrd_marginalia.training.boxes import train_boxes
from ocrd_marginalia.training.inspector import LessonLoss
from ocrd_marginalia.training.lessons import any_of

WORDS = ["x", "o", "xo", "ox"]


@pytest.fixture(autouse=True)
def seeded():
    torch.manual_seed(0)


def plan(steps, rate):
    return Plan("toy", steps, rate, checks=1, device="cpu")


def written(text):
    ink = np.zeros((48, 24 * len(text) + 4), np.uint8)
    for k, letter in enumerate(text):
        cv2.putText(ink, letter, (2 + 24 * k, 34), cv2.FONT_HERSHEY_SIMPLEX, 1.2, 255, 3)
    return Sample("book", "page", text, ink)


def test_the_compact_network_learns_to_read(tmp_path):
    alphabet, lines = Alphabet("xo"), list(map(written, WORDS))
    network = NETWORKS["compact"](len(alphabet))
    train_stage(network, alphabet, lines, [], Stage(plan(50, 0.004), 0, 512), tmp_path)
    assert error_rate(WORDS, read_greedily(network, alphabet, lines)) < 0.25


def test_a_calamari_network_learns_to_prefer_the_true_text(tmp_path):
    """Its best path stays blank for many more steps, so this compares the likelihoods of whole texts."""
    texts = ["xxx", "ooo"]
    alphabet, lines = Alphabet("xo"), list(map(written, texts))
    network = pooled_network(len(alphabet), filters=[8, 16], units=[32])  # "def", but narrower
    train_stage(network, alphabet, lines, [], Stage(plan(300, 0.01), 0, 512), tmp_path)

    def probabilities_of_texts(posteriors):
        scores = torch.from_numpy(posteriors).log()[None]
        return torch.stack([-ctc_loss(scores, [alphabet.encode(text)]) for text in texts]).softmax(0)

    frames = line_posteriors(network, [line.ink for line in lines])
    confusion = torch.stack(list(map(probabilities_of_texts, frames)))
    assert confusion.diag().mean() > 0.8  # a network that ignores the image gets 0.5


def test_the_attention_network_learns_to_read():
    alphabet, words = Alphabet(" xo"), list(map(written, WORDS))  # the space ends a word
    network = NETWORKS["attention"](len(alphabet))
    fit(network, WordBatches(words, alphabet, 800, 0), None, plan(80, 0.01))
    readings = read_words(network, alphabet, [word.ink for word in words])
    assert error_rate(WORDS, list(map(text_of, readings))) < 0.25


def test_the_word_splitter_learns_where_the_spaces_are(tmp_path):
    texts = ["xo x", "o xo", "x o x", "oxo", "ox ox"]
    lines = [Sample("book", "page", shapes_of(text), written(text).ink) for text in texts]
    network = WordNet(len(SHAPES))
    train_stage(network, SHAPES, lines, [], Stage(plan(160, 0.006), 0, 1024), tmp_path)
    readings = read_greedily(network, SHAPES, lines)
    right = [len(reading.split()) == len(text.split()) for reading, text in zip(readings, texts, strict=True)]
    assert np.mean(right) >= 0.8


def page_with_lines(rows):
    """A page with a line of text on each of the rows, and its PAGE region."""
    grey, elements = np.full((256, 256), 220, np.uint8), ""
    for y in rows:
        cv2.putText(grey, "many more new names", (20, y), cv2.FONT_HERSHEY_SIMPLEX, 0.6, 30, 2)
        elements += (
            f'<TextLine id="l{y}"><Coords points="20,{y - 16} 236,{y - 16} 236,{y + 6} 20,{y + 6}"/>'
            f'<Baseline points="20,{y} 236,{y}"/></TextLine>'
        )
    return grey, f'<TextRegion id="r"><Coords points="0,0 255,0 255,255 0,255"/>{elements}</TextRegion>'


def test_the_line_finder_learns_where_the_baselines_are(tmp_path, monkeypatch):
    monkeypatch.setattr(line_training, "_CROP", (64, 96))  # full crops would take a minute
    make_workspace(tmp_path, *page_with_lines(range(30, 250, 26)))
    options = "--base", "none", "--steps", 40, "--rate", 0.004, "--device", "cpu"
    invoke(marginalia, "train-lines", tmp_path / "in.xml", *options, "-o", tmp_path / "own")
    network, rows = LineNet().eval(), [45, 75, 150, 200]
    find_line_finder(str(tmp_path / "own")).load_into(network)
    unseen, _ = page_with_lines(rows)
    with torch.no_grad():
        logits, _, _ = network(as_batch([normalize_contrast(unseen, unseen)], MULTIPLE, CPU))
    profile = logits[0, :, 20:100].sigmoid().mean(1).numpy()
    distances = np.abs(CELL * np.flatnonzero(profile > 0.4)[:, None] - rows)
    assert distances.size and distances.min(0).max() <= 4, "a line was missed"
    assert distances.min(1).max() <= 8, "a line was invented"


def test_the_faster_rcnn_learns_to_find_a_note(tmp_path):
    grey, box = np.full((128, 128), 220, np.uint8), np.array([30.0, 44, 86, 76])
    for y in 57, 73:
        cv2.putText(grey, "nota b", (32, y), cv2.FONT_HERSHEY_SCRIPT_SIMPLEX, 0.55, 30, 2)
    page = LabelledPage("book", packed(grey), [Detection(Kind.HANDWRITTEN, box)], is_print=True)
    network = CompactDetector()
    network.page_side = 112  # a full page would take minutes
    train_boxes(network, [page], None, plan(40, 0.005), tmp_path / "run.pt")
    found = DetectorStages(network.box_finder(CPU), None).detect(grey, threshold=0.4)
    assert found and found[0].kind == Kind.HANDWRITTEN and box_iou(found[0].box, box) > 0.5


@pytest.fixture(scope="module")
def inspector():
    torch.manual_seed(0)
    networks = InspectorNets()
    fit(networks, LessonLoss(toy_lessons, False), None, plan(30, 0.004))
    return networks.train().requires_grad_(False)  # the running statistics of the batch norms need more steps


def test_the_pen_map_learns_where_the_notes_are(inspector):
    unseen = toy_lessons(999)
    notes = inspector.pen_map(torch.from_numpy(unseen.frames)).argmax(1).numpy() == Spot.NOTE
    truth = unseen.spots == any_of(Spot.NOTE)
    assert (notes & truth).sum() / (notes | truth).sum() > 0.6


def test_the_second_look_learns_to_tell_handwriting(inspector):
    for number in 997, 998, 999:
        inks = inspector.look(torch.from_numpy(toy_lessons(number).windows)).argmax(1).numpy()
        assert (inks == Ink.HANDWRITING).tolist() == [True, False] * 2
