"""Builds workspaces from the dev data, runs commands in them and calls the independent scorer."""

import argparse
import json
import os
import re
import resource
import shutil
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
import psutil
from lxml import etree

SHARED = Path(os.environ.get("SHARED", "../shared")).resolve()
HANDS, PAGES, KANT = SHARED / "data/hands/dev", SHARED / "data/pages/dev", SHARED / "data/ocrd/kant"
GATHERED = Path(os.environ.get("GATHERED", "../gathered")).resolve()  # what the data's gather.py writes
GERMAN = ["senate-minutes", "hennig-diary", "parzival-schwerin"]
MEDIEVAL = ["bnf-fr-412", "leipzig-ub-758", "arsenal-5103", "cotton-nero-e-vi"]
CURSIVE = ["bossuet-letters", "abrege-des-arts", "genlis-journal"]


@dataclass(frozen=True)
class Timing:
    wall: float
    cpu: float
    largest: float  # peak MB of the largest process
    total: float  # peak resident MB of all processes together
    output: str


def run(*command: object, cwd: Path | None = None, cores: int | None = None, **variables: str) -> Timing:
    allowed, largest, total = sorted(os.sched_getaffinity(0))[:cores], 0, 0
    before, start = resource.getrusage(resource.RUSAGE_CHILDREN), time.perf_counter()
    with tempfile.TemporaryFile("w+") as output, tempfile.TemporaryFile("w+") as log:
        process = subprocess.Popen(
            list(map(str, command)),
            cwd=cwd,
            stdout=output,
            stderr=log,
            env=os.environ | variables,
            preexec_fn=lambda: os.sched_setaffinity(0, allowed),
        )
        (waiter := threading.Thread(target=process.wait)).start()  # a wait with a time limit would only poll
        while waiter.is_alive():
            with suppress(psutil.Error, OSError, IndexError):
                family = process.pid, *(child.pid for child in psutil.Process(process.pid).children(recursive=True))
                states = [Path(f"/proc/{pid}/status").read_text() for pid in family]
                peaks, present = ([int(s.split(key)[1].split()[0]) for s in states] for key in ("VmHWM:", "VmRSS:"))
                largest, total = max(largest, *peaks), max(total, sum(present))
            waiter.join(0.1)
        wall, after = time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN)
        output.seek(0)
        log.seek(0)
        if process.returncode:
            sys.exit(f"{' '.join(map(str, command))} failed:\n{log.read()[-3000:]}")
        cpu = after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
        return Timing(wall, cpu, largest / 1024, total / 1024, output.read())


def workspace(folder: Path, sources: Sequence[Path], *options: object) -> Path:
    """With the groups IMG, GT, LINES and REGIONS."""
    if not SHARED.is_dir():
        sys.exit(f"{SHARED}: no benchmark data; set SHARED")
    if not folder.exists():
        run(sys.executable, SHARED / "bench/workspace.py", folder, *sources, *options)
    return folder


def hands(root: Path) -> Path:
    return workspace(root / "hands", [HANDS / name for name in MEDIEVAL + CURSIVE], "--part", "eval")


def gathered(root: Path, folder: str, *options: object) -> Path:
    if not GATHERED.is_dir():
        sys.exit(f"{GATHERED}: no gathered scans; set GATHERED")
    return workspace(root / Path(folder).name, [GATHERED / folder], *options)


def kant(root: Path) -> Path:
    flat = root / "kant-pages"
    if not flat.exists():
        flat.mkdir()
        for file in [*KANT.glob("OCR-D-GT-PAGE/*"), *KANT.glob("OCR-D-IMG/*")]:
            (flat / file.name).symlink_to(file)
    return workspace(root / "kant", [flat])


def binarised(grey: np.ndarray) -> np.ndarray:
    return cv2.adaptiveThreshold(grey, 255, cv2.ADAPTIVE_THRESH_MEAN_C, cv2.THRESH_BINARY, 51, 20)


def altered(folder: Path, name: str, change: Callable[[np.ndarray], np.ndarray]) -> Path:
    """A copy of a workspace with changed scans. If their size changes, only the group GT follows."""
    copy = folder.with_name(f"{folder.name}-{name}")
    if not copy.exists():
        shutil.copytree(folder, copy)
        for file in (copy / "GT").glob("*.xml"):
            page = (tree := etree.parse(file)).find("{*}Page")
            scan = copy / page.get("imageFilename")
            grey = change(cv2.imread(str(scan), cv2.IMREAD_GRAYSCALE))
            scan.write_bytes(cv2.imencode(".png", grey)[1].tobytes())
            scale = len(grey) / int(page.get("imageHeight"))
            for shape in page.iterfind(".//*[@points]"):
                points = np.array([pair.split(",") for pair in shape.get("points").split()], float) * scale
                shape.set("points", " ".join(f"{x:.0f},{y:.0f}" for x, y in points))
            page.attrib.update({"imageHeight": str(len(grey)), "imageWidth": str(grey.shape[1])})
            tree.write(file)
    return copy


