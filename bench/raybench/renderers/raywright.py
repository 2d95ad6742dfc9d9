"""Raywright, driven through its command line."""

from __future__ import annotations

import json
import subprocess
from collections.abc import Sequence
from functools import cache
from pathlib import Path

from ..cases.case import Case
from ..cases.model import Json
from .renderer import SEEDS, Job, RenderError, UnavailableError, execute, picture

PROJECT = Path(__file__).resolve().parents[3]


@cache
def _build() -> Path | None:
    """Asks cargo where the binary is, since its target folder can be configured."""
    command = ["cargo", "build", "--release", "--message-format=json-render-diagnostics"]
    build = subprocess.run(command, cwd=PROJECT, stdout=subprocess.PIPE, text=True)
    messages = [json.loads(line) for line in build.stdout.splitlines() if line.startswith("{")]
    built = [Path(message["executable"]) for message in messages if message.get("executable")]
    return next((path for path in built if path.stem == "raywright" and not build.returncode), None)


class Raywright:
    name = "raywright"

    def __init__(self, binary: Path | None) -> None:
        """Without a binary, one is built when it is first needed."""
        self.binary = binary.absolute() if binary else None

    def settings(self, case: Case, job: Job) -> Sequence[str]:
        return ["default"]

    def run(self, case: Case, job: Job, setting: str, out: Path) -> Json:
        if job.edit:
            raise UnavailableError("not measured")
        first, second = (self.render(case, job, seed, picture(out, seed)) for seed in SEEDS)
        return {**second, "first_run": first}

    def render(self, case: Case, job: Job, seed: int, out: Path) -> Json:
        """Renders one picture and returns its statistics."""
        binary = self.binary or _build()
        if binary is None:
            raise RenderError("`cargo build --release` made no raywright binary")
        stats_file = out.with_suffix(".json")
        flags = {
            "-o": out,
            "--size": job.size,
            "--spp": job.spp,
            "--bounces": case.bounces,
            "--seed": seed,
            "--env": case.env or "none",
            "--filter": "box",
            "--denoise": "none",
            "--device": job.device,
            "--stats": stats_file,
        }
        arguments = [part for flag in flags.items() for part in flag]
        execute([binary, "render", case.glb, *arguments], out.with_suffix(".log"))
        stats: Json = json.loads(stats_file.read_text())
        if (stats["backend"], stats["spp"]) != (job.device, job.spp):
            raise RenderError(f"it took {stats['spp']} samples on the {stats['backend']}")
        return stats
