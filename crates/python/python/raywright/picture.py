"""Finished pictures."""

from __future__ import annotations

from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, Unpack

import numpy as np
from numpy.typing import DTypeLike, NDArray

from . import _native
from .options import Display
from .scene import PathLike, Scene

# The channels of each pass in an EXR file, as the command line names them. Others have R, G and B.
_CHANNELS = {
    "depth": "Z",
    "distance": "Z",
    "position": "XYZ",
    "normal": "XYZ",
    "roughness": "Y",
    "uv": "UV",
    "motion": "XY",
    "instance": ("id", "index"),
    "material": ("id",),
}


@dataclass(eq=False, repr=False)
class Picture:
    """Pixels, with their passes and their camera. It can be pickled, and shows in notebooks.

    Attributes:
        pixels: (height, width, 4) linear, premultiplied RGBA, read-only. `np.asarray` gives it too.
        samples: The samples in each pixel; with a noise target, the most in any.
        denoiser: The name of the one that it has been through, or `none`.
        passes: The arrays that were asked for. `picture["depth"]` gives one.
        intrinsics: OpenCV's 3x3 matrix K, if the camera has a perspective.
        extrinsics: The 4x4 matrix that takes the world into OpenCV's camera space.
        display: How `srgb`, PNG and JPEG show it, unless they are told otherwise.
    """

    pixels: NDArray[np.float32]
    samples: int = 1
    denoiser: str = "none"
    passes: dict[str, NDArray[Any]] = field(default_factory=dict)
    intrinsics: NDArray[np.float64] | None = None
    extrinsics: NDArray[np.float64] | None = None
    display: Display = field(default_factory=Display)

    def __post_init__(self) -> None:
        self.pixels = np.asarray(self.pixels, np.float32)
        if self.pixels.ndim != 3 or self.pixels.shape[2] != 4:
            raise ValueError(f"expected the shape (height, width, 4), found {self.pixels.shape}")

    def __setattr__(self, name: str, value: Any) -> None:
        if name == "pixels":
            self.__dict__.pop("_native", None)
            value = np.asarray(value).view()
            value.setflags(write=False)
        super().__setattr__(name, value)

    @cached_property
    def _native(self) -> _native.Picture:
        """The engine's own picture. Only a render makes one, so an empty scene stands in."""
        device = _native.Device("cpu", {"threads": 1})
        render = _native.Engine(device, Scene()._native, "fast").render({"size": self.size})
        render.set_denoiser(lambda *_: np.ascontiguousarray(self.pixels, np.float32).ravel())
        render.converge(1, None, None, None)
        return render.read(True)

    def __reduce__(self) -> tuple[Any, ...]:
        return Picture, tuple(getattr(self, name) for name in self.__dataclass_fields__)

    @property
    def size(self) -> tuple[int, int]:
        """Its width and height."""
        return self.pixels.shape[1], self.pixels.shape[0]

    def __getitem__(self, name: str) -> NDArray[Any]:
        if name not in self.passes:
            raise KeyError(f"the picture has no pass {name!r}: render it with passes=[{name!r}]")
        return self.passes[name]

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        return np.array(self.pixels, dtype) if copy else np.asarray(self.pixels, dtype)

    def __repr__(self) -> str:
        return f"<Picture of {self.size[0]}x{self.size[1]}, {self.samples} samples>"

    def metered_exposure(self) -> float:
        """The stops that bring its mean to middle grey, as `exposure="auto"` does."""
        return self._native.metered_exposure()

    def _shown(self, changes: Display) -> dict[str, Any]:
        display: dict[str, Any] = {**self.display, **changes}
        if display.get("exposure") == "auto":
            display["exposure"] = self.metered_exposure()
        return display

    def srgb(self, **display: Unpack[Display]) -> NDArray[np.uint8]:
        """(height, width, 4) bytes of sRGB, with straight alpha."""
        return self._native.srgb(self._shown(display)).reshape(self.pixels.shape)

    def _repr_png_(self) -> bytes:
        return self._native.png(self._shown({}))

    def save(self, path: PathLike, **display: Unpack[Display]) -> None:
        """Writes a whole PNG, JPEG or EXR file, or nothing. An EXR is linear, with the passes."""
        if Path(path).suffix.lower() != ".exr":
            self._native.save(path, self._shown(display))
            return
        if display:
            raise TypeError("an EXR file is linear, and takes no display settings")
        channels = [(name, self.pixels[..., i].ravel()) for i, name in enumerate("RGBA")]
        for name, values in self.passes.items():
            planes = np.moveaxis(np.atleast_3d(values), 2, 0)
            named = zip(_CHANNELS.get(name, "RGBA"), planes, strict=False)
            channels += [(f"{name}.{letter}", plane.ravel()) for letter, plane in named]
        _native.save_exr(path, self.size, channels)
