"""What a book is called."""

import os
import re
from collections.abc import Sequence
from pathlib import Path

from ocrd_models import OcrdMets

from ocrd_htrcore.workspace.mets import tree_of
from ocrd_htrcore.workspace.mods import description_in

from .record import Record

_SAYS_NOTHING = re.compile(r"(results?|out(put)?|workspace|data|scans?|images?|img|pages|tiff?|jpe?g|png|\.*)[\d_-]*")


def title_of(mets: OcrdMets, file: Path, record: Record | None, page_names: Sequence[str]) -> str:
    """Its title in the METS; or else the first name that says something: its input's, its folder's or its pages'."""
    if title := description_in(tree_of(mets)).title:
        return title
    sources = [Path(page.source).parts for page in record.pages if page.source] if record else []
    common = Path(*os.path.commonprefix(sources))
    names = common.stem if len(set(sources)) == 1 else common.name, file.resolve().parent.name
    span = " – ".join(dict.fromkeys([*page_names[:1], *page_names[-1:]]))
    return next((name for name in names if not _SAYS_NOTHING.fullmatch(name.lower())), span or names[1])
