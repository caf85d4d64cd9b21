"""Scores pages as they are really scanned, and after other people's OCR, against the same pages when plain.

usage: layout.py [turned] [tilted] [desk] [spreads] [negatives] [large] [upright] [tesseract] [beside] [--keep DIR]

The last three run only when named. `upright` and `tesseract` need the gathered scans in GATHERED, `tesseract` also the
bin folder of ocrd_tesserocr in NEIGHBOURS, and `beside` another checkout in OTHER.
"""

import os
import shutil
from collections.abc import Callable, Sequence
from functools import cache
from pathlib import Path

import cv2
import numpy as np
from harness import HANDS, PAGES, in_checkout, main, process, report, run, score, workspace
from lxml import etree
from notes import folders
from ocrd_models.ocrd_page import parse
from ocrd_validators import PageValidator, XsdPageValidator
from rapidfuzz.distance import Levenshtein

TRUTHS = sorted(Path(os.environ.get("LAYOUT_PAGES", PAGES)).rglob("*.xml"))
ROUNDS = 3

Moved = tuple[np.ndarray, list[np.ndarray]]  # a new scan, and the homography from each of its pages to it


def scan_of(truth: Path) -> np.ndarray:
    return cv2.imread(str(truth.with_name(Path(etree.parse(truth).find("{*}Page").get("imageFilename")).name)))


def moved_truth(truths: Sequence[Path], homographies: Sequence[np.ndarray], image: str) -> etree._ElementTree:
    trees = [etree.parse(truth) for truth in truths]
    for tree, homography in zip(trees, homographies, strict=True):
        move_points(tree, homography)
    page = trees[0].find("{*}Page")
    page.extend(region for tree in trees[1:] for region in list(tree.find("{*}Page")))
    page.set("imageFilename", image)
    return trees[0]


def move_points(tree: etree._ElementTree, homography: np.ndarray) -> None:
    for shape in tree.iterfind(".//*[@points]"):
        points = np.array([pair.split(",") for pair in shape.get("points").split()], float)
        moved = cv2.perspectiveTransform(points[None], homography)[0]
        shape.set("points", " ".join(f"{x:.0f},{y:.0f}" for x, y in moved))


def read(root: Path, name: str, change: Callable[..., Moved], groups: Sequence[Sequence[Path]] = ()) -> Path:
    """Changes each page, or each group of pages, and runs `marginalia run` on the results. No loss is added."""
    folder, random = root / name, np.random.default_rng(0)
    if not folder.exists():
        folder.mkdir()
        for number, truths in enumerate(groups or [[truth] for truth in TRUTHS]):
            scan, homographies = change(random, *map(scan_of, truths))
            cv2.imwrite(str(folder / f"{number:03}.png"), scan)
            moved_truth(truths, homographies, f"{number:03}.png").write(folder / f"{number:03}.xml")
    result = root / f"{name}-result"
    if not result.exists():
        run("marginalia", "run", *sorted(folder.glob("*.png")), "-o", result)
    return folder


def results_of(folder: Path) -> list[Path]:
    return sorted(folder.with_name(f"{folder.name}-result").glob("OCR-D-OCR/*.xml"))


def texts_of(folder: Path) -> list[str]:
    return [file.read_text() for file in sorted(folder.with_name(f"{folder.name}-result").glob("text/*.txt"))]


def note_scores(folder: Path) -> dict[str, float]:
    """The scorer pairs pages by the names of their scans."""
    shutil.rmtree(renamed := folder.with_name(f"{folder.name}-found"), ignore_errors=True)
    renamed.mkdir()
    for number, file in enumerate(results_of(folder)):
        (tree := etree.parse(file)).find("{*}Page").set("imageFilename", f"{number:03}.png")
        tree.write(renamed / file.name)
    figures = score("notes", folder, renamed)
    return {key: figures[key] for key in ("precision", "recall", "f1")}


def difference(texts: Sequence[str], others: Sequence[str]) -> float:
    """The edit distance over the length of `texts`, with all white space alike."""
    pairs = [(" ".join(text.split()), " ".join(other.split())) for text, other in zip(texts, others, strict=True)]
    return sum(Levenshtein.distance(*pair) for pair in pairs) / sum(len(text) for text, _ in pairs)


