import json
import shutil
from dataclasses import replace

import cv2
import numpy as np
import pytest
import shapely
from helpers import area, assert_valid, invoke, make_workspace, notes_of, process, regions_xml
from hypothesis import given
from hypothesis import strategies as st

from ocrd_htrcore.geometry.boxes import bounds, box_outline
from ocrd_htrcore.runtime.devices import CPU
from ocrd_htrcore.runtime.errors import InputError
from ocrd_marginalia.api import Reader
from ocrd_marginalia.catalog import HOME, find_detector
from ocrd_marginalia.cli import main as marginalia
from ocrd_marginalia.contrast import INK_SPAN, PAPER, balance_table
from ocrd_marginalia.detection.classes import Detection, Kind
from ocrd_marginalia.detection.finds import gather_finds, patches_in
from ocrd_marginalia.detection.inspector import NOTE_ON_PRINT, Evidence, weighed
from ocrd_marginalia.detection.look import WINDOW, Ink, window_on
from ocrd_marginalia.detection.penmap import CELL, Spot
from ocrd_marginalia.detection.stages import DetectorStages, settle_inspected
from ocrd_marginalia.processors.detect import Detect
from ocrd_marginalia.processors.segment import Segment
from ocrd_marginalia.segmentation.folds import is_on_facing_page
from ocrd_marginalia.synthesis.canvas import Canvas
from ocrd_marginalia.synthesis.ink import InkBank
from ocrd_marginalia.synthesis.pages import LabelledPage, Synthesiser, packed
from ocrd_marginalia.synthesis.pen import draw, write
from ocrd_marginalia.synthesis.samples import sample_page
from ocrd_marginalia.training.calibration import fit_calibration
from ocrd_marginalia.training.feed import fed
from ocrd_marginalia.training.lessons import Lesson, any_of, lesson_from, map_labels
from ocrd_marginalia.training.material import drawn_hand


def found(kind, box, confidence=1.0):
    return Detection(kind, np.array(box, float), confidence)


def boxes_within(width, height, least=1):
    def span(size):
        return st.integers(0, size - least).flatmap(lambda a: st.tuples(st.just(a), st.integers(a + least, size)))

    return st.tuples(span(width), span(height)).map(lambda spans: np.array(spans, float).T.ravel())


@given(st.sampled_from([(900, 600), (500, 1400)]).flatmap(lambda s: st.tuples(st.just(s), boxes_within(*s[::-1], 8))))
def test_a_window_marks_the_find_where_it_shows_it(case):
    shape, box = case
    page = np.full((*shape, 3), 200, np.uint8)
    table = balance_table(page)
    left, top, right, bottom = box.astype(int)
    page[top:bottom, left:right] = 100
    window = window_on(page, table, box)
    ink, marked = window[..., 1] > PAPER + INK_SPAN / 2, window[..., 3] > PAPER
    assert window.shape == (*WINDOW, 4) and ink.any()
    assert np.abs(np.subtract(*(bounds(np.argwhere(plane)) for plane in (ink, marked)))).max() <= 6


@given(boxes_within(60, 40, 4))
def test_a_patch_has_the_outline_of_its_cells(box):
    plane = np.zeros((40, 60), np.float32)
    left, top, right, bottom = box.astype(int)
    plane[top:bottom, left:right] = 0.8
    (patch,) = patches_in(plane, Kind.HANDWRITTEN)
    assert patch.box.tolist() == box.tolist() and patch.confidence == pytest.approx(0.8)
    assert shapely.Polygon(patch.outline).equals(shapely.box(*box))


@given(boxes_within(90, 90), st.floats(-3, 3).filter(lambda scale: abs(scale) > 0.1), st.floats(-99, 99))
def test_a_moved_detection_keeps_its_outline_in_its_box(box, scale, shift):
    moved = Detection(Kind.MARK, box, outline=box_outline(*box)).moved(np.array([scale, 2]), (shift, 1))
    assert np.allclose(bounds(moved.outline), moved.box)


