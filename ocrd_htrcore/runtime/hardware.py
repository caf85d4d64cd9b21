"""How many cores and how much memory this process may use."""

import math
import os
from pathlib import Path


def core_count() -> int:
    """The cores that this process may use; `OMP_NUM_THREADS` lowers it."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    if len(quota := _container_limit("cpu.max")) == 2:
        cores = min(cores, math.ceil(quota[0] / quota[1]))
    limit = os.environ.get("OMP_NUM_THREADS", "")
    return max(1, min(cores, int(limit))) if limit.isdigit() else cores


def memory_size() -> int:
    return min([os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE"), *_container_limit("memory.max")])


def _container_limit(name: str) -> list[int]:
    file = Path("/sys/fs/cgroup", name)
    return [int(word) for word in file.read_text().split() if word.isdigit()] if file.exists() else []
