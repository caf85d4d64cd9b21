"""`marginalia run --learn`: reads a book, adapts the model to it, and reads it again."""

import copy
from collections.abc import Callable
from pathlib import Path

from ocrd_htrcore.groundtruth.sources import Source
from ocrd_htrcore.networks.store import DESCRIPTION
from ocrd_htrcore.runtime.console import say
from ocrd_htrcore.runtime.digests import content_of, digest_of
from ocrd_htrcore.runtime.files import read_text, write_atomically
from ocrd_htrcore.workspace.corrections import CORRECTIONS_GROUP, RESULT_GROUP
from ocrd_htrmix.adapting.command import Adaptation
from ocrd_htrmix.catalog.finding import find

from ..book.adapted import ADAPTED_MODEL, adapted_like, base_for
from ..book.book import Book
from ..book.record import RECORD
from ..chain import Chain
from ..layout.content import Page
from .output import claimed

_LESSON = ".learnt-from"  # in the model's folder: a digest of the base, the pages and their checked lines


def read_and_learn(read: Callable[[Chain], int], chain: Chain, output: Path) -> int:
    """`read` brings the result up to date and returns the number of failed pages. Nothing is learnt twice."""
    model, base = output / ADAPTED_MODEL, base_for(chain.recognizer.model, output)
    failed = read(_adapted(chain, model) if (model / DESCRIPTION).exists() else chain)
    with claimed(output, RECORD):
        book = Book.open(output, RESULT_GROUP, may_be_empty=True)
        pages, _ = book.map(_lesson_of)
        if not any(has_lines for _, has_lines, _ in pages):
            say("The book has no lines to learn from")
            return failed
        lesson = digest_of([base and content_of(find(base).files), [(page, texts) for page, _, texts in pages]])
        if (model / DESCRIPTION).exists() and (model / _LESSON).exists() and read_text(model / _LESSON) == lesson:
            return failed
        group = CORRECTIONS_GROUP if CORRECTIONS_GROUP in book.mets.file_groups else RESULT_GROUP
        say(Adaptation(base, device=chain.recognizer.device).run([Source(book.file, group)], model))
        write_atomically(model / _LESSON, lesson.encode())
    return read(_adapted(chain, model))


def _lesson_of(page: Page) -> tuple[str, bool, list[str]]:
    lines = [line for region in page.regions for line in region.lines]
    return page.id, bool(lines), [line.text for line in lines if line.is_checked]


def _adapted(chain: Chain, model: Path) -> Chain:
    adapted = copy.copy(chain)
    adapted.recognizer = adapted_like(chain.recognizer, model)
    return adapted
