"""Each engine on the same medieval dev lines, in one process and without start-up.

usage: engines.py [lines] [words] [--keep DIR]

Needs the extras calamari and trocr. CHECKPOINTS names a folder with five trained deep3 checkpoints.
"""

import os
import time
from pathlib import Path

from harness import HANDS, MEDIEVAL, main, report, workspace

from ocrd_htrcore.groundtruth.lines import import_lines
from ocrd_htrcore.groundtruth.samples import Sample
from ocrd_htrcore.groundtruth.sources import Source
from ocrd_htrcore.imaging.lineformat import LineFormat
from ocrd_htrcore.text.normalization import Normalization
from ocrd_htrcore.text.scores import error_rate
from ocrd_htrmix.catalog.architectures import load_model
from ocrd_htrmix.catalog.finding import find
from ocrd_htrmix.catalog.loading import load_engine
from ocrd_htrmix.catalog.options import Options
from ocrd_htrmix.decoding.reading import text_of
from ocrd_htrmix.engines.attention.engine import read_words
from ocrd_htrmix.engines.interface import Passage
from ocrd_htrmix.training.words import cut_words

LINES = 12  # of each manuscript; TrOCR is slow


def manuscripts(root: Path, form: LineFormat, *options: object) -> list[list[Sample]]:
    folders = (
        workspace(root / f"{name}-eval{len(options)}", [HANDS / name], "--part", "eval", *options) for name in MEDIEVAL
    )
    return [import_lines([Source(folder, "GT")], Normalization(), form=form).samples for folder in folders]


def lines(root: Path) -> None:
    voters = os.environ["CHECKPOINTS"]
    engines = {
        "auto": Options(),
        "attention": Options("attention"),
        "deep3, one model": Options(f"{voters}/0.ckpt.json"),
        "deep3, five voters": Options(voters),
        "deep3, five voters, through Calamari": Options(voters, engine="calamari"),
        "TrOCR": Options("microsoft/trocr-base-handwritten"),
    }
    for name, options in engines.items():
        engine = load_engine(options)
        chosen = [samples[5 : 5 + LINES] for samples in manuscripts(root, engine.format, "--pages", 1)]
        engine.read([Passage([chosen[0][0].ink])])
        start = time.perf_counter()
        results = engine.read([Passage([sample.ink for sample in samples]) for samples in chosen])
        seconds = time.perf_counter() - start
        readings = [reading.text for _, passage in results for reading in passage]
        truths = [sample.text for samples in chosen for sample in samples]
        report(name, {"CER": error_rate(truths, readings), "lines/s": len(truths) / seconds})


def words(root: Path) -> None:
    """`attention` on all eval words, cut by CTC alignment with the true text."""
    model, rates = load_model(find("attention")), {}
    for name, samples in zip(MEDIEVAL, manuscripts(root, model.format), strict=True):
        cut = cut_words(samples)
        readings = read_words(model.networks[0], model.alphabet, [word.ink for word in cut])
        rates[name] = error_rate([word.text for word in cut], list(map(text_of, readings)))
    report("attention, CER on aligned words", {"mean": sum(rates.values()) / len(rates)} | rates)


if __name__ == "__main__":
    main(__doc__, lines, words)
