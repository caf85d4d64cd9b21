"""Lay out the pages and lines from which the pen map and the second look learn.

usage: notes_corpus.py SOURCES CORPUS

CORPUS gets {training,validation}/{prints,manuscripts}/<book>/ as PAGE with shrunk scans, and lines/ and type/.
notes-labels.tsv holds what the sources do not say about these pages. It is model-labelled.
"""

import random
import sys
import zlib
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from corpus import HERE, MAX_IMAGE_BYTES, annotations, clone, line_texts, link, table
from lxml import etree
from PIL import Image, ImageDraw, ImageFont

from ocrd_htrcore.arrays import Points
from ocrd_htrcore.geometry.boxes import bounds, box_iou, box_outline
from ocrd_htrcore.groundtruth.annotations import UnusablePage, annotation_of
from ocrd_htrcore.groundtruth.finding import Entry
from ocrd_htrcore.imaging.pixels import rescale
from ocrd_htrcore.imaging.scan import Scan
from ocrd_htrcore.page.documents import parse_page
from ocrd_marginalia.layout.content import Line, Region
from ocrd_marginalia.training.pages import zones_of

NAMESPACE = "http://schema.primaresearch.org/PAGE/gts/pagecontent/2019-07-15"
PIXELS = 1_500_000
# More pages of one book teach little that is new, but rare false alarms need many to show.
# Manuscript pages without a labelled note often have unlabelled ones, which would mislead the calibration.
PLAIN_PAGES = {"training/prints": 8, "validation/prints": 24, "training/manuscripts": 1, "validation/manuscripts": 0}
PAGES_WITH_NOTES = 14
PAGES_FOR_LINES = 30
VALIDATION_SHARE = 6  # one book in so many
MORE_HANDS = (
    "nauman-riaz/DHSD",
    "PSL-Chartes-HTR-Students/HN2021-ChateauChavigny",
    "PSL-Chartes-HTR-Students/HN2021-Memorials_Jane_Lathrop_Stanford",
)
LABELS = {
    "note": ("marginalia", "handwritten-cursive"),
    "printed": ("marginalia", "printed"),
    "mark": ("handwritten-annotation", ""),
    "unsure": ("unknown", ""),
    "nothing": ("noise", ""),
}
FONTS = [
    *(f"Liberation{face}.ttf" for face in ("Serif-Regular", "Serif-Italic", "Serif-Bold", "Serif-BoldItalic")),
    *(f"Liberation{face}.ttf" for face in ("Sans-Regular", "Sans-Italic", "Sans-Bold", "Mono-Regular")),
    *(f"/usr/share/texmf/fonts/opentype/public/lm/lm{face}.otf" for face in ("roman10-regular", "roman10-italic")),
    *("OldStandard-Regular.ttf", "OldStandard-Italic.ttf", "DejaVuSans.ttf", "DejaVuSerif-Italic.ttf"),
    *("EBGaramond08-Italic.otf", "EBGaramond12-Italic.otf", "EBGaramond12-Regular.otf", "Cardo104s.ttf"),
    *("JunicodeTwoBeta-Italic.otf", "Cardoi99.ttf"),
]
WATERMARKS = "Digitized by Google", "Original from UNIVERSITY LIBRARY", "Source gallica.bnf.fr", "© Staatsbibliothek"
TERMS = [*"xyzabnkfαβγλπσ", "f(x)", "dx", "2n", "x²", "(a+b)", "sin θ", "½", "[1]", "p. 12", "§ 4", "cap. 3.", "v. 17"]


def books() -> Iterator[tuple[str, Path, str]]:
    """Each book's name, its folder below the sources, and its group."""
    for row in table(HERE / "notes-books.tsv"):
        name = f"{Path(row['repository']).name}--{row['folder'].removeprefix('data/').replace('/', '-')}"
        yield name, Path(row["repository"], row["folder"]), row["group"]


@dataclass(frozen=True)
class Layout:
    file: Path
    size: tuple[int, int]
    zones: list[Region]

    @property
    def lines(self) -> list[Line]:
        return [line for zone in self.zones for line in zone.lines]


def pages_in(folder: Path) -> Iterator[tuple[str, Layout, Path]]:
    for stem, file in annotations(folder).items():
        with suppress(UnusablePage):
            own = annotation_of(page, Entry(file)) if (page := parse_page(file)) else None
            if own and (zones := zones_of(own)) and own.image.stat().st_size < MAX_IMAGE_BYTES:
                yield stem, Layout(file, (own.page.imageWidth, own.page.imageHeight), zones), own.image


def spaced(items: list, most: int) -> list:
    return [items[k] for k in np.unique(np.linspace(0, len(items) - 1, most).round().astype(int))] if items else []


def write_book(folder: Path, target: Path, labels: list[dict[str, str]]) -> None:
    def is_special(zone: Region) -> bool:
        return zone.is_note or zone.type.lower().startswith(("title", "handwritten", "stamp"))

    pages = list(pages_in(folder))
    special = [page for page in pages if any(map(is_special, page[1].zones))]
    plain = [page for page in pages if not any(map(is_special, page[1].zones))]
    most = PLAIN_PAGES["/".join(target.parts[-3:-1])]
    special = special if most else [page for page in special if any(zone.is_note for zone in page[1].zones)]
    for stem, layout, image in spaced(special, PAGES_WITH_NOTES) + spaced(plain, most):
        own = [row for row in labels if row["page"] == stem]
        if any(row["label"] == "skip" for row in own):
            (target / f"{stem}.xml").unlink(missing_ok=True)
        else:
            write_page(layout, image, target / f"{stem}.xml", own)


