"""Gathers lines of text in each language, for the language models and for synthesis.

usage: texts.py SOURCES CORPUS TEXTS
"""

import random
import re
import sys
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path

from corpus import HERE, book_name, line_texts, table
from lxml import etree, html
from pack import MEDIEVAL_GROUPS, graphemic

from ocrd_htrcore.groundtruth.selection import is_held_back
from ocrd_htrcore.text.normalization import NORMALIZATIONS

NORMALIZE = NORMALIZATIONS["graphemic"]
EDITORIAL = "teiHeader", "front", "back", "note", "del", "expan", "ex", "reg", "corr", "supplied", "bibl", "rdg", "fw"
# Parzival is measured on, so its manuscripts stay out, and so do the works that name its heroes.
NAMES_PARZIVAL = re.compile("par[zc]i[uvf]al|gahmuret|wolfram", re.IGNORECASE)
MARKS = str.maketrans("\u0305\u0360\u035e\u030a\u030c", "\u0304\u0303\u0304\u0366\u036e")
FRENCH = re.compile(r"[éèàç]|\b(de|la|les?|que?|et|[vn]ous|pour|une?|je|il|ce|dans|est|pas|the|of)\b|\b[ld]'")
SIGNS = str.maketrans({"í": "i", "'": "\u033e", "’": "\u033e"})  # in the corpus of Middle High German
BEYOND_LATIN = re.compile(r"[^ -;=?A-Za-z§ßæœęꝑꝓꝯꝰ⁊„“\u0300-\u036f]")


def tei_paragraphs(files: Iterable[Path]) -> Iterator[str]:
    """As written: without the editors' notes, corrections and expansions."""
    for file in sorted(files):
        root = etree.parse(file, etree.XMLParser(recover=True, resolve_entities=False, remove_comments=True)).getroot()
        if root is None or any(text.get("{http://www.w3.org/XML/1998/namespace}lang") == "eng" for text in root[1:]):
            continue
        etree.strip_elements(root, etree.Entity, *(f"{{*}}{tag}" for tag in EDITORIAL), with_tail=False)
        for line_break in root.iter("{*}lb"):
            line_break.text = "\u00ad" if line_break.get("break") == "no" else " "
        for paragraph in root.iter("{*}p", "{*}l", "{*}dateline", "{*}salute"):
            yield re.sub(r"\s*\u00ad\s*", "", "".join(paragraph.itertext()))


def transcribed_lines(files: Iterable[Path]) -> list[str]:
    return [text for file in sorted(files) for text in line_texts(file)]


def middle_high_german(corpus: Path) -> Iterator[str]:
    for file in sorted([*corpus.glob("P-htm/IV-*/*.htm"), *corpus.glob("P-htm/V-*/*.htm")]):
        page = html.parse(file).getroot()
        if not NAMES_PARZIVAL.search(page.text_content()):
            for row in page.xpath("//table[@class='index']/tr[1]"):
                yield re.sub(r"[‹›()=*]", "", " ".join(word.text_content() for word in row.iter("b"))).translate(SIGNS)


def wrapped(paragraphs: Iterable[str], dice: random.Random, hyphen: str = "-") -> Iterator[str]:
    """Lines of 25 to 65 characters, some of which end within a word."""
    for paragraph in paragraphs:
        line, width = "", dice.randint(25, 65)
        for word in paragraph.split():
            if len(line) + len(word) > width:
                cuts = [match.end() for match in re.finditer("[a-z][aeiou][nrl]?(?=[b-df-hk-np-t][aeiou].)", word)]
                cut = dice.choice(cuts) if cuts and dice.random() < 0.4 else 0
                yield f"{line} {word[:cut]}{hyphen if cut else ''}"
                line, word = "", word[cut:]
            line += f" {word}"
        yield line


def humanist(line: str, dice: random.Random) -> str:
    """Classical Latin as readers of the 16th and 17th century wrote it."""
    style = dice.random()
    if style < 0.5:
        line = re.sub(r"\Bv", "u", line)
        line = re.sub(r"\bu", "v", line) if style < 0.3 else line.replace("v", "u")
    habits = [(r"\bet\b", "&"), ("ae", "æ"), ("ae", "ę"), (r"ii\b", "ij"), (r"([aeiou])m\b", "\\1\u0303")]
    habits += [(r"([aeo])n(?=[tdcs])", "\\1\u0303"), (r"\Bque\b", "q;"), (r"\Bus\b", "ꝰ"), (r"\bper", "ꝑ")]
    for pattern, written in habits:
        line = re.sub(pattern, written, line) if dice.random() < 0.17 else line
    return line[:2].upper() + line[2:] if dice.random() < 0.15 and line.startswith(" ") else line


