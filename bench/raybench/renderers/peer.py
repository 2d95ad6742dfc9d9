"""What the worker asks of a peer."""

from __future__ import annotations

from typing import Protocol

from ..cases.model import Array, Rgb


class Peer(Protocol):
    info: dict[str, str | int]
    """Version, variant and sampler in use."""
    spp: int
    """Samples per pixel really taken: a sampler may round the number up."""

    def render(self, seed: int) -> None:
        """Returns once the picture is finished."""

    def picture(self) -> Array:
        """The last render: linear RGB, top row first."""

    def sampling_seconds(self, wall_s: float) -> float:
        """The part of the last render's wall time spent sampling. May discard the picture."""

    def move_object(self, rise: float) -> None:
        """Puts the target node `rise` above its first place."""

    def set_color(self, color: Rgb) -> None:
        """Sets the target material's base colour."""

    def move_vertices(self, scale: float) -> None:
        """Sets the target mesh's vertices to `scale` times their first positions."""
