"""Packs lines that have no transcription of ours. In its place each carries a hint, from which readers.py labels it.

usage: untranscribed.py SOURCES CORPUS CACHE RESULTS SHARDS

RESULTS keeps what `marginalia run` finds on the pages that come without lines.
"""

import subprocess
import sys
from dataclasses import replace
from pathlib import Path

from corpus import HERE, link
from lxml import etree
from pack import FORM, graphemic, lines_of
from texts import EDITORIAL, NORMALIZE

from ocrd_htrcore.groundtruth.lines import import_lines
from ocrd_htrcore.groundtruth.samples import Sample
from ocrd_htrcore.groundtruth.shards import write_shards
from ocrd_htrcore.groundtruth.sources import Source
from ocrd_htrcore.imaging.lineformat import BY_HAND

DIARY, PLATES = "mgoermar/selbstzeugnisse-hab", "MarkusNeusinger/kurrentschrift/data/sources/suetterlin-leitfaden-1926"
MOST_LINES = 12_000


def diary_pages(folder: Path) -> dict[Path, str]:
    """The edition of Duke August's diary marks the pages, but not the lines."""
    text = ""
    for file in sorted(folder.glob("resources/daten/edition/diarium/1???.xml")):
        root = etree.parse(file, etree.XMLParser(remove_comments=True, remove_pis=True)).getroot()
        etree.strip_elements(root, *(f"{{*}}{tag}" for tag in EDITORIAL), with_tail=False)
        for page_break in root.iter("{*}pb"):
            page_break.text = f"\ue000{Path(page_break.get('facs', '')).name} "
        for block in root.iter("{*}p", "{*}head"):
            block.tail = " "
        text += "".join(root.itertext())
    pages = (page.split(" ", 1) for page in text.split("\ue000")[1:])
    return {folder / "public/edition/images" / name: NORMALIZE(words) for name, words in pages if name}


def plate_pages(folder: Path) -> dict[Path, str]:
    plates = (plate.split("\n", 1) for plate in (HERE / "plates.txt").read_text(encoding="utf-8").split("\n\n")[1:])
    return {folder / f"{name}.jpg": lines.strip() for name, lines in plates}


def found_lines(pages: dict[Path, str], results: Path) -> list[Sample]:
    """Each with the text of its whole page."""
    for image in pages:
        link(image, results / "scans" / image.name)
    subprocess.run(["marginalia", "run", results / "scans", "-o", results / "workspace"], check=True)
    texts = {image.stem: text for image, text in pages.items()}
    names = sorted(scan.stem for scan in (results / "scans").iterdir())  # the workspace numbers them in this order
    lines = import_lines([Source(results / "workspace", "OCR-D-OCR")], NORMALIZE, True, form=FORM).samples
    named = ((line, names[int(Path(line.page).stem.rpartition("_")[2]) - 1]) for line in lines)
    return [replace(line, manuscript=name, text=texts[name]) for line, name in named if name in texts]


def main(sources: Path, corpus: Path, cache: Path, results: Path, shards: Path) -> None:
    plates = plate_pages(sources / PLATES)
    lines, names = found_lines(diary_pages(sources / DIARY) | plates, results), {image.stem for image in plates}
    groups = {
        "plates": [line for line in lines if line.manuscript in names],
        "kurrent": [replace(line, manuscript="diary") for line in lines if line.manuscript not in names],
        # These have their abbreviations expanded.
        "bastarda": [replace(x, text=graphemic(x.text)) for x in lines_of(corpus, cache, "untranscribed-bastarda")],
        # These have another model's readings.
        "cursive": [line for line in lines_of(corpus, cache, "untranscribed-cursive") if len(line.text) > 12],
    }
    for name, group in groups.items():
        write_shards(group[:: -(-len(group) // MOST_LINES)], BY_HAND, shards / f"untranscribed-{name}")


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
