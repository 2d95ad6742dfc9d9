"""Which cases there are and what each is made from."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from . import gltf_read, hdr, scenes
from .case import Case, digest
from .model import Scene

HERE = Path(__file__).parent
TIMED = ("cornell", "hero", "interior", "instances", "lights")
CHECKS = ("cornell_diffuse", "furnace_diffuse")
STAND_INS = {"instances": "instances_sky"}
"""What runs when a case's assets are missing. Its own name keeps the references apart."""
ASSETS = {
    "hero": "scenes/ToyCar/ToyCar.gltf",
    "hero_env": "env/noon_grass_1k.hdr",
    "interior": "scenes/DreamApartment/dream-apartment.glb",
    "interior_env": "env/blocky_photo_studio_1k.hdr",
    "instances_env": "env/blocky_photo_studio_1k.hdr",
}
"""Where each input lies in an asset folder."""


def default_files(assets: Path | None) -> dict[str, Path]:
    found = {key: assets / path for key, path in ASSETS.items()} if assets else {}
    return {**found, "interior_setup": HERE / "apartment.json"}


@dataclass(frozen=True)
class Inputs:
    files: dict[str, Path]
    seed: int = 1
    hero_drop: list[str] = field(default_factory=lambda: ["Fabric"])

    def env(self, key: str, max_width: int) -> bytes:
        return hdr.shrink(self.files[key].read_bytes(), max_width)


@dataclass(frozen=True)
class Recipe:
    bounces: int
    scene: Callable[[Inputs], Scene]
    env: Callable[[Inputs], bytes] | None = None
    needs: tuple[str, ...] = ()


RECIPES = {
    "cornell": Recipe(8, lambda _: scenes.cornell()),
    "hero": Recipe(
        8,
        lambda i: scenes.hero(i.files["hero"], i.hero_drop),
        lambda i: i.env("hero_env", 1024),
        ("hero", "hero_env"),
    ),
    "interior": Recipe(
        8,
        lambda i: scenes.interior(i.files["interior"], i.files["interior_setup"]),
        lambda i: i.env("interior_env", 256),
        ("interior", "interior_setup", "interior_env"),
    ),
    "instances": Recipe(
        4,
        lambda i: scenes.instances(i.seed),
        lambda i: i.env("instances_env", 512),
        ("instances_env",),
    ),
    "instances_sky": Recipe(
        4, lambda i: scenes.instances(i.seed), lambda _: hdr.encode(scenes.sky())
    ),
    "lights": Recipe(4, lambda i: scenes.lights(i.seed)),
    "cornell_diffuse": Recipe(8, lambda _: scenes.cornell_diffuse()),
    "furnace_diffuse": Recipe(
        64, lambda _: scenes.furnace(), lambda _: hdr.encode(np.ones((32, 64, 3)))
    ),
}


def lack(name: str, inputs: Inputs) -> str | None:
    """Why the case cannot be made from these inputs, if it cannot."""
    for key in RECIPES[name].needs:
        if key not in inputs.files:
            return "needs --assets"
        if not inputs.files[key].is_file():
            return f"{inputs.files[key]} is missing"
    return None


def generate(name: str, inputs: Inputs, out: Path) -> Case:
    """Writes the case, unless `out` holds it from the same inputs and the same generator."""
    recipe, folder = RECIPES[name], out / name
    read = [file for key in recipe.needs for file in gltf_read.files(inputs.files[key])]
    wanted = digest([*sorted(HERE.glob("*.py")), *read], inputs.seed, inputs.hero_drop)
    stamp = folder / "inputs.sha256"
    if stamp.is_file() and stamp.read_text() == wanted:
        return Case.open(folder)
    stamp.unlink(missing_ok=True)  # An interrupted write must not pass for the old case.
    env = recipe.env(inputs) if recipe.env else None
    case = Case.write(folder, recipe.scene(inputs), env, recipe.bounces)
    stamp.write_text(wanted)
    return case