def compare(root: Path, name: str, change: Callable[..., Moved], groups: Sequence[Sequence[Path]] = ()) -> None:
    """`groups` must hold each page once for the note scores to be comparable."""
    plain, changed = read(root, "plain", lambda _, scan: (scan, [np.eye(3)])), read(root, name, change, groups)
    texts = dict(zip(TRUTHS, texts_of(plain), strict=True))
    wanted = ["\n".join(texts[truth] for truth in group) for group in groups] or list(texts.values())
    figures = note_scores(changed) | {"plain f1": note_scores(plain)["f1"]}
    report(name, figures | {"text difference": difference(wanted, texts_of(changed))})


def corners_of(scan: np.ndarray) -> np.ndarray:
    height, width = scan.shape[:2]
    return np.array([(0, 0), (width, 0), (width, height), (0, height)], np.float32)


def laid_on(ground: np.ndarray, scan: np.ndarray, corners: np.ndarray) -> Moved:
    homography = cv2.getPerspectiveTransform(corners_of(scan), corners.astype(np.float32))
    cv2.warpPerspective(scan, homography, ground.shape[1::-1], ground, cv2.INTER_CUBIC, cv2.BORDER_TRANSPARENT)
    return ground, [homography]


def turned_corners(scan: np.ndarray, angle: float) -> np.ndarray:
    corners = corners_of(scan) @ cv2.getRotationMatrix2D((0, 0), angle, 1)[:, :2].T
    return corners - corners.min(0)


def turned(root: Path) -> None:
    for quarters in 1, 2, 3:

        def turn(_, scan, quarters=quarters):
            corners = turned_corners(scan, 90 * quarters).astype(np.float32)
            return np.rot90(scan, quarters), [cv2.getPerspectiveTransform(corners_of(scan), corners)]

        compare(root, f"turned-{90 * quarters}", turn)


def tilted(root: Path) -> None:
    """Either way, on a ground that is white, black or of the page's own colour."""
    for least, most in (1, 4), (4, 8):

        def tilt(random, scan, least=least, most=most):
            corners = turned_corners(scan, random.uniform(least, most) * random.choice([-1, 1]))
            colour = [255, 0, np.median(scan[::9, ::9], (0, 1))][random.integers(3)]
            return laid_on(np.full((*corners.max(0).astype(int)[::-1] + 1, 3), colour, np.uint8), scan, corners)

        compare(root, f"tilted-{least}-to-{most}", tilt)


def desk(root: Path) -> None:
    """Each corner moves by up to 4% of the page's size. The desk has a grain and uneven light."""

    def photograph(random, scan):
        size = corners_of(scan)[2]
        corners = turned_corners(scan, random.uniform(-3, 3)) + random.uniform(-0.04, 0.04, (4, 2)) * size
        corners += random.uniform(0.04, 0.2, 2) * size - corners.min(0)
        frame = (corners.max(0) + random.uniform(0.04, 0.2, 2) * size).astype(int)
        light = sum(cv2.resize(random.normal(0, 0.05, shape), frame) for shape in ((2, 2), (200, 6)))
        colour = random.choice([(50, 80, 120), (100, 140, 180), (45, 45, 45), (130, 130, 130)])
        return laid_on(np.clip((1 + light[..., None]) * colour, 0, 255).astype(np.uint8), scan, corners)

    compare(root, "desk", photograph)


def side_by_side(scans: Sequence[np.ndarray], columns: int) -> Moved:
    """Without a gap, on white."""
    rows = [scans[start : start + columns] for start in range(0, len(scans), columns)]
    tops = np.cumsum([0, *(max(map(len, row)) for row in rows)])
    sheet = np.full((tops[-1], max(sum(scan.shape[1] for scan in row) for row in rows), 3), 255, np.uint8)
    homographies = []
    for top, row in zip(tops, rows, strict=False):
        for left, scan in zip(np.cumsum([0, *(scan.shape[1] for scan in row)]), row, strict=False):
            sheet[top : top + len(scan), left : left + scan.shape[1]] = scan
            homographies.append(np.array([(1, 0, left), (0, 1, top), (0, 0, 1)], float))
    return sheet, homographies


