"""No order of runs, edits, corrections, new models, new scans and kills loses a checked line or a drawn box."""

import copy
import itertools
import os
import shutil
import tempfile
import threading
from contextlib import contextmanager, suppress
from pathlib import Path
from types import SimpleNamespace
from unittest import mock

import numpy as np
from helpers import page_errors, points, replace_in, write_corrections
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, precondition, rule, run_state_machine_as_test
from ocrd_models.ocrd_page import TextEquivType, TextLineType, TextRegionType
from PIL import Image
from pydantic import TypeAdapter

from ocrd_htrcore.geometry.boxes import bounds, box_outline
from ocrd_htrcore.page.checked import is_checked
from ocrd_htrcore.page.elements import coords, outline_of, text_regions_in
from ocrd_htrcore.page.textlevels import line_text, rebuild_region, region_text
from ocrd_htrcore.runtime.files import write_atomically
from ocrd_htrcore.text.normalization import fingerprint
from ocrd_htrcore.workspace.stamps import Stamp
from ocrd_htrmix.recognizer import Recognizer
from ocrd_marginalia.book.book import Book
from ocrd_marginalia.book.corrections import take_corrections
from ocrd_marginalia.chain import Chain
from ocrd_marginalia.editing.requests import Conflict, Edit, Undo
from ocrd_marginalia.editing.workspace import EditedBook
from ocrd_marginalia.run.command import run_chain

WIDTH, ROWS = 400, 4  # of the large note; to its right, each row has room for a small one
KINDS = "handwritten", "printed", "paragraph"


class Killed(BaseException):
    pass


def box_at(column, row, shift=0):
    return box_outline(10 + shift, 50 * row + 5 + shift, 300, 50 * row + 40 + shift).astype(int) + (WIDTH * column, 0)


