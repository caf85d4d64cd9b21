"""Sample pages for the demo and the tests: set type with notes in a drawn script."""

import textwrap
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
from PIL import Image, ImageDraw, ImageFont

from ocrd_htrcore.arrays import Pixels
from ocrd_htrcore.geometry.boxes import box_outline
from ocrd_htrcore.runtime.errors import InputError

from ..layout.content import Line, Region
from .canvas import Canvas
from .pen import write

_PROSE = (
    "Les anciens lecteurs tenaient la plume en lisant. Ils marquaient dans la marge les passages dont ils voulaient "
    "se souvenir, corrigeaient les fautes du copiste et disputaient avec un auteur mort depuis longtemps. "
    "Un livre passait ainsi de main en main, et chaque possesseur y laissait quelque trace de sa vie. "
    "Le relieur coupait parfois ces notes sans y prendre garde. Celles qui restent nous apprennent comment "
    "on lisait autrefois, ce que les gens trouvaient utile et ce qui leur semblait faux ou ridicule. "
)
_NOTES: list[list[tuple[str, ...]]] = [
    [("nota bene", "lire encore", "une autre"), ("voir le titre", "du livre")],
    [("belle main", "carte du", "monde")],
    [],
]
_SIZE = 1700, 1250
_PITCH = 42


@dataclass(frozen=True)
class SamplePage:
    """A drawn page with its ground truth."""

    grey: Pixels
    zones: list[Region]  # the text block, then the notes


def sample_page(number: int) -> SamplePage:
    random = np.random.default_rng(number)
    paper = (
        222
        + cv2.resize(random.normal(0, 4, (9, 7)), _SIZE[::-1], interpolation=cv2.INTER_CUBIC)
        + random.normal(0, 2, _SIZE)
    )
    canvas = Canvas(np.dstack([paper.clip(0, 255).astype(np.uint8)] * 3), [])
    font = ImageFont.load_default(29)
    rows = []
    for text in textwrap.wrap(_PROSE * 5, 54)[3 * number % 20 :][:29]:
        strip = Image.new("L", (int(font.getlength(text)) + 8, _PITCH))
        ImageDraw.Draw(strip).text((4, 30), text, 255, font, anchor="ls")
        rows.append((text, cv2.GaussianBlur(cv2.dilate(np.asarray(strip), np.ones((1, 2), np.uint8)), (0, 0), 0.5)))
    zones = [_paste(canvas, "paragraph", rows, 120, 190, 30, 0.85)]
    for k, note in enumerate(_NOTES[number % len(_NOTES)]):
        zones.append(
            _paste(
                canvas, "marginalia", [(text, write(text, 14, random)) for text in note], 950, 380 + 520 * k, 35, 0.65
            )
        )
    return SamplePage(canvas.grey, zones)


def _paste(
    canvas: Canvas, kind: str, rows: list[tuple[str, Pixels]], left: int, top: int, baseline: int, strength: float
) -> Region:
    lines, y = [], top
    for k, (text, ink) in enumerate(rows):
        canvas.paste(ink, left, y, strength)
        right = left + ink.shape[1]
        foot = np.array([(left, y + baseline), (right, y + baseline)], float)
        lines.append(Line(f"l{top}_{k}", box_outline(left, y, right, y + len(ink)), foot, text))
        y += len(ink)
    return Region(kind, box_outline(left, top, left + max(ink.shape[1] for _, ink in rows), y), lines)


def write_samples(folder: Path) -> list[Path]:
    files = [folder / f"sample-{number + 1}.png" for number in range(len(_NOTES))]
    if taken := next(filter(Path.exists, files), None):
        raise InputError(f"{taken}: exists already")
    folder.mkdir(parents=True, exist_ok=True)
    for number, file in enumerate(files):
        Image.fromarray(sample_page(number).grey).save(file)
    return files
