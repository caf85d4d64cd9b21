"""What every recognition engine offers."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice

from ocrd_htrcore.arrays import Pixels
from ocrd_htrcore.imaging.lineformat import LineFormat

from ..decoding.reading import Reading

Spans = Sequence[tuple[int, int]]  # first and last columns in a line image


@dataclass(frozen=True)
class Passage:
    """The lines of one region."""

    inks: Sequence[Pixels]
    production: str = ""  # as in PAGE
    words: Sequence[Spans] = ()  # those that each line has already, for an engine that `reads_words`
    beside: Sequence[str] = ()  # for a note, the lines of the page's main text, which it may quote
    wants_rivals: bool = False  # of its doubtful words, from an engine that has them
    wants_views: bool = True  # of its doubtful lines at other scales, likewise


class Engine:
    """Reads line images. An engine overrides `read_lines`, and `read` if it has use for a line's context."""

    name: str
    format: LineFormat
    reads_words = False

    def read(self, passages: Sequence[Passage]) -> list[tuple[str, list[Reading]]]:
        """For each passage of a page, the name of the model that read it and a reading of each line."""
        readings = iter(self.read_lines([ink for passage in passages for ink in passage.inks]))
        return [(self.name, list(islice(readings, len(passage.inks)))) for passage in passages]

    def read_lines(self, inks: Sequence[Pixels]) -> list[Reading]:
        raise NotImplementedError
