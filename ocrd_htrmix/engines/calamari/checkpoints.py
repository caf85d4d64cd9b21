"""Finds Calamari 2 checkpoints and reads their settings, without TensorFlow."""

import json
import re
import unicodedata
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ocrd_htrcore.runtime.errors import InputError
from ocrd_htrcore.runtime.files import read_text

SUFFIX = ".ckpt.json"
VERSIONS = 5, 6
_POOLED = "conv40:3x3:1x1:relu pool2x2:2x2 conv60:3x3:1x1:relu pool2x2:2x2"
LAYERS = {
    "def": f"{_POOLED} lstm200:concat",
    "deep3": f"{_POOLED} conv120:3x3:1x1:relu" + " lstm200:concat" * 3,
    "htr+": "conv8:2x4:2x4:leaky_relu conv32:2x4:1x1:leaky_relu pool2x4:2x4 conv64:3x3:1x1:leaky_relu pool2x1:2x1"
    + " lstm256:sum" * 3,
}
# A checkpoint does not say what its lines looked like. By their authors' account, these had binarised ones only.
_PUBLISHED_BITONAL = re.compile(
    r"(antiqua|fraktur)_(historical(_ligs)?|modern|19th_century)|(historical|18th_century)_french"
    r"|idiotikon|uw3-modern-english"
)
_PREPARATION = {"normalize": True, "invert": True, "transpose": True, "pad": 16, "pad_value": 0}
_WITHOUT_EFFECT = "DataRange", "PrepareSample", "Augmentation"  # on a grey line that is to be read


@dataclass(frozen=True)
class Checkpoint:
    """One trained network: its settings, and where its weights are."""

    file: Path  # the JSON
    settings: dict[str, Any]

    @property
    def scenario(self) -> dict[str, Any]:
        return self.settings.get("scenario", self.settings)

    @property
    def weight_files(self) -> list[Path]:
        """The first is the one to open."""
        if self.settings["version"] == 5:
            return [self.file.with_suffix(".h5")]
        folder = self.file.with_suffix("") / "variables"
        return [folder / "variables.index", *sorted(folder.glob("variables.data-*"))]

    @property
    def charset(self) -> list[str]:
        return self.scenario["data"]["codec"]["charset"][1:]

    @property
    def architecture(self) -> str | None:
        layers = " ".join(filter(None, map(_describe, self.scenario["model"]["layers"])))
        return next((name for name, known in LAYERS.items() if known == layers), None)

    @property
    def centring(self) -> tuple[float, ...] | None:
        """None unless lines are prepared in the usual two steps."""
        steps = [
            step
            for step in self.scenario["data"]["pre_proc"]["processors"]
            if "prediction" in step["modes"] and ".textprocessors." not in step["__cls__"]
            if not _class_of(step).startswith(_WITHOUT_EFFECT)
        ]
        if list(map(_class_of, steps)) != ["CenterNormalizerProcessor", "FinalPreparationProcessor"]:
            return None
        return tuple(steps[0]["extra_params"]) if _PREPARATION.items() <= steps[1].items() else None

    @property
    def obstacle(self) -> str:
        """Why our networks cannot stand in for it, if they cannot."""
        model, data = self.scenario["model"], self.scenario["data"]
        directions = [unicodedata.bidirectional(entry[:1] or " ") for entry in self.charset]
        if not self.architecture or model.get("ensemble", 0) > 0 or model.get("temperature", 0) > 0:
            return f"its network is none of {', '.join(LAYERS)}"
        if (data["line_height"], data["input_channels"]) != (48, 1) or not self.centring:
            return "it prepares its lines in an unusual way"
        if any(len(entry) != 1 for entry in self.charset):
            return "its codec has entries of several characters"
        if directions.count("R") + directions.count("AL") > directions.count("L") / 2:
            return "it reads from right to left"
        return ""


@dataclass(frozen=True)
class Checkpoints:
    """One model, or several that vote."""

    name: str
    folds: list[Checkpoint]
    obstacle: str

    @property
    def files(self) -> list[Path]:
        return [file for fold in self.folds for file in (fold.file, *fold.weight_files)]

    @property
    def is_bitonal(self) -> bool:
        """Whether it is a published model of that kind, or its training files are OCRopus's binarised ones."""
        training = json.dumps(self.folds[0].settings.get("gen", {}))
        return bool(_PUBLISHED_BITONAL.fullmatch(self.name)) or (".bin.png" in training and ".nrm.png" not in training)

    @property
    def channels(self) -> int:
        return self.folds[0].scenario["data"]["input_channels"]


def find_checkpoints(path: Path) -> Checkpoints | None:
    """`path` is a folder of checkpoints, or one of them, with or without `.json`."""
    single = path if path.name.endswith(SUFFIX) else Path(f"{path}.json")
    is_single = single.name.endswith(SUFFIX) and single.is_file()
    files = [single] if is_single else sorted(file for file in path.glob(f"*{SUFFIX}") if file.name[0] != ".")
    if not files:
        return None
    read = [_read(file.absolute()) for file in files]
    # Some published folders hold a further settings file, which training left there without weights.
    if not (complete := [pair for pair in read if pair[0].weight_files[0].is_file()]):
        raise InputError(f"{files[0]}: its weights are missing: {read[0][0].weight_files[0]}")
    folds, obstacles = zip(*complete, strict=True)
    first = folds[0]
    alike = all(
        (f.architecture, sorted(f.charset), f.centring) == (first.architecture, sorted(first.charset), first.centring)
        for f in folds
    )
    obstacle = max(obstacles) or ("" if alike else "its voters differ in network, codec or preprocessing")
    return Checkpoints(files[0].resolve().parent.name, list(folds), obstacle)


def _read(file: Path) -> tuple[Checkpoint, str]:
    try:
        checkpoint = Checkpoint(file, json.loads(read_text(file), object_hook=_refuse_foreign_classes))
        if (version := checkpoint.settings.get("version", "none")) not in VERSIONS:
            raise InputError(f"{file}: has Calamari checkpoint version {version}; only 5 and 6 can be read")
        obstacle = checkpoint.obstacle
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError) as error:
        raise InputError(f"{file}: not a Calamari checkpoint: {type(error).__name__}: {error}") from None
    return checkpoint, obstacle


def _refuse_foreign_classes(entry: dict[str, Any]) -> dict[str, Any]:
    """Calamari imports whatever the settings name."""
    name = entry.get("__cls__")
    if name and not re.fullmatch(r"(calamari_ocr|tfaip)(\.\w+)+:\w+", name):
        raise ValueError(f"it names the class {name}, which is not Calamari's")
    return entry


def _class_of(entry: dict[str, Any]) -> str:
    return entry["__cls__"].partition(":")[2].removesuffix("Params")


def _describe(layer: dict[str, Any]) -> str:
    kind = _class_of(layer)
    if kind == "BiLSTMLayer":
        return f"lstm{layer['hidden_nodes']}:{layer['merge_mode']}"
    if kind == "Conv2DLayer" and layer["padding"] == "same":
        return "conv{filters}:{kernel_size[x]}x{kernel_size[y]}:{strides[x]}x{strides[y]}:{activation}".format(**layer)
    if kind == "MaxPool2DLayer" and layer["padding"] == "same":
        size = layer["pool_size"]
        x, y = (stride if (stride := (layer["strides"] or size)[axis]) > 0 else size[axis] for axis in "xy")
        return f"pool{size['x']}x{size['y']}:{x}x{y}"
    return "" if kind == "DropoutLayer" else kind
