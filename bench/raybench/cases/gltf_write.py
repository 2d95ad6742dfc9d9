"""Writes the model as one .glb file, with a unique name on every node and material."""

from __future__ import annotations

import json
import struct
from collections import defaultdict
from pathlib import Path
from typing import Any

import numpy as np

from .model import Array, Json, Material, Mesh, Scene

COMPONENTS = {"uint16": 5123, "uint32": 5125, "float32": 5126}
VERTEX_BUFFER, INDEX_BUFFER = 34962, 34963


def write(scene: Scene, path: Path) -> None:
    path.write_bytes(_Writer().glb(scene))


def _placement(matrix: Array) -> Json:
    if np.array_equal(matrix, np.eye(4)):
        return {}
    return {"matrix": [float(f"{value:.7g}") if value else 0 for value in matrix.T.flat]}


class _Writer:
    def __init__(self) -> None:
        self.lists: defaultdict[str, list[Json]] = defaultdict(list)
        self.binary = bytearray()
        self.textures: dict[bytes, int] = {}

    def add(self, kind: str, **item: Any) -> int:
        self.lists[kind].append(item)
        return len(self.lists[kind]) - 1

    def view(self, data: bytes, **extra: int) -> int:
        start = len(self.binary)
        self.binary += data + bytes(-len(data) % 4)
        return self.add("bufferViews", buffer=0, byteOffset=start, byteLength=len(data), **extra)

    def accessor(self, values: Array, dtype: str) -> int:
        values = values.astype(dtype)
        is_index = values.ndim == 1
        bounds = {} if is_index else {"min": values.min(0).tolist(), "max": values.max(0).tolist()}
        target = INDEX_BUFFER if is_index else VERTEX_BUFFER
        return self.add(
            "accessors",
            bufferView=self.view(values.tobytes(), target=target),
            componentType=COMPONENTS[dtype],
            count=len(values),
            type="SCALAR" if is_index else f"VEC{values.shape[1]}",
            **bounds,
        )

    def texture(self, key: str, image: bytes | None) -> Json:
        if image is None:
            return {}
        if image not in self.textures:
            mime = "image/png" if image.startswith(b"\x89PNG") else "image/jpeg"
            source = self.add("images", bufferView=self.view(image), mimeType=mime)
            self.textures[image] = self.add("textures", source=source)
        return {key: {"index": self.textures[image]}}

    def material(self, material: Material) -> int:
        strength = max(1.0, *material.emission)
        extensions: Json = {}
        if material.specular != 1:
            extensions["KHR_materials_specular"] = {"specularFactor": material.specular}
        if material.transmission:
            extensions["KHR_materials_transmission"] = {"transmissionFactor": material.transmission}
            extensions["KHR_materials_volume"] = {"thicknessFactor": 1.0}
        if material.transmission or material.ior != 1.5:
            extensions["KHR_materials_ior"] = {"ior": material.ior}
        if strength > 1:
            extensions["KHR_materials_emissive_strength"] = {"emissiveStrength": strength}
        return self.add(
            "materials",
            name=f"m{len(self.lists['materials'])}",
            pbrMetallicRoughness={
                "baseColorFactor": [*material.color, 1.0],
                "metallicFactor": material.metallic,
                "roughnessFactor": material.roughness,
                **self.texture("baseColorTexture", material.color_map),
                **self.texture("metallicRoughnessTexture", material.metal_rough_map),
            },
            emissiveFactor=[channel / strength for channel in material.emission],
            doubleSided=material.double_sided,
            extensions=extensions,
            **self.texture("normalTexture", material.normal_map),
            **self.texture("emissiveTexture", material.emission_map),
        )

    def mesh(self, mesh: Mesh, material: int) -> int:
        arrays = {"POSITION": mesh.positions, "NORMAL": mesh.normals, "TEXCOORD_0": mesh.uvs}
        attributes = {k: self.accessor(v, "float32") for k, v in arrays.items() if v is not None}
        index_type = "uint16" if len(mesh.positions) < 0xFFFF else "uint32"
        indices = self.accessor(mesh.faces.ravel(), index_type)
        primitive = {"attributes": attributes, "indices": indices, "material": material}
        return self.add("meshes", primitives=[primitive])

    def glb(self, scene: Scene) -> bytes:
        if scene.camera is None:
            raise ValueError("a case needs a camera")
        materials = {material: self.material(material) for material in scene.materials()}
        meshes = {mesh: self.mesh(mesh, materials[mesh.material]) for mesh in scene.meshes()}
        for i, node in enumerate(scene.nodes):
            self.add("nodes", name=f"n{i}", mesh=meshes[node.mesh], **_placement(node.matrix))
        lens = {"yfov": scene.camera.yfov, "znear": 0.001}
        camera = self.add("cameras", type="perspective", perspective=lens)
        self.add("nodes", name="camera", camera=camera, **_placement(scene.camera.matrix))
        self.add("scenes", nodes=list(range(len(self.lists["nodes"]))))
        self.add("buffers", byteLength=len(self.binary))
        doc: Json = {"asset": {"version": "2.0"}, "scene": 0, **self.lists}
        if used := sorted({name for m in self.lists["materials"] for name in m["extensions"]}):
            doc["extensionsUsed"] = used
        text = json.dumps(doc, separators=(",", ":")).encode()
        text += b" " * (-len(text) % 4)
        body = struct.pack("<I4s", len(text), b"JSON") + text
        body += struct.pack("<I4s", len(self.binary), b"BIN\0") + self.binary
        return struct.pack("<4sII", b"glTF", 2, 12 + len(body)) + body
