"""Gives the bundled models the graphs that they lack: each network exported for ONNX Runtime, and rounded to 8 bits.

usage: graphs.py FOLDER...

The range of each layer is taken from a reading of some scans in each FOLDER, which should hold prints and manuscripts.
"""

import io
import logging
import os
import random
import sys
import warnings
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from unittest.mock import patch

import torch
from rounding import Inputs, rounded
from sharing import sharing
from torch import Tensor, nn

from ocrd_htrcore.imaging.scan import Scan
from ocrd_htrcore.networks import graphs
from ocrd_htrcore.networks.store import CARD, GRAPH, StoredModel, read_model, save_model
from ocrd_htrcore.page.documents import blank_page
from ocrd_htrcore.runtime.devices import CPU
from ocrd_htrmix.catalog.architectures import load_model
from ocrd_htrmix.catalog.finding import HANDS, PRINT, SPOTTER, bundled_model, find_word_splitter
from ocrd_htrmix.engines.ctc.network import PrintSpotter, WordNet
from ocrd_htrmix.engines.ctc.words import SHAPES
from ocrd_marginalia.catalog import find_detector, find_line_finder
from ocrd_marginalia.chain import Chain
from ocrd_marginalia.detection.colournets import InspectorNets
from ocrd_marginalia.detection.loading import load_network
from ocrd_marginalia.detection.look import WINDOW
from ocrd_marginalia.segmentation.network import LineNet
from ocrd_marginalia.segmentation.segmenter import Segmenter

SCANS_OF_A_FOLDER = 8
SAMPLES = 96  # inputs of each network


@dataclass(frozen=True)
class Export:
    model: StoredModel
    name: str
    network: nn.Module
    examples: dict[Tensor, list[int]]  # each input, with the axes whose length varies
    exact: tuple[str, ...] = ()  # the layers that are not rounded, by a part of their names

    @property
    def role(self) -> str:
        return f"{GRAPH}.{self.name}"


def exports() -> list[Export]:
    notes, lines, words = find_detector("notes"), find_line_finder("lines"), find_word_splitter()
    hands, printed, spotter = map(bundled_model, (HANDS, PRINT, SPOTTER))
    colour, line = InspectorNets.load(notes), {torch.zeros(1, 1, 40, 256): [3]}
    trials = {torch.zeros(2, 1, 40, 256): [0, 3], torch.tensor([99, 200]): [0]}
    return [
        Export(
            notes, "weights", load_network(notes), {torch.rand(900, 600): [0, 1]}, ("cls_logits", "bbox_pred", "place")
        ),
        Export(notes, "inspector.pen_map", colour.pen_map, {torch.zeros(1, 128, 192, 3).byte(): [1, 2]}, ("classify",)),
        Export(notes, "inspector.look", colour.look, {torch.zeros(2, *WINDOW, 4).byte(): [0]}, ("classify",)),
        Export(lines, "weights", loaded(LineNet(), lines), {torch.zeros(1, 1, 64, 96): [2, 3]}, ("predict",)),
        Export(words, "weights", loaded(WordNet(len(SHAPES)), words), line, ("classify",)),
        Export(spotter, "weights", loaded(PrintSpotter(), spotter), trials, ("classify",)),
        *(Export(own, "weights0", load_model(own).networks[0], line, ("classify",)) for own in (hands, printed)),
    ]


def loaded(network: nn.Module, model: StoredModel) -> nn.Module:
    model.load_into(network)
    return network


class Inferring(nn.Module):
    def __init__(self, network: nn.Module) -> None:
        super().__init__()
        self.network = network

    def forward(self, *inputs: Tensor) -> list[Tensor]:
        return self.network.infer(*inputs)


