"""Trains the bundled line readers from shards. It needs no OCR-D, resumes, and keeps to the given time.

usage: readers.py WORK STAGE MINUTES

start        the large network from random weights, on real and rendered lines
hands        goes on from there, with short pieces, spliced lines and lines that it labels itself
drawn        goes on gently, with the German scripts of ductus.py, and keeps half of the change
print-start  the compact network from random weights, on real and rendered print
print        goes on from there, with short pieces
"""

import gc
import multiprocessing
import sys
from collections import Counter
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np
import torch
from labelling import labelled
from pack import FORM
from render import some_words

from ocrd_htrcore.groundtruth.samples import Sample
from ocrd_htrcore.groundtruth.selection import grouped, is_held_back
from ocrd_htrcore.groundtruth.shards import SUFFIX, read_shard
from ocrd_htrcore.networks.store import read_model
from ocrd_htrcore.runtime.console import say
from ocrd_htrcore.runtime.devices import pick_device
from ocrd_htrcore.runtime.hardware import core_count
from ocrd_htrcore.text.normalization import NORMALIZATIONS
from ocrd_htrcore.text.scores import error_rate
from ocrd_htrcore.training.loop import Plan
from ocrd_htrmix.catalog.architectures import load_model, trainable_copy, untrained_model
from ocrd_htrmix.decoding.alphabet import decompose
from ocrd_htrmix.engines.model import Model
from ocrd_htrmix.synthesis.splicing import ReadLine, TypeCase, short_pieces
from ocrd_htrmix.training.ctc import read_greedily, sample_glyphs
from ocrd_htrmix.training.recipe import STEP_COLUMNS
from ocrd_htrmix.training.stage import Stage, go_halfway_back, train_stage

Groups = dict[str, list[Sample]]

# How often each group of lines comes up.
REAL = {"gothic": 13, "bastarda": 10, "other-medieval": 6, "charters": 1.5, "cursive": 19, "kurrent": 7}
REAL |= {"german": 0.5, "incunabula": 0.5, "print": 2}
RENDERED = {"rendered-kurrent": 14, "rendered-latin": 9, "rendered-gothic": 4, "rendered-type": 0.5}
LABELLED = {"labelled-kurrent": 4, "labelled-plates": 0.7, "labelled-bastarda": 3, "labelled-cursive": 3}
SHARES = {
    "start": REAL | RENDERED,
    "hands": REAL
    | RENDERED
    | LABELLED
    | {"pieces": 22, "spliced-kurrent": 6, "spliced-plates": 4, "spliced-bastarda": 6, "spliced-cursive": 6},
    "print-start": {"print": 80, "rendered-type": 15},
    "print": {"print": 80, "rendered-type": 12, "pieces": 15},
    "drawn": {"gothic": 10, "bastarda": 12, "other-medieval": 6, "cursive": 19, "kurrent": 10}
    | {"rendered-bastarda": 18, "rendered-chancery": 18, "rendered-latin": 5, "rendered-kurrent": 2},
}
# The groups whose letters are joined anew, the languages that they then write, and how many lines.
SPLICED = {
    "spliced-kurrent": (["kurrent", "labelled-kurrent"], ["de"] * 5 + ["de-early"], 40_000),
    "spliced-plates": (["labelled-plates"], ["de"], 20_000),
    "spliced-bastarda": (["bastarda", "labelled-bastarda", "gothic"], ["de-medieval"], 50_000),
    "spliced-cursive": (
        ["cursive", "labelled-cursive", "other-medieval"],
        ["la", "la", "la", "de", "it", "es"],
        50_000,
    ),
}
# Rendered lines lend the letters that a whole group lacks.
LENDERS = {f"spliced-{name}": "rendered-kurrent" for name in ("kurrent", "plates")}
LENDERS |= {"spliced-bastarda": "rendered-gothic", "spliced-cursive": "rendered-latin"}
BOOK_BALANCE = 0.35  # a line of a book with n lines comes up in proportion to n to the minus this
RAREST = 12  # a line with a character that occurs less often is left out
LINES_A_CASE = 80
RATES = {"start": 0.003, "hands": 0.002, "print-start": 0.004, "print": 0.002, "drawn": 0.0003}


