"""How quick the report stays with 2,000 pages, in Chromium. The pages repeat those of a real run.

usage: browser.py [--keep DIR]
"""

import shutil
import tempfile
import time
from pathlib import Path

from harness import PAGES, main, report, run
from playwright.sync_api import sync_playwright

from ocrd_marginalia.web.pages import read_script, write_script


def large_site(root: Path) -> Path:
    result = Path(tempfile.mkdtemp(dir=root))
    run("marginalia", "run", *sorted(PAGES.glob("htromance-*/*.jpg"))[::3], "-o", result)
    index = read_script(file := result / "report/collection.js")
    real = list(index["pages"])
    for number in range(len(real), 2000):
        page = real[number % len(real)]
        index["pages"].append(page | {"key": f"copy{number}"})
        for picture in (result / "report/pages").glob(f"{page['key']}-*.jpg") if number < 200 else []:
            picture.with_name(picture.name.replace(page["key"], f"copy{number}")).symlink_to(picture)
    write_script(file, "receiveCollection", index)
    report("site", {"pages": 2000, "notes": sum(len(page["notes"]) for page in index["pages"])})
    return result / "report/index.html"


def browsing(root: Path) -> None:
    site = large_site(root)
    with sync_playwright() as driver:
        tab = driver.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        steps = {
            "overview": (lambda: tab.goto(site.as_uri()), ".card"),
            "page": (lambda: tab.click(".card"), ".scan"),
            "search": (lambda: tab.fill("#query", "quando uirtute"), ".hits"),
            "first line to correct": (lambda: tab.click("text=Correct readings"), "#correction"),
            "next line": (lambda: tab.keyboard.press("Enter"), "text=Line 2 of"),
        }
        for name, (act, awaited) in steps.items():
            start = time.perf_counter()
            act()
            tab.wait_for_selector(awaited)
            report(name, {"seconds": time.perf_counter() - start})


if __name__ == "__main__":
    main(__doc__, browsing)
