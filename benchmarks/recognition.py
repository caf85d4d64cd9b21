"""How recognition depends on its settings and input, and how far its confidence can be trusted.

usage: recognition.py [models] [language] [bitonal] [confidence] [words] [masked] [--keep DIR]
       OTHER=CHECKOUT recognition.py beside [--avx2]
"""

import os
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from harness import altered, binarised, error_rates, hands, in_checkout, kant, main, manuscripts, process, report, run
from lxml import etree
from rapidfuzz.distance import Levenshtein

from ocrd_htrmix.adapting.ranking import estimate_cer
from ocrd_htrmix.decoding.reading import Glyph, Reading
from ocrd_htrmix.engines.ctc.words import WORD, shapes_of


def read(folder: Path, group: str, **parameters: object) -> None:
    process(folder, "htrmix-recognize", "LINES", group, **parameters)
    report(f"CER, {group}", error_rates(folder, group))


def models(root: Path) -> None:
    for model in "auto", "medieval", "cursive":
        read(hands(root), model, model=model, textequiv_level="line")


def language(root: Path) -> None:
    read(hands(root), "greedy", beam_search=False, textequiv_level="line")


def masked(root: Path) -> None:
    read(hands(root), "bert", masked_model="google-bert/bert-base-multilingual-cased")


def beside(root: Path) -> None:
    """Times this checkout and another in turn."""
    checkouts = {"other": os.environ["OTHER"], "this": str(Path(__file__).resolve().parent.parent)}
    for folder in hands(root), kant(root):
        options = "-I", "LINES", "-O", "TIMED", "--overwrite"
        commands = {name: in_checkout(Path(path), "ocrd-htrmix-recognize") for name, path in checkouts.items()}
        rounds = [{name: run(*command, *options, cwd=folder) for name, command in commands.items()} for _ in "123"]
        for name in checkouts:
            seconds, memory = np.median([(times[name].wall, times[name].largest) for times in rounds], 0)
            report(f"{folder.name}, {name}", {"seconds": seconds, "MB": memory})


def bitonal(root: Path) -> None:
    read(altered(hands(root), "bitonal", binarised), "bitonal", textequiv_level="line")


def line_pairs(truths: Path, results: Path) -> Iterator[tuple[str, etree._Element]]:
    """Each true text with the result's line of the same id."""
    for truth in sorted(truths.glob("*.xml")):
        result = etree.parse(results / truth.name.replace("GT", results.name))
        found = {line.get("id"): line for line in result.iter("{*}TextLine")}
        for line in etree.parse(truth).iter("{*}TextLine"):
            if text := line.findtext("{*}TextEquiv/{*}Unicode"):
                yield text, found[line.get("id")]


def confidence(root: Path) -> None:
    folder, points = hands(root), []
    process(folder, "htrmix-recognize", "LINES", "OCR")
    for name, truths in manuscripts(folder).items():
        readings, errors, length = [], 0, 0
        for truth, line in line_pairs(truths, folder / "OCR"):
            text, sure = (
                line.findtext("{*}TextEquiv/{*}Unicode") or "",
                float(line.xpath("string(*[local-name()='TextEquiv']/@conf)") or 0),
            )
            readings.append(Reading((Glyph(text, sure, 0),), sure))
            errors, length = errors + Levenshtein.distance(truth, text), length + len(truth)
            points.append((sure, Levenshtein.distance(truth, text) / len(truth)))
        report(f"CER, {name}", {"true": errors / length, "estimated": estimate_cer(readings)})
    report(
        "line confidence against CER",
        {"Spearman": np.corrcoef([ranks(values) for values in np.transpose(points)])[0, 1]},
    )


def ranks(values: np.ndarray) -> np.ndarray:
    _, groups, counts = np.unique(values, return_inverse=True, return_counts=True)
    return (np.cumsum(counts) - (counts - 1) / 2)[groups]


def words(root: Path) -> None:
    """The share of true lines with as many words as their transcription, in each method's own convention."""
    folder = hands(root)
    process(folder, "htrmix-recognize", "LINES", "OCR")
    for method in "projection", "baselines":
        process(folder, "marginalia-segment", "LINES", f"words-{method}", method=method)
    counts = {
        "words-projection": str.split,
        "words-baselines": lambda text: WORD.findall(shapes_of(text)),
        "OCR": str.split,
    }
    for group, split in counts.items():
        pairs = line_pairs(folder / "GT", folder / group)
        report(
            f"right word count, {group}",
            {"lines": np.mean([len(split(text)) == len(line.findall("{*}Word")) for text, line in pairs])},
        )


if __name__ == "__main__":
    main(__doc__, models, language, bitonal, confidence, words, masked, optional=[beside])
