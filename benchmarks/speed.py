"""Times each command on books of several lengths and scan sizes, and tells where a run's time goes.

usage: speed.py [short] [long] [share] [api] [--keep DIR] [--avx2]
       OTHER=CHECKOUT speed.py one_page

SCANS names a folder of page images; without it the dev pages are taken. `share` needs py-spy.
"""

import os
import re
import sys
import tempfile
from collections import Counter, defaultdict
from pathlib import Path
from statistics import median

from books import book, commands, resized
from harness import PAGES, in_checkout, main, report, run

SIZES = {"small": (1000, 1500), "large": (4000, 6000)}
# The first pattern that matches a stack of calls names its work.
WORK = {
    "imports": r"<frozen importlib",
    "networks": r"ocrd_\w+/networks/|_call_impl \(torch",
    "image decoding": r"\(PIL/",
    "beam search": r"beam_search",
    "cutting lines": r"cut_line",
    "tracing lines": r"segmentation/",
    "report": r"web/",
    "PAGE": r"write_line|write_page|page_of",
    "other": r"",
}


def sized_book(root: Path, size: str, count: int) -> Path:
    """A mixed book has small and large scans in turn."""
    originals = sorted(Path(os.environ["SCANS"]).iterdir() if "SCANS" in os.environ else PAGES.rglob("*.jpg"))
    scans = []
    for k in range(min(count, len(originals))):
        original = originals[k * len(originals) // min(count, len(originals))]
        own_size = list(SIZES)[k % 2] if size == "mixed" else size
        scans.append(scan := root / f"{own_size}-{original.stem}.jpg")
        if not scan.exists():
            resized(original, SIZES[own_size], scan)
    return book(Path(tempfile.mkdtemp(dir=root)), scans, count)


def time_commands(root: Path, size: str, count: int) -> None:
    folder = sized_book(root, size, count)
    calls = [command for command, _ in commands(folder)] + [
        command.split()
        for command in (
            "marginalia report -I C -o site",
            "marginalia export -I C -o notes.xml",
            "marginalia eval -I A",
            "htrmix suggest -I B -o suggested",
            "htrmix eval -I C --trust-machine-text",
        )
    ]
    for command in calls:
        timing = run(*command, cwd=folder)
        name = " ".join(command[:2]).removesuffix(" -I")
        report(f"{name}, {count} {size}", {"seconds": timing.wall, "MB": timing.largest})


def short(root: Path) -> None:
    for count in 1, 30:
        for size in SIZES:
            time_commands(root, size, count)


def long(root: Path) -> None:
    time_commands(root, "mixed", 500)


def api(root: Path) -> None:
    """One `Reader` in a process of its own, with its import."""
    script = "import sys; from ocrd_marginalia.api import Reader; all(map(Reader().read, sys.argv[1:]))"
    for count in 1, 30:
        for size in SIZES:
            timing = run(sys.executable, "-c", script, *sized_book(root, size, count).glob("scans/*"))
            report(f"Reader, {count} {size}", {"seconds": timing.wall, "MB": timing.largest})


def one_page(root: Path) -> None:
    """In turns with the checkout in OTHER; the median of five."""
    checkouts = {"this": Path(__file__).resolve().parent.parent, "other": Path(os.environ["OTHER"]).resolve()}
    times = defaultdict(list)
    for name in [*checkouts] * 5:
        folder = sized_book(root, "small", 1)
        for (program, *options), _ in commands(folder):
            times[program, name].append(run(*in_checkout(checkouts[name], program), *options, cwd=folder).wall)
    for program in dict.fromkeys(program for program, _ in times):
        this, other = (median(times[program, name]) for name in checkouts)
        report(f"{program}, one page", {"this": this, "other": other, "share": this / other})


def share(root: Path) -> None:
    """Of the samples in which a thread of any process is running."""
    folder = sized_book(root, "mixed", 300)
    sampling = "py-spy record --subprocesses --nonblocking --rate 20 --format raw -o stacks.txt --"
    run(*sampling.split(), *commands(folder)[-1][0], cwd=folder)
    samples = Counter[str]()
    for stack, count in re.findall(r"^(.*) (\d+)$", (folder / "stacks.txt").read_text(errors="replace"), re.M):
        samples[next(work for work, pattern in WORK.items() if re.search(pattern, stack))] += int(count)
    report("marginalia run, 300 mixed", {work: samples[work] / samples.total() for work in WORK})


if __name__ == "__main__":
    main(__doc__, short, long, share, api, optional=[one_page])
