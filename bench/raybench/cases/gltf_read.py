"""Reads .glb and .gltf files into the model. What the model lacks is left out."""

from __future__ import annotations

import base64
import json
import struct
from pathlib import Path
from urllib.parse import unquote

import numpy as np

from .model import Array, Camera, Json, Material, Mesh, Node, Scene

DTYPES = {5120: "i1", 5121: "u1", 5122: "<i2", 5123: "<u2", 5125: "<u4", 5126: "<f4"}
WIDTHS = {"SCALAR": 1, "VEC2": 2, "VEC3": 3, "VEC4": 4}
TRIANGLES = 4


def read(path: Path) -> Scene:
    return _Reader(path).scene()


def files(path: Path) -> list[Path]:
    """The file itself and, for a .gltf, the buffers and images beside it."""
    if path.suffix != ".gltf":
        return [path]
    doc = json.loads(path.read_bytes())
    uris = [item["uri"] for item in doc["buffers"] + doc.get("images", []) if "uri" in item]
    return [path, *(path.parent / unquote(uri) for uri in uris if not uri.startswith("data:"))]


def _local_matrix(node: Json) -> Array:
    if "matrix" in node:
        return np.array(node["matrix"], float).reshape(4, 4).T
    x, y, z, w = node.get("rotation", (0, 0, 0, 1))
    skew = np.array([[0, -z, y], [z, 0, -x], [-y, x, 0]], float)
    matrix = np.eye(4)
    matrix[:3, :3] = (np.eye(3) + 2 * w * skew + 2 * skew @ skew) * node.get("scale", 1)
    matrix[:3, 3] = node.get("translation", 0)
    return matrix


