"""Mitsuba 3, which reads no glTF: the scene is built from the model."""

from __future__ import annotations

import io
import math
from collections import Counter, defaultdict
from pathlib import Path
from typing import Any

import drjit
import mitsuba
import numpy as np
from PIL import Image

from ..cases.case import Case
from ..cases.model import Array, Material, Mesh, Node, Rgb, Scene, merge
from .renderer import Job

# Both modules take their contents from the variant chosen at run time.
mi: Any = mitsuba
dr: Any = drjit
Plugin = dict[str, Any]

HALF_TURN = np.diag([-1.0, 1.0, -1.0, 1.0])
LUMINANCE = np.array([0.2126, 0.7152, 0.0722])
ROULETTE_DEPTH = 3
FLATTEN_BELOW = 1_000_000
"""Copies of a mesh are flattened, which traces faster, up to this many triangles in all."""
MAX_JIT_INSTANCES = 200
"""Tracing a kernel takes time quadratic in the instances: seconds for 500, hours for 20,000."""
MAX_FLAT_TRIANGLES = {"llvm": 20_000_000, "cuda": 200_000_000}


def _decode(image: bytes) -> Array:
    return np.asarray(Image.open(io.BytesIO(image)).convert("RGB"), np.float32) / 255


def _bitmap(values: Array) -> Plugin:
    bitmap = mi.Bitmap(np.ascontiguousarray(values, np.float32))
    return {"type": "bitmap", "bitmap": bitmap, "raw": True}


def _color(factor: Rgb, image: bytes | None) -> Plugin:
    if image is None:
        return {"type": "rgb", "value": list(factor)}
    srgb = _decode(image)
    return _bitmap(
        np.where(srgb <= 0.04045, srgb / 12.92, ((srgb + 0.055) / 1.055) ** 2.4) * factor
    )


def _channel(factor: float, image: bytes | None, index: int) -> Plugin | float:
    return _bitmap(_decode(image)[..., index] * factor) if image and factor else float(factor)


def _bsdf(material: Material) -> Plugin:
    """The cheapest plugin that expresses the material."""
    color = _color(material.color, material.color_map)
    bsdf: Plugin
    if material.lambertian:
        bsdf = {"type": "diffuse", "reflectance": color}
    elif material.transmission == 1 and material.roughness == material.metallic == 0:
        bsdf = {"type": "dielectric", "int_ior": material.ior, "ext_ior": 1.0}
        bsdf["specular_transmittance"] = color
    else:
        f0 = ((material.ior - 1) / (material.ior + 1)) ** 2 * material.specular
        bsdf = {
            "type": "principled",
            "base_color": color,
            "roughness": _channel(material.roughness, material.metal_rough_map, 1),
            "metallic": _channel(material.metallic, material.metal_rough_map, 2),
            "specular": max(f0 / 0.08, 1e-3),
            "spec_trans": float(material.transmission),
        }
    if material.normal_map:
        bsdf = {"type": "normalmap", "normalmap": _bitmap(_decode(material.normal_map)), "b": bsdf}
    return bsdf if material.transmission else {"type": "twosided", "b": bsdf}


def _shape(mesh: Mesh, bsdf: Any, light_weight: float = 0) -> Any:
    properties = mi.Properties()
    properties["bsdf"] = bsdf
    properties["face_normals"] = mesh.normals is None
    if mesh.material.emits:
        radiance = _color(mesh.material.emission, mesh.material.emission_map)
        light = {"type": "area", "radiance": radiance, "sampling_weight": light_weight}
        properties["emitter"] = mi.load_dict(light)
    has = mesh.normals is not None, mesh.uvs is not None
    shape = mi.Mesh("", len(mesh.positions), len(mesh.faces), properties, *has)
    params = mi.traverse(shape)
    params["vertex_positions"] = mesh.positions.astype(np.float32).ravel()
    params["faces"] = mesh.faces.astype(np.uint32).ravel()
    if mesh.uvs is not None:
        params["vertex_texcoords"] = mesh.uvs.astype(np.float32).ravel()
    params.update()
    if mesh.normals is not None:  # Set last, because new positions make Mitsuba recompute them.
        params["vertex_normals"] = mesh.normals.astype(np.float32).ravel()
        params.update()
    return shape


