"""Writes a page's result over an earlier one, and keeps what people have checked there."""

import logging
from collections.abc import Sequence
from pathlib import Path

from ocrd_models.ocrd_page import PcGtsType

from ..page.documents import write_page
from ..page.grafting import graft_checked
from ..runtime.errors import InputError
from ..runtime.files import copy_atomically
from .corrections import edits_in, read_copy
from .stamps import Stamp


def finish_result(
    document: PcGtsType,
    file: Path,
    stamp: Stamp,
    copies: Sequence[Path],
    log: logging.Logger,
    earlier: Path | None = None,
) -> None:
    """`copies` are corrected copies of the page. `earlier` is the result before this one, if that is not in `file`."""
    page, former = document.get_Page(), file if file.exists() else earlier
    for copy in copies:
        graft_checked(read_copy(copy).get_Page(), page)
    if former:
        try:
            graft_checked(edits_in(former, stamp.given), page)
        except InputError as error:
            copy_atomically(former, kept := file.with_suffix(".damaged"))
            log.warning("%s; it is kept as %s", error, kept)
    stamp.put_on(document)
    write_page(document, file)