def load(shards: Path, names: Sequence[str]) -> Groups:
    files = [(name, file) for name in names for file in sorted(shards.glob(f"{name}-[0-9]*{SUFFIX}"))]
    groups: Groups = {}
    with ThreadPoolExecutor(core_count()) as pool:
        for (name, _), lines in zip(files, pool.map(lambda job: read_shard(job[1], FORM), files), strict=True):
            groups.setdefault(name, []).extend(lines)
    return groups


def label(model: Model, shards: Path, group: str) -> list[Sample]:
    (lines,) = load(shards, [f"untranscribed-{group}"]).values()
    readings = sample_glyphs(model.networks[0], model.alphabet, lines)
    return list(filter(None, (labelled(group, *pair) for pair in zip(lines, readings, strict=True))))


def without_rare_characters(groups: Groups) -> Groups:
    counts = Counter(decompose("".join(line.text for lines in groups.values() for line in lines)))
    rare = {character for character, count in counts.items() if count < RAREST}
    return {name: [x for x in lines if rare.isdisjoint(decompose(x.text))] for name, lines in groups.items()}


def chances_of(groups: Groups, shares: dict[str, float]) -> np.ndarray:
    parts = []
    for name, lines in groups.items():
        sizes = Counter(line.manuscript for line in lines)
        weights = np.array([max(sizes[line.manuscript], 100) for line in lines], float) ** -BOOK_BALANCE
        parts.append(weights / weights.sum() * shares[name])
    chances = np.concatenate(parts)
    return chances / chances.sum()