def _back_side(mesh: Mesh) -> Mesh:
    """Mitsuba's emitters are one-sided, so a two-sided one gets a flipped copy just behind it."""
    corners = mesh.faces[:, ::-1].ravel()
    triangles = mesh.positions[corners].reshape(-1, 3, 3)
    facing = np.cross(triangles[:, 1] - triangles[:, 0], triangles[:, 2] - triangles[:, 0])
    facing /= np.maximum(np.linalg.norm(facing, axis=1, keepdims=True), 1e-20)
    gap = 1e-5 * (1 + np.abs(triangles).max())
    return Mesh(
        (triangles + gap * facing[:, None]).reshape(-1, 3),
        np.arange(len(corners)).reshape(-1, 3),
        mesh.material,
        None if mesh.normals is None else -mesh.normals[corners],
        None if mesh.uvs is None else mesh.uvs[corners],
    )


def _power(mesh: Mesh) -> float:
    """Textured emitters count as none: Mitsuba samples them rightly only if no UVs overlap."""
    if mesh.material.emission_map or not mesh.material.emits:
        return 0.0
    return float(LUMINANCE @ mesh.material.emission * mesh.face_areas().sum())


def _instanced(model: Scene, movable: Node | None, variant: str) -> set[Node]:
    """The nodes to keep as instances of shape groups."""
    uses = Counter(node.mesh for node in model.nodes if not node.mesh.material.emits)
    shared = {m for m, count in uses.items() if count > 1 and count * len(m.faces) >= FLATTEN_BELOW}
    nodes = {n for n in model.nodes if n.mesh in shared or (movable and n.mesh is movable.mesh)}
    backend = variant.partition("_")[0]
    if backend == "scalar" or len(nodes) <= MAX_JIT_INSTANCES:
        return nodes
    if sum(len(node.mesh.faces) for node in nodes) > MAX_FLAT_TRIANGLES[backend]:
        raise SystemExit(f"{variant}: too many instances to compile, and too large to flatten")
    return {movable} if movable else set()


def _geometry(
    model: Scene, bsdfs: dict[Material, Any], instanced: set[Node], movable: Node | None
) -> Plugin:
    """Instances, and everything else as one mesh per material."""
    groups: dict[Mesh, Any] = {}
    flat: defaultdict[tuple[Material, bool, bool], list[Mesh]] = defaultdict(list)
    shapes: Plugin = {}
    for node in model.nodes:
        mesh, material = node.mesh, node.mesh.material
        if node in instanced:
            if mesh not in groups:
                name = "target" if movable and mesh is movable.mesh else f"mesh{len(groups)}"
                group = {"type": "shapegroup", name: _shape(mesh, bsdfs[material])}
                groups[mesh] = shapes[f"{name}_group"] = mi.load_dict(group)
            to_world = mi.ScalarTransform4f(node.matrix)
            shapes[node.name] = {"type": "instance", "group": groups[mesh], "to_world": to_world}
            continue
        placed = mesh.transformed(node.matrix)
        batch = flat[material, mesh.normals is None, mesh.uvs is None]
        batch.append(placed)
        if material.emits and material.double_sided and not mesh.is_closed():
            batch.append(_back_side(placed))
    merged = [merge(batch) for batch in flat.values()]
    total_power = sum(map(_power, merged)) or 1.0
    for i, mesh in enumerate(merged):
        shapes[f"flat{i}"] = _shape(mesh, bsdfs[mesh.material], _power(mesh) / total_power)
    return shapes


