"""Turns outside assets into small ones that every renderer reads alike."""

from __future__ import annotations

import io
from pathlib import Path

import numpy as np
from PIL import Image

from . import gltf_read
from .model import Array, Mesh

TEXTURE_SIZE = 1024


def _jpeg(encoded: bytes | None) -> bytes | None:
    if encoded is None:
        return None
    image, out = Image.open(io.BytesIO(encoded)).convert("RGB"), io.BytesIO()
    image.thumbnail((TEXTURE_SIZE, TEXTURE_SIZE))
    image.save(out, "JPEG", quality=85, subsampling=0)
    return out.getvalue()


def load(path: Path, dropped_materials: list[str]) -> list[Mesh]:
    """World-space meshes, less the see-through ones, which the peers model too differently."""
    scene = gltf_read.read(path)
    for material in scene.materials():
        if material.emission_map and max(material.emission) <= 1:
            # A dim decal would turn every triangle of its mesh into a light.
            material.emission, material.emission_map = (0, 0, 0), None
        for slot in ("color_map", "metal_rough_map", "normal_map", "emission_map"):
            setattr(material, slot, _jpeg(getattr(material, slot)))
        material.double_sided &= material.emits
    meshes = [
        node.mesh.transformed(node.matrix)
        for node in scene.nodes
        if node.mesh.material.alpha_mode == "OPAQUE"
        and not node.mesh.material.transmission
        and node.mesh.material.name not in dropped_materials
    ]
    return [_subset(mesh, keep) for mesh in meshes if (keep := mesh.face_areas() > 0).any()]


def _subset(mesh: Mesh, keep: Array) -> Mesh:
    """The chosen faces, with unused and duplicate vertices removed."""
    columns = [a for a in (mesh.positions, mesh.normals, mesh.uvs) if a is not None]
    corners = mesh.faces[keep].ravel()
    rows = np.hstack(columns).astype(np.float32)[corners]
    _, first, faces = np.unique(rows, axis=0, return_index=True, return_inverse=True)
    used = corners[first]
    return Mesh(
        mesh.positions[used],
        faces.reshape(-1, 3),
        mesh.material,
        None if mesh.normals is None else mesh.normals[used],
        None if mesh.uvs is None else mesh.uvs[used],
    )


def crop(meshes: list[Mesh], low: Array, high: Array) -> list[Mesh]:
    """The faces whose bounds touch the box."""
    kept = []
    for mesh in meshes:
        triangles = mesh.positions[mesh.faces]
        keep = ((triangles.max(axis=1) >= low) & (triangles.min(axis=1) <= high)).all(axis=1)
        if keep.any():
            kept.append(_subset(mesh, keep))
    return kept


def bounds(meshes: list[Mesh]) -> tuple[Array, Array]:
    points = np.concatenate([mesh.positions for mesh in meshes])
    return points.min(axis=0), points.max(axis=0)
