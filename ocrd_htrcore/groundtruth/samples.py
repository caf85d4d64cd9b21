"""A transcribed line, as all training takes it."""

from dataclasses import dataclass

from ..arrays import Pixels

SAMPLE_HEIGHT = 48  # a little more than the networks take, so that distorting does not blur


@dataclass(frozen=True)
class Sample:
    manuscript: str
    page: str
    text: str
    ink: Pixels
    machine_read: bool = False
