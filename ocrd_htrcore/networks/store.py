"""A model on disk: a folder with `model.json`, safetensors weights and a card. Loading runs no code from it."""

import hashlib
import json
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from safetensors import SafetensorError

from ..runtime.errors import InputError
from ..runtime.files import read_text, write_atomically

if TYPE_CHECKING:
    from torch import Tensor, nn

FORMAT = 1
DESCRIPTION = "model.json"
CARD = "README.md"
GRAPH = "graph"  # how the role of a network starts that is exported for ONNX Runtime


@dataclass(frozen=True)
class StoredModel:
    """A model folder with its description. No weights are loaded yet."""

    folder: Path
    description: dict[str, Any]
    origin: Path | None = None  # another project's model, of which this is the cached conversion

    @property
    def name(self) -> str:
        return self.folder.resolve().name

    def __getitem__(self, key: str) -> Any:
        if key not in self.description:
            raise InputError(f"{self.folder / DESCRIPTION}: lacks the entry '{key}'")
        return self.description[key]

    def file(self, role: str) -> Path | None:
        name = self["files"].get(role)
        return _holder(self.folder, self.description) / Path(name).name if name else None

    @property
    def files(self) -> list[Path]:
        """All that decide what the model does."""
        descriptions = dict.fromkeys([self.folder / DESCRIPTION, _holder(self.folder, self.description) / DESCRIPTION])
        return [*descriptions, *map(self.needed, self["files"])]

    def needed(self, role: str) -> Path:
        if (file := self.file(role)) is None:
            raise InputError(f"{self.folder / DESCRIPTION}: names no file for '{role}'")
        return file

    def load_into(self, network: "nn.Module", role: str = "weights") -> None:
        from safetensors.torch import load_file

        file = self.needed(role)
        try:
            network.load_state_dict(load_file(file))
        except (OSError, SafetensorError, RuntimeError) as error:
            raise InputError(f"{file}: cannot load the weights: {' '.join(str(error).split())[:200]}") from None


def bundled_models(home: Path, kind: str) -> list[StoredModel]:
    models = [read_model(file.parent) for file in sorted(home.glob(f"*/{DESCRIPTION}"))]
    return [model for model in models if model["kind"] == kind]


def locate(name: str | Path, home: Path, *tools: str) -> Path:
    """The path `name`, or what `ocrd resmgr` keeps under it for one of `tools`, or the model bundled in `home`."""
    if Path(name, DESCRIPTION).is_file():
        return Path(name).absolute()
    from ocrd_utils import list_resource_candidates

    places = [Path(name), *(Path(place) for tool in tools for place in list_resource_candidates(tool, str(name)))]
    if (home / name / DESCRIPTION).is_file():
        # Only another model may hide a bundled one, not a file group that is called "notes" or "lines".
        places = [place for place in places if any(place.glob("*.json"))] + [home / name]
    return next(filter(Path.exists, places), Path(name)).absolute()


def open_model(name: str | Path, home: Path, kind: str, *tools: str) -> StoredModel:
    folder = locate(name, home, *tools)
    if (folder / DESCRIPTION).is_file():
        model = read_model(folder)
        if model["kind"] != kind:
            raise InputError(f"model {name}: is a {model['kind']}, not a {kind}")
        return model
    if folder.exists():
        raise InputError(f"model {name}: not a model folder, it has no {DESCRIPTION}")
    known = ", ".join(model.name for model in bundled_models(home, kind))
    raise InputError(f"unknown model {name}: neither a folder nor one of {known}")


def read_model(folder: Path) -> StoredModel:
    """A model that is `same_as` another has that one's files, and its entries where it has none of its own."""
    description = _read_description(folder)
    shared = _read_description(_holder(folder, description)) if "same_as" in description else {}
    return StoredModel(folder, shared | description)


def _holder(folder: Path, description: dict[str, Any]) -> Path:
    return folder.resolve().parent / Path(description["same_as"]).name if "same_as" in description else folder


def _read_description(folder: Path) -> dict[str, Any]:
    file = folder / DESCRIPTION
    try:
        description = json.loads(read_text(file))
    except json.JSONDecodeError as error:
        raise InputError(f"{file}: not valid JSON: {error}") from None
    version = description.get("format") if isinstance(description, dict) else None
    if version != FORMAT:
        raise InputError(f"{file}: has model format {version}; this release reads format {FORMAT}")
    return description


def pack_weights(weights: "dict[str, Tensor]", exact: bool = False) -> bytes:
    """Half precision, except for the small tensors: batch norm variances can exceed its range."""
    from safetensors.torch import save

    sized = {name: value.half() if value.ndim > 1 and not exact else value for name, value in weights.items()}
    return save({name: value.contiguous() for name, value in sized.items()})


def save_model(folder: Path, description: dict[str, Any], tensors: dict[str, bytes], card: str) -> None:
    """Write or replace a model. Files are named by content and `model.json` comes last, so it changes at one stroke."""
    previous = read_model(folder)["files"].values() if (folder / DESCRIPTION).exists() else []
    files = {role: _file_name(role, data) for role, data in tensors.items()}
    for role, data in tensors.items():
        write_atomically(folder / files[role], data)
    text = json.dumps({"format": FORMAT, **description, "files": files}, ensure_ascii=False, indent=1)
    write_atomically(folder / DESCRIPTION, f"{text}\n".encode())
    write_atomically(folder / CARD, card.encode())
    for name in set(previous) - set(files.values()):
        (folder / Path(name).name).unlink(missing_ok=True)


def _file_name(role: str, data: bytes) -> str:
    return f"{role}-{hashlib.sha256(data).hexdigest()[:8]}.{'onnx' if role.startswith(GRAPH) else 'safetensors'}"


def check_output_folder(folder: Path, kind: str) -> None:
    """Refuse, before any training, a place where a model cannot go or would overwrite something else."""
    if (folder / DESCRIPTION).exists():
        if (own := read_model(folder))["kind"] != kind or "same_as" in own.description:
            raise InputError(f"{folder}: holds a {own['kind']} that this would replace; choose another output folder")
    elif (folder / CARD).exists():
        raise InputError(f"{folder}: has a {CARD} but is no model; choose another output folder")
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"{folder}: cannot make the output folder: {error.strerror}") from None
