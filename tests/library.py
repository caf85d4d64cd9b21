"""A library's server on loopback, with its METS, ALTO, manifests and IIIF images."""

import io
import json
import re
import threading
from collections import defaultdict
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from xml.sax.saxutils import escape, quoteattr

from PIL import Image

LOGIN_PAGE = b"<!DOCTYPE html>\n<html><body><form>Please log in</form></body></html>"
TITLE = 'Apologia <b>&"ü</script>'


class Library:
    def __init__(self):
        self.url, self.files, self.images, self.asked, self.headers = "", {}, {}, [], []
        self.answers = defaultdict(list)  # by path: functions that answer the next requests

    def put(self, path, content):
        """Returns its address."""
        if isinstance(content, Image.Image):
            content = jpeg(content)
        elif isinstance(content, dict):
            content = json.dumps(content)
        self.files[path] = content.encode() if isinstance(content, str) else content
        return self.url + path

    def answer(self, request):
        self.asked.append(path := request.path)
        self.headers.append(request.headers)
        if self.answers[path]:
            return self.answers[path].pop(0)(request)
        if (asked := re.fullmatch(r"(.*)/full/(.*)/0/default.jpg", path)) and asked[1] in self.images:
            image = self.images[asked[1]].copy()
            if asked[2] not in ("full", "max"):
                image.thumbnail([int(side or 10**6) for side in asked[2].lstrip("!").split(",")])
            return reply(200, jpeg(image))(request)
        return reply(200, self.files[path])(request) if path in self.files else reply(404)(request)

    def manifest(self, name, images, version=3, scale=1, **more):
        """Its canvases are `scale` times as large as the images."""
        canvases = []
        for number, image in enumerate(images, 1):
            self.images[path := f"/images/{name}/{number}"] = image
            canvas, service = f"{self.url}/{name}/canvas/{number}", self.url + path
            size = {"width": image.width * scale, "height": image.height * scale}
            body = {"format": "image/jpeg", "width": image.width, "height": image.height}
            if version == 3:
                body |= {"id": f"{service}/full/max/0/default.jpg", "type": "Image"}
                body["service"] = [{"id": service, "type": "ImageService3", "profile": "level1"}]
                painting = {"id": f"{canvas}/a", "type": "Annotation", "motivation": "painting", "target": canvas}
                items = [{"id": f"{canvas}/p", "type": "AnnotationPage", "items": [painting | {"body": body}]}]
                canvases.append(
                    {"id": canvas, "type": "Canvas", "label": {"none": [f"{number}r"]}, "items": items} | size
                )
            else:
                body |= {"@id": f"{service}/full/full/0/default.jpg", "@type": "dctypes:Image"}
                body["service"] = {"@id": service, "profile": "http://iiif.io/api/image/2/level1.json"}
                painted = [{"@type": "oa:Annotation", "resource": body, "on": canvas}]
                canvases.append({"@id": canvas, "@type": "sc:Canvas", "label": f"{number}r", "images": painted} | size)
        path, context = f"/{name}/manifest.json", f"http://iiif.io/api/presentation/{version}/context.json"
        if version == 3:
            content = {"id": self.url + path, "type": "Manifest", "label": {"la": [TITLE]}, "items": canvases}
        else:
            content = {"@id": self.url + path, "@type": "sc:Manifest", "label": [{"@value": TITLE, "@language": "la"}]}
            content["sequences"] = [{"canvases": canvases}]
        return self.put(path, {"@context": context} | content | more)


def reply(status, content=b"", **headers):
    def answer(request):
        request.send_response(status)
        for name, value in ({"Content_Length": len(content)} | headers).items():
            if value is not None:
                request.send_header(name.replace("_", "-"), str(value))
        request.send_header("Connection", "close")
        request.end_headers()
        request.wfile.write(content)

    return answer


def jpeg(image):
    image.save(stream := io.BytesIO(), "JPEG", quality=92)
    return stream.getvalue()


@contextmanager
def open_library():
    library = Library()

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            with suppress(ConnectionError):
                library.answer(self)

        def end_headers(self):
            self.send_header("Access-Control-Allow-Origin", "*")
            super().end_headers()

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        library.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield library
        server.shutdown()


