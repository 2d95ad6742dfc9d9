"""The keyword arguments that several calls share."""

from __future__ import annotations

from collections.abc import Callable, Collection, Mapping, Sequence
from typing import Any, Literal, TypeAlias, TypedDict

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._native import Keyframe
from .records import FrameTime, Guides, Preview
from .resources import Node

DEFAULT_SIZE = (600, 600)

Denoiser: TypeAlias = (
    Literal["usual", "best", "none", "atrous", "temporal", "oidn"]
    | Callable[[NDArray[np.float32], Guides], ArrayLike]
)
"""A name, or a function from noisy RGBA and its guides to clean RGBA."""


class Settings(TypedDict, total=False):
    """What decides a picture, besides the scene and the samples. See docs/library.md."""

    size: tuple[int, int]
    camera: Node | None
    mode: Literal["path", "realtime", "deferred", "forward"]
    denoiser: Denoiser
    bounces: int
    seed: int
    sample_offset: int
    filter: Literal["box", "gaussian", "blackman-harris"]
    clamp: float | None
    pattern: Literal["sobol", "independent"]
    light_candidates: int
    wavelengths: int
    bevel_probes: int
    splits_blends: bool
    part: Literal["diffuse", "specular", "transmission", "volume", "emission", "background"] | None
    resolution: float | FrameTime
    fallback: Preview | None
    paths_per_frame: int
    reuses_samples: bool
    effects: Collection[Literal["shadows", "occlusion", "reflections", "indirect"]]
    visibility: Literal["auto", "raster", "rays"]


class Display(TypedDict, total=False):
    """How radiance becomes sRGB. See docs/display.md."""

    exposure: float | Literal["auto"]
    tone_map: Literal["pbr-neutral", "agx", "aces", "reinhard", "none"]
    white_balance: float
    tint: float
    saturation: float
    contrast: float
    bloom: float
    vignette: float
    dither: bool


class Options(Settings, Display, total=False):
    """All that a finished picture takes: settings, a display, when to stop, and passes."""

    samples: int | None
    time_limit: float | None
    noise: float | None
    passes: Sequence[str]
    motion_to: Keyframe | None


class Staging(TypedDict, total=False):
    """What to put around a model. What is left out suits it. Angles are in degrees."""

    stage: Literal["studio", "cornell", "dark", "mirror", "none"] | None
    ground: Literal["plane", "catcher", "none"] | None
    azimuth: float
    elevation: float
    distance: float


class StagedOptions(Options, Staging, total=False):
    """The keyword arguments of `raywright.render`."""


def split(keywords: Mapping[str, Any], group: type) -> tuple[Any, Any]:
    """The keywords that belong to one of the groups above, and the others."""
    names = group.__annotations__
    inside = {name: value for name, value in keywords.items() if name in names}
    return inside, {name: value for name, value in keywords.items() if name not in names}
