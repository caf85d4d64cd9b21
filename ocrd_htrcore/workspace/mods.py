"""What the MODS in a METS says of the book."""

from dataclasses import dataclass, field

from ..page.xml import Element

_IDENTIFIERS = "urn", "doi", "handle", "hdl", "ark", "purl", "uri", "url"  # the most lasting first
_AUTHOR_ROLES = {"aut", "author", "cre", "creator"}


@dataclass(frozen=True)
class Description:
    """A catalogue record in short. What it does not say is empty."""

    title: str = ""
    subtitle: str = ""
    authors: list[str] = field(default_factory=list)
    place: str = ""
    publisher: str = ""
    date: str = ""
    languages: list[str] = field(default_factory=list)  # as ISO 639 codes
    repository: str = ""
    shelfmark: str = ""
    rights: str = ""
    identifiers: dict[str, str] = field(default_factory=dict)  # by type

    @property
    def identifier(self) -> str:
        lasting = (self.identifiers[kind] for kind in _IDENTIFIERS if kind in self.identifiers)
        return next(lasting, None) or next(iter(self.identifiers.values()), "")


def description_in(mets: Element) -> Description:
    """Of the volume: a METS also has records for its chapters, and for the work that it is a part of."""
    divs = mets.xpath(
        "*[local-name()='structMap'][@TYPE='LOGICAL']//*[local-name()='div'][not(*[local-name()='mptr'])]"
    )
    wanted = next((div.get("DMDID") for div in divs if div.get("DMDID")), "").split()
    sections = sorted(mets.iterfind("{*}dmdSec"), key=lambda section: section.get("ID") not in wanted)
    label = (divs[0].get("LABEL") if divs else None) or mets.get("LABEL", "")
    if (mods := next((own for section in sections for own in section.iter("{*}mods")), None)) is None:
        return Description(label, identifiers={"local": mets.get("OBJID")} if mets.get("OBJID") else {})
    titles = sorted(mods.iterfind("{*}titleInfo"), key=lambda own: bool(own.get("type")))
    titles += mods.findall("{*}relatedItem[@type='host']/{*}titleInfo")
    origins = [own for own in mods.iterfind("{*}originInfo") if not _is_of_the_scans(own)]
    identifiers = {own.get("type", "local").lower(): _text(own) for own in mods.iterfind("{*}identifier")}
    identifiers.setdefault("local", _first([mods], "recordInfo/recordIdentifier") or mets.get("OBJID", ""))
    article = _first(titles[:1], "nonSort")
    return Description(
        title=article + " " * article[-1:].isalnum() + _first(titles, "title") or label,
        subtitle=_first(titles[:1], "subTitle"),
        authors=[name for own in mods.iterfind("{*}name") if _is_author(own) and (name := _name(own))],
        place=_first(origins, "place/placeTerm[@type='text']") or _first(origins, "place/placeTerm"),
        publisher=_first(origins, "publisher"),
        date=_first(origins, "dateIssued") or _first(origins, "dateCreated"),
        languages=[_text(own) for own in mods.iterfind("{*}language/{*}languageTerm[@type='code']")],
        repository=_first([mods], "location/physicalLocation"),
        shelfmark=_first([mods], "location//shelfLocator"),
        rights=_first([mods], "accessCondition"),
        identifiers={kind: value for kind, value in identifiers.items() if value},
    )


def _text(element: Element) -> str:
    return " ".join("".join(element.itertext()).split())


def _first(parents: list[Element], path: str) -> str:
    path = "/".join(step and "{*}" + step for step in path.split("/"))
    return next((text for parent in parents for own in parent.iterfind(path) if (text := _text(own))), "")


def _is_of_the_scans(origin: Element) -> bool:
    return origin.get("eventType") == "digitization" or origin.find("{*}dateCaptured") is not None


def _is_author(name: Element) -> bool:
    roles = {_text(role).lower() for role in name.iterfind("{*}role/{*}roleTerm")}
    return not roles or bool(roles & _AUTHOR_ROLES)


def _name(name: Element) -> str:
    parts = [_first([name], f"namePart[@type='{kind}']") for kind in ("family", "given")]
    return _first([name], "displayForm") or ", ".join(filter(None, parts)) or _first([name], "namePart")
