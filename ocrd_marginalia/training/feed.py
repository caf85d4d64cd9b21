"""Makes batches of lessons ahead of a GPU, which would else wait for the synthesiser nine tenths of the time."""

import mmap
import multiprocessing
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ProcessPoolExecutor
from contextlib import contextmanager

import cv2
import numpy as np
from threadpoolctl import threadpool_limits

from .lessons import Lesson

Batches = Callable[[int], Lesson]
"""The batch with a given running number."""

_job: tuple[Batches, Lesson]  # a worker's; inherited through fork


@contextmanager
def fed(make: Batches, workers: int) -> Iterator[Batches]:
    """Yields `make`, but run ahead by processes. Ask in order; a batch lasts until the next is asked for."""
    if workers < 1:
        yield make
        return
    cv2.setNumThreads(1)  # a child hangs on any thread pool that it inherits
    slots = 2 * workers
    # Pipes are too slow for whole pages, so the workers write to memory that they share with us.
    ring = Lesson(*(_shared(slots, part) for part in make(0)))
    pool = ProcessPoolExecutor(workers, multiprocessing.get_context("fork"), _start, (make, ring))
    begun: dict[int, Future[None]] = {}

    def batch(number: int) -> Lesson:
        for ahead in range(number, number + slots):
            if ahead not in begun:
                begun[ahead] = pool.submit(_fill, ahead)
        begun.pop(number).result()
        return Lesson(*(part[number % slots] for part in ring))

    try:
        pool.submit(int).result()  # forks now, before the training loop has threads
        yield batch
    finally:
        pool.shutdown(cancel_futures=True)


def _shared(slots: int, like: np.ndarray) -> np.ndarray:
    return np.frombuffer(mmap.mmap(-1, slots * like.nbytes), like.dtype).reshape(slots, *like.shape)


def _start(make: Batches, ring: Lesson) -> None:
    global _job
    _job = make, ring
    threadpool_limits(1, "blas")


def _fill(number: int) -> None:
    make, ring = _job
    for slots, part in zip(ring, make(number), strict=True):
        slots[number % len(slots)] = part