def mets(groups, urn="urn:nbn:de:test-1", title=TITLE):
    """As Kitodo writes it. `groups` has for each group the pages' addresses, or None where a page has no file."""
    files, pointers = "", defaultdict(str)
    for group, addresses in groups.items():
        files += f'<mets:fileGrp USE="{group}">'
        for number, address in enumerate(addresses, 1):
            media_type, name = "text/xml" if group == "FULLTEXT" else "image/jpeg", f"FILE_{number}_{group}"
            if address:
                pointers[number] += f'<mets:fptr FILEID="{name}"/>'
                files += f'<mets:file ID="{name}" MIMETYPE="{media_type}">'
                files += f'<mets:FLocat LOCTYPE="URL" xlink:href={quoteattr(address)}/></mets:file>'
        files += "</mets:fileGrp>"
    pages = "".join(
        f'<mets:div ID="PHYS_{k}" TYPE="page" ORDER="{k}" ORDERLABEL="{k}r" CONTENTIDS="{urn}-p{k}">{own}</mets:div>'
        for k, own in sorted(pointers.items())
    )

    def record(name, content):
        wrapped = f'<mets:mdWrap MDTYPE="MODS"><mets:xmlData><mods xmlns="http://www.loc.gov/mods/v3">{content}</mods>'
        return f'<mets:dmdSec ID="{name}">{wrapped}</mets:xmlData></mets:mdWrap></mets:dmdSec>'

    volume = f"""<titleInfo type="alternative"><title>Other</title></titleInfo>
        <titleInfo><title>{escape(title)}</title><subTitle>in two parts</subTitle></titleInfo>
        <name><role><roleTerm>prt</roleTerm></role><displayForm>A printer</displayForm></name>
        <name><role><roleTerm>aut</roleTerm></role><namePart type="given">Io.</namePart>
        <namePart type="family">Sapidus</namePart></name>
        <originInfo eventType="digitization"><publisher>The library</publisher></originInfo>
        <originInfo><place><placeTerm type="text">Argentorati</placeTerm></place><dateIssued>1534</dateIssued>
        </originInfo>
        <language><languageTerm type="code">ger</languageTerm></language><identifier type="urn">{urn}</identifier>
        <location><physicalLocation>ULB</physicalLocation><shelfLocator>Ib 12</shelfLocator></location>"""
    return f"""<mets:mets xmlns:mets="http://www.loc.gov/METS/" xmlns:xlink="http://www.w3.org/1999/xlink">
        {record("DMD_CHAPTER", "<titleInfo><title>A chapter</title></titleInfo>")}{record("DMD_VOLUME", volume)}
        <mets:fileSec>{files}</mets:fileSec>
        <mets:structMap TYPE="LOGICAL"><mets:div ID="LOG_0" TYPE="monograph" DMDID="DMD_VOLUME">
        <mets:div ID="LOG_1" TYPE="chapter" DMDID="DMD_CHAPTER"/></mets:div></mets:structMap>
        <mets:structMap TYPE="PHYSICAL"><mets:div ID="PHYS_0" TYPE="physSequence">{pages}</mets:div></mets:structMap>
        <mets:structLink><mets:smLink xlink:from="LOG_0" xlink:to="PHYS_0"/></mets:structLink></mets:mets>"""


def alto(lines, size, scale=2, image="master.tif"):
    """ALTO 2.0 of one block, made from a master that is `scale` times as large as the scan of `size`."""

    def box(left, top, right, bottom):
        values = zip(("HPOS", "VPOS", "WIDTH", "HEIGHT"), (left, top, right - left, bottom - top), strict=True)
        return " ".join(f'{name}="{round(value * scale)}"' for name, value in values)

    rows, corners = "", [(*line.outline.min(0), *line.outline.max(0)) for line in lines]
    for number, (line, (left, top, right, bottom)) in enumerate(zip(lines, corners, strict=True)):
        step = (right - left) / len(line.text)
        strings = (
            f'<String ID="s{number}_{word.start()}" CONTENT={quoteattr(word[0])} WC="0.91" STYLEREFS="font" '
            f"{box(left + step * word.start(), top, left + step * word.end(), bottom)}/>"
            for word in re.finditer(r"\S+", line.text)
        )
        space = '<SP WIDTH="1" HPOS="0" VPOS="0"/>'
        rows += f'<TextLine ID="line{number}" {box(left, top, right, bottom)}>{space.join(strings)}</TextLine>'
    block = box(*(pick(own[k] for own in corners) for k, pick in enumerate((min, min, max, max))))
    return f"""<alto xmlns="http://www.loc.gov/standards/alto/ns-v2#"><Description>
        <MeasurementUnit>pixel</MeasurementUnit><sourceImageInformation><fileName>{image}</fileName>
        </sourceImageInformation></Description><Styles><TextStyle ID="font" FONTSIZE="9"/></Styles><Layout>
        <Page ID="page" PHYSICAL_IMG_NR="1" WIDTH="{size[0] * scale}" HEIGHT="{size[1] * scale}"><PrintSpace {block}>
        <TextBlock ID="block" {block}>{rows}</TextBlock><Illustration ID="note1" {box(1, 1, 9, 9)}/>
        </PrintSpace></Page></Layout></alto>"""
