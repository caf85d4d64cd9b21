"""The book's adapted model, and which regions it is for. One that has learnt the notes would spoil the print."""

from dataclasses import replace
from pathlib import Path

from ocrd_models.ocrd_page import PageType, TextRegionType

from ocrd_htrcore.page.arranging import shape_of
from ocrd_htrcore.page.elements import get_custom, is_note, set_custom, text_regions_in
from ocrd_htrmix.catalog.finding import AUTO, HANDS, PRINT, find
from ocrd_htrmix.recognizer import Recognizer

ADAPTED_MODEL = "adapted-model"  # its folder in the workspace
_TAG = "htrmix"  # in a region's `@custom`, where the recogniser names the model that read it


def adapted_like(recognizer: Recognizer, model: Path) -> Recognizer:
    """A model for print has no languages to choose from."""
    language = recognizer.language if find(model).description.get("languages") else AUTO
    return replace(recognizer, model=str(model), language=language)


def writing_of_model(model: Path) -> str:
    """`PRINT` or `HANDS`."""
    return PRINT if find(model)["training"].get("adapted_from") == PRINT else HANDS


def is_for(writing: str, region: TextRegionType, page: PageType) -> bool:
    """Whether a model for that writing suits the region. A new block is taken to be like the largest known one."""
    known = [own for own, _ in text_regions_in(page) if not is_note(own) and _writing_in(own)]
    like = region if _writing_in(region) else max(known, key=lambda own: shape_of(own).area, default=None)
    return like is None or _writing_in(like) == writing


def note_writing(region: TextRegionType, writing: str) -> None:
    """The adapted model's name does not tell it, and the next round may adapt to the other."""
    set_custom(region, _TAG, get_custom(region, _TAG) | {"base": writing})


def _writing_in(region: TextRegionType) -> str:
    if region.production:
        return HANDS if region.production.startswith("handwritten") else PRINT
    noted = get_custom(region, _TAG)
    return name if (name := noted.get("base") or noted.get("model", "")) in (PRINT, HANDS) else ""
