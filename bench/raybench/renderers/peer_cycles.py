"""Blender Cycles, fed by Blender's own glTF importer."""

from __future__ import annotations

import math
import tempfile
import time
from pathlib import Path
from typing import Any

import bpy
import numpy as np

from ..cases.case import Case
from ..cases.model import Array, Material, Rgb, Scene
from .renderer import Job

GPU_BACKENDS = ("OPTIX", "CUDA", "HIP", "ONEAPI", "METAL")


def _principled(material: Any) -> Any:
    return next(n for n in material.node_tree.nodes if n.type == "BSDF_PRINCIPLED")


def _copy_input(tree: Any, source: Any, target: Any) -> None:
    target.default_value = source.default_value
    if source.is_linked:
        tree.links.new(source.links[0].from_socket, target)


def _tune_material(spec: Material, back_visible: bool) -> None:
    """Uses the cheapest equivalent nodes, and makes emission one-sided where glTF says so."""
    material = bpy.data.materials[spec.name]
    tree, principled = material.node_tree, _principled(material)
    output = next(n for n in tree.nodes if n.type == "OUTPUT_MATERIAL")
    for link in output.inputs["Volume"].links:  # Cases hold no absorbing media.
        tree.links.remove(link)
    principled.distribution = "GGX"
    surface = principled
    if spec.lambertian:
        surface = tree.nodes.new("ShaderNodeBsdfDiffuse")
        _copy_input(tree, principled.inputs["Base Color"], surface.inputs["Color"])
        _copy_input(tree, principled.inputs["Normal"], surface.inputs["Normal"])
    if spec.emits:
        glow = tree.nodes.new("ShaderNodeEmission")
        _copy_input(tree, principled.inputs["Emission Color"], glow.inputs["Color"])
        _copy_input(tree, principled.inputs["Emission Strength"], glow.inputs["Strength"])
        principled.inputs["Emission Strength"].default_value = 0
        material.cycles.emission_sampling = "FRONT_BACK" if spec.double_sided else "FRONT"
        if back_visible and not spec.double_sided:
            # Mixing shaders, unlike scaling the strength, leaves the light tree its power estimate.
            front = tree.nodes.new("ShaderNodeMixShader")
            geometry = tree.nodes.new("ShaderNodeNewGeometry")
            tree.links.new(geometry.outputs["Backfacing"], front.inputs[0])
            tree.links.new(glow.outputs[0], front.inputs[1])
            glow = front
        both = tree.nodes.new("ShaderNodeAddShader")
        tree.links.new(surface.outputs[0], both.inputs[0])
        tree.links.new(glow.outputs[0], both.inputs[1])
        surface = both
    # This also bypasses the importer's back-face culling: every surface blocks from both sides.
    tree.links.new(surface.outputs[0], output.inputs["Surface"])


def _world(env: Path) -> Any:
    world = bpy.data.worlds.new("env")
    tree = world.node_tree
    direction = tree.nodes.new("ShaderNodeTexCoord")
    turn = tree.nodes.new("ShaderNodeMapping")
    # Blender centres the picture on its +X; glTF's -Z is Blender's +Y.
    turn.inputs["Rotation"].default_value[2] = -math.pi / 2
    texture = tree.nodes.new("ShaderNodeTexEnvironment")
    texture.image = bpy.data.images.load(str(env))
    tree.links.new(direction.outputs["Generated"], turn.inputs["Vector"])
    tree.links.new(turn.outputs[0], texture.inputs["Vector"])
    tree.links.new(texture.outputs["Color"], tree.nodes["Background"].inputs["Color"])
    return world


def _enable_gpu() -> str:
    preferences = bpy.context.preferences.addons["cycles"].preferences
    offered = [item[0] for item in preferences.get_device_types(bpy.context)]
    for backend in GPU_BACKENDS:
        if backend not in offered:
            continue
        preferences.compute_device_type = backend
        devices = preferences.get_devices_for_type(backend)
        if any(device.type == backend for device in devices):
            for device in devices:
                device.use = device.type == backend
            return backend
    raise SystemExit("Cycles finds no usable GPU")


