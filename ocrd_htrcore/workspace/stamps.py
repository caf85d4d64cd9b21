"""The one rule for what is up to date: a result records a digest of the input, the models and the settings."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, fields
from pathlib import Path

from ocrd_models.ocrd_page import PcGtsType

from ..page.annotator import Annotator
from ..page.documents import CREATOR
from ..page.metadata import add_item, labels_of
from ..page.xml import Element
from ..runtime.digests import content_of, digest_of, state_of

_STAMP = "made from"  # the name of its MetadataItem


@dataclass(frozen=True)
class Stamp:
    """What a result was made from. Where the files' state is the same, their content need not be compared."""

    settings: str = ""
    models: str = ""
    models_state: str = ""
    inputs: str = ""
    inputs_state: str = ""
    given: str = ""  # marks of the transcribed lines that came with the input

    @classmethod
    def of(cls, head: Element | None) -> "Stamp":
        """Empty for a result without one. `head` is from `read_head`."""
        item = None if head is None else head.find(f"{{*}}Metadata/{{*}}MetadataItem[@name='{_STAMP}']")
        labels = {} if item is None else labels_of(item, "digests")
        return cls(**{own.name: labels.get(own.name, "") for own in fields(cls)})

    def has_inputs(self, inputs: Sequence[Path]) -> bool:
        return bool(self.inputs) and (self.inputs_state == state_of(inputs) or self.inputs == content_of(inputs))

    def put_on(self, document: PcGtsType) -> None:
        metadata = document.get_Metadata()
        metadata.MetadataItem = [item for item in metadata.MetadataItem if item.name != _STAMP]
        add_item(document, "other", _STAMP, CREATOR, {"digests": asdict(self)})


class Setup:
    """The models and settings of one run. The device is none of them, since it hardly changes a result."""

    def __init__(self, annotators: Sequence[Annotator]) -> None:
        self._models = [file for annotator in annotators for file in annotator.model_files]
        self._models_state = state_of(self._models)
        self._settings = digest_of([(own.tool, _settings_of(own)) for own in annotators])

    def stamp(self, inputs: Sequence[Path]) -> Stamp:
        """Take it before reading the inputs, so that a change in between is noticed."""
        inputs_state = state_of(inputs)
        return Stamp(self._settings, content_of(self._models), self._models_state, content_of(inputs), inputs_state)

    def is_current(self, stamp: Stamp, inputs: Sequence[Path]) -> bool:
        if stamp.settings != self._settings or not stamp.has_inputs(inputs):
            return False
        return stamp.models_state == self._models_state or stamp.models == content_of(self._models)


def _settings_of(annotator: Annotator) -> list[tuple[str, str]]:
    """A model's content counts, and not the path by which it was named."""
    own = annotator.parameters | {"device": ""}
    return sorted((name, Path(value).name if name.endswith("model") else str(value)) for name, value in own.items())
