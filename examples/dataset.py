"""Makes a labelled data set of random poses, lights and materials.

    python examples/dataset.py data --count 1000

Each picture is a PNG, and an NPZ of depth, normal, instance, material, motion and OpenCV's
intrinsics and extrinsics. Each arrangement is seen by several cameras, and its number is its seed.
"""

from __future__ import annotations

import argparse
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from queue import SimpleQueue
from typing import Any

import numpy as np
from numpy.typing import NDArray

import raywright as rw

OBJECTS, VIEWS, BOUNCES, CLAMP, YFOV, LAMP_SIDE = 12, 4, 8, 10.0, 0.7, 2.0
PASSES = ["depth", "normal", "instance", "material", "motion"]
Floats = NDArray[np.float64]


@dataclass
class Arrangement:
    """What is random. Materials have one more row than there are objects: the ground's."""

    poses: Floats
    next_poses: Floats
    colors: Floats
    roughness: Floats
    metalness: Floats
    lamp_pose: Floats
    lamp_color: tuple[float, float, float]
    lamp_nits: float
    ambient: Floats
    cameras: list[Floats]


def arrange(seed: int) -> Arrangement:
    """Objects over a jittered grid, so that few overlap, and lamp and cameras around them."""
    random = np.random.default_rng(seed)
    uniform = random.uniform

    def around(distance: float, least: float, most: float) -> Floats:
        azimuth, elevation = uniform(0, 2 * np.pi), uniform(least, most)
        level = np.cos(elevation)
        eye = np.array([level * np.sin(azimuth), np.sin(elevation), level * np.cos(azimuth)])
        return rw.look_at(distance * eye, (0, 0.3, 0))

    cells, sizes = random.permutation(16)[:OBJECTS], uniform(0.25, 0.45, (OBJECTS, 1))
    places = np.stack([cells % 4 - 1.5, 1.2 * sizes[:, 0] + 0.1, cells // 4 - 1.5], axis=1)
    places += uniform(-0.1, 0.1, places.shape)
    turns, steps = random.normal(0, 2, (OBJECTS, 3)), random.normal(0, 0.04, (2, OBJECTS, 3))
    return Arrangement(
        poses=rw.transform(places, turns, sizes),
        next_poses=rw.transform(places + steps[0], turns + steps[1], sizes),
        colors=uniform(0.05, 0.85, (OBJECTS + 1, 3)),
        roughness=uniform(0.15, 0.8, OBJECTS + 1),
        metalness=np.append(random.random(OBJECTS) < 0.3, 0).astype(np.float64),
        lamp_pose=around(7, 0.7, 1.3),
        lamp_color=rw.black_body(uniform(4000, 9000)),
        lamp_nits=uniform(15, 35),
        ambient=uniform(0.15, 0.35, 3),
        cameras=[around(uniform(5, 7), 0.35, 1.0) for _ in range(VIEWS)],
    )


def torus(thickness: float, inner: float = 0.7) -> tuple[Floats, NDArray[Any], Floats]:
    """Positions, triangles and normals."""
    ring, tube = (own.ravel() for own in np.mgrid[:64, :32])
    u, v = ring * (np.pi / 32), tube * (np.pi / 16)
    outward = np.stack([np.cos(u), 0 * u, np.sin(u)], axis=1)
    normals = outward * np.cos(v)[:, None] + np.outer(np.sin(v), (0, 1, 0))
    a, b, c, d = (
        (ring + i) % 64 * 32 + (tube + j) % 32 for i, j in ((0, 0), (0, 1), (1, 1), (1, 0))
    )
    triangles = np.stack([a, b, c, a, c, d], axis=1).reshape(-1, 3)
    return inner * outward + thickness * normals, triangles, normals


class Studio:
    """A scene that is built once and then only edited, with its engine."""

    def __init__(self, device: rw.Device | str) -> None:
        self.scene = scene = rw.Scene()
        positions, triangles, normals = torus(0.3)
        ring = scene.add_mesh(positions, triangles, normals=normals)
        shapes = [scene.add_sphere(4), scene.add_box(-0.7, 0.7), ring]
        self.materials = [scene.add_material() for _ in range(OBJECTS + 1)]
        self.objects = [scene.add_object(shapes[i % 3], self.materials[i]) for i in range(OBJECTS)]
        ground = scene.add_quad((0, 0, 0), (50, 0, 0), (0, 0, -50))
        scene.add_object(ground, self.materials[-1])
        self.lamp = scene.add_node()
        self.cameras = [scene.add_camera(rw.Perspective(YFOV)) for _ in range(VIEWS)]
        self.engine = rw.Engine(scene, device, quality="best")

    def shoot(self, seed: int, views: int, size: int, samples: int) -> list[rw.Picture]:
        """The first so many views of one arrangement."""
        new = arrange(seed)
        for i, material in enumerate(self.materials):
            material.base_color = new.colors[i]
            material.set(specular_roughness=new.roughness[i], base_metalness=new.metalness[i])
        sides = (LAMP_SIDE, LAMP_SIDE)
        self.lamp.light = rw.RectangleLight(new.lamp_nits, sides, color=new.lamp_color)
        self.lamp.transform, self.scene.ambient = new.lamp_pose, new.ambient
        for camera, pose in zip(self.cameras, new.cameras, strict=True):
            camera.transform = pose
        for node, pose in zip(self.objects, new.next_poses, strict=True):
            node.transform = pose
        next_moment = self.scene.keyframe()
        for node, pose in zip(self.objects, new.poses, strict=True):
            node.transform = pose
        return self.engine.render_many(
            self.cameras[:views],
            size=(size, size),
            samples=samples,
            bounces=BOUNCES,
            clamp=CLAMP,
            seed=seed,
            passes=PASSES,
            motion_to=next_moment,
        )


def save(picture: rw.Picture, stem: Path) -> None:
    """Writes its colours and its labels."""
    picture.save(stem.with_suffix(".png"))
    camera = {"intrinsics": picture.intrinsics, "extrinsics": picture.extrinsics}
    labels: dict[str, Any] = picture.passes | camera
    np.savez(stem.with_suffix(".npz"), **labels)


def main() -> None:
    """Reads the command line, and makes the pictures."""
    parser = argparse.ArgumentParser(description="Makes a labelled data set.")
    parser.add_argument("folder", type=Path, nargs="?", default=Path("dataset"))
    parser.add_argument("--device", default="auto", help="auto, cpu, gpu, gpu:1 or a name")
    parser.add_argument("--count", type=int, default=64, help="pictures")
    parser.add_argument("--size", type=int, default=256, help="pixels along a side")
    parser.add_argument("--samples", type=int, default=16, help="for each pixel")
    parser.add_argument("--engines", type=int, help="at work at once [default: 2; on a GPU, 8]")
    given = parser.parse_args()
    given.folder.mkdir(parents=True, exist_ok=True)

    start = time.perf_counter()
    device = rw.Device(given.device)
    engines = given.engines or (8 if device.kind == "gpu" else 2)
    # While one's pictures are saved and its scene is edited, the others keep the device busy.
    studios: SimpleQueue[Studio] = SimpleQueue()
    for _ in range(engines):
        studio = Studio(device)
        studio.shoot(0, 1, given.size, 1)  # Compiles the shaders.
        studios.put(studio)

    def make(first: int) -> None:
        studio, views = studios.get(), min(VIEWS, given.count - first)
        try:
            pictures = studio.shoot(first // VIEWS, views, given.size, given.samples)
        finally:
            studios.put(studio)
        for number, picture in enumerate(pictures, first):
            save(picture, given.folder / f"{number:06}")

    ready = time.perf_counter()
    with ThreadPoolExecutor(engines) as pool:
        list(pool.map(make, range(0, given.count, VIEWS)))
    rate = given.count / (time.perf_counter() - ready)
    print(f"{rate:.2f} pictures a second on {device.name}, after {ready - start:.2f} s to start")


if __name__ == "__main__":
    main()
