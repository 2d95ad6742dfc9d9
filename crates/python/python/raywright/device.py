"""What renders."""

from __future__ import annotations

import os
from functools import cache
from typing import Any

from . import _native
from .scene import PathLike


class Device:
    """An open CPU or GPU, which any number of engines can share. It is never swapped for another.

    Args:
        choice: `auto`, `cpu`, `gpu`, or part of a name from `devices()`. `gpu:1` is the second GPU.
        threads: Those that build scenes and, on the CPU, render. By default one for each core.
        memory_budget: The most bytes of GPU memory to take.
        shader_cache: The folder for compiled shaders, in place of the usual one.
        ray_queries: Whether to use a GPU's ray-tracing hardware.

    Attributes:
        name: With the instruction set or the graphics API.
        kind: `cpu`, `gpu` or `software-gpu`.
        threads: Their number.
    """

    def __init__(
        self,
        choice: str = "auto",
        *,
        threads: int | None = None,
        memory_budget: int | None = None,
        shader_cache: PathLike | None = None,
        ray_queries: bool = True,
    ) -> None:
        options: dict[str, Any] = {"threads": threads, "memory_budget": memory_budget}
        options["ray_queries"] = ray_queries
        if shader_cache is not None:
            options["shader_cache"] = shader_cache
        self._native = _native.Device(choice, options)
        self.name, self.kind = self._native.info()
        self.threads = self._native.threads()

    def __repr__(self) -> str:
        return f"<Device {self.name}>"


def devices() -> list[tuple[str, str]]:
    """The name and the kind of each device: the CPU's instruction sets, and then the GPUs."""
    return _native.Device.all()


def opened(device: str | Device) -> Device:
    """One device for each name, so that its shaders are compiled once."""
    return device if isinstance(device, Device) else _shared(device, os.getpid())


@cache
def _shared(choice: str, process: int) -> Device:
    # A forked process has none of its parent's threads, and so needs a device of its own.
    return Device(choice)
