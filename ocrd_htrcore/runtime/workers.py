"""Spreads pages over forked processes. Our networks are too small to gain much from several threads."""

import gc
import multiprocessing
import os
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

import cv2
from threadpoolctl import threadpool_limits

from .errors import InputError
from .hardware import core_count, memory_size

Item = TypeVar("Item")
Result = TypeVar("Result")

_WORKER_BYTES = 1.5e9
_WORKERS_ON_A_GPU = 4  # each holds a CUDA context

_tasks: Sequence[Callable[[], Any]]  # a worker's; inherited through fork, so they need not be picklable


def worker_count(device: str) -> int:
    """One for each core, as far as the memory goes."""
    count = max(1, min(core_count(), int(memory_size() / _WORKER_BYTES)))
    return min(count, _WORKERS_ON_A_GPU) if device != "cpu" and Path("/dev/nvidiactl").exists() else count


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
    # A child hangs on any thread pool that it inherits.
    cv2.setNumThreads(1)
    threads = 1 if torch else max(1, core_count() // workers)
    pool = ProcessPoolExecutor(workers, multiprocessing.get_context("fork"), _start, (tasks, threads))
    try:
        yield [partial(_wait, pool.submit(_run, number)) for number in range(len(tasks))]
    finally:
        pool.shutdown(cancel_futures=True)


def _start(tasks: Sequence[Callable[[], Any]], threads: int) -> None:
    global _tasks
    _tasks = tasks
    os.environ["OMP_NUM_THREADS"] = str(threads)
    threadpool_limits(1, "blas")
    gc.set_threshold(20_000)  # a page makes many small objects, and few cycles
    if torch := sys.modules.get("torch"):
        torch.set_num_threads(threads)
    threading.Thread(target=_die_with_parent, daemon=True).start()


def _die_with_parent() -> None:
    """A killed run must leave no workers behind to write beside the next one."""
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _run(number: int) -> Any:
    return _tasks[number]()


def _wait(future: "Future[Result]") -> Result:
    try:
        return future.result()
    except BrokenProcessPool:
        raise InputError(
            "a worker was killed, perhaps for lack of memory; run again to go on, with a lower OMP_NUM_THREADS"
        ) from None
