"""How fast `marginalia survey` is beside Tesseract, what latency and size cost it, and what its screen loses.

usage: survey.py [speed] [latency] [growth] [screen] [--keep DIR]

`speed` needs Tesseract with the model `lat`; it reads every SAMPLE-th page, by default all.
"""

import csv
import json
import os
import shutil
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from harness import GATHERED, Timing, main, report, run, tesseract_on
from PIL import Image

PRINTS = GATHERED / "prints"


def survey(root: Path, name: str, *arguments: object) -> Timing:
    shutil.rmtree(root / name, ignore_errors=True)
    return run("marginalia", "survey", *arguments, "-o", root / name)


def rows(folder: Path) -> list[dict[str, str]]:
    with (folder / "pages.csv").open(encoding="utf-8-sig", newline="") as stream:
        return list(csv.DictReader(stream))


def has_notes(scan: Path) -> bool:
    return 'type="marginalia"' in scan.with_suffix(".xml").read_text(encoding="utf-8")


@contextmanager
def library(folder: Path, books: list[list[str]], delay: float = 0) -> Iterator[str]:
    """Serves the images in `folder`, with a manifest for each book. Yields the address of their collection."""

    class Handler(SimpleHTTPRequestHandler):
        protocol_version, disable_nagle_algorithm = "HTTP/1.1", True

        def do_GET(self) -> None:
            time.sleep(delay)
            super().do_GET()

        def log_message(self, *_: object) -> None:
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Handler, directory=str(folder))) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        home = f"http://127.0.0.1:{server.server_port}"
        for number, images in enumerate(books):
            bodies = [{"id": f"{home}/{image}?{k}", "type": "Image"} for k, image in enumerate(images)]
            canvases = [{"id": f"{home}/{k}", "items": [{"items": [{"body": own}]}]} for k, own in enumerate(bodies)]
            (folder / f"{number}.json").write_text(json.dumps({"type": "Manifest", "items": canvases}))
        members = [{"id": f"{home}/{number}.json", "type": "Manifest"} for number in range(len(books))]
        (folder / "all.json").write_text(json.dumps({"type": "Collection", "items": members}))
        yield f"{home}/all.json"
        server.shutdown()


def speed(root: Path) -> None:
    scans = sorted(PRINTS.glob("*/*.jpg"))
    theirs = tesseract_on(sample := scans[:: int(os.environ.get("SAMPLE", 1))], root)
    ours, whole = survey(root, "screened", PRINTS), theirs.wall * len(scans) / len(sample)
    report("Tesseract", {"seconds": theirs.wall, "for all": whole, "CPU-s": theirs.cpu})
    report("survey", {"seconds": ours.wall, "times as fast": whole / ours.wall, "CPU-s": ours.cpu})


def latency(root: Path) -> None:
    shutil.copytree(PRINTS, served := root / "served", dirs_exist_ok=True)
    books = [sorted(f"{book.name}/{scan.name}" for scan in book.glob("*.jpg")) for book in sorted(PRINTS.iterdir())]
    for delay in 0, 0.1:
        with library(served, books, delay) as address:
            report(f"survey, {1000 * delay:.0f} ms of latency", {"seconds": survey(root, "remote", address).wall})


def growth(root: Path) -> None:
    """On thin strips, where any cost that grows with the survey shows soonest. One page in 100 is whole, with notes."""
    (served := root / "strips").mkdir(exist_ok=True)
    shutil.copyfile(next(filter(has_notes, sorted(PRINTS.glob("apologia/*.jpg")))), served / "whole.jpg")
    with Image.open(served / "whole.jpg") as whole:
        whole.crop((0, whole.height - 60, 1200, whole.height - 30)).save(served / "strip.jpg")
    with library(served, [["strip.jpg"] * 2]) as address:
        start = survey(root, "grown", address).wall
    for count in 1000, 10_000:
        images, length = ["strip.jpg" if k % 100 else "whole.jpg" for k in range(count)], count // 200
        with library(served, [images[k : k + length] for k in range(0, count, length)]) as address:
            timing = survey(root, "grown", address)
        figures = {"ms/page": 1000 * timing.wall / count, "without the start": 1000 * (timing.wall - start) / count}
        finds = len(list((root / "grown/crops").glob("*/*")))
        report(f"survey, {count} pages", figures | {"MB": timing.total, "largest": timing.largest, "finds": finds})


def screen(root: Path) -> None:
    for name, options in ("screened", []), ("thorough", ["--thorough"]):
        survey(root, name, PRINTS, *options)
        pages = rows(root / name)
        truth = [has_notes(Path(page["image"])) for page in pages]
        flagged = [is_true for page, is_true in zip(pages, truth, strict=True) if int(page["handwritten_notes"])]
        counts = {key: sum(int(page[key]) for page in pages) for key in ("handwritten_notes", "marks", "recurring")}
        report(name, {"pages with notes": sum(truth), "found": sum(flagged), "false": flagged.count(False)} | counts)


if __name__ == "__main__":
    main(__doc__, speed, latency, growth, screen)
