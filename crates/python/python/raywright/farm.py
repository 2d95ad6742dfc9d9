"""Frames, camera lists and sample ranges on a Dask cluster. It needs the extra `dask`."""

from __future__ import annotations

import contextlib
import os
import threading
import uuid
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Any, Self, Unpack

import numpy as np
from numpy.typing import ArrayLike

try:
    from distributed import Client, Future, Worker, get_worker
except ImportError as error:
    raise ImportError("raywright.farm needs Dask: pip install 'raywright[dask]'") from error

from .device import Device
from .engine import Engine
from .options import Options, StagedOptions
from .picture import Picture
from .records import Camera, Perspective
from .resources import Node
from .scene import PathLike, Scene
from .shot import prepare

_PARTS_OF_LIGHT = ("diffuse", "specular", "transmission", "volume", "emission", "background")


@dataclass(frozen=True)
class _Job:
    """What a worker needs to set itself up. Each task holds it, so any worker can take any."""

    name: str
    source: PathLike | Callable[[], Scene]
    pose: Callable[[Scene, float], object]
    device: str | Callable[[Worker], str]
    threads: int | None
    options: StagedOptions


@dataclass(frozen=True)
class _Task:
    """One picture. It depends on nothing but this and its job."""

    time: float
    options: Options
    view: tuple[Camera, ArrayLike] | None = None
    motion_time: float | None = None


class _Station:
    """A job's scene and engine on one worker."""

    def __init__(self, job: _Job) -> None:
        self.job = job
        source = job.source() if callable(job.source) else job.source
        scene, self.options = prepare(source, job.options)
        # The engine lays a scene out around its first camera, so that must not be the roving one.
        if not any(node.camera for node in scene.nodes):
            self.options["camera"] = scene.stage(stage="none").camera
        self.rover: Node = scene.add_camera(Perspective())
        choice = job.device(get_worker()) if callable(job.device) else job.device
        self.engine = Engine(scene, Device(choice, threads=job.threads))
        self.time: float | None = None

    def take(self, task: _Task) -> Picture:
        options, scene = self.options | task.options, self.engine.scene
        if task.time != self.time or task.motion_time is not None:
            self.time = None
            if task.motion_time is not None:
                self.job.pose(scene, task.motion_time)
                options["motion_to"] = scene.keyframe()
            self.job.pose(scene, task.time)
            # An update would leave the last bits to depend on what this worker rendered before.
            self.engine.rebuild()
            self.time = task.time
        if task.view is not None:
            self.rover.camera, self.rover.transform = task.view
            options["camera"] = self.rover
        return self.engine.render(**options)


# For each job and worker. One picture uses the whole device, so tasks take turns.
_stations: dict[tuple[str, str], _Station] = {}
_turn = threading.Lock()


def _take(job: _Job, task: _Task) -> Picture:
    with _turn:
        key = (job.name, get_worker().id)
        if key not in _stations:
            _stations[key] = _Station(job)
        return _stations[key].take(task)


def _forget(name: str, dask_worker: Worker) -> None:
    _stations.pop((name, dask_worker.id), None)


class Farm:
    """One scene on a cluster, with one long-lived engine on each worker.

    Pictures are the same to the bit with any number of like workers. What a lost worker held is
    rendered again by another.

    Args:
        client: The cluster.
        source: A file that every worker can read, which is staged as `raywright.render` does it;
            or a function that builds the same `Scene` each time.
        pose: Puts the scene as it is at a time, whatever it was before. By default it plays the
            file's animation.
        device: A choice for `Device`, or a function from a worker to one.
        threads: For each worker's device. By default one for each core of its machine.
        options: Those of `raywright.render`. As with an `Engine`, no denoiser is the default.
    """

    def __init__(
        self,
        client: Client,
        source: PathLike | Callable[[], Scene],
        *,
        pose: Callable[[Scene, float], object] = Scene.pose,
        device: str | Callable[[Worker], str] = "auto",
        threads: int | None = None,
        **options: Unpack[StagedOptions],
    ) -> None:
        if not (callable(source) or isinstance(source, str | os.PathLike)):
            raise TypeError("a scene does not travel: pass a file, or a function that builds it")
        if refused := options.keys() & {"time_limit", "camera", "motion_to"}:
            raise TypeError(f"a farm takes no {' or '.join(sorted(refused))}")
        self._client: Any = client
        self._job = _Job(uuid.uuid4().hex, source, pose, device, threads, options)

    def frames(self, times: Iterable[float], *, motion: float | None = None) -> Iterator[Picture]:
        """The picture at each time, in order. The pass `motion` leads so many seconds ahead."""
        return self._run(
            _Task(time, {}, motion_time=None if motion is None else time + motion) for time in times
        )

    def cameras(
        self, views: Iterable[tuple[Camera, ArrayLike]], *, time: float = 0.0
    ) -> Iterator[Picture]:
        """The picture for each pair of a camera and its world transform, in order."""
        return self._run(_Task(time, {}, view) for view in views)

    def samples(self, count: int, *, each: int = 64, time: float = 0.0) -> Picture:
        """One picture of `count` samples, of which `each` task takes so many."""
        options = self._job.options
        if count < 1 or each < 1:
            raise ValueError("count and each must be at least 1")
        if (
            options.get("noise") is not None
            or options.get("mode", "path") != "path"
            or options.get("denoiser", "none") not in ("none", "usual")
        ):
            raise ValueError("ranges of samples add up only as paths, with no denoiser or noise")
        first, passes = options.get("sample_offset", 0), options.get("passes", ())
        parts = [name for name in passes if name in _PARTS_OF_LIGHT]
        # The other passes do not depend on the samples, so one task makes them.
        ranges: Iterator[Options] = (
            {
                "samples": min(each, count - start),
                "sample_offset": first + start,
                "passes": parts if start else passes,
            }
            for start in range(0, count, each)
        )
        whole, sums = None, [np.zeros(()) for _ in range(1 + len(parts))]
        for picture in self._run(_Task(time, own) for own in ranges):
            whole = whole or picture
            for index, values in enumerate([picture.pixels, *(picture[name] for name in parts)]):
                sums[index] = sums[index] + values.astype(np.float64) * picture.samples
        assert whole is not None
        pixels, *means = ((own / count).astype(np.float32) for own in sums)
        merged = whole.passes | dict(zip(parts, means, strict=True))
        return replace(whole, pixels=pixels, samples=count, passes=merged)

    def _run(self, tasks: Iterable[_Task]) -> Iterator[Picture]:
        """Keeps a few tasks a worker under way, so that finished pictures do not pile up."""
        pending: deque[Future[Picture]] = deque()
        try:
            for number, task in enumerate(tasks):
                pending.append(
                    self._client.submit(_take, self._job, task, pure=False, priority=-number)
                )
                while len(pending) > max(16, 4 * len(self._client.nthreads())):
                    yield pending.popleft().result()
            while pending:
                yield pending.popleft().result()
        finally:
            if pending and self._client.status == "running":
                self._client.cancel(list(pending))

    def close(self) -> None:
        """Frees the workers' engines."""
        # A cluster that is gone holds none.
        if self._client.status == "running":
            with contextlib.suppress(OSError):
                self._client.run(_forget, self._job.name, on_error="ignore")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()
