"""Copies freshly trained models into the packages, each with its card.

usage: bundle.py MODELS [NAME...]
"""

import json
import shutil
import sys
from dataclasses import dataclass
from pathlib import Path

from corpus import HERE, table

HANDS = {"gothic", "bastarda", "other-medieval", "cursive"}
READERS = HANDS | {"charters", "print", "german"}  # all five start from one model of these
GRAPHEMIC = (
    "Graphemic, as in the CREMMA guidelines: abbreviations stay signs, u stands for u and v, i for i and j, and there "
    "is no long s. Spacing and punctuation follow the sources, which differ. The alphabet has umlauts, ß and "
    "superscript vowels, learnt from German print, rendered text and present-day place names. Accuracy on German "
    "manuscripts was never measured."
)
STYLE = (
    "The network is that of `medieval`: refining it on this style did not lower the error on held-back manuscripts. "
    f"Only the language model of the style is added. {GRAPHEMIC}"
)


@dataclass(frozen=True)
class Card:
    folder: str  # below MODELS
    summary: str
    details: str
    groups: set[str]
    decoding: dict[str, float] | None = None


MEDIEVAL_DECODING = {"weight": 0.35, "bonus": 0.8, "space_cost": 1.7, "faintest": 0.02}
LINE_MODELS = {
    "medieval": Card(
        "medieval", "Book hands and documentary hands, 9th to 16th century", GRAPHEMIC, READERS, MEDIEVAL_DECODING
    ),
    "gothic": Card("medieval/gothic", "Textualis and rotunda", STYLE, READERS, MEDIEVAL_DECODING),
    "bastarda": Card("medieval/bastarda", "Bastarda, hybrida and Gothic cursives", STYLE, READERS, MEDIEVAL_DECODING),
    "cursive": Card(
        "cursive",
        "Cursive hands, 16th to 21st century, mostly French",
        "Diplomatic: spelling, accents and abbreviations as written, but no long s. The alphabet has umlauts, ß and "
        "superscript vowels, learnt from German print, rendered text and present-day place names. It has seen no "
        "Kurrent, and accuracy on German manuscripts was never measured.",
        READERS,
        {"weight": 0.55, "bonus": 1.3, "faintest": 0.006},
    ),
    "print": Card(
        "print",
        "Fraktur and Antiqua, 16th to 19th century: German, Latin, French",
        "As printed, with long s and superscript e. Ligatures are split, and all hyphens are `-`.",
        READERS,
    ),
    "attention": Card(
        "attention",
        "Single words, mostly of medieval hands; a slim AttentionHTR",
        "Graphemic, like `medieval`, and less accurate than it. Its training words were cut from the lines by CTC "
        "alignment with the bundled line models, so their boundaries are model-labelled.",
        {"gothic", "bastarda", "cursive"},
    ),
    "words": Card(
        "words", "Tells letters, spaces and punctuation apart", "Latin script only.", HANDS | {"print", "incunabula"}
    ),
}
PAGE_MODELS = {
    "notes": Card(
        "notes",
        "Finds handwritten and printed notes, text blocks, page numbers, running titles and catchwords",
        "A Faster R-CNN on three stages of timm's `resnet18.a1_in1k` (Wightman et al., Apache-2.0), trained on real "
        "and synthesised pages. Outside OCR-D-GT-VD-SBB, whether a note is handwritten or printed is model-labelled, "
        "by book. Very few of the real pages show handwriting on print.",
        HANDS | {"print", "incunabula", "print-layout-only"},
    ),
    "lines": Card(
        "lines", "Marks baselines, script size and orientation", "Latin script only.", HANDS | {"print", "incunabula"}
    ),
}


def card_text(name: str, card: Card, training: dict[str, object]) -> str:
    used = {book["repository"] for book in table(HERE / "books.tsv") if book["group"] in card.groups}
    used |= {"nauman-riaz/DHSD"} if "german" in card.groups else set()
    sources = [row for row in table(HERE / "sources.tsv") if row["repository"] in used]
    facts = "".join(f"| {key.replace('_', ' ').replace('cer', 'CER')} | {value} |\n" for key, value in training.items())
    credits = "".join(f"| {row['repository']} | {row['credit']} | {row['licence as stated']} |\n" for row in sources)
    return (
        f"# {name}\n\n{card.summary}.\n\n{card.details}\n\n"
        "## Last training step\n\n"
        f"| | |\n|---|---|\n{facts}\n"
        "`recipes/models.mk` has the commands, and `docs/benchmarks.md` the figures on unseen books.\n\n"
        "## Data\n\n"
        "These GitHub repositories went into the model or its base; `recipes/books.tsv` lists the books, whose "
        "grouping by script is model-labelled. The libraries that made the scans may have narrower terms, in "
        "particular for commercial use; those were not checked.\n\n"
        f"| Repository | Credit | Licence as stated |\n|---|---|---|\n{credits}"
    )


def bundle(source: Path, target: Path, card: Card) -> None:
    description = json.loads((source / "model.json").read_text(encoding="utf-8")) | {"summary": card.summary}
    description |= {"decoding": card.decoding} if card.decoding else {}
    shutil.rmtree(target, ignore_errors=True)
    target.mkdir(parents=True)
    for file in description["files"].values():
        shutil.copyfile(source / file, target / file)
    (target / "model.json").write_text(json.dumps(description, ensure_ascii=False, indent=1) + "\n", encoding="utf-8")
    (target / "README.md").write_text(card_text(target.name, card, description["training"]), encoding="utf-8")


if __name__ == "__main__":
    for package, cards in ("ocrd_htrmix", LINE_MODELS), ("ocrd_marginalia", PAGE_MODELS):
        for name, card in cards.items():
            if name in (sys.argv[2:] or cards):
                bundle(Path(sys.argv[1], card.folder), HERE.parent / package / "models" / name, card)
