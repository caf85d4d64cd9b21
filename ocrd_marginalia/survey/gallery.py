"""The page on which a survey's finds are judged. With the crops beside it, it opens from disk."""

import json
import re
from pathlib import Path

from ocrd_htrcore.runtime.digests import digest_of
from ocrd_htrcore.runtime.files import read_text, write_atomically

from .journal import Journal

_SITE = Path(__file__).with_name("site")


class Gallery:
    """Gathers the finds, book by book."""

    def __init__(self) -> None:
        self._books: list[dict[str, object]] = []
        self._finds: list[str] = []  # as JSON, which takes the least memory

    def add(self, journal: Journal, repeats: set[str], failed: int) -> None:
        for page in journal.pages:
            for find in journal.outcomes[page.key].finds if page.key in journal.outcomes else ():
                entry = {
                    "id": digest_of((find.crop.rpartition("-")[0], find.box))[:12],  # under it, a verdict is kept
                    "book": len(self._books),
                    "kind": "recurring" if find.crop in repeats else find.kind,
                    "score": find.score,
                    "crop": find.crop,
                    "frame": find.box_in_crop,
                    "place": find.box,
                }
                names = {"label": page.label, "identifier": page.identifier, "link": page.link}
                self._finds.append(json.dumps(entry | names, separators=(",", ":")))
        facts = {"pages": len(journal.pages), "failed": failed, "error": journal.error}
        self._books.append({"book": journal.book, "link": journal.link, "title": journal.title} | facts)

    def write(self, file: Path) -> None:
        data = f'{{"books":{json.dumps(self._books)},"finds":[{",".join(self._finds)}]}}'
        parts = {name: read_text(_SITE / name) for name in ("gallery.css", "gallery.js")}
        parts["data"] = data.replace("<", "\\u003c")  # a title must not end the script element
        page = re.sub(r"\{\{([\w.]+)\}\}", lambda name: parts[name[1]], read_text(_SITE / "gallery.html"))
        write_atomically(file, page.encode())
