"""Finds or renders the converged picture that a case's error is divided by."""

from __future__ import annotations

import sys
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from . import exr
from .cases.case import Case
from .cases.model import Array
from .renderers.raywright import Raywright
from .renderers.renderer import Job, RenderError

SEED = 1000
"""Not one of the measured seeds, so that the reference's noise is independent of theirs."""


@dataclass(frozen=True)
class Reference:
    pixels: Array
    path: Path
    own_spp: int | None = None
    """The samples a pixel, where Raywright rendered it."""


def _read(path: Path, job: Job) -> Array | None:
    """The picture, if it is there and of the job's size."""
    if not path.is_file():
        return None
    pixels = exr.read(path)
    if not (np.isfinite(pixels).all() and pixels.any()):
        raise ValueError(f"{path} is black, or holds NaN or infinity")
    return pixels if pixels.shape[:2] == (job.height, job.width) else None


@dataclass(frozen=True)
class References:
    given: Path | None
    cache: Path
    raywright: Raywright
    spp: int

    def get(self, case: Case, job: Job) -> Reference:
        if self.given:
            for path in (self.given / f"{case.name}{end}.exr" for end in (f"-{job.size}", "")):
                if (pixels := _read(path, job)) is not None:
                    return Reference(pixels, path)
        path = self.cache / f"{case.name}-{job.size}-{self.spp}spp-{case.digest()}.exr"
        if not path.is_file():
            print(f"{case.name}: reference at {self.spp} spp", file=sys.stderr)
            self.cache.mkdir(parents=True, exist_ok=True)
            # A render that is refused afterwards must not stay in the cache.
            draft = path.with_stem(f"{case.name}-draft")
            self.raywright.render(case, replace(job, spp=self.spp), SEED, draft)
            if _read(draft, job) is None:
                raise RenderError(f"{draft} is no picture of {job.size}")
            draft.replace(path)
        return Reference(exr.read(path), path, self.spp)
