"""`htrmix eval`: reads ground truth lines with a model and reports the errors."""

from collections.abc import Sequence
from typing import Any

from rich.console import Console
from rich.table import Table

from ocrd_htrcore.groundtruth.samples import Sample
from ocrd_htrcore.groundtruth.selection import grouped
from ocrd_htrcore.runtime.workers import spread, worker_count
from ocrd_htrcore.text.scores import Score

from ..engines.interface import Engine, Passage


def evaluate(engine: Engine, samples: Sequence[Sample], confusions: int) -> dict[str, Any]:
    def read(lines: list[Sample]) -> tuple[str, list[str]]:
        ((model, readings),) = engine.read([Passage([line.ink for line in lines])])
        return model, [reading.text for reading in readings]

    overall, pages, by_page = Score(), {}, grouped(samples, lambda sample: sample.page)
    with spread(read, list(by_page.values()), worker_count("cpu")) as results:
        for (page, lines), result in zip(by_page.items(), results, strict=True):
            (model, texts), score = result(), Score()
            for line, text in zip(lines, texts, strict=True):
                score.add(line.text, text)
                overall.add(line.text, text)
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
