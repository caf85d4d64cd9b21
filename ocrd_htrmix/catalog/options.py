"""Which model reads, and how it decodes."""

from dataclasses import dataclass
from functools import cached_property
from importlib.util import find_spec
from pathlib import Path

from ocrd_htrcore.networks.store import StoredModel
from ocrd_htrcore.runtime.errors import InputError
from ocrd_htrcore.runtime.files import files_in
from ocrd_htrcore.text.normalization import Normalization, read_lines

from ..engines.calamari.checkpoints import Checkpoints
from ..engines.kraken.files import KrakenModel
from .finding import (
    AUTO,
    HANDS,
    PRINT,
    SPOTTER,
    Found,
    Transformer,
    bundled_model,
    find_any,
    languages_of,
    reader_of_hands,
)


@dataclass(frozen=True)
class Options:
    """What a user asks of an engine. The names are those of the processor's parameters."""

    model: str = AUTO
    beam_search: bool = True
    language_text: Path | None = None
    masked_model: str = ""
    device: str = "auto"
    engine: str = AUTO
    language: str = AUTO

    @cached_property
    def found(self) -> Found | None:
        """None leaves the choice to each region."""
        return None if self.model == self.engine == AUTO else find_any(self.model, self.engine)

    @property
    def model_files(self) -> list[Path]:
        """All local files on which the readings depend."""
        match self.found:
            case None:
                files = [file for name in (HANDS, PRINT, SPOTTER) for file in bundled_model(name).files]
            case StoredModel() as own if own.description.get("beside"):
                files = [*own.files, *(file for name in (HANDS, PRINT, SPOTTER) for file in bundled_model(name).files)]
            case StoredModel() | Checkpoints() as model:
                files = model.files
            case KrakenModel() as kraken:
                files = [kraken.file]
            case Transformer(name):
                files = files_in(Path(name))
        files += files_in(Path(self.masked_model)) if self.masked_model else []
        return files + ([self.language_text] if self.language_text else [])

    def check(self) -> None:
        """Raise now what loading would raise after the slow imports."""
        model = self.found
        if isinstance(model, KrakenModel) and not find_spec("kraken"):
            raise InputError(f"model {self.model}: needs the package kraken (the extra 'kraken')")
        if isinstance(model, StoredModel | None):
            languages_of(reader_of_hands(model), self.language)
        elif self.language != AUTO:
            raise InputError(f"language {self.language}: model {self.model} has no languages to choose from")
        if self.language_text:
            read_lines(self.language_text, Normalization())
            if model and (not isinstance(model, StoredModel) or model["network"].startswith("attention")):
                raise InputError(f"{self.language_text}: model {self.model} cannot use a language text")