def with_usual_marks(line: str) -> str:
    return NORMALIZE(unicodedata.normalize("NFD", line).translate(MARKS))


def chosen(lines: Iterable[str], characters: int, dice: random.Random) -> list[str]:
    usable = (line for line in dict.fromkeys(map(with_usual_marks, lines)) if not NORMALIZE.rejects(line))
    usable = [line for line in usable if line and not BEYOND_LATIN.search(unicodedata.normalize("NFD", line))]
    dice.shuffle(usable)
    return usable[: round(characters * len(usable) / max(1, sum(map(len, usable))))]


def ground_truth(corpus: Path) -> dict[str, list[str]]:
    """The transcriptions of the books that training does not hold back."""
    languages = {row["repository"]: row["language"] for row in table(HERE / "sources.tsv")}
    texts = defaultdict(list)
    for row in table(HERE / "books.tsv"):
        code, group = languages[row["repository"]], row["group"]
        if code and group in (*MEDIEVAL_GROUPS, "cursive", "kurrent", "print") and not is_held_back(book_name(row)):
            suffix = "-medieval" if group in MEDIEVAL_GROUPS else "-early" if group == "kurrent" else ""
            lines = map(NORMALIZE, transcribed_lines((corpus / group / book_name(row)).glob("*.xml")))
            texts[code + suffix] += [line for line in lines if line and not NORMALIZE.rejects(line)]
    return texts


def main(sources: Path, corpus: Path, output: Path) -> None:
    dice, texts = random.Random(0), ground_truth(corpus)

    def prose(pattern: str, characters: int, files: int = 10**6) -> list[str]:
        found = sorted(sources.glob(pattern))
        return chosen(wrapped(tei_paragraphs(dice.sample(found, min(files, len(found)))), dice), characters, dice)

    latin = prose("PerseusDL/canonical-latinLit/data/*/*/*-lat?.xml", 4_000_000, 150)
    texts["la"] += [NORMALIZE(humanist(f" {line}", dice)) for line in latin[: len(latin) * 3 // 4]]
    # This helps to read medieval Latin, but would make later Latin pass for it.
    texts["more/la-medieval"] = [re.sub("[ao]e", "e", line).replace(",", "").rstrip("-") for line in latin[-20_000:]]
    letters = prose("stazh/briefedition-escher/data/briefe/*.xml", 2_500_000)
    texts["de"] += [line for line in letters if not FRENCH.search(line)]
    texts["de"] += prose("deutschestextarchiv/copadocs/data/*/*.xml", 1_200_000)
    texts["de"] += prose("deutschestextarchiv/soldatenbriefe/data/*.xml", 200_000)
    texts["de"] += chosen(transcribed_lines(sources.glob("bertsky/mkn-kurrent-gt/data/*/GT-PAGE/*.xml")), 700_000, dice)
    texts["de-early"] += prose("mgoermar/selbstzeugnisse-hab/resources/daten/edition/diarium/1???.xml", 400_000)
    old_prints = transcribed_lines(corpus.glob("print/OCR-D-GT*/*.xml"))
    texts["de-early"] += [NORMALIZE(line).replace("\u0364", "\u0308") for line in old_prints if "ch" in line]
    pages = map(etree.parse, sorted(sources.glob("HTR-School-Vienna/2024--German-Group/*.xml")))
    late_medieval = [
        line.findtext("{*}TextEquiv/{*}Unicode") or "" for page in pages for line in page.iter("{*}TextLine")
    ]
    texts["de-medieval"] += chosen(late_medieval, 10**6, dice)
    texts["de-medieval"] += chosen(middle_high_german(sources / "badw-dh/Mittelhochdeutsch-Korpus"), 1_000_000, dice)
    for code, name in ("en", "eng"), ("it", "ita"), ("es", "spa"):
        texts[code] += prose(f"COST-ELTeC/ELTeC-{name}/level1/*.xml", 700_000, 15)
    (output / "more").mkdir(parents=True, exist_ok=True)
    for name, lines in texts.items():
        text = "\n".join(filter(None, lines))
        (output / f"{name}.txt").write_text(graphemic(text) if name.endswith("medieval") else text, encoding="utf-8")


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
