import json
import re
import shlex
import shutil
from dataclasses import replace
from pathlib import Path

import pytest
from helpers import assert_valid, equiv, invoke, make_workspace, regions_xml, snapshot
from hypothesis import given
from hypothesis import strategies as st

from ocrd_htrcore.runtime.devices import pick_device
from ocrd_htrcore.text.scores import Score, graphemes
from ocrd_htrmix.adapting import finetune
from ocrd_htrmix.adapting.ranking import rank
from ocrd_htrmix.catalog import finding as catalog
from ocrd_htrmix.catalog.architectures import engine_for, load_model
from ocrd_htrmix.cli import main as htrmix
from ocrd_htrmix.decoding.reading import Glyph, Reading
from ocrd_marginalia.catalog import find_detector


@given(st.text("aq \u0303"))
def test_graphemes_join_to_the_text(text):
    assert "".join(graphemes(text)) == text
    assert not any(cluster.startswith("\u0303") for cluster in graphemes(text)[1:])


def test_error_rates_and_confusions():
    score = Score.of(["q̃ homo", "amen"], ["q hoino", "ainen"])
    assert score.figures() == {"lines": 2, "characters": 11, "cer": 0.4545, "grapheme_cer": 0.5, "wer": 1.0}
    assert score.commonest(1) == [{"truth": "m", "reading": "in", "count": 2, "share": 0.6667}]


def test_ranking_prefers_doubt_and_then_variety():
    def line(letter, confidence):
        return [Reading(tuple(Glyph(letter, confidence, k) for k in range(10)), confidence)]

    assert rank([line("a", 0.99), line("b", 0.6), line("b", 0.6), line("c", 0.62), line("d", 0.1)], 2) == [1, 3]


@pytest.fixture
def manuscript(tmp_path, sample, monkeypatch):
    """A page whose editor writes ę for every e, which no bundled model does. The notes are still untranscribed."""
    monkeypatch.setattr(finetune, "_FEWEST_HELD_BACK", 3)  # so that one page gets a verdict
    body = replace(sample.zones[0], lines=[replace(x, text=x.text.replace("e", "ę")) for x in sample.zones[0].lines])
    xml = regions_xml([body, *sample.zones[1:]])
    for zone in sample.zones[1:]:
        for line in zone.lines:
            xml = xml.replace(equiv(line.text), "")
    return make_workspace(tmp_path, sample.grey, xml)


def test_the_how_to_runs_and_the_model_learns_a_new_convention(manuscript, monkeypatch):
    monkeypatch.chdir(manuscript)
    page = (Path(__file__).parent.parent / "docs/adapting.md").read_text(encoding="utf-8")
    outputs, steps = [], iter((120, 8))  # only the first round's error rates are tested
    for command in re.findall(r"^htrmix (.*)", page.partition("## From an existing")[0], re.MULTILINE):
        words = shlex.split(command.replace("OCR-D-GT", "IN"))
        outputs.append(invoke(htrmix, *words, *(["--steps", next(steps)] if words[0] == "finetune" else [])))
        for reading in manuscript.glob("*/*.pred.txt"):
            reading.rename(reading.with_name(reading.name.replace(".pred.", ".gt.")))
    rounds = [result for result in outputs if "held-back lines" in result.stdout]
    before, after = map(float, re.findall(r"([\d.]+)%", rounds[0].stdout))
    assert before > 8 and after < before / 2
    assert "29 lines of" in rounds[0].stderr and "34 lines of" in rounds[1].stderr
    assert catalog.mixed_model_of(catalog.find("model")).folder.parent == catalog.HOME


@pytest.mark.parametrize("stage", ["adapting", "adding the held-back lines"])
def test_a_ruined_run_delivers_its_base(manuscript, monkeypatch, stage):
    def ruin(network, alphabet, lines, validation, own, *rest):
        if own.plan.name == stage:
            network.classify.weight.data.zero_()

    monkeypatch.setattr(finetune, "train_stage", ruin)
    size = load_model(catalog.find("print")).networks[0].classify.weight.norm()
    monkeypatch.setattr(
        finetune, "_error", lambda model, *_: float(model.networks[0].classify.weight.norm() < 0.9 * size)
    )
    invoke(htrmix, "finetune", "-m", manuscript / "mets.xml", "-I", "IN", "--base", "print", "-o", manuscript / "out")
    assert catalog.find(manuscript / "out")["files"] == catalog.find("print")["files"]


def test_a_run_that_overshoots_delivers_half_of_its_change(manuscript, monkeypatch):
    errors = iter([0.1, 0.11, 0.09])
    monkeypatch.setattr(finetune, "train_stage", lambda network, *_: network.project[0].bias.data.add_(2))
    monkeypatch.setattr(finetune, "_error", lambda *_: next(errors))
    done = invoke(htrmix, "finetune", manuscript / "in.xml", "--base", "print", "-o", manuscript / "out")
    base, result = (load_model(catalog.find(name)).networks[0] for name in ("print", manuscript / "out"))
    assert (result.project[0].bias - base.project[0].bias).tolist() == pytest.approx([1] * 320)
    assert "9.00%" in done.stdout


