"""Scores the detector on an ordinary collection of prints, and times it beside another checkout.

usage: GATHERED=DIR [OTHER=CHECKOUT] notes.py [prints] [worn] [calibration] [beside] [--keep DIR]

GATHERED is the folder that the benchmark data's gather.py writes.
"""

import os
import sys
from pathlib import Path

import numpy as np
from harness import (
    GATHERED,
    PAGES,
    SHARED,
    altered,
    binarised,
    in_checkout,
    main,
    process,
    report,
    run,
    score,
    subset,
    workspace,
)

sys.path.append(str(SHARED / "bench"))
BANDS = 0.1, 0.3, 0.5, 0.7, 0.85, 1.001
ROUNDS = 3


def folders() -> list[Path]:
    if not (found := sorted(path for path in GATHERED.glob("prints/*") if path.is_dir())):
        sys.exit(f"{GATHERED}: no gathered prints; set GATHERED")
    return found


def report_pens(name: str, truth: Path, result: Path) -> None:
    report(f"notes, {name}", score("notes", truth, result, "--production", "handwritten"))
    report(f"marks, {name}", score("marks", truth, result))


def prints(root: Path) -> None:
    pages, start = workspace(root / "prints", folders()), 0
    process(pages, "marginalia-detect", "IMG", "NOTES")
    report_pens("prints", pages / "GT", pages / "NOTES")
    for folder in folders():
        count = len(list(folder.glob("*.xml")))
        report_pens(folder.name, subset(pages, folder.name, range(start, start + count)), pages / "NOTES")
        start += count


def worn(root: Path) -> None:
    for name, change in ("grey", np.copy), ("binarised", binarised):
        pages = altered(workspace(root / "prints", folders()), name, change)
        process(pages, "marginalia-detect", "IMG", "NOTES")
        report_pens(f"prints, {name}", pages / "GT", pages / "NOTES")


def calibration(root: Path) -> None:
    """Of the handwritten notes in each band of confidence, the share that the scorer matches with a true one."""
    import score as scorer

    for name, sources in ("prints", folders()), ("pages", [PAGES]):
        pages, finds = workspace(root / name, sources), []
        process(pages, "marginalia-detect", "IMG", "DOUBTFUL", threshold=BANDS[0])
        for pair in scorer.read_pairs(pages / "GT", pages / "DOUBTFUL"):
            for note in (notes := scorer.notes_of(pair.result, "handwritten")):
                note.getparent().remove(note)
            for note in notes:  # alone on its page, so that the scorer's figures are about it
                pair.result.append(note)
                figures = scorer.score_notes([pair], "handwritten")
                pair.result.remove(note)
                if figures["pages_flagged"] or figures["false_alarm_pages"]:  # else it lies on a mark
                    finds.append((float(note.find("{*}Coords").get("conf")), figures["precision"]))
        for low, high in zip(BANDS, BANDS[1:], strict=False):
            if band := [find for find in finds if low <= find[0] < high]:
                confidence, right = np.mean(band, axis=0)
                report(f"{name}, confidence from {low}", {"notes": len(band), "mean": confidence, "right": right})


def beside(root: Path) -> None:
    """The whole command on every third page, in turns with the checkout in OTHER."""
    pages = workspace(root / "prints", folders())
    count = len(list((pages / "GT").glob("*.xml")))
    chosen = ",".join(f"p{number:04}" for number in range(1, count + 1, 3))
    options = "-I", "IMG", "-O", "TIMED", "--overwrite", "-g", chosen
    checkouts = {"this": Path(__file__).resolve().parent.parent, "other": Path(os.environ["OTHER"]).resolve()}
    rounds = [
        [run(*in_checkout(path, "ocrd-marginalia-detect"), *options, cwd=pages) for path in checkouts.values()]
        for _ in range(ROUNDS)
    ]
    for name, timings in zip(checkouts, zip(*rounds, strict=True), strict=True):
        figures = {key: float(np.median([getattr(t, key) for t in timings])) for key in ("wall", "cpu", "largest")}
        report(f"detect, {name} checkout", figures)


if __name__ == "__main__":
    main(__doc__, prints, worn, calibration, beside)
