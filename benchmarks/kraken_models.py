"""Compares our text with that of `kraken ocr`, line by line, and scores both.

usage: kraken_models.py [agreement] [--keep DIR]

Needs the extra kraken. KRAKEN_MODELS names model files or Hugging Face repositories, separated by spaces. Without it,
two small networks are trained for a minute or two each: enough for varied text, far too little for reading.
GERMAN names a folder of further manuscripts: the German ones, once gather.py has added their scans.
"""

import os
import random
import time
from pathlib import Path

import harness
import torch
from harness import SHARED, hands, process, report, run, score, workspace
from kraken.lib.codec import PytorchCodec
from kraken.lib.ppocr import PPOCRv6Model
from kraken.lib.vgsl import TorchVGSLModel
from kraken.models import write_coreml, write_safetensors
from lxml import etree

from ocrd_htrcore.groundtruth.lines import import_lines
from ocrd_htrcore.groundtruth.sources import Source
from ocrd_htrcore.text.normalization import Normalization, clean
from ocrd_htrmix.catalog.finding import find_any
from ocrd_htrmix.engines.kraken.lines import KrakenFormat

GERMAN = os.environ.get("GERMAN")
TRAINING = SHARED / "data/hands/train/bastarda/gallicorpora-htr-mss-15e-siecle.zip"
HEIGHT = 48
VGSL = "[1,48,0,1 Cr3,5,8,2,2 Gn4 Mp2,2 Cr3,5,24 Gn4 Mp2,1 S1(1x0)1,3 Lbx48 O1c{}]"


def train(network: torch.nn.Module, lines: list[tuple[torch.Tensor, torch.Tensor]], cpu_seconds: float) -> None:
    optimizer, end = torch.optim.Adam(network.parameters(), 2e-3), time.process_time() + cpu_seconds
    while time.process_time() < end:
        ink, labels = random.choice(lines)
        scores, _ = network.nn(ink.expand(network.input[1], -1, -1)[None] / 255)
        frames = scores[0, :, 0].T.log_softmax(1)
        loss = torch.nn.functional.ctc_loss(frames, labels, (len(frames),), (len(labels),), zero_infinity=True)
        optimizer.zero_grad()
        loss.backward()
        torch.nn.utils.clip_grad_norm_(network.parameters(), 1)
        optimizer.step()


def brief_models(root: Path) -> list[Path]:
    """One of each family and file format; the first takes grey lines, the second colour."""
    files = [root / "vgsl.mlmodel", root / "ppocr.safetensors"]
    if not all(map(Path.exists, files)):
        random.seed(0)
        torch.manual_seed(0)
        form = KrakenFormat(0, shape=(1, HEIGHT, 0), padding=16)
        samples = import_lines([Source(TRAINING)], Normalization(), form=form).samples
        codec = PytorchCodec("".join({character for sample in samples for character in sample.text}))
        lines = [(torch.tensor(sample.ink[..., 0]), codec.encode(sample.text)) for sample in samples]
        classes = codec.max_label + 1
        vgsl = TorchVGSLModel(
            vgsl=VGSL.format(classes), model_type=["recognition"], seg_type="baselines", legacy_polygons=False
        )
        vgsl.add_codec(codec)
        train(vgsl, lines, 30)
        write_coreml([vgsl], files[0])
        ppocr = PPOCRv6Model("tiny", classes, HEIGHT, codec.c2l)
        train(ppocr, lines, 70)
        write_safetensors([ppocr], files[1])
    return files


def texts(folder: Path) -> dict[tuple[str, str], str]:
    """By page and line, in NFC with single spaces."""
    return {
        (file.stem.rpartition("_")[2], line.get("id")): clean(line.findtext("{*}TextEquiv/{*}Unicode") or "")
        for file in folder.glob("*.xml")
        for line in etree.parse(file).iter("{*}TextLine")
    }


def kraken_ocr(folder: Path, model: Path, group: str) -> harness.Timing:
    (folder / group).mkdir(exist_ok=True)
    files = []
    for file in sorted((folder / "LINES").glob("*.xml")):
        (folder / file.name).write_bytes(file.read_bytes())  # kraken looks for the scan from where the PAGE lies
        files += ["-i", file.name, f"{group}/{file.name.replace('LINES', group)}"]
    options = "-d", "cpu", "-f", "page", "-x", "--no-subline-segmentation"
    return run("kraken", *options, *files, "ocr", "-m", model, "--num-line-workers", 0, cwd=folder)


def agreement(root: Path) -> None:
    sets = [hands(root)]
    if GERMAN:
        sets.append(workspace(root / "german", sorted(Path(GERMAN).iterdir()), "--part", "eval"))
    for model in map(find_any, os.environ.get("KRAKEN_MODELS", "").split() or brief_models(root)):
        for folder in sets:
            own, peer = f"OURS-{model.name}", f"KRAKEN-{model.name}"
            our_time = process(folder, "htrmix-recognize", "LINES", own, model=str(model.file), device="cpu")
            their_time = kraken_ocr(folder, model.file, peer)
            ours, theirs = texts(folder / own), texts(folder / peer)
            differing = [line for line in ours if ours[line] != theirs.get(line, "")]
            figures = {
                "lines": len(ours),
                "same": len(ours) - len(differing),
                "read by us only": sum(not theirs.get(line) for line in differing),
                "distinct texts": len(set(theirs.values())),
                "CER": score("text", folder / "GT", folder / own)["cer"],
                "kraken's CER": score("text", folder / "GT", folder / peer)["cer"],
                "CPU-s": our_time.cpu,
                "kraken's CPU-s": their_time.cpu,
            }
            report(f"{model.name}, {folder.name}", figures)


if __name__ == "__main__":
    harness.main(__doc__, agreement)
