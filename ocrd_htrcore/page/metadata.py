"""The processing steps that a PAGE file records."""

from collections.abc import Mapping

from ocrd_models.ocrd_page import LabelsType, LabelType, MetadataItemType, PcGtsType

from .xml import Element

RECOGNITION = "recognition/text-recognition"  # OCR-D's name for the step


def add_item(document: PcGtsType, kind: str, name: str, value: str, labels: Mapping[str, Mapping[str, object]]) -> None:
    """`labels` are groups of values, as OCR-D records a step's `parameters` and its `version`."""
    groups = [
        LabelsType(
            externalModel="ocrd-tool",
            externalId=group,
            Label=[LabelType(type_=key, value=str(own)) for key, own in values.items()],
        )
        for group, values in labels.items()
    ]
    document.get_Metadata().add_MetadataItem(MetadataItemType(type_=kind, name=name, value=value, Labels=groups))


def steps_in(head: Element) -> list[Element]:
    """`head` is from `read_head`."""
    return head.findall("{*}Metadata/{*}MetadataItem[@type='processingStep']")


def labels_of(item: Element, group: str) -> dict[str, str]:
    return {
        label.get("type"): label.get("value")
        for label in item.iterfind(f"{{*}}Labels[@externalId='{group}']/{{*}}Label")
    }
