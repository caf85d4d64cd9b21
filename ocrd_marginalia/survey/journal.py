"""What a survey knows of one book, in a file that grows by a line with each page, so that a kill loses none."""

import json
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from pathlib import Path

from ocrd_htrcore.runtime.files import write_atomically
from ocrd_htrcore.workspace.stamps import Stamp

from .finds import Find, Outcome

JOURNALS = ".books"  # their folder


@dataclass(frozen=True)
class JournalPage:
    """A page as the tables name it."""

    key: str  # changes with the place of its scan
    label: str
    identifier: str
    image: str
    link: str  # to the scan, from the survey's folder


@dataclass
class Journal:
    """A book with its pages, and the outcomes so far."""

    book: str
    link: str  # to the book, from the survey's folder
    title: str = ""
    identifier: str = ""
    error: str = ""
    pages: list[JournalPage] = field(default_factory=list)
    outcomes: dict[str, Outcome] = field(default_factory=dict)  # by the page's key

    @classmethod
    def load(cls, file: Path) -> "Journal | None":
        """What is damaged counts as not done."""
        with suppress(OSError, ValueError, TypeError, KeyError), file.open("rb") as lines:
            head = json.loads(lines.readline())
            journal = cls(**head | {"pages": [JournalPage(**page) for page in head["pages"]]})
            for line in lines:
                with suppress(ValueError, TypeError, KeyError):
                    key, own = json.loads(line)
                    finds = [Find(**find) for find in own["finds"]]
                    journal.outcomes[key] = Outcome(finds, Stamp(**own["stamp"]), own["error"])
            return journal
        return None

    def save(self, file: Path) -> None:
        head = vars(self) | {"pages": list(map(asdict, self.pages)), "outcomes": {}}
        write_atomically(file, b"".join([f"{json.dumps(head)}\n".encode(), *map(_line, self.outcomes.items())]))


def add_outcome(file: Path, key: str, outcome: Outcome) -> None:
    with file.open("ab") as stream:
        stream.write(_line((key, outcome)))


def _line(entry: tuple[str, Outcome]) -> bytes:
    return f"{json.dumps([entry[0], asdict(entry[1])])}\n".encode()
