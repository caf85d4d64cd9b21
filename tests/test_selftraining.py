from dataclasses import replace

import cv2
import numpy as np
import pytest
from helpers import cer, invoke, make_workspace, process, regions_xml, text_of
from hypothesis import given
from hypothesis import strategies as st

from ocrd_htrcore.groundtruth.samples import Sample
from ocrd_htrcore.groundtruth.sources import Source
from ocrd_htrcore.imaging.lineformat import LineFormat
from ocrd_htrmix.adapting import command, finetune, frequencies, openlines, selftraining
from ocrd_htrmix.adapting.selftraining import SELF_TRAINING, beyond_chance
from ocrd_htrmix.catalog import finding as catalog
from ocrd_htrmix.catalog.architectures import load_model
from ocrd_htrmix.cli import main as htrmix
from ocrd_htrmix.processor import Recognize


def untranscribed(folder, sample, grey=None, zones=None):
    return make_workspace(folder, sample.grey if grey is None else grey, regions_xml(zones or sample.zones, text=False))


def learn(book, *options):
    return invoke(htrmix, "finetune", "-m", book / "mets.xml", "-I", "IN", "-o", book / "model", *options)


def rounds(monkeypatch, count):
    monkeypatch.setattr(
        selftraining, "SELF_TRAINING", replace(selftraining.SELF_TRAINING, rounds=count, seconds=np.inf)
    )


def test_worn_print_is_read_better_after_learning_from_its_own_readings(tmp_path, sample, monkeypatch):
    rounds(monkeypatch, 2)
    noise = np.random.default_rng(0).normal(0, 14, sample.grey.shape)
    worn = (cv2.GaussianBlur(sample.grey, (0, 0), 1.9) + noise).clip(0, 255).astype(np.uint8)
    book, truth = untranscribed(tmp_path, sample, worn, sample.zones[:1]), sample.zones[0].lines

    def error_with(model, group):
        lines = process(book, Recognize, "IN", group, model=model).iter("{*}TextLine")
        return cer("\n".join(line.text for line in truth), "\n".join(map(text_of, lines)))

    assert "print, adapted in 2 rounds on 29 untranscribed lines" in learn(book, "--base", "print").stdout
    before, after = error_with("print", "BEFORE"), error_with(str(book / "model"), "AFTER")
    assert before > 0.02 and after < 0.9 * before


@pytest.mark.parametrize(
    "harm",
    [lambda layer: layer.bias.data[0].add_(50), lambda layer: layer.weight.data.copy_(layer.weight.data.roll(1, 0))],
    ids=["falls silent", "reads other letters"],
)
def test_a_round_that_goes_astray_is_undone(tmp_path, sample, monkeypatch, harm):
    def train(network, alphabet, lines, validation, stage, output):
        if stage.plan.name.endswith("round 1"):
            network.project[0].bias.data.add_(2**-6)
        else:
            harm(network.classify)

    monkeypatch.setattr(selftraining, "train_stage", train)
    said = learn(untranscribed(tmp_path, sample), "--base", "print").stdout
    assert "1 round on" in said and "more than were likely wrong" in said
    base, result = (load_model(catalog.find(name)).networks[0] for name in ("print", tmp_path / "model"))
    assert result.classify.weight.equal(base.classify.weight) and result.classify.bias.equal(base.classify.bias)
    assert not result.project[0].bias.equal(base.project[0].bias)


def test_a_script_that_cannot_be_read_leaves_the_model_as_it_is(tmp_path, sample):
    mirrored = sample.grey.copy()
    (left, _), (right, _) = sample.zones[0].outline.min(0).astype(int), sample.zones[0].outline.max(0).astype(int)
    mirrored[:, left:right] = mirrored[:, left:right][:, ::-1]
    said = learn(untranscribed(tmp_path, sample, mirrored, sample.zones[:1]), "--base", "hands").stdout
    assert "unchanged" in said and "cannot read this script" in said
    assert catalog.find(tmp_path / "model")["files"]["weights0"] == catalog.find("hands")["files"]["weights0"]


def test_three_lines_are_too_few_to_learn_from(tmp_path, sample):
    book = untranscribed(tmp_path, sample, zones=[replace(sample.zones[0], lines=sample.zones[0].lines[:3])])
    assert "print, unchanged (its 3 untranscribed lines are too few" in learn(book).stdout


def test_an_annotated_print_teaches_the_hand_and_its_print_is_read_as_before(tmp_path, sample, monkeypatch):
    learnt = []

    def train(model, lines, plan, output, deadline):
        learnt.extend(lines)
        model.networks[0].classify.bias.data[0] += 50  # reads nothing, which shows where it is used
        return replace(model), "a test"

    monkeypatch.setattr(finetune, "_FEWEST_OF_A_HAND", 3)
    monkeypatch.setattr(finetune, "self_train", train)
    book = untranscribed(tmp_path, sample)
    assert "hands, adapted" in learn(book).stdout
    assert len(learnt) == sum(len(zone.lines) for zone in sample.zones[1:])
    usual, adapted = (
        [text_of(line) or "" for line in process(book, Recognize, "IN", group, model=model).iter("{*}TextLine")]
        for group, model in (("USUAL", "auto"), ("ADAPTED", str(book / "model")))
    )
    body = len(sample.zones[0].lines)
    assert adapted[:body] == usual[:body] and all(usual) and not any(adapted[body:])


