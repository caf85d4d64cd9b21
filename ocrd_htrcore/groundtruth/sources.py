"""Finds the ground truth files in a workspace, folder or zip archive, and the image for each."""

import tempfile
import zipfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path, PureWindowsPath

from lxml import etree
from PIL import Image

from ..arrays import Pixels
from ..imaging.files import IMAGE_SUFFIXES, as_described, open_image, to_grey
from ..page.layout import Layout
from ..runtime.errors import InputError

TEXT_SUFFIX = ".gt.txt"
MAX_UNZIPPED_BYTES = 20 * 2**30
_FORMAT_FOLDERS = {"page", "alto", "gt", "gt-page", "xml"}


@dataclass(frozen=True)
class Source:
    """A folder, zip archive or single file; or a METS file with the group that holds the ground truth."""

    path: Path
    group: str | None = None


@contextmanager
def manuscripts_in(
    source: Source, suffixes: tuple[str, ...] = (".xml", TEXT_SUFFIX)
) -> Iterator[dict[str, list[Path]]]:
    """The annotation files of a source by manuscript: one for each folder, or one for a workspace."""
    path = source.path
    if not path.exists():
        raise InputError(f"{path}: no such file or folder")
    if source.group:
        mets = path / "mets.xml" if path.is_dir() else path
        yield {mets.resolve().parent.name: _group_files(mets, source.group)}
    elif path.is_dir() and (found := _by_folder(path, path.resolve().name, suffixes)):
        yield found
    elif path.is_dir() or path.suffix.lower() == ".zip":
        # Archives in a folder count only if nothing is unpacked there, so that no line comes twice.
        archives = sorted(path.rglob("[!.]*.[zZ][iI][pP]")) if path.is_dir() else [path]
        with tempfile.TemporaryDirectory() as folder:
            unpacked: dict[str, list[Path]] = {}
            for number, archive in enumerate(archives):
                _unzip(archive, place := Path(folder, str(number)))
                for name, files in _by_folder(place, archive.stem, suffixes).items():
                    unpacked.setdefault(name, []).extend(files)
            yield unpacked
    elif path.name.lower().endswith("mets.xml"):
        raise InputError(f"{path}: name the workspace with -m and its ground truth group with -I")
    else:
        yield {path.resolve().parent.name: [path]}


def _unzip(archive: Path, folder: Path) -> None:
    try:
        with zipfile.ZipFile(archive) as opened:
            if sum(entry.file_size for entry in opened.infolist()) > MAX_UNZIPPED_BYTES:
                raise InputError(f"{archive}: holds more than {MAX_UNZIPPED_BYTES >> 30} GiB; unpack it first")
            opened.extractall(folder)
    except (zipfile.BadZipFile, RuntimeError) as error:
        raise InputError(f"{archive}: cannot unpack it: {error}") from None


def _by_folder(root: Path, name: str, suffixes: tuple[str, ...]) -> dict[str, list[Path]]:
    found: dict[str, dict[str, Path]] = {}
    for file in sorted(root.rglob("*")):
        parts = file.relative_to(root).parts
        if file.name.lower().endswith(suffixes) and not any(part.startswith(".") for part in parts):
            folders = [part for part in parts[:-1] if part.lower() not in _FORMAT_FOLDERS]
            # Transkribus exports each page twice, to alto/ and page/. The later one, PAGE, says more.
            found.setdefault("/".join([name, *folders]), {})[file.name] = file
    return {manuscript: list(files.values()) for manuscript, files in found.items()}


def _group_files(mets: Path, group: str) -> list[Path]:
    try:
        groups = {element.get("USE", ""): element for element in etree.parse(mets).iter("{*}fileGrp")}
    except (OSError, etree.XMLSyntaxError) as error:
        raise InputError(f"{mets}: cannot read the METS: {error}") from None
    if group not in groups:
        raise InputError(f"{mets}: no file group {group}; there are {', '.join(groups) or 'none'}")
    names = [place.get("{http://www.w3.org/1999/xlink}href", "") for place in groups[group].iter("{*}FLocat")]
    return [mets.parent / name for name in names if name.lower().endswith(".xml") and "://" not in name]


def image_beside(folder: Path, stem: str) -> Path | None:
    """OCRopus-style tools put `.nrm` or `.bin` before the suffix."""
    for infix in ("", ".nrm", ".bin"):
        for suffix in IMAGE_SUFFIXES:
            for candidate in (folder / (stem + infix + suffix), folder / (stem + infix + suffix.upper())):
                if candidate.is_file():
                    return candidate
    return None


def image_of(layout: Layout) -> Path | None:
    """Exports put the scan beside the XML or one folder up, and do not always keep its name."""
    folders = layout.file.parent, layout.file.absolute().parent.parent
    names = layout.image_name, PureWindowsPath(layout.image_name).name
    named = (folder / name for folder in folders for name in names if (folder / name).is_file())
    return next(named, None) or image_beside(folders[0], layout.file.stem) or image_beside(folders[1], layout.file.stem)


class UnusablePage(Exception):
    """The page's image is missing or is not the one that was annotated."""


def load_scan(
    layout: Layout, longest: int | None = None, decode: Callable[[Image.Image], Pixels] = to_grey
) -> tuple[Pixels, float]:
    """The page's image, shrunk to `longest` px if given, and the factor from the file's coordinates to its pixels."""
    file = image_of(layout)
    if file is None:
        raise UnusablePage("image not found")
    with open_image(file) as stored:
        image = as_described(stored, (round(layout.size[0]), round(layout.size[1])))
        width, height = layout.size if all(layout.size) else image.size
        if abs(image.height / height * width / image.width - 1) > 0.01:
            raise UnusablePage("image has other proportions than the annotated page")
        grey = to_grey(image, longest) if longest else decode(image)
    return grey, grey.shape[1] / width