class _Reader:
    def __init__(self, path: Path) -> None:
        self.folder = path.parent
        text, binary = path.read_bytes(), b""
        if text[:4] == b"glTF":
            (length,) = struct.unpack_from("<I", text, 12)
            text, binary = text[20 : 20 + length], text[28 + length :]
        self.doc: Json = json.loads(text)
        for name in self.doc.get("extensionsRequired", []):
            if name in (
                "KHR_draco_mesh_compression",
                "KHR_meshopt_compression",
                "KHR_texture_basisu",
            ):
                raise ValueError(f"{path.name}: {name} is not supported")
        self.buffers = [self.uri(b["uri"]) if "uri" in b else binary for b in self.doc["buffers"]]
        self.views = [self.view(view) for view in self.doc["bufferViews"]]
        self.images = [
            self.uri(i["uri"]) if "uri" in i else self.views[i["bufferView"]]
            for i in self.doc.get("images", [])
        ]
        self.materials = [self.material(m) for m in self.doc.get("materials", [])]
        self.materials.append(self.material({}))  # The default, found at index -1.

    def uri(self, uri: str) -> bytes:
        if uri.startswith("data:"):
            return base64.b64decode(uri.partition(",")[2])
        return (self.folder / unquote(uri)).read_bytes()

    def view(self, view: Json) -> bytes:
        packed = view.get("extensions", {}).get("EXT_meshopt_compression")
        source = packed or view
        start = source.get("byteOffset", 0)
        data: bytes = self.buffers[source["buffer"]][start : start + source["byteLength"]]
        if not packed:
            return data
        import meshopt  # Only source assets are ever compressed, never cases.

        layout = packed["count"], packed["byteStride"], packed["mode"], packed.get("filter")
        return bytes(meshopt.decode_gltf_buffer(data, *layout).tobytes())

    def accessor(self, index: int) -> Array:
        spec = self.doc["accessors"][index]
        if "sparse" in spec:
            raise ValueError("sparse accessors are not supported")
        dtype, width = np.dtype(DTYPES[spec["componentType"]]), WIDTHS[spec["type"]]
        stride = self.doc["bufferViews"][spec["bufferView"]].get("byteStride")
        values: Array = np.ndarray(
            (spec["count"], width),
            dtype,
            self.views[spec["bufferView"]],
            spec.get("byteOffset", 0),
            (stride or width * dtype.itemsize, dtype.itemsize),
        )
        return values / np.iinfo(dtype).max if spec.get("normalized") else values

    def texture(self, info: Json | None) -> bytes | None:
        if info is None or info.get("texCoord", 0) != 0:
            return None
        texture = self.doc["textures"][info["index"]]
        source: int = texture.get("extensions", {}).get("EXT_texture_webp", texture)["source"]
        return self.images[source]

    def material(self, spec: Json) -> Material:
        def extension(name: str, key: str, default: float) -> float:
            found = spec.get("extensions", {}).get(f"KHR_materials_{name}", {})
            return float(found.get(key, default))

        pbr = spec.get("pbrMetallicRoughness", {})
        strength = extension("emissive_strength", "emissiveStrength", 1)
        r, g, b = spec.get("emissiveFactor", (0, 0, 0))
        return Material(
            color=tuple(pbr.get("baseColorFactor", (1.0, 1.0, 1.0))[:3]),
            metallic=pbr.get("metallicFactor", 1.0),
            roughness=pbr.get("roughnessFactor", 1.0),
            specular=extension("specular", "specularFactor", 1),
            transmission=extension("transmission", "transmissionFactor", 0),
            ior=extension("ior", "ior", 1.5),
            emission=(r * strength, g * strength, b * strength),
            double_sided=spec.get("doubleSided", False),
            alpha_mode=spec.get("alphaMode", "OPAQUE"),
            color_map=self.texture(pbr.get("baseColorTexture")),
            metal_rough_map=self.texture(pbr.get("metallicRoughnessTexture")),
            normal_map=self.texture(spec.get("normalTexture")),
            emission_map=self.texture(spec.get("emissiveTexture")),
            name=spec.get("name", ""),
        )

    def baked_uvs(self, primitive: Json) -> Array:
        """The first UV set, with the colour texture's KHR_texture_transform applied."""
        spec = self.doc["materials"][primitive["material"]] if "material" in primitive else {}
        info = spec.get("pbrMetallicRoughness", {}).get("baseColorTexture", {})
        change = info.get("extensions", {}).get("KHR_texture_transform", {})
        cos, sin = np.cos(change.get("rotation", 0)), np.sin(change.get("rotation", 0))
        uvs = self.accessor(primitive["attributes"]["TEXCOORD_0"]) * change.get("scale", 1.0)
        return np.asarray(uvs @ np.array([[cos, -sin], [sin, cos]]) + change.get("offset", 0))

    def mesh(self, primitive: Json) -> Mesh:
        attributes = primitive["attributes"]
        positions = self.accessor(attributes["POSITION"]).astype(float)
        indexed = "indices" in primitive
        indices = self.accessor(primitive["indices"]) if indexed else np.arange(len(positions))
        return Mesh(
            positions,
            indices.astype(np.int64).reshape(-1, 3),
            self.materials[primitive.get("material", -1)],
            self.accessor(attributes["NORMAL"]) if "NORMAL" in attributes else None,
            self.baked_uvs(primitive) if "TEXCOORD_0" in attributes else None,
        )

    def scene(self) -> Scene:
        meshes = [
            [self.mesh(p) for p in mesh["primitives"] if p.get("mode", TRIANGLES) == TRIANGLES]
            for mesh in self.doc["meshes"]
        ]
        scene = Scene([])

        def visit(index: int, parent: Array) -> None:
            node = self.doc["nodes"][index]
            matrix = parent @ _local_matrix(node)
            if "mesh" in node:
                scene.nodes += [Node(m, matrix, node.get("name", "")) for m in meshes[node["mesh"]]]
            camera = self.doc["cameras"][node["camera"]] if "camera" in node else {}
            if "perspective" in camera and scene.camera is None:
                scene.camera = Camera(matrix, camera["perspective"]["yfov"])
            for child in node.get("children", []):
                visit(child, matrix)

        for root in self.doc["scenes"][self.doc.get("scene", 0)]["nodes"]:
            visit(root, np.eye(4))
        return scene