def test_corrected_lines_keep_their_text_beside_the_guessed_ones(tmp_path, sample, monkeypatch):
    body = sample.zones[0]
    typed = replace(body, lines=[replace(line, text=line.text.replace("e", "ę")) for line in body.lines[:8]])
    rest = regions_xml([replace(body, lines=body.lines[8:])], text=False).replace('"r0"', '"rest"')
    book, stages = make_workspace(tmp_path, sample.grey, regions_xml([typed]) + rest), []
    monkeypatch.setattr(finetune, "train_stage", lambda _, __, lines, *rest: stages.append((lines, rest[-1])))
    learn(book, "--base", "print")
    (first, _), (last, chances) = stages[0], stages[-1]
    assert [line.text for line in first] == [line.text for line in last[:8]] == [line.text for line in typed.lines]
    assert len(last) > 24 and chances.sum() == pytest.approx(1) and chances[0] > chances[-1]
    stages.clear()
    learn(book, "--base", "print", "--no-self-training")
    assert [len(lines) for lines, _ in stages] == [8]


def test_a_long_book_is_sampled_from_end_to_end_within_a_bound(tmp_path, sample, monkeypatch):
    page = (untranscribed(tmp_path, sample, zones=sample.zones[:1]) / "in.xml").read_text()
    for number in range(40):
        (tmp_path / f"page{number:02}.xml").write_text(page)
    (tmp_path / "in.xml").unlink(), (tmp_path / "mets.xml").unlink()
    monkeypatch.setattr(openlines, "_MOST_LINES", 110)
    lines = openlines.open_lines_of([Source(tmp_path)], LineFormat(48), None).handwritten
    pages = sorted({int(line.page.split()[0]) for line in lines})
    assert len(lines) == 110 and len(pages) == 4 and pages[-1] - pages[0] >= 30


def test_a_letter_that_training_would_drive_out_stays(tmp_path, sample, monkeypatch):
    def train(network, alphabet, *_):
        network.classify.bias.data[alphabet.encode("q")] -= 3

    monkeypatch.setattr(selftraining, "train_stage", train)
    book = untranscribed(tmp_path, sample, zones=sample.zones[:1])
    assert "adapted in 6 rounds" in learn(book, "--base", "print").stdout
    reading = "".join(
        map(text_of, process(book, Recognize, "IN", "OUT", model=str(book / "model")).iter("{*}TextLine"))
    )
    written = sum(line.text.count("q") for line in sample.zones[0].lines)
    assert written >= 8 and reading.count("q") >= written - written**0.5 - 1


@given(st.integers(0, 999), st.floats(-2, 2))
def test_shifts_bring_a_count_back_and_leave_agreeing_counts_alone(seed, harm):
    scores = np.random.default_rng(seed).normal(0, 2, (1500, 6)).astype(np.float32)
    wanted = frequencies._counts(scores)
    assert not frequencies.shifts_towards(wanted, 0.05, scores).any()
    scores[:, 3] += harm
    counts = frequencies._counts(scores + frequencies.shifts_towards(wanted, 0.05, scores))
    assert (abs(counts - wanted) <= 0.05 * wanted + np.sqrt(wanted)).all()


def test_the_same_wavering_counts_against_a_book_but_not_against_a_few_notes():
    assert beyond_chance(0.17, 400) < SELF_TRAINING.wavering[0] < beyond_chance(0.17, 2500)


@given(st.integers(0, 200), st.integers(1, 900), st.integers(1, 20_000))
def test_thinning_keeps_the_order_and_about_the_wanted_columns_from_end_to_end(count, width, columns):
    lines = [Sample("", "", str(k), np.zeros((1, width), np.uint8)) for k in range(count)]
    kept = [int(line.text) for line in openlines.thinned(lines, columns)]
    assert 0 <= len(kept) * width - min(columns, count * width) <= width
    assert all(0 < gap <= count * width / columns + 1 for gap in np.diff([*kept, count]))


@pytest.mark.parametrize(("options", "is_limited"), [((), True), (("--steps", 500), False)])
def test_all_rounds_share_one_time_limit_unless_steps_are_given(tmp_path, sample, monkeypatch, options, is_limited):
    plans = []
    monkeypatch.setattr(finetune, "_train", lambda *arguments, **_: plans.append(arguments[3]))
    body = regions_xml(sample.zones[1:]) + regions_xml(sample.zones[1:], text=False).replace('id="', 'id="open-')
    learn(make_workspace(tmp_path, sample.grey, body), "--base", "hands", *options)
    assert plans and (sum(plan.seconds for plan in plans) < 150) == is_limited
    assert len(plans) == 5


def test_no_round_begins_that_would_end_too_late(tmp_path, sample, monkeypatch):
    monkeypatch.setattr(command, "_UNAIDED_SECONDS", 0)
    book = untranscribed(tmp_path, sample, zones=[replace(sample.zones[0], lines=sample.zones[0].lines[:8])])
    assert "adapted in 1 round on" in learn(book, "--steps", 1).output
