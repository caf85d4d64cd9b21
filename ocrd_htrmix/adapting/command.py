"""`htrmix finetune`: chooses the way of adapting by what a book has. Bad input stops it before torch is imported."""

from dataclasses import dataclass
from pathlib import Path
from time import monotonic

from ocrd_htrcore.commandline import read_truth
from ocrd_htrcore.groundtruth.lines import NoGroundTruth
from ocrd_htrcore.groundtruth.samples import MACHINE_READ, NO_RUNNING_TEXT, UNTRANSCRIBED, Sample
from ocrd_htrcore.groundtruth.sources import Source
from ocrd_htrcore.networks.store import StoredModel, check_output_folder
from ocrd_htrcore.runtime.console import say
from ocrd_htrcore.runtime.errors import InputError
from ocrd_htrcore.text.normalization import NORMALIZATIONS

from ..catalog import finding as catalog
from ..engines.kinds import RECOGNIZER

_FEWEST_LINES = 5
_UNAIDED_SECONDS = 175


@dataclass(frozen=True)
class Adaptation:
    """The options of `htrmix finetune`."""

    base: str | None = None
    normalization: str = "none"
    trust: bool = False  # machine text as ground truth
    self_training: bool = True
    folds: int = 1
    steps: int | None = None
    seed: int = 0
    device: str = "auto"

    def run(self, sources: list[Source], output: Path) -> str:
        """Save the adapted model, and say how it went."""
        deadline = monotonic() + _UNAIDED_SECONDS  # searching a long book for transcriptions counts too
        bases = [catalog.mixed_model_of(catalog.find(self.base))] if self.base else catalog.mixed_models()
        if output.resolve() in [model.origin or model.folder.resolve() for model in bases]:
            raise InputError(f"{output}: is the mixed model to start from; choose another output folder")
        catalog.check_folds(bases[0]["network"], self.folds)
        samples, fewest = self._transcribed(sources, bases[0]), max(_FEWEST_LINES, 2 * self.folds)
        if len(samples) < fewest and (not self.self_training or self.folds > 1):
            raise InputError(f"{sources[0].path}: has {len(samples)} usable lines; adapting needs at least {fewest}")
        check_output_folder(output, RECOGNIZER)

        from .finetune import finetune, learn_unaided

        if len(samples) < fewest:
            say(f"With fewer than {fewest} transcribed lines, the model learns from the untranscribed ones alone")
            base = bases[0] if self.base else None
            return learn_unaided(sources, base, output, self.seed, self.device, self.steps, deadline)
        normalization, book = NORMALIZATIONS[self.normalization], sources if self.self_training else []
        name, verdict = finetune(
            samples, bases, normalization, output, self.folds, self.seed, self.device, self.steps, book
        )
        if verdict is None:
            return (
                f"Saved {output}, adapted from {name} on all {len(samples)} lines; they are too few to test it on some"
            )
        rates = f"{verdict.before:.2%} with {name}, {verdict.after:.2%} with {output}"
        return f"CER on {verdict.lines} held-back lines: {rates}"

    def _transcribed(self, sources: list[Source], base: StoredModel) -> list[Sample]:
        try:
            return read_truth(sources, self.normalization, self.trust, form=catalog.training_format(base))
        except NoGroundTruth as error:
            # Transcribed lines that could not be used are the user's to mend, and no reason to do without them.
            reasons = set(error.truth.rejected) - {NO_RUNNING_TEXT}
            if self.self_training and reasons and reasons <= {UNTRANSCRIBED, MACHINE_READ}:
                return []
            raise
