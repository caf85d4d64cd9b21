"""The experiment of Reul et al. 2022: fine-tunes on the first training pages of a manuscript and scores its eval pages.

usage: adaptation.py [unaided] [several_hands] [long_book] [with_the_rest] [four_pages]
                     [two_pages] [curve] [starts] [suggestions] [--keep DIR]

With --keep, a model that is there already is not trained again.
MANUSCRIPTS narrows `unaided` and `with_the_rest` to some names.
"""

import json
import os
import random
import shutil
from itertools import accumulate, cycle
from pathlib import Path
from statistics import mean

from harness import CURSIVE, GATHERED, GERMAN, HANDS, MEDIEVAL, main, process, report, run, score, workspace
from lxml import etree

COUNTS = 0, 2, 4, 8, 16, 32
BUDGET = 3000  # characters transcribed at random; about two pages


def folder_of(name: str) -> Path:
    return GATHERED / "german" / name if name in GERMAN else HANDS / name


def training_pages(root: Path, name: str, count: int) -> Path:
    return workspace(root / f"{name}-{count}", [folder_of(name)], "--part", "train", "--pages", count)


def eval_pages(root: Path, name: str) -> Path:
    return workspace(root / name, [folder_of(name)], "--part", "eval")


def trained(root: Path, name: str, label: str, *command: object) -> dict[str, float]:
    """The figures of the model that an `htrmix` command makes or, without a command, of `auto`."""
    test, record = eval_pages(root, name), root / f"{name}-{label}.json"
    if not record.exists():
        model = str(root / f"{name}-{label}.model") if command else "auto"
        seconds = run("htrmix", *command, "-o", model).wall if command else 0
        process(test, "htrmix-recognize", "LINES", "OCR", model=model, textequiv_level="line")
        shutil.rmtree(test / "suggested", ignore_errors=True)
        guess = run("htrmix", "suggest", test / "LINES", "--model", model, "--json", "-o", test / "suggested").output
        figures = {"CER": score("text", test / "GT", test / "OCR")["cer"], "seconds": seconds}
        record.write_text(json.dumps(figures | {"estimate": json.loads(guess)["estimated_cer"]}))
    report(f"{name}, {label}", figures := json.loads(record.read_text()))
    return figures


def adapted(root: Path, name: str, count: int) -> float:
    command = ("finetune", "-m", training_pages(root, name, count) / "mets.xml", "-I", "GT") if count else ()
    return trained(root, name, f"{count} pages", *command)["CER"]


def counts_for(name: str) -> list[int]:
    return [count for count in COUNTS if count <= len(json.loads((HANDS / name / "split.json").read_text())["train"])]


def two_pages(root: Path) -> None:
    report("medieval, 2 pages", {"CER": mean(adapted(root, name, 2) for name in MEDIEVAL)})


def chosen() -> list[str]:
    """All ten manuscripts, or those in MANUSCRIPTS."""
    return os.environ.get("MANUSCRIPTS", "").split() or MEDIEVAL + CURSIVE + GERMAN


def unaided(root: Path) -> None:
    """From the untranscribed lines of all pages of a manuscript, its eval pages among them."""
    gains = []
    for name in chosen():
        book = workspace(root / f"{name}-all", [folder_of(name)])
        after = trained(root, name, "unaided", "finetune", "-m", book / "mets.xml", "-I", "LINES")["CER"]
        gains.append(1 - after / adapted(root, name, 0))
    report("unaided", {"share of errors gone": mean(gains), "least": min(gains)})


def several_hands(root: Path, names: tuple[str, ...] = ("leipzig-ub-758", "genlis-journal", "hennig-diary")) -> None:
    """One book that is bound together from three scripts and languages."""
    book, model = workspace(root / "several", list(map(folder_of, names))), root / "several.model"
    report("several hands", {"seconds": run("htrmix", "finetune", book / "LINES", "-o", model).wall})
    for name in names:
        process(test := eval_pages(root, name), "htrmix-recognize", "LINES", "SEVERAL", model=str(model))
        after = score("text", test / "GT", test / "SEVERAL")["cer"]
        report(f"{name}, among several hands", {"before": adapted(root, name, 0), "after": after})


