"""Times the peers beside us, each as a whole process on the same input.

usage: peers.py [kraken] [resnet50] [training] [adapting] [reading] [chain] [agreement]
                [printed_book] [printed_text] [--keep DIR] [--avx2]

KRAKEN and CALAMARI name the bin folders of environments with kraken and calamari-ocr from PyPI.
CHECKPOINTS names a folder with five trained deep3 checkpoints, which `htrmix convert` has seen once.
NEIGHBOURS names the bin folder of ocrd_tesserocr. Tesseract needs its models lat, frk, frm and fra.
"""

import json
import os
import shutil
import tempfile
from pathlib import Path
from statistics import median

import torch
from harness import (
    GATHERED,
    HANDS,
    PAGES,
    Timing,
    error_rates,
    hands,
    main,
    process,
    report,
    run,
    score,
    speed,
    tesseract_on,
    workspace,
)
from lxml import etree

from ocrd_marginalia.detection.networks import PaperDetector


def segment_with_kraken(scans: list[Path]) -> Timing:
    """Leaves a PAGE file beside each scan."""
    pairs = [part for scan in scans for part in ("-i", scan, scan.with_suffix(".xml"))]
    return run(Path(os.environ["KRAKEN"], "kraken"), "--threads", os.cpu_count(), "-x", *pairs, "segment", "-bl")


def sample_scans(root: Path) -> list[Path]:
    """Copies of every fourth scan of the manuscripts, in a folder IMG of their own."""
    (folder := Path(tempfile.mkdtemp(dir=root), "IMG")).mkdir()
    return [Path(shutil.copy(scan, folder)) for scan in sorted((hands(root) / "IMG").glob("*.jpg"))[::4]]


def kraken(root: Path) -> None:
    """kraken segments every fourth page, we all of them."""
    theirs = len(scans := sample_scans(root)) / segment_with_kraken(scans).wall
    report("kraken segment", {"pages/s": theirs})
    for source in "IMG", "REGIONS":
        ours = speed(process(hands(root), "marginalia-segment", source, f"{source}-LINES"), hands(root))
        report(f"segment, from {source}", ours | {"ratio": ours["pages/s"] / theirs})


def resnet50(root: Path) -> None:
    """The paper's configuration with untrained weights that find no note, through our processor."""
    network = PaperDetector()
    with torch.no_grad():
        network.roi_heads.box_predictor.cls_score.weight.zero_()
        network.roi_heads.box_predictor.cls_score.bias.copy_(torch.tensor([9, 0]))
    torch.save(network.state_dict(), root / "paper.pt")
    folder = workspace(root / "pages", [PAGES])
    theirs = speed(process(folder, "marginalia-detect", "IMG", "PAPER", model=str(root / "paper.pt")), folder)
    ours = speed(process(folder, "marginalia-detect", "IMG", "NOTES"), folder)
    report("detect, ResNet-50 FPN", theirs)
    report("detect", ours | {"ratio": ours["pages/s"] / theirs["pages/s"]})


def beside_scans(folder: Path, group: str) -> Path:
    """Calamari wants each PAGE file beside its scan."""
    for file in (folder / group).glob("*.xml"):
        shutil.copyfile(file, folder / "IMG" / file.name.replace(group, "IMG"))
    return folder


def train_deep3(folder: Path, output: Path, length: str) -> float:
    options = f"--network deep3 --train PageXML --trainer.gen TrainOnly --train.batch_size 16 {length}"
    places = "--train.images", folder / "IMG/*.jpg", "--trainer.output_dir", output
    return run(Path(os.environ["CALAMARI"], "calamari-train"), *options.split(), *places).wall


def training(root: Path) -> None:
    """From the difference between a longer and a shorter run, so that start-up does not count."""
    folder = beside_scans(workspace(root / "arsenal", [HANDS / "arsenal-5103"], "--part", "train"), "GT")
    lines = sum(file.read_text(encoding="utf-8").count("<TextLine ") for file in folder.glob("GT/*.xml"))
    theirs, ours = [], []
    for epochs in 1, 3:
        theirs.append(train_deep3(folder, root / f"deep3-{epochs}", f"--trainer.epochs {epochs}"))
        options = f"--base print --epochs {epochs * 4}"
        ours.append(run("htrmix", "train", folder / "GT", *options.split(), "-o", root / f"compact-{epochs}").wall)
    rates = 2 * lines / (theirs[1] - theirs[0]), 8 * lines * 7 / 8 / (ours[1] - ours[0])  # we hold back an eighth
    report("training, lines/s", {"calamari-train": rates[0], "htrmix train": rates[1], "ratio": rates[1] / rates[0]})


def adapting(root: Path) -> None:
    """A two-page round, against 1,000 steps of batch 16 on the same lines."""
    folder = beside_scans(workspace(root / "two", [HANDS / "arsenal-5103"], "--part", "train", "--pages", 2), "GT")
    ours = run("htrmix", "finetune", "-I", "GT", "-o", "model", cwd=folder).wall
    theirs = train_deep3(folder, root / "deep3-two", "--trainer.epochs 1 --trainer.samples_per_epoch 16000")
    report("two pages, seconds", {"calamari-train": theirs, "htrmix finetune": ours, "ratio": theirs / ours})


