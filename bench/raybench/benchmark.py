"""Runs every renderer on one case and scores the pictures."""

from __future__ import annotations

import shutil
import sys
from collections.abc import Sequence
from pathlib import Path

from . import exr, measure, wall
from .cases.case import Case
from .cases.model import Array, Json
from .references import References
from .renderers.renderer import SEEDS, Job, Renderer, RenderError, UnavailableError, picture
from .results import Attempt, CaseResult

FAILURES = (RenderError, OSError, ValueError)
"""A process that fails or cannot start, or output that cannot be measured."""


def _run_once(
    renderer: Renderer, setting: str, case: Case, job: Job, reference: Array | None, out: Path
) -> Json:
    shutil.rmtree(out, ignore_errors=True)  # An earlier run's files must never be scored.
    out.mkdir(parents=True)
    report = renderer.run(case, job, setting, out)
    if job.edit:
        return report
    a, b = (exr.read(picture(out, seed)) for seed in SEEDS)
    return report | measure.score(a, b, reference, report["spp"], report["render_s"])


def run_case(
    case: Case,
    job: Job,
    renderers: Sequence[Renderer],
    references: References,
    repeat: int,
    out: Path,
) -> CaseResult:
    attempts = {r.name: [Attempt(setting) for setting in r.settings(case, job)] for r in renderers}
    result, pixels = CaseResult(case.name, attempts), None
    if not job.edit:
        try:
            reference = references.get(case, job)
            pixels = reference.pixels
            result.reference = {"path": str(reference.path), "own_spp": reference.own_spp}
        except FAILURES as error:
            result.reference_error = str(error)

    # The renderers take turns, so that a drift in the machine's speed meets them all.
    turns = [(renderer, attempt) for renderer in renderers for attempt in attempts[renderer.name]]
    for renderer, attempt in turns * repeat:
        if attempt.error:
            continue
        print(f"{case.name}: {renderer.name}, {attempt.setting}", file=sys.stderr)
        folder = out / case.name / f"{renderer.name}-{attempt.setting}"
        try:
            attempt.runs.append(_run_once(renderer, attempt.setting, case, job, pixels, folder))
        except FAILURES as error:
            attempt.error, attempt.available = str(error), not isinstance(error, UnavailableError)
    return result


def add_rungs(
    result: CaseResult, case: Case, job: Job, renderers: Sequence[Renderer], out: Path
) -> None:
    for renderer in renderers:
        if worked := [own for own in result.attempts[renderer.name] if not own.error]:
            folder = out / case.name / f"{renderer.name}-wall"
            try:
                result.rungs[renderer.name] = wall.climb(renderer, worked, case, job, folder)
            except FAILURES as error:
                result.rung_errors[renderer.name] = str(error)