def long_book(root: Path, pages: int = 2000) -> None:
    """The pages of the densest manuscript, repeated."""
    source, folder = workspace(root / "bnf-fr-412-all", [folder_of("bnf-fr-412")]), root / "long"
    shutil.rmtree(folder, ignore_errors=True)
    (folder / "pages").mkdir(parents=True)
    (folder / "IMG").symlink_to(source / "IMG")
    for number, file in zip(range(pages), cycle(sorted(source.glob("LINES/*.xml"))), strict=False):
        shutil.copyfile(file, folder / f"pages/{number:04}.xml")
    timing = run("htrmix", "finetune", folder / "pages", "-o", folder / "model")
    report(f"{pages} pages, unaided", {"seconds": timing.wall, "MB": timing.largest})


def with_the_rest(root: Path, count: int = 2) -> None:
    """Transcribed pages, and the lines of all pages without their text."""
    for name in chosen() if count == 2 else MEDIEVAL:
        book = workspace(root / f"{name}-all", [folder_of(name)])
        sources = training_pages(root, name, count) / "GT", book / "LINES"
        trained(root, name, f"{count} pages and the rest", "finetune", *sources)


def four_pages(root: Path) -> None:
    with_the_rest(root, 4)


def curve(root: Path) -> None:
    for count in COUNTS:
        for group, names in ("medieval", MEDIEVAL), ("cursive", CURSIVE):
            rates = [adapted(root, name, count) for name in names if count in counts_for(name)]
            if len(rates) == len(names):
                report(f"{group}, {count} pages", {"CER": mean(rates)})


def starts(root: Path, name: str = "arsenal-5103") -> None:
    """A bâtarde from random weights, and from the model of another style."""
    for count in 4, 16:
        truth = training_pages(root, name, count) / "GT"
        epochs = round(240 / count**0.5)
        trained(root, name, f"{count} pages from scratch", "train", truth, "--base", "none", "--epochs", epochs)
        trained(root, name, f"{count} pages from cursive", "finetune", truth, "--base", "cursive")


def suggestions(root: Path) -> None:
    """Lines of eight pages: at random, against suggested ones with 30% fewer characters."""
    for name in MEDIEVAL:
        pool = training_pages(root, name, 8)
        texts = {
            (file.name, line.get("id")): line.findtext("{*}TextEquiv/{*}Unicode") or ""
            for file in sorted(pool.glob("GT/*.xml"))
            for line in etree.parse(file).iter("{*}TextLine")
        }
        shutil.rmtree(pool / "suggested", ignore_errors=True)
        listing = run("htrmix", "suggest", pool / "LINES", "--lines", 200, "--json", "-o", pool / "suggested").output
        ranked = [(row["page"].replace("LINES", "GT"), row["line"]) for row in json.loads(listing)["suggested"]]
        for kind, budget in ("random", BUDGET), ("suggested", 0.7 * BUDGET):
            rates = []
            for seed in range(3):
                order = random.Random(seed).sample(list(texts), len(texts)) if kind == "random" else ranked
                totals = accumulate(len(texts[key]) for key in order)
                chosen = {key for key, total in zip(order, totals, strict=True) if total <= budget}
                truth = transcribed(pool, f"{kind}{seed}", chosen)
                rates.append(trained(root, name, f"{kind} {seed}", "finetune", truth, "--seed", seed)["CER"])
            report(f"{name}, {budget:.0f} characters, {kind}", {"CER": mean(rates)})


def transcribed(pool: Path, group: str, chosen: set[tuple[str, str]]) -> Path:
    """The true pages with the text of the chosen lines only."""
    (pool / group).mkdir(exist_ok=True)
    for file in pool.glob("GT/*.xml"):
        for equivalent in (tree := etree.parse(file)).findall(".//{*}TextEquiv"):
            if (file.name, equivalent.getparent().get("id")) not in chosen:
                equivalent.getparent().remove(equivalent)
        tree.write(pool / group / file.name)
    return pool / group


if __name__ == "__main__":
    main(
        __doc__,
        two_pages,
        curve,
        starts,
        suggestions,
        optional=(unaided, several_hands, long_book, with_the_rest, four_pages),
    )
