"""kraken's models. The tests that compare us with kraken itself need its extra, which `make test-kraken` installs."""

import json
import shutil
from dataclasses import replace
from importlib.resources import files
from types import SimpleNamespace

import numpy as np
import pytest
import shapely
import torch
from helpers import (
    area,
    assert_valid,
    cer,
    invoke,
    launch,
    make_workspace,
    outline,
    overlap,
    process,
    regions_xml,
    text_of,
)
from lxml import etree
from PIL import Image
from safetensors.numpy import save_file

from ocrd_htrcore.geometry.boxes import box_outline
from ocrd_htrcore.imaging.lineformat import LinePlace
from ocrd_htrcore.imaging.lineimage import UnusableLine
from ocrd_htrcore.runtime.errors import InputError
from ocrd_htrcore.text.normalization import clean
from ocrd_htrcore.workspace.corrections import RESULT_GROUP
from ocrd_htrmix.catalog import finding as catalog
from ocrd_htrmix.catalog.loading import load_engine
from ocrd_htrmix.catalog.options import Options
from ocrd_htrmix.cli import main as htrmix
from ocrd_htrmix.engines.kraken.files import KrakenModel
from ocrd_htrmix.engines.kraken.lines import KrakenFormat
from ocrd_htrmix.processor import Recognize
from ocrd_marginalia.cli import main as marginalia

pytestmark = pytest.mark.filterwarnings("ignore::DeprecationWarning", "ignore:Using legacy polygon")
GREY = "[1,32,0,1 Cr3,5,8,2,2 Gn4 Mp2,1 Cr3,5,16 Gn4 Mp2,1 S1(1x0)1,3 Lbx32 O1c{}]"
COLOUR = GREY.replace("0,1 ", "0,3 ", 1)
ROWS_AS_CHANNELS = "[1,1,0,32 Lbx16 O1c{}]"


def described(file, *tasks):
    """A file with kraken's metadata and no network."""
    file.parent.mkdir(parents=True, exist_ok=True)
    metadata = {"kraken_meta": json.dumps({"a": {"_tasks": tasks, "_model": "Unheard"}})} if tasks else None
    save_file({"weight": np.zeros(99)}, file, metadata)
    return file


def test_files_and_folders_are_told_apart(tmp_path):
    file = described(tmp_path / "download/small.safetensors", "recognition")
    assert catalog.find_any(file) == catalog.find_any(file.parent) == KrakenModel("small", file)
    described(tmp_path / "download/tiny.safetensors", "recognition")
    with pytest.raises(InputError, match="holds 2 model files; name one, such as .*download/small.safetensors"):
        catalog.find_any(file.parent)
    described(tmp_path / "trocr/model.safetensors").with_name("config.json").write_text("{}")
    assert isinstance(catalog.find_any(tmp_path / "trocr"), catalog.Transformer)


def test_what_cannot_be_used_gets_one_line(tmp_path, monkeypatch):
    good = described(tmp_path / "good.safetensors", "recognition")
    (tmp_path / "cut.safetensors").write_bytes(good.read_bytes()[:-9])
    (tmp_path / "page.mlmodel").write_text("<html>Not found</html>")
    torch.save({}, tmp_path / "pickle.mlmodel")
    monkeypatch.setattr("ocrd_htrmix.catalog.options.find_spec", lambda name: None)
    for file, cause in [
        (described(tmp_path / "lines.safetensors", "segmentation"), "is a segmentation model of kraken"),
        (described(tmp_path / "other.safetensors"), "not a kraken model"),
        (tmp_path / "cut.safetensors", "damaged"),
        (tmp_path / "page.mlmodel", "damaged"),
        (tmp_path / "pickle.mlmodel", "damaged"),
        (tmp_path / "absent.mlmodel", "no such file"),
        (good, "needs the package kraken (the extra 'kraken')"),
    ]:
        (line,) = invoke(htrmix, "eval", tmp_path, "--model", file, fails=True).output.splitlines()
        assert f"{file}: {cause}" in line
    for model in good, "nobody/nothing":
        for command in ["convert", model], ["finetune", tmp_path, "--base", model]:
            assert "can only be run" in invoke(htrmix, *command, "-o", tmp_path / "out", fails=True).output


