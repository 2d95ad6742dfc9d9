"""The job of examples/dataset.py in Blender: its meshes, arrangements, passes and files.

Cycles keeps its data between pictures, and neither denoises nor compresses its labels.
`bench/dataset.py` runs this with the example on the module path.
"""

from __future__ import annotations

import argparse
import importlib
import time
from pathlib import Path
from typing import Any

import bpy
import numpy as np
from mathutils import Matrix

job: Any = importlib.import_module("dataset")


def copy_mesh(source: Any) -> Any:
    mesh = bpy.data.meshes.new("shape")
    mesh.from_pydata(source.positions[:].tolist(), [], source.triangles[:].tolist())
    if source.normals is not None:
        mesh.shade_smooth()
    mesh.materials.append(None)
    return mesh


def add(data: Any) -> Any:
    own = bpy.data.objects.new("object", data)
    bpy.context.scene.collection.objects.link(own)
    return own


def configure(size: int, samples: int) -> None:
    scene, layer = bpy.context.scene, bpy.context.view_layer
    render, cycles = scene.render, scene.cycles
    render.engine, render.use_persistent_data = "CYCLES", True
    render.resolution_x = render.resolution_y = size
    render.use_compositing = render.use_sequencer = render.use_motion_blur = False
    cycles.samples, cycles.sampling_pattern = samples, "TABULATED_SOBOL"
    cycles.use_denoising = cycles.use_adaptive_sampling = cycles.use_auto_tile = False
    cycles.sample_clamp_direct = cycles.sample_clamp_indirect = job.CLAMP
    cycles.use_light_tree = False  # It does not pay for one lamp.
    for kind in ("max", "diffuse", "glossy"):
        setattr(cycles, f"{kind}_bounces", job.BOUNCES - 1)  # 0 is direct light only.
    for name in ("z", "normal", "object_index", "material_index", "vector"):
        setattr(layer, f"use_pass_{name}", True)
    scene.view_settings.view_transform = "Khronos PBR Neutral"
    scene.world = bpy.data.worlds.new("ambient")


class Studio:
    def __init__(self) -> None:
        nodes = [node for node in job.Studio("cpu").scene.nodes if node.mesh]
        meshes = {mesh: copy_mesh(mesh) for mesh in {node.mesh for node in nodes}}
        self.objects = [add(meshes[node.mesh]) for node in nodes]
        self.surfaces = []
        for number, own in enumerate(self.objects, 1):
            material = bpy.data.materials.new("material")
            own.material_slots[0].link = "OBJECT"
            own.material_slots[0].material = material
            own.pass_index = material.pass_index = number
            own.rotation_mode = "QUATERNION"
            self.surfaces.append(material.node_tree.nodes["Principled BSDF"].inputs)
        self.lamp = add(bpy.data.lights.new("lamp", "AREA"))
        self.lamp.data.size = job.LAMP_SIDE
        self.camera = bpy.context.scene.camera = add(bpy.data.cameras.new("camera"))
        self.camera.data.angle = job.YFOV

    def arrange(self, seed: int) -> Any:
        new, scene = job.arrange(seed), bpy.context.scene
        for i, inputs in enumerate(self.surfaces):
            inputs["Base Color"].default_value = (*new.colors[i], 1)
            inputs["Roughness"].default_value = new.roughness[i]
            inputs["Metallic"].default_value = new.metalness[i]
        for frame, poses in ((2, new.next_poses), (1, new.poses)):
            for own, pose in zip(self.objects, poses, strict=False):
                own.matrix_basis = Matrix(pose)
                for path in ("location", "rotation_quaternion", "scale"):
                    own.keyframe_insert(path, frame=frame)
        self.lamp.matrix_world, self.lamp.data.color = Matrix(new.lamp_pose), new.lamp_color
        self.lamp.data.energy = new.lamp_nits * np.pi * job.LAMP_SIDE**2
        scene.world.node_tree.nodes["Background"].inputs[0].default_value = (*new.ambient, 1)
        scene.cycles.seed = seed
        return new

    def shoot(self, pose: Any, stem: Path) -> None:
        self.camera.matrix_world = Matrix(pose)
        bpy.ops.render.render()
        render, result = bpy.context.scene.render, bpy.data.images["Render Result"]
        settings = render.image_settings
        settings.media_type, settings.file_format = "IMAGE", "PNG"
        result.save_render(str(stem.with_suffix(".png")))
        settings.media_type, settings.exr_codec = "MULTI_LAYER_IMAGE", "NONE"
        result.save_render(str(stem.with_suffix(".exr")))
        focal = render.resolution_y / 2 / np.tan(job.YFOV / 2)
        middle = (render.resolution_y - 1) / 2
        np.savez(
            stem.with_suffix(".npz"),
            intrinsics=[[focal, 0, middle], [0, focal, middle], [0, 0, 1]],
            extrinsics=np.diag([1, -1, -1, 1]) @ np.linalg.inv(pose),
        )


def main() -> None:
    parser = argparse.ArgumentParser(description="Makes the example's data set with Cycles.")
    parser.add_argument("folder", type=Path)
    for name in ("count", "size", "samples"):
        parser.add_argument(f"--{name}", type=int, required=True)
    given = parser.parse_args()
    bpy.ops.wm.read_factory_settings(use_empty=True)
    configure(given.size, 1)
    studio = Studio()
    studio.shoot(studio.arrange(0).cameras[0], given.folder / "000000")  # Loads the kernels.
    bpy.context.scene.cycles.samples = given.samples
    start = time.perf_counter()
    for first in range(0, given.count, job.VIEWS):
        cameras = studio.arrange(first // job.VIEWS).cameras[: given.count - first]
        for number, pose in enumerate(cameras, first):
            studio.shoot(pose, given.folder / f"{number:06}")
    print(f"{given.count / (time.perf_counter() - start):.3f} pictures a second")


if __name__ == "__main__":
    main()
