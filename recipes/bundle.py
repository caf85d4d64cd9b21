"""Copies freshly trained models into the packages, each with its card.

usage: bundle.py MODELS [NAME...]
"""

import json
import shutil
import sys
from dataclasses import dataclass, field
from pathlib import Path

from corpus import HERE, table

from ocrd_htrcore.networks.store import FORMAT

HANDS = {"gothic", "bastarda", "other-medieval", "cursive"}
ALL_GROUPS = {book["group"] for book in table(HERE / "books.tsv")} - {"print-layout-only"}
# The sources that books.tsv does not list give untranscribed pages, or text for synthesis and language models.
UNLISTED = {row["repository"] for row in table(HERE / "sources.tsv")} - {
    b["repository"] for b in table(HERE / "books.tsv")
}
# The first words, lines and attention models were trained before these joined their groups.
LATER = ("JosephHookerHTR", "medieval-czech", "HN2021-", "gt_structure_text")


@dataclass(frozen=True)
class Card:
    folder: str  # below MODELS
    summary: str
    details: str
    groups: set[str]
    more_sources: set[str] = field(default_factory=set)


MEDIEVAL = [f"{code}-medieval" for code in ("de", "es", "fr", "it", "la")]
# Further names of `hands`, each with the languages that it chooses among.
ALIASES = {
    "medieval": ("Book hands and documentary hands, 9th to 16th century", MEDIEVAL),
    "gothic": ("Textualis and rotunda", MEDIEVAL),
    "bastarda": ("Bastarda, hybrida and Gothic cursives", MEDIEVAL),
    "cursive": ("Cursive hands, 16th to 21st century", ["de", "de-early", "en", "es", "fr", "it", "la"]),
    "kurrent": ("German Kurrent and Sütterlin", ["de", "de-early"]),
}
LINE_MODELS = {
    "hands": Card(
        "drawn",
        "All handwriting, 9th to 21st century: German, Latin, French, English, Italian, Spanish",
        "Medieval languages are transcribed graphemically, as in the CREMMA guidelines: abbreviations stay signs, u "
        "stands for u and v, and i for i and j. The others are diplomatic: spelling, accents and abbreviations as "
        "written. Neither has a long s. Spacing and punctuation follow the sources, which differ.\n\n"
        "Beside transcribed lines, the network has seen lines written in the fonts of `recipes/fonts.tsv` (under the "
        "OFL, Apache-2.0 or, by Peter Wiegel, CC BY 3.0 DE) and in the pen courses of `recipes/ductus.tsv`, lines "
        "spliced from real letters, and model-labelled lines. Its last training step, below, took a sample of the "
        "transcribed pages; before it came 12 minutes on an H100, with 108,000 transcribed and 470,000 other lines. "
        "It has seen no real medieval German, and of Kurrent after 1800 only about a hundred real lines.",
        ALL_GROUPS,
        UNLISTED,
    ),
    "print": Card(
        "print",
        "Fraktur and Antiqua, 16th to 20th century: German, Latin, French",
        "As printed, with long s and superscript e. Ligatures are split, and all hyphens are `-`. Modern types are "
        "known only from lines set in the fonts of `recipes/fonts.tsv`.",
        ALL_GROUPS,
        UNLISTED,
    ),
    "spotter": Card(
        "spotter", "Tells print from handwriting", "Latin script only.", HANDS | {"kurrent", "print"}, UNLISTED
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
    "lines": Card(
        "lines", "Marks baselines, script size and orientation", "Latin script only.", HANDS | {"print", "incunabula"}
    ),
}


def card_text(name: str, card: Card, training: dict[str, object]) -> str:
    used = {book["repository"] for book in table(HERE / "books.tsv") if book["group"] in card.groups}
    used = used | card.more_sources if card.more_sources else {r for r in used if not any(part in r for part in LATER)}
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
    shutil.rmtree(target, ignore_errors=True)
    target.mkdir(parents=True)
    for file in description["files"].values():
        shutil.copyfile(source / file, target / file)
    (target / "model.json").write_text(json.dumps(description, ensure_ascii=False, indent=1) + "\n", encoding="utf-8")
    (target / "README.md").write_text(card_text(target.name, card, description["training"]), encoding="utf-8")


def add_alias(target: Path, summary: str, languages: list[str]) -> None:
    description = {"format": FORMAT, "same_as": "hands", "summary": summary, "preferred_languages": languages}
    shutil.rmtree(target, ignore_errors=True)
    target.mkdir()
    (target / "model.json").write_text(json.dumps(description, ensure_ascii=False, indent=1) + "\n", encoding="utf-8")
    (target / "README.md").write_text(
        f"# {target.name}\n\n{summary}.\n\nThis is the model `hands`, kept to the languages {', '.join(languages)}. "
        "[Its card](../hands/README.md) has the data, mostly under CC-BY and CC-BY-SA, with credit and licences.\n",
        encoding="utf-8",
    )


if __name__ == "__main__":
    for package, cards in ("ocrd_htrmix", LINE_MODELS), ("ocrd_marginalia", PAGE_MODELS):
        for name, card in cards.items():
            if name in (sys.argv[2:] or cards):
                bundle(Path(sys.argv[1], card.folder), HERE.parent / package / "models" / name, card)
    for name, (summary, languages) in ALIASES.items():
        add_alias(HERE.parent / "ocrd_htrmix/models" / name, summary, languages)
