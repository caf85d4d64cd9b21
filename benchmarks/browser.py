"""How quick the report and the editor stay with 2,000 pages, in Chromium. The pages repeat those of a real run.

usage: browser.py [building] [reading] [editing] [--keep DIR]

Each time runs from the key or click to the frame that shows its result. Each figure is for ten pages or queries.
"""

import json
import random
import re
import shutil
import statistics
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from harness import PAGES, main, report, run
from ocrd_models import OcrdMets
from ocrd_utils import MIMETYPE_PAGE
from playwright.sync_api import Page, sync_playwright

from ocrd_htrcore.geometry.boxes import bounds
from ocrd_htrcore.page.xml import parse_points
from ocrd_marginalia.book.book import Book
from ocrd_marginalia.editing.views import renew_views, site_of
from ocrd_marginalia.web.content import key_of
from ocrd_marginalia.web.pages import DATA, PICTURE, THUMBNAIL, page_file, read_script, script_of, state_of_page

COUNT, GROUP = 2000, "OCR-D-OCR"
QUERIES = [
    "e",
    "et",
    "quod",
    "amore",
    "consilium",
    "quando uirtute",
    "che la",
    "in principio erat uerbum",
    "Cicreo",
    "misericordia",
]
# Starts the clock at the next key, click or input, and stops it after the first frame in which `isDone` holds.
STOPWATCH = """window.timed = (isDone) => {
    window.time = new Promise((resolve, reject) => {
        setTimeout(() => reject(new Error(`still waiting for ${isDone}`)), 30000);
        const listening = new AbortController();
        async function start({ timeStamp }) {
            listening.abort();
            do await new Promise(requestAnimationFrame); while (!isDone());
            setTimeout(() => resolve((performance.now() - timeStamp) / 1000));
        }
        for (const name of ["keydown", "input", "pointerup"])
            addEventListener(name, start, { capture: true, signal: listening.signal });
    });
};
window.isDecoded = (picture) => {
    picture.awaited ??= picture.decode().then(() => { picture.isDecoded = true; });
    return picture.isDecoded;
};"""
IS_SAVED = "document.querySelector('#saving').textContent === 'Saved'"


def building(root: Path) -> None:
    """One letter in twenty is changed in each copy's searched text, as a real book has many different words."""
    real, folder, mets = root / "real", root / "large", OcrdMets.empty_mets(cache_flag=True)
    run("marginalia", "run", *sorted(PAGES.glob("htromance-*/*.jpg"))[::3], "-o", real)
    shutil.rmtree(folder, ignore_errors=True)
    (folder / GROUP).mkdir(parents=True)
    (folder / "OCR-D-IMG").symlink_to(real / "OCR-D-IMG")
    read = Book.open(real, GROUP).pages
    originals = {f"p{number}": list(read)[number % len(read)] for number in range(COUNT)}
    for page, original in originals.items():
        (folder / (name := f"{GROUP}/{page}.xml")).hardlink_to(read[original].reading)
        mets.add_file(GROUP, ID=f"{GROUP}_{page}", pageId=page, mimetype=MIMETYPE_PAGE, local_filename=name)
    (folder / "mets.xml").write_bytes(mets.to_xml(xmllint=True))
    book, chance, words = Book.open(folder, GROUP), random.Random(0), []
    (site := site_of(book)).joinpath("pages").mkdir(parents=True)
    for page, original in originals.items():
        for ending in PICTURE, THUMBNAIL:
            page_file(site, page, ending).symlink_to(page_file(real / "report", original, ending))
        data = read_script(page_file(real / "report", original, DATA)) | {"key": key_of(page)}
        page_file(site, page, DATA).write_bytes(script_of(data))
        summary = json.loads(page_file(real / "report", original, ".json").read_text())
        for text in summary["texts"]:
            text["lines"] = [
                "".join(chance.choice(line) if chance.random() < 0.05 else own for own in line)
                for line in text["lines"]
            ]
            words += " ".join(text["lines"]).split()
        page_file(site, page, ".json").write_text(json.dumps(summary | {"state": state_of_page(book.pages[page])}))
    renew_views(book)
    report("book", {"pages": COUNT, "characters": len(" ".join(words)), "different words": len(set(words))})


