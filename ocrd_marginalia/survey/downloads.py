"""Gets a remote scan in the smallest copy that is large enough."""

from contextlib import suppress
from pathlib import Path

from ocrd_htrcore.imaging.files import open_image
from ocrd_htrcore.runtime.fetching import MAX_IMAGE_BYTES, Refused, fetch_file, named_by_address

from .pages import GivenPage

_LEAST_SIDE = 900  # px, of a square with the page's area; the pen map sees a page at about that size


def download_scan(page: GivenPage, file: Path) -> str:
    """Returns the address that served. A small copy does if the server refuses the larger ones."""
    served, refusals = "", []
    for addresses in page.copies:
        try:
            served = _first_served(addresses, file)
        except Refused as error:
            refusals.append(error)
            continue
        with named_by_address(file, served), open_image(file) as image:
            if image.width * image.height >= _LEAST_SIDE**2:
                break
    if not served:
        raise refusals[0]
    return served


def _first_served(addresses: tuple[str, ...], file: Path) -> str:
    """Not every server scales its images."""
    draft = file.with_suffix(".part")
    try:
        for address in addresses[:-1]:
            with suppress(Refused):
                fetch_file(address, draft, MAX_IMAGE_BYTES)
                break
        else:
            fetch_file(address := addresses[-1], draft, MAX_IMAGE_BYTES)
        draft.replace(file)
        return address
    finally:
        draft.unlink(missing_ok=True)
