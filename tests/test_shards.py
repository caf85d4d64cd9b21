import json
import subprocess
import sys
import zipfile

import numpy as np
import pytest
from helpers import invoke, make_workspace, regions_xml

from ocrd_htrcore.groundtruth import shards
from ocrd_htrcore.groundtruth.lines import import_lines
from ocrd_htrcore.groundtruth.samples import SAMPLE_HEIGHT
from ocrd_htrcore.groundtruth.sources import Source
from ocrd_htrcore.imaging.lineformat import BY_HAND, LineFormat
from ocrd_htrcore.runtime.errors import InputError
from ocrd_htrcore.text.normalization import Normalization
from ocrd_htrmix.catalog.finding import HOME
from ocrd_htrmix.cli import main as htrmix

FORM = LineFormat(SAMPLE_HEIGHT, scaling=BY_HAND)


@pytest.fixture
def packed(tmp_path, sample):
    make_workspace(tmp_path / "book", sample.grey, regions_xml(sample.zones))
    invoke(htrmix, "pack", tmp_path / "book", "-o", tmp_path / "shards")
    return tmp_path / "shards/lines-001.shard"


def test_lines_come_back_from_several_sheets_and_shards(tmp_path, sample, monkeypatch):
    monkeypatch.setattr(shards, "_SHEET_COLUMNS", 5000)
    monkeypatch.setattr(shards, "_SHARD_COLUMNS", 12000)
    make_workspace(tmp_path / "book", sample.grey, regions_xml(sample.zones))
    lines = import_lines([Source(tmp_path / "book")], Normalization(), form=FORM).samples
    files = shards.write_shards(lines, BY_HAND, tmp_path / "shards/lines")
    unpacked = import_lines([Source(tmp_path / "shards")], Normalization(), form=FORM).samples
    assert len(files) > 1 and sum(file.stat().st_size for file in files) < sum(x.ink.size for x in lines) / 5
    for before, after in zip(lines, unpacked, strict=True):
        assert (before.manuscript, before.page, before.text) == (after.manuscript, after.page, after.text)
        assert np.abs(before.ink.astype(int) - after.ink).mean() < 8


def test_a_model_trains_from_shards_within_its_time_and_without_ocrd(tmp_path, packed):
    without_ocrd = "import sys; sys.modules.update(ocrd=None, ocrd_utils=None, ocrd_models=None)"
    arguments = (
        "train",
        packed.parent,
        "--base",
        HOME / "print",
        "--epochs",
        "1e6",
        "--minutes",
        "0.02",
        "-o",
        tmp_path / "out",
    )
    program = f"{without_ocrd}; from ocrd_htrmix.cli import main; main()"
    subprocess.run([sys.executable, "-c", program, *arguments], check=True, timeout=200)
    described = json.loads((tmp_path / "out/model.json").read_text(encoding="utf-8"))
    assert (described["training"]["lines"], described["scaling"]) == (34, "hand")


@pytest.mark.parametrize("damage", ["cut short", "a flipped byte", "empty", "a lost sheet", "a foreign sheet"])
def test_a_damaged_shard_gets_one_line(tmp_path, packed, damage):
    data = packed.read_bytes()
    middle = len(data) // 2
    if damage.endswith("sheet"):
        index = zipfile.ZipFile(packed).read("index.json")
        with zipfile.ZipFile(packed, "w") as archive:
            archive.writestr("index.json", index)
            archive.writestr("0.avif" if "foreign" in damage else "other", b"no image")
    else:
        flipped = data[:middle] + bytes([data[middle] ^ 1]) + data[middle + 1 :]
        packed.write_bytes({"cut short": data[:middle], "a flipped byte": flipped, "empty": b""}[damage])
    output = invoke(htrmix, "train", packed.parent, "-o", tmp_path / "out", fails=True).output
    assert output.count("\n") == 1 and f"{packed}: damaged shard" in output


def test_a_model_that_cuts_lines_otherwise_refuses_shards(packed):
    with pytest.raises(InputError, match="needs its lines cut another way"):
        shards.read_shard(packed, LineFormat(SAMPLE_HEIGHT))
