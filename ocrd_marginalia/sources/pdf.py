"""Renders a PDF's pages at the resolution of their scans."""

import os
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import lru_cache
from pathlib import Path
from typing import Any

import pikepdf
import pypdfium2
from PIL import Image

from ocrd_htrcore.imaging.files import check_size
from ocrd_htrcore.runtime.digests import state_of
from ocrd_htrcore.runtime.errors import InputError

_DPI = 300  # for a page without a scan
_LEAST_SIDE = 3000  # px; text that is set on a coarse picture needs about so many
_LEAST_COVER = 0.05  # of the page; smaller images are logos and watermarks, whose resolution says nothing
_DEEPEST_FORM = 12
_INVISIBLE = 3  # the rendering mode of an OCR layer
_TEXT, _PATHS = {"Tj", "TJ", "'", '"'}, {"f", "f*", "F", "S", "s", "B", "B*", "b", "b*"}
_OPERATORS = " ".join(["q", "Q", "cm", "Do", "Tr", "BI", "ID", "EI", *_TEXT, *_PATHS])


def is_pdf(file: Path) -> bool:
    with suppress(OSError), file.open("rb") as stream:
        return file.suffix.lower() == ".pdf" or stream.read(5) == b"%PDF-"
    return False


@contextmanager
def _reading(file: Path) -> Iterator[None]:
    try:
        yield
    except (pypdfium2.PdfiumError, pikepdf.PdfError, pikepdf.PasswordError, OSError) as error:
        raise InputError(f"{file}: cannot read the PDF: {error}") from None


def page_count(file: Path) -> int:
    with _reading(file), pypdfium2.PdfDocument(file) as pdf:
        return len(pdf)


@lru_cache(1)  # opening takes time in proportion to the pages
def _structure(file: Path, state: str, process: int) -> tuple[pikepdf.Pdf, list[pikepdf.Page]]:
    pdf = pikepdf.open(file)
    return pdf, list(pdf.pages)


def render_page(file: Path, number: int) -> Image.Image:
    """Without the comments and form fields that readers of the PDF have added."""
    with _reading(file), pypdfium2.PdfDocument(file) as pdf:
        page, content = pdf[number], _Content()
        width, height = page.get_size()
        with suppress(pikepdf.PdfError, LookupError, TypeError, ValueError):  # the renderer forgives more
            source = _structure(file, state_of([file]), os.getpid())[1][number]
            content.read(source, source.obj.get("/Resources", {}), 1)
        scale = content.scale(width, height) * (1 - 1e-6)  # the renderer rounds sizes up
        check_size(round(width * scale), round(height * scale), f"{file}, page {number + 1}")
        return page.render(scale=scale, draw_annots=False, may_draw_forms=False).to_pil()


class _Content:
    """The images of a page, and whether anything else is drawn on it."""

    def __init__(self) -> None:
        self._images: list[tuple[float, float]] = []  # pixels for each point, and area in square points
        self._has_text, self._paths = False, 0
        self._forms: Counter[tuple[int, int]] = Counter()

    def read(self, content: Any, resources: Any, zoom: float, depth: int = 0) -> None:
        """`zoom` is the factor by which the transformation enlarges areas."""
        saved, mode = [], 0
        for operands, operator in pikepdf.parse_content_stream(content, _OPERATORS):  # type: ignore[misc]
            name = str(operator)
            if name == "q":
                saved.append((zoom, mode))
            elif name == "Q" and saved:
                zoom, mode = saved.pop()
            elif name == "cm":
                zoom *= _area_factor(operands)
            elif name == "Tr":
                mode = int(operands[0])
            elif name == "Do":
                self._draw(resources["/XObject"][operands[0]], resources, zoom, depth)
            elif name == "INLINE IMAGE":
                self._add_image(operands[0].width * operands[0].height, zoom)
            self._has_text |= name in _TEXT and mode != _INVISIBLE
            self._paths += name in _PATHS

    def _draw(self, item: Any, resources: Any, zoom: float, depth: int) -> None:
        if item.get("/Subtype") == "/Image":
            # In a layered scan, only the mask has the full resolution.
            layers = (own for own in (item, item.get("/SMask"), item.get("/Mask")) if isinstance(own, pikepdf.Stream))
            self._add_image(max(int(own.Width) * int(own.Height) for own in layers), zoom)
        elif depth < _DEEPEST_FORM and self._forms[item.objgen] < 2:  # forms that repeat each other would never end
            self._forms[item.objgen] += 1
            self.read(
                item,
                item.get("/Resources", resources),
                zoom * _area_factor(item.get("/Matrix", (1, 0, 0, 1))),
                depth + 1,
            )

    def _add_image(self, pixels: int, area: float) -> None:
        if area:
            self._images.append(((pixels / area) ** 0.5, area))

    def scale(self, width: float, height: float) -> float:
        """Pixels for each point: the finest resolution in which a good part of the page is given."""
        covered = 0.0
        for resolution, area in sorted(self._images, reverse=True):
            covered += area
            if covered > _LEAST_COVER * width * height:
                is_set = self._has_text or self._paths > 1  # a single path is the page's background
                return max(resolution, min(_DPI / 72, _LEAST_SIDE / max(width, height))) if is_set else resolution
        return _DPI / 72


def _area_factor(matrix: Any) -> float:
    a, b, c, d = (float(matrix[k]) for k in range(4))
    return abs(a * d - b * c)