@given(st.integers(0, 3), st.integers(40, 120))
def test_notes_that_touch_are_taught_as_two(gap, height):
    notes = [found(Kind.HANDWRITTEN, (20, top, 150, top + height)) for top in (20, 20 + height + gap)]
    canvas = Canvas(np.zeros((300, 200, 3), np.uint8), notes)
    spots, _ = map_labels(LabelledPage("b", b"", notes, True), canvas, np.eye(2, 3) / CELL, np.array([75, 50]))
    assert len(patches_in((spots == any_of(Spot.NOTE)).astype(np.float32), Kind.HANDWRITTEN)) == 2


def test_a_box_and_a_patch_on_the_same_ink_are_one_find():
    spots = np.zeros((len(Spot), 50, 50), np.float32)
    spots[Spot.NOTE, 10:20, 10:30], spots[Spot.NOTE, 40:45, 5:15], spots[Spot.MARK, 30, 5:45] = 0.9, 0.6, 0.7
    boxes = [found(Kind.HANDWRITTEN, (18, 18, 62, 42), 0.5), found(Kind.HANDWRITTEN, (80, 0, 99, 9), 0.8)]
    finds = gather_finds([*boxes, found(Kind.PRINTED, (18, 18, 60, 40), 0.2)], spots, np.array([2, 2]))
    assert [(f.found.box.tolist(), round(f.boxed, 2), round(f.mapped, 2)) for f in finds] == [
        ([18, 18, 62, 42], 0.7, 0.9),
        ([80, 0, 99, 9], 0.8, 0),
        ([10, 80, 30, 90], 0, 0.6),
        ([10, 60, 90, 62], 0, 0.7),
    ]


def test_the_inspector_has_the_last_word_on_pens_and_leaves_print_alone():
    side_note, folio = found(Kind.PRINTED, (0, 0, 60, 40), 0.9), found(Kind.PAGE_NUMBER, (0, 90, 20, 110), 0.9)
    mistaken, stamp = found(Kind.PRINTED, (99, 0, 160, 40), 0.99), found(Kind.HANDWRITTEN, (99, 90, 160, 130), 0.99)
    pens = [
        found(Kind.MARK, (0, 30, 60, 34), 0.8),
        replace(folio, kind=Kind.MARK, confidence=0.7),
        replace(mistaken, kind=Kind.HANDWRITTEN, confidence=0.75),
        replace(stamp, confidence=0.1),
    ]
    settled = settle_inspected(pens, [side_note, folio, mistaken, stamp], 0.6)
    assert [(one.kind, one.confidence) for one in settled] == [
        (Kind.PRINTED, 0.9),
        (Kind.MARK, 0.8),
        (Kind.HANDWRITTEN, 0.75),
        (Kind.MARK, 0.7),
    ]


def test_calibrated_confidence_is_the_share_that_is_right():
    random = np.random.default_rng(0)
    clues = np.column_stack([np.ones(8000), random.normal(0, 2, (8000, 6))])
    right = random.random(8000) < 1 / (1 + np.exp(-clues @ (-2, 1.2, 0, 0.7, -0.3, 0, 0.2)))
    evidence = [Evidence(found(Kind.HANDWRITTEN, (0, 0, 1, 1)), NOTE_ON_PRINT, row) for row in clues]
    calibration = fit_calibration([(*pair, 1) for pair in zip(evidence[:4000], right, strict=False)])
    said = np.array([weighed(one, calibration).confidence for one in evidence[4000:]])
    for low in 0.1, 0.5, 0.85:
        band = (low < said) & (said < low + 0.1)
        assert right[4000:][band].mean() == pytest.approx(said[band].mean(), abs=0.07)


