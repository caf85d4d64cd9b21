"""What a result of `marginalia run` notes about its input, in a hidden file."""

import json
import re
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from pathlib import Path

from ocrd_htrcore.runtime.errors import InputError
from ocrd_htrcore.runtime.files import read_text, write_atomically
from ocrd_htrcore.workspace.mets import page_divs, read_mets

RECORD = ".marginalia-run"
LIBRARY, SURVEY = ".marginalia-books", ".marginalia-survey"  # mark the result of several books, and a survey
PUBLICATION = ".marginalia-export"  # marks a folder of exported ALTO
MANIFEST = ".marginalia-manifest"  # in the result of a IIIF manifest, a copy of that in version 3
TEXT_FOLDER, REPORT_FOLDER = "text", "report"
_FORMAT = 2


@dataclass
class RecordedPage:
    """Where a page came from, and what it is called."""

    id: str
    name: str
    text: str  # the stem of its file in the text folder
    source: str = ""  # from the result's folder; empty for a page of a METS, or where it is not known
    number: int | None = None  # in a file of several pages, from 0
    size: int | None = None  # of its source; format 1 knows no more than that


@dataclass
class Record:
    """The pages in their order, and what the last run could not read."""

    pages: list[RecordedPage] = field(default_factory=list)
    mets: str | None = None  # the path or address of the input, if it is a METS or a manifest
    copies: dict[str, str] = field(
        default_factory=dict
    )  # the content of that workspace's XML files when they were copied
    failed: dict[str, str] = field(default_factory=dict)  # the cause, by page id
    skipped: list[str] = field(default_factory=list)  # files that are no scans, each with the cause
    group: str = ""  # of the METS, from which the pages were read
    canvases: dict[str, str] = field(default_factory=dict)  # of a manifest, by page id

    @classmethod
    def load(cls, folder: Path) -> "Record | None":
        if not (file := folder / RECORD).is_file():
            return None
        if not (text := read_text(file)).startswith("{"):
            return _from_format_1(folder, text)
        try:
            content = json.loads(text)
            if (version := content.pop("format")) != _FORMAT:
                raise InputError(f"{file}: has format {version}; this release reads up to format {_FORMAT}")
            return cls(**content | {"pages": [RecordedPage(**page) for page in content["pages"]]})
        except (ValueError, KeyError, TypeError) as error:
            raise InputError(f"{file}: is damaged: {error}") from None

    def save(self, folder: Path) -> None:
        write_atomically(folder / RECORD, json.dumps({"format": _FORMAT} | asdict(self), indent=1).encode())


def _from_format_1(folder: Path, text: str) -> Record:
    """That has a digest, and then the size and time of each page's source. Only its report knows the names."""
    names: dict[str, str] = {}
    with suppress(InputError, ValueError, KeyError):
        index = json.loads(read_text(folder / REPORT_FOLDER / "collection.js").partition("(")[2][:-1])
        names = {page["id"]: page["label"] for page in index["pages"]}
    mets = read_mets(folder / "mets.xml") if (folder / "mets.xml").exists() else None
    pages = list(page_divs(mets)) if mets else []
    if mets and not all(
        f"OCR-D-IMG_{file.pageId}" == file.ID and re.fullmatch(r"P_\d{4,}", file.pageId)
        for file in mets.find_files(mimetype="//image/.*")
    ):
        return Record([RecordedPage(page, "", names.get(page, Path(page).name)) for page in pages], mets="")
    sizes = {f"P_{k:04}": int(state.split()[0]) for k, state in enumerate(text.split("\n")[1:], 1)}
    return Record(
        [RecordedPage(page, names.get(page, page), names.get(page, page), size=size) for page, size in sizes.items()]
    )
