"""The peers' settings, and the start of a worker for each."""

from __future__ import annotations

import importlib.util
import json
import os
import sys
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path

from ..cases import gltf_read
from ..cases.case import Case
from ..cases.model import Json
from .renderer import Job, UnavailableError, execute

FEW_LAMPS = 100
"""Up to this many emissive objects, Cycles' light tree may cost more than it saves."""
IMPORT_ROOT = Path(__file__).resolve().parents[2]


def _cycles_settings(case: Case, job: Job) -> Sequence[str]:
    lamps = sum(node.mesh.material.emits for node in gltf_read.read(case.glb).nodes)
    return ["light_tree", "no_light_tree"] if lamps <= FEW_LAMPS else ["light_tree"]


def _mitsuba_settings(case: Case, job: Job) -> Sequence[str]:
    return ["scalar_rgb", "llvm_ad_rgb"] if job.device == "cpu" else ["cuda_ad_rgb"]


@dataclass
class PeerProcess:
    name: str
    module: str
    settings: Callable[[Case, Job], Sequence[str]]

    def run(self, case: Case, job: Job, setting: str, out: Path) -> Json:
        self._work(case, job, setting, report := out / "report.json")
        return dict(json.loads(report.read_text()))

    def shoot(self, case: Case, job: Job, setting: str, seed: int, out: Path) -> None:
        self._work(case, job, setting, out, seed)

    def _work(self, case: Case, job: Job, setting: str, out: Path, *seed: int) -> None:
        if importlib.util.find_spec(self.module) is None:
            raise UnavailableError("not installed")
        order = [self.name, setting, case.folder, json.dumps(asdict(job)), out, *seed]
        path = os.pathsep.join(filter(None, [str(IMPORT_ROOT), os.environ.get("PYTHONPATH")]))
        command = [sys.executable, "-m", f"{__package__}.worker", *order]
        execute(command, out.with_suffix(".log"), {**os.environ, "PYTHONPATH": path})


PEERS = (
    PeerProcess("cycles", "bpy", _cycles_settings),
    PeerProcess("mitsuba", "mitsuba", _mitsuba_settings),
)
