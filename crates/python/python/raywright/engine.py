"""A scene on a device, and finished pictures of it."""

from __future__ import annotations

import contextlib
import threading
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import Any, Literal, Unpack

from . import _native
from .device import Device, opened
from .errors import Error
from .options import Display, Options, Settings, split
from .picture import Picture
from .progressive import Progress, Render, Session, check_passes
from .records import MemoryReport, UpdateReport
from .resources import Node
from .scene import Scene

# While one picture is read back and labelled on the host, the device works on the others.
_OVERLAP = {"cpu": 2, "software-gpu": 2, "gpu": 8}


class Engine:
    """A scene made ready to render. Keep it: after that, an edit costs only what it touches.

    It releases the GIL while it works, and any number of threads can render with it.

    Args:
        scene: What it follows.
        device: A `Device`, or a name for one.
        quality: How much time to spend on building trees.
    """

    def __init__(
        self,
        scene: Scene,
        device: str | Device = "auto",
        *,
        quality: Literal["fast", "balanced", "best"] = "balanced",
    ) -> None:
        if not isinstance(scene, Scene):
            raise TypeError(f"expected a Scene, as raywright.load gives, found {scene!r}")
        self.scene, self.device = scene, opened(device)
        self._native = _native.Engine(self.device._native, scene._native, quality)
        self._idle: list[Session] = []

    def update(self) -> bool:
        """Commits the scene's edits, and says whether they changed anything. Rendering does too."""
        return self._native.update(self.scene._native)

    def rebuild(self) -> None:
        """Commits the scene as a new engine would, and so to the same bits."""
        self._native.rebuild(self.scene._native)

    def flatten(self) -> None:
        """Takes the objects that have moved back into one tree, which can trace twice as fast."""
        self._native.flatten()

    @property
    def last_update(self) -> UpdateReport:
        """What the last commit cost."""
        return self._native.last_update()

    @property
    def memory(self) -> MemoryReport:
        """The memory that it holds."""
        return self._native.memory()

    def start(self, **settings: Unpack[Settings]) -> Render:
        """Starts a picture that is refined step by step."""
        self.update()
        return Render(self, settings)

    def render(self, *, progress: Progress | None = None, **options: Unpack[Options]) -> Picture:
        """Renders the scene as it is now: by default 600x600 pixels of 256 samples, not denoised.

        `progress` is called many times a second, and stops early by returning `True`.
        """
        self.update()
        return self._take(options, progress)

    def render_many(self, cameras: Iterable[Node], **options: Unpack[Options]) -> list[Picture]:
        """The pictures that `render` would give through each camera, several at a time."""
        if "camera" in options:
            raise TypeError("render_many takes its cameras as a list")
        self.update()
        stopped = threading.Event()

        def take(camera: Node) -> Picture:
            return self._take(options | {"camera": camera}, lambda _: stopped.is_set())

        pool = ThreadPoolExecutor(_OVERLAP[self.device.kind], "raywright")
        try:
            return list(pool.map(take, cameras))
        finally:
            # Ctrl-C and errors reach only this thread.
            stopped.set()
            pool.shutdown(cancel_futures=True)

    def _take(self, options: Options, progress: Progress | None) -> Picture:
        display, settings = split(options, Display)
        samples, time_limit, noise, motion_to = (
            settings.pop(name, None) for name in ("samples", "time_limit", "noise", "motion_to")
        )
        passes = settings.pop("passes", ())
        # Ahead of what may be hours of work.
        _native.check_display(display)
        check_passes(passes, motion_to)
        # A used render saves making its buffers, where its past cannot show in the picture.
        is_reusable = (
            settings.get("mode", "path") == "path"
            and settings.get("denoiser", "usual") in ("usual", "best", "none", "atrous", "oidn")
            and not settings.keys() & {"resolution", "fallback"}
            and (time_limit, noise) == (None, None)
        )
        session = self._session(settings) if is_reusable else Session(self._native, settings)
        if session.converge(samples, time_limit, noise, progress) == "cancelled" and (
            session.native.status().showing != "current"
        ):
            raise Error("the render was stopped before its first sample")
        picture = session.picture(passes, motion_to, True, display)
        if is_reusable:
            self._idle.append(session)
        return picture

    def _session(self, settings: Any) -> Session:
        session = None
        with contextlib.suppress(IndexError):
            session = self._idle.pop()
        # Changing the denoiser would first run it on the old picture.
        if session is None or session.denoiser != settings.get("denoiser", "usual"):
            return Session(self._native, settings)
        session.configure(settings)
        return session
