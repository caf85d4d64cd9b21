"""Finds the annotation files in a workspace, folder or zip archive."""

import lzma
import tempfile
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from ..page.documents import read_head
from ..runtime.errors import InputError
from ..runtime.files import walk
from ..workspace.corrections import PageVersions, corrected_copies, is_read, pages_of_book
from ..workspace.mets import Listed, files_by_page, mets_in, read_mets
from .sources import Source

TEXT_SUFFIX = ".gt.txt"
MAX_UNZIPPED_BYTES = 20 * 2**30
_FORMAT_FOLDERS = {"page", "alto", "gt", "gt-page", "xml"}

Manuscripts = dict[str, list["Entry"]]


@dataclass(frozen=True)
class Entry:
    """An annotation file, with what a METS knows of its page."""

    file: Path
    workspace: Path | None = None
    versions: PageVersions | None = None
    page_id: str = ""

    @property
    def listed(self) -> tuple[Listed, ...]:
        return self.versions.listed if self.versions else ()


@contextmanager
def manuscripts_in(
    source: Source, suffixes: tuple[str, ...] = (".xml", TEXT_SUFFIX), whole_book: bool = False
) -> Iterator[Manuscripts]:
    """One for each folder, or one for a workspace. `whole_book` adds the uncorrected pages to a corrected group."""
    path = source.path
    if not path.exists():
        raise InputError(f"{path}: no such file or folder")
    if source.group:
        mets = mets_in(path) or path / "mets.xml"
        yield {mets.resolve().parent.name: _in_group(mets, source.group, whole_book)}
    elif path.is_dir() and (found := _by_folder(path, path.resolve().name, suffixes)):
        yield found
    elif path.is_dir() or path.suffix.lower() == ".zip":
        # Archives in a folder count only if nothing is unpacked there, so that no line comes twice.
        archives = sorted(path.rglob("[!.]*.[zZ][iI][pP]")) if path.is_dir() else [path]
        with tempfile.TemporaryDirectory() as folder:
            unpacked: Manuscripts = {}
            for number, archive in enumerate(archives):
                _unzip(archive, place := Path(folder, str(number), "content"))
                for name, files in _by_folder(place, archive.stem, suffixes).items():
                    unpacked.setdefault(name, []).extend(files)
            yield unpacked
    elif path.name.lower().endswith("mets.xml"):
        raise InputError(f"{path}: name the workspace with -m and its ground truth group with -I")
    else:
        yield {path.resolve().parent.name: [Entry(path)]}


def _unzip(archive: Path, folder: Path) -> None:
    try:
        with zipfile.ZipFile(archive) as opened:
            if sum(entry.file_size for entry in opened.infolist()) > MAX_UNZIPPED_BYTES:
                raise InputError(f"{archive}: holds more than {MAX_UNZIPPED_BYTES >> 30} GiB; unpack it first")
            for entry in opened.infolist():
                entry.filename = entry.filename.replace("\\", "/")  # as some tools on Windows write them
                opened.extract(entry, folder)
    except (zipfile.BadZipFile, zlib.error, lzma.LZMAError, EOFError, RuntimeError, ValueError, OSError) as error:
        raise InputError(f"{archive}: cannot unpack it: {error}") from None


def _by_folder(root: Path, name: str, suffixes: tuple[str, ...]) -> Manuscripts:
    found: dict[str, dict[str, Path]] = {}
    for file in walk(root):
        if file.name.lower().endswith(suffixes):
            folders = [part for part in file.relative_to(root).parts[:-1] if part.lower() not in _FORMAT_FOLDERS]
            files = found.setdefault("/".join([name, *folders]), {})
            files[file.name] = _better(files[file.name], file) if file.name in files else file
    known = _known_to_mets(root)
    entries = {
        name: [known.get(file, Entry(file)) for file in sorted(files.values())] for name, files in sorted(found.items())
    }
    return {name: [entry for entry in own if entry] for name, own in entries.items()}


def _better(one: Path, other: Path) -> Path:
    """Transkribus exports each page twice, and its PAGE says more than its ALTO. Any other rival is named."""
    pages = [file for file in (one, other) if read_head(file) is not None]
    if len(pages) == 1:
        return pages[0]
    if one.read_bytes() != other.read_bytes():
        raise InputError(f"{one} and {other}: are two versions of one page; name the folder of the one that is meant")
    return other


def _known_to_mets(root: Path) -> dict[Path, Entry | None]:
    """The entries of a folder's METS. A page's corrected copies count through its latest reading, and not again."""
    entries: dict[Path, Entry | None] = {}
    with suppress(InputError):  # the files may still be found without it
        for page, listed in (files_by_page(read_mets(mets), root) if (mets := mets_in(root)) else {}).items():
            entries |= {
                file.path: Entry(file.path, root, PageVersions(file.path, (), tuple(listed))) for file in listed
            }
            if copies := corrected_copies(listed, page, root):
                read = [
                    file.path
                    for file in listed
                    if file.is_page and file.path not in copies and is_read(read_head(file.path))
                ]
                entries |= dict.fromkeys(read + copies)
                entries[copies[0]] = Entry(
                    copies[0], root, PageVersions((copies + read)[-1], tuple(copies), tuple(listed))
                )
    return entries


def _in_group(file: Path, group: str, whole_book: bool) -> list[Entry]:
    mets, folder = read_mets(file), file.parent
    files = files_by_page(mets, folder)
    book, entries = pages_of_book(files, folder, group), []
    if group not in mets.file_groups and not book:
        raise InputError(f"{file}: no file group {group}; there are {', '.join(mets.file_groups) or 'none'}")
    for page, listed in files.items():
        own = [entry.path for entry in listed if entry.group == group and entry.path.suffix.lower() == ".xml"]
        if page in book and (own or book[page].copies or whole_book):
            entries.append(Entry(own[0] if own else book[page].reading, folder, book[page], page))
        else:
            entries += [Entry(path, folder, PageVersions(path, (), tuple(listed)), page) for path in own]
    return entries
