"""Reads an image without a workspace."""

from pathlib import Path

from PIL import Image

from ocrd_htrcore.runtime.host import keeping_host_settings

with keeping_host_settings():
    from ocrd_htrcore.arrays import Pixels
    from ocrd_htrcore.imaging.files import check_size, only_page
    from ocrd_htrcore.imaging.scan import Scan
    from ocrd_htrcore.page.documents import blank_page
    from ocrd_htrcore.runtime.errors import InputError

    from .chain import Chain
    from .layout.content import Page
    from .layout.extraction import page_of

__all__ = ["InputError", "Page", "Reader"]


class Reader:
    """Finds and reads all that is on a page. Keep one for many images: the models load on its first use.

    It changes no setting of the process that it runs in.
    """

    def __init__(
        self, model: str | Path = "auto", detector: str | Path = "notes", device: str = "auto", language: str = "auto"
    ) -> None:
        if device not in ("auto", "cpu", "cuda"):
            raise InputError(f"device {device}: is none of auto, cpu and cuda")
        self._chain = Chain(str(model), str(detector), device, language)

    def read(self, image: str | Path | Image.Image | Pixels) -> Page:
        """`image` is a file, a Pillow image, or a grey or RGB array. Raises `InputError` if it cannot be used."""
        file = str(image) if isinstance(image, str | Path) else ""
        page = blank_page(file, scan := _scan_of(image)).get_Page()
        with keeping_host_settings():  # the first call imports torch
            self._chain.annotate(page, scan)
        return page_of(page, Path(file).stem, Path(file).stem)


def _scan_of(image: str | Path | Image.Image | Pixels) -> Scan:
    if isinstance(image, str | Path):
        return Scan.read(only_page(Path(image)))
    picture = image if isinstance(image, Image.Image) else _as_image(image)
    check_size(picture.width, picture.height, "the image")
    try:
        return Scan.of(picture)
    except OSError as error:
        raise InputError(f"the image: cannot read it: {error}") from None


def _as_image(pixels: Pixels) -> Image.Image:
    try:
        if not pixels.size or pixels.ndim < 2:
            raise ValueError
        return Image.fromarray(pixels)
    except (TypeError, ValueError):
        raise InputError(f"the image: an array of {pixels.dtype} with the shape {pixels.shape} is none") from None