def test_a_hub_name_is_told_by_its_files(tmp_path, monkeypatch):
    hub = pytest.importorskip("huggingface_hub")
    listings = {
        "some/reader": ["README.md", "small.mlmodel", "small.safetensors"],
        "some/family": ["a.safetensors", "sizes/b.safetensors"],
        "some/trocr": ["config.json", "model.safetensors"],
        "some/card": ["README.md"],
    }

    def listing(name):
        if name not in listings:
            error = OSError("404 Client Error.\nRepository Not Found")
            error.response = SimpleNamespace(status_code=404)
            raise error
        return listings[name]

    monkeypatch.setattr(hub, "list_repo_files", listing)
    monkeypatch.setattr(hub, "hf_hub_download", lambda name, file: described(tmp_path / name / file, "recognition"))
    assert catalog.find_any("some/reader") == KrakenModel("reader", tmp_path / "some/reader/small.safetensors")
    assert catalog.find_any("some/family/sizes/b.safetensors").file == tmp_path / "some/family/sizes/b.safetensors"
    assert catalog.find_any("some/trocr") == catalog.Transformer("some/trocr")
    for name, cause in ("family", "holds 2 model files"), ("card", "holds neither"), ("typo", "no such .*HTTP 404"):
        with pytest.raises(InputError, match=f"^model some/{name}: {cause}[^\n]*$"):
            catalog.find_any(f"some/{name}")


@pytest.fixture(scope="module")
def kraken():
    return pytest.importorskip("kraken")


def network_for(spec, alphabet, **metadata):
    from kraken.lib.codec import PytorchCodec
    from kraken.lib.ppocr import PPOCRv6Model
    from kraken.lib.vgsl import TorchVGSLModel

    torch.manual_seed(0)
    codec = PytorchCodec(alphabet)
    if spec == "tiny":
        return PPOCRv6Model(spec, codec.max_label + 1, 32, codec.c2l)
    metadata = {"model_type": ["recognition"], "seg_type": "baselines", "legacy_polygons": False} | metadata
    return TorchVGSLModel(vgsl=spec.format(codec.max_label + 1), codec=codec.c2l, **metadata)


def saved(network, file):
    from kraken.models import write_coreml, write_safetensors

    return (write_coreml if file.suffix == ".mlmodel" else write_safetensors)([network], file)


def sensitive(spec, file, sample, alphabet="abcde\u0303 ", **metadata):
    """Random weights that favour no letter: the text changes with the least change to a line image."""
    network, line = network_for(spec, alphabet, **metadata), sample.zones[0].lines[0]
    form = KrakenFormat(0, shape=network.input[1:], padding=16)
    ink = form.cut(sample.grey, line.outline, None if network.seg_type == "bbox" else line.baseline).ink
    batch = torch.tensor(ink).permute(2, 0, 1).reshape(1, *network.input[1:3], -1) / 255
    with torch.no_grad():
        for layer in network.modules():
            layer.momentum = 1.0  # so that one pass settles the batch norms
        network.nn(batch)
        network.nn.eval()
        [*network.parameters()][-1].sub_(network.nn(batch)[0].mean((0, 2, 3)))
    return saved(network, file)


def tinted(grey):
    return (grey[..., None] * np.array([1, 0.9, 0.6])).astype(np.uint8)


@pytest.fixture(scope="module")
def zone(sample):
    """Six lines, of which every other has a bent baseline."""
    lines = sample.zones[0].lines[:6]
    for k in 1, 3, 5:
        start, end = lines[k].baseline[[0, -1]]
        lines[k] = replace(lines[k], baseline=np.array([start, (start + end) / 2 + (0, 4), end]))
    return replace(sample.zones[0], lines=lines)


def records_of(model, folder):
    from kraken.configs import RecognitionInferenceConfig
    from kraken.lib.xml import XMLPage
    from kraken.tasks import RecognitionTaskModel

    task = RecognitionTaskModel.load_model(model)
    lines = XMLPage(folder / "in.xml", linetype=task.seg_type).to_container()
    settings = RecognitionInferenceConfig(accelerator="cpu", num_line_workers=0)
    return list(task.predict(Image.open(folder / "scan.png"), lines, settings))


@pytest.mark.parametrize(
    ("spec", "suffix", "scan", "metadata"),
    [
        ("tiny", ".safetensors", tinted, {}),
        (COLOUR, ".mlmodel", np.asarray, {}),
        (GREY, ".safetensors", tinted, {"legacy_polygons": True}),
        (GREY, ".mlmodel", lambda grey: grey > 128, {}),
        (GREY, ".mlmodel", tinted, {"seg_type": "bbox"}),
        (GREY, ".mlmodel", tinted, {"alphabet": "אבג1( "}),
        (ROWS_AS_CHANNELS, ".mlmodel", np.asarray, {"seg_type": "bbox"}),
    ],
    ids=["ppocr", "colour", "legacy", "bitonal", "boxes", "hebrew", "rows as channels"],
)
def test_the_text_is_krakens(kraken, tmp_path, sample, zone, spec, suffix, scan, metadata):
    model = sensitive(spec, tmp_path / f"model{suffix}", sample, **metadata)
    make_workspace(tmp_path, scan(sample.grey), regions_xml([zone], text=False))
    wanted = [clean(record.prediction) for record in records_of(model, tmp_path)]
    assert len(set(wanted)) == 6 and min(map(len, wanted)) > 10
    page = process(tmp_path, Recognize, "IN", "OUT", model=str(model), textequiv_level="glyph")
    assert [text_of(line) for line in page.iter("{*}TextLine")] == wanted
    assert_valid(tmp_path / "OUT")


