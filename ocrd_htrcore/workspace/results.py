"""Writes a page's result over an earlier one, and keeps what people have checked or drawn there."""

import logging
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

from ocrd_models.ocrd_page import PageType, PcGtsType

from ..page.arranging import forget_text, placed_lines
from ..page.documents import write_page
from ..page.grafting import graft_checked
from ..runtime.errors import InputError
from ..runtime.files import copy_atomically
from .corrections import edits_in, given_lines, read_copy
from .stamps import Stamp


def finish_result(
    document: PcGtsType,
    file: Path,
    stamp: Stamp,
    copies: Sequence[Path],
    log: logging.Logger,
    earlier: Path | None = None,
    read: Callable[[PageType], object] | None = None,
) -> None:
    """`copies` are corrected copies of the page. `earlier` is the result before this one, if that is not in `file`.

    `read` gives text to the lines that have none. With it, the unchecked lines in people's boxes are read anew.
    """
    page, former = document.get_Page(), file if file.exists() else earlier
    stamp = replace(stamp, given=given_lines(page))  # as they are now: the detector may have trimmed some
    sources = [read_copy(copy).get_Page() for copy in copies]
    if former:
        try:
            sources.append(edits_in(former, stamp.given))
        except InputError as error:
            copy_atomically(former, kept := file.with_suffix(".damaged"))
            log.warning("%s; it is kept as %s", error, kept)
    # Even with nothing to take over, the removals that came with the input apply to what was found now.
    sources = sources or [PageType(imageWidth=page.imageWidth, imageHeight=page.imageHeight)]
    outdated = {id(line): line for source in sources for line in graft_checked(source, page)}
    unread = [pair for pair in placed_lines(page) if id(pair[1]) in outdated]
    if read and unread:
        for region, line in unread:
            forget_text(region, line)
        read(page)
    stamp.put_on(document)
    write_page(document, file)