def process(folder: Path, tool: str, source: str, target: str, *options: str, **parameters: object) -> Timing:
    groups = "-I", source, "-O", target, "--overwrite"
    return run(f"ocrd-{tool}", *groups, "-p", json.dumps(parameters), *options, cwd=folder)


def in_checkout(checkout: Path, program: str) -> list[str]:
    """The command that runs `program` from another checkout, whose modules may lie elsewhere."""
    module, function = re.search(
        rf'^{program} = "(.*):(.*)"', (checkout / "pyproject.toml").read_text(), re.MULTILINE
    ).groups()
    return [
        sys.executable,
        "-c",
        f"import sys; sys.path.insert(0, {str(checkout)!r}); from {module} import {function}; {function}()",
    ]


def subset(folder: Path, name: str, pages: Sequence[int]) -> Path:
    """A truth folder with some of a workspace's pages, counted from 0."""
    truth, files = folder / f"GT-{name}", sorted((folder / "GT").glob("*.xml"))
    if not truth.exists():
        truth.mkdir()
        for page in pages:
            (truth / files[page].name).symlink_to(files[page])
    return truth


def manuscripts(folder: Path) -> dict[str, Path]:
    """The truth folder of each manuscript in the workspace that `hands` builds."""
    truths, start = {}, 0
    for name in MEDIEVAL + CURSIVE:
        count = len(json.loads((HANDS / name / "split.json").read_text())["eval"])
        truths[name] = subset(folder, name, range(start, start + count))
        start += count
    return truths


def score(what: str, truth: Path, result: Path, *options: str) -> dict[str, float]:
    return json.loads(run(sys.executable, SHARED / "bench/score.py", what, truth, result, *options).output)


def report(name: str, figures: dict[str, float]) -> None:
    """`manual.py` also has the figures written to a file."""
    print(f"{name:<44}" + "  ".join(f"{key} {value:.4g}" for key, value in figures.items()), flush=True)
    if file := os.environ.get("FIGURES"):
        with open(file, "a", encoding="utf-8") as stream:
            print(json.dumps([name, figures], default=float), file=stream)


def tesseract_on(scans: Sequence[Path], folder: Path) -> Timing:
    """One process on each core, each with a list of pages, so that it loads its model only once."""
    cores = len(os.sched_getaffinity(0))
    for core in range(cores):
        (folder / f"list{core}").write_text("".join(f"{scan}\n" for scan in scans[core::cores]))
    script = " ".join(f"tesseract list{core} text{core} -l lat &" for core in range(cores)) + " wait"
    timing = run("sh", "-c", script, cwd=folder, OMP_THREAD_LIMIT="1")
    assert all((folder / f"text{core}.txt").stat().st_size for core in range(cores))
    return timing


def speed(timing: Timing, folder: Path) -> dict[str, float]:
    pages = len(list((folder / "GT").glob("*.xml")))
    return {"pages/s": pages / timing.wall, "CPU-s/page": timing.cpu / pages}


def error_rates(folder: Path, group: str) -> dict[str, float]:
    rates = {name: score("text", truth, folder / group)["cer"] for name, truth in manuscripts(folder).items()}
    means = {"medieval": MEDIEVAL, "cursive": CURSIVE}
    return {key: sum(rates[name] for name in names) / len(names) for key, names in means.items()} | rates


def main(description: str, *parts: Callable[[Path], None], optional: Sequence[Callable[[Path], None]] = ()) -> None:
    """Run the parts named on the command line, or all but the optional ones."""
    by_name = {part.__name__: part for part in (*parts, *optional)}
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("parts", nargs="*", default=[part.__name__ for part in parts])
    parser.add_argument("--keep", type=Path, help="an existing folder for the workspaces")
    parser.add_argument("--avx2", action="store_true", help="keep all libraries to AVX2")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        if arguments.avx2:
            run("cc", "-shared", "-fPIC", "-o", mask := Path(scratch, "avx2.so"), Path(__file__).with_name("avx2.c"))
            os.environ["LD_PRELOAD"] = str(mask)
        for name in arguments.parts:
            by_name[name]((arguments.keep or Path(scratch)).resolve())
