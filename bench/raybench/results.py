"""What a run found, and the comparisons drawn from it."""

from __future__ import annotations

import statistics
from dataclasses import asdict, dataclass, field

from .cases.model import Json
from .renderers.raywright import Raywright
from .renderers.renderer import Job


@dataclass
class Attempt:
    """One renderer on one case at one setting, run once or more."""

    setting: str
    runs: list[Json] = field(default_factory=list)
    error: str | None = None
    available: bool = True

    def median(self) -> Json:
        """The middle run by time; of two, the faster."""
        return sorted(self.runs, key=_seconds)[(len(self.runs) - 1) // 2]


@dataclass(frozen=True)
class Rung:
    """Whole runs of one renderer at one number of samples."""

    spp: int
    setting: str
    errors: list[float]
    """One for each seed."""
    wall_s: float

    def error(self) -> float:
        return statistics.fmean(self.errors)


def _seconds(run: Json) -> float:
    return float(run["edits_s"] if "edits_s" in run else run["render_s"])


def _merit(run: Json) -> tuple[float, float]:
    return run.get("efficiency_ref") or run.get("efficiency") or 0, -_seconds(run)


@dataclass
class CaseResult:
    name: str
    attempts: dict[str, list[Attempt]]
    """By renderer."""
    reference: Json | None = None
    reference_error: str | None = None
    rungs: dict[str, list[Rung]] = field(default_factory=dict)
    """By renderer."""
    rung_errors: dict[str, str] = field(default_factory=dict)

    def best(self, renderer: str) -> Json | None:
        """The median run of the renderer's best setting, if any setting worked."""
        runs = [
            {"setting": a.setting, **a.median()} for a in self.attempts[renderer] if not a.error
        ]
        return max(runs, key=_merit, default=None)

    def failed(self, renderer: str) -> bool:
        return self.best(renderer) is None and any(a.available for a in self.attempts[renderer])

    def ratio(self) -> tuple[float, str] | None:
        """Raywright's efficiency over the better peer's, and which peer that is."""
        scores = {name: (self.best(name) or {}).get("efficiency_ref") for name in self.attempts}
        ours = scores.pop(Raywright.name, None)
        return min(((ours / s, peer) for peer, s in scores.items() if ours and s), default=None)

    def wall_ratio(self, spp: int) -> tuple[float, str] | None:
        """The same for whole runs of so many samples, by their full error."""
        costs = {
            name: rung.error() * rung.wall_s
            for name, rungs in self.rungs.items()
            for rung in rungs
            if rung.spp == spp
        }
        ours = costs.pop(Raywright.name, None)
        return min(((cost / ours, peer) for peer, cost in costs.items() if ours), default=None)


@dataclass
class Results:
    job: Job
    renderers: list[str]
    cases: list[CaseResult]
    skipped: dict[str, str]

    def ratios(self) -> list[float]:
        return [ratio[0] for case in self.cases if (ratio := case.ratio())]

    def geometric_mean(self) -> float | None:
        return statistics.geometric_mean(ratios) if (ratios := self.ratios()) else None

    def complete(self) -> bool:
        """Whether every case has its reference, and a result from each available renderer."""
        return not any(
            case.reference_error or case.rung_errors or any(map(case.failed, self.renderers))
            for case in self.cases
        )

    def to_json(self) -> Json:
        report = asdict(self)
        for entry, case in zip(report["cases"], self.cases, strict=True):
            entry["best"] = {name: case.best(name) for name in self.renderers}
            entry["ratio"], entry["better_peer"] = case.ratio() or (None, None)
        return {**report, "geometric_mean": self.geometric_mean()}
