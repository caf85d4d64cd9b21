"""`htrmix align`: reads a book's lines, and writes those that a transcription surely gives as ground truth."""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from ocrd_models import OcrdMets
from ocrd_models.ocrd_page import TextEquivType
from ocrd_utils import MIMETYPE_PAGE, make_xml_id

from ocrd_htrcore.groundtruth.annotations import Annotation, annotation_of, pages_in
from ocrd_htrcore.groundtruth.cutting import running_text
from ocrd_htrcore.groundtruth.finding import Entry, manuscripts_in
from ocrd_htrcore.groundtruth.sources import Source
from ocrd_htrcore.page.checked import is_checked, mark_unchecked
from ocrd_htrcore.page.documents import read_head, write_page
from ocrd_htrcore.page.elements import set_custom, text_regions_in
from ocrd_htrcore.page.metadata import add_item, steps_in
from ocrd_htrcore.page.textlevels import rebuild_region, region_text
from ocrd_htrcore.runtime.errors import InputError
from ocrd_htrcore.runtime.files import copy_atomically
from ocrd_htrcore.workspace.corrections import CORRECTIONS_GROUP, RESULT_GROUP
from ocrd_htrcore.workspace.locking import editing_mets
from ocrd_htrcore.workspace.mets import files_by_page, list_file, mets_in, page_divs, page_path, read_mets
from ocrd_htrcore.workspace.results import finish_result
from ocrd_htrcore.workspace.stamps import Stamp

from ..adapting.pages import read_pages
from ..engines.interface import Engine
from .edition import read_edition
from .placing import place_lines

_log = logging.getLogger(__name__)
_STEP = "htrmix align"


@dataclass(frozen=True)
class Placement:
    """How much of a book got its text."""

    lines: int
    placed: int
    checked: int  # lines that keep a person's text
    pages: int  # that were written
    share_of_text: float


def align(edition: Path, source: Source, engine: Engine, page_ids: Sequence[str], target: str | Path) -> Placement:
    """`target` is a group of the source's workspace, or a folder."""
    transcription = read_edition(edition)
    with manuscripts_in(source, (".xml",), whole_book=True) as manuscripts:
        entries = _chosen([entry for own in manuscripts.values() for entry in own], page_ids, source)
        pages = read_pages(
            entries,
            engine,
            lambda _, line: running_text(line),
            lambda line, reading: (line.id, is_checked(line), reading.text),
        )
        lines = [(entry, *line) for entry, own in pages for line in own]
        if not lines:
            raise InputError(f"{source.path}: has no lines to lay the text on; 'marginalia run' finds them")
        texts, placed = place_lines([reading for *_, reading in lines], transcription), dict[Entry, dict[str, str]]()
        if not any(texts):
            raise InputError(f"{edition}: none of its text is in {source.path}; is it that of another book?")
        for (entry, name, is_kept, _), text in zip(lines, texts, strict=True):
            if text and not is_kept:
                placed.setdefault(entry, {})[name] = text
        if isinstance(target, Path):
            _write_folder(placed, target)
        else:
            _write_group(placed, source, target)
    share = sum(len(text) + 1 for text in texts if text) / (len(transcription) + 1)
    return Placement(
        len(lines), sum(map(len, placed.values())), sum(line[2] for line in lines), len(placed), min(1, share)
    )


def _chosen(entries: list[Entry], page_ids: Sequence[str], source: Source) -> list[Entry]:
    if unknown := set(page_ids) - {entry.page_id for entry in entries}:
        raise InputError(f"{source.path}: has no page {min(unknown)}")
    return [entry for entry in entries if not page_ids or entry.page_id in page_ids]


def _transcribed(entry: Entry, texts: Mapping[str, str]) -> Annotation:
    """The page with the placed lines as given text. Of its other lines, only checked ones count as ground truth."""
    annotation = annotation_of(pages_in(entry)[0], entry)
    mark_unchecked(annotation.page)
    for region, _ in text_regions_in(annotation.page):
        before, placed = region_text(region), [line for line in region.TextLine if line.id in texts]
        for line in placed:
            line.TextEquiv, line.Word = [TextEquivType(Unicode=texts[line.id])], []
            set_custom(line, "htrmix", {})
        if placed:
            rebuild_region(region, before, overwrite=False)
    add_item(annotation.document, "processingStep", "recognition/post-correction", _STEP, {})
    return annotation


def _write_folder(placed: Mapping[Entry, Mapping[str, str]], folder: Path) -> None:
    for number, (entry, texts) in enumerate(placed.items(), 1):
        annotation, file = _transcribed(entry, texts), folder / f"{number:04}-{entry.file.stem}.xml"
        copy_atomically(annotation.image, image := file.with_suffix(annotation.image.suffix))
        annotation.page.imageFilename = image.name
        write_page(annotation.document, file)


def _write_group(placed: Mapping[Entry, Mapping[str, str]], source: Source, group: str) -> None:
    """Lines that people have changed in an earlier result stay."""
    mets_file = mets_in(source.path) or source.path
    for entry, texts in placed.items():
        annotation = _transcribed(entry, texts)
        finish_result(annotation.document, mets_file.parent / page_path(group, entry.page_id), Stamp(), (), _log)
    with editing_mets(mets_file) as mets:
        for entry in placed:
            list_file(mets, group, (file := page_path(group, entry.page_id)).stem, entry.page_id, MIMETYPE_PAGE, file)


def check_group(source: Source, group: str) -> None:
    """Refuse, before any reading, a group whose files `align` did not write."""
    file = mets_in(source.path) or source.path
    mets = read_mets(file)
    heads = (
        read_head(own.path)
        for listed in files_by_page(mets, file.parent).values()
        for own in listed
        if own.group == group
    )
    is_foreign = any(head is None or _STEP not in [step.get("value") for step in steps_in(head)] for head in heads)
    if is_foreign or group in (source.group, CORRECTIONS_GROUP, RESULT_GROUP) or make_xml_id(group) != group:
        raise InputError(f"-O {group}: needs a valid name of a new group, or one that 'htrmix align' wrote")
    if set(OcrdMets(content=file.read_bytes()).physical_pages) != set(page_divs(mets)):
        raise InputError(f"{file}: is not in OCR-D's form, so no group can be added; write a folder with -o")
