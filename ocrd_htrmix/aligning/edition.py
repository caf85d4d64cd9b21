"""Reads a transcription from plain text or TEI."""

import re
from pathlib import Path

from lxml import etree

from ocrd_htrcore.page.xml import Element
from ocrd_htrcore.runtime.errors import InputError
from ocrd_htrcore.runtime.files import read_text
from ocrd_htrcore.text.normalization import clean

MAX_BYTES = 2**26
GAP = "\ufffd"  # stands for what the editor left out or could not read
_TEI_SUFFIXES = ".xml", ".tei"
_NOT_ON_THE_PAGE = {"teiHeader", "facsimile", "standOff", "supplied", "rdg", "figDesc", "desc", "index", "certainty"}
_AS_WRITTEN = "abbr", "orig", "sic"  # of the readings in a `choice`
_BREAKS = {"lb", "pb", "cb"}
_BLOCKS = {"p", "ab", "l", "head", "fw", "item", "cell", "div", "opener", "closer", "dateline", "salute", "signed"}


def read_edition(file: Path) -> str:
    """In NFC, with single spaces, and with a newline where the file ends a line."""
    if file.is_file() and file.stat().st_size > MAX_BYTES:
        raise InputError(f"{file}: is larger than the limit of {MAX_BYTES >> 20} MiB")
    text = _from_tei(file) if file.suffix.lower() in _TEI_SUFFIXES else read_text(file)
    lines = (clean(re.sub(r"[\x00-\x08\x0e-\x1b\ufffe\uffff]", "", line)) for line in text.splitlines())
    if not (text := "\n".join(filter(None, lines))):
        raise InputError(f"{file}: holds no text")
    return text


def _from_tei(file: Path) -> str:
    """Notes come after the text, so that none interrupts a line and those of the margins can still be placed."""
    try:
        parser = etree.XMLParser(resolve_entities="internal", remove_comments=True, remove_pis=True)
        root = etree.fromstring(file.read_bytes(), parser)
    except (OSError, etree.XMLSyntaxError) as error:
        raise InputError(f"{file}: cannot read it as TEI: {error}") from None
    if not _name(root).lower().startswith("tei"):
        raise InputError(f"{file}: is no TEI, its root is {_name(root)}")
    notes: list[str] = []
    return "\n".join([_written(root, notes), *notes])


def _name(element: Element) -> str:
    return etree.QName(element).localname


def _written(element: Element, notes: list[str]) -> str:
    """What the scribe wrote of an element's content, as far as the edition tells."""
    name = _name(element)
    if name in _NOT_ON_THE_PAGE:
        return ""
    if name in _BREAKS or name == "gap":
        return GAP if name == "gap" else "\n"
    if name == "choice" and len(element):
        return _written(next((own for own in element if _name(own) in _AS_WRITTEN), element[0]), notes)
    text = re.sub(r"\s+", " ", element.text or "")
    text += "".join(_written(child, notes) + re.sub(r"\s+", " ", child.tail or "") for child in element)
    if name == "note":
        notes.append(text)
        return ""
    return f"\n{text}\n" if name in _BLOCKS else text