def write_page(layout: Layout, image: Path, file: Path, labels: list[dict[str, str]]) -> None:
    width = layout.size[0]
    if not (scan := file.with_suffix(".webp")).exists():
        pixels = Scan.read(image, longest=1700).colour
        pixels = rescale(pixels, min(1, np.sqrt(PIXELS / pixels.shape[0] / pixels.shape[1])))
        file.parent.mkdir(parents=True, exist_ok=True)
        Image.fromarray(pixels).save(scan, quality=65, method=1)
    with Image.open(scan) as shrunk:
        size, scale = shrunk.size, shrunk.width / width
    zones = [
        part for zone in layout.zones if zone.outline is not None and len(zone.outline) > 2 for part in sorted_out(zone)
    ]
    for row in labels:
        box = np.array(row["box"].split(), float) / scale
        zones = [zone for zone in zones if box_iou(bounds(zone.outline), box) < 0.4]
        zones.append(Region(LABELS[row["label"]][0], box_outline(*box), production=LABELS[row["label"]][1]))
    root = etree.Element("PcGts", xmlns=NAMESPACE)
    page = etree.SubElement(root, "Page", imageFilename=scan.name, imageWidth=str(size[0]), imageHeight=str(size[1]))
    usual = "printed" if file.parts[-3] == "prints" else "handwritten-cursive"
    for zone in zones:
        region = etree.SubElement(page, "TextRegion", type=zone.type, production=zone.production or usual)
        add_points(region, "Coords", zone.outline, scale)
        for line in zone.lines:
            element = etree.SubElement(region, "TextLine", custom=f"structure {{type:{line.type};}}")
            add_points(element, "Coords", line.outline, scale)
            add_points(element, "Baseline", line.baseline, scale)
    file.write_bytes(etree.tostring(root))


def sorted_out(zone: Region) -> list[Region]:
    """Typescripts tag their handwritten lines. Title pages were looked at, so they are pages like any other."""
    written = [line for line in zone.lines if "Handwritten" in line.type and line.outline is not None]
    if not written:
        return [replace(zone, type="paragraph") if zone.type.lower().startswith("title") else zone]
    if len(written) == len(zone.lines) and not zone.type.startswith("Stamp"):
        kind, production = LABELS["mark" if zone.type.startswith("Numbering") else "note"]
        return [replace(zone, type=kind, production=production)]
    kind, production = LABELS["note"]
    return [zone, *(Region(kind, line.outline, production=production) for line in written)]


def add_points(parent: etree._Element, tag: str, points: Points | None, scale: float) -> None:
    if points is not None:
        etree.SubElement(parent, tag, points=" ".join(f"{x:.0f},{y:.0f}" for x, y in points * scale))


def link_lines(folder: Path, target: Path) -> None:
    """Each page is a folder, and so a hand of its own: a note must not mix the pens of several letters."""
    for stem, layout, image in spaced(list(pages_in(folder)), PAGES_FOR_LINES):
        link(layout.file, target / stem / f"{stem}.xml")
        link(image, target / stem / f"{stem}{image.suffix}")


def link_type(folder: Path, target: Path) -> None:
    """The last page of a printed book that has lines and only type on it."""
    for stem, layout, image in reversed(list(pages_in(folder))):
        if len(layout.lines) > 10 and not any("Handwritten" in line.type for line in layout.lines):
            link(layout.file, target / f"{stem}.xml")
            link(image, target / f"{stem}{image.suffix}")
            return


def render_type(texts: list[str], target: Path, per_font: int = 40) -> None:
    """What the scanned books lack: modern faces, many italics, formulas, references and the scanners' watermarks."""
    for name in FONTS:
        font, chance, folder = ImageFont.truetype(name, 48), random.Random(name), target / Path(name).stem
        folder.mkdir(parents=True, exist_ok=True)
        for number in range(per_font):
            formula = " ".join(chance.choice(TERMS) + chance.choice([" +", " =", ",", " −", ""]) for _ in range(6))
            figures = " ".join(str(chance.randrange(10 ** chance.randint(1, 4))) + "." for _ in range(6))
            special = formula, figures, chance.choice(WATERMARKS), str(chance.randrange(1, 400))
            text = special[number % 4] if number < per_font / 2 else chance.choice(texts)
            left, top, right, bottom = font.getbbox(text)
            image = Image.new("L", (int(right - left) + 16, 72), 255)
            ImageDraw.Draw(image).text((8 - left, 50), text, font=font, fill=0, anchor="ls")
            image.save(folder / f"{number}.png")
            (folder / f"{number}.gt.txt").write_text(text, encoding="utf-8")


def repositories() -> list[dict[str, str]]:
    """All that went into the detector: its books, and the handwritten lines of the benchmark data."""
    used = {row["repository"] for row in table(HERE / "notes-books.tsv")} | set(MORE_HANDS)
    rows = {row["repository"]: row for row in table(HERE / "sources.tsv") + table(HERE / "notes-sources.tsv")}
    return [rows[name] for name in sorted(used)]


def main(sources: Path, corpus: Path) -> None:
    for row in repositories():
        if row["repository"] not in MORE_HANDS and not (sources / row["repository"]).exists():
            clone(row["repository"], row["commit"], sources / row["repository"])
    labels = table(HERE / "notes-labels.tsv")
    for name, folder, group in books():
        part = "training" if zlib.crc32(name.encode()) % VALIDATION_SHARE else "validation"
        if group == "lines":
            link_lines(sources / folder, corpus / "lines" / name)
        else:
            write_book(sources / folder, corpus / part / group / name, [row for row in labels if row["book"] == name])
        if (part, group) == ("training", "prints"):
            link_type(sources / folder, corpus / "type" / name)
    novels = sorted((sources / "FoNDUE-HTR/FONDUE-FR-PRINT-20/data").rglob("*.xml"))
    render_type([text for file in novels for text in line_texts(file) if len(text) > 25], corpus / "type")


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
