"""The tables of docs/benchmarks.md, as rows of text, from the figures of manual.py's steps."""

from collections.abc import Callable
from statistics import mean

from harness import CURSIVE, GERMAN, MEDIEVAL

Figures = dict[str, dict[str, dict[str, float]]]  # by step, row and name
Rows = list[list[str]]

NAMES = {
    "bnf-fr-412": "BnF fr. 412 (textualis)",
    "leipzig-ub-758": "Leipzig, UB 758 (textualis)",
    "arsenal-5103": "Arsenal 5103 (bâtarde)",
    "cotton-nero-e-vi": "Cotton Nero E VI (secretary)",
    "medieval": "**Mean, medieval**",
    "bossuet-letters": "Letters of Bossuet",
    "abrege-des-arts": "Abrégé des descriptions des arts",
    "genlis-journal": "Journal of Mme de Genlis",
    "cursive": "**Mean, cursive**",
    "senate-minutes": "Senate minutes (Kurrent, before 1850)",
    "hennig-diary": "Hennig's diary (Kurrent, about 1900)",
    "parzival-schwerin": "Parzival (German bastarda)",
}
MEANS = {"medieval": MEDIEVAL, "cursive": CURSIVE}
HANDS = [name for name in NAMES if name not in GERMAN]


def percent(share: float) -> str:
    return f"{100 * share:.1f}"


def reading(figures: Figures) -> Rows:
    own = figures["accuracy"]

    def cells(*names: str) -> list[str]:
        return [percent(own[f"CER, {name}"]["cer"]) if name else "" for name in names]

    ways = "true lines", "true regions", "bare scans"
    return [
        ["Manuscript", "True lines", "Our lines in true regions", "From the bare scan"],
        *([NAMES[name], *(percent(own[f"CER, {way}"][name]) for way in ways)] for name in HANDS),
        *([NAMES[name], *cells(f"true lines, {name}", "", "")] for name in GERMAN),
        ["The notes of Glossed", *cells("notes, true lines", "notes, true regions", "")],
        ["The notes of Apologia", *cells("apologia, true lines", "", "apologia, bare scans")],
        ["Kant", *cells("true lines, Kant", "", "")],
    ]


def printed(figures: Figures) -> Rows:
    sets = {
        "ocrd-vd-sbb": "21 pages of German and Latin, 16th to 18th century",
        "gallicorpora-15": "Eight pages of French incunabula",
        "gallicorpora-18": "A French half-title with a note",
    }
    rows = {title: figures["peers"][f"CER, {name}"] for name, title in sets.items()}
    return [
        ["Prints", "Ours", "Tesseract"],
        *([title, percent(own["ours"]), percent(own["Tesseract"])] for title, own in rows.items()),
    ]


def settings(figures: Figures) -> Rows:
    own = [figures["settings"][f"CER, {group}"] for group in ("greedy", "bitonal", "bert")]
    return [
        ["", "No language model", "Bitonal", "With BERT"],
        *([NAMES[name], *(percent(rates[name]) for rates in own)] for name in MEANS),
    ]


def adapting(figures: Figures) -> Rows:
    own, ways = figures["adapting"], ("0 pages", "unaided", "2 pages and the rest", "4 pages and the rest")

    def cell(name: str, way: str) -> str:
        runs = [own.get(f"{member}, {way}") for member in MEANS.get(name, [name])]
        return percent(mean(run["CER"] for run in runs)) if all(runs) else ""

    longest = (max(run["seconds"] for row, run in own.items() if row.endswith(f", {way}")) for way in ways[1:])
    return [
        ["Manuscript", "Unadapted", "No transcription", "Two pages", "Four pages"],
        *([title, *(cell(name, way) for way in ways)] for name, title in NAMES.items()),
        ["The longest run, in s", "", *(f"{seconds:.0f}" for seconds in longest)],
    ]


def aligning(figures: Figures) -> Rows:
    own = figures["aligning"]
    runs, keys = [own[name] for name in MEDIEVAL + CURSIVE + GERMAN], ("placed", "right")
    return [
        ["", "Lines placed, in %", "Of them exactly right"],
        ["Mean of the manuscripts", *(percent(own["mean"][key]) for key in keys)],
        ["The worst", *(percent(min(run[key] for run in runs)) for key in keys)],
    ]


def notes(figures: Figures) -> Rows:
    def cells(own: dict[str, float]) -> list[str]:
        rates = (f"{own[key]:.2f}" for key in ("precision", "recall", "f1"))
        return [f"{own['truth']:.0f}", *rates, percent(own["pages_flagged"]), percent(own["false_alarm_pages"])]

    of_pages = {
        "all": "all notes",
        "printed": "printed",
        "handwritten": "handwritten",
        "handwritten, in manuscripts": "handwritten, in manuscripts",
        "handwritten, in prints": "handwritten, in prints",
        "handwritten, shrunk": "handwritten, shrunk to 700 px",
        "handwritten, binarised": "handwritten, binarised",
    }
    marks = figures["prints"]["marks, prints"]
    return [
        ["Notes", "Count", "Precision", "Recall", "F1", "Flagged, %", "False alarms, %"],
        ["Prints, handwritten", *cells(figures["prints"]["notes, prints"])],
        ["Prints, pen marks", *[""] * 4, percent(marks["pages_flagged"]), percent(marks["false_alarm_pages"])],
        *([f"Pages, {title}", *cells(figures["accuracy"][f"notes, {name}"])] for name, title in of_pages.items()),
    ]