class Cycles:
    def __init__(self, case: Case, model: Scene, job: Job, setting: str) -> None:
        bpy.ops.wm.read_factory_settings(use_empty=True)
        backend = _enable_gpu() if job.device == "gpu" else "CPU"
        bpy.ops.import_scene.gltf(
            filepath=str(case.glb), import_select_created_objects=False, loglevel=40
        )
        self.scene, self.spp = bpy.context.scene, job.spp
        emitters = [mesh for mesh in model.meshes() if mesh.material.emits]
        back_visible = {mesh.material for mesh in emitters if not mesh.is_closed()}
        for material in model.materials():
            _tune_material(material, material in back_visible)
        self.scene.world = _world(case.env) if case.env else None
        self.scene.camera = bpy.data.objects["camera"]
        self._configure(case, job, setting)
        sampler = self.scene.cycles.sampling_pattern
        self.info: dict[str, str | int] = {
            "version": bpy.app.version_string,
            "variant": backend,
            "sampler": sampler,
        }
        if job.edit:
            node, material = model.edit_targets()
            self.target = bpy.data.objects[node.name]
            self.height = self.target.location.z
            self.positions = np.empty(3 * len(self.target.data.vertices), np.float32)
            self.target.data.attributes["position"].data.foreach_get("vector", self.positions)
            nodes = bpy.data.materials[material.name].node_tree.nodes
            kind = "BSDF_DIFFUSE" if material.lambertian else "BSDF_PRINCIPLED"
            self.color = next(n for n in nodes if n.type == kind).inputs[0]

    def _configure(self, case: Case, job: Job, setting: str) -> None:
        render, cycles = self.scene.render, self.scene.cycles
        render.engine = "CYCLES"
        render.resolution_x, render.resolution_y = job.width, job.height
        render.resolution_percentage = 100
        render.use_persistent_data = True
        render.use_compositing = render.use_sequencer = False
        render.image_settings.file_format = "OPEN_EXR"
        render.image_settings.color_depth = "32"
        cycles.device = job.device.upper()
        cycles.samples = job.spp
        cycles.sampling_pattern = "TABULATED_SOBOL"
        cycles.use_denoising = cycles.use_adaptive_sampling = cycles.use_auto_tile = False
        cycles.sample_clamp_direct = cycles.sample_clamp_indirect = 0
        cycles.blur_glossy = cycles.light_sampling_threshold = 0
        cycles.caustics_reflective = cycles.caustics_refractive = True
        cycles.use_light_tree = setting == "light_tree"
        cycles.pixel_filter_type, cycles.filter_width = "BOX", 1.0
        for kind in ("max", "diffuse", "glossy", "transmission"):
            setattr(cycles, f"{kind}_bounces", case.bounces - 1)  # 0 is direct light only.

    def render(self, seed: int) -> None:
        if self.scene.cycles.seed != seed:
            self.scene.cycles.seed = seed
        bpy.ops.render.render()

    def picture(self) -> Array:
        with tempfile.TemporaryDirectory() as folder:
            path = str(Path(folder) / "picture.exr")
            bpy.data.images["Render Result"].save_render(path)
            image = bpy.data.images.load(path)
            pixels = np.empty((image.size[1], image.size[0], 4), np.float32)
            image.pixels.foreach_get(pixels.ravel())
            bpy.data.images.remove(image)
        return pixels[::-1, :, :3]

    def sampling_seconds(self, wall_s: float) -> float:
        """Takes off the fixed cost of a render, found from one-sample renders."""
        self.scene.cycles.samples = 1
        times = []
        for seed in (2, 3, 4):
            start = time.perf_counter()
            self.render(seed)
            times.append(time.perf_counter() - start)
        self.scene.cycles.samples = self.spp
        extra_s = wall_s - float(np.median(times))
        if self.spp == 1 or extra_s <= 0:
            raise SystemExit("too few samples to tell sampling from fixed costs: raise --spp")
        return min(wall_s, extra_s * self.spp / (self.spp - 1))

    def move_object(self, rise: float) -> None:
        self.target.location.z = self.height + rise

    def set_color(self, color: Rgb) -> None:
        self.color.default_value = (*color, 1.0)

    def move_vertices(self, scale: float) -> None:
        self.target.data.attributes["position"].data.foreach_set("vector", self.positions * scale)
        self.target.data.update()
