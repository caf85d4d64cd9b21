"""Runs the benchmarks of docs/benchmarks.md, and writes their figures into its tables.

usage: manual.py FOLDER [STEP...]

It takes over two hours on two cores, and needs what the scripts in `STEPS` say. FOLDER keeps each finished step, so
the same command goes on after a break; empty it to measure a new commit. With STEP, only those steps are run.
"""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

from tables import TABLES, Figures

HERE = Path(__file__).resolve().parent
MANUAL = HERE.parent / "docs/benchmarks.md"
STEPS = {
    "accuracy": "accuracy.py notes worn lines text chain german apologia",
    "prints": "notes.py prints calibration",
    "layout": "layout.py turned tilted desk spreads negatives upright tesseract",
    "settings": "recognition.py language bitonal masked",
    "adapting": "adaptation.py unaided several_hands long_book with_the_rest four_pages",
    "aligning": "aligning.py placing growth",
    "survey": "survey.py speed screen",
    "peers": "peers.py printed_book printed_text chain",
    "speed": "speed.py short api",
    "production": "production.py memory up_to_date",
    "browser": "browser.py building reading editing",
}


def measure(folder: Path, step: str) -> None:
    script, *arguments = STEPS[step].split()
    (partial := folder / f"{step}.partial").unlink(missing_ok=True)
    (work := folder / step).mkdir(parents=True, exist_ok=True)
    settings = os.environ | {"FIGURES": str(partial), "SAMPLE": "3"}
    subprocess.run([sys.executable, HERE / script, *arguments, "--keep", work], env=settings, check=True)
    partial.rename(folder / f"{step}.jsonl")


def figures_in(folder: Path) -> Figures:
    return {file.stem: dict(map(json.loads, file.read_text("utf-8").splitlines())) for file in folder.glob("*.jsonl")}


def markdown(rows: list[list[str]]) -> str:
    head, *body = ("| " + " | ".join(row) + " |\n" for row in rows)
    return "".join([head, "|---" * len(rows[0]) + "|\n", *body])


def write_tables(figures: Figures) -> None:
    """Each table of the manual stands below a comment with its name."""
    text = MANUAL.read_text("utf-8")
    for name, table in TABLES.items():
        place = rf"(<!-- {name} -->\n\n)(\|.*\n)+"
        text, count = re.subn(place, lambda found, rows=table: found[1] + markdown(rows(figures)), text)
        if count != 1:
            sys.exit(f"{MANUAL}: has {count} tables named {name}")
    MANUAL.write_text(text, "utf-8")


if __name__ == "__main__":
    kept = Path(sys.argv[1]).resolve()
    for wanted in sys.argv[2:] or STEPS:
        if not (kept / f"{wanted}.jsonl").exists():
            measure(kept, wanted)
    if set(STEPS) <= set(measured := figures_in(kept)):
        write_tables(measured)
