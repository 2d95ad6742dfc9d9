"""Builds the scene of each case."""

from __future__ import annotations

import json
import math
import random
from pathlib import Path

import numpy as np

from . import assets, gltf_read
from .model import Array, Material, Node, Rgb, Scene, merge
from .shapes import box, ground, knot, look, place, quad, sphere


def matte(color: Rgb) -> Material:
    return Material(color, specular=0)


def lamp(radiance: Rgb) -> Material:
    return Material((0, 0, 0), specular=0, emission=radiance)


def _cornell_box(left: Material, right: Material) -> Scene:
    white = matte((0.73, 0.73, 0.73))
    meshes = [
        ground(1, white),
        quad((0, 2, 0), (1, 0, 0), (0, 0, 1), white),
        quad((0, 1, -1), (1, 0, 0), (0, 1, 0), white),
        quad((-1, 1, 0), (0, 1, 0), (0, 0, 1), matte((0.63, 0.065, 0.05))),
        quad((1, 1, 0), (0, 0, 1), (0, 1, 0), matte((0.14, 0.45, 0.09))),
        quad((0, 1.99, 0), (0.25, 0, 0), (0, 0, 0.25), lamp((17, 12, 4))),
    ]
    balls = [
        Node(sphere(4, left), place((-0.45, 0.401, -0.3), 0.4)),
        Node(sphere(4, right), place((0.45, 0.401, 0.3), 0.4)),
    ]
    return Scene([*map(Node, meshes), *balls], look((0, 1, 3.9), (0, 1, 0), 38))


def cornell() -> Scene:
    metal = Material((0.95, 0.8, 0.5), metallic=1, roughness=0.3)
    return _cornell_box(metal, Material(roughness=0, transmission=1, ior=1.5))


def cornell_diffuse() -> Scene:
    scene = _cornell_box(matte((0.8, 0.7, 0.4)), matte((0.4, 0.5, 0.8)))
    for mesh in scene.meshes():
        mesh.normals = None  # Renderers differ in how they repair shading normals.
    return scene


def furnace() -> Scene:
    """White under white: every pixel tends to one, less what the bounce limit cuts off."""
    white = matte((1, 1, 1))
    shape = knot(2, 3, white)
    shape.normals = None  # Shading normals would break the conservation of energy.
    nodes = [Node(shape), Node(box((-1, -0.2, -1), (1, 0, 1), white))]
    return Scene(nodes, look((1.5, 2, 3.5), (0, 0.6, 0), 38))


def hero(asset: Path, dropped: list[str]) -> Scene:
    meshes = assets.load(asset, dropped)
    if not meshes:
        raise ValueError(f"{asset.name}: all its meshes are see-through, or dropped")
    low, high = assets.bounds(meshes)
    scale = 2 / (high - low).max()
    foot = (low + high) / 2
    foot[1] = low[1]
    nodes = [Node(mesh.transformed(place(-foot * scale, scale))) for mesh in meshes]
    nodes.append(Node(ground(20, matte((0.35, 0.35, 0.35)))))
    centre = np.array([0, (high - low)[1] * scale / 2, 0])
    distance = np.linalg.norm(high - low) * scale
    return Scene(nodes, look(centre + distance * np.array([0.7, 0.4, 0.8]), centre, 40))


def interior(asset: Path, setup_file: Path) -> Scene:
    setup = json.loads(setup_file.read_text())
    meshes = assets.load(asset, setup.get("drop_materials", []))
    if "crop" in setup:
        meshes = assets.crop(meshes, *np.array(setup["crop"]))
    low, high = assets.bounds(meshes)
    centre, half = (low + high) / 2, (high - low) / 2
    meshes.append(ground(100, matte((0.3, 0.3, 0.3)), low[1] - 0.01))
    if setup.get("add_ceiling"):
        top = (centre[0], high[1] - 0.005, centre[2])
        meshes.append(quad(top, (half[0], 0, 0), (0, 0, half[2]), matte((0.8, 0.8, 0.8))))
    warm = lamp((40, 33, 24))
    meshes += [quad(at, (0.2, 0, 0), (0, 0, 0.2), warm) for at in setup.get("lamps", [])]
    camera = gltf_read.read(asset).camera
    if "eye" in setup:
        camera = look(setup["eye"], setup["target"], setup.get("yfov_degrees", 60))
    return Scene([Node(mesh) for mesh in meshes], camera)