@contextmanager
def opened(address: str) -> Iterator[Page]:
    with sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=shutil.which("chromium"))
        tab = browser.new_page(viewport={"width": 1400, "height": 900}, bypass_csp=True)
        tab.add_init_script(STOPWATCH)
        tab.goto(address)
        tab.wait_for_selector(".card")
        shown = tab.evaluate("performance.now()")
        ready = tab.wait_for_function("performance.getEntriesByName('search prepared')[0]?.startTime").json_value()
        report("start", {"overview": shown / 1000, "search index": ready / 1000})
        yield tab


def timed(tab: Page, is_done: str, action, *arguments) -> float:
    tab.evaluate(f"timed(() => {is_done})")
    action(*arguments)
    return tab.evaluate("time")


def show(name: str, seconds: list[float]) -> None:
    report(name, {"median": statistics.median(seconds), "worst": max(seconds)})


def turn_page(tab: Page, number: int) -> float:
    """From the page before it."""
    tab.evaluate(f"location.hash = 'page/{key_of(f'p{number - 1}')}'")
    tab.wait_for_function(f"pageView?.page.key === '{key_of(f'p{number - 1}')}'")
    tab.wait_for_timeout(100)
    is_shown = f"pageView?.page.key === '{key_of(f'p{number}')}' && isDecoded(pageView.scan.picture)"
    return timed(tab, is_shown, tab.keyboard.press, "ArrowRight")


def browse(tab: Page) -> None:
    show("page", [turn_page(tab, number) for number in range(1001, 1021, 2)])
    show("search", [timed(tab, f"document.title.startsWith('{own} ·')", tab.fill, "#query", own) for own in QUERIES])
    tab.evaluate("document.activeElement.blur()")


def reading(root: Path) -> None:
    with opened((site_of(Book.open(root / "large", GROUP)) / "index.html").as_uri()) as tab:
        browse(tab)


def editing(root: Path) -> None:
    shutil.rmtree(root / "large/OCR-D-GT", ignore_errors=True)
    command, start = ["marginalia", "edit", root / "large", "--port", "0", "--no-browser"], time.perf_counter()
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        try:
            address = re.search(r"http\S+", server.stderr.readline())[0]
            report("server", {"seconds": time.perf_counter() - start})
            with opened(address) as tab:
                browse(tab)
                correct(tab)
                draw(tab)
                seconds = timed(tab, "document.querySelector('.next textarea')", tab.keyboard.press, "c")
                report("what to correct next", {"seconds": seconds})
        finally:
            server.terminate()


def correct(tab: Page) -> None:
    first, later, numbers = [], [], range(101, 121, 2)
    for number in numbers:
        turn_page(tab, number)
        tab.wait_for_timeout(1000)  # to read the first line
        tab.locator("textarea").first.focus()
        for times in first, later, later:
            tab.keyboard.type("x")
            times.append(timed(tab, IS_SAVED, tab.keyboard.press, "Enter"))
            tab.wait_for_timeout(300)
    show("first line of a page saved", first)
    show("later lines saved", later)
    show("corrected page", [turn_page(tab, number) for number in numbers])


def draw(tab: Page) -> None:
    """Over the largest note of each page, once that is deleted."""
    seconds = []
    for number in range(201, 240):
        turn_page(tab, number)
        notes = tab.evaluate("pageView.page.regions.filter((own) => own.isNote)")
        if not notes:
            continue
        note = max(notes, key=lambda own: len(own["lines"]))
        tab.evaluate("(id) => pageView.open(id)", note["id"])
        timed(tab, IS_SAVED, tab.keyboard.press, "Delete")
        tab.keyboard.press("n")
        to_screen = "([x, y]) => new DOMPoint(x, y).matrixTransform(pageView.scan.picture.getScreenCTM()).toJSON()"
        start, end = (
            tab.evaluate(to_screen, own) for own in bounds(parse_points(note["outline"])).reshape(2, 2).tolist()
        )
        tab.mouse.move(start["x"], start["y"])
        tab.mouse.down()
        tab.mouse.move(end["x"], end["y"], steps=3)
        seconds.append(timed(tab, f"{IS_SAVED} && pageView.selected?.region", tab.mouse.up))
        if len(seconds) > 10:
            break
    report("first box, with loading the models", {"seconds": seconds[0]})
    show("new box", seconds[1:])


if __name__ == "__main__":
    main(__doc__, building, reading, editing)
