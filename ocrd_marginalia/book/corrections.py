"""`marginalia correct`: takes the report's corrections back into the workspace as ground truth."""

import json
import logging
from collections import defaultdict
from pathlib import Path

from ocrd_models.ocrd_page import PcGtsType, TextEquivType
from ocrd_utils import MIMETYPE_PAGE, make_xml_id

from ocrd_htrcore.page.documents import page_path, read_document, write_page
from ocrd_htrcore.page.elements import outline_of, points_text, set_custom, text_regions_in
from ocrd_htrcore.page.textlevels import rebuild_region, region_text
from ocrd_htrcore.runtime.errors import InputError
from ocrd_htrcore.runtime.files import read_text, write_atomically
from ocrd_htrcore.text.normalization import clean

from .collection import Collection, page_files

Corrections = dict[tuple[str, str], str]  # of one page: the text for each line id and outline
_log = logging.getLogger(__name__)


def take_corrections(file: Path, collection: Collection, group: str) -> int:
    """Write each corrected page to `group`, over its earlier corrections. If a line does not match, write none."""
    if group == collection.group or make_xml_id(group) != group:
        raise InputError(f"-O {group}: needs a valid group name other than that of the input")
    by_page, folder = _read(file), collection.file.parent
    earlier, documents = page_files(collection.mets, folder, group), {}
    for page, corrections in by_page.items():
        if page not in collection.pages:
            raise InputError(f"{file}: page {page} is not in group {collection.group} of {collection.file}")
        source = earlier.get(page, collection.pages[page])
        documents[page] = read_document(source, _log)
        if missing := _apply(documents[page], corrections):
            raise InputError(f"{file}: line {missing[0]} is not in {source}, or has changed since the report was made")
    for page, document in documents.items():
        name = page_path(group, make_xml_id(f"{group}_{page}"))
        write_page(document, earlier.get(page, folder / name))
        if page not in earlier:
            collection.mets.add_file(group, ID=name.stem, pageId=page, mimetype=MIMETYPE_PAGE, local_filename=str(name))
    write_atomically(collection.file, collection.mets.to_xml(xmllint=True))
    return sum(map(len, by_page.values()))


def _read(file: Path) -> dict[str, Corrections]:
    by_page: dict[str, Corrections] = defaultdict(dict)
    try:
        for entry in json.loads(read_text(file))["corrections"]:
            text = clean(entry["text"])
            if any(
                character < " " or "\ud800" <= character <= "\udfff" or character in "\ufffe\uffff"
                for character in text
            ):
                raise InputError(f"{file}: the text of line {entry['line']} has a character that XML forbids")
            by_page[entry["page"]][entry["line"], entry["outline"]] = text
    except (ValueError, KeyError, TypeError, RecursionError) as error:
        raise InputError(
            f"{file}: not a file of corrections from the report: {type(error).__name__}: {error}"
        ) from None
    if not by_page:
        raise InputError(f"{file}: holds no correction")
    return by_page


def _apply(document: PcGtsType, corrections: Corrections) -> list[str]:
    """Returns the ids of the lines that were not found."""
    open_lines = dict(corrections)
    for region, _ in text_regions_in(document.get_Page()):
        before, count = region_text(region), len(open_lines)
        for line in region.TextLine:
            if (text := open_lines.pop((line.id, points_text(outline_of(line).astype(int))), None)) is not None:
                line.TextEquiv, line.Word = [TextEquivType(index=0, Unicode=text)], []
                set_custom(line, "htrmix", {})
        if len(open_lines) < count:
            rebuild_region(region, before, overwrite=False)
    return [line for line, _ in open_lines]
