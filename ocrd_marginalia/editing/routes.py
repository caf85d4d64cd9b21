"""The editor's addresses. Those that only show the book are named like the report's files."""

from pathlib import Path
from typing import Annotated

from fastapi import BackgroundTasks, Body, FastAPI, HTTPException, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import FileResponse, HTMLResponse, JSONResponse

from ocrd_htrcore.runtime.errors import InputError
from ocrd_htrcore.runtime.files import files_in

from ..web.content import key_of
from ..web.pages import PICTURE, THUMBNAIL, jpeg_of, needed_size, page_file, script_of, shrunk, thumbnail_of
from ..web.report import COLLECTION, TEXTS, front_end
from .adapting import Adapter
from .advice import advice_on
from .requests import Conflict, Edit, Undo
from .summaries import Summaries
from .workspace import EditedBook

_SHARP_SIDE = 6000  # px
_OWN_FILES = "<!-- editor -->"  # their place in the report's index.html


def make_app(edited: EditedBook, summaries: Summaries, adapter: Adapter) -> FastAPI:
    app = FastAPI(openapi_url=None, redirect_slashes=False)
    _add_errors(app)

    def page_id(key: str) -> str:
        if key not in edited.ids:
            raise HTTPException(404)
        return edited.ids[key]

    @app.get(f"/{COLLECTION}")
    def collection() -> Response:
        # Under this key the browser keeps what it could not send yet.
        return _script(summaries.collection() | {"key": key_of(str(edited.book.file.resolve()))})

    @app.get(f"/{TEXTS}")
    def texts() -> Response:
        return _script(summaries.texts())

    @app.get("/pages/{name}.jpg")
    def picture(name: str) -> Response:
        key, _, size = name.partition("-")
        stored = page_file(edited.site, page_id(key), THUMBNAIL if size == "small" else PICTURE)
        if size != "sharp" and stored.exists():
            return FileResponse(stored)
        content = edited.content(page_id(key))[0]
        pixels = shrunk(edited.scan(content).colour, _SHARP_SIDE if size == "sharp" else needed_size(content))
        return Response(
            jpeg_of(thumbnail_of(pixels, content.angle) if size == "small" else pixels), 200, None, "image/jpeg"
        )

    @app.get("/pages/{key}")
    def page(key: str) -> Response:
        return JSONResponse(edited.data(page_id(key)))

    @app.post("/pages/{key}/open")
    def open_page(key: str) -> None:
        """So that its first change is as quick as the others."""
        edited.content(page_id(key))

    @app.post("/pages/{key}")
    def edit(key: str, request: Annotated[Edit | Undo, Body(discriminator="action")]) -> Response:
        return JSONResponse(edited.edit(page_id(key), request))

    @app.post("/models")
    def load_models(later: BackgroundTasks) -> None:
        later.add_task(edited.models.load)

    @app.get("/news")
    def news(since: int, page: str = "") -> Response:
        """What has changed in the book, the state of the page that is being shown, and how far adapting is."""
        summaries.renew(edited.recent_pages())
        state = edited.state(edited.ids[page]) if page in edited.ids else None
        return JSONResponse(summaries.since(since) | {"state": state, "adapting": adapter.status})

    @app.get("/advice")
    def advice() -> Response:
        summaries.renew(edited.recent_pages())
        return JSONResponse(advice_on(summaries.by_page))

    app.post("/adapting")(adapter.start)
    app.delete("/adapting")(adapter.stop)
    _add_front_end(app)
    return app


def _add_front_end(app: FastAPI) -> None:
    own = {file.name: file for file in files_in(Path(__file__).with_name("site"))}
    files = front_end() | own
    index = files["index.html"].read_text("utf-8").replace(_OWN_FILES, own["editor.html"].read_text("utf-8"))

    @app.get("/")
    def home() -> Response:
        return HTMLResponse(index)

    @app.get("/{name}")
    def file(name: str) -> Response:
        if name not in files:
            raise HTTPException(404)
        return FileResponse(files[name])


def _add_errors(app: FastAPI) -> None:
    @app.exception_handler(Conflict)
    def conflict(_: Request, error: Conflict) -> Response:
        return JSONResponse({"message": str(error), "theirs": error.theirs}, 409)

    @app.exception_handler(InputError)
    def refused(_: Request, error: InputError) -> Response:
        return JSONResponse({"message": str(error)}, 400)

    @app.exception_handler(RequestValidationError)
    def invalid(_: Request, error: RequestValidationError) -> Response:
        fault = error.errors()[0]
        return JSONResponse({"message": f"{fault['loc'][-1]}: {fault['msg']}"}, 400)

    @app.exception_handler(OSError)
    def unwritable(_: Request, error: OSError) -> Response:
        return JSONResponse({"message": f"{error.filename}: {error.strerror}"}, 503)


def _script(data: object) -> Response:
    return Response(script_of(data), media_type="text/javascript")
