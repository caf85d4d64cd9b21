"""Writes lines of the gathered texts in fonts, each by an invented scribe or as plain type, into shards.

usage: render.py TEXTS FONTS SHARDS THOUSANDS SCRIPT...
"""

import csv
import re
import sys
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path
from string import ascii_letters, digits

import cv2
import numpy as np
from ductus import Ductus
from PIL import Image, ImageDraw, ImageFont

from ocrd_htrcore.geometry.boxes import box_outline
from ocrd_htrcore.groundtruth.samples import SAMPLE_HEIGHT, Sample
from ocrd_htrcore.groundtruth.shards import write_shards
from ocrd_htrcore.imaging.lineformat import BY_HAND
from ocrd_htrcore.imaging.lineimage import UnusableLine, cut_line
from ocrd_htrcore.runtime.hardware import core_count
from ocrd_htrmix.synthesis.scribe import School, Scribe
from ocrd_htrmix.synthesis.typeface import Typeface

LINES_A_SHARD = 1000
LINES_A_SCRIBE = 4
DRAWN_FACES = 12  # in a shard of a script that is drawn
# The Kurrent fonts keep ligatures in the places of accented letters.
KURRENT_REPERTOIRE = f"{ascii_letters}{digits}ſßäöüÄÖÜ.,;:!?-()"


@dataclass(frozen=True)
class Script:
    languages: dict[str, float]  # with their shares
    slants: tuple[float, float] = 0, 0
    broad_nibs: float = 0
    long_s: float = 0  # the share of lines that have it
    reach: float = 1
    lender: str = ""  # of a script that is drawn: the one whose fonts have its other characters


SCRIPTS = {
    "kurrent": Script({"de": 0.85, "de-early": 0.15}, (0.15, 1.3), 0.2, 1, 1.35),
    "latin": Script(
        {"la": 0.45, "de": 0.33, "en": 0.06, "it": 0.07, "es": 0.07, "fr": 0.02}, (-0.1, 0.8), 0.35, 0.35, 1.1
    ),
    "gothic": Script({"de-medieval": 0.75, "la": 0.15, "de-early": 0.1}, (-0.1, 0.3), 0.9, 1, 1.4),
    "type": Script({"de": 0.35, "en": 0.2, "fr": 0.1, "la": 0.1, "it": 0.1, "es": 0.15}),
    "bastarda": Script({"de-medieval": 0.85, "la-medieval": 0.15}, (-0.1, 0.3), 1, 1, lender="gothic"),
    "chancery": Script({"de": 1}, (0.4, 1.4), 0.05, 1, lender="kurrent"),
}


@cache
def lines_in(file: Path) -> list[str]:
    return file.read_text(encoding="utf-8").splitlines()


@cache
def typefaces(fonts: Path, script: str) -> list[Typeface]:
    rows = csv.DictReader(lines_in(Path(__file__).with_name("fonts.tsv")), delimiter="\t")
    return [
        Typeface(
            fonts / row["file"],
            {"ſ": row["long s"] or "ſ", "s": row["round s"] or "s"},
            KURRENT_REPERTOIRE if row["round s"] else "",
        )
        for row in rows
        if row["script"] == script
    ]


def some_words(texts: Path, language: str, random: np.random.Generator) -> str:
    lines = lines_in(texts / f"{language}.txt")
    words = lines[random.integers(len(lines))].split()
    count = int(random.integers(1, 4) if random.random() < 0.15 else random.integers(4, 9))
    first = random.integers(max(1, len(words) - count + 1))
    text = " ".join(words[first : first + count])
    return text[0].upper() + text[1:] if random.random() < 0.2 else text


def as_written(text: str, language: str, script: Script, random: np.random.Generator) -> str:
    """With the letter forms that transcriptions do not tell apart."""
    if language.endswith("medieval"):
        text = re.sub(r"\bu", "v", re.sub(r"(?<=i)i\b", "j", text.replace("U", "V")))
    return re.sub("s(?=[a-zäöü])", "ſ", text) if random.random() < script.long_s else text


def typeset(text: str, font: Path, random: np.random.Generator) -> np.ndarray:
    face = ImageFont.truetype(font, int(random.integers(22, 56)), layout_engine=ImageFont.Layout.BASIC)
    left, top, right, bottom = face.getbbox(f"{text} ")
    image = Image.new("L", (int(right - left) + 16, int(bottom - top) + 12), 255)
    ImageDraw.Draw(image).text((8 - left, 6 - top), text, font=face, fill=0)
    return cut_line(np.asarray(image), box_outline(0, 0, *image.size), None, SAMPLE_HEIGHT).ink


def rendered(texts: Path, fonts: Path, name: str, seed: int, count: int) -> list[Sample]:
    script, faces, samples = SCRIPTS[name], typefaces(fonts, name), []
    random = np.random.default_rng([seed, list(SCRIPTS).index(name)])
    spares = typefaces(fonts, "latin")
    if script.lender:
        faces = [Ductus(name, seed * DRAWN_FACES + k) for k in range(DRAWN_FACES)]
        spares = typefaces(fonts, script.lender)
    school = School(faces, spares, script.slants, script.broad_nibs, script.reach)
    while len(samples) < count:
        scribe = Scribe(school, random)
        language = str(random.choice(list(script.languages), p=list(script.languages.values())))
        for _ in range(LINES_A_SCRIBE):
            text = some_words(texts, language, random)
            try:
                if name != "type":
                    ink = scribe.write(as_written(text, language, script, random), SAMPLE_HEIGHT)
                elif max(text := text.upper() if random.random() < 0.06 else text) <= "ÿ":
                    ink = typeset(text, faces[random.integers(len(faces))].file, random)
                else:
                    continue
            except UnusableLine:
                continue
            if ink is not None:
                samples.append(Sample(f"rendered-{name}", language, text, ink))
    return samples


def write_shard(texts: Path, fonts: Path, shards: Path, name: str, seed: int) -> None:
    cv2.setNumThreads(1)
    write_shards(rendered(texts, fonts, name, seed, LINES_A_SHARD), BY_HAND, shards / f"rendered-{name}-{seed:03}")


if __name__ == "__main__":
    with ProcessPoolExecutor(core_count()) as pool:
        for name in sys.argv[5:]:
            list(pool.map(partial(write_shard, *map(Path, sys.argv[1:4]), name), range(int(sys.argv[4]))))
