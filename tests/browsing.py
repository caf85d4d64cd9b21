"""A real browser for the tests of the front end. A script error, or a request to anywhere else, fails the test."""

import shutil

import pytest

PHONE = {"viewport": {"width": 390, "height": 780}, "has_touch": True, "is_mobile": True}
HOSTILE = "</script></textarea><img src=x onerror=document.title=1>"
sync_api = pytest.importorskip("playwright.sync_api")
expect = sync_api.expect
expect.set_options(timeout=20_000)


@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium")):
        pytest.skip("needs chromium")
    with sync_api.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=chromium)


@pytest.fixture
def new_tab(browser):
    """Tabs without options share their storage."""
    contexts, faults = [browser.new_context()], []

    def open_tab(may_fail=False, **options):
        contexts.extend([browser.new_context(**options)] if options else [])
        tab = contexts[-1 if options else 0].new_page()
        tab.set_default_timeout(20_000)
        tab.on("pageerror", lambda error: faults.append(error.stack))
        tab.on("request", lambda own: own.url.startswith(("file:", "http://127.0.0.1:")) or faults.append(own.url))
        tab.on("requestfailed", lambda own: may_fail or not is_missing_file(own) or faults.append(own.url))
        tab.on("response", lambda own: own.status < 500 or faults.append(own.url))
        tab.on("dialog", lambda dialog: dialog.accept())
        return tab

    yield open_tab
    for context in contexts:
        context.close()
    assert not faults, faults


@pytest.fixture
def tab(new_tab):
    return new_tab()


def is_missing_file(request):
    """A request to a server may fail, since a tab can outlive it."""
    return request.url.startswith("file:") and "ABORTED" not in request.failure


def touch(tab, *fingers):
    """Each finger goes from one point to another."""
    session = tab.context.new_cdp_session(tab)
    for step in range(6):
        places = [
            {"id": k, "x": x + (to_x - x) * step / 5, "y": y + (to_y - y) * step / 5}
            for k, ((x, y), (to_x, to_y)) in enumerate(fingers)
        ]
        session.send("Input.dispatchTouchEvent", {"type": "touchMove" if step else "touchStart", "touchPoints": places})
    session.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})


def on_screen(tab, x, y):
    """Where a pixel of the scan is."""
    script = """([x, y]) => {
        const point = new DOMPoint(x, y).matrixTransform(document.querySelector(".scan image").getScreenCTM());
        return [point.x, point.y];
    }"""
    return tab.evaluate(script, [float(x), float(y)])


def faults_of_access(tab):
    """Controls without a name, and text with less contrast than WCAG's 4.5."""
    return tab.evaluate("""() => {
        const light = (colour) => colour.match(/[\\d.]+/g).slice(0, 3).map((own) => own / 255)
            .map((own) => (own <= 0.04045 ? own / 12.92 : ((own + 0.055) / 1.055) ** 2.4))
            .reduce((sum, own, k) => sum + own * [0.2126, 0.7152, 0.0722][k], 0.05);
        const isClear = (colour) => colour.endsWith(", 0)") && colour.startsWith("rgba");
        const ground = (node) => {
            const colour = getComputedStyle(node).backgroundColor;
            return isClear(colour) ? ground(node.parentElement) : colour;
        };
        const shown = [...document.body.querySelectorAll("*")].filter((node) => node.checkVisibility());
        const nameless = shown.filter((node) => node.matches("a, button, input, select, textarea, [role=img]"))
            .filter((node) => !node.ariaLabel && !node.labels?.length && !/\\p{L}/u.test(node.innerText ?? ""));
        const faint = shown.filter((node) => [...node.childNodes].some((own) => own.data?.trim()))
            .filter((node) => !node.closest(":disabled, [aria-hidden]"))
            .filter((node) => {
                const ratio = light(getComputedStyle(node).color) / light(ground(node));
                return Math.max(ratio, 1 / ratio) < 4.5;
            });
        return [...nameless, ...faint].map((node) => node.outerHTML.slice(0, 100));
    }""")
