"""Turns ALTO into PAGE, so that one reader serves both."""

import itertools
from contextlib import suppress

import numpy as np

from ..arrays import Points
from ..geometry.boxes import bounds, box_outline
from ..text.normalization import joined_words
from .xml import ALTO, Element, add_baseline, add_outlined, add_text, new_tree, parse_points

PRODUCTION = "production"  # the TYPE of the tags that say whether a block is handwritten or printed
PEN_MARK = "handwritten-annotation"  # the TYPE of an Illustration, as of PAGE's GraphicRegion
_PRODUCTIONS = {"handwritten": "handwritten-cursive", "printed": "printed"}


def page_from_alto(alto: Element) -> Element | None:
    """None if it has no page. The coordinates stay in the file's own unit. It calls `name_parts` on `alto`."""
    if (source := alto.find(".//{*}Page")) is None:
        return None
    name_parts(source)
    tags = alto.findall("{*}Tags/*")
    labels = {tag.get("ID"): tag.get("LABEL", "") for tag in tags if tag.get("TYPE") != PRODUCTION}
    productions = {tag.get("ID"): _PRODUCTIONS.get(tag.get("LABEL")) for tag in tags if tag.get("TYPE") == PRODUCTION}
    image = (alto.findtext(".//{*}sourceImageInformation/{*}fileName") or "").strip()
    root, page = new_tree(ALTO, image, (float(source.get("WIDTH") or 0), float(source.get("HEIGHT") or 0)))
    has_spaces, taken = has_spaces_in(source), set(alto.xpath("//@ID"))

    def add(parent: Element, name: str, element: Element) -> Element:
        label = next((labels[tag] for tag in element.get("TAGREFS", "").split() if tag in labels), "")
        return add_outlined(parent, name, element.get("ID"), outline_in(element), label)

    for block in source.iter("{*}TextBlock"):
        region = add(page, "TextRegion", block)
        if block.get("ROTATION"):  # ALTO gives the text's turn counterclockwise, and PAGE the turn back
            region.set("orientation", str(180 - (180 - float(block.get("ROTATION"))) % 360))
        for production in filter(None, map(productions.get, block.get("TAGREFS", "").split())):
            region.set("production", production)
        for row in block.iterfind("{*}TextLine"):
            line, text = add(region, "TextLine", row), text_of_line(row, has_spaces)
            if (baseline := _baseline(row, is_level=not float(region.get("orientation", 0)))) is not None:
                add_baseline(line, baseline)
            _add_words(line, row, text, taken)
            add_text(line, text)
    for mark in source.iterfind(f".//{{*}}Illustration[@TYPE='{PEN_MARK}']"):
        add_outlined(page, "GraphicRegion", mark.get("ID", "mark"), outline_in(mark)).set("type", PEN_MARK)
    return root


def name_parts(page: Element) -> None:
    """Gives an ID to each block and line that lacks one, the same at each reading."""
    nameless = (part for part in page.iter("{*}TextBlock", "{*}TextLine") if not part.get("ID"))
    for part, number in zip(nameless, itertools.count(1)):
        part.set("ID", f"alto{number}")


def has_spaces_in(page: Element) -> bool:
    return page.find(".//{*}SP") is not None


def _add_words(line: Element, row: Element, text: str, taken: set[str]) -> None:
    """A word of PAGE ends at a space, so it may take several strings. A line whose strings do not add up gets none."""
    strings, words = [own for own in row.iterfind("{*}String") if own.get("CONTENT", "").strip()], []
    outlines = [own for own in map(outline_in, strings) if own is not None and np.ptp(own, axis=0).all()]
    first = 0
    for word in text.split() if len(outlines) == len(strings) else ():
        end, spelt = first, ""
        while end < len(strings) and len(spelt) < len(word):
            end, spelt = end + 1, spelt + strings[end].get("CONTENT").strip()
        if not spelt or not word.startswith(spelt):  # the last word has the line's hyphen too
            return
        words.append((word, strings[first:end], box_outline(*bounds(np.vstack(outlines[first:end])))))
        first = end
    for number, (word, parts, outline) in enumerate(words, 1):
        name = parts[0].get("ID") or f"{row.get('ID')}_w{number}"
        name += "_" * (not parts[0].get("ID") and name in taken)
        add_text(add_outlined(line, "Word", name, outline), word, _confidence(parts))


def _confidence(strings: list[Element]) -> float | None:
    with suppress(ValueError):
        if 0 <= (least := min(float(own.get("WC", "")) for own in strings)) <= 1:
            return least
    return None


def unit_of(alto: Element) -> str:
    """ALTO 1 and 2 have a tenth of a millimetre as their default, but tools that leave the unit out mean pixels."""
    return (alto.findtext("{*}Description/{*}MeasurementUnit") or "pixel").strip()


def text_of_line(line: Element, has_spaces: bool) -> str:
    """In a file that has SP elements, strings with none between them are one word."""
    parts = list(line.iterchildren("{*}String", "{*}SP"))
    hyphen = "".join(mark.get("CONTENT", "") for mark in line.iterfind("{*}HYP"))
    if has_spaces:
        return "".join(part.get("CONTENT", " ") for part in parts).strip() + hyphen
    return joined_words(part.get("CONTENT", "") for part in parts) + hyphen


def outline_in(element: Element) -> Points | None:
    if (polygon := element.find("{*}Shape/{*}Polygon")) is not None:
        return parse_points(polygon.get("POINTS"))
    left, top, width, height = (float(element.get(name) or 0) for name in ("HPOS", "VPOS", "WIDTH", "HEIGHT"))
    return box_outline(left, top, left + width, top + height) if width and height else None


def _baseline(line: Element, is_level: bool) -> Points | None:
    """Before ALTO 4.2 it is one height, which says nothing of a turned line."""
    text = line.get("BASELINE", "")
    if len(text.replace(",", " ").split()) != 1:
        return parse_points(text)
    if not is_level or (outline := outline_in(line)) is None:
        return None
    return np.array([(outline[:, 0].min(), float(text)), (outline[:, 0].max(), float(text))])
