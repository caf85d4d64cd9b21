"""The parts of a METS that describe the book: its catalogue record, its rights and its table of contents."""

from copy import deepcopy

from lxml import etree
from ocrd_models import OcrdMets

from ocrd_htrcore.page.xml import Element
from ocrd_htrcore.runtime.digests import digest_of
from ocrd_htrcore.workspace.mets import tree_of

_SECTIONS = {name: k for k, name in enumerate(("metsHdr", "dmdSec", "amdSec", "fileSec", "structMap", "structLink"))}


def description_digest(mets: OcrdMets) -> str:
    return digest_of([etree.tostring(part) for part in _parts_of(mets)])


def replace_description(mets: OcrdMets, given: OcrdMets) -> None:
    root, old = tree_of(mets), _parts_of(mets)
    parts = [part for part in root.iterchildren(etree.Element) if part not in old]
    parts += map(deepcopy, _parts_of(given))
    root[:] = sorted(parts, key=lambda part: _SECTIONS.get(etree.QName(part).localname, len(_SECTIONS)))


def _parts_of(mets: OcrdMets) -> list[Element]:
    parts = tree_of(mets).iterchildren("{*}dmdSec", "{*}amdSec", "{*}structMap", "{*}structLink")
    return [part for part in parts if part.get("TYPE") != "PHYSICAL"]
