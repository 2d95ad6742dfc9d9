"""Procedural meshes and placements."""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np

from .model import Array, Camera, Material, Mesh, merge

Point = Sequence[float] | Array


def quad(centre: Point, half_u: Point, half_v: Point, material: Material) -> Mesh:
    """Faces along `half_u` cross `half_v`."""
    signs = np.array([[-1, -1], [1, -1], [1, 1], [-1, 1]], float)
    corners = signs @ np.array([half_u, half_v]) + centre
    return Mesh(corners, np.array([[0, 1, 2], [0, 2, 3]]), material)


def ground(half: float, material: Material, height: float = 0) -> Mesh:
    return quad((0, height, 0), (0, 0, half), (half, 0, 0), material)


def box(low: Point, high: Point, material: Material) -> Mesh:
    centre, half = np.add(low, high) / 2, np.diag(np.subtract(high, low) / 2)
    return merge(
        [
            quad(centre + sign * half[axis], sign * half[axis - 2], half[axis - 1], material)
            for axis in range(3)
            for sign in (1, -1)
        ]
    )


def sphere(level: int, material: Material) -> Mesh:
    """Unit sphere of 8 * 4**level triangles, smooth unless it is the bare octahedron."""
    points = np.concatenate([np.eye(3), -np.eye(3)])
    ring = [(0, 1), (1, 3), (3, 4), (4, 0)]
    faces = np.array([(a, b, 2) for a, b in ring] + [(b, a, 5) for a, b in ring])
    for _ in range(level):
        ends = np.sort(faces[:, [0, 1, 1, 2, 2, 0]].reshape(-1, 2))
        edges, which = np.unique(ends, axis=0, return_inverse=True)
        (a, b, c), (ab, bc, ca) = faces.T, which.reshape(-1, 3).T + len(points)
        faces = np.stack([a, ab, ca, b, bc, ab, c, ca, bc, ab, bc, ca], axis=1).reshape(-1, 3)
        points = np.concatenate([points, points[edges].sum(axis=1)])
        points /= np.linalg.norm(points, axis=1, keepdims=True)
    return Mesh(points, faces, material, points if level else None)


def knot(p: int, q: int, material: Material, steps: int = 208, sides: int = 12) -> Mesh:
    """A tube along the (p, q) torus knot, about two units wide, standing on y = 0."""
    t = np.linspace(0, 2 * np.pi, steps, endpoint=False)[:, None]
    radial = np.hstack([np.cos(p * t), np.sin(p * t), 0 * t])
    outward = radial * np.cos(q * t) + np.sin(q * t) * (0, 0, 1)
    path = 0.6 * radial + 0.28 * outward
    across = np.cross(np.roll(path, -1, axis=0) - np.roll(path, 1, axis=0), outward)
    across /= np.linalg.norm(across, axis=1, keepdims=True)
    angle = np.linspace(0, 2 * np.pi, sides, endpoint=False)[:, None]
    normals = outward[:, None] * np.cos(angle) + across[:, None] * np.sin(angle)
    points = (path[:, None] + 0.11 * normals).reshape(-1, 3)
    points[:, 1] -= points[:, 1].min()
    a = np.arange(steps * sides).reshape(steps, sides)
    b, d = np.roll(a, -1, axis=1), np.roll(a, -1, axis=0)
    faces = np.stack([a, b, np.roll(b, -1, axis=0), a, np.roll(b, -1, axis=0), d], axis=-1)
    return Mesh(points, faces.reshape(-1, 3), material, normals.reshape(-1, 3))


def place(at: Point, scale: float | Point = 1, yaw: float = 0) -> Array:
    cos, sin = math.cos(yaw), math.sin(yaw)
    matrix = np.eye(4)
    matrix[:3, :3] = np.array([[cos, 0, sin], [0, 1, 0], [-sin, 0, cos]]) * scale
    matrix[:3, 3] = at
    return matrix


def look(eye: Point, target: Point, yfov_degrees: float) -> Camera:
    back = np.subtract(eye, target, dtype=float)
    right = np.cross((0, 1, 0), back)
    axes = np.stack([right, np.cross(back, right), back], axis=1)
    matrix = place(eye)
    matrix[:3, :3] = axes / np.linalg.norm(axes, axis=0)
    return Camera(matrix, math.radians(yfov_degrees))
