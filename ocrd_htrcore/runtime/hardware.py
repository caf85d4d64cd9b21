"""How many cores and how much memory this process may use."""

import math
import os
from collections.abc import Iterator
from pathlib import Path

_CGROUPS, _OWN_CGROUPS = Path("/sys/fs/cgroup"), Path("/proc/self/cgroup")


def core_count() -> int:
    """The least that the affinity, a container, Slurm and `OMP_NUM_THREADS` allow."""
    limits = [len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1]
    for folder in _cgroup_folders("cpu"):
        quota = _numbers_in(folder / "cpu.max", folder / "cpu.cfs_quota_us", folder / "cpu.cfs_period_us")
        if len(quota) == 2:
            limits.append(math.ceil(quota[0] / quota[1]))
    return max(1, min(limits + _variable("OMP_NUM_THREADS") + _variable("SLURM_CPUS_PER_TASK")))


def memory_size() -> int:
    """In bytes: the least that the machine, a container and Slurm allow."""
    limits = [os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")]
    for folder in _cgroup_folders("memory"):
        limits += _numbers_in(folder / "memory.max", folder / "memory.limit_in_bytes")
    megabytes = _variable("SLURM_MEM_PER_NODE") + [
        each * cores for each in _variable("SLURM_MEM_PER_CPU") for cores in _variable("SLURM_CPUS_ON_NODE")
    ]
    return min(limits + [size * 2**20 for size in megabytes])


def _cgroup_folders(controller: str) -> Iterator[Path]:
    """Of this process's control group and all above it, in version 1 or 2. Each of them may set a limit."""
    for entry in _OWN_CGROUPS.read_text().splitlines() if _OWN_CGROUPS.exists() else []:
        _, controllers, group = entry.split(":", 2)
        if not controllers or controller in controllers.split(","):
            own = Path(group.lstrip("/"))
            yield from (_CGROUPS / controllers / folder for folder in (own, *own.parents))


def _numbers_in(*files: Path) -> list[int]:
    """Where there is no limit, a file says "max" or -1, and gives no number."""
    texts = (file.read_text() for file in files if os.access(file, os.R_OK))
    return [int(word) for text in texts for word in text.split() if word.isdigit()]


def _variable(name: str) -> list[int]:
    value = os.environ.get(name, "")
    return [int(value)] if value.isdigit() and int(value) else []
