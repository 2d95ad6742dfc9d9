"""A case on disk: a folder with scene.glb, case.json and maybe env.hdr."""

from __future__ import annotations

import hashlib
import json
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from . import gltf_write
from .model import Scene

SPEC = "case.json"


def digest(files: Iterable[Path], *values: object) -> str:
    """A short hash of the files' contents and of the values."""
    state = hashlib.sha256(repr(values).encode())
    for file in files:
        state.update(file.read_bytes())
    return state.hexdigest()[:16]


@dataclass(frozen=True)
class Case:
    folder: Path
    env: Path | None
    bounces: int

    @property
    def name(self) -> str:
        return self.folder.name

    @property
    def glb(self) -> Path:
        return self.folder / "scene.glb"

    def digest(self) -> str:
        return digest(filter(None, [self.glb, self.env]), self.bounces)

    @staticmethod
    def open(folder: Path) -> Case:
        folder = folder.absolute()
        spec = json.loads((folder / SPEC).read_text())
        if spec["bounces"] < 1:
            raise ValueError(f"{folder / SPEC}: bounces must be at least 1")
        return Case(folder, folder / spec["env"] if spec["env"] else None, spec["bounces"])

    @staticmethod
    def write(folder: Path, scene: Scene, env: bytes | None, bounces: int) -> Case:
        case = Case(folder.absolute(), folder.absolute() / "env.hdr" if env else None, bounces)
        folder.mkdir(parents=True, exist_ok=True)
        gltf_write.write(scene, case.glb)
        if case.env and env:
            case.env.write_bytes(env)
        spec = {"env": case.env and case.env.name, "bounces": bounces}
        (folder / SPEC).write_text(json.dumps(spec) + "\n")
        return case