def test_held_back_lines_are_scored_before_they_are_learnt(manuscript, monkeypatch):
    events = []
    monkeypatch.setattr(finetune, "train_stage", lambda _, __, lines, *___: events.append(("train", lines)))
    monkeypatch.setattr(finetune, "_error", lambda _, lines, __: events.append(("score", lines)) or 0.1)
    invoke(htrmix, "finetune", manuscript / "in.xml", "--base", "print", "-o", manuscript / "out")
    assert [kind for kind, _ in events] == ["train", "score", "score", "train", "score"]
    first, _, held_back, last, _ = ({line.text for line in lines} for _, lines in events)
    assert held_back - first and last == first | held_back


def test_a_stretched_model_places_its_glyphs_on_the_unstretched_line(tmp_path, sample):
    line, model = sample.zones[0].lines[0], load_model(catalog.find("print"))
    ink = model.format.cut(sample.grey, line.outline, line.baseline).ink
    replace(model, stretch=1.2).save(tmp_path, "")
    stretched = load_model(catalog.find(tmp_path))
    usual, wide = (engine_for("", own, pick_device("cpu")).read_lines([ink])[0] for own in (model, stretched))
    assert (model.stretch, stretched.stretch) == (1, 1.2)
    assert wide.glyphs[-1].column == pytest.approx(usual.glyphs[-1].column, abs=8)


def test_suggested_page_files_are_valid_and_count_only_once_corrected(manuscript):
    out = manuscript / "next"
    found = json.loads(invoke(htrmix, "suggest", manuscript / "in.xml", "--lines", 2, "-o", out, "--json").stdout)
    assert (found["open_lines"], len(found["suggested"])) == (5, 2) and 0 < found["estimated_cer"] < 0.6
    assert_valid(out)
    assert "2 uncorrected machine output" in invoke(htrmix, "eval", out, fails=True).output
    (file,) = out.glob("*.xml")
    file.write_text(file.read_text(encoding="utf-8").replace("</pc:Unicode>", "!</pc:Unicode>", 1), encoding="utf-8")
    assert json.loads(invoke(htrmix, "eval", out, "--json").stdout)["lines"] == 1
    assert "may hold corrections" in invoke(htrmix, "suggest", manuscript / "in.xml", "-o", out, fails=True).output


def test_bad_input_stops_before_any_training(tmp_path, sample):
    make_workspace(tmp_path, sample.grey, regions_xml(sample.zones, text=False))
    (tmp_path / "empty").mkdir()
    command = "finetune", "-m", tmp_path / "mets.xml", "-I", "IN", "-o", tmp_path / "out"
    assert "no ground truth: 0 lines" in invoke(htrmix, *command, "--no-self-training", fails=True).output
    assert "not a model folder" in invoke(htrmix, *command, "--base", tmp_path / "empty", fails=True).output
    assert not (tmp_path / "out").exists()


def test_too_few_lines_get_no_verdict_and_are_all_learnt(tmp_path, sample, monkeypatch):
    make_workspace(tmp_path, sample.grey, regions_xml([replace(sample.zones[0], lines=sample.zones[0].lines[:24])]))
    learnt = []
    monkeypatch.setattr(finetune, "train_stage", lambda _, __, lines, *___: learnt.append(len(lines)))
    done = invoke(htrmix, "finetune", tmp_path / "in.xml", "--base", "print", "-o", tmp_path / "out")
    assert learnt == [24] and "too few to test" in done.stdout and "%" not in done.output
    assert "held_back_cer_after" not in catalog.find(tmp_path / "out")["training"]


def test_a_model_holds_no_local_path_and_outlives_its_base(manuscript):
    base, out = shutil.copytree(catalog.HOME / "print", manuscript / "mixed"), manuscript / "out"
    invoke(htrmix, "finetune", manuscript / "in.xml", "--base", base, "--steps", 1, "-o", out)
    assert not any(str(manuscript).encode() in content for content in snapshot(out).values())
    assert catalog.mixed_model_of(catalog.find(out)).folder == base
    shutil.rmtree(base)
    invoke(htrmix, "finetune", manuscript / "in.xml", "--base", out, "--steps", 1, "-o", manuscript / "next")


def test_a_model_of_another_kind_is_never_replaced(manuscript):
    before = snapshot(detector := shutil.copytree(find_detector("notes").folder, manuscript / "detector"))
    assert "holds a detector" in invoke(htrmix, "finetune", manuscript / "in.xml", "-o", detector, fails=True).output
    assert snapshot(detector) == before


def test_a_network_that_has_learnt_nothing_is_not_saved(manuscript):
    options = "--network", "deep3", "--base", "none", "--epochs", 0.1, "-o", manuscript / "out"
    assert "give it more --epochs" in invoke(htrmix, "train", manuscript / "in.xml", *options, fails=True).output
    assert not any((manuscript / "out").iterdir())
