"""Lets several writers change one METS without losing each other's entries."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock
from lxml import etree
from ocrd import Workspace
from ocrd_models import OcrdMets

from ..runtime.files import write_atomically
from .mets import files_by_page


def lock_on(file: Path) -> FileLock:
    """The system releases it when its holder dies."""
    return FileLock(file.with_name(f".{file.name.lstrip('.')}.lock"), mode=0o666)  # the next writer may be another user


@contextmanager
def editing_mets(file: Path) -> Iterator[OcrdMets]:
    """Yields the METS as it is now, and saves it afterwards. Other writers wait meanwhile."""
    with lock_on(file):
        mets = OcrdMets(content=file.read_bytes(), cache_flag=True)
        before = mets.to_xml()
        yield mets
        if mets.to_xml() != before:
            write_atomically(file, mets.to_xml(xmllint=True))


def entries_of(mets: OcrdMets) -> dict[str, tuple[str | None, ...]]:
    return {file.ID: (file.mimetype, file.url, file.local_filename) for file in mets.find_files()}


def copy_entries(source: OcrdMets, target: OcrdMets, known: Mapping[str, tuple[str | None, ...]]) -> None:
    """Put the files that are new or changed against `known` into `target`."""
    pages = {file.id: page for page, files in files_by_page(source, Path()).items() for file in files}
    changed = {name for name, entry in entries_of(source).items() if known.get(name) != entry}
    for file in (file for file in source.find_files() if file.ID in changed):
        if own := next(target.find_files(ID=file.ID), None):
            own.mimetype, own.url, own.local_filename = file.mimetype, file.url or None, file.local_filename
        else:
            details = {"mimetype": file.mimetype, "url": file.url or None, "local_filename": file.local_filename}
            target.add_file(file.fileGrp, ID=file.ID, pageId=pages.get(file.ID), **details)


class SharedWorkspace(Workspace):
    """Saves only its own additions, into the METS as it is by then. Core would write back the METS that it loaded."""

    def __init__(self, plain: Workspace) -> None:
        super().__init__(
            plain.resolver, plain.directory, plain.mets, Path(plain.mets_target).name, baseurl=plain.baseurl
        )
        self._remember()

    def _remember(self) -> None:
        self._entries, self._agents = entries_of(self.mets), len(self.mets.agents)

    def save_mets(self) -> None:
        with editing_mets(Path(self.mets_target)) as current:
            copy_entries(self.mets, current, self._entries)
            for agent in self.mets.agents[self._agents :]:
                roles = {
                    "_type": agent.type,
                    "othertype": agent.othertype,
                    "role": agent.role,
                    "otherrole": agent.otherrole,
                }
                notes = [
                    ({etree.QName(key).localname: value for key, value in names.items()}, text)
                    for names, text in agent.notes
                ]
                current.add_agent(name=agent.name, notes=notes, **roles)
        self._remember()
