"""Lines packed into compact files, so that a corpus can travel to a GPU without its scans."""

import io
import json
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
from PIL import Image

from ..arrays import Pixels
from ..imaging.lineformat import LineFormat
from ..runtime.errors import InputError
from ..runtime.files import atomic_file
from ..runtime.hardware import core_count
from .samples import SAMPLE_HEIGHT, Sample
from .sources import Source

SUFFIX = ".shard"
FORMAT = 1
_INDEX = "index.json"
_SHEET_WIDTH = 4096
_SHEET_COLUMNS = 64 * _SHEET_WIDTH  # of lines, which run on from row to row
_SHARD_COLUMNS = 16 * _SHEET_COLUMNS  # about 7,000 lines and 16 MB
_MOST_INDEX_BYTES = 2**26
_QUALITY = 42  # drops the grain of the paper, and little else


def write_shards(samples: Sequence[Sample], scaling: str, stem: Path) -> list[Path]:
    """Each is a zip archive of AVIF sheets and an index. `scaling` is that of the lines' `LineFormat`."""
    files = []
    for number, lines in enumerate(_runs(samples, _SHARD_COLUMNS), 1):
        sheets = list(_runs(lines, _SHEET_COLUMNS))
        rows = [[(s.manuscript, s.page, s.text, s.ink.shape[1]) for s in sheet] for sheet in sheets]
        index = {"format": FORMAT, "scaling": scaling, "sheets": rows}
        files.append(stem.with_name(f"{stem.name}-{number:03}{SUFFIX}"))
        with (
            atomic_file(files[-1]) as stream,
            zipfile.ZipFile(stream, "w") as archive,
            ThreadPoolExecutor(core_count()) as pool,
        ):
            archive.writestr(_INDEX, json.dumps(index, ensure_ascii=False), zipfile.ZIP_DEFLATED)
            for k, image in enumerate(pool.map(_encoded, sheets)):
                archive.writestr(f"{k}.avif", image)
    return files


def shards_in(source: Source) -> list[Path]:
    if source.group or not source.path.exists():
        return []
    return [source.path] if source.path.suffix == SUFFIX else sorted(source.path.glob(f"[!.]*{SUFFIX}"))


def read_shard(file: Path, form: LineFormat) -> list[Sample]:
    try:
        with zipfile.ZipFile(file) as archive:
            if archive.getinfo(_INDEX).file_size > _MOST_INDEX_BYTES:
                raise ValueError("its index is too large")
            index = json.loads(archive.read(_INDEX))
            if index["format"] != FORMAT:
                raise InputError(f"{file}: has shard format {index['format']}; this release reads format {FORMAT}")
            if form != LineFormat(SAMPLE_HEIGHT, scaling=index["scaling"]):
                raise InputError(f"{file}: this model needs its lines cut another way; give it the scans")
            images = [archive.read(f"{k}.avif") for k in range(len(index["sheets"]))]
        with ThreadPoolExecutor(core_count()) as pool:
            return [sample for sheet in pool.map(_decoded, images, index["sheets"]) for sample in sheet]
    except (zipfile.BadZipFile, zlib.error, EOFError, KeyError, TypeError, ValueError, OSError) as error:
        raise InputError(f"{file}: damaged shard, pack or copy it again: {error}") from None


def _runs(samples: Sequence[Sample], columns: int) -> Iterator[Sequence[Sample]]:
    start = filled = 0
    for end, sample in enumerate(samples, 1):
        filled += sample.ink.shape[1]
        if filled >= columns or end == len(samples):
            yield samples[start:end]
            start, filled = end, 0


def _encoded(samples: Sequence[Sample]) -> bytes:
    strip = np.hstack([sample.ink for sample in samples])
    strip = np.pad(strip, ((0, 0), (0, -strip.shape[1] % _SHEET_WIDTH)))
    sheet, stream = Image.fromarray(np.vstack(np.hsplit(strip, strip.shape[1] // _SHEET_WIDTH))), io.BytesIO()
    sheet.save(stream, "AVIF", quality=_QUALITY, speed=9, subsampling="4:0:0", max_threads=1)
    return stream.getvalue()


def _decoded(image: bytes, rows: list[tuple[str, str, str, int]]) -> list[Sample]:
    sheet: Pixels = np.asarray(Image.open(io.BytesIO(image), formats=["AVIF"]).getchannel(0))
    strip = np.hstack(np.vsplit(sheet, len(sheet) // SAMPLE_HEIGHT))
    ends = np.cumsum([width for *_, width in rows])
    if ends[-1] > strip.shape[1]:
        raise ValueError("a sheet is smaller than its lines")
    return [Sample(*row[:3], ink) for row, ink in zip(rows, np.hsplit(strip, ends), strict=False)]