@pytest.fixture(scope="module")
def by_print(kraken, tmp_path_factory, sample, zone):
    folder = make_workspace(tmp_path_factory.mktemp("print"), sample.grey, regions_xml([zone], text=False))
    return process(folder, Recognize, "IN", "OUT", model="print", textequiv_level="glyph")


@pytest.fixture(scope="module")
def trained(tmp_path_factory, sample, zone, by_print):
    """Has learnt the zone by heart, frame by frame: with CTC, so few lines would leave the letters anywhere."""
    spec = "[1,32,0,1 Cr3,5,16,2,2 Gn4 Mp2,1 Cr3,5,32 Gn4 S1(1x0)1,3 Cr1,5,64 O1c{}]"
    network = network_for(spec, "".join({*"".join(map(text_of, by_print.iter("{*}TextLine")))}))
    form, lessons = KrakenFormat(0, shape=(1, 32, 0), padding=16), []
    for line, read in zip(zone.lines, by_print.iter("{*}TextLine"), strict=True):
        image = form.cut(sample.grey, line.outline, line.baseline)
        labels = torch.zeros((image.ink.shape[1] + 1) // 2, dtype=torch.long)
        frames = [sum(image.columns_of(outline(glyph))) // 4 for glyph in read.iter("{*}Glyph")]
        labels[frames] = network.codec.encode(text_of(read).replace(" ", "")).long()
        for end in np.cumsum([len(word) for word in text_of(read).split()])[:-1]:
            labels[(frames[end - 1] + frames[end]) // 2] = network.codec.encode(" ")[0]
        lessons.append((torch.tensor(image.ink[..., 0])[None, None] / 255, labels))
    optimizer = torch.optim.Adam(network.parameters(), 2e-3)
    for ink, labels in lessons * 60:
        optimizer.zero_grad()
        torch.nn.functional.cross_entropy(network.nn(ink)[0][0, :, 0].T, labels).backward()
        optimizer.step()
    return saved(network, tmp_path_factory.mktemp("trained") / "learnt.mlmodel")


def test_words_lie_on_their_ink_and_glyphs_have_krakens_confidences(trained, by_print, tmp_path, sample, zone):
    make_workspace(tmp_path, sample.grey, regions_xml([zone], text=False))
    page = process(tmp_path, Recognize, "IN", "OUT", model=str(trained), textequiv_level="glyph")
    pairs = []
    lines = zip(page.iter("{*}TextLine"), by_print.iter("{*}TextLine"), records_of(trained, tmp_path), strict=True)
    for line, own, record in lines:
        wanted = [odds for letter, odds in zip(record.prediction, record.confidences, strict=True) if letter != " "]
        found = [float(equiv.get("conf")) for equiv in line.iterfind(".//{*}Glyph/{*}TextEquiv")]
        assert found == pytest.approx(wanted, abs=1e-3)
        pairs += zip(line.iter("{*}Word"), own.iter("{*}Word"), strict=True)
    assert len(pairs) > 30 and cer(" ".join(text_of(b) for _, b in pairs), " ".join(text_of(a) for a, _ in pairs)) < 0.1
    assert np.mean([overlap(area(a), area(b)) > 0.75 for a, b in pairs]) > 0.9
    assert all(area(word).buffer(1).contains(area(glyph)) for word, _ in pairs for glyph in word.iter("{*}Glyph"))


@pytest.mark.parametrize("turns", range(4))
@pytest.mark.parametrize("kind", ["straight", "bent", "legacy", "box"])
def test_a_column_leads_back_to_its_place_on_the_page(kraken, kind, turns):
    def turned(points):
        for _ in range(turns):
            points = np.column_stack([points[:, 1], 999 - points[:, 0]])
        return points

    page, blots = np.full((1000, 1000), 220, np.uint8), np.array([[150, 490], [480, 505], [850, 490]])
    for x, y in blots:
        page[y - 8 : y + 9, x - 2 : x + 3] = 10
    bent = np.array([[100, 500], [500, 520], [900, 500]])
    baseline = {"straight": turned(bent[::2]), "box": None}.get(kind, turned(bent))
    around = np.array([[60, 490], [140, 460], [500, 475], [930, 460], [930, 520], [500, 540], [140, 520]])
    form = KrakenFormat(0, padding=16, legacy=kind == "legacy")
    line = form.cut(np.ascontiguousarray(np.rot90(page, turns)), turned(around), baseline, 90 * turns)
    columns = np.flatnonzero(line.strokes.max(0) > 100)
    runs = np.split(columns, np.flatnonzero(np.diff(columns) > 1) + 1)
    for run, blot in zip(runs, turned(blots), strict=True):
        strip = shapely.Polygon(line.slice_outline(run[0], run[-1] + 1))
        # The old extractor shears the columns, so there the strip need only touch the blot.
        assert strip.distance(shapely.Point(blot)) < (2.5 if form.legacy else 1) and strip.length < 600


def test_awkward_lines_are_read_or_named(kraken, sample):
    box, form = box_outline(100, 100, 400, 140), KrakenFormat(0, padding=16)
    places = [
        LinePlace(box - 120, box[[3, 2]] - 120),  # partly off the page
        LinePlace(box, np.array([[100, 130], [102, 130]])),
        LinePlace(box, np.array([[100, 130], [200, 130], [200, 130], [400, 130]])),
        LinePlace(box + 9000, None),
        LinePlace(box_outline(0, 0, 700, 3), None),
    ]
    assert [isinstance(line, UnusableLine) for line in form.cut_all(sample.grey, places)] == [False] * 3 + [True] * 2


def test_eval_and_suggest_take_a_downloaded_model_offline(trained, tmp_path, sample, zone):
    repository = tmp_path / "hub/models--some--reader"
    (snapshot := repository / "snapshots" / ("0" * 40)).mkdir(parents=True)
    (repository / "refs").mkdir()
    (repository / "refs/main").write_text(snapshot.name)
    shutil.copy(trained, snapshot)
    make_workspace(tmp_path / "truth", sample.grey, regions_xml([zone]))
    offline = {"HF_HUB_CACHE": str(tmp_path / "hub"), "HF_HUB_OFFLINE": "1"}
    done = launch("htrmix", "eval", tmp_path / "truth", "--model", "some/reader", "--json", **offline)
    assert len(done.stderr.splitlines()) == 1, done.stderr
    assert json.loads(done.stdout)["lines"] == 6 and json.loads(done.stdout)["cer"] < 0.05
    make_workspace(tmp_path / "open", sample.grey, regions_xml([zone], text=False))
    invoke(htrmix, "suggest", tmp_path / "open", "--model", trained, "--format", "text", "-o", tmp_path / "next")
    for file in tmp_path.glob("next/*.pred.txt"):
        file.rename(str(file).replace(".pred.", ".gt."))
    assert "6 lines of 1 manuscript" in invoke(htrmix, "eval", tmp_path / "next", "--model", trained).output


def test_the_whole_chain_reads_in_colour_too(kraken, tmp_path, sample):
    model = sensitive(COLOUR, tmp_path / "colour.mlmodel", sample)
    Image.fromarray(tinted(sample.grey)).save(tmp_path / "page.png")
    invoke(marginalia, "run", tmp_path / "page.png", "-o", tmp_path / "book", "--model", model)
    chain = etree.parse(next(tmp_path.glob(f"book/{RESULT_GROUP}/*.xml")))
    alone = process(tmp_path / "book", Recognize, RESULT_GROUP, "AGAIN", model=str(model), overwrite_text=True)
    first, second = ([text_of(line) for line in page.iter("{*}TextLine")] for page in (chain, alone))
    assert first == second and len(set(first)) > 10


def test_krakens_own_files_that_cannot_be_used_get_one_line(kraken, tmp_path, sample):
    with pytest.raises(InputError, match="blla.mlmodel: is a segmentation model"):
        catalog.find_any(str(files("kraken") / "blla.mlmodel"))
    whole = sensitive(GREY, tmp_path / "whole.mlmodel", sample).read_bytes()
    (tmp_path / "cut.mlmodel").write_bytes(whole[: len(whole) // 2])
    with pytest.raises(InputError, match="cut.mlmodel: damaged"):
        catalog.find_any(tmp_path / "cut.mlmodel")
    (tmp_path / "odd.mlmodel").write_bytes(whole.replace(b"}32 O", b"}33 O"))
    for file in tmp_path / "odd.mlmodel", described(tmp_path / "new.safetensors", "recognition"):
        with pytest.raises(InputError, match=f"^model {file}: kraken cannot load it: [^\n]+$"):
            load_engine(Options(str(file)))
