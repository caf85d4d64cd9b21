"""The invisible text of a PDF. Its font has one blank glyph, so it holds any character, however rare."""

import io
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import pikepdf
from fontTools.fontBuilder import FontBuilder
from fontTools.pens.ttGlyphPen import TTGlyphPen
from pikepdf import Dictionary, Name

from ocrd_htrcore.geometry.outlines import upright, upright_box
from ocrd_htrcore.runtime.errors import InputError

from ..layout.content import Line, Page
from .words import angle_of, lines_of, words_of

_FONT = "HiddenText"
_EM, _ADVANCE, _ASCENT, _DESCENT = 1000, 500, 800, 200  # in the font's units
_MOST_RISE = 0.5  # of a line's height; up to that it is laid level, since poppler tears a rising line apart
_WORD_GAP = 0.15  # of a line's height; readers tell words apart by the gaps, and our outlines may touch
_MOST_CODES = 0xFFFF
_CODES_IN_A_BLOCK = 100  # of a CMap, at most


@dataclass(frozen=True)
class PlacedWord:
    """A word, and the matrix that lays a square of one em for each of its characters on the scan's pixels."""

    text: str
    matrix: tuple[float, ...]
    has_space: bool  # after it


def placed_words(page: Page) -> list[PlacedWord]:
    """In reading order. As in PDF, y points up."""
    return [
        word
        for region in page.regions
        for line in lines_of(region)
        for word in _placed(line, angle_of(line, region), page.height)
    ]


def _placed(line: Line, angle: float, page_height: int) -> list[PlacedWord]:
    words, nearest = words_of(line, angle), 90 * round(angle / 90)
    boxes = np.array([upright_box(word.outline, angle) for word in words])
    height = max(float(np.median(boxes[:, 3] - boxes[:, 1])), 1)
    if np.ptp(boxes[:, ::2]) * abs(np.sin(np.radians(angle - nearest))) < _MOST_RISE * height:
        angle, boxes = nearest, np.array([upright_box(word.outline, nearest) for word in words])
    middles = boxes[:, 1::2].mean(1)  # on a curved line, a word keeps to its ink
    most = _MOST_RISE / 2 * height
    middles += np.clip((middles.min() + middles.max()) / 2 - middles, -most, most)
    ends = np.minimum(boxes[:, 2], np.append(boxes[1:, 0] - _WORD_GAP * height, np.inf))
    widths = np.maximum(np.maximum(ends - boxes[:, 0], 0.7 * (boxes[:, 2] - boxes[:, 0])), 1)
    placed = []
    for word, left, middle, width in zip(words, boxes[:, 0], middles, widths, strict=True):
        baseline = middle + height * (_ASCENT / _EM - 0.5)
        axes = [(width / len(word.text) * _EM / _ADVANCE, 0), (0, -height), (left, baseline)]
        matrix = upright(np.array(axes), -angle) * (1, -1) + [(0, 0), (0, 0), (0, page_height)]
        placed.append(PlacedWord(word.text, tuple(matrix.ravel().round(3).tolist()), word is not words[-1]))
    return placed


class HiddenFont:
    """Gives each character a code as it comes up."""

    def __init__(self) -> None:
        self._codes = {" ": 1}

    def content(self, words: Iterable[PlacedWord]) -> str:
        """PDF operators, for a page that has the font as `/F`."""
        parts = ["BT 3 Tr /F 1 Tf"]
        for word in words:
            parts.append(f"{' '.join(f'{value:.3f}' for value in word.matrix)} Tm <{self._encoded(word.text)}> Tj")
            parts += [f"20 Tz <{self._encoded(' ')}> Tj 100 Tz"] if word.has_space else []
        return "\n".join([*parts, "ET"])

    def _encoded(self, text: str) -> str:
        codes = [self._codes.setdefault(character, len(self._codes) + 1) for character in text]
        if len(self._codes) > _MOST_CODES:
            raise InputError(f"the text has more than the limit of {_MOST_CODES:,} different characters for a PDF")
        return "".join(f"{code:04X}" for code in codes)

    def entries(self, pdf: pikepdf.Pdf) -> Dictionary:
        """Of the font's dictionary, once all text is written."""
        program = _font_program()
        descriptor = Dictionary(
            Type=Name.FontDescriptor,
            FontName=Name(f"/{_FONT}"),
            FontFile2=pdf.make_stream(program, Length1=len(program)),
            FontBBox=[0, -_DESCENT, _ADVANCE, _ASCENT],
            Ascent=_ASCENT,
            Descent=-_DESCENT,
            CapHeight=_ASCENT,
            ItalicAngle=0,
            StemV=80,
            Flags=5,  # of fixed pitch, and symbolic
        )
        glyphs = Dictionary(
            Type=Name.Font,
            Subtype=Name.CIDFontType2,
            BaseFont=Name(f"/{_FONT}"),
            CIDSystemInfo=Dictionary(Registry="Adobe", Ordering="Identity", Supplement=0),
            CIDToGIDMap=pdf.make_stream(b"\0\1" * (len(self._codes) + 1)),
            FontDescriptor=pdf.make_indirect(descriptor),
            DW=_ADVANCE,
        )
        return Dictionary(
            Type=Name.Font,
            Subtype=Name.Type0,
            BaseFont=Name(f"/{_FONT}"),
            Encoding=Name("/Identity-H"),
            DescendantFonts=[pdf.make_indirect(glyphs)],
            ToUnicode=pdf.make_stream(self._to_unicode().encode()),
        )

    def _to_unicode(self) -> str:
        pairs = [f"<{code:04X}> <{own.encode('utf-16-be').hex().upper()}>" for own, code in self._codes.items()]
        blocks = (pairs[k : k + _CODES_IN_A_BLOCK] for k in range(0, len(pairs), _CODES_IN_A_BLOCK))
        return "\n".join(
            [
                "/CIDInit /ProcSet findresource begin 12 dict begin begincmap",
                "/CIDSystemInfo << /Registry (Adobe) /Ordering (UCS) /Supplement 0 >> def",
                "/CMapName /Adobe-Identity-UCS def /CMapType 2 def",
                "1 begincodespacerange <0000> <FFFF> endcodespacerange",
                *(line for block in blocks for line in (f"{len(block)} beginbfchar", *block, "endbfchar")),
                "endcmap CMapName currentdict /CMap defineresource pop end end",
            ]
        )


def _font_program() -> bytes:
    """Some readers mark a hit by its glyphs' extent. So the glyph spans its cell, with a stroke that has no width."""
    pen, builder, names = TTGlyphPen(None), FontBuilder(_EM), [".notdef", "blank"]
    pen.moveTo((0, -_DESCENT))
    pen.lineTo((_ADVANCE, _ASCENT))
    pen.closePath()
    builder.setupGlyphOrder(names)
    builder.setupCharacterMap({})
    builder.setupGlyf(dict.fromkeys(names, pen.glyph()))
    builder.setupHorizontalMetrics(dict.fromkeys(names, (_ADVANCE, 0)))
    builder.setupHorizontalHeader(ascent=_ASCENT, descent=-_DESCENT)
    builder.setupNameTable({"familyName": _FONT, "styleName": "Regular", "psName": _FONT})
    builder.setupPost()
    builder.save(stream := io.BytesIO())
    return stream.getvalue()
