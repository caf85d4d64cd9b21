"""Self-training: a model learns a book from its own readings of it.

The teacher is the averaged network with beam search and language models, on clean lines. The student must give the
teacher's text from distorted lines, without any language model.
"""

import copy
import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from pathlib import Path
from time import monotonic

import numpy as np

from ocrd_htrcore.groundtruth.samples import Sample
from ocrd_htrcore.imaging.pixels import widen
from ocrd_htrcore.runtime.devices import pick_device
from ocrd_htrcore.text.scores import error_rate
from ocrd_htrcore.training.loop import Plan

from ..catalog.architectures import engine_for
from ..decoding.reading import Reading
from ..engines.interface import Passage
from ..engines.model import Model
from ..training.stage import Stage, train_stage
from .frequencies import Frequencies
from .openlines import inks_for
from .ranking import estimate_cer


@dataclass(frozen=True)
class SelfTrainingSettings:
    """Chosen on held-back training books."""

    rounds: int = 6  # each reads the lines anew
    steps: tuple[int, int] = 15, 60  # of a round: the least and the most
    epochs: float = 1.5  # of a round, within those steps
    seconds: float = 16  # of a round at most, on a slow machine
    columns: int = 4096  # of line images in a step
    kept: float = 0.92  # the surest share of the lines is learnt; with 0.7, the hard letters stay unlearnt
    shortest: int = 4  # characters of a reading that is learnt
    fewest_characters: int = 250  # less text teaches nothing
    hopeless: float = 0.36  # from this estimated CER, the readings are no guide
    # In an unknown script a model can be quite sure, but it reads a slightly wider line otherwise. In a known one, even
    # most of its errors stay the same. The first is the least change that matters, the second is in estimated errors.
    wavering: tuple[float, float] = 0.15, 0.75
    wider: float = 1.18
    trial_lines: int = 50
    # Mending errors changes less text than was wrong, and does not shorten it. A round that does otherwise is undone.
    most_change: float = 1.4  # in estimated errors of the first reading
    most_shrinkage: float = 0.06


SELF_TRAINING = SelfTrainingSettings()


def read_open(model: Model, lines: Sequence[Sample], device: str) -> list[Reading]:
    """Region by region, so that each hand gets its own language."""
    regions = [list(own) for _, own in groupby(lines, lambda line: line.page)]
    passages = [Passage(inks_for(region, model.format), wants_views=False) for region in regions]
    return [reading for _, own in engine_for("", model, pick_device(device)).read(passages) for reading in own]


def pseudo_labelled(lines: Sequence[Sample], readings: Sequence[Reading]) -> list[Sample]:
    ranked = sorted(zip(lines, readings, strict=True), key=lambda pair: -pair[1].confidence)
    surest = ranked[: round(SELF_TRAINING.kept * len(ranked))]
    return [replace(line, text=reading.text) for line, reading in surest if len(reading.text) >= SELF_TRAINING.shortest]


def obstacle_in(model: Model, lines: Sequence[Sample], readings: Sequence[Reading], device: str) -> str:
    """Why the model's readings of these lines cannot teach, if they cannot."""
    if sum(len(reading.text) for reading in readings) < SELF_TRAINING.fewest_characters:
        return f"its {len(readings)} untranscribed lines are too few to learn from"
    if (estimate := estimate_cer(readings)) > SELF_TRAINING.hopeless:
        return f"its estimated CER of {estimate:.0%} is too high to learn from the readings; correct some lines first"
    least, share = SELF_TRAINING.wavering
    if _wavering(model, lines, device) > max(least, share * estimate):
        return "it cannot read this script steadily enough to learn from the readings; correct some lines first"
    return ""


def _wavering(model: Model, lines: Sequence[Sample], device: str) -> float:
    engine = engine_for("", model, pick_device(device))
    inks = inks_for(lines[:: math.ceil(len(lines) / SELF_TRAINING.trial_lines)], model.format)
    passages = [Passage([widen(ink, factor) for ink in inks], wants_views=False) for factor in (1, SELF_TRAINING.wider)]
    usual, wide = (engine.read([passage])[0][1] for passage in passages)
    change = error_rate([reading.text for reading in usual], [reading.text for reading in wide])
    return beyond_chance(change, sum(len(reading.text) for reading in usual))


def beyond_chance(rate: float, characters: int) -> float:
    """Less twice its standard error: the few words of a book's notes would else be refused by chance."""
    return rate - 2 * math.sqrt(rate / max(1, characters))


def self_train(model: Model, lines: Sequence[Sample], plan: Plan, output: Path, deadline: float) -> tuple[Model, str]:
    """A model that has learnt from `lines`, or `model` itself if that is not safe; and what was done.

    No further round begins that would end after the time `deadline` on the monotonic clock.
    """
    first = readings = read_open(model, lines, plan.device)
    if obstacle := obstacle_in(model, lines, first, plan.device):
        return model, obstacle
    frequencies = Frequencies(model, lines, first, plan.device)
    columns = sum(line.ink.shape[1] for line in lines)
    steps = int(np.clip(SELF_TRAINING.epochs * columns / SELF_TRAINING.columns, *SELF_TRAINING.steps))
    for done in range(SELF_TRAINING.rounds):
        began = monotonic()
        student = replace(model, networks=copy.deepcopy(model.networks))
        own = replace(
            plan,
            name=f"self-training, round {done + 1}",
            steps=plan.steps or steps,
            seed=plan.seed + done,
            seconds=SELF_TRAINING.seconds,
        )
        labelled = [replace(line, ink=widen(line.ink, model.stretch)) for line in pseudo_labelled(lines, readings)]
        for network in student.networks:
            train_stage(network, student.alphabet, labelled, [], Stage(own, 0, SELF_TRAINING.columns), output)
        frequencies.restore(student)
        readings = read_open(student, lines, plan.device)
        if fault := _drift(first, readings):
            return model, f"{_rounds_on(lines, done)}; the next was undone, because {fault}"
        model = student
        if monotonic() + (monotonic() - began) > deadline:
            return model, _rounds_on(lines, done + 1)
    return model, _rounds_on(lines, SELF_TRAINING.rounds)


def _rounds_on(lines: Sequence[Sample], count: int) -> str:
    return f"{count} round{'s' * (count != 1)} on {len(lines)} untranscribed lines"


def _drift(first: Sequence[Reading], latest: Sequence[Reading]) -> str:
    """A model grows surer of its own readings whether they are right or not, so its confidence is no test."""
    before, after = ([reading.text for reading in readings] for readings in (first, latest))
    if (change := error_rate(before, after)) > SELF_TRAINING.most_change * estimate_cer(first):
        return f"it changed {change:.1%} of the characters, more than were likely wrong"
    if (shrinkage := 1 - sum(map(len, after)) / sum(map(len, before))) > SELF_TRAINING.most_shrinkage:
        return f"it lost {shrinkage:.0%} of the text"
    return ""
