"""Workspaces of bare scans, and the commands that read them."""

import shutil
from pathlib import Path

from ocrd import Resolver
from PIL import Image

TOOLS = [("marginalia-detect", "OCR-D-IMG", "A"), ("marginalia-segment", "A", "B"), ("htrmix-recognize", "B", "C")]


def book(folder: Path, scans: list[Path], count: int) -> Path:
    """A workspace whose scans also lie in `folder`/scans."""
    workspace = Resolver().workspace_from_nothing(str(folder))
    (folder / "scans").mkdir()
    for k in range(count):
        name = f"scans/{k:04}.jpg"
        shutil.copyfile(scans[k % len(scans)], folder / name)
        workspace.mets.add_file(
            "OCR-D-IMG", ID=f"OCR-D-IMG_{k}", pageId=f"p{k}", mimetype="image/jpeg", local_filename=name
        )
    workspace.save_mets()
    return folder


def resized(scan: Path, size: tuple[int, int], target: Path) -> Path:
    Image.open(scan).convert("RGB").resize(size).save(target, quality=85)
    return target


def commands(folder: Path) -> list[tuple[list[str], Path]]:
    """Each with the folder of its results."""
    steps = [([f"ocrd-{tool}", "-I", source, "-O", target], folder / target) for tool, source, target in TOOLS]
    return [*steps, (["marginalia", "run", "scans", "-o", "out"], folder / "out/OCR-D-OCR")]
