"""Building, loading and editing scenes."""

from __future__ import annotations

import os
import tomllib
import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal, TypeAlias, TypedDict, Unpack

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _native
from .arrays import as_bytes, convert
from .errors import SceneError
from .material import Material
from .options import Staging
from .records import Camera, Color, Dome, Fog, Light, Perspective, PointLight, Sky, Triple, Vector
from .resources import (
    POSITIONS,
    TRANSFORMS,
    TRIANGLES,
    Batch,
    ColorSpace,
    Field,
    Mesh,
    Node,
    Resource,
    Texture,
    put_texture,
)

PathLike: TypeAlias = str | os.PathLike[str]
Background: TypeAlias = Literal["environment", "transparent"] | Color | Texture | Dome


class Placement(TypedDict, total=False):
    """What any new node can be given."""

    name: str
    parent: Node | None
    transform: ArrayLike
    closing: ArrayLike | None
    visible: bool


@dataclass(frozen=True)
class Rig:
    """A stage and its camera, which turn together."""

    camera: Node
    stage: str
    _native: _native.Rig

    def turn(self, angle: float) -> None:
        """Shows the model turned by so many radians, counter-clockwise as seen from above."""
        if not np.isfinite(angle):
            raise SceneError(f"the angle is {angle}, but must be finite")
        self.camera._scene.turn(self._native, angle)


