"""Kills, full disks, bad pages and parallel runs."""

import errno
import os
import re
import subprocess
import time
from pathlib import Path

import psutil
import pytest
from helpers import BIN, assert_valid, launch, make_workspace, process, regions_xml, replace_in, snapshot
from ocrd import Resolver
from ocrd_utils import MIMETYPE_PAGE

from ocrd_htrcore.runtime import files
from ocrd_htrcore.runtime.errors import InputError
from ocrd_marginalia.processors.segment import Segment

SEGMENT = "ocrd-marginalia-segment", "-I", "IN", "-O", "OUT", "-P", "method", "projection"


@pytest.fixture
def book(tmp_path, sample):
    def build(count):
        make_workspace(tmp_path, sample.grey, regions_xml(sample.zones, lines=False))
        workspace = Resolver().workspace_from_url(str(tmp_path / "mets.xml"))
        for k in range(2, count + 1):
            (tmp_path / f"in{k}.xml").write_bytes((tmp_path / "in.xml").read_bytes())
            workspace.mets.add_file(
                "IN", ID=f"IN_{k}", pageId=f"p{k}", mimetype=MIMETYPE_PAGE, local_filename=f"in{k}.xml"
            )
        workspace.save_mets()
        return tmp_path

    return build


def listed(folder, group):
    return sorted(
        file.pageId for file in Resolver().workspace_from_url(str(folder / "mets.xml")).mets.find_files(fileGrp=group)
    )


def wait_until(ready):
    for _ in range(12000):
        if ready():
            return
        time.sleep(0.01)
    pytest.fail("timed out")


def is_alive(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def test_a_killed_run_goes_on_without_redoing_pages(book):
    folder = book(8)
    with subprocess.Popen([BIN / SEGMENT[0], *SEGMENT[1:]], cwd=folder, stderr=subprocess.DEVNULL) as running:
        wait_until(lambda: len(list(folder.glob("OUT/*.xml"))) >= 2)
        workers = psutil.Process(running.pid).children()
        running.kill()
    wait_until(lambda: not any(map(is_alive, workers)))
    finished = {file: file.stat().st_mtime_ns for file in folder.glob("OUT/*.xml")}
    assert (
        f"{8 - len(finished)} pages processed, {len(finished)} done before, 0 failed"
        in launch(*SEGMENT, cwd=folder).stderr
    )
    assert listed(folder, "OUT") == listed(folder, "IN")
    assert all(file.stat().st_mtime_ns == then for file, then in finished.items())
    assert_valid(folder / "OUT")


def test_a_bad_page_costs_only_itself_and_other_settings_are_not_mixed_in(book):
    folder = book(3)
    good = (folder / "in2.xml").read_bytes()
    (folder / "in2.xml").write_bytes(good[:300])
    first = launch(*SEGMENT, cwd=folder)
    assert first.returncode and "in2.xml" in first.stderr.splitlines()[-1] and listed(folder, "OUT") == ["p1", "p3"]
    (folder / "in2.xml").write_bytes(good)
    assert "1 pages processed, 2 done before" in launch(*SEGMENT, cwd=folder).stderr
    assert "WARNING ocrd.processor.Segment - 0 pages processed" in launch(*SEGMENT, cwd=folder).stderr
    before = snapshot(folder)
    other = launch(*SEGMENT, "-P", "level", "line", cwd=folder)
    assert other.returncode and "--overwrite replaces it" in other.stderr and snapshot(folder) == before
    assert "3 pages processed" in launch(*SEGMENT, "-P", "level", "line", "--overwrite", cwd=folder).stderr


def test_a_full_disk_leaves_no_part_of_a_page(book, monkeypatch):
    folder = book(2)

    def fill_disk(file, content):
        with files.atomic_file(file) as stream:
            stream.write(content[:100])
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    before = snapshot(folder)
    with monkeypatch.context() as patch, pytest.raises(InputError, match="No space left on device: 'OUT/OUT_1.xml'"):
        patch.setattr("ocrd_htrcore.page.documents.write_atomically", fill_disk)
        process(folder, Segment, "IN", "OUT", method="projection")
    assert snapshot(folder) == before


def test_parallel_pages_give_the_results_of_a_serial_run(book):
    folder = book(3)
    steps = [
        ("ocrd-marginalia-detect", "IN", "A"),
        ("ocrd-marginalia-segment", "A", "B"),
        ("ocrd-htrmix-recognize", "B", "C"),
    ]
    for tool, source, target in steps:
        assert launch(tool, "-I", source, "-O", target, "-g", "p1", cwd=folder, OMP_NUM_THREADS="1").returncode == 0
    socket = str(folder / "s")
    with subprocess.Popen(
        [BIN / "ocrd", "workspace", "-U", socket, "server", "start"], cwd=folder, stderr=subprocess.DEVNULL
    ) as server:
        try:
            wait_until(Path(socket).exists)
            for tool, source, target in steps:
                done = launch(
                    tool,
                    "-U",
                    socket,
                    "-I",
                    source,
                    "-O",
                    target,
                    cwd=folder,
                    OCRD_MAX_PARALLEL_PAGES="2",
                    OMP_NUM_THREADS="2",
                )
                assert "2 pages processed, 1 done before" in done.stderr and "with 1 threads" in done.stderr
        finally:
            server.terminate()
    assert (
        "3 pages processed" in launch("ocrd-htrmix-recognize", "-I", "B", "-O", "D", cwd=folder).stderr
    )  # our workers
    pages = {
        re.search("<pc:Page .*", file.read_text(encoding="utf-8"), re.DOTALL)[0] for file in folder.glob("[CD]/*.xml")
    }
    assert len(pages) == 1 and listed(folder, "C") == ["p1", "p2", "p3"]


def test_cores_variables_for_existing_and_missing_output_are_honoured(book):
    folder = book(2)
    (folder / "gone.png").write_bytes((folder / "scan.png").read_bytes()[:5000])
    replace_in(folder / "in2.xml", "scan.png", "gone.png")
    copying = launch(*SEGMENT, cwd=folder, OCRD_MISSING_OUTPUT="COPY", OCRD_MAX_MISSING_OUTPUTS="1")
    assert copying.returncode == 0 and listed(folder, "OUT") == ["p1", "p2"]
    (folder / "gone.png").write_bytes((folder / "scan.png").read_bytes())
    assert "1 pages processed, 1 done before" in launch(*SEGMENT, cwd=folder).stderr
    before = snapshot(folder / "OUT")
    skipping = launch(*SEGMENT, "-P", "level", "line", cwd=folder, OCRD_EXISTING_OUTPUT="SKIP")
    assert skipping.returncode == 0 and "2 done before" in skipping.stderr and snapshot(folder / "OUT") == before
    assert launch(*SEGMENT, cwd=folder, OCRD_EXISTING_OUTPUT="ABORT").returncode
    replace_in(folder / "in.xml", 'id="r0"', 'id="new"')
    assert "1 pages processed, 1 done before" in launch(*SEGMENT, cwd=folder).stderr


def test_two_processors_at_once_both_end_up_in_the_mets(book):
    folder = book(2)
    commands = [[BIN / SEGMENT[0], *SEGMENT[1:4], group, *SEGMENT[5:]] for group in ("A", "B")]
    for running in [subprocess.Popen(command, cwd=folder, stderr=subprocess.DEVNULL) for command in commands]:
        assert running.wait() == 0
    assert listed(folder, "A") == listed(folder, "B") == ["p1", "p2"]
