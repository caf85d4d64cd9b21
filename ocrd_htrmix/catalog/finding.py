"""Finds recognition models by name or path and tells their kind, without importing a framework."""

import re
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from ocrd_htrcore.groundtruth.samples import SAMPLE_HEIGHT
from ocrd_htrcore.imaging.centring import USUAL_CENTRING, Centring
from ocrd_htrcore.imaging.lineformat import BY_HAND, BY_LINE, LineFormat
from ocrd_htrcore.networks.store import DESCRIPTION, StoredModel, bundled_models, locate, open_model, read_model
from ocrd_htrcore.runtime.digests import content_of
from ocrd_htrcore.runtime.errors import InputError
from ocrd_htrcore.workspace.tools import ocrd_tools

from ..decoding.languages import languages_named
from ..engines.calamari.checkpoints import LAYERS, Checkpoints, find_checkpoints
from ..engines.hub import download, files_on_hub, is_for_transformers
from ..engines.kinds import RECOGNIZER, WORD_SPLITTER
from ..engines.kraken.files import SUFFIXES, KrakenModel, kraken_files_in, kraken_model, only_model
from .cache import converted

AUTO = "auto"
HANDS, PRINT, SPOTTER = "hands", "print", "spotter"
OWN_NETWORKS = "compact", "large"
HOME = Path(__file__).parent.parent / "models"
_PROCESSOR = "ocrd-htrmix-recognize"
_RESOURCE_OWNERS = _PROCESSOR, "ocrd-calamari-recognize"


@dataclass(frozen=True)
class Transformer:
    """A TrOCR model."""

    name: str  # on Hugging Face, or a folder


Found = StoredModel | Checkpoints | Transformer | KrakenModel


def bundled() -> list[StoredModel]:
    return bundled_models(HOME, RECOGNIZER)


def mixed_models() -> list[StoredModel]:
    """The bundled models that `auto` and `finetune` choose from."""
    return [bundled_model(HANDS), bundled_model(PRINT)]


def bundled_model(name: str) -> StoredModel:
    return read_model(HOME / name)


def find_any(name: str | Path, engine: str = AUTO) -> Found:
    """Other projects' models come converted to ours where that is possible."""
    path = locate(name, HOME, *_RESOURCE_OWNERS)
    if not path.exists() and name in [resource["name"] for resource in ocrd_tools()[_PROCESSOR]["resources"]]:
        raise InputError(f"model {name}: not installed; run 'ocrd resmgr download {_PROCESSOR} {name}'")
    if checkpoints := None if (path / DESCRIPTION).exists() else find_checkpoints(path):
        runs_here = engine == AUTO and not checkpoints.obstacle
        return converted(path, checkpoints.name, checkpoints.files) if runs_here else checkpoints
    if engine != AUTO:
        raise InputError(f"model {name}: engine {engine} needs a folder of Calamari checkpoints")
    if _is_hub_name(name):
        return _from_hub(str(name))
    if path.suffix in SUFFIXES and not path.is_dir():
        return kraken_model(path)
    if path.is_file():
        return converted(path, path.stem, [path])
    if not (path / DESCRIPTION).exists() and (files := kraken_files_in(path)):
        return kraken_model(path / only_model(str(name), files))
    if (path / "config.json").is_file():
        return Transformer(str(path.resolve()))
    return open_model(name, HOME, RECOGNIZER, *_RESOURCE_OWNERS)


def _is_hub_name(name: str | Path) -> bool:
    """`owner/name`, or `owner/name/file` for one of several kraken files, where `owner` is no folder."""
    parts = Path(name).parts
    has_form = re.fullmatch(r"\w[\w.-]*(/[\w.-]+)+", str(name)) and str(name).endswith(SUFFIXES) == (len(parts) > 2)
    return bool(has_form) and not Path(parts[0]).exists() and not locate(name, HOME, *_RESOURCE_OWNERS).exists()


def _from_hub(name: str) -> Transformer | KrakenModel:
    owner, title, *inner = name.split("/")
    repository, file = f"{owner}/{title}", "/".join(inner)
    if not file:
        if is_for_transformers(files := files_on_hub(repository)):
            return Transformer(name)
        file = only_model(name, files)
    return kraken_model(download(repository, file), "" if inner else title)


def find(name: str | Path) -> StoredModel:
    """A model that our own networks run, and that can therefore be trained."""
    if _is_hub_name(name):
        raise InputError(f"model {name}: not a model folder; models on Hugging Face can only be run")
    model = find_any(name)
    if isinstance(model, KrakenModel):
        raise InputError(f"model {name}: kraken's models can only be run; 'ketos' trains and converts them")
    if isinstance(model, Checkpoints):
        raise InputError(f"model {name}: runs only through Calamari, because {model.obstacle}")
    if isinstance(model, Transformer):
        raise InputError(f"model {name}: not a model folder; TrOCR models can only be run")
    return model


def find_word_splitter(name: str | Path = HOME / "words", *tools: str) -> StoredModel:
    return open_model(name, HOME, WORD_SPLITTER, *tools)


def centring_of(model: StoredModel | str) -> Centring:
    """That of a model, or of a new network. Calamari's networks get Calamari's lines, so that it can run them too."""
    if isinstance(model, StoredModel):
        return tuple(model.description.get("centring", ()))
    return USUAL_CENTRING if model in LAYERS else ()


def scaling_of(model: StoredModel | str) -> str:
    """That of a model, or of a new network."""
    if isinstance(model, StoredModel):
        return model.description.get("scaling", BY_LINE)
    return BY_HAND if model in OWN_NETWORKS else BY_LINE


def languages_of(model: StoredModel, wanted: str) -> list[str]:
    """Those of the model's languages that a passage may be in. Naming one overrides the model's own preference."""
    known = list(model.description.get("languages", ()))
    preferred = model.description.get("preferred_languages", known)
    if wanted == AUTO:
        return preferred
    if not known:
        raise InputError(f"language {wanted}: model {model.name} has no languages to choose from")
    if not (found := languages_named(wanted, preferred) or languages_named(wanted, known)):
        raise InputError(f"unknown language {wanted}: model {model.name} has {', '.join(known)}")
    return found


def mixed_model_of(model: StoredModel) -> StoredModel:
    """The model that an adapted one was adapted from, if that is still to be found; else the model itself.

    It is looked for under its name and beside the adapted one, and must have the recorded content.
    """
    origin, content = (model["training"].get(key) for key in ("adapted_from", "base_content"))
    for name in (origin, model.folder.resolve().parent / origin) if origin else ():
        with suppress(InputError):
            found = find(name)
            if content in (None, content_of(found.files)):
                return found
    return model


def training_format(model: StoredModel | str) -> LineFormat:
    """The form in which a model, or a new network, takes its training lines."""
    is_bitonal = isinstance(model, StoredModel) and model.description.get("bitonal", False)
    return LineFormat(SAMPLE_HEIGHT, centring_of(model), scaling_of(model), is_bitonal)


def check_folds(network: str, folds: int) -> None:
    if folds > 1 and network.startswith("attention"):
        raise InputError(f"--folds {folds}: attention networks do not vote")


def reader_of_hands(model: StoredModel | None) -> StoredModel:
    """The model that reads the handwriting if `model` is asked for. None stands for `auto`."""
    return model if model and model.description.get("beside") != HANDS else bundled_model(HANDS)
