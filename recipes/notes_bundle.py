"""Copies a freshly trained detector into the package, with its card.

usage: notes_bundle.py MODEL
"""

import json
import shutil
import sys
from pathlib import Path

from corpus import HERE
from notes_corpus import repositories

TARGET = HERE.parent / "ocrd_marginalia/models/notes"
SUMMARY = "Finds handwritten and printed notes, pen marks, text blocks, page numbers, running titles and catchwords"
CARD = f"""# notes

{SUMMARY}.

A Faster R-CNN, a pen map and a second look, trained on real and synthesised pages. The first and the last start from
timm's `resnet18.a1_in1k` (Wightman et al., Apache-2.0). Confidences are calibrated on one book in six of the sources,
which the pen map and the second look have not seen. The Faster R-CNN has seen most of those books.

Whether a note is handwritten or printed is model-labelled, except in OCR-D-GT-VD-SBB and tapuscorpus. So are the
notes and marks in `recipes/notes-labels.tsv`. Few of the real pages show handwriting on print, and fewer show pen
marks: most were synthesised. Some type was rendered in Liberation, Latin Modern, Old Standard, DejaVu, EB Garamond,
Cardo and Junicode.

`recipes/models.mk` and `recipes/notes.mk` have the commands, and `docs/benchmarks.md` the figures on unseen books.

## Data

These GitHub repositories went into the model; `recipes/books.tsv` and `recipes/notes-books.tsv` list the books. The
libraries that made the scans may have narrower terms, in particular for commercial use; those were not checked.

| Repository | Credit | Licence as stated |
|---|---|---|
"""


def bundle(source: Path) -> None:
    description = json.loads((source / "model.json").read_text(encoding="utf-8")) | {"summary": SUMMARY}
    shutil.rmtree(TARGET, ignore_errors=True)
    TARGET.mkdir(parents=True)
    for file in description["files"].values():
        shutil.copyfile(source / file, TARGET / file)
    (TARGET / "model.json").write_text(json.dumps(description, ensure_ascii=False, indent=1) + "\n", encoding="utf-8")
    credits = (f"| {row['repository']} | {row['credit']} | {row['licence as stated']} |\n" for row in repositories())
    (TARGET / "README.md").write_text(CARD + "".join(credits), encoding="utf-8")


if __name__ == "__main__":
    bundle(Path(sys.argv[1]))
