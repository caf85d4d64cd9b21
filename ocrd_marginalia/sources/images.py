"""The address at which a IIIF image server gives a scan in the size that we need."""

import math
import re
from dataclasses import dataclass

from .iiif2 import Resource, id_of, listed

_WHOLE_IMAGE = re.compile(r"/full/(full|max)(?=/0/(default|native|color)\.\w+$)")
_LONGER_SIDE = 1.25  # of a usual page, over the side of a square with its area


@dataclass(frozen=True)
class ImageService:
    """A server of the IIIF Image API, as far as a manifest describes it."""

    address: str
    version: int
    scales: bool  # at level 0 it has only the whole image and `sizes`
    sizes: tuple[tuple[int, int], ...] = ()

    @classmethod
    def of(cls, image: Resource) -> "ImageService | None":
        for own in (own for own in listed(image.get("service")) if isinstance(own, dict) and id_of(own)):
            if version := re.fullmatch(r"ImageService(\d)", str(own.get("type") or own.get("@type"))):
                sizes = tuple(sorted((int(size["width"]), int(size["height"])) for size in listed(own.get("sizes"))))
                address = id_of(own).removesuffix("/info.json").rstrip("/")
                return cls(address, int(version[1]), "level0" not in str(own.get("profile")), sizes)
        return None

    def address_for(self, size: tuple[int, int], side: int) -> str | None:
        """Of an image with `size`, shrunk to the area of a square with `side` px. None if it has no such copy."""
        scale = side / math.sqrt(size[0] * size[1]) if all(size) else 1
        if self.scales:
            wanted = f"{math.ceil(size[0] * scale)}," if scale < 1 else "max" if self.version > 2 else "full"
        elif fitting := next((own for own in self.sizes if own[0] * own[1] >= side**2), None):
            wanted = f"{fitting[0]},{fitting[1] if self.version > 2 else ''}"
        else:
            return None
        return f"{self.address}/full/{wanted}/0/{'default' if self.version > 1 else 'native'}.jpg"


def shrunk_address(address: str, side: int) -> str:
    """For an image of unknown size. Only the address of a whole image on a IIIF server changes."""
    longer = round(side * _LONGER_SIDE)
    return _WHOLE_IMAGE.sub(f"/full/!{longer},{longer}", address)
