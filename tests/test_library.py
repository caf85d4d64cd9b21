"""The plain classes under the processors, `marginalia run` and `Reader`."""

import os
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import torch
from helpers import invoke, make_workspace, process, small_scan
from PIL import Image

from ocrd_htrcore.imaging.scan import Scan
from ocrd_htrcore.runtime import devices
from ocrd_htrcore.runtime.devices import pick_device
from ocrd_htrcore.runtime.errors import InputError
from ocrd_htrcore.runtime.files import write_atomically
from ocrd_htrcore.runtime.hardware import core_count, memory_size
from ocrd_htrcore.workspace.tools import ocrd_tools
from ocrd_htrmix.processor import Recognize
from ocrd_htrmix.recognizer import Recognizer
from ocrd_marginalia.api import Reader
from ocrd_marginalia.book.book import Book
from ocrd_marginalia.cli import main as marginalia
from ocrd_marginalia.detection.detector import Detector
from ocrd_marginalia.layout.content import Mark
from ocrd_marginalia.processors.detect import Detect
from ocrd_marginalia.processors.segment import Segment
from ocrd_marginalia.segmentation.segmenter import Segmenter

HOST = """
import gc, os, sys
import torch
from PIL import Image

def state():
    collector = gc.isenabled(), gc.get_threshold(), gc.get_freeze_count()
    return collector, dict(os.environ), Image.MAX_IMAGE_PIXELS, torch.get_num_threads()

before, libraries = state(), []
sys.addaudithook(lambda event, details: event == "ctypes.dlsym" and libraries.append(details[1]))
from ocrd_marginalia.api import Reader
assert Reader().read(sys.argv[1]).notes
assert state() == before and "mallopt" not in libraries
"""


def test_the_reader_leaves_its_host_process_alone(tmp_path):
    small_scan(0).save(tmp_path / "scan.png")
    bare = {name: os.environ[name] for name in ("PATH", "PYTHONPATH") if name in os.environ}
    subprocess.run([sys.executable, "-c", HOST, tmp_path / "scan.png"], check=True, env=bare)


@pytest.mark.parametrize("plain", [Detector, Segmenter, Recognizer])
def test_the_plain_classes_have_the_processors_defaults(plain):
    described = ocrd_tools()[plain.tool]["parameters"]
    assert plain().parameters == {name: own["default"] for name, own in described.items() if "default" in own}


def test_processors_run_and_reader_give_the_same_page_and_run_decodes_it_once(tmp_path, monkeypatch):
    tinted = Image.fromarray((np.asarray(small_scan(0))[..., None] * np.array([1, 0.9, 0.7])).astype(np.uint8))
    make_workspace(tmp_path / "in", np.asarray(tinted))
    tinted.save(scan := tmp_path / "in/scan.png", "JPEG")
    process(tmp_path / "in", Detect, "IMG", "A")
    process(tmp_path / "in", Segment, "A", "B", level="line")
    process(tmp_path / "in", Recognize, "B", "C")
    decoded, decode = [], Scan.of
    monkeypatch.setattr(Scan, "of", lambda *arguments, **options: decoded.append(1) or decode(*arguments, **options))
    invoke(marginalia, "run", scan, "-o", tmp_path / "out")
    assert len(decoded) == 1
    pages = Book.open(tmp_path / "in", "C").read("p1"), Book.open(tmp_path / "out", "OCR-D-OCR").read("P_0001")
    first, *others = (
        [(line.text, line.confidence, line.outline.tolist()) for region in page.regions for line in region.lines]
        for page in (*pages, Reader().read(scan))
    )
    assert len(first) > 10 and others == [first, first]


def test_every_attribute_that_the_manual_lists_exists(sample):
    page = Reader().read(sample.grey)
    note = page.notes[0]
    objects = {
        "Page": page,
        "Region": note,
        "Line": note.lines[0],
        "Word": note.lines[0].words[0],
        "Mark": Mark("", 1, None),
    }
    manual = (Path(__file__).parent.parent / "docs/api.md").read_text(encoding="utf-8")
    rows = dict(re.findall(rf"^\| ({'|'.join(objects)}) \| (`.*)", manual, re.MULTILINE))
    assert set(rows) == set(objects)
    assert [
        name for kind, row in rows.items() for name in re.findall(r"`(\w+)`", row) if not hasattr(objects[kind], name)
    ] == []


@pytest.mark.parametrize(
    ("membership", "files", "variables"),
    [
        ("0::/", {"cpu.max": "50000 100000", "memory.max": str(2**30)}, {}),
        (
            "0::/slurm/job",
            {"slurm/cpu.max": "100000 100000", "slurm/job/cpu.max": "max 100000", "slurm/job/memory.max": str(2**30)},
            {},
        ),
        (
            "4:cpu,cpuacct:/docker/a\n3:memory:/docker/a",
            {
                "cpu,cpuacct/cpu.cfs_quota_us": "100000",
                "cpu,cpuacct/cpu.cfs_period_us": "100000",
                "memory/memory.limit_in_bytes": str(2**30),
            },
            {},
        ),
        ("0::/", {}, {"SLURM_CPUS_PER_TASK": "1", "SLURM_MEM_PER_NODE": "1024"}),
    ],
)
def test_limits_of_containers_and_slurm_count(tmp_path, monkeypatch, membership, files, variables):
    for name, text in (files | {"own": membership}).items():
        write_atomically(tmp_path / name, text.encode())
    monkeypatch.setattr("ocrd_htrcore.runtime.hardware._CGROUPS", tmp_path)
    monkeypatch.setattr("ocrd_htrcore.runtime.hardware._OWN_CGROUPS", tmp_path / "own")
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: range(8))
    monkeypatch.setenv("OMP_NUM_THREADS", "8")
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    assert (core_count(), memory_size()) == (1, 2**30)


def test_a_gpu_without_kernels_gives_way_to_the_cpu(monkeypatch, capsys):
    def fail(*arguments, **options):
        raise RuntimeError("CUDA error: no kernel image is available for execution on the device\nmore")

    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(devices, "may_have_gpu", lambda: True)
    monkeypatch.setattr(torch, "ones", fail)
    monkeypatch.setattr(devices, "_gpu_serves", devices._gpu_serves.__wrapped__)
    assert pick_device("auto") == "cpu" and "Using the CPU, because" in capsys.readouterr().err
    with pytest.raises(InputError, match="no kernel image"):
        pick_device("cuda")
