"""Models that are large in one way each, for timing how loading grows."""

from __future__ import annotations

import math
import struct
import zlib
from collections.abc import Callable
from pathlib import Path

import numpy as np

from . import gltf_write, shapes
from .model import Material, Mesh, Node, Scene

TEXTURE_SIDE = 2048


def _write(meshes: list[Mesh], path: Path) -> None:
    """Lays the meshes, each about two units wide, out in a square."""
    side = math.ceil(math.sqrt(len(meshes)))
    places = (shapes.place((3 * (i % side), 0, 3 * (i // side)), yaw=i) for i in range(len(meshes)))
    middle = np.array([1.5 * (side - 1), 0, 1.5 * (side - 1)])
    camera = shapes.look(middle + np.array([0, 4 * side, 3 * side]), middle, 40)
    gltf_write.write(Scene([*map(Node, meshes, places)], camera), path)


def triangles(path: Path, count: int) -> None:
    sides = round(math.sqrt(count / 20))
    _write([shapes.knot(2, 3, Material(), count // (2 * sides), sides)], path)


def _chunk(kind: bytes, data: bytes) -> bytes:
    return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))


def textures(path: Path, count: int) -> None:
    """The PNG files differ only in a comment, which is enough for each to be decoded and kept."""
    steps = np.random.default_rng(0).choice(
        [0, 0, 0, 0, 0, 0, 1, 255], (TEXTURE_SIDE, 3 * TEXTURE_SIDE)
    )
    rows = np.insert(steps, 0, 1, axis=1).astype(np.uint8)  # Filter 1: steps from the left.
    header = _chunk(b"IHDR", struct.pack(">II5B", TEXTURE_SIDE, TEXTURE_SIDE, 8, 2, 0, 0, 0))
    rest = _chunk(b"IDAT", zlib.compress(rows.tobytes())) + _chunk(b"IEND", b"")
    meshes = []
    for index in range(count):
        png = b"\x89PNG\r\n\x1a\n" + header + _chunk(b"tEXt", b"Comment\0%d" % index) + rest
        meshes.append(shapes.ground(1, Material(color_map=png)))
        meshes[-1].uvs = meshes[-1].positions[:, ::2] / 2
    _write(meshes, path)


def nodes(path: Path, count: int) -> None:
    """Each has a mesh of its own."""
    paint = Material()
    ball = shapes.sphere(1, paint)
    _write([Mesh(ball.positions, ball.faces, paint, ball.normals) for _ in range(count)], path)


MODELS: dict[str, tuple[Callable[[Path, int], None], int]] = {
    "triangles": (triangles, 10_000_000),
    "textures": (textures, 500),
    "nodes": (nodes, 100_000),
}
