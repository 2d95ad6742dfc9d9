"""Picks the cases of a run, and says why any was skipped."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from . import catalog
from .case import SPEC, Case


@dataclass
class Selection:
    cases: list[Case] = field(default_factory=list)
    skipped: dict[str, str] = field(default_factory=dict)


def generated(names: Sequence[str], inputs: catalog.Inputs, out: Path) -> Selection:
    if unknown := [name for name in names if name not in catalog.RECIPES]:
        raise ValueError(f"no such case: {', '.join(unknown)}")
    skipped = {name: reason for name in names if (reason := catalog.lack(name, inputs))}
    made = [catalog.STAND_INS.get(name) if name in skipped else name for name in names]
    cases = [catalog.generate(name, inputs, out) for name in dict.fromkeys(made) if name]
    return Selection(cases, skipped)


def ready_made(names: Sequence[str] | None, folder: Path) -> Selection:
    """Without names: every case in the folder but the checks, the catalogue's first."""
    found = sorted(spec.parent.name for spec in folder.glob(f"*/{SPEC}"))
    if names is None:
        names = [name for name in (*catalog.TIMED, *found) if name not in catalog.CHECKS]
    cases = [Case.open(folder / name) for name in dict.fromkeys(names) if name in found]
    return Selection(cases, {name: f"not in {folder}" for name in names if name not in found})