class Scene:
    """Meshes, textures, materials, the nodes that place them, and what surrounds them.

    Space is right-handed with Y up. Engines find edits by themselves: there is nothing to mark.
    """

    __slots__ = ("_native", "_sun")
    environment_strength = Field[float, float]("Multiplies the environment.")
    environment_rotation = Field[tuple[float, ...], Vector]("A quaternion: X, Y, Z and W.")
    ambient = Field[Triple, Color]("Luminance from all directions, on top of the environment's.")
    background = Field[Background, Background]("What the camera sees behind. It lights nothing.")
    fog = Field[Fog | None, Fog | None]("The medium outside all solids.")

    def __init__(self) -> None:
        self._native = _native.Scene()
        self._sun: Node | None = None

    def _get(self, name: str) -> Any:
        return self._native.get(None, name.removeprefix("environment_"))

    def _set(self, fields: dict[str, Any]) -> None:
        self._native.set(None, {k.removeprefix("environment_"): v for k, v in fields.items()})

    def __repr__(self) -> str:
        return f"<Scene of {len(self.nodes)} nodes>"

    def add_mesh(
        self,
        positions: ArrayLike,
        triangles: ArrayLike,
        *,
        normals: ArrayLike | None = None,
        tangents: ArrayLike | None = None,
        uvs: ArrayLike | None = None,
        second_uvs: ArrayLike | None = None,
        colors: ArrayLike | None = None,
        face_materials: ArrayLike | None = None,
        dynamic: bool = False,
    ) -> Mesh:
        """Adds a mesh. A `dynamic` one's first move costs no more than later ones."""
        mesh = self._native.put_mesh(
            None, POSITIONS.pack(positions), TRIANGLES.pack(triangles), dynamic
        )
        try:
            mesh.normals, mesh.tangents, mesh.colors = normals, tangents, colors
            mesh.uvs, mesh.second_uvs = uvs, second_uvs
            if face_materials is not None:
                mesh.face_materials = face_materials
        except BaseException:
            self.remove(mesh)
            raise
        return mesh

    def add_sphere(self, level: int = 4) -> Mesh:
        """Adds the mesh of a smooth unit sphere, with `8 * 4**level` triangles."""
        if not 0 <= level <= 11:
            raise SceneError(f"the level is {level}, but must be from 0 to 11")
        return self._native.add_sphere(level)

    def add_box(self, low: float | Vector = -1, high: float | Vector = 1) -> Mesh:
        """Adds the mesh of a box between two corners."""
        return self._native.add_box(low, high)

    def add_quad(
        self,
        centre: Vector = (0, 0, 0),
        half_right: Vector = (1, 0, 0),
        half_up: Vector = (0, 0, -1),
    ) -> Mesh:
        """Adds the mesh of a parallelogram with one upright texture. By default it is a floor."""
        return self._native.add_quad(centre, half_right, half_up)

    def add_texture(
        self, source: PathLike | ArrayLike, color_space: ColorSpace | None = None
    ) -> Texture:
        """Adds a picture's file, or rows of grey, RGB or RGBA.

        Floats are linear. Bytes are sRGB, unless they are said to be `linear`, as normals are.
        """
        if isinstance(source, str | os.PathLike):
            return self._native.load_texture(source, color_space or "srgb")
        return put_texture(self._native, None, source, color_space)

    def add_material(self, **parameters: Any) -> Material:
        """Adds a material, with any of `Material`'s attributes."""
        return self._native.add_material(parameters)

    def add_batch(self, transforms: ArrayLike, colors: ArrayLike | None = None) -> Batch:
        """Adds (n, 4, 4) matrices and maybe (n, 3) colours, for `add_object` to draw."""
        batch = self._native.add_batch(TRANSFORMS.pack(transforms))
        try:
            batch.colors = colors
        except BaseException:
            self.remove(batch)
            raise
        return batch

    def add_node(self, **placement: Unpack[Placement]) -> Node:
        """Adds an empty node, as a parent for others."""
        return self._native.add_node(placement)

    def add_object(
        self,
        mesh: Mesh,
        material: Material | Sequence[Material],
        *,
        batch: Batch | None = None,
        **placement: Unpack[Placement],
    ) -> Node:
        """Adds a node that draws `mesh`: once, or once for each instance of `batch`."""
        materials = material if isinstance(material, Sequence) else [material]
        return self._native.add_node({"object": (mesh, materials, batch), **placement})

    def add_camera(self, camera: Camera | None = None, **placement: Unpack[Placement]) -> Node:
        """Adds a node that holds a camera. The first is the one that renders use by default."""
        return self._native.add_node({"camera": camera or Perspective(), **placement})

    def add_light(self, light: Light, **placement: Unpack[Placement]) -> Node:
        """Adds a node that holds a light."""
        return self._native.add_node({"light": light, **placement})

    def add_ies_light(self, path: PathLike, **placement: Unpack[Placement]) -> Node:
        """Adds a point light with the profile in an IES file. Its nadir is -Z."""
        candela, texture = self._native.load_ies(path)
        return self.add_light(PointLight(candela, texture=texture), **placement)

    def remove(self, resource: Resource) -> None:
        """Removes anything. A node's descendants leave the picture with it."""
        self._native.remove(resource)
        if resource == self._sun:
            self._sun = None

    def set_environment(self, source: PathLike | Sky | ArrayLike | None) -> None:
        """Lights the scene from afar.

        `source` is `"studio"`, an equirectangular HDR or EXR file, (height, width, 3) radiances,
        one colour, a `Sky` or `None`. A sky brings a node named `sun`, which leaves with it.
        """
        sun = None
        if isinstance(source, Sky):
            light, pose = self._native.set_sky(source)
            sun = self.add_light(light, transform=pose, name="sun")
        elif source is None or isinstance(source, str | os.PathLike):
            self._native.set_environment(source)
        else:
            texels = convert("the environment", source, np.float32)
            if texels.shape in ((), (3,)):
                texels = np.broadcast_to(texels, (1, 1, 3))
            if texels.ndim != 3 or texels.shape[2] != 3:
                raise ValueError(f"expected the shape (height, width, 3), found {texels.shape}")
            self._native.set_environment((texels.shape[1::-1], as_bytes(texels)))
        if self._sun:
            self.remove(self._sun)
        self._sun = sun

    @property
    def nodes(self) -> tuple[Node, ...]:
        """Every node, the first added first."""
        return self._native.all("nodes")

    @property
    def materials(self) -> tuple[Material, ...]:
        """Every material."""
        return self._native.all("materials")

    @property
    def meshes(self) -> tuple[Mesh, ...]:
        """Every mesh."""
        return self._native.all("meshes")

    @property
    def textures(self) -> tuple[Texture, ...]:
        """Every texture."""
        return self._native.all("textures")

    @property
    def batches(self) -> tuple[Batch, ...]:
        """Every batch."""
        return self._native.all("batches")

    def node(self, name: str) -> Node:
        """The first node of this name."""
        for node in self.nodes:
            if node.name == name:
                return node
        raise KeyError(f"there is no node named {name!r}")

    def material(self, name: str) -> Material:
        """The first material of this name."""
        for material in self.materials:
            if material.name == name:
                return material
        raise KeyError(f"there is no material named {name!r}")

    def camera(self, name: str | int) -> Node:
        """The node of the loaded file's camera with this name, or this number from 0."""
        return self._native.camera(str(name))

    @property
    def scenes(self) -> list[str]:
        """The names that `load` takes as `scene` for this file."""
        return self._native.notes()[1]

    @property
    def variants(self) -> list[str]:
        """The names that it takes as `variant`."""
        return self._native.notes()[2]

    @property
    def clips(self) -> list[tuple[str, float]]:
        """Each animation's name, and its seconds."""
        return self._native.clips()

    def pose(self, seconds: float, *clips: str | int) -> None:
        """Plays clips, by name or number. By default the first, and those that move other nodes."""
        self._native.pose(seconds, [str(clip) for clip in clips] or None)

    def keyframe(self) -> _native.Keyframe:
        """Copies where cameras, objects and vertices are now, for the pass `motion`."""
        return self._native.keyframe()

    def bounds(self) -> NDArray[np.float64] | None:
        """The least and the greatest corner of what is visible, if anything is."""
        corners = self._native.bounds()
        return None if corners is None else np.array(corners)

    def has_light(self) -> bool:
        """Whether there is an environment, ambient light, or anything visible that shines."""
        return self._native.has_light()

    def lights_itself(self) -> bool:
        """Whether it has lamps, or a camera and a bright surface, and so needs no stage."""
        return self._native.lights_itself()

    def stage(
        self,
        aspect: float = 1.0,
        *,
        camera: Node | None = None,
        turns: bool = False,
        **staging: Unpack[Staging],
    ) -> Rig:
        """Adds lights, a ground and a camera around a model, for this width over height.

        If it `turns`, the model fits at every angle of `Rig.turn`.
        """
        if not 0 < aspect < np.inf:
            raise SceneError(f"the aspect is {aspect}, but must be above 0")
        rig, node, stage = self._native.stage(aspect, {"camera": camera, "turns": turns, **staging})
        return Rig(node, stage, rig)


