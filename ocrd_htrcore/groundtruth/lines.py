"""The one importer of transcribed lines, for training, fine-tuning and evaluation."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from ..arrays import Pixels
from ..imaging.lineformat import LineFormat
from ..runtime.errors import InputError
from ..text.normalization import Normalization
from .samples import SAMPLE_HEIGHT, GroundTruth
from .shards import read_shard, shards_in
from .sources import Source

TRAINING_FORMAT = LineFormat(SAMPLE_HEIGHT)


class NoGroundTruth(InputError):
    """No line of the sources can be used. `truth` says why."""

    truth: GroundTruth


def import_lines(
    sources: Iterable[Source],
    normalization: Normalization,
    trust_machine_text: bool = False,
    cache: Path | None = None,
    form: LineFormat = TRAINING_FORMAT,
) -> GroundTruth:
    """Cut out every transcribed line. `cache` keeps the cut lines for the next run over the same files."""
    sources = list(sources)
    truth = GroundTruth()
    for source in sources:
        if shards := shards_in(source):
            truth.samples += [sample for shard in shards for sample in read_shard(shard, form)]
            continue
        from .cutting import cut_source

        truth.extend(cut_source(source, form, trust_machine_text, cache))
    candidates, truth.samples = truth.samples, []
    for sample in candidates:
        text = normalization(sample.text)
        if not text or normalization.rejects(text):
            truth.reject("with editorial markup or foreign characters", sample.page)
        elif not _text_fits(text, sample.ink, form):
            truth.reject("with a text that does not fit the line's width", sample.page)
        else:
            truth.samples.append(replace(sample, text=text))
    if not truth.samples:
        error = NoGroundTruth(
            f"{', '.join(str(source.path) for source in sources)}: no ground truth: {truth.summary()}"
        )
        error.truth = truth
        raise error
    return truth


def _text_fits(text: str, ink: Pixels, form: LineFormat) -> bool:
    width_in_heights = ink.shape[1] / ink.shape[0]
    densest = 9 if form.height and not form.centring else 18  # Calamari leaves the script about half as large
    return len(text) / densest <= width_in_heights <= 4 + 1.5 * len(text)
