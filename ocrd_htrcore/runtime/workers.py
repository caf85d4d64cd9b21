"""Spreads pages over forked processes. Our networks are too small to gain much from several threads."""

import multiprocessing
import os
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import contextmanager
from functools import lru_cache, partial
from typing import Any, TypeVar

import cv2
from threadpoolctl import threadpool_limits

from .devices import CPU, may_have_gpu
from .errors import InputError
from .hardware import core_count, memory_size
from .limits import WORKER_BYTES
from .tuning import limit_threads

Item = TypeVar("Item")
Result = TypeVar("Result")

_WORKERS_ON_A_GPU = 4  # each holds a CUDA context

_work: Callable[[int], Any]  # a worker's; inherited through fork, so it need not be picklable


def worker_count(device: str) -> int:
    """One for each core, as far as the memory goes."""
    count = max(1, min(core_count(), int(memory_size() / WORKER_BYTES)))
    return min(count, _WORKERS_ON_A_GPU) if device != CPU and may_have_gpu() else count


@contextmanager
def spread(
    work: Callable[[Item], Result], items: Sequence[Item], workers: int
) -> Iterator[Sequence[Callable[[], Result]]]:
    """Yields for each item a function that waits for its result, or raises its error."""
    tasks = [partial(work, item) for item in items]
    workers, torch = min(workers, len(tasks)), sys.modules.get("torch")
    if workers < 2 or "tensorflow" in sys.modules or (torch and torch.cuda.is_initialized()):  # neither survives a fork
        yield tasks
        return
    with forked(lambda number: tasks[number](), workers, 1 if torch else max(1, core_count() // workers)) as submit:
        yield [partial(_wait, submit(number)) for number in range(len(tasks))]


@contextmanager
def forked(work: Callable[[int], Result], workers: int, threads: int) -> Iterator[Callable[[int], "Future[Result]"]]:
    """Yields a function that has a worker call `work` with a number. The first call forks them all."""
    cv2.setNumThreads(1)  # a child hangs on any thread pool that it inherits
    pool = ProcessPoolExecutor(workers, multiprocessing.get_context("fork"), _start, (work, threads))
    try:
        yield lambda number: pool.submit(_run, number)
    finally:
        pool.shutdown(cancel_futures=True)


def _start(work: Callable[[int], Any], threads: int) -> None:
    global _work
    _work = work
    limit_threads(threads)
    threadpool_limits(1, "blas")
    threading.Thread(target=_die_with_parent, daemon=True).start()


def _die_with_parent() -> None:
    """A killed run must leave no workers behind to write beside the next one."""
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _run(number: int) -> Any:
    return _work(number)


def _wait(future: "Future[Result]") -> Result:
    try:
        return future.result()
    except BrokenProcessPool:
        raise InputError(
            "a worker was killed, perhaps for lack of memory; run again to go on, with a lower OMP_NUM_THREADS"
        ) from None


def once_per_process(load: Callable[[], Result]) -> Callable[[], Result]:
    """Calls `load` on first use in each process: neither torch's threads nor a CUDA context survive a fork."""
    load_in = lru_cache(1)(lambda process: load())
    return lambda: load_in(os.getpid())
