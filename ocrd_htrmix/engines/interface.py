"""What every recognition engine offers."""

from collections.abc import Sequence
from typing import Protocol

from ..arrays import Pixels
from ..decoding.reading import Reading


class Recognizer(Protocol):
    height: int  # of the line images it takes

    def read(self, regions: Sequence[Sequence[Pixels]]) -> list[tuple[str, list[Reading]]]:
        """For each region of a page, the name of the model that read it and a reading of each line."""
        ...
