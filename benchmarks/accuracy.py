"""Scores and times each processor, as a whole process with default parameters.

usage: accuracy.py [notes] [worn] [lines] [text] [chain] [german] [apologia] [--keep DIR]

The last two need the gathered scans in GATHERED, and run only when named.
"""

import tempfile
from pathlib import Path

import cv2
from harness import (
    GERMAN,
    PAGES,
    altered,
    binarised,
    error_rates,
    gathered,
    hands,
    kant,
    main,
    process,
    report,
    run,
    score,
    speed,
    subset,
    workspace,
)


def notes(root: Path) -> None:
    pages = workspace(root / "pages", [PAGES])
    report("detect", speed(process(pages, "marginalia-detect", "IMG", "NOTES"), pages))
    report("notes, all", score("notes", pages / "GT", pages / "NOTES"))
    for production in "handwritten", "printed":
        report(f"notes, {production}", score("notes", pages / "GT", pages / "NOTES", "--production", production))
    is_manuscript = [file.parent.name.startswith("htromance") for file in sorted(PAGES.rglob("*.xml"))]
    for name, wanted in ("manuscripts", True), ("prints", False):
        truth = subset(pages, name, [k for k, flag in enumerate(is_manuscript) if flag == wanted])
        report(f"notes, handwritten, in {name}", score("notes", truth, pages / "NOTES", "--production", "handwritten"))


def worn(root: Path) -> None:
    def shrunk(grey):
        scale = 700 / max(grey.shape)
        return cv2.resize(grey, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)

    for change in shrunk, binarised:
        pages = altered(workspace(root / "pages", [PAGES]), change.__name__, change)
        process(pages, "marginalia-detect", "IMG", "NOTES")
        for production in "handwritten", "printed":
            figures = score("notes", pages / "GT", pages / "NOTES", "--production", production)
            report(f"notes, {production}, {change.__name__}", figures)


def lines(root: Path) -> None:
    plain, glossed, prints = hands(root), workspace(root / "glossed", sorted(PAGES.glob("htromance-*"))), kant(root)
    for method in "baselines", "projection":
        report(
            f"segment, {method}", speed(process(plain, "marginalia-segment", "REGIONS", method, method=method), plain)
        )
        report(f"lines, {method}, hands", score("lines", plain / "GT", plain / method))
        process(glossed, "marginalia-segment", "REGIONS", method, method=method, level="line")
        report(f"lines, {method}, glossed", score("lines", glossed / "GT", glossed / method))
        report(f"lines, {method}, their notes", score("lines", glossed / "GT", glossed / method, "--notes-only"))
        process(prints, "marginalia-segment", "LINES", method, method=method)
        report(f"words, {method}, Kant", score("words", prints / "GT", prints / method))


def text(root: Path) -> None:
    plain, prints = hands(root), kant(root)
    report("recognize", speed(process(plain, "htrmix-recognize", "LINES", "OCR"), plain))
    report("CER, true lines", error_rates(plain, "OCR"))
    process(prints, "htrmix-recognize", "LINES", "OCR")
    report("CER, true lines, Kant", score("text", prints / "GT", prints / "OCR"))


def chain(root: Path) -> None:
    plain, glossed = hands(root), workspace(root / "glossed", sorted(PAGES.glob("htromance-*")))
    for folder in plain, glossed:
        process(folder, "marginalia-segment", "REGIONS", "FOUND", level="line")
        process(folder, "htrmix-recognize", "FOUND", "FOUND-OCR")
    report("CER, true regions", error_rates(plain, "FOUND-OCR"))
    process(glossed, "htrmix-recognize", "LINES", "OCR")
    report("CER, notes, true lines", score("text", glossed / "GT", glossed / "OCR", "--notes-only"))
    report("CER, notes, true regions", score("text", glossed / "GT", glossed / "FOUND-OCR", "--notes-only"))
    result = Path(tempfile.mkdtemp(prefix="run-", dir=plain))
    report("marginalia run", speed(run("marginalia", "run", plain / "mets.xml", "-o", result), plain))
    report("CER, bare scans", error_rates(plain, f"{result.name}/OCR-D-OCR"))


def german(root: Path) -> None:
    for name in GERMAN:
        folder = gathered(root, f"german/{name}", "--part", "eval")
        process(folder, "htrmix-recognize", "LINES", "OCR")
        report(f"CER, true lines, {name}", score("text", folder / "GT", folder / "OCR"))


def apologia(root: Path) -> None:
    folder = gathered(root, "prints/apologia")
    process(folder, "htrmix-recognize", "LINES", "OCR")
    report("CER, apologia, true lines", score("text", folder / "GT", folder / "OCR", "--notes-only"))
    result = Path(tempfile.mkdtemp(prefix="run-", dir=folder))
    report("marginalia run, apologia", speed(run("marginalia", "run", folder / "mets.xml", "-o", result), folder))
    report("CER, apologia, bare scans", score("text", folder / "GT", result / "OCR-D-OCR", "--notes-only"))


if __name__ == "__main__":
    main(__doc__, notes, worn, lines, text, chain, optional=(german, apologia))
