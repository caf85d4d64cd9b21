"""`htrmix eval`: reads ground truth lines with a model and reports the errors."""

from collections.abc import Sequence
from typing import Any

from rich.console import Console
from rich.table import Table

from ..engines.interface import Passage, Recognizer
from ..training.groundtruth import Sample
from ..training.selection import grouped
from .scores import Score


def evaluate(recognizer: Recognizer, samples: Sequence[Sample], confusions: int) -> dict[str, Any]:
    overall, pages = Score(), {}
    for page, lines in grouped(samples, lambda sample: sample.page).items():
        ((model, readings),) = recognizer.read([Passage([line.ink for line in lines])])
        score = Score()
        for line, reading in zip(lines, readings, strict=True):
            score.add(line.text, reading.text)
            overall.add(line.text, reading.text)
        pages[page] = score.figures() | {"model": model}
    return overall.figures() | {"pages": pages, "confusions": overall.commonest(confusions)}


def print_report(report: dict[str, Any]) -> None:
    rates = Table("page", "model", "lines", "CER", "WER")
    rates.columns[0].overflow = "fold"
    for page, row in [*report["pages"].items(), ("all", report)]:
        rates.add_row(page, row.get("model", ""), str(row["lines"]), f"{row['cer']:.2%}", f"{row['wer']:.2%}")
    confusions = Table("truth", "reading", "count", "share")
    for row in report["confusions"]:
        confusions.add_row(
            *(row[side].replace(" ", "␣") for side in ("truth", "reading")), str(row["count"]), f"{row['share']:.1%}"
        )
    Console(markup=False, emoji=False, highlight=False).print(rates, confusions)
