"""A searchable PDF: the scans, with the book's text hidden on its ink."""

import io
import zlib
from dataclasses import dataclass
from typing import Any, BinaryIO

import pikepdf
from pikepdf import Dictionary, Name
from PIL import Image

from ocrd_htrcore.page.documents import CREATOR
from ocrd_htrcore.workspace.mods import Description

from ..book.book import Book
from ..layout.content import Page
from .hiddentext import HiddenFont, PlacedWord, placed_words
from .images import as_bitonal, as_jpeg

_POINTS_FOR_A_PIXEL = 72 / 300  # a scan's own DPI is too often wrong to go by
_LONGEST_SIDE = 14_400  # points; Acrobat shows no larger page


@dataclass(frozen=True)
class Sheet:
    """What the PDF has of a page, in a form that can leave a worker."""

    name: str
    size: tuple[int, int]
    angle: float
    image: bytes
    image_size: tuple[int, int]
    mode: str  # Pillow's; the image is a JPEG unless it is "1"
    words: list[PlacedWord]
    has_handwritten_notes: bool


def sheet_of(book: Book, page: Page) -> Sheet:
    if image := as_bitonal(book, page):
        data = zlib.compress(image.tobytes())
    else:
        image = Image.open(io.BytesIO(data := as_jpeg(book, page)))
    has_notes = any(note.kind == "handwritten" for note in page.notes)
    size = page.width, page.height
    return Sheet(page.name, size, page.angle, data, image.size, image.mode, placed_words(page), has_notes)


def write_pdf(book: Description, sheets: list[Sheet], stream: BinaryIO) -> None:
    """It empties `sheets` as it goes, so that no image is held twice."""
    with pikepdf.new() as pdf:
        font, entry, labels = HiddenFont(), pdf.make_indirect(Dictionary()), list[Any]()
        annotated = pikepdf.OutlineItem("Handwritten notes")
        for number in range(len(sheets)):
            _add_page(pdf, sheet := sheets.pop(0), font, entry)
            labels += [number, Dictionary(P=sheet.name)]
            if sheet.has_handwritten_notes:
                annotated.children.append(pikepdf.OutlineItem(sheet.name, number))
        for name, value in font.entries(pdf).items():
            entry[name] = value
        pdf.Root.PageLabels = Dictionary(Nums=labels)
        pdf.docinfo = pdf.make_indirect(Dictionary(Title=book.title, Author="; ".join(book.authors), Creator=CREATOR))
        with pdf.open_outline() as bookmarks:
            bookmarks.root.extend([annotated] if annotated.children else [])
        pdf.save(stream, min_version="1.5")


def _add_page(pdf: pikepdf.Pdf, sheet: Sheet, font: HiddenFont, font_entry: pikepdf.Object) -> None:
    (width, height), scale = sheet.size, min(_POINTS_FOR_A_PIXEL, _LONGEST_SIDE / max(sheet.size))
    image = pdf.make_stream(
        sheet.image,
        Type=Name.XObject,
        Subtype=Name.Image,
        Width=sheet.image_size[0],
        Height=sheet.image_size[1],
        ColorSpace=Name.DeviceRGB if sheet.mode == "RGB" else Name.DeviceGray,
        BitsPerComponent=1 if sheet.mode == "1" else 8,
        Filter=Name.FlateDecode if sheet.mode == "1" else Name.DCTDecode,
    )
    content = (
        f"{scale:.6f} 0 0 {scale:.6f} 0 0 cm q {width} 0 0 {height} 0 0 cm /Scan Do Q\n{font.content(sheet.words)}"
    )
    page = Dictionary(
        Type=Name.Page,
        MediaBox=[0, 0, width * scale, height * scale],
        Rotate=90 * (round(sheet.angle / 90) % 4),
        Resources=Dictionary(XObject=Dictionary(Scan=image), Font=Dictionary(F=font_entry)),
        Contents=pdf.make_stream(content.encode()),
    )
    pdf.pages.append(pikepdf.Page(page))