def predict(folder: Path, voters: str, batch: int, scans: str = "*") -> Timing:
    options = f"--data PageXML --pipeline.batch_size {batch} --pipeline.num_processes 2 --verbose false".split()
    # The order of the voters decides ties, and Calamari expands a pattern in no fixed order.
    places = "--checkpoint", *sorted(Path(os.environ["CHECKPOINTS"]).glob(f"{voters}.ckpt.json")), "--data.images"
    return run(Path(os.environ["CALAMARI"], "calamari-predict"), *options, *places, folder / f"IMG/{scans}.jpg")


def reading(root: Path) -> None:
    folder = beside_scans(hands(root), "LINES")
    timings = {
        "calamari-predict, five voters": predict(folder, "?", 16),
        "recognize, those five": process(folder, "htrmix-recognize", "LINES", "OCR", model=os.environ["CHECKPOINTS"]),
        "recognize": process(folder, "htrmix-recognize", "LINES", "OCR"),
    }
    for name, timing in timings.items():
        report(name, {"seconds": timing.wall, "MB": timing.total})


def chain(root: Path) -> None:
    """From scan to text, on every fourth page; and then one page with one model."""
    scans = sample_scans(root)
    folder = scans[0].parents[1]
    ours = run("marginalia", "run", *scans, "-o", folder / "out").wall
    theirs = segment_with_kraken(scans).wall, predict(folder, "?", 16).wall
    figures = {"kraken": theirs[0], "calamari-predict": theirs[1], "marginalia run": ours, "ratio": sum(theirs) / ours}
    report("manuscripts, seconds", figures)
    folder = beside_scans(hands(root), "LINES")
    one = predict(folder, "0", 16, "IMG_p0011").wall
    ours = process(folder, "htrmix-recognize", "LINES", "OCR", "-g", "p0011").wall
    report("one page, seconds", {"calamari-predict": one, "recognize": ours, "ratio": one / ours})


def printed_book(root: Path) -> None:
    """From scan to text, and for us to the report. In turns, three times."""
    scans, ours, theirs = sorted(GATHERED.glob("prints/apologia/*.jpg")), [], []
    for _ in range(3):
        theirs.append(tesseract_on(scans, folder := Path(tempfile.mkdtemp(dir=root))).wall)
        ours.append(run("marginalia", "run", *scans, "-o", folder / "out").wall)
    figures = {"Tesseract": median(theirs), "marginalia run": median(ours), "ratio": median(theirs) / median(ours)}
    report("printed book, seconds", figures)


def printed_text(root: Path) -> None:
    """The CER of the dev prints, from their bare scans. Tesseract is told the type and language of each set."""
    for name, model in ("ocrd-vd-sbb", "frk+lat"), ("gallicorpora-15", "frm"), ("gallicorpora-18", "fra"):
        folder = workspace(root / name, [PAGES / name])
        options = f"-I IMG -O TESSERACT --overwrite -P segmentation_level region -P model {model}"
        run(Path(os.environ["NEIGHBOURS"], "ocrd-tesserocr-recognize"), *options.split(), cwd=folder)
        run("marginalia", "run", folder / "mets.xml", "-o", folder / "out")
        theirs, ours = (score("text", folder / "GT", folder / own) for own in ("TESSERACT", "out/OCR-D-OCR"))
        report(f"CER, {name}", {"Tesseract": theirs["cer"], "ours": ours["cer"], "characters": ours["characters"]})


def texts(files: list[Path]) -> list[str]:
    lines = (line for file in sorted(files) for line in etree.parse(file).iter("{*}TextLine"))
    return [line.findtext("{*}TextEquiv/{*}Unicode") or "" for line in lines]


def agreement(root: Path) -> None:
    """With calamari-predict at batch size 1, where a line has no neighbours."""
    folder = beside_scans(hands(root), "LINES")
    for voters, model in ("0", "0.ckpt.json"), ("?", ""):
        predict(folder, voters, 1)
        (folder / "CALAMARI").mkdir(exist_ok=True)
        for file in folder.glob("IMG/*.pred.xml"):
            file.replace(folder / "CALAMARI" / file.name.replace("IMG", "CALAMARI").replace(".pred", ""))
        wanted = texts(list(folder.glob("CALAMARI/*.xml")))
        report(f"calamari-predict {voters}", error_rates(folder, "CALAMARI"))
        parameters = json.dumps({"model": str(Path(os.environ["CHECKPOINTS"], model)), "textequiv_level": "line"})
        for precision in "fp32", "default":
            command = "ocrd-htrmix-recognize", "-I", "LINES", "-O", "SAME", "--overwrite", "-p", parameters
            run(*command, cwd=folder, HTRMIX_PRECISION=precision)
            same = [ours == theirs for ours, theirs in zip(texts(list(folder.glob("SAME/*.xml"))), wanted, strict=True)]
            report(
                f"recognize {voters}, {precision}", {"identical": sum(same) / len(same)} | error_rates(folder, "SAME")
            )


if __name__ == "__main__":
    main(__doc__, kraken, resnet50, training, adapting, reading, chain, agreement, printed_book, printed_text)
