"""Times the peers beside us, each as a whole process on the same input.

usage: peers.py [kraken] [calamari] [resnet50] [--keep DIR]

KRAKEN and CALAMARI name the bin folders of environments with kraken and calamari-ocr from PyPI.
"""

import os
import shutil
from pathlib import Path

import torch
from harness import HANDS, PAGES, hands, main, process, report, run, speed, workspace

from ocrd_marginalia.detection.networks import PaperDetector


def kraken(root: Path) -> None:
    """kraken segments every sixth page, we all of them; neither is told the regions."""
    folder = hands(root)
    scans = sorted((folder / "IMG").glob("*"))[::6]
    pairs = [part for k, scan in enumerate(scans) for part in ("-i", scan, root / f"kraken{k}.json")]
    theirs = run(Path(os.environ["KRAKEN"], "kraken"), "--threads", os.cpu_count(), *pairs, "segment", "-bl")
    report("kraken segment", {"pages/s": len(scans) / theirs.wall, "CPU-s/page": theirs.cpu / len(scans)})
    for source in "IMG", "REGIONS":
        ours = speed(process(folder, "marginalia-segment", source, f"{source}-LINES"), folder)
        report(f"segment, from {source}", ours | {"ratio": ours["pages/s"] * theirs.wall / len(scans)})


def calamari(root: Path) -> None:
    """Training speed as the difference of a longer and a shorter run, then reading with that barely trained model."""
    tools = Path(os.environ["CALAMARI"])
    folder = workspace(root / "arsenal", [HANDS / "arsenal-5103"], "--part", "train")
    for file in [*folder.glob("GT/*.xml"), *hands(root).glob("LINES/*.xml")]:
        shutil.copyfile(file, file.parent.parent / "IMG" / f"IMG_{file.stem.split('_')[1]}.xml")
    lines = sum(file.read_text(encoding="utf-8").count("<TextLine ") for file in folder.glob("GT/*.xml"))
    theirs, ours = [], []
    for epochs in 1, 3:
        options = ["--network", "deep3", "--train", "PageXML", "--trainer.gen", "TrainOnly", "--train.batch_size", "16"]
        options += ["--trainer.epochs", str(epochs)]
        theirs.append(
            run(
                tools / "calamari-train",
                *options,
                "--train.images",
                folder / "IMG/*.jpg",
                "--trainer.output_dir",
                root / f"deep3-{epochs}",
            ).wall
        )
        options = f"--base none --balanced-epochs 0 --epochs {epochs * 4}".split()
        ours.append(run("htrmix", "train", folder / "GT", *options, "-o", root / f"compact-{epochs}").wall)
    rates = {
        "calamari-train": 2 * lines / (theirs[1] - theirs[0]),
        "htrmix train": 8 * lines * 7 / 8 / (ours[1] - ours[0]),
    }
    report("training, lines/s", rates | {"ratio": rates["htrmix train"] / rates["calamari-train"]})
    folder = hands(root)
    options = [
        "--data",
        "PageXML",
        "--pipeline.batch_size",
        "16",
        "--pipeline.num_processes",
        "2",
        "--verbose",
        "false",
    ]
    one = run(
        tools / "calamari-predict",
        "--checkpoint",
        root / "deep3-3/best.ckpt",
        *options,
        "--data.images",
        folder / "IMG/*.jpg",
    ).wall
    for model in "auto", "medieval":
        seconds = process(folder, "htrmix-recognize", "LINES", "OCR", model=model).wall
        report(f"seconds, {model}", {"calamari-predict": one, "recognize": seconds, "ratio": one / seconds})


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


if __name__ == "__main__":
    main(__doc__, kraken, calamari, resnet50)
