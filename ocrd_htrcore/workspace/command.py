"""The command line of a processor: core's, but with resume and with errors in one line."""

import logging
import os
from collections.abc import Callable
from typing import Any

import click
from lxml import etree
from ocrd.decorators import ocrd_cli_options, ocrd_cli_wrap_processor
from ocrd_utils import config

from ..runtime.errors import InputError
from .processor import PageProcessor


def command_for(processor: type[PageProcessor[Any]]) -> Callable[..., None]:
    @click.command()
    @ocrd_cli_options
    def command(*arguments: Any, **options: Any) -> None:
        logging.getLogger("ocrd.processor.base").addFilter(_without_traceback)
        logging.getLogger("ocrd.processor.helpers.run_processor").addFilter(lambda record: not _is_plain(record))
        os.environ.setdefault("OCRD_METS_CACHING", "true")  # else each page costs a search of the whole METS
        in_place = options.get("output_file_grp") == options.get("input_file_grp")
        if not (options["overwrite"] or options["debug"] or in_place) and config.OCRD_EXISTING_OUTPUT == "SKIP":
            # Core refuses an existing output group unless it may overwrite. Our processors check each page instead.
            options["overwrite"] = processor.resumes = True
        try:
            ocrd_cli_wrap_processor(processor, *arguments, **options)
        except Exception as error:
            # Core reports wrong groups, parameters and paths with these plain types.
            expected = type(error) in (Exception, ValueError) or isinstance(
                error, InputError | OSError | etree.XMLSyntaxError
            )
            if options["debug"] or not expected:
                raise
            raise click.ClickException(" ".join(str(error).split())) from None

    return command


def _is_plain(record: logging.LogRecord) -> bool:
    """Whether the record is of an error whose message says all."""
    return bool(record.exc_info and isinstance(record.exc_info[1], InputError | OSError))


def _without_traceback(record: logging.LogRecord) -> bool:
    if _is_plain(record):
        record.exc_info = None
    return True