def toy_lessons(number):
    """A red scribble is a note and a black bar is not."""
    random = np.random.default_rng(number)
    pages, spots = np.full((4, 64, 128, 3), PAPER, np.uint8), np.full((4, 16, 32), any_of(Spot.OTHER), np.uint8)
    windows = np.full((4, 32, 32, 4), PAPER, np.uint8)
    for k in range(4):
        (row, other), column = 8 * random.permutation(2) + 2, random.integers(24)
        spots[k, row : row + 4, column : column + 8] = any_of(Spot.NOTE)
        pages[k, 4 * row : 4 * row + 16, 4 * column : 4 * column + 32, 1:] = random.integers(64, 200, (16, 32, 1))
        pages[k, 4 * other : 4 * other + 16, 30:90] = 190
        windows[k, 8:24, :, 3], top = 192, 4 * (row, other)[k % 2]
        windows[k, 8:24, :, :3] = pages[k, top : top + 16, (4 * column, 40)[k % 2] :][:, :32]
    inks = np.array([any_of(Ink.HANDWRITING), any_of(Ink.NOTHING, Ink.PRINT)] * 2, np.uint8)
    return Lesson(pages, spots, np.ones_like(spots), windows, inks)


def test_workers_deliver_the_batches_that_would_be_made_without_them():
    with fed(toy_lessons, 2) as batches:
        for number in range(3, 12):
            assert all(map(np.array_equal, batches(number), toy_lessons(number)))


def test_lessons_repeat_with_their_seed_and_label_ink(sample):
    block = sample.zones[0]
    baselines = [line.baseline for line in block.lines]
    text = [found(Kind.TEXT, bounds(block.outline))]
    page = LabelledPage("b", packed(sample_page(2).grey), text, True, False, baselines, 42)
    synthesise = Synthesiser([page], drawn_hand(), InkBank([]))
    lessons = [lesson_from(page, synthesise(page, r), r) for r in map(np.random.default_rng, [0, *range(6)])]
    assert all(map(np.array_equal, *lessons[:2]))
    ink = np.stack([cv2.dilate(lesson.frames[0].max(2), np.ones((15, 15)))[2::CELL, 2::CELL] for lesson in lessons])
    spots = np.stack([lesson.spots[0] for lesson in lessons])
    for spot in Spot.NOTE, Spot.MARK:
        assert (ink[spots == any_of(spot)] > PAPER + 15).mean() > 0.7


def test_a_gloss_between_the_lines_is_a_note_of_its_own(tmp_path):
    page = sample_page(2)
    canvas, above, below = Canvas(np.dstack([page.grey] * 3), []), *page.zones[0].lines[11:13]
    gloss, top = write("nota bene dictum", 10, np.random.default_rng(1)), int(above.baseline[0, 1]) - 8
    canvas.paste(gloss, 300, top, np.array([0.4, 0.7, 0.85]))
    (note,) = notes_of(process(make_workspace(tmp_path, canvas.pixels), Detect, "IMG", "OUT"))
    assert area(note).contains(shapely.Point(300 + gloss.shape[1] / 2, top + 20))
    assert area(note).bounds[1] > above.outline[0, 1] and area(note).bounds[3] < below.baseline[0, 1]
    assert_valid(tmp_path / "OUT")


@pytest.mark.parametrize("is_left", [False, True])
@pytest.mark.parametrize(("fold", "notes"), [(60, 2), (222, 3)])
def test_what_shows_of_the_facing_page_is_no_note_but_a_trimmed_one_is(tmp_path, sample, is_left, fold, notes):
    strip = sample.grey[:, 1010:1085] if is_left else sample.grey[:, 945:1020]
    strip = np.vstack([strip[:800], strip[:300], strip[:300], strip[:300]])  # with the first note only
    parts = [sample.grey, np.full((len(strip), 6), fold, np.uint8), strip]
    make_workspace(tmp_path, np.hstack(parts[::-1] if is_left else parts))
    assert len(notes_of(process(tmp_path, Detect, "IMG", "OUT"))) == notes


