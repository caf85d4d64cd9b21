import json

import numpy as np
import pytest
import torch
import torchvision
from helpers import invoke, make_workspace, process, regions_xml
from PIL import Image

from ocrd_htrcore.geometry.boxes import bounds
from ocrd_htrcore.groundtruth.samples import Sample
from ocrd_htrcore.imaging.lineimage import cut_line
from ocrd_htrcore.runtime.errors import InputError
from ocrd_marginalia.cli import main as marginalia
from ocrd_marginalia.detection.classes import Detection, Kind
from ocrd_marginalia.detection.completion import complete_blocks
from ocrd_marginalia.detection.loading import load_network
from ocrd_marginalia.detection.networks import _ignore_unknown, _max_pool
from ocrd_marginalia.detection.scores import PageResult, paper_iou, summary
from ocrd_marginalia.detection.stages import settle
from ocrd_marginalia.processors.detect import Detect
from ocrd_marginalia.synthesis.ink import InkBank
from ocrd_marginalia.synthesis.pages import LabelledPage, Synthesiser, packed


def note(box, confidence, kind=Kind.HANDWRITTEN):
    return Detection(kind, np.array(box, float), confidence)


def test_pooling_equals_torchs():
    planes = torch.randn(2, 3, 8, 12)
    assert torch.equal(_max_pool(planes), torch.nn.functional.max_pool2d(planes, 3, 2, 1))


def test_unlabelled_areas_are_no_background():
    labels, boxes = [torch.tensor([0, 0, 1])], [torch.tensor([[0, 0, 9, 9], [50, 50, 60, 60], [0, 0, 9, 9.0]])]
    _ignore_unknown(labels, boxes, [{"unknown": torch.tensor([[0, 0, 20, 20.0]])}], min_share=0.4)
    assert labels[0].tolist() == [-1, 0, 1]


def test_one_piece_of_ink_gives_one_note():
    block, first = note((0, 0, 100, 100), 0.99, Kind.TEXT), note((90, 0, 120, 20), 0.9)
    rivals = [note((90, 0, 120, 19), 0.8, Kind.PRINTED), note((100, 0, 120, 10), 0.7), note((200, 0, 220, 9), 0.3)]
    assert [found.confidence for found in settle([block, first, *rivals], 0.5)] == [1, 0.99]


@pytest.mark.parametrize(("printed", "kind"), [(0.5, Kind.HANDWRITTEN), (0.7, Kind.PRINTED)])
def test_doubt_about_its_kind_does_not_lose_a_note(printed, kind):
    (found,) = settle([note((0, 0, 30, 20), printed, Kind.PRINTED), note((0, 0, 30, 19), 0.3)], 0.6)
    assert (found.kind, found.confidence) == (kind, pytest.approx(printed + 0.3))


def test_scores_of_a_worked_example():
    truth = np.array([(0, 0, 99, 99), (200, 0, 299, 99)])
    found = [note((0, 200, 50, 250), 0.9), note((0, 0, 99, 49.5), 0.8), note((0, 300, 9, 309), 0.1)]
    assert paper_iou(truth, found, (350, 500)) == pytest.approx(0.505 / 3)
    figures = summary([PageResult(truth, found, 0.5), PageResult(np.zeros((0, 4)), [], None)], 0.5)
    assert list(figures.values()) == [2, 0.5, 0.5, 0.5, 0.25, 1.0, 0.0, 0.5]


