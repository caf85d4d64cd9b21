"""What the three processors share: pages in parallel, safe output and resume."""

import logging
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cached_property, partial
from pathlib import Path
from typing import Any, ClassVar

from ocrd import Processor, Workspace
from ocrd.processor.base import ResourceNotFoundError
from ocrd_modelfactory import page_from_file
from ocrd_models import OcrdFileType
from ocrd_utils import MIMETYPE_PAGE, config, make_file_id

from ..page.annotator import Annotator
from ..page.derivatives import BinarisedImage, binarised_beside
from ..page.documents import read_head, write_page
from ..page.metadata import labels_of, steps_in
from ..page.xml import Element
from ..runtime.digests import state_of
from ..runtime.errors import InputError
from ..runtime.workers import spread
from .corrections import corrected_copies, is_read
from .mets import Listed, list_downloads
from .results import finish_result
from .scans import PageSource
from .stamps import Setup, Stamp
from .tools import TOOL_FILE

_UNREAD_COPY = Stamp(settings="unread copy")


class PageProcessor(Processor):
    """Has an `Annotator` work on the original scan, in whose coordinates PAGE is written, never on derived images."""

    annotator_class: ClassVar[type[Annotator]]
    max_instances = 2
    parameter: Any
    _begun: dict[str, Callable[[], bool]] = {}  # pages that our workers have in hand, by file id

    @cached_property
    def executable(self) -> str:
        return self.annotator_class.tool

    @cached_property
    def metadata_location(self) -> Path:
        return TOOL_FILE

    @property
    def moduledir(self) -> Path:
        """Core lists only the files in it, and our models are folders. So it holds a preset for each of those."""
        return super().moduledir / "presets" / self.executable

    def _bundled_models(self) -> dict[str, Path]:
        home = super().moduledir / "models"
        return {preset.stem: home / preset.stem for preset in sorted(self.moduledir.glob("*.json"))}

    def resolve_resource(self, val: str) -> str:
        try:
            return super().resolve_resource(val)
        except ResourceNotFoundError:
            if val not in self._bundled_models():
                raise
            return str(self._bundled_models()[val])

    def list_all_resources(self) -> Iterator[str]:
        yield from dict.fromkeys([*self._bundled_models(), *super().list_all_resources()])

    @property
    def takes_corrections(self) -> bool:
        """Whether the checked lines of the workspace's corrected copies go into the result."""
        return False

    def setup(self) -> None:
        self._annotator = self.annotator_class(**self.parameter, log=self.logger)
        self._models = state_of(self._annotator.model_files)

    def process_workspace(self, workspace: Workspace) -> None:
        if state_of(self._annotator.model_files) != self._models:  # a Processing Worker may outlive a model
            self.setup()
        self._setup = Setup([self._annotator])
        super().process_workspace(workspace)

    def process_workspace_handle_tasks(
        self, tasks: dict[Any, tuple[str, list[Any]]]
    ) -> tuple[int, int, dict[str, int], int]:
        """Unlike core, go on after any number of bad pages; fail at the end if they were too many."""
        sources = [files[0] for _, files in tasks.values()]
        with spread(self._make_page, sources, self._own_workers()) as results:
            self._begun = {source.ID: result for source, result in zip(sources, results, strict=True)}
            try:
                outcomes = [self.process_workspace_handle_page_task(*page, task) for task, page in tasks.items()]
            finally:
                self._begun = {}  # a Processing Worker keeps this instance for other workspaces
        if not self.workspace.is_remote:
            list_downloads(self.workspace.mets, Path())
        errors = [outcome for outcome in outcomes if isinstance(outcome, Exception)]
        summary = f"{outcomes.count(True)} pages processed, {outcomes.count(False)} done before, {len(errors)} failed"
        self.logger.log(logging.INFO if True in outcomes and not errors else logging.WARNING, summary)
        if not tasks:
            raise InputError(f"file group {self.input_file_grp}: has none of the pages asked for")
        if 0 <= config.OCRD_MAX_MISSING_OUTPUTS < len(errors) / len(tasks):
            if len(errors) < len(tasks):
                self.workspace.save_mets()
            raise InputError(f"{errors[0]} ({summary})")
        return outcomes.count(True), len(errors), Counter(type(error).__name__ for error in errors), len(tasks)

    def process_workspace_handle_page_task(self, page_id: str, input_files: list[Any], task: Any) -> bool | Exception:
        """Core's copy of a page that failed would replace an earlier result, and later pass for a finished one."""
        if config.OCRD_MISSING_OUTPUT != "COPY":
            return super().process_workspace_handle_page_task(page_id, input_files, task)
        try:
            task.result()
        except FileExistsError:
            if config.OCRD_EXISTING_OUTPUT == "ABORT":
                raise
            return False
        except Exception as error:
            self.logger.error("Failure on page %s: %s", page_id, error)
            self._copy_unread(input_files[0])
            return error
        return True

    def _copy_unread(self, source: OcrdFileType) -> None:
        if not (result := self._result_of(source)).exists():
            with suppress(ValueError, OSError, InputError):  # what is no PAGE or image cannot be copied
                document = page_from_file(source)
                self.add_metadata(document)
                _UNREAD_COPY.put_on(document)
                write_page(document, result)
                self._list(source)

    def _own_workers(self) -> int:
        """Ours need no METS server, since they only write files. Core's settings for pages take precedence."""
        if config.is_set("OCRD_MAX_PARALLEL_PAGES") or config.OCRD_PROCESSING_PAGE_TIMEOUT > 0:
            return 1
        return self._annotator.workers

    def process_page_file(self, *input_files: OcrdFileType | None) -> None:
        """Core's own version counts an unreadable page as done, and lists its result before writing it."""
        (source,) = input_files
        assert source is not None
        is_new = self._begun.pop(source.ID, lambda: self._make_page(source))()
        self._list(source)
        if not is_new:
            raise FileExistsError(self._result_of(source))

    def _make_page(self, file: OcrdFileType) -> bool:
        """Write the result, but leave the METS alone. False if it was there already."""
        listed = self._files_of(file.pageId)
        source, result = PageSource.of(self._entry(file), listed, Path()), self._result_of(file)
        if config.OCRD_EXISTING_OUTPUT != "OVERWRITE" and self._is_done(source, result, self._output_among(listed)):
            return False
        stamp = self._setup.stamp(source.files)
        document, scan = source.open(self.logger)
        binarised = BinarisedImage(document.get_Page())
        self.logger.info("page %s: %s", file.pageId, self._annotator.annotate(document.get_Page(), scan))
        binarised.restore(scan, binarised_beside(result))
        self.add_metadata(document)
        is_rereading = self.takes_corrections and source.page_file and is_read(read_head(source.page_file))
        copies = corrected_copies(listed, file.pageId, Path()) if is_rereading else []
        read = partial(self._annotator.annotate, scan=scan) if copies else None
        finish_result(document, result, stamp, copies, self.logger, read=read)
        return True

    def _is_done(self, source: PageSource, result: Path, listed: Listed | None) -> bool:
        """A killed run leaves finished files that the METS does not list yet. They are taken up, not made again."""
        head = read_head(result)
        stamp, steps = Stamp.of(head), [] if head is None else steps_in(head)
        if stamp == _UNREAD_COPY or (listed and not listed.path.exists()):
            return False
        if listed and config.is_set("OCRD_EXISTING_OUTPUT") and not self._is_ours(steps):
            return True  # core then skips the page or aborts, as that variable says
        if listed and not self._is_ours(steps):
            raise InputError(f"{listed.path}: exists, from another tool or other settings; --overwrite replaces it")
        if source.page_file == result:  # done in place, so the input is gone
            return self._is_ours(steps)
        return self._is_ours(steps) and self._setup.is_current(stamp, source.files)

    def _is_ours(self, steps: list[Element]) -> bool:
        if not steps or steps[-1].get("value") != self.executable:
            return False
        recorded = labels_of(steps[-1], "parameters")
        return all(
            recorded.get(name, str(value)) == str(value) for name, value in self.parameter.items() if name != "device"
        )

    def _entry(self, file: OcrdFileType) -> Listed:
        return Listed.of(file, Path(), self.workspace.baseurl)

    def _files_of(self, page_id: str) -> list[Listed]:
        return list(map(self._entry, self.workspace.mets.find_files(pageId=page_id)))

    def _output_among(self, listed: list[Listed]) -> Listed | None:
        return next((file for file in listed if file.group == self.output_file_grp and not file.is_image), None)

    def _result_of(self, source: OcrdFileType) -> Path:
        group = str(self.output_file_grp)
        return Path(group, f"{source.ID if source.fileGrp == group else make_file_id(source, group)}.xml")

    def _list(self, source: OcrdFileType) -> None:
        result, listed = self._result_of(source), self._output_among(self._files_of(source.pageId))
        if result.exists() and (listed is None or listed.path != result):
            details = {"file_id": result.stem, "page_id": source.pageId, "local_filename": str(result)}
            self.workspace.add_file(self.output_file_grp, mimetype=MIMETYPE_PAGE, force=True, **details)
        if (image := binarised_beside(result)).exists():
            details = {"file_id": image.stem, "page_id": source.pageId, "local_filename": str(image)}
            self.workspace.add_file(self.output_file_grp, mimetype="image/png", force=True, **details)
