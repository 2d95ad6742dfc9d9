"""The part of glTF that every benchmark case keeps to."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Json = dict[str, Any]
Rgb = tuple[float, float, float]


@dataclass(eq=False)
class Material:
    """Metallic-roughness material. Textures are encoded PNG or JPEG files, and repeat."""

    color: Rgb = (1.0, 1.0, 1.0)
    metallic: float = 0.0
    roughness: float = 1.0
    specular: float = 1.0
    transmission: float = 0.0
    ior: float = 1.5
    emission: Rgb = (0.0, 0.0, 0.0)
    double_sided: bool = False
    alpha_mode: str = "OPAQUE"
    color_map: bytes | None = None
    metal_rough_map: bytes | None = None
    normal_map: bytes | None = None
    emission_map: bytes | None = None
    name: str = ""

    @property
    def emits(self) -> bool:
        return max(self.emission) > 0

    @property
    def lambertian(self) -> bool:
        return self.specular == self.metallic == self.transmission == 0


@dataclass(eq=False)
class Mesh:
    positions: Array
    faces: Array
    material: Material
    normals: Array | None = None
    uvs: Array | None = None

    def transformed(self, matrix: Array) -> Mesh:
        linear = matrix[:3, :3]
        normals = self.normals
        if normals is not None:
            normals = normals @ np.linalg.inv(linear)
            normals = normals / np.maximum(np.linalg.norm(normals, axis=1, keepdims=True), 1e-20)
        faces = self.faces if np.linalg.det(linear) > 0 else self.faces[:, ::-1]
        positions = self.positions @ linear.T + matrix[:3, 3]
        return Mesh(positions, faces, self.material, normals, self.uvs)

    def face_areas(self) -> Array:
        a, b, c = self.positions[self.faces.T]
        return np.asarray(np.linalg.norm(np.cross(b - a, c - a), axis=1) / 2)

    def is_closed(self) -> bool:
        """Whether every edge has its opposite, so that no back face is seen from outside."""
        edges = {(a, b) for a, b in self.faces[:, [0, 1, 1, 2, 2, 0]].reshape(-1, 2).tolist()}
        return all((b, a) in edges for a, b in edges)


def merge(meshes: list[Mesh]) -> Mesh:
    """Joins meshes that have the same material and the same attributes."""
    starts = np.cumsum([0] + [len(m.positions) for m in meshes])
    normals = [m.normals for m in meshes if m.normals is not None]
    uvs = [m.uvs for m in meshes if m.uvs is not None]
    return Mesh(
        np.concatenate([m.positions for m in meshes]),
        np.concatenate([m.faces + start for m, start in zip(meshes, starts[:-1], strict=True)]),
        meshes[0].material,
        np.concatenate(normals) if normals else None,
        np.concatenate(uvs) if uvs else None,
    )


@dataclass(eq=False)
class Node:
    mesh: Mesh
    matrix: Array = field(default_factory=lambda: np.eye(4))
    name: str = ""


@dataclass
class Camera:
    """Looks down its own -Z. `yfov` is kept at every picture size."""

    matrix: Array
    yfov: float


@dataclass
class Scene:
    nodes: list[Node]
    camera: Camera | None = None

    def meshes(self) -> list[Mesh]:
        return list(dict.fromkeys(node.mesh for node in self.nodes))

    def materials(self) -> list[Material]:
        return list(dict.fromkeys(mesh.material for mesh in self.meshes()))

    def edit_targets(self) -> tuple[Node, Material]:
        """The heaviest non-emissive node, and the first plain-coloured opaque material.

        Among equally heavy nodes, the one that is nearest to the middle of the picture.
        """
        assert self.camera is not None
        eye, ahead = self.camera.matrix[:3, 3], -self.camera.matrix[:3, 2]

        def rank(node: Node) -> tuple[int, float]:
            toward = node.matrix[:3, 3] - eye
            return len(node.mesh.faces), float(ahead @ toward / (np.linalg.norm(toward) or 1))

        nodes = [node for node in self.nodes if not node.mesh.material.emits]
        plain = (m for m in self.materials() if not (m.emits or m.color_map or m.transmission))
        return max(nodes, key=rank), next(plain)
