"""Tells what a model file of kraken holds from its metadata, without kraken's slow imports."""

import json
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from safetensors import SafetensorError, safe_open

from ocrd_htrcore.runtime.errors import InputError

SAFETENSORS, COREML = SUFFIXES = ".safetensors", ".mlmodel"
_DESCRIPTION, _METADATA, _USER_DEFINED = 2, 100, 100  # field numbers in Core ML's Model.proto


@dataclass(frozen=True)
class KrakenModel:
    """A file with a recognition model."""

    name: str
    file: Path


def kraken_model(file: Path, name: str = "") -> KrakenModel:
    if not file.is_file():
        raise InputError(f"model {file}: no such file")
    try:
        tasks = _tasks(file)
    except OSError as error:
        raise InputError(f"model {file}: cannot read it: {error.strerror or error}") from None
    except (SafetensorError, ValueError, TypeError, AttributeError) as error:
        raise InputError(f"model {file}: damaged, or no kraken model: {error}") from None
    if not tasks:
        raise InputError(f"model {file}: not a kraken model, it lacks kraken's metadata")
    if "recognition" not in tasks:
        kind = " and ".join(sorted(tasks)).replace("_", " ")
        raise InputError(f"model {file}: is a {kind} model of kraken, not a recognition model")
    return KrakenModel(name or file.stem, file)


def kraken_files_in(folder: Path) -> list[str]:
    """Other projects use .safetensors too, so those count only if they have kraken's metadata."""
    names = [file.name for file in folder.glob(f"*{COREML}")]
    for file in folder.glob(f"*{SAFETENSORS}"):
        with suppress(OSError, SafetensorError, ValueError, TypeError, AttributeError):
            names += [file.name] if _tasks(file) else []
    return names


def only_model(owner: str, files: list[str]) -> str:
    """The one model among the files of a folder or repository. It may come in both formats."""
    models = sorted(file for file in files if file.endswith(SUFFIXES))
    if not models:
        raise InputError(f"model {owner}: holds neither a TrOCR model nor a model file of kraken")
    if len({file.rpartition(".")[0] for file in models}) > 1:
        raise InputError(f"model {owner}: holds {len(models)} model files; name one, such as {owner}/{models[0]}")
    return models[-1]


def _tasks(file: Path) -> set[str]:
    if file.suffix == SAFETENSORS:
        with safe_open(file, "numpy") as stored:
            models = json.loads((stored.metadata() or {}).get("kraken_meta", "{}"))
        return {str(task) for model in models.values() for task in model.get("_tasks") or []}
    metadata = _coreml_metadata(memoryview(file.read_bytes()))
    if "vgsl" not in metadata and "kraken_meta" not in metadata:
        return set()
    kind = json.loads(metadata.get("kraken_meta", "{}")).get("model_type") or "recognition"  # the oldest do not say
    return {kind} if isinstance(kind, str) else set(map(str, kind))


def _coreml_metadata(message: memoryview) -> dict[str, str]:
    for number in _DESCRIPTION, _METADATA:
        message = dict(_fields(message)).get(number, memoryview(b""))
    entries = [dict(_fields(entry)) for number, entry in _fields(message) if number == _USER_DEFINED]
    return {str(entry.get(1, b""), "utf-8"): str(entry.get(2, b""), "utf-8") for entry in entries}


def _fields(message: memoryview) -> Iterator[tuple[int, memoryview]]:
    """The strings and nested messages of a protocol buffer, by field number."""
    while message:
        key, message = _varint(message)
        value, message = _varint(message)
        if key & 7 not in (0, 2):  # the messages that we enter have no fields of other types
            raise ValueError("it is not in Core ML's format")
        if key & 7 == 2:
            if value > len(message):
                raise ValueError("it ends too early")
            yield key >> 3, message[:value]
            message = message[value:]


def _varint(data: memoryview) -> tuple[int, memoryview]:
    value = 0
    for place, byte in enumerate(data[:10]):
        value |= (byte & 127) << 7 * place
        if byte < 128:
            return value, data[place + 1 :]
    raise ValueError("it ends too early")