def instances(seed: int) -> Scene:
    rng = random.Random(seed)
    meshes = [
        knot(2, 3, Material((0.7, 0.15, 0.1), roughness=0.4)),
        knot(3, 2, Material((0.95, 0.75, 0.35), metallic=1, roughness=0.35)),
        knot(2, 5, matte((0.2, 0.5, 0.2))),
        knot(3, 4, Material((0.15, 0.3, 0.7), roughness=0.6)),
    ]
    nodes = [Node(ground(400, matte((0.4, 0.38, 0.35))))]
    for i in range(20_000):
        at = (1.6 * (i % 160 - 80 + rng.random()), 0, -1.6 * (i // 160 + rng.random()))
        matrix = place(at, rng.uniform(0.5, 1.1), rng.uniform(0, math.tau))
        # Rounding keeps the file small, and the axes of a turn about Y stay at right angles.
        nodes.append(Node(meshes[int(rng.random() * len(meshes))], matrix.round(2)))
    return Scene(nodes, look((0, 14, 4), (0, 0, -24), 50))


def lights(seed: int) -> Scene:
    rng = random.Random(seed)
    tints = [(1, 0.6, 0.25), (0.3, 0.55, 1), (1, 0.25, 0.2), (0.4, 1, 0.45)]
    powers = [4, 16, 64, 256, 1024]
    bulbs = [sphere(0, lamp((r * p, g * p, b * p))) for p in powers for r, g, b in tints]
    pale, blocks = matte((0.6, 0.6, 0.6)), []
    nodes = [Node(ground(40, Material((0.4, 0.4, 0.4), roughness=0.45)))]
    for x in range(-20, 20, 2):
        for z in range(-20, 20, 2):
            blocks.append(box((x, -0.1, z), (x + 0.9, rng.uniform(0.5, 3), z + 0.9), pale))
            for _ in range(5):  # In the two streets beside the block, dim ones more often.
                across, along = rng.uniform(1.1, 1.8), rng.uniform(0, 2)
                dx, dz = (across, along) if rng.random() < 0.5 else (along, across)
                at = (x + dx, rng.uniform(0.2, 2.5), z + dz)
                level, tint = int(rng.random() ** 2.5 * len(powers)), int(rng.random() * len(tints))
                matrix = place(at, rng.uniform(0.02, 0.05)).round(3)
                nodes.append(Node(bulbs[level * len(tints) + tint], matrix))
    return Scene([*nodes, Node(merge(blocks))], look((13, 13, 19), (3, 0, 5), 45))


def sky(width: int = 512) -> Array:
    """A blue gradient with a soft, warm sun: an environment that needs no asset."""
    polar = (np.arange(width // 2)[:, None, None] + 0.5) * math.tau / width
    azimuth = (np.arange(width)[:, None] + 0.5) * math.tau / width
    sun_polar, sun_azimuth = 0.9, 4.9
    across = np.sin(polar) * math.sin(sun_polar) * np.cos(azimuth - sun_azimuth)
    cos_to_sun = np.cos(polar) * math.cos(sun_polar) + across
    up = np.maximum(np.cos(polar), 0)
    gradient = up * (0.2, 0.35, 0.7) + (1 - up) * (0.6, 0.65, 0.7)
    return np.asarray(gradient + np.exp(200 * (cos_to_sun - 1)) * (80, 70, 55))
