"""CSV that a spreadsheet opens as it is meant."""

import csv
import io
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import BinaryIO

_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


@contextmanager
def csv_rows(stream: BinaryIO, fields: Sequence[str]) -> Iterator[Callable[[Mapping[str, object]], object]]:
    """Yields the function that writes a row. Without the byte order mark, Excel would not take the file for UTF-8."""
    text = io.TextIOWrapper(stream, "utf-8-sig", "replace", newline="")
    try:
        (writer := csv.DictWriter(text, fields)).writeheader()
        yield lambda row: writer.writerow({name: _as_text(value) for name, value in row.items()})
    finally:
        text.detach()


def _as_text(value: object) -> object:
    return f"'{value}" if isinstance(value, str) and value.startswith(_FORMULA_STARTS) else value