class OnBlocks(nn.Module):
    """A strided convolution as a plain one on blocks of pixels. On fewer than four planes, 8-bit kernels are slow."""

    def __init__(self, layer: nn.Conv2d) -> None:
        super().__init__()
        self.side, (size, _), (padding, _) = layer.stride[0], layer.kernel_size, layer.padding
        before, after = -padding % self.side, (padding - size) % self.side  # zeros that fill the kernel's blocks
        weight = nn.functional.pixel_unshuffle(nn.functional.pad(layer.weight, (before, after) * 2), self.side)
        leading = (before + padding) // self.side
        self.padding = (leading, weight.shape[2] - 1 - leading) * 2
        self.layer = nn.Conv2d(weight.shape[1], len(weight), weight.shape[2])
        self.layer.weight = nn.Parameter(weight)
        self.layer.bias = layer.bias

    def forward(self, planes: Tensor) -> Tensor:
        return self.layer(nn.functional.pad(nn.functional.pixel_unshuffle(planes, self.side), self.padding))


def on_blocks(network: nn.Module) -> nn.Module:
    """Only ResNet's large first kernel gains more than the blocks cost."""
    for parent in list(network.modules()):
        for name, child in parent.named_children():
            if isinstance(child, nn.Conv2d) and child.in_channels == 1 and child.kernel_size == (7, 7):
                setattr(parent, name, OnBlocks(child))
    return network


def exported(export: Export) -> bytes:
    """In full precision. The exporter that traces takes a Faster R-CNN and LSTMs of any length as they are."""
    axes = {f"input{k}": own for k, own in enumerate(export.examples.values())}
    options = {"input_names": list(axes), "dynamic_axes": axes, "opset_version": 18, "dynamo": False}
    with warnings.catch_warnings(), patch.dict(os.environ, HTRMIX_PRECISION="fp32"):
        warnings.simplefilter("ignore")
        torch.onnx.export(
            Inferring(on_blocks(export.network)).eval(), tuple(export.examples), stream := io.BytesIO(), **options
        )
    return stream.getvalue()


def store(export: Export, graph: bytes) -> None:
    model = read_model(export.model.folder)
    description = {key: value for key, value in model.description.items() if key != "files"}
    files = {role: model.needed(role).read_bytes() for role in model["files"]}
    save_model(model.folder, description, files | {export.role: graph}, (model.folder / CARD).read_text("utf-8"))


def recorded_inputs(scans: Sequence[Path]) -> dict[Path, list[Inputs]]:
    """What each graph gets while the scans are read."""
    inputs, load = defaultdict(list), graphs.load_graph

    def recording(file: Path, weights: Path) -> graphs.Inference:
        return lambda *arrays: inputs[file].append(arrays) or load(file, weights)(*arrays)

    with patch.object(graphs, "load_graph", recording):
        chain = Chain(device=CPU)
        chain.segmenter = Segmenter(device=CPU)  # which also finds words
        for scan in map(Scan.read, scans):
            chain.annotate(blank_page("", scan).get_Page(), scan)
    return inputs


def some_scans(folder: Path) -> list[Path]:
    scans = sorted(file for file in folder.rglob("*") if file.suffix.lower() in (".jpg", ".jpeg", ".png", ".tif"))
    return random.Random(0).sample(scans, min(SCANS_OF_A_FOLDER, len(scans)))


def main(folders: Sequence[Path]) -> None:
    logging.disable(logging.WARNING)
    full = [(export, exported(export)) for export in exports() if not export.model.file(export.role)]
    for export, graph in full:
        store(export, graph)
    inputs = recorded_inputs([scan for folder in folders for scan in some_scans(folder)])
    for export, graph in full:
        if not (own := inputs[read_model(export.model.folder).needed(export.role)]):
            sys.exit(f"{export.model.name}: no scan needed its network {export.name}; give other folders")
        small = rounded(graph, random.Random(0).sample(own, min(SAMPLES, len(own))), export.exact)
        store(export, sharing(small, export.model.needed(export.name.partition(".")[0]).read_bytes()))


if __name__ == "__main__":
    main(list(map(Path, sys.argv[1:])))
