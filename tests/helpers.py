"""Builds PAGE files and workspaces, and reads results back."""

import json
import os
import subprocess
import sys
import threading
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from xml.sax.saxutils import escape

import numpy as np
import shapely
from click.testing import CliRunner
from lxml import etree
from ocrd import Resolver, run_processor
from ocrd_utils import MIMETYPE_PAGE
from ocrd_validators import PageValidator, XsdPageValidator
from PIL import Image
from rapidfuzz.distance import Levenshtein

from ocrd_marginalia.synthesis.samples import sample_page

NAMESPACE = "http://schema.primaresearch.org/PAGE/gts/pagecontent/2019-07-15"
BIN = Path(sys.executable).parent


def points(array):
    return " ".join(f"{round(x)},{round(y)}" for x, y in array)


def equiv(text):
    return f"<TextEquiv><Unicode>{escape(text)}</Unicode></TextEquiv>"


def regions_xml(zones, lines=True, text=True):
    parts = []
    for number, zone in enumerate(zones):
        parts.append(f'<TextRegion id="r{number}" type="{zone.type}"><Coords points="{points(zone.outline)}"/>')
        for line in zone.lines if lines else []:
            parts.append(f'<TextLine id="{line.id}"><Coords points="{points(line.outline)}"/>')
            parts.append(f'<Baseline points="{points(line.baseline)}"/>{equiv(line.text) if text else ""}</TextLine>')
        parts.append("</TextRegion>")
    return "".join(parts)


def page_xml(body, shape, image="scan.png", attributes=""):
    return (
        f'<PcGts xmlns="{NAMESPACE}"><Metadata><Creator>test</Creator><Created>2020-01-01T00:00:00</Created>'
        "<LastChange>2020-01-01T00:00:00</LastChange></Metadata>"
        f'<Page imageFilename="{image}" imageWidth="{shape[1]}" imageHeight="{shape[0]}" {attributes}>'
        f"{body}</Page></PcGts>"
    )


def make_workspace(folder, grey, body="", attributes=""):
    """One page, in the groups IMG and IN."""
    workspace = Resolver().workspace_from_nothing(str(folder))
    workspace.mets.unique_identifier = "test"
    Image.fromarray(grey).save(folder / "scan.png", compress_level=1)
    (folder / "in.xml").write_text(page_xml(body, grey.shape, attributes=attributes), encoding="utf-8")
    workspace.mets.add_file("IMG", ID="IMG_1", pageId="p1", mimetype="image/png", local_filename="scan.png")
    workspace.mets.add_file("IN", ID="IN_1", pageId="p1", mimetype=MIMETYPE_PAGE, local_filename="in.xml")
    workspace.save_mets()
    return folder


def process(folder, processor, source, target, **parameters):
    """Run a processor, and return the root of its first page."""
    workspace = Resolver().workspace_from_url(str(folder / "mets.xml"))
    run_processor(processor, workspace=workspace, input_file_grp=source, output_file_grp=target, parameter=parameters)
    return etree.parse(min((folder / target).glob("*.xml"))).getroot()


def page_errors(file):
    coordinates = PageValidator.validate(filename=str(file), check_coords=True, check_baseline=True)
    return [str(error) for error in XsdPageValidator.validate(Path(file)).errors + coordinates.errors]


def assert_valid(folder):
    files = list(folder.glob("*.xml"))
    assert files
    for file in files:
        assert page_errors(file) == []


def outline(element):
    return np.array([pair.split(",") for pair in element.find("{*}Coords").get("points").split()], int)


def area(element):
    return shapely.Polygon(outline(element))


def overlap(one, other):
    return one.intersection(other).area / one.union(other).area


def text_of(element):
    return element.findtext("{*}TextEquiv/{*}Unicode")


def notes_of(root):
    return root.findall(".//{*}TextRegion[@type='marginalia']")


def cer(truth, reading):
    return Levenshtein.distance(truth, reading) / len(truth)


def invoke(command, *arguments, fails=False):
    """Run a click command in this process."""
    result = CliRunner().invoke(command, list(map(str, arguments)), catch_exceptions=False)
    assert bool(result.exit_code) == fails, result.output
    return result


def launch(program, *arguments, cwd=None, **variables):
    """Run an installed command as a user would."""
    environment = os.environ | {"PATH": f"{BIN}{os.pathsep}{os.environ['PATH']}"} | variables
    command = [BIN / program, *map(str, arguments)]
    return subprocess.run(command, cwd=cwd, env=environment, capture_output=True, text=True, timeout=400)


def snapshot(folder):
    return {
        file: file.read_bytes() for file in folder.rglob("*") if file.is_file() and file.suffix not in (".log", ".lock")
    }


def small_scan(number):
    """The top of a sample page: nine lines of type, and on pages 0 and 1 a note."""
    return Image.fromarray(sample_page(number).grey[150:570])


def write_corrections(file, page, texts):
    """As the report saves them. `texts` are by line."""
    entries = [
        {"page": page.id, "line": line.id, "outline": points(line.outline), "text": text}
        for line, text in texts.items()
    ]
    Path(file).write_text(json.dumps({"group": "OCR-D-OCR", "corrections": entries}))
    return file


def replace_in(file, old, new):
    text = Path(file).read_text(encoding="utf-8")
    assert old in text
    Path(file).write_text(text.replace(old, new), encoding="utf-8")


@contextmanager
def serving(folder):
    """Yields the folder's address on loopback."""
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=str(folder))) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()
