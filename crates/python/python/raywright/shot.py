"""From a file to a picture that one would publish."""

from __future__ import annotations

import os
from typing import Unpack

from . import _native
from .device import Device
from .engine import Engine
from .options import DEFAULT_SIZE, Options, StagedOptions, Staging, split
from .picture import Picture
from .progressive import Progress
from .scene import PathLike, Scene, load


def prepare(source: PathLike | Scene, options: StagedOptions) -> tuple[Scene, Options]:
    """Loads and stages a file, and gives the options for its engine. A scene stays as it is."""
    staging, rest = split(options, Staging)
    if isinstance(source, Scene):
        if staging:
            raise TypeError(f"{', '.join(staging)}: only a file is staged; call scene.stage first")
        return source, rest
    scene = load(source)
    width, height = options.get("size", DEFAULT_SIZE)
    name = os.fspath(source)
    is_demo = name.startswith("demo:")
    if (is_demo or name.lower().endswith(".toml")) and not staging.get("stage"):
        # It is a whole shot, and not a bare model.
        staging["stage"] = "none"
        if not scene.has_light():
            scene.set_environment("studio")
    # Lights in files are in real units, while demos and stages are lit for the screen.
    is_metered = scene.lights_itself() and not is_demo
    rig = scene.stage(max(width, 1) / max(height, 1), **staging)
    usual: Options = {"camera": rig.camera, "exposure": "auto" if is_metered else 0}
    return scene, usual | rest


def render(
    source: PathLike | Scene,
    output: PathLike | None = None,
    *,
    device: str | Device = "auto",
    progress: Progress | None = None,
    **options: Unpack[StagedOptions],
) -> Picture:
    """Renders a file or a scene once, with the best denoiser there is, and saves it to `output`.

    A file is framed and staged, or if it has lights of its own, metered. A `Scene` is rendered as
    it is. For more than one picture, keep an `Engine`.
    """
    if output is not None:
        _native.check_output(output)
    scene, rest = prepare(source, options)
    rest.setdefault("denoiser", "best")
    picture = Engine(scene, device).render(progress=progress, **rest)
    if output is not None:
        picture.save(output)
    return picture