def _environment(path: Path) -> Plugin:
    """Mitsuba centres the picture on +Z, and puts its first and last rows on the very poles.

    Rows added between and beyond the file's own restore the usual texel centres.
    """
    rows = np.array(mi.Bitmap(str(path)), np.float32)[..., :3]
    doubled = np.repeat(np.concatenate([rows[:1], rows, rows[-1:]]), 2, axis=0)[1:-1]
    bitmap = mi.Bitmap((doubled[:-1] + doubled[1:]) / 2)
    return {"type": "envmap", "bitmap": bitmap, "to_world": mi.ScalarTransform4f(HALF_TURN)}


class Mitsuba:
    def __init__(self, case: Case, model: Scene, job: Job, setting: str) -> None:
        mi.set_variant(setting)
        mi.set_log_level(mi.LogLevel.Error)
        self.jit = not mi.variant().startswith("scalar")
        dr.set_flag(dr.JitFlag.KernelHistory, not job.edit)
        assert model.camera is not None
        node, material = model.edit_targets() if job.edit else (None, None)
        sampler = "independent" if job.spp == 1 else "multijitter"
        instanced = _instanced(model, node, mi.variant())
        bsdfs = {m: mi.load_dict(_bsdf(m), optimize=False) for m in model.materials()}
        description: Plugin = {
            "type": "scene",
            # Depth 1 shows the emitters alone, and depth 2 direct light.
            "integrator": {
                "type": "path",
                "max_depth": case.bounces + 1,
                "rr_depth": ROULETTE_DEPTH,
            },
            "sensor": {
                "type": "perspective",
                "fov": math.degrees(model.camera.yfov),
                "fov_axis": "y",
                "near_clip": 0.001,
                "to_world": mi.ScalarTransform4f(model.camera.matrix @ HALF_TURN),
                "sampler": {"type": sampler, "sample_count": job.spp},
                "film": {
                    "type": "hdrfilm",
                    "width": job.width,
                    "height": job.height,
                    "rfilter": {"type": "box"},
                },
            },
            **_geometry(model, bsdfs, instanced, node),
        }
        if case.env:
            description["env"] = _environment(case.env)
        self.scene = mi.load_dict(description, optimize=False)
        self.spp: int = self.scene.sensors()[0].sampler().sample_count()
        self.info: dict[str, str | int] = {
            "version": mi.__version__,
            "variant": mi.variant(),
            "sampler": sampler,
            "instances": len(instanced),
        }
        if node and material:
            self.target = node
            self.params = mi.traverse(self.scene)
            self.vertex_key = next(
                k for k in self.params.keys() if k.endswith("target.vertex_positions")
            )
            self.color_params = mi.traverse(bsdfs[material])
            self.color_key = next(
                k
                for k in self.color_params.keys()
                if k.endswith(("reflectance.value", "base_color.value"))
            )

    def render(self, seed: int) -> None:
        dr.kernel_history_clear()
        self.image = mi.render(self.scene, seed=seed).numpy()

    def picture(self) -> Array:
        return np.array(self.image)

    def sampling_seconds(self, wall_s: float) -> float:
        """For JIT variants the kernels' run time, without tracing and code generation."""
        if not self.jit:
            return wall_s
        return min(wall_s, float(sum(k["execution_time"] for k in dr.kernel_history())) / 1000)

    def move_object(self, rise: float) -> None:
        matrix = self.target.matrix.copy()
        matrix[1, 3] += rise
        self.params[f"{self.target.name}.to_world"] = mi.ScalarTransform4f(matrix)
        self.params.update()

    def set_color(self, color: Rgb) -> None:
        self.color_params[self.color_key] = mi.Color3f(*color)
        self.color_params.update()

    def move_vertices(self, scale: float) -> None:
        positions = self.target.mesh.positions * scale
        self.params[self.vertex_key] = positions.astype(np.float32).ravel()
        self.params.update()
