"""Times the peers beside us, each as a whole process on the same input.

usage: peers.py [kraken] [resnet50] [training] [reading] [agreement] [--keep DIR]

KRAKEN and CALAMARI name the bin folders of environments with kraken and calamari-ocr from PyPI.
CHECKPOINTS names a folder with five trained deep3 checkpoints, which `htrmix convert` has seen once.
"""

import json
import os
import shutil
from pathlib import Path

import torch
from harness import HANDS, PAGES, Timing, error_rates, hands, main, process, report, run, speed, workspace
from lxml import etree

from ocrd_marginalia.detection.networks import PaperDetector


def kraken(root: Path) -> None:
    """kraken segments every fourth page, we all of them."""
    folder = hands(root)
    scans = sorted((folder / "IMG").glob("*.jpg"))[::4]
    pairs = [part for k, scan in enumerate(scans) for part in ("-i", scan, root / f"kraken{k}.json")]
    theirs = run(Path(os.environ["KRAKEN"], "kraken"), "--threads", os.cpu_count(), *pairs, "segment", "-bl")
    report("kraken segment", {"pages/s": len(scans) / theirs.wall, "CPU-s/page": theirs.cpu / len(scans)})
    for source in "IMG", "REGIONS":
        ours = speed(process(folder, "marginalia-segment", source, f"{source}-LINES"), folder)
        report(f"segment, from {source}", ours | {"ratio": ours["pages/s"] * theirs.wall / len(scans)})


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


def training(root: Path) -> None:
    """From the difference between a longer and a shorter run, so that start-up does not count."""
    folder = beside_scans(workspace(root / "arsenal", [HANDS / "arsenal-5103"], "--part", "train"), "GT")
    lines = sum(file.read_text(encoding="utf-8").count("<TextLine ") for file in folder.glob("GT/*.xml"))
    theirs, ours = [], []
    for epochs in 1, 3:
        options = (
            f"--network deep3 --train PageXML --trainer.gen TrainOnly --train.batch_size 16 --trainer.epochs {epochs}"
        )
        places = "--train.images", folder / "IMG/*.jpg", "--trainer.output_dir", root / f"deep3-{epochs}"
        theirs.append(run(Path(os.environ["CALAMARI"], "calamari-train"), *options.split(), *places).wall)
        options = f"--base none --balanced-epochs 0 --epochs {epochs * 4}"
        ours.append(run("htrmix", "train", folder / "GT", *options.split(), "-o", root / f"compact-{epochs}").wall)
    rates = 2 * lines / (theirs[1] - theirs[0]), 8 * lines * 7 / 8 / (ours[1] - ours[0])  # we hold back an eighth
    report("training, lines/s", {"calamari-train": rates[0], "htrmix train": rates[1], "ratio": rates[1] / rates[0]})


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
        "calamari-predict, one model, one page": predict(folder, "0", 16, "IMG_p0011"),
        "recognize, one page": process(folder, "htrmix-recognize", "LINES", "OCR", "-g", "p0011"),
    }
    for name, timing in timings.items():
        report(name, {"seconds": timing.wall, "MB": timing.total})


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
    main(__doc__, kraken, resnet50, training, reading, agreement)
