"""Fine-tunes on the first training pages of each dev manuscript and scores its eval pages.

usage: adaptation.py [two_pages] [four_pages] [--keep DIR]
"""

from pathlib import Path

from harness import CURSIVE, HANDS, MEDIEVAL, main, process, report, run, score, workspace


def adapt(root: Path, names: list[str], pages: int) -> None:
    rates = []
    for name in names:
        training = workspace(root / f"{name}-{pages}", [HANDS / name], "--part", "train", "--pages", pages)
        seconds = run("htrmix", "finetune", "-m", training / "mets.xml", "-I", "GT", "-o", training / "model").wall
        test = workspace(root / name, [HANDS / name], "--part", "eval")
        process(test, "htrmix-recognize", "LINES", "OCR", model=str(training / "model"), textequiv_level="line")
        rates.append(score("text", test / "GT", test / "OCR")["cer"])
        report(f"{name}, {pages} pages", {"CER": rates[-1], "seconds": seconds})
    report(f"mean, {pages} pages", {"CER": sum(rates) / len(rates)})


def two_pages(root: Path) -> None:
    adapt(root, MEDIEVAL, 2)


def four_pages(root: Path) -> None:
    adapt(root, MEDIEVAL, 4)
    adapt(root, CURSIVE, 4)


if __name__ == "__main__":
    main(__doc__, two_pages, four_pages)