def test_the_edge_of_closely_cropped_text_is_no_fold():
    grey, lines = np.full((1400, 1000), 220, np.uint8), [np.array([50, y, 950, y + 40.0]) for y in range(0, 1400, 40)]
    grey[:, 50:950] = 150
    assert not is_on_facing_page(np.array([5, 300, 35, 330.0]), grey, lines)


def test_a_leaf_that_only_shows_its_other_side_has_no_text_but_a_pale_page_has(tmp_path, sample):
    def faded(share):
        return cv2.GaussianBlur((222 - (222 - sample.grey.astype(float)) * share).astype(np.uint8), (0, 0), 1.5)

    make_workspace(tmp_path, np.ascontiguousarray(faded(0.12)[:, ::-1]))
    assert process(tmp_path, Detect, "IMG", "OUT").find(".//{*}NoiseRegion") is not None
    assert process(tmp_path, Segment, "OUT", "LINES").find(".//{*}TextRegion") is None
    assert_valid(tmp_path / "LINES")
    assert len(Reader().read(faded(0.25)).regions[0].lines) == len(sample.zones[0].lines)


@pytest.mark.parametrize("change", [np.copy, lambda grey: np.where(grey < 170, 0, 255).astype(np.uint8)])
def test_grey_and_bitonal_scans_keep_their_notes(sample, change):
    kinds = [one.kind for one in DetectorStages.load(find_detector("notes"), CPU).detect(change(sample.grey), 0.6)]
    assert sorted(kinds) == [Kind.HANDWRITTEN, Kind.HANDWRITTEN, Kind.TEXT]


@pytest.fixture
def own_model(tmp_path):
    """Copies the bundled detector, and changes its description."""

    def copy(change):
        description = json.loads((HOME / "notes/model.json").read_text())
        change(description)
        folder = shutil.copytree(HOME / "notes", tmp_path / "model")
        (folder / "model.json").write_text(json.dumps(description))
        return folder

    return copy


def test_a_model_of_boxes_alone_still_finds_notes_and_needs_some_to_learn_from(tmp_path, sample, own_model):
    model = own_model(lambda description: (description.pop("calibration"), description["files"].pop("inspector")))
    make_workspace(tmp_path, sample.grey, regions_xml(sample.zones[:1]))
    assert len(notes_of(process(tmp_path, Detect, "IMG", "OUT", model=str(model)))) == 2
    result = invoke(marginalia, "train", tmp_path / "in.xml", "--base", model, "-o", tmp_path / "new", fails=True)
    assert "no note is marked" in result.output


def test_a_damaged_calibration_is_named(own_model):
    model = own_model(lambda description: description["calibration"][NOTE_ON_PRINT].pop())
    with pytest.raises(InputError, match="model.json: the entry 'calibration' is damaged"):
        DetectorStages.load(find_detector(str(model)), CPU)


def test_a_page_that_says_nothing_here_unteaches_a_find_but_not_handwriting(tmp_path, sample):
    page = sample_page(2).grey.copy()
    flourish = [np.array([(960 + 9 * k, 700 + 14 * (k % 2) + 16 * (k % 5 == 0)) for k in range(16)], float)]
    ink, (left, top) = draw(flourish, 2.5, np.random.default_rng(0))
    page[int(top) :, int(left) :][: ink.shape[0], : ink.shape[1]] -= ink // 2
    cv2.imwrite(str(tmp_path / "scan.png"), page)
    (tmp_path / "scan.json").write_text(json.dumps({"imagePath": "scan.png", "shapes": []}))
    invoke(marginalia, "train", tmp_path / "scan.json", "--steps", 12, "--rate", 0.0005, "-o", tmp_path / "own")
    before, after = (DetectorStages.load(find_detector(name), CPU) for name in ("notes", str(tmp_path / "own")))

    def notes(detector, scan):
        return sum(one.kind == Kind.HANDWRITTEN for one in detector.detect(scan, 0.6))

    assert (notes(before, page), notes(after, page), notes(after, sample.grey)) == (1, 0, 2)
