"""The files that let an interrupted training resume."""

import hashlib
import shutil
from pathlib import Path

from torch import nn

RESUME_FOLDER = ".resume"


def checkpoint_file(output: Path, network: nn.Module, job: object) -> Path:
    """Named after the starting weights and the job, so that a changed job never resumes an old one."""
    digest = hashlib.sha256(repr(job).encode())
    for weight in network.state_dict().values():
        digest.update(weight.cpu().numpy().tobytes())
    return output / RESUME_FOLDER / f"{digest.hexdigest()[:16]}.pt"


def forget_checkpoints(output: Path) -> None:
    shutil.rmtree(output / RESUME_FOLDER, ignore_errors=True)
