"""No order of runs, corrections, new models, new scans and kills loses a checked line."""

import itertools
import os
import shutil
import tempfile
from contextlib import contextmanager, suppress
from pathlib import Path
from types import SimpleNamespace
from unittest import mock

import numpy as np
from helpers import replace_in, write_corrections
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, precondition, rule, run_state_machine_as_test
from ocrd_models.ocrd_page import TextEquivType, TextLineType, TextRegionType
from PIL import Image

from ocrd_htrcore.geometry.boxes import box_outline
from ocrd_htrcore.page.elements import coords
from ocrd_htrcore.runtime.files import write_atomically
from ocrd_htrcore.text.normalization import fingerprint
from ocrd_htrmix.recognizer import Recognizer
from ocrd_marginalia.book.book import Book
from ocrd_marginalia.book.corrections import take_corrections
from ocrd_marginalia.chain import Chain
from ocrd_marginalia.run.command import run_chain

WIDTH, ROWS = 400, 4


class Killed(BaseException):
    pass


class QuickChain(Chain):
    """In place of the networks: each model finds the lines a little elsewhere, under other ids, and may miss one."""

    def annotate(self, page, scan):
        shift = int(Path(self.recognizer.model, "notes.txt").read_text())
        region = TextRegionType(
            id="r", type_="marginalia", Coords=coords(box_outline(0, 0, WIDTH, 50 * ROWS).astype(int))
        )
        for row in (row for row in range(ROWS) if row != shift):
            outline = box_outline(10 + shift, 50 * row + 5 + shift, 300, 50 * row + 40 + shift).astype(int)
            reading = TextEquivType(index=1, conf=0.5, Unicode=f"read {shift}", comments=fingerprint(f"read {shift}"))
            region.add_TextLine(
                TextLineType(id=f"l{len(region.TextLine)}", Coords=coords(outline), TextEquiv=[reading])
            )
        page.add_TextRegion(region)

    def __init__(self, model):
        self.recognizer = SimpleNamespace(
            model=model, tool=Recognizer.tool, parameters={}, model_files=[Path(model, "notes.txt")]
        )
        self.annotators = [self.recognizer]


class Scholar(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.home = Path(tempfile.mkdtemp())
        self.result, self.scans, self.checked, self.typed = self.home / "result", 0, {}, 0
        self.add_scan()
        self.change_model(0)
        self.run()

    def teardown(self):
        shutil.rmtree(self.home)

    @contextmanager
    def killed_after(self, writes):
        """A kill leaves what has been written so far, and lets nothing more be."""
        left, real = itertools.count(writes, -1), os.replace

        def replace_file(*names):
            if next(left) <= 0:
                raise Killed
            real(*names)

        with mock.patch.object(Path, "replace", replace_file), suppress(Killed):
            yield

    @rule()
    def add_scan(self):
        self.scans += 1
        (self.home / "scans").mkdir(exist_ok=True)
        pixels = np.random.default_rng(self.scans).integers(0, 255, (50 * ROWS, WIDTH), np.uint8)
        Image.fromarray(pixels).save(self.home / f"scans/{100 - self.scans}.png")

    @rule(shift=st.integers(0, ROWS))
    def change_model(self, shift):
        write_atomically(self.home / "model/notes.txt", str(shift).encode())

    @rule()
    def run(self):
        assert run_chain([self.home / "scans"], None, self.result, QuickChain(self.home / "model"), 1) == 0
        book, shift = Book.open(self.result, "OCR-D-OCR"), (self.home / "model/notes.txt").read_text()
        assert len(book.pages) == self.scans
        for page in map(book.read, book.pages):
            assert (self.result / f"text/{page.name}.txt").read_text() == page.text
            assert {line.text for line in page.notes[0].lines if not line.is_checked} <= {f"read {shift}"}

    @rule(writes=st.integers(0, 12))
    def kill_a_run(self, writes):
        with self.killed_after(writes):
            self.run()

    def some_line(self, data):
        book, self.typed = Book.open(self.result, "OCR-D-OCR"), self.typed + 1
        page = book.read(data.draw(st.sampled_from(list(book.pages))))
        line = data.draw(st.sampled_from(page.notes[0].lines))
        return book, page, line, (page.name, line.outline[0, 1] // 50)

    @rule(data=st.data(), writes=st.sampled_from([0, 1, 99, 99]))
    def correct(self, data, writes):
        book, page, line, place = self.some_line(data)
        file = write_corrections(self.home / "corrections.json", page, {line: f"typed {self.typed}"})
        with self.killed_after(writes):
            assert take_corrections(file, book, "OCR-D-GT").written or "proofread" in line.text
        if writes and "proofread" not in line.text:
            self.checked[place] = f"typed {self.typed}"

    @precondition(lambda self: self.checked)
    @rule(data=st.data())
    def proofread_in_an_editor(self, data):
        place, self.typed = data.draw(st.sampled_from(sorted(self.checked))), self.typed + 1
        old = f">{self.checked[place]}<"
        files = [file for file in sorted(self.result.glob("OCR-D-*/*.xml")) if old in file.read_text()]
        replace_in(data.draw(st.sampled_from(files)), old, f">proofread {self.typed}<")
        self.checked[place] = f"proofread {self.typed}"

    @invariant()
    def every_checked_line_is_the_text_once(self):
        book = Book.open(self.result, "OCR-D-OCR")
        lines = [
            ((page.name, line.outline[0, 1] // 50), line)
            for page in map(book.read, book.pages)
            for line in page.notes[0].lines
        ]
        assert len(dict(lines)) == len(lines)
        assert {place: line.text for place, line in lines if line.is_checked} == self.checked


def test_no_checked_line_is_ever_lost(monkeypatch):
    monkeypatch.setenv("OMP_NUM_THREADS", "1")
    run_state_machine_as_test(Scholar, settings=settings(max_examples=25, stateful_step_count=20))
