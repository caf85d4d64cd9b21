"""What the three processors share: the scan, lazy models, safe output and resume."""

import logging
import os
from collections import Counter
from collections.abc import Callable
from functools import cached_property
from pathlib import Path
from typing import Any, ClassVar, Generic, TypeVar

import cv2
from ocrd import Processor, Workspace
from ocrd_models import OcrdFileType
from ocrd_models.ocrd_page import PageType
from ocrd_utils import config, make_file_id

from ..arrays import Pixels
from ..imaging.files import to_grey
from ..page.documents import ToGrey, last_step, open_page, page_path, register_page, write_page
from ..runtime.devices import pick_device
from ..runtime.errors import InputError
from ..runtime.hardware import core_count
from ..runtime.tuning import cache_few_kernels, importing_torch
from ..runtime.workers import spread, worker_count
from .tools import TOOL_FILE

Model = TypeVar("Model")


class PageProcessor(Processor, Generic[Model]):
    """Works on the original scan, in whose coordinates PAGE is written, and never on derived images."""

    name: ClassVar[str]
    max_instances = 2
    resumes = False  # the command line passed --overwrite to core only to get past its refusal
    parameter: Any
    _loaded: tuple[int, Model] | None = None
    _begun: dict[str, Callable[[], bool]] = {}  # pages that our workers have in hand, by file id

    @cached_property
    def executable(self) -> str:
        return self.name

    @cached_property
    def metadata_location(self) -> Path:
        return TOOL_FILE

    def load(self) -> Model:
        raise NotImplementedError

    def annotate(self, page: PageType, scan: Pixels) -> str:
        """Add this processor's results to `page`, and say in a few words what they are."""
        raise NotImplementedError

    @property
    def grey(self) -> ToGrey:
        return to_grey

    @property
    def workers(self) -> int:
        return worker_count(self.parameter["device"])

    def shutdown(self) -> None:
        self._loaded = None

    @property
    def model(self) -> Model:
        """Loaded on first use in each process: core forks after `setup`, and torch's threads do not survive that."""
        if self._loaded is None or self._loaded[0] != os.getpid():
            with importing_torch():
                self._loaded = os.getpid(), self.load()
        return self._loaded[1]

    def claim_device(self) -> Any:
        import torch

        cache_few_kernels()
        threads = max(1, core_count() // max(1, config.OCRD_MAX_PARALLEL_PAGES))
        torch.set_num_threads(threads)
        cv2.setNumThreads(threads)
        device = pick_device(self.parameter["device"])
        self.logger.info("using device %s with %d threads", device, threads)
        return device

    def process_workspace(self, workspace: Workspace) -> None:
        if self.resumes:
            config.OCRD_EXISTING_OUTPUT = "SKIP"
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

    def _own_workers(self) -> int:
        """Ours need no METS server, since they only write files. Core's settings for pages take precedence."""
        if config.is_set("OCRD_MAX_PARALLEL_PAGES") or config.OCRD_PROCESSING_PAGE_TIMEOUT > 0:
            return 1
        return self.workers

    def process_page_file(self, *input_files: OcrdFileType | None) -> None:
        """Core's own version counts an unreadable page as done, and lists its result before writing it."""
        (source,) = input_files
        assert source is not None
        is_new = self._begun.pop(source.ID, lambda: self._make_page(source))()
        if is_new or not self._listed(source):
            register_page(self.workspace, self._result_of(source), source.pageId)
        if not is_new:
            raise FileExistsError(self._result_of(source))

    def _make_page(self, source: OcrdFileType) -> bool:
        """Write the result, but leave the METS alone. False if it was there already."""
        if config.OCRD_EXISTING_OUTPUT != "OVERWRITE" and self._is_done(source):
            return False
        document, scan = open_page(self.workspace, source, self.logger, self.grey)
        self.logger.info("page %s: %s", source.pageId, self.annotate(document.get_Page(), scan))
        self.add_metadata(document)
        write_page(document, self._result_of(source))
        return True

    def _result_of(self, source: OcrdFileType) -> Path:
        group = str(self.output_file_grp)
        return page_path(group, source.ID if source.fileGrp == group else make_file_id(source, group))

    def _listed(self, source: OcrdFileType) -> OcrdFileType | None:
        return next(iter(self.workspace.mets.find_files(fileGrp=self.output_file_grp, pageId=source.pageId)), None)

    def _is_done(self, source: OcrdFileType) -> bool:
        """A killed run leaves finished files that the METS does not list yet. They are taken up, not made again."""
        result, origin = self._result_of(source), Path(source.local_filename or "")
        tool, parameters = last_step(result) or ("", {})
        wanted = {name: str(value) for name, value in self.parameter.items()}
        is_ours = tool == self.name and parameters | {"device": wanted["device"]} == wanted
        if is_ours and (not origin.is_file() or origin.stat().st_mtime_ns <= result.stat().st_mtime_ns):
            return True
        if listed := self._listed(source):
            raise InputError(f"{listed.local_filename}: exists, from other input or settings; --overwrite replaces it")
        return False