def calibration(figures: Figures) -> Rows:
    bands = {name.split()[-1]: own for name, own in figures["prints"].items() if name.startswith("prints, confidence")}
    return [
        ["Confidence from", *bands],
        ["Notes found", *(f"{own['notes']:.0f}" for own in bands.values())],
        ["Of them right", *(f"{own['notes'] * own['right']:.0f}" for own in bands.values())],
    ]


def lines(figures: Figures) -> Rows:
    kinds = {
        "Lines, Hands": "lines, {}, hands",
        "Lines, Glossed": "lines, {}, glossed",
        "Lines in the notes of Glossed": "lines, {}, their notes",
        "Words, Kant": "words, {}, Kant",
    }
    methods = "baselines", "projection"
    return [
        ["", *(f"`{method}`" for method in methods)],
        *(
            [title, *(f"{figures['accuracy'][row.format(method)]['f1']:.3f}" for method in methods)]
            for title, row in kinds.items()
        ),
    ]


def scans(figures: Figures) -> Rows:
    changes = {
        **{f"turned-{angle}": f"Turned by {angle}°" for angle in (90, 180, 270)},
        "tilted-1-to-4": "Tilted by 1 to 4°",
        "tilted-4-to-8": "Tilted by 4 to 8°",
        "desk": "In perspective on a desk",
        "spreads": "Paired as spreads",
        "negatives": "Negatives",
    }
    own = figures["layout"]
    return [
        ["Pages", "Note F1", "Text that differs from the plain pages', in %"],
        ["Plain", f"{own['desk']['plain f1']:.3f}", ""],
        *([title, f"{own[name]['f1']:.3f}", percent(own[name]["text difference"])] for name, title in changes.items()),
    ]


def after_ocr(figures: Figures) -> Rows:
    sets = {"The prints of Pages, all notes": ("dev-prints", "f1"), "Prints, handwritten": ("prints", "handwritten f1")}
    own = figures["layout"]
    return [
        ["Note F1", "Bare scans", "After Tesseract"],
        *(
            [title, *(f"{own[f'notes, {name}, from {source}'][key]:.3f}" for source in ("IMG", "TESSERACT"))]
            for title, (name, key) in sets.items()
        ),
    ]


def survey(figures: Figures) -> Rows:
    own = figures["survey"]
    return [
        ["", "Pages with notes", "Of them found", "Pages flagged wrongly"],
        *(
            [title, *(f"{own[name][key]:.0f}" for key in ("pages with notes", "found", "false"))]
            for name, title in (("screened", "By default"), ("thorough", "`--thorough`"))
        ),
    ]


def peers(figures: Figures) -> Rows:
    def row(work: str, peer: str, theirs: float, ours: float) -> list[str]:
        return [work, peer, f"{theirs:.1f}", f"{ours:.1f}", f"{theirs / ours:.1f}"]

    survey = figures["survey"]
    book, hands, page = (figures["peers"][f"{name}, seconds"] for name in ("printed book", "manuscripts", "one page"))
    chain = hands["kraken"] + hands["calamari-predict"]
    return [
        ["Work", "Peer", "Theirs, s", "Ours, s", "Ratio"],
        row("Surveying Prints", "Tesseract", survey["Tesseract"]["for all"], survey["survey"]["seconds"]),
        row("Apologia, scan to text", "Tesseract", book["Tesseract"], book["marginalia run"]),
        row("Eight pages of Hands, scan to text", "kraken, five voters", chain, hands["marginalia run"]),
        row("Reading one page's lines", "Calamari, one model", page["calamari-predict"], page["recognize"]),
    ]


def commands(figures: Figures) -> Rows:
    own, books = figures["speed"], ("1 small", "1 large", "30 small", "30 large")

    def cells(command: str) -> list[str]:
        runs = [own[f"{command}, {book}"] for book in books]
        return [*(f"{run['seconds']:.1f}" for run in runs), f"{max(run['MB'] for run in runs):.0f}"]

    names = dict.fromkeys(row.rpartition(", ")[0] for row in own)
    return [["Command", *books, "Peak MB"], *([f"`{name}`", *cells(name)] for name in names)]


def large(figures: Figures) -> Rows:
    def row(title: str, own: dict[str, float], key: str = "seconds") -> list[str]:
        return [title, f"{own[key]:.1f}", f"{own['MB']:.0f}" if "MB" in own else ""]

    own = figures["production"]
    return [
        ["Work", "Seconds", "Peak MB"],
        row("`marginalia run`, 500 pages", own["marginalia run, 500 pages"], "first s"),
        row("The same again, with nothing to do", own["marginalia run, 500 pages"], "second s"),
        row("`marginalia run`, four scans of 8,100 x 12,200 px", own["marginalia run, 8100 x 12200"], "s for 4 pages"),
        *(row(f"`htrmix align`, {pages} pages", figures["aligning"][f"{pages} pages"]) for pages in (50, 500)),
    ]


def browser(figures: Figures) -> Rows:
    actions = {
        "page": "Turning a page",
        "search": "A search",
        "first line of a page saved": "Saving a page's first line",
        "later lines saved": "Saving a further line",
        "new box": "Reading a new box",
    }
    own = figures["browser"]
    return [
        ["In the editor", "Median, s", "Worst, s"],
        *([title, f"{own[name]['median']:.2f}", f"{own[name]['worst']:.2f}"] for name, title in actions.items()),
    ]


TABLES: dict[str, Callable[[Figures], Rows]] = {
    table.__name__: table
    for table in (
        *(reading, printed, settings, adapting, aligning, notes, calibration, lines, scans, after_ocr, survey),
        *(peers, commands, large, browser),
    )
}