def groups_of(count: int) -> list[list[Path]]:
    return [TRUTHS[start : start + count] for start in range(0, len(TRUTHS), count)]


def spreads(root: Path) -> None:
    """Each page with the next, also where that is from another book."""
    compare(root, "spreads", lambda _, *scans: side_by_side(scans, 2), groups_of(2))


def negatives(root: Path) -> None:
    compare(root, "negatives", lambda _, scan: (~scan, [np.eye(3)]))


def large(root: Path) -> None:
    compare(root, "strips", lambda _, *scans: side_by_side(scans, 1), groups_of(10))
    compare(root, "sheets", lambda _, *scans: side_by_side(scans, 5), groups_of(25))


@cache
def detect(pages: Path, source: str, target: str) -> None:
    process(pages, "marginalia-detect", source, target)


def upright(root: Path) -> None:
    """What is found on pages that need nothing."""
    for name, sources in ("prints", folders()), ("all-hands", sorted(filter(Path.is_dir, HANDS.iterdir()))):
        detect(pages := workspace(root / name, sources), "IMG", "NOTES")
        found = [etree.parse(file).find("{*}Page") for file in (pages / "NOTES").glob("*.xml")]
        figures = {
            "pages": len(found),
            "turned": sum(abs(float(page.get("orientation", 0))) > 45 for page in found),
            "inverted": sum(page.find("{*}TextStyle") is not None for page in found),
            "parted": sum("panel2" in page.get("custom", "") for page in found),
        }
        report(f"upright, {name}", figures)


def errors_of(file: Path) -> list[object]:
    """ocrd's validator crashes on the groups in which Tesseract lists tables, so it does not get the reading order."""
    (document := parse(str(file), silence=True)).get_Page().ReadingOrder = None
    report = PageValidator.validate(ocrd_page=document, check_coords=True, check_baseline=True)
    return XsdPageValidator.validate(file).errors + report.errors


def tesseract(root: Path) -> None:
    dev_prints = sorted(path for path in PAGES.iterdir() if path.is_dir() and not path.name.startswith("htromance"))
    for name, sources in ("dev-prints", dev_prints), ("prints", folders()):
        pages = workspace(root / name, sources)
        if not (pages / "TESSERACT").exists():
            program = Path(os.environ["NEIGHBOURS"], "ocrd-tesserocr-recognize")
            levels = "-P", "segmentation_level", "region", "-P", "textequiv_level", "word"
            run(program, "-I", "IMG", "-O", "TESSERACT", *levels, "-P", "model", "lat", cwd=pages)
        for source, target in ("IMG", "NOTES"), ("TESSERACT", "AFTER"):
            detect(pages, source, target)
            options = {"f1": (), "handwritten f1": ("--production", "handwritten")}
            figures = {key: score("notes", pages / "GT", pages / target, *own)["f1"] for key, own in options.items()}
            report(f"notes, {name}, from {source}", figures)
        errors = {
            own: sum(len(errors_of(file)) for file in pages.glob(f"{own}/*.xml")) for own in ("TESSERACT", "AFTER")
        }
        report(f"PAGE errors, {name}", errors)


def beside(root: Path) -> None:
    """`marginalia run` on the plain pages, in turns with the checkout in OTHER."""
    checkouts = {"this": Path(__file__).resolve().parent.parent, "other": Path(os.environ["OTHER"]).resolve()}
    times: dict[str, list[tuple[float, float]]] = {name: [] for name in checkouts}
    for name in [*checkouts] * ROUNDS:
        shutil.rmtree(root / "timed", ignore_errors=True)
        scans = sorted(PAGES.rglob("*.jpg"))
        timing = run(*in_checkout(checkouts[name], "marginalia"), "run", *scans, "-o", root / "timed", cwd=root)
        times[name].append((timing.wall, timing.cpu))
    for name, own in times.items():
        report(f"run, {name} checkout", dict(zip(("wall", "cpu"), np.median(own, axis=0), strict=True)))


if __name__ == "__main__":
    main(__doc__, turned, tilted, desk, spreads, negatives, large, optional=(upright, tesseract, beside))