def load(
    path: PathLike,
    *,
    scene: str | None = None,
    variant: str | None = None,
    up: Literal["x", "y", "z"] | None = None,
    root: PathLike | None = None,
    reads_any_file: bool = False,
) -> Scene:
    """Reads a glTF, OBJ, FBX, PLY or STL model, a TOML scene file, or a demo like `demo:cornell`.

    `up` is the model's axis that is turned to +Y. No file outside `root` is read. What is dropped
    or repaired is told in warnings.
    """
    loaded, name = Scene(), os.fspath(path)
    if name.startswith("demo:"):
        if scene or variant or up:
            raise TypeError("scene, variant and up are for models, and not for a demo")
        loaded._native = _native.Scene.demo(name.removeprefix("demo:"))
        return loaded
    if up not in (None, "x", "y", "z"):
        raise ValueError(f"up: {up!r} is none of x, y, z")
    axis = None if up is None else [float(up == own) for own in "xyz"]
    is_scene_file = name.lower().endswith(".toml")
    options = {"scene": scene, "variant": variant, "up": axis, "root": root}
    loaded._native = _native.Scene.load(
        name, is_scene_file, {**options, "reads_any_file": reads_any_file}
    )
    notes = loaded._native.notes()[0]
    if is_scene_file and _has_settings(Path(name)):
        notes.append("[render] and [display] are the command line's; pass keyword arguments")
    for note in notes:
        warnings.warn(f"{name}: {note}", stacklevel=2)
    return loaded


def _has_settings(path: Path) -> bool:
    try:
        return bool({"render", "display"} & tomllib.loads(path.read_text("utf-8-sig")).keys())
    except tomllib.TOMLDecodeError:
        # It uses a later TOML than Python reads, so it may have them.
        return True
