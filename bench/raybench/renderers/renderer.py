"""What the benchmark asks of a renderer."""

from __future__ import annotations

import subprocess
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from ..cases.case import Case
from ..cases.model import Json

SEEDS = (0, 1)


class RenderError(Exception):
    """A renderer gave no result."""


class UnavailableError(RenderError):
    """A renderer was never started: it is not installed, or cannot do the job."""


@dataclass(frozen=True)
class Job:
    device: str
    width: int
    height: int
    spp: int
    edit: bool = False
    """Time edits of the live scene instead of sampling."""

    @property
    def size(self) -> str:
        return f"{self.width}x{self.height}"


class Renderer(Protocol):
    name: str

    def settings(self, case: Case, job: Job) -> Sequence[str]:
        """The settings worth trying. The benchmark keeps the best."""

    def run(self, case: Case, job: Job, setting: str, out: Path) -> Json:
        """Writes `picture(out, seed)` for each seed, and reports at least `spp` and `render_s`."""

    def shoot(self, case: Case, job: Job, setting: str, seed: int, out: Path) -> None:
        """Runs a process that writes one picture to `out`, and does nothing else."""


def picture(out: Path, seed: int) -> Path:
    return out / f"seed{seed}.exr"


def execute(command: Sequence[object], log: Path, env: Mapping[str, str] | None = None) -> None:
    """Runs a process with its output in `log`. A failure is told by the last line of that."""
    with log.open("wb") as file:
        arguments = [str(argument) for argument in command]
        status = subprocess.run(arguments, stdout=file, stderr=file, env=env).returncode
    if status:
        last = log.read_text(errors="replace").strip().splitlines() or ["no output"]
        raise RenderError(f"{last[-1].strip()} (status {status}, log in {log})")
