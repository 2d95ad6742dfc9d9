"""Error that hides nothing, against time that leaves nothing out.

Each picture has a process of its own, and is compared in full with its renderer's converged one.
"""

from __future__ import annotations

import statistics
import sys
import time
from dataclasses import replace
from pathlib import Path

from . import exr, measure, references
from .cases.case import Case
from .cases.model import Json
from .renderers.renderer import Job, Renderer
from .results import Attempt, Rung

SAMPLES = (16, 64, 1024)
SEEDS = (11, 12, 13)
CONVERGED_SAMPLES = 4096
"""Its own noise adds a quarter to the error at the last rung, for every renderer alike."""


def best_setting(attempts: list[Attempt], spp: int) -> str:
    """The one that is expected to do best at `spp`, start-up included, from how each has run."""

    def cost(run: Json) -> float:
        fixed = run.get("load_s", 0) + run.get("first_render_s", run["render_s"]) - run["render_s"]
        seconds = max(fixed, 0) + run["render_s"] * spp / run["spp"]
        return float(run.get("rel_mse_ref", run["rel_mse"]) * seconds)

    return min(attempts, key=lambda attempt: cost(attempt.median())).setting


def climb(
    renderer: Renderer, attempts: list[Attempt], case: Case, job: Job, out: Path
) -> list[Rung]:
    """`attempts` are those of the renderer's settings that worked."""
    out.mkdir(parents=True, exist_ok=True)

    def shoot(spp: int, seed: int) -> tuple[Path, float]:
        print(f"{case.name}: {renderer.name}, {spp} spp, seed {seed}", file=sys.stderr)
        path, setting = out / f"{spp}spp-seed{seed}.exr", best_setting(attempts, spp)
        path.unlink(missing_ok=True)
        start = time.perf_counter()
        renderer.shoot(case, replace(job, spp=spp), setting, seed, path)
        return path, time.perf_counter() - start

    converged = exr.read(shoot(CONVERGED_SAMPLES, references.SEED)[0])
    rungs = []
    for spp in SAMPLES:
        shots = [shoot(spp, seed) for seed in SEEDS]
        errors = [measure.full_error(exr.read(path), converged) for path, _ in shots]
        wall_s = statistics.median(seconds for _, seconds in shots)
        rungs.append(Rung(spp, best_setting(attempts, spp), errors, wall_s))
    return rungs
