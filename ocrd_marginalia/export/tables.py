"""Notes and pen marks as CSV or JSON Lines, one record for each."""

import io
import json
from collections.abc import Sequence
from typing import Any

from ocrd_htrcore.page.xml import points_text
from ocrd_htrcore.runtime.spreadsheets import csv_rows

from ..layout.content import Page

FIELDS = "page", "image", "id", "outline", "kind", "text", "confidence", "detection_confidence", "passage", "page_name"

Row = dict[str, Any]


def records(page: Page) -> list[Row]:
    own = FIELDS[FIELDS.index("id") : FIELDS.index("page_name")]
    notes = [{name: getattr(note, name) for name in own} for note in page.notes]
    unread = {"kind": "mark", "text": "", "confidence": None}
    marks = [{name: unread[name] if name in unread else getattr(mark, name) for name in own} for mark in page.marks]
    return [{"page": page.id, "image": page.image} | record | {"page_name": page.name} for record in notes + marks]


def as_json_lines(pages: Sequence[list[Row]]) -> bytes:
    lines = (json.dumps(r | {"outline": r["outline"].tolist()}, ensure_ascii=False) for page in pages for r in page)
    return "".join(f"{line}\n" for line in lines).encode()


def as_csv(pages: Sequence[list[Row]]) -> bytes:
    with csv_rows(stream := io.BytesIO(), FIELDS) as write:
        for record in (record for page in pages for record in page):
            write(record | {"outline": points_text(record["outline"])})
    return stream.getvalue()
