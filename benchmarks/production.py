"""Kills runs at random moments, and measures how time and memory grow with pages, pixels and cores.

usage: production.py [kills] [growth] [memory] [cores] [up_to_date] [long_tiff] [--keep DIR]
"""

import random
import struct
import subprocess
import time
from pathlib import Path

from books import book, commands, resized
from harness import HANDS, PAGES, main, report, run
from lxml import etree
from ocrd import Resolver
from PIL import Image

from ocrd_marginalia.sources.scans import find_scans

SHORT_PAGE = HANDS / "genlis-journal/p01.jpg"


def listed_pages(results: Path) -> int:
    """Raises if the METS or a PAGE file that it lists is missing or cut short."""
    if not (results.parent / "mets.xml").exists():
        return 0
    files = list(Resolver().workspace_from_url(str(results.parent / "mets.xml")).mets.find_files(fileGrp=results.name))
    return len([etree.parse(results.parent / file.local_filename) for file in files])


def kills(root: Path) -> None:
    """Kill each command again and again, a random time after its start or after its next page, then let it finish."""
    folder, chance, pages = book(root / "kills", [SHORT_PAGE], 30), random.Random(0), 30
    for (command, results), wanted in zip(commands(folder), (12, 12, 12, 14), strict=True):
        first_seen: dict[Path, int] = {}
        killed = 0
        for _ in range(wanted):
            with subprocess.Popen(command, cwd=folder, stderr=subprocess.DEVNULL) as process:
                early = chance.random() < 0.3
                while not early and process.poll() is None and len(list(results.glob("*.xml"))) == len(first_seen):
                    time.sleep(0.005)
                time.sleep(chance.uniform(0, 2.5 if early else 0.1))
                killed += process.poll() is None
                process.kill()
            time.sleep(0.2)
            listed_pages(results)
            for file in results.glob("*.xml"):
                etree.parse(file)
                first_seen.setdefault(file, file.stat().st_mtime_ns)
        run(*command, cwd=folder)
        redone = sum(file.stat().st_mtime_ns != then for file, then in first_seen.items())
        report(" ".join(command[:2]), {"kills": killed, "lost": pages - listed_pages(results), "redone": redone})


def growth(root: Path) -> None:
    """On strips of 51 pages, where any cost that grows with the workspace shows soonest."""
    strips = [root / f"strip-{scan.name}" for scan in sorted(PAGES.rglob("*.jpg"))]
    for scan, strip in zip(sorted(PAGES.rglob("*.jpg")), strips, strict=True):
        Image.open(scan).crop((0, 600, 1100, 690)).save(strip)
    reread = [
        "ocrd-htrmix-recognize",
        "-m",
        "out/mets.xml",
        "-I",
        "OCR-D-OCR",
        "-O",
        "C",
        "-P",
        "overwrite_text",
        "true",
    ]
    for count in 100, 1000:
        folder = book(root / f"growth{count}", strips, count)
        for command in commands(folder)[-1][0], reread:
            timing = run(*command, cwd=folder)
            report(f"{' '.join(command[:2])}, {count} pages", {"s/page": timing.wall / count, "MB": timing.largest})


def memory(root: Path) -> None:
    originals = [HANDS / "bnf-fr-412/p01.jpg", *sorted(PAGES.glob("htromance-latin/*.jpg"))[:3]]
    for size in (2000, 3000), (4000, 6000), (8100, 12200):
        scans = [resized(scan, size, root / f"large{k}.jpg") for k, scan in enumerate(originals)]
        folder = book(root / f"memory{size[0]}", scans, 4)
        for command, _ in commands(folder):
            timing = run(*command, cwd=folder)
            report(
                f"{' '.join(command[:2])}, {size[0]} x {size[1]}", {"s for 4 pages": timing.wall, "MB": timing.largest}
            )


def cores(root: Path) -> None:
    scans = sorted(PAGES.rglob("*.jpg"))
    folder = book(root / "cores", scans, 2 * len(scans))
    seconds = [run("marginalia", "run", "scans", "-o", f"out{count}", cwd=folder, cores=count).wall for count in (1, 2)]
    report(
        "marginalia run, pages/s",
        {
            "1 core": 2 * len(scans) / seconds[0],
            "2 cores": 2 * len(scans) / seconds[1],
            "ratio": seconds[0] / seconds[1],
        },
    )


def up_to_date(root: Path) -> None:
    """Reading 500 pages, and finding that they need no reading."""
    folder = book(root / "finished", sorted(PAGES.rglob("*.jpg")), 500)
    reading, checking = (run("marginalia", "run", "scans", "-o", "out", cwd=folder).wall for _ in range(2))
    report("marginalia run, 500 pages", {"first s": reading, "second s": checking, "%": 100 * checking / reading})


def long_tiff(root: Path) -> None:
    """Listing and decoding all pages of one file, without reading them."""
    for count in 1000, 10_000:
        write_tiff(file := root / f"long{count}.tif", count)
        start = time.perf_counter()
        decoded = [scan.decode()[0].size for scan in find_scans([file], root / "out")[0]]
        report(f"a TIFF of {len(decoded)} pages", {"ms/page": 1000 * (time.perf_counter() - start) / count})


def write_tiff(file: Path, count: int) -> None:
    """All pages share one PackBits strip of 8 x 8 px. Pillow itself would take quadratic time to write so many."""
    strip = b"\xf9\x80" * 8
    tags = {256: 8, 257: 8, 258: 8, 259: 32773, 262: 1, 273: 8, 278: 8, 279: len(strip)}
    entries = struct.pack("<H", len(tags)) + b"".join(struct.pack("<HHII", tag, 4, 1, own) for tag, own in tags.items())
    offsets = [8 + len(strip) + k * (len(entries) + 4) for k in range(count)] + [0]
    directories = b"".join(entries + struct.pack("<I", following) for following in offsets[1:])
    file.write_bytes(b"II*\0" + struct.pack("<I", offsets[0]) + strip + directories)


if __name__ == "__main__":
    main(__doc__, kills, growth, memory, cores, up_to_date, long_tiff)