def _some(lines: list[Sample], group: str) -> list[Sample]:
    return lines[:: -(-len(lines) // (3000 if "kurrent" in group or "labelled" in group else 500))]


class Recutting:
    """Short pieces and spliced lines, from where a network sees the letters of the real lines."""

    def __init__(self, model: Model, groups: Groups, texts: Path) -> None:
        self._texts, self._books = texts, {}
        for name, lines in groups.items():
            lines = [x for book in grouped(lines, lambda x: x.manuscript).values() for x in _some(book, name)]
            for line, glyphs in zip(lines, sample_glyphs(model.networks[0], model.alphabet, lines), strict=True):
                self._books.setdefault((name, line.manuscript), []).append(ReadLine(line.ink, line.text, glyphs))

    def jobs(self, shares: dict[str, float]) -> list[tuple[str, tuple[str, str], int]]:
        """The group to make, the book to make it from, and how many lines."""
        jobs = [("pieces", book, len(lines)) for book, lines in self._books.items() if book[0] not in RENDERED]
        for name in filter(shares.__contains__, SPLICED):
            sources, _, count = SPLICED[name]
            fewest = 8 if name == "spliced-plates" else 60
            sizes = {
                book: len(lines) for book, lines in self._books.items() if book[0] in sources and len(lines) >= fewest
            }
            weights = {book: size**0.5 * (1 if book[0] in sources[:2] else 0.25) for book, size in sizes.items()}
            for book, weight in weights.items():
                wanted = round(count * weight / sum(weights.values()))
                jobs += [(name, book, min(400, wanted - done)) for done in range(0, wanted, 400)]
        return jobs

    def run(self, seed: int, name: str, book: tuple[str, str], count: int) -> list[Sample]:
        random, lines = np.random.default_rng(seed), self._books[book]
        if name == "pieces":
            pieces = [piece for line in lines for piece in short_pieces(line, random) if random.random() < 0.5]
            return [Sample(book[1], name, *piece) for piece in pieces]
        sources, languages, _ = SPLICED[name]
        first = random.integers(max(1, len(lines) - LINES_A_CASE))  # neighbouring lines are in one hand
        lender = LENDERS[name]
        others = [line for (group, _), other in self._books.items() if group == sources[0] for line in other]
        others = [line for line in others if not set("wkzäöüßæ").isdisjoint(line.text)]
        others = [pool[k] for pool in (others, self._books[lender, lender]) for k in random.permutation(len(pool))[:50]]
        case = TypeCase(lines[first : first + LINES_A_CASE])
        spare = TypeCase(others)
        texts = (some_words(self._texts, str(random.choice(languages)), random) for _ in range(count))
        return [Sample(name, name, *line) for text in texts if (line := case.set(text, spare, random))]


def _recut(seed: int, job: tuple[str, tuple[str, str], int]) -> list[Sample]:
    return RECUTTING.run(seed, *job)


def recut(model: Model, groups: Groups, texts: Path, shares: dict[str, float]) -> Groups:
    global RECUTTING  # the workers inherit it; it is too large to send
    RECUTTING, made = Recutting(model, groups, texts), {}
    jobs = RECUTTING.jobs(shares)
    cv2.setNumThreads(1)
    with multiprocessing.get_context("fork").Pool(core_count()) as pool:
        for (name, *_), lines in zip(jobs, pool.starmap(_recut, enumerate(jobs), 2), strict=True):
            made.setdefault(name, []).extend(lines)
    return made


def main(work: Path, stage: str, minutes: float) -> None:
    torch.manual_seed(0)
    gc.disable()  # millions of small objects, and no cycles
    is_print = stage.startswith("print")
    normalization, shares = NORMALIZATIONS["print" if is_print else "graphemic"], SHARES[stage]
    base = {"hands": "start", "drawn": "hands", "print": "print-start"}.get(stage)
    model = untrained_model("compact" if is_print else "large", normalization)
    model = load_model(read_model(work / "models" / base)) if base else model
    groups, validation = load(work / "shards", list(shares)), []
    if base:
        model.networks[0].to(pick_device(), memory_format=torch.channels_last)
    for name in filter(shares.__contains__, LABELLED):
        groups[name] = label(model, work / "shards", name.removeprefix("labelled-"))
    if not is_print and "print" in groups:
        groups["print"] = [replace(line, text=normalization(line.text)) for line in groups["print"]]
    groups = without_rare_characters(groups)
    for name in filter(REAL.__contains__, groups):
        held_back = [line for line in groups[name] if is_held_back(line.manuscript)]
        groups[name] = [line for line in groups[name] if not is_held_back(line.manuscript)]
        validation += held_back[:: max(1, round(len(held_back) / 12 / min(shares[name], 50)))]
    say(f"loaded {sum(map(len, groups.values()))} lines")
    if "pieces" in shares:
        groups |= recut(model, groups, work / "texts", shares)
    say(", ".join(f"{len(lines)} {name}" for name, lines in groups.items()))
    lines = [line for group in groups.values() for line in group]
    model.networks[0].cpu()
    model = trainable_copy(model, [line.text for line in lines], 1)
    plan = Plan(stage, 10**6, RATES[stage], checks=6, patience=9, seed=list(SHARES).index(stage), seconds=60 * minutes)
    output, columns = work / "models" / stage, STEP_COLUMNS[pick_device()]
    chances = chances_of(groups, shares)
    # No held-back book is German, so those cannot choose the weights that are to learn it.
    judges = [] if stage == "drawn" else validation
    train_stage(model.networks[0], model.alphabet, lines, judges, Stage(plan, 0, columns), output, chances)
    if stage == "drawn":
        go_halfway_back(model.networks[0], load_model(read_model(work / "models/hands")).networks[0])
    readings = read_greedily(model.networks[0].to(pick_device()), model.alphabet, validation)
    error = error_rate([line.text for line in validation], readings)
    model.networks[0].cpu()
    real = [line for name in groups if name in REAL for line in groups[name]]
    model.training = {
        "transcribed_lines": len(real),
        "manuscripts": len(grouped(real, lambda line: line.manuscript)),
        "other_lines": len(lines) - len(real),
        "minutes": minutes,
        "device": torch.cuda.get_device_name() if torch.cuda.is_available() else "CPU",
        "validation_cer": round(error, 4),
    }
    model.save(output, "")


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2], float(sys.argv[3]))
