"""Opens a workspace's page with its scan, and writes and lists the result."""

import logging
from collections.abc import Callable
from datetime import datetime
from pathlib import Path

from lxml import etree
from ocrd import Workspace
from ocrd_models import OcrdFileType, OcrdMets
from ocrd_models.ocrd_page import MetadataType, PageType, PcGtsType, parseString, to_xml
from ocrd_utils import MIMETYPE_PAGE
from PIL import Image

from ..arrays import Pixels
from ..imaging.files import as_described, exif_angle, full_frames, open_image, to_grey
from ..runtime.errors import InputError
from ..runtime.files import write_atomically
from .repair import repaired

ToGrey = Callable[[Image.Image], Pixels]


def open_page(
    workspace: Workspace, source: OcrdFileType, log: logging.Logger, grey: ToGrey = to_grey
) -> tuple[PcGtsType, Pixels]:
    """The PAGE for a PAGE or image file, and its scan. The working directory must be the workspace's."""
    if not source.local_filename:
        raise InputError(f"{source.url or source.ID}: the file is not in the workspace")
    file = Path(source.local_filename)
    if source.mimetype.startswith("image"):
        return page_for_scan(file, grey)
    document = read_document(file, log)
    page = document.get_Page()
    image = page.imageFilename
    if not Path(image).exists() and (remote := next(workspace.mets.find_files(url=image), None)):
        image = workspace.download_file(remote).local_filename
    scan, _ = _read_scan(Path(image), (page.imageWidth, page.imageHeight), grey)
    if max(abs(scan.shape[1] - page.imageWidth), abs(scan.shape[0] - page.imageHeight)) > 2:
        size = f"{page.imageWidth} x {page.imageHeight}"
        raise InputError(f"{image}: has {scan.shape[1]} x {scan.shape[0]} px, but {file} says {size}")
    return document, scan


def page_for_scan(file: Path, grey: ToGrey = to_grey) -> tuple[PcGtsType, Pixels]:
    scan, angle = _read_scan(file, None, grey)
    return blank_page(str(file), scan, angle), scan


def blank_page(image: str, scan: Pixels, angle: int | None) -> PcGtsType:
    now = datetime.now().replace(microsecond=0)
    page = PageType(imageFilename=image, imageWidth=scan.shape[1], imageHeight=scan.shape[0], orientation=angle)
    return PcGtsType(Metadata=MetadataType(Creator="ocrd_marginalia", Created=now, LastChange=now), Page=page)


def read_mets(path: Path) -> OcrdMets:
    try:
        return OcrdMets(content=path.read_bytes(), cache_flag=True)
    except (OSError, etree.XMLSyntaxError) as error:
        raise InputError(f"{path}: cannot read the METS: {error}") from None


def read_document(file: Path, log: logging.Logger) -> PcGtsType:
    try:
        root = etree.fromstring(file.read_bytes(), etree.XMLParser(resolve_entities="internal", remove_comments=True))
        page = root.find("{*}Page")
        if page is None or not all(page.get(name) for name in ("imageFilename", "imageWidth", "imageHeight")):
            raise ValueError("it has no Page with the name and size of an image")
        root = repaired(root, lambda message: log.warning("%s: %s", file, message))
        return parseString(etree.tostring(root), silence=True, print_warnings=False)
    except (OSError, ValueError, etree.XMLSyntaxError) as error:
        raise InputError(f"{file}: cannot read it as PAGE: {error}") from None


def _read_scan(file: Path, size: tuple[int, int] | None, grey: ToGrey = to_grey) -> tuple[Pixels, int | None]:
    with open_image(file) as image:
        if len(full_frames(image, 2)) > 1:
            raise InputError(f"{file}: holds several pages; 'marginalia run' splits such a file")
        return scan_of(as_described(image, size), grey)


def scan_of(image: Image.Image, grey: ToGrey = to_grey) -> tuple[Pixels, int | None]:
    """The pixels as stored, and the turn that EXIF asks for."""
    angle = exif_angle(image)
    return grey(image), angle


def page_path(group: str, file_id: str) -> Path:
    return Path(group, f"{file_id}.xml")


def write_page(document: PcGtsType, file: Path) -> None:
    document.set_pcGtsId(file.stem)
    write_atomically(file, to_xml(document).encode())


def register_page(workspace: Workspace, file: Path, page_id: str) -> None:
    workspace.add_file(
        str(file.parent), file_id=file.stem, page_id=page_id, local_filename=str(file), mimetype=MIMETYPE_PAGE
    )


def last_step(file: Path) -> tuple[str, dict[str, str]] | None:
    """The processor that wrote a PAGE file, and its parameters; None if the file is missing, broken or says nothing."""
    try:
        steps = etree.parse(file).findall("{*}Metadata/{*}MetadataItem[@type='processingStep']")
    except (OSError, etree.XMLSyntaxError):
        return None
    if not steps:
        return None
    labels = steps[-1].iterfind("{*}Labels[@externalId='parameters']/{*}Label")
    return steps[-1].get("value"), {label.get("type"): label.get("value") for label in labels}
