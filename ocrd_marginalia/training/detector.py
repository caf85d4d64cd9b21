"""Trains or adapts the stages of a detector, one after the other."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import torch
from torch import Tensor

from ocrd_htrcore.networks.store import StoredModel
from ocrd_htrcore.runtime.devices import pick_device
from ocrd_htrcore.runtime.errors import InputError
from ocrd_htrcore.training.checkpoints import checkpoint_file
from ocrd_htrcore.training.loop import Plan

from ..catalog import BOXES, CALIBRATION, DETECTOR, INSPECTOR
from ..detection.classes import NOTES, PEN, Kind
from ..detection.colournets import InspectorNets
from ..detection.inspector import ROLE, UNCALIBRATED, Calibration, calibration_of
from ..detection.loading import load_network
from ..detection.networks import ARCHITECTURES, PageNetwork
from ..detection.stages import DetectorStages, settle
from ..synthesis.ink import InkBank
from ..synthesis.pages import LabelledPage, Synthesiser
from .boxes import train_boxes
from .calibration import calibrate
from .inspector import train_inspector
from .material import drawn_hand
from .mining import with_lures
from .saving import save_trained

_GENTLE_RATE = 0.0005  # up to this, training only refines, and the early layers would hardly move
_MANY_PAGES = 300  # from so many, the batch norms may follow the pages


@dataclass(frozen=True)
class Material:
    """The labelled pages, and the lines that may be pasted into them."""

    pages: Sequence[LabelledPage]
    hands: InkBank
    prints: InkBank

    @property
    def notes(self) -> int:
        return sum(found.kind in NOTES for page in self.pages for found in page.objects)

    def synthesiser(self) -> Synthesiser | None:
        return Synthesiser(self.pages, self.hands, self.prints) if self.hands else None


@dataclass
class _Stages:
    network: PageNetwork
    inspector: InspectorNets | None = None
    calibration: Calibration | None = None
    stored: StoredModel | None = None  # while no network has changed; its graphs are quicker

    def detector(self, device: str) -> DetectorStages:
        chosen = pick_device(device)
        if self.stored:
            return DetectorStages.load(self.stored, chosen)
        inspector = self.inspector.inspector(self.calibration or UNCALIBRATED, chosen) if self.inspector else None
        return DetectorStages(self.network.box_finder(chosen), inspector)


def train_detector(
    material: Material, base: StoredModel | Path | str, stage: str | None, plan: Plan, output: Path
) -> None:
    """`base` is a model, or the name of an architecture. Without a `stage`, all networks that it has are trained."""
    torch.manual_seed(plan.seed)
    stages = _from_imagenet(base) if isinstance(base, str) else _stored_stages(base)
    has_examples = bool(material.notes or material.hands)
    if not has_examples and (stage == BOXES or not stages.inspector):
        raise InputError(f"no note is marked on any of the {len(material.pages)} pages")
    if stage == CALIBRATION and not stages.inspector:
        raise InputError(f"--stage {CALIBRATION}: the base has no inspector; train --stage {INSPECTOR} first")
    if not isinstance(base, str) and not any(o.kind == Kind.TEXT for page in material.pages for o in page.objects):
        material = replace(material, pages=_with_known_layout(material.pages, stages.detector(plan.device)))
    job = plan, [page.objects for page in material.pages], bool(material.hands)
    # Pages with nothing on them would only teach the Faster R-CNN to propose nothing.
    if stage in (None, BOXES) and has_examples:
        resume = checkpoint_file(output, stages.network, job)
        train_boxes(stages.network, material.pages, material.synthesiser(), replace(plan, name=BOXES), resume)
        stages.stored = None
    if stage == INSPECTOR or (stage is None and stages.inspector):
        _train_inspector(stages, material, replace(plan, name=INSPECTOR), output, job)
    if stage == CALIBRATION:
        stages.calibration = calibrate(stages.detector(plan.device), material.pages, material.synthesiser(), plan.seed)
    origin = stages.network.imagenet_name if isinstance(base, str) else base.name
    _save(stages, origin, material, 0 if stage == CALIBRATION else plan.steps, output)


def _train_inspector(stages: _Stages, material: Material, plan: Plan, output: Path, job: object) -> None:
    pages = with_lures(material.pages, stages.detector(plan.device))
    keep_statistics = stages.inspector is not None and len(pages) < _MANY_PAGES
    if stages.inspector is None:
        stages.inspector = InspectorNets()
        stages.inspector.look.start_from_imagenet(_imagenet_weights(stages.inspector.look.imagenet_name))
    elif plan.rate <= _GENTLE_RATE:
        stages.inspector.look.keep_early_layers()
    synthesiser = Synthesiser(pages, material.hands or drawn_hand(), material.prints)
    resume = checkpoint_file(output, stages.inspector, job)
    train_inspector(stages.inspector, pages, synthesiser, plan, resume, keep_statistics)
    stages.stored = None


def _with_known_layout(pages: Sequence[LabelledPage], detector: DetectorStages) -> list[LabelledPage]:
    """Where only notes are marked, the base model marks the rest, so that it does not unlearn the text blocks."""
    completed = []
    for page in pages:
        marked = [found for found in page.objects if found.kind in NOTES + PEN]
        layout = [found for found in detector.candidates(page.pixels()) if found.kind not in NOTES]
        added = [
            found for found in settle([o for o in marked if o.kind in NOTES] + layout, 0) if found.kind not in NOTES
        ]
        completed.append(replace(page, objects=marked + added))
    return completed


def _stored_stages(model: StoredModel | Path) -> _Stages:
    if isinstance(model, StoredModel) and (calibration := calibration_of(model)):
        return _Stages(load_network(model), InspectorNets.load(model), calibration, model)
    return _Stages(load_network(model))


def _from_imagenet(architecture: str) -> _Stages:
    network = ARCHITECTURES[architecture]()
    network.start_from_imagenet(_imagenet_weights(network.imagenet_name))
    return _Stages(network)


def _imagenet_weights(name: str) -> dict[str, Tensor]:
    try:
        import timm
    except ImportError:
        raise InputError("a new network starts from ImageNet weights, which needs timm (the extra 'train')") from None
    return timm.create_model(name, pretrained=True).state_dict()


def _save(stages: _Stages, base: str, material: Material, steps: int, output: Path) -> None:
    name = next(name for name, kind in ARCHITECTURES.items() if isinstance(stages.network, kind))
    training = {"base": base, "pages": len(material.pages), "notes": material.notes, "steps": steps}
    description = {"kind": DETECTOR, "network": name, "training": training}
    purpose = (
        f"A detector for `ocrd-marginalia-detect -P model FOLDER`: the network {name}"
        f"{' with a pen map and a second look' if stages.inspector else ''}, "
        f"trained from {base} on {len(material.pages)} pages with {material.notes} notes."
    )
    if stages.inspector is None:
        save_trained(stages.network, description, purpose, output)
    else:
        calibrated = description | {"calibration": stages.calibration or UNCALIBRATED}
        save_trained(stages.network, calibrated, purpose, output, {ROLE: stages.inspector})
