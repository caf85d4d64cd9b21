"""Brings a manifest of the IIIF Presentation API 2 into the form of version 3, so that one reader serves both."""

from typing import Any

Resource = dict[str, Any]
CONTEXT = "http://iiif.io/api/presentation/3/context.json"
_RIGHTS_STATEMENTS = "://creativecommons.org/", "://rightsstatements.org/"  # all that version 3 allows as `rights`
_BEHAVIOURS = "individuals", "paged", "continuous"


def listed(value: Any) -> list[Any]:
    """JSON-LD lets a single value stand for a list of one."""
    return value if isinstance(value, list) else [] if value is None else [value]


def id_of(resource: Any) -> str:
    name = resource.get("id") or resource.get("@id") if isinstance(resource, dict) else resource
    return name if isinstance(name, str) else ""


def language_map(value: Any) -> dict[str, list[str]]:
    """From a text in the form of either version."""
    texts: dict[str, list[str]] = {}
    for own in listed(value):
        if not isinstance(own, dict):
            own = {"none": own}
        elif "@value" in own:
            own = {own.get("@language") or "none": own["@value"]}
        for language, words in own.items():
            texts.setdefault(language, []).extend(map(str, listed(words)))
    return texts


def upgraded(old: Resource) -> Resource:
    """With its first sequence, its description and its rights, but without its ranges and annotations."""
    sequence: Resource = next(iter(listed(old.get("sequences"))), {})
    new: Resource = {"@context": CONTEXT, "id": id_of(old), "type": "Manifest", "label": language_map(old.get("label"))}
    entries = [own for own in listed(old.get("metadata")) if isinstance(own, dict)]
    new["metadata"] = [{name: language_map(own.get(name)) for name in ("label", "value")} for own in entries]
    new["summary"] = language_map(old.get("description"))
    if old.get("attribution"):
        new["requiredStatement"] = {"label": {"en": ["Attribution"]}, "value": language_map(old["attribution"])}
    for terms in map(id_of, listed(old.get("license"))):
        if any(own in terms for own in _RIGHTS_STATEMENTS):
            new["rights"] = terms.replace("https://", "http://")
        else:
            new["metadata"].append({"label": {"en": ["License"]}, "value": {"none": [terms]}})
    new["viewingDirection"] = sequence.get("viewingDirection") or old.get("viewingDirection")
    new["behavior"] = [
        own for own in listed(sequence.get("viewingHint") or old.get("viewingHint")) if own in _BEHAVIOURS
    ]
    new["items"] = [_canvas(canvas) for canvas in listed(sequence.get("canvases"))]
    return _filled(new)


def _filled(resource: Resource) -> Resource:
    return {name: value for name, value in resource.items() if value}


def _size(old: Resource) -> Resource:
    return {side: int(old[side]) for side in ("width", "height") if str(old.get(side)).isdecimal()}


def _canvas(old: Resource) -> Resource:
    name = id_of(old)
    paintings = [
        {
            "id": f"{name}/painting/{number}",
            "type": "Annotation",
            "motivation": "painting",
            "body": _image(own["resource"]),
            "target": id_of(own.get("on")) or name,
        }
        for number, own in enumerate(listed(old.get("images")), 1)
        if isinstance(own.get("resource"), dict)
    ]
    others = [
        _filled(
            {"id": id_of(own), "type": "Dataset", "format": own.get("format"), "profile": id_of(own.get("profile"))}
        )
        for own in listed(old.get("seeAlso"))
        if isinstance(own, dict)
    ]
    canvas = {"id": name, "type": "Canvas", "label": language_map(old.get("label")), **_size(old), "seeAlso": others}
    return _filled(canvas) | {"items": [{"id": f"{name}/paintings", "type": "AnnotationPage", "items": paintings}]}


def _image(old: Resource) -> Resource:
    old = old["default"] if isinstance(old.get("default"), dict) else old  # a choice among images
    services = [_service(own) for own in listed(old.get("service")) if isinstance(own, dict)]
    return _filled({"id": id_of(old), "type": "Image", "format": old.get("format"), **_size(old), "service": services})


def _service(old: Resource) -> Resource:
    if old.get("type"):
        return old
    profile = id_of(next(iter(listed(old.get("profile"))), ""))
    kind = "ImageService1" if "stanford.edu" in profile or "/image/1/" in profile else "ImageService2"
    return _filled({"@id": id_of(old), "@type": kind, "profile": profile, "sizes": old.get("sizes")})
