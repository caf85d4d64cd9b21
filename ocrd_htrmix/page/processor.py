"""What the three processors share: the scan, lazy models, safe output and errors in one line."""

import logging
import os
from collections.abc import Callable
from functools import cached_property
from pathlib import Path
from typing import Any, ClassVar, Generic, TypeVar

import click
from lxml import etree
from ocrd import Processor, Workspace
from ocrd.decorators import ocrd_cli_options, ocrd_cli_wrap_processor
from ocrd.processor.base import ResourceNotFoundError
from ocrd_modelfactory import page_from_file
from ocrd_models import OcrdFileType
from ocrd_models.ocrd_page import OcrdPage, PageType, to_xml
from ocrd_utils import MIMETYPE_PAGE, config, make_file_id

from ..arrays import Pixels
from ..errors import InputError
from ..files import write_atomically
from ..hardware import core_count, pick_device
from ..images import open_image, read_grey

Model = TypeVar("Model")


class PageProcessor(Processor, Generic[Model]):
    """Works on the original scan, in whose coordinates PAGE is written, and never on derived images."""

    name: ClassVar[str]
    max_instances = 2
    parameter: Any
    _loaded: tuple[int, Model] | None = None

    @cached_property
    def executable(self) -> str:
        return self.name

    def load(self) -> Model:
        raise NotImplementedError

    def annotate(self, page: PageType, scan: Pixels) -> str:
        """Add this processor's results to `page`, and say in a few words what they are."""
        raise NotImplementedError

    def shutdown(self) -> None:
        self._loaded = None

    @property
    def model(self) -> Model:
        """Loaded on first use in each process: core forks after `setup`, and torch's threads do not survive that."""
        if self._loaded is None or self._loaded[0] != os.getpid():
            self._loaded = os.getpid(), self.load()
        return self._loaded[1]

    def claim_device(self) -> Any:
        import torch

        torch.set_num_threads(max(1, core_count() // max(1, config.OCRD_MAX_PARALLEL_PAGES)))
        device = pick_device(self.parameter["device"])
        self.logger.info("using device %s", device)
        return device

    def locate(self, name: str) -> str:
        """The absolute path of a resource, or else the name itself, which may be that of a bundled model."""
        try:
            return str(Path(self.resolve_resource(name)).resolve())
        except ResourceNotFoundError:
            return name

    def process_workspace(self, workspace: Workspace) -> None:
        self._last_error: Exception | None = None
        try:
            super().process_workspace(workspace)
        except Exception as error:
            if self._last_error and str(error).startswith("too many failures"):
                raise InputError(f"{self._last_error}; stopped after {error}") from None
            raise

    def process_workspace_handle_page_task(self, *arguments: Any) -> bool | Exception:
        result = super().process_workspace_handle_page_task(*arguments)
        self._last_error = result if isinstance(result, InputError) else self._last_error
        return result

    def process_page_file(self, *input_files: OcrdFileType | None) -> None:
        """Core's own version counts an unreadable page as done, and lists its result before writing it."""
        (source,) = input_files
        assert source is not None and self.output_file_grp is not None
        in_place = source.fileGrp == self.output_file_grp
        file_id = source.ID if in_place else make_file_id(source, self.output_file_grp)
        if config.OCRD_EXISTING_OUTPUT != "OVERWRITE" and next(self.workspace.mets.find_files(ID=file_id), None):
            raise FileExistsError(f"{file_id} already exists")
        document, scan = open_page(self.workspace, source)
        self.logger.info("page %s: %s", source.pageId, self.annotate(document.get_Page(), scan))
        self.add_metadata(document)
        write_page(document, self.output_file_grp, file_id)
        register_page(self.workspace, self.output_file_grp, file_id, source.pageId)


def open_page(workspace: Workspace, source: OcrdFileType) -> tuple[OcrdPage, Pixels]:
    """The PAGE for a PAGE or image file, and its scan. The working directory must be the workspace's."""
    if not source.local_filename:
        raise InputError(f"{source.url or source.ID}: the file is not in the workspace")
    if source.mimetype.startswith("image"):
        with open_image(Path(source.local_filename)):
            pass
    try:
        document = page_from_file(source)
    except (OSError, ValueError, etree.XMLSyntaxError) as error:
        raise InputError(f"{source.local_filename}: cannot read it as PAGE: {error}") from None
    page = document.get_Page()
    if page is None or not page.imageFilename:
        raise InputError(f"{source.local_filename}: has no Page that names an image")
    image = page.imageFilename
    if not Path(image).exists() and (remote := next(workspace.mets.find_files(url=image), None)):
        image = workspace.download_file(remote).local_filename
    scan = read_grey(Path(image))
    if max(abs(scan.shape[1] - (page.imageWidth or 0)), abs(scan.shape[0] - (page.imageHeight or 0))) > 2:
        size = f"{page.imageWidth} x {page.imageHeight}"
        raise InputError(f"{image}: has {scan.shape[1]} x {scan.shape[0]} px, but {source.local_filename} says {size}")
    return document, scan


def page_path(group: str, file_id: str) -> Path:
    return Path(group, f"{file_id}.xml")


def write_page(document: OcrdPage, group: str, file_id: str) -> None:
    document.set_pcGtsId(file_id)
    write_atomically(page_path(group, file_id), to_xml(document).encode())


def register_page(workspace: Workspace, group: str, file_id: str, page_id: str) -> None:
    name = str(page_path(group, file_id))
    workspace.add_file(group, file_id=file_id, page_id=page_id, local_filename=name, mimetype=MIMETYPE_PAGE)


def command_for(processor: type[PageProcessor[Any]]) -> Callable[..., None]:
    @click.command()
    @ocrd_cli_options
    def command(*arguments: Any, **options: Any) -> None:
        logging.getLogger("ocrd.processor.base").addFilter(_without_traceback)
        logging.getLogger("ocrd.processor.helpers.run_processor").addFilter(lambda record: not _input_error(record))
        try:
            ocrd_cli_wrap_processor(processor, *arguments, **options)
        except Exception as error:
            # Core reports wrong groups, parameters and paths with these plain types.
            if options.get("debug") or not (
                type(error) in (Exception, ValueError) or isinstance(error, InputError | OSError | etree.XMLSyntaxError)
            ):
                raise
            raise click.ClickException(" ".join(str(error).split())) from None

    return command


def _input_error(record: logging.LogRecord) -> bool:
    return bool(record.exc_info and isinstance(record.exc_info[1], InputError))


def _without_traceback(record: logging.LogRecord) -> bool:
    if _input_error(record):
        record.exc_info = None
    return True
