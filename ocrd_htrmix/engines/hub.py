"""Finding and loading Hugging Face models, with errors in one line."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from ocrd_htrcore.runtime.errors import InputError

_TRANSFORMERS_WEIGHTS = "model.safetensors", "pytorch_model.bin"


@contextmanager
def loading_from_hub(subject: str, extra: str) -> Iterator[Any]:
    """Yields the module `transformers`."""
    try:
        import transformers

        transformers.logging.set_verbosity_error()
        transformers.logging.disable_progress_bar()
        yield transformers
    except ImportError:
        raise InputError(f"{subject}: needs the package transformers (the extra '{extra}')") from None
    except (OSError, ValueError) as error:
        raise InputError(f"{subject}: {_first_line(error)}") from None


def files_on_hub(repository: str) -> list[str]:
    """Those in the repository or, if the hub does not list them, those that were downloaded before."""
    hub = _client(repository)
    try:
        return list(hub.list_repo_files(repository))
    except Exception as error:  # their kinds depend on the HTTP library of the client's version
        if files := _downloaded(hub, repository):
            return files
        status = getattr(getattr(error, "response", None), "status_code", None)
        if status in (401, 403, 404):
            cause = f"Hugging Face has no such model, or denies access (HTTP {status})"
        else:
            cause = f"Hugging Face cannot be asked: {_first_line(error)}"
        raise InputError(f"model {repository}: no such file or folder, and {cause}") from None


def is_for_transformers(files: list[str]) -> bool:
    return "config.json" in files and any(file.startswith(_TRANSFORMERS_WEIGHTS) for file in files)


def download(repository: str, file: str) -> Path:
    hub = _client(repository)
    try:
        return Path(hub.hf_hub_download(repository, file))
    except Exception as error:
        raise InputError(f"model {repository}: cannot download {file}: {_first_line(error)}") from None


def _client(repository: str) -> Any:
    try:
        import huggingface_hub
    except ImportError:
        cause = "no such file or folder, and a Hugging Face name needs the extra 'kraken' or 'trocr'"
        raise InputError(f"model {repository}: {cause}") from None
    return huggingface_hub


def _downloaded(hub: Any, repository: str) -> list[str]:
    try:
        kept = [repo for repo in hub.scan_cache_dir().repos if (repo.repo_type, repo.repo_id) == ("model", repository)]
    except hub.CacheNotFound:
        return []
    versions = [repo.refs["main"] for repo in kept if "main" in repo.refs]
    return [file.file_path.relative_to(one.snapshot_path).as_posix() for one in versions for file in one.files]


def _first_line(error: Exception) -> str:
    return str(error).strip().partition("\n")[0] or type(error).__name__
