"""`htrmix align`: how many lines it places and how many of those are right, and how it grows with the book.

usage: aligning.py [placing] [growth] [--keep DIR]

`placing` needs the gathered scans in GATHERED.
"""

import json
import shutil
import unicodedata
from itertools import accumulate, cycle
from pathlib import Path
from statistics import mean

from harness import CURSIVE, GERMAN, HANDS, MEDIEVAL, gathered, main, report, run, workspace
from lxml import etree


def texts_in(folder: Path) -> dict[tuple[str, str], str]:
    """By scan and line id."""
    return {
        (page.get("imageFilename"), line.get("id")): " ".join(unicodedata.normalize("NFC", text).split())
        for page in (etree.parse(file).find("{*}Page") for file in sorted(folder.glob("*.xml")))
        for line in page.iter("{*}TextLine")
        if (text := line.findtext("{*}TextEquiv/{*}Unicode") or "").strip()
    }


def placing(root: Path) -> None:
    """Each manuscript's text as one paragraph, with a tenth cut from its middle, regardless of the lines."""
    rows = []
    for name in MEDIEVAL + CURSIVE + GERMAN:
        part = "--part", "eval"
        folder = (
            gathered(root, f"german/{name}", *part) if name in GERMAN else workspace(root / name, [HANDS / name], *part)
        )
        truth = texts_in(folder / "GT")
        text = " ".join(truth.values())
        start = text.index(" ", len(text) * 45 // 100)
        end = text.index(" ", start + len(text) // 10)
        (folder / "edition.txt").write_text(text[:start] + text[end:], encoding="utf-8")
        ends = accumulate(len(own) + 1 for own in truth.values())
        covered = {
            key for key, last in zip(truth, ends, strict=True) if last - 1 <= start or last - 1 - len(truth[key]) > end
        }
        run("htrmix", "align", "edition.txt", "-I", "LINES", "-O", "ALIGNED", cwd=folder)
        placed = texts_in(folder / "ALIGNED")
        right = sum(truth.get(key) == own for key, own in placed.items())
        rows.append({"placed": len(covered & set(placed)) / len(covered), "right": right / len(placed)})
        report(name, rows[-1] | {"lines": len(covered)})
    report("mean", {key: mean(row[key] for row in rows) for key in rows[0]})


def growth(root: Path) -> None:
    """A manuscript's training pages, repeated, with as many repeats of their text."""
    source = workspace(root / "repeated", [HANDS / "bossuet-letters"], "--part", "train", "--pages", 5)
    text = " ".join(texts_in(source / "GT").values())
    for pages in 50, 500:
        shutil.rmtree(folder := root / f"book-{pages}", ignore_errors=True)
        (folder / "pages").mkdir(parents=True)
        (folder / "IMG").symlink_to(source / "IMG")
        for number, file in zip(range(pages), cycle(sorted(source.glob("LINES/*.xml"))), strict=False):
            shutil.copyfile(file, folder / f"pages/{number:04}.xml")
        (folder / "edition.txt").write_text(" ".join([text] * (pages // 5)), encoding="utf-8")
        timing = run("htrmix", "align", "edition.txt", "pages", "-o", "aligned", "--json", cwd=folder)
        done = json.loads(timing.output)
        report(
            f"{pages} pages", {"seconds": timing.wall, "MB": timing.largest, "placed": done["placed"] / done["lines"]}
        )


if __name__ == "__main__":
    main(__doc__, placing, growth)
