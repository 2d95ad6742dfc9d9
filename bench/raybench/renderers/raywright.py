"""Raywright, driven through its command line."""

from __future__ import annotations

import json
import subprocess
from collections.abc import Sequence
from functools import cache
from pathlib import Path

from ..cases import gltf_read
from ..cases.case import Case
from ..cases.model import Json
from .edits import REPEATS
from .renderer import SEEDS, Job, RenderError, execute, picture

PROJECT = Path(__file__).resolve().parents[3]


@cache
def _build(package: str) -> Path:
    """Asks cargo where the binary is, since its target folder can be configured."""
    command = ["cargo", "build", "--release", "-p", package]
    command.append("--message-format=json-render-diagnostics")
    build = subprocess.run(command, cwd=PROJECT, stdout=subprocess.PIPE, text=True)
    messages = [json.loads(line) for line in build.stdout.splitlines() if line.startswith("{")]
    built = [Path(message["executable"]) for message in messages if message.get("executable")]
    if build.returncode or not built:
        raise RenderError(f"`cargo build --release -p {package}` failed")
    return built[-1]


class Raywright:
    name = "raywright"

    def __init__(self, binary: Path | None) -> None:
        """Without a binary, one is built when it is first needed."""
        self.binary = binary.absolute() if binary else None

    def settings(self, case: Case, job: Job) -> Sequence[str]:
        return ["default"]

    def run(self, case: Case, job: Job, setting: str, out: Path) -> Json:
        if job.edit:
            return self.time_edits(case, job, out)
        first, second = (self.render(case, job, seed, picture(out, seed)) for seed in SEEDS)
        return {**second, "first_run": first}

    def shoot(self, case: Case, job: Job, setting: str, seed: int, out: Path) -> None:
        self.render(case, job, seed, out)

    def time_edits(self, case: Case, job: Job, out: Path) -> Json:
        """Runs `raywright-bench`, which is expected beside a given binary."""
        name = "raywright-bench"
        binary = self.binary.with_name(name) if self.binary else _build(name)
        node, material = gltf_read.read(case.glb).edit_targets()
        flags = {
            "--device": job.device,
            "--size": job.width,
            "--bounces": case.bounces,
            "--repeats": REPEATS,
            "--node": node.name,
            "--material": material.name,
            **({"--env": case.env} if case.env else {}),
        }
        arguments = [part for flag in flags.items() for part in flag]
        execute([binary, "case", case.glb, "--json", *arguments], log := out / "edits.log")
        report: Json = json.loads(log.read_text().splitlines()[-1])
        return report

    def render(self, case: Case, job: Job, seed: int, out: Path) -> Json:
        """Renders one picture and returns its statistics."""
        binary = self.binary or _build("raywright-cli")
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
