"""Small immutable values. Angles are in radians; `dataclasses.replace` gives an edited copy."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass
from typing import TYPE_CHECKING, Any, Literal, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

if TYPE_CHECKING:
    from .material import Material
    from .resources import Node, Texture

Vector: TypeAlias = Sequence[float] | NDArray[Any]
Color: TypeAlias = float | Vector
"""Linear sRGB. One number is a grey."""
Triple: TypeAlias = tuple[float, float, float]
Wrap: TypeAlias = Literal["repeat", "clamp", "mirror"]


@dataclass(frozen=True)
class Perspective:
    """A pinhole camera, with the angle from the top of the picture to its bottom."""

    yfov: float = 0.7


@dataclass(frozen=True)
class ThinLens:
    """A camera with depth of field. Lengths are in scene units."""

    yfov: float
    f_stop: float
    focus_distance: float
    sensor_height: float = 0.024


@dataclass(frozen=True)
class Calibrated:
    """A pinhole with OpenCV's intrinsics. The centre of the top left pixel is (0, 0)."""

    fx: float
    fy: float
    cx: float
    cy: float
    width: int
    height: int

    @classmethod
    def from_matrix(cls, intrinsics: ArrayLike, size: tuple[int, int]) -> Calibrated:
        """From the 3x3 matrix K, for pictures of this width and height."""
        k = np.asarray(intrinsics, np.float64)
        if k.shape != (3, 3) or k[0, 1] or k[1, 0] or k[2].tolist() != [0, 0, 1]:
            raise ValueError("expected the matrix [[fx, 0, cx], [0, fy, cy], [0, 0, 1]]")
        return cls(float(k[0, 0]), float(k[1, 1]), float(k[0, 2]), float(k[1, 2]), *size)


@dataclass(frozen=True)
class Orthographic:
    """Parallel rays, with the distance from the picture's centre to its top."""

    half_height: float


@dataclass(frozen=True)
class Panorama:
    """Every direction, equirectangular."""


Camera: TypeAlias = Perspective | ThinLens | Calibrated | Orthographic | Panorama


@dataclass(frozen=True)
class Light:
    """What all lights have. They shine down their node's -Z."""

    intensity: float
    _: KW_ONLY
    color: Color = 1.0
    texture: Texture | None = None
    is_visible: bool = True


@dataclass(frozen=True)
class PointLight(Light):
    """A point or a sphere, in candela."""

    radius: float = 0.0


@dataclass(frozen=True)
class SpotLight(Light):
    """The same within a cone: the angles from the axis at which it begins to fade and is gone."""

    cone: tuple[float, float] = (0.0, math.pi / 4)
    radius: float = 0.0


@dataclass(frozen=True)
class RectangleLight(Light):
    """A rectangle in its node's XY plane, in nits."""

    size: tuple[float, float] = (1.0, 1.0)


@dataclass(frozen=True)
class DiskLight(Light):
    """A disk in its node's XY plane, in nits."""

    radius: float = 0.5


@dataclass(frozen=True)
class SunLight(Light):
    """Light from infinitely far away, in lux, with the angle across its disk."""

    angle: float = 0.0093


@dataclass(frozen=True)
class TextureMap:
    """A texture as one parameter uses it. Numbers read `channel`, and colours R, G and B."""

    texture: Texture
    channel: Literal["r", "g", "b", "a"] = "r"
    uv_set: Literal["uvs", "second_uvs"] = "uvs"
    transform: ArrayLike = ((1.0, 0.0, 0.0), (0.0, 1.0, 0.0))
    wrap: tuple[Wrap, Wrap] = ("repeat", "repeat")
    filter: Literal["linear", "nearest"] = "linear"
    floor: float = 0.0


@dataclass(frozen=True)
class Displacement:
    """Moves each vertex along its normal, by `(texel - midlevel) * scale`."""

    map: TextureMap
    scale: float = 1.0
    midlevel: float = 0.5


@dataclass(frozen=True)
class Fog:
    """An even medium in a ball, with so many collisions in a scene unit."""

    density: Color
    radius: float
    albedo: Color = 1.0
    anisotropy: float = 0.0
    centre: Vector = (0.0, 0.0, 0.0)


@dataclass(frozen=True)
class Dome:
    """A background: the environment, as taken from `height`, on the ground and a dome over it."""

    height: float
    radius: float


@dataclass(frozen=True)
class Sky:
    """Daylight. The sun's azimuth runs from -Z through +X, and turbidity from 2 to 10."""

    elevation: float = math.pi / 4
    azimuth: float = 0.75 * math.pi
    turbidity: float = 3.0
    ground: Color = 0.2


@dataclass(frozen=True)
class FrameTime:
    """A resolution: as many pixels as get one sample in this time."""

    seconds: float


@dataclass(frozen=True)
class Preview:
    """A cheaper picture, which `Render.refine` takes first."""

    bounces: int = 2
    resolution: float | FrameTime = 0.25


@dataclass(frozen=True)
class Status:
    """How far a render is. `partial` is the share of pixels that have their next samples."""

    samples: int
    mean_samples: float
    partial: float
    showing: Literal["nothing", "outdated", "fallback", "current"]
    is_compiling: bool
    denoise_seconds: float


@dataclass(frozen=True)
class Pick:
    """The first surface behind a pixel's centre that is more than half opaque."""

    node: Node
    instance: int
    triangle: int
    barycentric: tuple[float, float]
    material: Material
    position: Triple
    normal: Triple
    shading_normal: Triple
    albedo: Triple
    roughness: float
    uv: tuple[float, float]
    depth: float
    distance: float


@dataclass(frozen=True)
class Guides:
    """What a denoiser is told of each pixel, in arrays of the picture's height and width."""

    albedo: NDArray[np.float32]
    normal: NDArray[np.float32]
    distance: NDArray[np.float32]
    variance: NDArray[np.float32]


@dataclass(frozen=True)
class UpdateReport:
    """What a commit cost: time, bytes, trees edited in place or built, and shaders begun."""

    seconds: float
    uploaded_bytes: int
    refits: int
    rebuilds: int
    compiles: int


@dataclass(frozen=True)
class MemoryReport:
    """Bytes of the packed scene, its free part, the host's indices and the GPU's buffers."""

    packed: int
    idle: int
    index: int
    device: int
