"""The page synthesiser: real ink on real pages, where readers put it."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import cv2
import numpy as np

from ocrd_htrcore.arrays import Pixels, Points
from ocrd_htrcore.geometry.boxes import box_area, shared_area
from ocrd_htrcore.imaging.pixels import darkness

from ..detection.classes import Detection, Kind
from . import clutter
from .canvas import Canvas
from .ink import LINE_HEIGHT, InkBank, turned
from .marks import add_folio_number, add_marks
from .notes import Annotator, corner_in
from .pens import some_pen

_CLIPPING_AREAS = 600, 60_000  # px
_PAPER_GRAIN = 30  # darkness


@dataclass(frozen=True)
class LabelledPage:
    """A real page with its ground truth, as the detector is trained on it."""

    book: str
    scan: bytes  # an image file; a corpus would not fit into memory decoded
    objects: list[Detection]
    is_print: bool
    is_manuscript: bool = False  # neither, if that is not known
    baselines: list[Points] = field(default_factory=list)  # of the running text, left to right
    pitch: float = 0  # their usual distance

    def pixels(self) -> Pixels:
        return cv2.cvtColor(cv2.imdecode(np.frombuffer(self.scan, np.uint8), cv2.IMREAD_COLOR), cv2.COLOR_BGR2RGB)

    def canvas(self) -> Canvas:
        return Canvas(self.pixels(), self.objects, self.baselines)


def packed(pixels: Pixels) -> bytes:
    """RGB or grey pixels for `LabelledPage.scan`."""
    ordered = pixels if pixels.ndim == 2 else cv2.cvtColor(pixels, cv2.COLOR_RGB2BGR)
    return cv2.imencode(".jpg", ordered, [cv2.IMWRITE_JPEG_QUALITY, 92])[1].tobytes()


class Synthesiser:
    """Makes training pages: adds labelled notes, pen marks and hard negatives to real pages, at random."""

    def __init__(self, pages: Sequence[LabelledPage], hands: InkBank, prints: InkBank) -> None:
        self._pages, self._hands, self._prints = pages, hands, prints
        self._clippings = {
            kind: [
                (page, found)
                for page in pages
                for found in page.objects
                if found.kind == kind and _CLIPPING_AREAS[0] < box_area(found.box) < _CLIPPING_AREAS[1]
            ]
            for kind in (Kind.HANDWRITTEN, Kind.BACKGROUND)
        }

    def __call__(self, page: LabelledPage, random: np.random.Generator) -> Canvas:
        canvas = page.canvas()
        if random.random() < 0.05:
            clutter.turn_over(canvas, random)
        elif random.random() < 0.04:  # so that paleness alone does not mean the other side
            clutter.fade(canvas, random.uniform(0.3, 0.7))
        cleared = _clear(canvas, random) if random.random() < (0.2 if page.is_print else 0.04) else None
        canvas.survey()
        if page.is_print and self._prints:
            if cleared is not None and random.random() < 0.35:
                self._heading(canvas, cleared, random)
            if canvas.text_boxes() and random.random() < 0.25:
                self._side_notes(canvas, random)
        has_notes = any(found.kind == Kind.HANDWRITTEN for found in page.objects)
        if random.random() < (0.25 if has_notes else 0.7):
            self._annotate(canvas, page, cleared, random)
        if not page.is_manuscript and random.random() < 0.55:
            add_marks(canvas, page.pitch, some_pen(canvas.text_tint, random), random)
        if not page.is_manuscript and random.random() < 0.15:
            add_folio_number(canvas, self._hands, some_pen(canvas.text_tint, random), random)
        self._clutter(canvas, page, random)
        return canvas

    def _annotate(
        self, canvas: Canvas, page: LabelledPage, cleared: Points | None, random: np.random.Generator
    ) -> None:
        size = np.exp(random.uniform(*np.log((0.011, 0.026) if page.is_manuscript else (0.014, 0.05))))
        reader = Annotator(canvas, self._hands, some_pen(canvas.text_tint, random), size, random)
        if cleared is not None and page.is_print:
            reader.fill(cleared)
        for _ in range(random.choice([0, 1, 1, 2, 2, 3, 4, 6])):
            reader.note()
        if random.random() < 0.25 and (clipping := self._clipping(Kind.HANDWRITTEN, random)) is not None:
            reader.copy(clipping)
        for _ in range(random.integers(1, 3) if canvas.text_boxes() and random.random() < 0.25 else 0):
            reader.note_in_block()
        if page.is_manuscript:  # whose ground truth counts glosses between the lines as running text
            return
        for _ in range(random.integers(1, 6) if page.pitch and canvas.baselines and random.random() < 0.3 else 0):
            reader.gloss(page.pitch)
        for _ in range(random.choice([0, 0, 1, 2])):
            Annotator(canvas, self._hands, some_pen(canvas.text_tint, random), size, random).inscription()

    def _clipping(self, kind: Kind, random: np.random.Generator) -> Pixels | None:
        """The ink of some real object of this kind."""
        if not (choices := self._clippings[kind]):
            return None
        page, found = choices[random.integers(len(choices))]
        left, top, right, bottom = np.maximum(found.box, 0).astype(int)
        if not (part := page.pixels()[top:bottom, left:right, 1]).size:
            return None
        ink = cv2.subtract(darkness(np.ascontiguousarray(part), 21), np.full_like(part, _PAPER_GRAIN))
        if found.outline is not None:
            ink *= cv2.fillPoly(np.zeros_like(ink), [(found.outline - (left, top)).astype(np.int32)], (1,))
        return ink

    def _heading(self, canvas: Canvas, room: Points, random: np.random.Generator) -> None:
        """Large type in cleared space, so that size and place are no cue."""
        line_height = np.exp(random.uniform(np.log(0.02), np.log(0.1))) * canvas.side
        width = max((room[2] - room[0]) * random.uniform(0.4, 0.95) / line_height, 1.5)
        ink = turned(self._prints.block(int(random.integers(1, 4)), width, True, random), 0, line_height / LINE_HEIGHT)
        for _ in range(6):
            if canvas.place(ink, Kind.TEXT, *corner_in(room, ink, random), canvas.text_tint, 0.12):
                return

    def _side_notes(self, canvas: Canvas, random: np.random.Generator) -> None:
        block = max(canvas.text_boxes(), key=lambda box: box[3] - box[1])
        on_left = block[0] > canvas.width - block[2]
        line_height, gap = random.uniform(0.012, 0.022) * canvas.side, random.uniform(0.003, 0.012) * canvas.side
        margin = block[0] if on_left else canvas.width - block[2]
        room = min(margin * 0.8 - gap, random.uniform(0.08, 0.14) * canvas.side)
        left, seed = block[0] - gap - room if on_left else block[2] + gap, int(random.integers(2**32))
        for _ in range(random.integers(1, 7) if room > 2 * line_height else 0):
            lines = int(random.choice([1, 1, 2, 2, 3, 4, 6, 9]))
            ink = turned(
                self._prints.block(lines, room / line_height, True, random, seed), 0, line_height / LINE_HEIGHT
            )
            canvas.place(ink, Kind.PRINTED, left, random.uniform(block[1], block[3]), canvas.text_tint, 0.05)

    def _clutter(self, canvas: Canvas, page: LabelledPage, random: np.random.Generator) -> None:
        def times(share: float, most: int = 1) -> range:
            """1 to `most` repeats with the probability `share`, else none."""
            return range(random.integers(1, most + 1) if random.random() < share else 0)

        other = self._pages[int(random.integers(len(self._pages)))]
        for _ in times(0.12 if self._prints else 0):
            clutter.stamp(canvas, self._prints, random)
        for _ in times(0.45 if self._prints else 0, 4):
            clutter.stray_print(canvas, self._prints, random)
        if times(0.15) and (clipping := self._clipping(Kind.BACKGROUND, random)) is not None:
            clutter.ornament(canvas, clipping, random)
        for _ in times(0.2 if page.is_print else 0, 2):
            clutter.rules(canvas, random)
        for _ in times(0.06 if page.is_print and canvas.baselines else 0, 4):
            clutter.rubricate(canvas, page.pitch, random)
        for _ in times(0.25, 3):
            clutter.note_on_the_back(canvas, self._hands, random)
        for _ in times(0.15):
            clutter.show_through(canvas, other.pixels(), random)
        for _ in times(0.3, 7):
            clutter.stain(canvas, random)
        for _ in times(0.2, 4):
            clutter.fibre(canvas, random)
        if random.random() < 0.2:
            facing = other if other.is_print == page.is_print else page
            text_edge = min((int(found.box[0]) for found in facing.objects if found.kind == Kind.TEXT), default=0)
            clutter.surround(canvas, facing.pixels(), max(text_edge, 0), random)


def _clear(canvas: Canvas, random: np.random.Generator) -> Points:
    """Erase the whole page or one side of it, as on a title page or at the end of a chapter; returns that box."""
    side = int(random.choice(4, p=(0.15, 0.3, 0.15, 0.4)))  # left, top, right, bottom
    cleared = np.array([0, 0, canvas.width, canvas.height], float)
    inner = (side + 2) % 4  # the opposite edge of the box, which faces the rest of the page
    if random.random() > 0.15:
        share = random.uniform(0.2, 0.4 if side % 2 == 0 else 0.6)
        cleared[inner] = cleared[2 + side % 2] * (share if side < 2 else 1 - share)
    kept = []
    for found in canvas.objects:
        shared = shared_area(found.box, cleared)
        rest = found.box.copy()
        rest[side] = cleared[inner]
        if shared == 0 or (found.kind == Kind.BACKGROUND and shared < box_area(found.box) / 2):
            kept.append(found)
            continue
        is_cut = found.kind == Kind.TEXT and (rest[2:] - rest[:2]).min() > 12
        gone = found.box + (-6, -6, 6, 6)
        if is_cut:
            gone[inner] = cleared[inner]
            kept.append(Detection(found.kind, rest))
        canvas.erase(gone)
    canvas.objects = kept
    return cleared
