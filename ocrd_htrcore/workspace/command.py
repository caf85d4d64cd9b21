"""The command line of a processor: core's, but with resume, with a shared METS and with errors in one line."""

import logging
import os
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any

import click
from lxml import etree
from ocrd import Resolver, run_processor
from ocrd.decorators import ocrd_cli_options, ocrd_cli_wrap_processor
from ocrd.processor.base import ResourceNotFoundError
from ocrd_utils import config, initLogging, parse_json_string_or_file, set_json_key_value_overrides
from ocrd_validators import WorkspaceValidator

from ..runtime.errors import InputError
from ..runtime.hardware import core_count
from ..runtime.tuning import cache_few_kernels, limit_threads, tune_process
from .locking import SharedWorkspace
from .processor import PageProcessor

# With any of these options, core's own command line does all.
_LEFT_TO_CORE = (
    *("help", "version", "dump_json", "dump_module_dir", "resolve_resource", "show_resource", "list_resources"),
    *("subcommand", "queue", "database", "profile", "profile_file", "debug"),
)


def command_for(processor: type[PageProcessor]) -> Callable[..., None]:
    @click.command()
    @ocrd_cli_options
    def command(**options: Any) -> None:
        _tune()
        try:
            has_groups = options.get("input_file_grp") and options.get("output_file_grp")
            if not has_groups or any(map(options.get, _LEFT_TO_CORE)) or "CPU" in config.OCRD_PROFILE:
                ocrd_cli_wrap_processor(processor, **options)
            else:
                _process(processor, options)
        except Exception as error:
            # Core reports wrong groups, parameters and paths with these plain types.
            expected = type(error) in (Exception, ValueError) or isinstance(
                error, InputError | OSError | etree.XMLSyntaxError
            )
            if options["debug"] or not expected:
                raise
            raise click.ClickException(" ".join(str(error).split())) from None

    return command


def _tune() -> None:
    tune_process()
    cache_few_kernels()
    if config.OCRD_MAX_PARALLEL_PAGES > 1:
        limit_threads(max(1, core_count() // config.OCRD_MAX_PARALLEL_PAGES))
    os.environ.setdefault("OCRD_METS_CACHING", "true")  # else each page costs a search of the whole METS
    logging.getLogger("ocrd.processor.base").addFilter(_without_traceback)
    logging.getLogger("ocrd.processor.helpers.run_processor").addFilter(lambda record: not _is_plain(record))


def _process(processor: type[PageProcessor], options: dict[str, Any]) -> None:
    """Core's command line refuses an output group that exists. Our processors look at each page of it instead."""
    initLogging()
    parameter = parse_json_string_or_file(*options["parameter"], resolve_preset_file=partial(_preset, processor))
    set_json_key_value_overrides(parameter, *options["parameter_override"])
    resolver, groups = Resolver(), {name: options[name] for name in ("input_file_grp", "output_file_grp")}
    folder, mets, _, server = resolver.resolve_mets_arguments(
        options["working_dir"], options["mets"], None, options["mets_server_url"]
    )
    workspace = resolver.workspace_from_url(mets, folder, mets_server_url=server)
    if options["overwrite"]:
        config.OCRD_EXISTING_OUTPUT = "OVERWRITE"  # this is how core passes that option on
    may_exist = options["overwrite"] or (config.OCRD_EXISTING_OUTPUT != "ABORT" and len(set(groups.values())) > 1)
    must_be_new = "" if may_exist else groups["output_file_grp"]
    report = WorkspaceValidator.check_file_grp(workspace, groups["input_file_grp"], must_be_new, options["page_id"])
    if not report.is_valid:
        raise InputError(f"invalid file groups: {'; '.join(report.errors)}")
    shared = workspace if server else SharedWorkspace(workspace)
    run_processor(
        processor,
        workspace=shared,
        page_id=options["page_id"],
        log_level=options.get("log_level"),
        parameter=parameter,
        **groups,
    )


def _preset(processor: type[PageProcessor], name: str) -> str | None:
    """A bundled model's name stands for its preset."""
    for spelling in name, f"{name}.json":
        with suppress(ResourceNotFoundError):
            if os.path.isfile(found := processor(None).resolve_resource(spelling)):
                return found
    return None


def _is_plain(record: logging.LogRecord) -> bool:
    """Whether the record is of an error whose message says all."""
    return bool(record.exc_info and isinstance(record.exc_info[1], InputError | OSError))


def _without_traceback(record: logging.LogRecord) -> bool:
    if _is_plain(record):
        record.exc_info = None
    return True
