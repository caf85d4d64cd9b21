"""The baseline of Cheng et al. 2024: MSER proposals, classified by AlexNet. Trains briefly from scratch, then scores.

usage: rcnn.py [--keep DIR]
"""

import time
from pathlib import Path

import cv2
import numpy as np
import torch
from harness import PAGES, SHARED, main, report, score, workspace
from lxml import etree
from torchvision.models import alexnet
from torchvision.ops import box_iou, nms

from ocrd_htrcore.geometry.boxes import bounds, box_outline
from ocrd_htrcore.groundtruth.sources import Source
from ocrd_htrcore.imaging.pixels import rescale
from ocrd_htrcore.imaging.scan import Scan
from ocrd_htrcore.page.xml import points_text
from ocrd_htrcore.runtime.devices import autocast
from ocrd_marginalia.detection.classes import Kind
from ocrd_marginalia.training.labels import zone_kind
from ocrd_marginalia.training.pages import iterate_pages

LONGEST, CROP, STEPS, BATCH = 800, 95, 300, 32
CPU = torch.device("cpu")


def proposals(grey: np.ndarray) -> torch.Tensor:
    """Stable regions are letters; those that lie close together, at three reaches, make a box."""
    letters = np.zeros_like(grey)
    for left, top, width, height in cv2.MSER_create(min_area=8, max_area=1500).detectRegions(grey)[1]:
        letters[top : top + height, left : left + width] |= max(width, height) < 60
    groups = (cv2.dilate(letters, np.ones(reach, np.uint8)) for reach in ((3, 7), (7, 11), (13, 19)))
    stats = np.vstack([cv2.connectedComponentsWithStats(group)[2][1:, :4] for group in groups])
    stats = stats[stats[:, 2:].prod(1) > 300]
    return torch.tensor(np.hstack([stats[:, :2], stats[:, :2] + stats[:, 2:]]), dtype=torch.float32)


def crops(grey: np.ndarray, boxes: torch.Tensor) -> torch.Tensor:
    """With some surroundings, as in R-CNN."""
    padded = np.pad(grey, 24, mode="edge")
    parts = [cv2.resize(padded[t : b + 48, x : r + 48], (CROP, CROP)) for x, t, r, b in boxes.int().tolist()]
    return torch.from_numpy(np.array(parts, np.uint8).reshape(-1, 1, CROP, CROP))


def classify(network: torch.nn.Module, images: torch.Tensor) -> torch.Tensor:
    with autocast(CPU):
        return network((images / 64 - 2.5).expand(-1, 3, -1, -1)).float()


def trained() -> torch.nn.Module:
    notes, others = [], []
    for page in iterate_pages([Source(SHARED / "data/pages/train")], LONGEST):
        zones = [bounds(zone.outline) for zone in page.zones if zone_kind(zone, Kind.HANDWRITTEN) == Kind.HANDWRITTEN]
        truth, boxes = torch.tensor(np.reshape(zones, (-1, 4)), dtype=torch.float32).clamp(min=0), proposals(page.grey)
        overlap = torch.cat([box_iou(boxes, truth), torch.zeros(len(boxes), 1)], 1).amax(1)
        notes.append(crops(page.grey, torch.cat([truth, boxes[overlap > 0.5]])))
        others.append(crops(page.grey, boxes[overlap < 0.3]))
    torch.manual_seed(0)
    network, classes = alexnet(num_classes=2), (torch.cat(others), torch.cat(notes))
    # At this crop size the last feature map is 2 x 2.
    network.avgpool, network.classifier[1] = torch.nn.Identity(), torch.nn.Linear(256 * 4, 4096)
    optimizer = torch.optim.Adam(network.parameters(), 2e-4, fused=True)
    labels = (torch.arange(BATCH) < BATCH // 4).long()
    for _ in range(STEPS):
        images = torch.stack([classes[label][torch.randint(len(classes[label]), ())] for label in labels])
        optimizer.zero_grad()
        torch.nn.functional.cross_entropy(classify(network, images), labels).backward()
        optimizer.step()
    return network.eval()


def baseline(root: Path) -> None:
    folder, network, start = workspace(root / "pages", [PAGES]), trained(), time.perf_counter()
    (folder / "RCNN").mkdir(exist_ok=True)
    for file in (files := sorted((folder / "GT").glob("*.xml"))):
        page = (tree := etree.parse(file)).find("{*}Page")
        scan = Scan.read(folder / page.get("imageFilename")).grey
        grey = rescale(scan, LONGEST / max(scan.shape))
        with torch.no_grad():
            odds = classify(network, crops(grey, boxes := proposals(grey))).softmax(1)[:, 1]
        del page[:]
        for k in nms(boxes, odds, 0.1).tolist():
            if odds[k] > 0.5:
                kind = {"id": f"note{k}", "type": "marginalia", "production": "handwritten-cursive"}
                region = etree.SubElement(page, page.tag.replace("}Page", "}TextRegion"), kind)
                outline = box_outline(*boxes[k].numpy() * len(scan) / len(grey)).astype(int)
                etree.SubElement(region, page.tag.replace("}Page", "}Coords"), points=points_text(outline))
        tree.write(folder / "RCNN" / file.name.replace("GT", "RCNN"))
    speed = {"pages/s": len(files) / (time.perf_counter() - start)}
    report("R-CNN", score("notes", folder / "GT", folder / "RCNN", "--production", "handwritten") | speed)


if __name__ == "__main__":
    main(__doc__, baseline)
