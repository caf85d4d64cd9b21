"""The editor's one button: adapts the model to the book, and reads the unchecked lines again, while work goes on."""

import os
import re
import subprocess
import sys
import threading
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from ocrd_htrcore.runtime.errors import InputError

from ..book.adapted import ADAPTED_MODEL
from ..web.content import Data
from .advice import estimated_cer
from .summaries import Summaries
from .workspace import EditedBook

_ESCAPES = re.compile(r"\x1b\[[\d;?]*[A-Za-z]")
_BAR = re.compile(r"(?P<stage>[^━╸╺]+?) +[━╸╺ ]+ .*?(?P<done>\d+)/(?P<total>\d+)")
_VERDICT = re.compile(r"CER on (\d+) held-back lines: ([\d.]+)% with .*, ([\d.]+)% with")
_UNAIDED = re.compile(r"^Saved .*: (.*?, (?:unchanged|adapted in) .*)", re.MULTILINE)


class Adapter:
    """Runs one round at a time. `status` says how far it is, or how it ended."""

    def __init__(self, edited: EditedBook, summaries: Summaries, options: Sequence[str] = ()) -> None:
        """`options` are for `htrmix finetune`."""
        self._edited, self._summaries, self._options = edited, summaries, options
        self._lock, self._is_stopped = threading.Lock(), False
        self._process: subprocess.Popen[str] | None = None
        self.status: Data = {}

    def start(self) -> None:
        with self._lock:
            if not self.status.get("isRunning"):
                self._is_stopped, self.status = False, {"isRunning": True, "stage": "preparing"}
                threading.Thread(target=self._round, daemon=True).start()

    def stop(self) -> None:
        """Pages that have been read stay so, and the next round takes up the training where it was."""
        with self._lock:
            self._is_stopped = True
            if self._process:
                self._process.kill()

    def _round(self) -> None:
        try:
            self._adapt()
        except Exception as error:  # whatever it is, the browser must hear that the round is over
            self._note(error="Stopped." if self._is_stopped else str(error))
        finally:
            self._note(isRunning=False)

    def _adapt(self) -> None:
        edited, book, recognizer = self._edited, self._edited.book, self._edited.models.recognizer
        mets, model = book.file.resolve(), book.folder.resolve() / ADAPTED_MODEL
        edited.follow_mets()
        self._summaries.renew(book.pages)
        self._note(before=estimated_cer(self._summaries.by_page))
        group = edited.group if edited.group in edited.book.mets.file_groups else book.group
        said = self._run(
            "finetune", "-m", mets, "-I", group, "-o", model, "--device", recognizer.device, *self._options
        )
        if verdict := _VERDICT.search(said):
            self._note(test={"lines": int(verdict[1]), "before": float(verdict[2]), "after": float(verdict[3])})
        elif unaided := _UNAIDED.search(said):
            self._note(unaided=unaided[1])
        edited.models.use(model)
        self._note(stage="reading", done=0, total=len(book.pages))
        self._run("read", mets, book.group, edited.group, model, edited.models.recognizer.language, recognizer.device)
        self._summaries.renew(edited.book.pages)
        self._note(after=estimated_cer(self._summaries.by_page), isDone=True)

    def _run(self, *arguments: object) -> str:
        """Returns what the task said. It draws its progress as for a terminal, and that is passed on."""
        command = [sys.executable, "-m", f"{__package__}.tasks", *map(str, arguments)]
        environment = os.environ | {"FORCE_COLOR": "1", "TERM": "xterm", "COLUMNS": "200", "PYTHONIOENCODING": "utf-8"}
        pipes: dict[str, Any] = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
        with self._lock:
            if self._is_stopped:
                raise InputError("stopped")
            # Python imports from its working directory, which must therefore not be somebody's workspace.
            home = Path(__file__).parents[2]
            self._process = process = subprocess.Popen(command, cwd=home, env=environment, encoding="utf-8", **pipes)
        said = []
        with process:
            for line in (_ESCAPES.sub("", raw).strip() for raw in process.stdout or ()):
                if bar := _BAR.match(line):
                    self._note(stage=bar["stage"], done=int(bar["done"]), total=int(bar["total"]))
                elif line:
                    said.append(line)
            process.wait()
        if process.returncode:
            raise InputError(said[-1].removeprefix("Error: ") if said else "It was killed, perhaps for lack of memory.")
        return "\n".join(said)

    def _note(self, **news: object) -> None:
        self.status = self.status | news
