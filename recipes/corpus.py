"""Lay out the public training data as CORPUS/<group>/<book>/, from the books that books.tsv lists.

usage: corpus.py SOURCES CORPUS

Repositories that SOURCES lacks are cloned there, at the commits in sources.tsv.
"""

import csv
import re
import subprocess
import sys
from pathlib import Path

from ocrd_htrcore.groundtruth.annotations import scan_of
from ocrd_htrcore.groundtruth.finding import Entry
from ocrd_htrcore.page.documents import parse_page
from ocrd_htrcore.page.elements import lines_in
from ocrd_htrcore.page.textlevels import line_text

HERE = Path(__file__).parent
MAX_IMAGE_BYTES = 4 * 2**20  # the bundled models saw no larger scan


def table(path: Path, delimiter: str = "\t") -> list[dict[str, str]]:
    return list(csv.DictReader(path.read_text(encoding="utf-8").splitlines(), delimiter=delimiter))


def clone(repository: str, commit: str, folder: Path) -> None:
    partial = folder.with_name(folder.name + ".partial")
    subprocess.run(["git", "init", "-q", partial], check=True)
    subprocess.run(["git", "fetch", "--depth=1", f"https://github.com/{repository}", commit], cwd=partial, check=True)
    subprocess.run(["git", "checkout", "-q", "FETCH_HEAD"], cwd=partial, check=True)
    partial.rename(folder)


def annotations(folder: Path) -> dict[str, Path]:
    """One file a page: the normalised one where there are two, and ALTO before PAGE."""
    chosen: dict[str, Path] = {}
    for file in sorted(folder.rglob("*.xml"), key=lambda file: (".chocomufin" not in file.name, file)):
        chosen.setdefault(re.sub(r"\.(chocomufin|mufichecker)$", "", file.stem), file)
    return chosen


def line_texts(file: Path) -> list[str]:
    page = parse_page(file)
    return list(map(line_text, lines_in(page.document(None).get_Page()))) if page and all(page.size) else []


def link_book(folder: Path, target: Path) -> None:
    for stem, file in annotations(folder).items():
        image = scan_of(page, Entry(file)) if (page := parse_page(file)) else None
        if image and image.stat().st_size < MAX_IMAGE_BYTES:
            # In these two collections every will or text is another writer's.
            writer = re.search(r"will_[A-Z0-9]+_\d+|wikitexte_\d+", stem)
            book = target.with_name(writer[0]) if writer else target
            link(file, book / f"{stem}.xml")
            link(image, book / f"{stem}{image.suffix}")


def link(source: Path, target: Path) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    if not target.exists():
        target.symlink_to(source.resolve())


def link_german_words(repository: Path, target: Path) -> None:
    for row in table(repository / "data.csv", ",")[::3]:
        image = repository / row["file_name"]
        link(image, target / f"dhsd-{row['writer_id']}" / image.name)
        (target / f"dhsd-{row['writer_id']}" / f"{image.stem}.gt.txt").write_text(row["text"], encoding="utf-8")


def book_name(row: dict[str, str]) -> str:
    return f"{Path(row['repository']).name}--{row['folder'].removeprefix('data/').replace('/', '-')}"


def main(sources: Path, corpus: Path) -> None:
    for row in table(HERE / "sources.tsv"):
        if not (sources / row["repository"]).exists():
            clone(row["repository"], row["commit"], sources / row["repository"])
    for row in table(HERE / "books.tsv"):
        link_book(sources / row["repository"] / row["folder"], corpus / row["group"] / book_name(row))
    link_german_words(sources / "nauman-riaz/DHSD", corpus / "german")


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