def cell_of(outline):
    left, top, *_ = bounds(outline)
    return int(left // WIDTH), int(top // 50)


class QuickChain(Chain):
    """In place of the networks: each model finds the lines a little elsewhere, under other ids, and may miss one."""

    def annotate(self, page, scan):
        shift = self.shift()
        whole = box_outline(0, 0, WIDTH, 50 * ROWS).astype(int)
        page.add_TextRegion(region := TextRegionType(id="r", type_="marginalia", Coords=coords(whole)))
        for row in (row for row in range(ROWS) if row != shift):
            region.add_TextLine(TextLineType(id=f"l{len(region.TextLine)}", Coords=coords(box_at(0, row, shift))))
            if (row + shift) % 2:
                name, shape = f"n{len(page.TextRegion)}", coords(box_at(1, row, shift))
                page.add_TextRegion(TextRegionType(id=name, type_="marginalia", Coords=shape))
        self.segment(page, scan)
        self.read(page, scan)

    def recognizer_for(self, region, page):
        return self.recognizer

    def shift(self):
        return int(Path(self.recognizer.model, "notes.txt").read_text())

    def segment(self, page, scan):
        for region in (region for region in page.TextRegion if not region.TextLine):
            region.add_TextLine(TextLineType(id=f"{region.id}_l", Coords=coords(outline_of(region).astype(int))))

    def read(self, page, scan):
        text = f"read {self.shift()}"
        for region, _ in text_regions_in(page):
            before = region_text(region)
            for line in (line for line in region.TextLine if not line_text(line) and not is_checked(line)):
                line.TextEquiv = [TextEquivType(index=1, conf=0.5, Unicode=text, comments=fingerprint(text))]
            rebuild_region(region, before, overwrite=False)

    def __init__(self, model):
        files = [Path(model, "notes.txt")]
        self.recognizer = SimpleNamespace(
            model=model, tool=Recognizer.tool, parameters={}, model_files=files, annotate=self.read
        )
        self.segmenter = SimpleNamespace(annotate=self.segment)
        self.lock, self.load = threading.Lock(), lambda: None  # for the editor

    @property
    def annotators(self):
        return [self.recognizer]


class Scholar(RuleBasedStateMachine):
    """A place is a page's name, a column and a row. `drawn` has the outline for a line, and for a note its kind too."""

    def __init__(self):
        super().__init__()
        self.home = Path(tempfile.mkdtemp())
        self.result, self.scans, self.checked, self.typed = self.home / "result", 0, {}, 0
        self.drawn, self.deleted, self.touched, self.history = {}, set(), set(), []
        self.chain, self.is_proofread = QuickChain(self.home / "model"), False
        self.add_scan()
        self.change_model(0)
        self.run()
        self.editor = EditedBook(Book.open(self.result, "OCR-D-OCR"), "OCR-D-GT", self.chain)

    def teardown(self):
        faults = [fault for file in self.result.glob("OCR-D-*/*.xml") for fault in page_errors(file)]
        # Proofreading here changes a line alone, and not the text of its region.
        assert all("INCONSISTENCY" in fault and self.is_proofread for fault in faults), faults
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

    @precondition(lambda self: self.scans < 3)
    @rule()
    def add_scan(self):
        self.scans += 1
        (self.home / "scans").mkdir(exist_ok=True)
        pixels = np.random.default_rng(self.scans).integers(0, 255, (50 * ROWS, 2 * WIDTH), np.uint8)
        Image.fromarray(pixels).save(self.home / f"scans/{100 - self.scans}.png")

    @rule(shift=st.integers(0, ROWS))
    def change_model(self, shift):
        write_atomically(self.home / "model/notes.txt", str(shift).encode())

    @rule()
    def run(self):
        assert run_chain([self.home / "scans"], None, self.result, self.chain, 1) == 0
        book = Book.open(self.result, "OCR-D-OCR")
        assert len(book.pages) == self.scans
        for page in map(book.read, book.pages):
            assert (self.result / f"text/{page.name}.txt").read_text() == page.text
        others = [line for place, (*_, line) in self.lines() if place not in self.touched]
        assert {line.text for line in others if not line.is_checked} <= {f"read {self.chain.shift()}"}

    @rule(shift=st.integers(0, ROWS))
    def run_another_model(self, shift):
        self.change_model((shift + 1) % ROWS)
        self.run()
        self.change_model(shift)
        self.run()
        assert {line.text for _, (*_, line) in self.lines() if not line.is_checked} <= {f"read {shift}"}

    @rule(writes=st.integers(0, 12))
    def kill_a_run(self, writes):
        with self.killed_after(writes):
            self.run()

    def lines(self):
        book = Book.open(self.result, "OCR-D-OCR")
        return [
            ((page.name, *cell_of(line.outline)), (book, page, region, line))
            for page in map(book.read, book.pages)
            for region in page.regions
            for line in region.lines
        ]

    def some_line(self, data):
        """Half of the time one that has been edited before."""
        lines, self.typed = dict(self.lines()), self.typed + 1
        edited = sorted({*self.checked, *self.drawn}) if data.draw(st.booleans()) else []
        place = data.draw(st.sampled_from(edited or sorted(lines)))
        return place, *lines[place]

    @rule(data=st.data(), writes=st.sampled_from([0, 1, 99, 99]))
    def correct(self, data, writes):
        place, book, page, _, line = self.some_line(data)
        # A file replaces only what an older file put there, and an undo in the editor makes that newer.
        is_newer = line.is_checked and not line.text.startswith("typed")
        may_be_newer = is_newer or (line.is_checked and place in self.touched)
        file = write_corrections(self.home / "corrections.json", page, {line: f"typed {self.typed}"})
        with self.killed_after(writes):
            assert take_corrections(file, book, "OCR-D-GT").written or may_be_newer
        if writes and dict(self.lines())[place][-1].text == f"typed {self.typed}":
            assert not is_newer
            self.checked[place], self.history = f"typed {self.typed}", []
        else:
            assert not writes or may_be_newer

    @precondition(lambda self: self.checked)
    @rule(data=st.data())
    def proofread_in_another_program(self, data):
        place, self.typed = data.draw(st.sampled_from(sorted(self.checked))), self.typed + 1
        old, outline = f">{self.checked[place]}<", points(dict(self.lines())[place][-1].outline)
        files = [file for file in sorted(self.result.glob("OCR-D-*/*.xml")) if old in file.read_text()]
        files = [file for file in files if f'"{outline}"' in file.read_text()]
        replace_in(data.draw(st.sampled_from(files)), old, f">proofread {self.typed}<")
        self.checked[place], self.history, self.is_proofread = f"proofread {self.typed}", [], True

    def send(self, page, request):
        self.editor.follow_mets()
        return self.editor.edit(page.id, TypeAdapter(Edit | Undo).validate_python(request))["change"]

    @contextmanager
    def editing(self, place, page, element=None, **request):
        """The block says what should follow from the edit."""
        if element:
            lines = getattr(element, "lines", [element])
            target = {"id": element.id, "outline": points(element.outline), "isLine": lines == [element]}
            request["target"] = target | {"seen": [line.text for line in lines]}
        before = copy.deepcopy((self.checked, self.drawn, self.deleted))
        if change := self.send(page, request):
            self.history.append((page, change, before))
        self.touched.add(place)
        yield

    @rule(data=st.data())
    def type_in_the_editor(self, data):
        place, _, page, _, line = self.some_line(data)
        with self.editing(place, page, line, action="check", text=f"edited {self.typed}"):
            self.checked[place] = f"edited {self.typed}"

    @rule(data=st.data())
    def withdraw(self, data):
        place, _, page, _, line = self.some_line(data)
        with self.editing(place, page, line, action="read"):
            self.checked.pop(place, None)

    @rule(data=st.data(), kind=st.sampled_from(KINDS), shift=st.integers(0, 8))
    def draw(self, data, kind, shift):
        lines = dict(self.lines())
        pages = {page.name: page for _, page, *_ in lines.values()}
        taken = {*self.checked, *self.drawn}
        if free := sorted(set(itertools.product(pages, range(2), range(ROWS))) - taken):
            name, column, row = place = data.draw(st.sampled_from(free))
            box = box_at(column, row, shift)
            with self.editing(place, pages[name], action="draw", kind=kind if column else "DefaultLine", corners=box):
                self.drawn[place] = bounds(box).tolist(), kind if column else None
                self.deleted.discard(place)

    @rule(data=st.data(), shift=st.integers(0, 8))
    def resize(self, data, shift):
        place, _, page, region, line = self.some_line(data)
        box = box_at(*place[1:], shift)
        with self.editing(place, page, region if place[1] else line, action="resize", corners=box):
            self.drawn[place] = bounds(box).tolist(), region.kind if place[1] else None

    @rule(data=st.data(), kind=st.sampled_from(KINDS))
    def retype(self, data, kind):
        place, _, page, region, line = self.some_line(data)
        element = region if place[1] else line
        with self.editing(place, page, element, action="retype", kind=kind if place[1] else "HeadingLine"):
            self.drawn[place] = bounds(element.outline).tolist(), kind if place[1] else None

    @precondition(lambda self: len(self.deleted) < 2)
    @rule(data=st.data())
    def delete(self, data):
        place, _, page, region, line = self.some_line(data)
        with self.editing(place, page, region if place[1] else line, action="delete"):
            self.checked.pop(place, None)
            self.drawn.pop(place, None)
            self.deleted.add(place)

    @precondition(lambda self: self.history)
    @rule(can_be_redone=st.booleans())
    def undo(self, can_be_redone):
        page, change, before = self.history.pop()
        now = self.checked, self.drawn, self.deleted
        try:
            redo = self.send(page, {"action": "undo", "change": change})
        except Conflict:
            assert before[1:] != now[1:] or before[0] == now[0]  # a change of text can always be undone
            self.history = []
        else:
            self.checked, self.drawn, self.deleted = before
            self.history += [(page, redo, now)] if redo and can_be_redone else []

    @rule(data=st.data(), shift=st.integers(0, ROWS), edit=st.sampled_from(["type_in_the_editor", "withdraw"]))
    def edit_while_a_page_is_read(self, data, shift, edit):
        """After the run has taken over the edits, and before it writes the page."""
        edits, put_on = [getattr(self, edit)], Stamp.put_on

        def interrupted(stamp, document):
            while edits:
                edits.pop()(data)
            put_on(stamp, document)

        self.change_model(shift)
        with mock.patch.object(Stamp, "put_on", interrupted):
            self.run()

    @invariant()
    def every_edit_holds_and_no_line_is_there_twice(self):
        lines = self.lines()
        assert len(dict(lines)) == len(lines)
        assert {place: line.text for place, (*_, line) in lines if line.is_checked} == self.checked
        assert not self.deleted & dict(lines).keys()
        for place, (box, kind) in self.drawn.items():
            *_, region, line = dict(lines)[place]
            outline = (region if kind else line).outline
            assert (region.kind if kind else None) == kind
            # A note grows to hold a checked line.
            assert bounds(outline).tolist() == box or (kind and np.abs(bounds(outline) - box).max() <= 8)


def test_no_edit_is_ever_lost(monkeypatch):
    monkeypatch.setenv("OMP_NUM_THREADS", "1")
    run_state_machine_as_test(Scholar, settings=settings(max_examples=25, stateful_step_count=20))
