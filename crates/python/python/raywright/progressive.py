"""A picture in progress."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, Literal, Unpack

import numpy as np
from numpy.typing import NDArray

from . import _native
from .options import DEFAULT_SIZE, Denoiser, Display, Settings
from .picture import Picture
from .records import Guides, Pick, Status

if TYPE_CHECKING:
    from .engine import Engine

Progress = Callable[[Status], bool | None]
Stop = Literal["samples", "time", "noise", "cancelled"]
_MOST_SAMPLES = 1 << 24


def _for_native(denoiser: Denoiser) -> Any:
    if not callable(denoiser):
        return denoiser

    def on_flat_arrays(width: int, height: int, *flat: NDArray[np.float32]) -> NDArray[np.float32]:
        pixels, albedo, normal, distance, variance = (a.reshape(height, width, -1) for a in flat)
        guides = Guides(albedo, normal, distance[..., 0], variance[..., 0])
        clean = np.ascontiguousarray(denoiser(pixels, guides), np.float32)
        if clean.shape != pixels.shape:
            raise ValueError(f"the denoiser gave the shape {clean.shape} for {pixels.shape}")
        return clean.ravel()

    return on_flat_arrays


def check_passes(names: Sequence[str], motion_to: _native.Keyframe | None) -> None:
    """Raises what asking for these passes would."""
    if isinstance(names, str):
        raise TypeError(f"passes is a list of names, such as [{names!r}]")
    if "motion" in names and motion_to is None:
        raise TypeError("the pass motion needs motion_to=scene.keyframe() of another moment")
    _native.check_passes(names)


class Session:
    """A render of an engine's committed scene, which commits nothing and refers to no engine."""

    def __init__(self, engine: _native.Engine, settings: Settings) -> None:
        self.settings: dict[str, Any] = {"size": DEFAULT_SIZE, **settings}
        self.denoiser: Denoiser = self.settings.pop("denoiser", "usual")
        self.native = engine.render(self.settings)
        self.native.set_denoiser(_for_native(self.denoiser))

    def configure(self, settings: Settings) -> None:
        """Replaces all settings."""
        new: dict[str, Any] = {"size": DEFAULT_SIZE, **settings}
        denoiser = new.pop("denoiser", "usual")
        if denoiser == self.denoiser and new.get("mode") == self.settings.get("mode"):
            self.native.set_settings(new)
        elif new.keys() == self.settings.keys() and all(
            np.array_equal(value, self.settings[name]) for name, value in new.items()
        ):
            self.native.set_denoiser(_for_native(denoiser))
        else:
            # A mode and a denoiser must suit each other at every step, and `best` follows the mode.
            self.native.set_denoiser("none")
            try:
                self.native.set_settings(new)
                self.native.set_denoiser(_for_native(denoiser))
            except Exception:
                self.native.set_settings(self.settings)
                self.native.set_denoiser(_for_native(self.denoiser))
                raise
        self.settings, self.denoiser = new, denoiser

    def converge(
        self,
        samples: int | None,
        time_limit: float | None,
        noise: float | None,
        progress: Progress | None,
    ) -> Stop:
        """As `Render.converge`."""
        if samples is None:
            samples = _MOST_SAMPLES if time_limit is not None else 16_384 if noise else 256
        return self.native.converge(samples, time_limit, noise, progress)

    def passes(
        self, names: Sequence[str], motion_to: _native.Keyframe | None
    ) -> dict[str, NDArray[Any]]:
        """As `Render.passes`."""
        check_passes(names, motion_to)
        width, height = self.settings["size"]
        planes: dict[str, list[NDArray[Any]]] = {name: [] for name in names}
        for channel, values in self.native.passes(list(planes), motion_to):
            planes[channel.partition(".")[0]].append(values.reshape(height, width))
        return {k: np.stack(own, axis=-1) if own[1:] else own[0] for k, own in planes.items()}

    def picture(
        self,
        passes: Sequence[str],
        motion_to: _native.Keyframe | None,
        denoised: bool,
        display: Display,
    ) -> Picture:
        """As `Render.picture`."""
        _native.check_display(display)
        native = self.native.read(denoised)
        width, height, samples, denoiser = native.info()
        pixels = native.pixels().reshape(height, width, 4)
        picture = Picture(
            pixels, samples, denoiser, self.passes(passes, motion_to), display=display
        )
        lens, picture.extrinsics = self.native.opencv()
        if lens is not None:
            fx, fy, cx, cy = lens
            picture.intrinsics = np.array([[fx, 0, cx], [0, fy, cy], [0, 0, 1]])
        picture._native = native
        return picture


class Render:
    """A picture that gathers samples, from `Engine.start`. It serves one thread at a time.

    The calls that trace rays commit the scene's edits first. After one it starts over, and keeps
    its last picture until it has a new one.
    """

    def __init__(self, engine: Engine, settings: Settings) -> None:
        self._engine = engine
        self._session = Session(engine._native, settings)
        self._settings = settings

    def set(self, **settings: Unpack[Settings]) -> None:
        """Changes some settings, and starts over. Another denoiser alone keeps the samples."""
        self._engine.update()
        self._session.configure(self._settings | settings)
        self._settings |= settings

    @property
    def status(self) -> Status:
        """How far it is."""
        return self._session.native.status()

    def refine(self, seconds: float) -> Status:
        """Works for about so long, as one frame of an interactive loop does."""
        self._engine.update()
        return self._session.native.refine(seconds)

    def converge(
        self,
        samples: int | None = None,
        *,
        time_limit: float | None = None,
        noise: float | None = None,
        progress: Progress | None = None,
    ) -> Stop:
        """Renders up to a number of samples, of seconds or a relative error, and says which it met.

        `progress` is called many times a second, and cancels by returning `True`. After that, or
        after Ctrl-C, the render keeps its samples and can go on.
        """
        self._engine.update()
        return self._session.converge(samples, time_limit, noise, progress)

    def picture(
        self,
        *,
        passes: Sequence[str] = (),
        motion_to: _native.Keyframe | None = None,
        denoised: bool = True,
        **display: Unpack[Display],
    ) -> Picture:
        """Copies the latest whole picture. It commits nothing, so that the passes match it."""
        return self._session.picture(passes, motion_to, denoised, display)

    def passes(
        self, *names: str, motion_to: _native.Keyframe | None = None
    ) -> dict[str, NDArray[Any]]:
        """Passes, by name. Only the parts of the light need samples."""
        self._engine.update()
        return self._session.passes(names, motion_to)

    def pick(self, x: int, y: int) -> Pick | None:
        """What the centre of a pixel shows. It needs no samples."""
        self._engine.update()
        return self._session.native.pick(self._engine.scene._native, (x, y))

    def checkpoint(self) -> bytes:
        """Its samples so far, for `resume`."""
        return self._session.native.checkpoint()

    def resume(self, checkpoint: bytes) -> None:
        """Goes on from a checkpoint of the same scene and settings, as if it had never stopped."""
        self._engine.update()
        self._session.native.resume(checkpoint)
