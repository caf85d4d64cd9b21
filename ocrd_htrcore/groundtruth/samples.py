"""A transcribed line, as all training takes it."""

from collections import Counter
from dataclasses import dataclass, field

from ..arrays import Pixels

SAMPLE_HEIGHT = 48  # a little more than the networks take, so that distorting does not blur
# Reasons why a line is no ground truth.
UNTRANSCRIBED, MACHINE_READ = "without text", "uncorrected machine output (--trust-machine-text takes it)"
NO_RUNNING_TEXT = "tagged as initials, music or signatures"


@dataclass(frozen=True)
class Sample:
    """A line image with its text, and where it comes from."""

    manuscript: str
    page: str
    text: str
    ink: Pixels


@dataclass
class GroundTruth:
    """The lines that an import took, and a count of those that it did not."""

    samples: list[Sample] = field(default_factory=list)
    rejected: Counter[str] = field(default_factory=Counter)  # lines by reason
    example: dict[str, str] = field(default_factory=dict)  # one place for each reason

    def reject(self, reason: str, place: str, count: int = 1) -> None:
        if count:
            self.rejected[reason] += count
            self.example.setdefault(reason, place)

    def extend(self, other: "GroundTruth") -> None:
        self.samples += other.samples
        for reason, count in other.rejected.items():
            self.reject(reason, other.example[reason], count)

    def summary(self) -> str:
        manuscripts = len({sample.manuscript for sample in self.samples})
        head = f"{len(self.samples)} lines of {manuscripts} manuscript(s); {self.rejected.total()} rejected"
        reasons = [f"{count} {why} (first: {self.example[why]})" for why, count in self.rejected.most_common()]
        return head + (": " + "; ".join(reasons) if reasons else "")