def test_synthetic_notes_hold_ink_and_leave_the_page_alone(sample):
    lines = [
        Sample("m", "p", x.text, cut_line(sample.grey, x.outline, x.baseline, 48).ink) for x in sample.zones[0].lines
    ]
    page = LabelledPage("b", packed(np.full((600, 450), 220, np.uint8)), [note((60, 60, 300, 500), 1, Kind.TEXT)], True)
    synthesise, kinds = Synthesiser([page], InkBank(lines), InkBank(lines)), set()
    for seed in range(40):
        made = synthesise(page, np.random.default_rng(seed))
        for found in made.objects:
            left, top, right, bottom = found.box.astype(int)
            assert found.kind == Kind.TEXT or np.ptp(made.grey[top:bottom, left:right]) > 15
            kinds.add(found.kind)
    assert kinds >= {Kind.HANDWRITTEN, Kind.PRINTED} and page.pixels().min() == 220 and len(page.objects) == 1


def test_labelme_coco_and_page_score_alike_and_adapt_the_detector(tmp_path, sample):
    boxes = [bounds(zone.outline).tolist() for zone in sample.zones[1:]]
    labelme = {"imagePath": "scan.png", "shapes": [{"label": "m", "points": [b[2:], b[:2]]} for b in boxes]}
    coco = {
        "images": [{"id": 1, "file_name": "scan.png"}],
        "categories": [{"id": 3, "name": "note"}],
        "annotations": [{"image_id": 1, "category_id": 3, "bbox": [x, y, r - x, b - y]} for x, y, r, b in boxes],
    }
    make_workspace(tmp_path, sample.grey, regions_xml(sample.zones))
    (tmp_path / "labelme.json").write_text(json.dumps(labelme))
    (tmp_path / "coco.json").write_text(json.dumps(coco))
    reports = [
        invoke(marginalia, "eval", tmp_path / name, "--json").stdout for name in ("in.xml", "labelme.json", "coco.json")
    ]
    assert len(set(reports)) == 1 and json.loads(reports[0])["handwritten"]["notes"] == 2
    invoke(marginalia, "train", tmp_path / "labelme.json", "--steps", 6, "-o", tmp_path / "own")
    adapted = json.loads(invoke(marginalia, "eval", tmp_path / "in.xml", "--model", tmp_path / "own", "--json").stdout)
    assert adapted["handwritten"]["recall"] == 1
    page = process(tmp_path, Detect, "IMG", "OUT", model=str(tmp_path / "own"))
    assert page.find(".//{*}TextRegion[@type='paragraph']") is not None, (
        "a file of notes only must not unteach the text"
    )


def test_a_state_dict_in_the_papers_layout_loads(tmp_path):
    reference = torchvision.models.detection.fasterrcnn_resnet50_fpn(weights_backbone=None, num_classes=2)
    weights = {name: value for name, value in reference.state_dict().items() if "num_batches" not in name}
    torch.save(weights, tmp_path / "faster_r_cnn_weights.pt")
    network = load_network(tmp_path / "faster_r_cnn_weights.pt")
    torch.testing.assert_close(dict(network.state_dict()), weights)
    assert network.backbone.body.bn1.eps == 0
    red = network.prepare(np.asarray(Image.new("RGB", (90, 200), "red")))
    assert red.shape == (350, 500, 3) and red[0, 0].tolist() == [0, 0, 1]


def test_a_weights_file_cannot_run_code(tmp_path):
    class Trap:
        def __reduce__(self):
            return open, (str(tmp_path / "sprung"), "w")

    torch.save({"weight": Trap()}, tmp_path / "bad.pt")
    with pytest.raises(InputError, match="bad.pt: not a state dict"):
        load_network(tmp_path / "bad.pt")
    assert not (tmp_path / "sprung").exists()


def test_blocks_are_completed_with_uncovered_lines_but_not_with_the_facing_page():
    def lines(left, right, tops):
        return [np.array([left, top, right, top + 20]) for top in tops]

    found = lines(100, 400, range(100, 500, 20)) + lines(450, 800, range(100, 300, 20)) + lines(950, 1000, [100, 120])
    blocks = complete_blocks([note((95, 200, 405, 500), 0.9, Kind.TEXT)], found, 1000)
    assert [block.box.tolist() for block in blocks] == [[95, 100, 405, 500], [450, 100, 800, 300]]
