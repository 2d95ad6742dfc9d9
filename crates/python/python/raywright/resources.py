"""The parts of a scene. Each object is a handle: its attributes read and edit the scene itself."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, Generic, Literal, Self, TypeVar, overload

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _native
from .arrays import Copy, Layout, Rows, Texels, as_bytes, convert
from .errors import SceneError
from .records import Camera, Displacement, Light, Vector

if TYPE_CHECKING:
    from .material import Material

Got = TypeVar("Got")
Given = TypeVar("Given")
ColorSpace = Literal["srgb", "linear"]

POSITIONS = Layout("positions", (3,))
TRIANGLES = Layout("triangles", (3,), np.uint32)
TRANSFORMS = Layout("transforms", (4, 4))
# More triangles or instances than any device can hold, and few enough not to abort in allocating.
MOST_ROWS = 1 << 27


class Field(Generic[Got, Given]):
    """An attribute that is kept in the scene."""

    def __init__(self, doc: str) -> None:
        self.__doc__ = doc

    def __set_name__(self, owner: type, name: str) -> None:
        self._name = name

    @overload
    def __get__(self, own: None, owner: type) -> Self: ...
    @overload
    def __get__(self, own: object, owner: type) -> Got: ...
    def __get__(self, own: Any, owner: type) -> Any:
        return self if own is None else own._get(self._name)

    def __set__(self, own: Any, value: Given) -> None:
        own._set({self._name: value})


class Array:
    """An array that is always there. Assigning to it overwrites all its rows."""

    def __init__(self, layout: Layout, doc: str) -> None:
        self._layout, self.__doc__ = layout, doc

    def __get__(self, own: Resource | None, owner: type) -> Rows:
        return self if own is None else Rows(own, self._layout)  # type: ignore[return-value]

    def __set__(self, own: Resource, values: ArrayLike) -> None:
        Rows(own, self._layout)[:] = values


class OptionalArray:
    """An array that is `None` until one is assigned, which can be `None` again."""

    def __init__(self, layout: Layout, doc: str) -> None:
        self._layout, self.__doc__ = layout, doc

    def __get__(self, own: Resource | None, owner: type) -> Rows | None:
        if own is None:
            return self  # type: ignore[return-value]
        is_there = own._scene.count_rows(own, self._layout.name) is not None
        return Rows(own, self._layout) if is_there else None

    def __set__(self, own: Resource, values: ArrayLike | None) -> None:
        rows = None if values is None else self._layout.pack(values)
        own._scene.replace_rows(own, self._layout.name, rows)


class Resource:
    """Something in a scene, made by one of `Scene`'s methods. It never comes to name another."""

    # So that a misspelt attribute is an error.
    __slots__ = ("_key", "_scene")

    def __init__(self, scene: _native.Scene, key: _native.Key) -> None:
        self._scene, self._key = scene, key

    @property
    def id(self) -> int:
        """Its number in the passes `instance` and `material`, where 0 is the background."""
        return self._key.index + 1

    def _get(self, name: str) -> Any:
        return self._scene.get(self, name)

    def _set(self, fields: dict[str, Any]) -> None:
        self._scene.set(self, fields)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Resource) and self._key == other._key

    def __hash__(self) -> int:
        return hash(self._key)

    def __repr__(self) -> str:
        return f"<{type(self).__name__} {self.id}>"


class Mesh(Resource):
    """Triangles, which face the side from which their corners run counter-clockwise."""

    __slots__ = ()
    positions = Array(POSITIONS, "(n, 3). Moving vertices does not change their normals.")
    triangles = Array(TRIANGLES, "(m, 3) indices of vertices.")
    face_materials = Array(
        Layout("face_materials", (), np.uint16), "(m,) indices into an object's materials."
    )
    normals = OptionalArray(Layout("normals", (3,)), "(n, 3). Without them, faces are flat.")
    tangents = OptionalArray(Layout("tangents", (4,)), "(n, 4), as in glTF.")
    uvs = OptionalArray(Layout("uvs", (2,)), "(n, 2). (0, 0) is a texture's top left corner.")
    second_uvs = OptionalArray(Layout("second_uvs", (2,)), "(n, 2): glTF's TEXCOORD_1.")
    colors = OptionalArray(Layout("colors", (4,)), "(n, 4), which multiply colour and opacity.")
    displacement = Field[Displacement | None, Displacement | None](
        "Moves the vertices that there are, so subdivide a coarse mesh first."
    )

    def replace(self, positions: ArrayLike, triangles: ArrayLike, *, dynamic: bool = False) -> None:
        """Makes it another mesh of any size, with no other arrays."""
        self._scene.put_mesh(self, POSITIONS.pack(positions), TRIANGLES.pack(triangles), dynamic)

    def subdivide(self, times: int = 1) -> None:
        """Divides each triangle into four, so many times. The surface stays where it is."""
        if not 0 <= times <= 13 or len(self.triangles) * 4**times > MOST_ROWS:
            raise SceneError(f"a mesh cannot be divided {times} times: {MOST_ROWS} faces at most")
        for _ in range(times):
            self._scene.subdivide(self)


class Batch(Resource):
    """A matrix, and maybe a colour, for each instance of an object."""

    __slots__ = ()
    transforms = Array(TRANSFORMS, "(n, 4, 4), under the node's own transform.")
    closing = OptionalArray(Layout("closing", (4, 4)), "The same as the shutter closes.")
    colors = OptionalArray(Layout("colors", (3,)), "(n, 3), which multiply the base colour.")
    count = Field[int, int]("How many of the stored instances are drawn: the first.")

    def grow(self, capacity: int) -> None:
        """Stores at least so many instances. New ones are untransformed, and not yet drawn."""
        if not 0 <= capacity <= MOST_ROWS:
            raise SceneError(f"the capacity is {capacity}, but must be from 0 to {MOST_ROWS}")
        self._scene.grow(self, capacity)

    def append(self, transform: ArrayLike) -> int:
        """Draws one more instance, and gives its index."""
        row, index = TRANSFORMS.pack(np.asarray(transform)[None]), self.count
        self.grow(index + 1)
        self._scene.write_rows(self, "transforms", [[index, index + 1]], row)
        self.count = index + 1
        return index

    def swap_remove(self, index: int) -> None:
        """Stops drawing an instance, which changes places with the last that is drawn."""
        if not 0 <= index < self.count:
            raise IndexError(f"instance {index} is not among the {self.count} that are drawn")
        self._scene.swap_remove(self, index)


def put_texture(
    scene: _native.Scene, target: Texture | None, texels: ArrayLike, space: ColorSpace | None
) -> Texture:
    """Stores grey, RGB or RGBA rows, in a new texture or in `target`."""
    given = np.asarray(texels)
    channels = given[..., None] if given.ndim == 2 else given
    if channels.ndim != 3 or channels.shape[2] not in (1, 3, 4):
        raise ValueError(f"texels: expected (height, width) and 1, 3 or 4, found {given.shape}")
    is_float = given.dtype.kind == "f"
    if is_float and space == "srgb":
        raise ValueError("texels of floats are linear; only bytes can be sRGB")
    height, width, count = channels.shape
    rgba = np.full((height, width, 4), 1 if is_float else 255, np.float32 if is_float else np.uint8)
    rgba[..., : max(count, 3)] = convert("texels", channels, rgba.dtype)
    stored = None if is_float else space or "srgb"
    return scene.put_texture(target, [width, height], as_bytes(rgba), stored)


class Texture(Resource):
    """A picture of bytes or of linear floats, with straight alpha."""

    __slots__ = ()
    color_space = Field[ColorSpace | None, ColorSpace]("How bytes are read; `None` for floats.")

    @property
    def size(self) -> tuple[int, int]:
        """Its width and height."""
        return self._scene.texture_size(self)

    @property
    def texels(self) -> Texels:
        """(height, width, 4). Assigning to it makes it another picture, of any size."""
        return Texels(self)

    @texels.setter
    def texels(self, values: ArrayLike) -> None:
        is_float = np.asarray(values).dtype.kind == "f"
        put_texture(self._scene, self, values, None if is_float else self.color_space)


class Node(Resource):
    """A place in the hierarchy, which can hold an object, a camera and a light."""

    __slots__ = ()
    name = Field[str, str]("For people; need not be unique.")
    parent: Field[Node | None, Node | None] = Field("The node that it moves and hides with.")
    transform = Field[NDArray[np.float64], ArrayLike]("4x4, from its space to its parent's.")
    closing = Field[NDArray[np.float64] | None, ArrayLike | None](
        "The transform as the shutter closes, for motion blur."
    )
    visible = Field[bool, bool]("Whether it and its descendants are in the picture.")
    camera = Field[Camera | None, Camera | None]("It looks down -Z, with +Y up.")
    light = Field[Light | None, Light | None]("It shines down -Z.")

    @property
    def position(self) -> NDArray[np.float64]:
        """The translation of its transform."""
        return self.transform[:3, 3].copy().view(Copy)

    @position.setter
    def position(self, place: Vector) -> None:
        matrix = self.transform.copy()
        matrix[:3, 3] = place
        self.transform = matrix

    @property
    def world_transform(self) -> NDArray[np.float64]:
        """The product of its ancestors' transforms and its own."""
        return self._scene.world_transform(self)

    def _object(self) -> tuple[Mesh | None, tuple[Material, ...], Batch | None]:
        return self._get("object") or (None, (), None)

    @property
    def mesh(self) -> Mesh | None:
        """What it draws. `None` drops its materials and its batch too."""
        return self._object()[0]

    @mesh.setter
    def mesh(self, mesh: Mesh | None) -> None:
        _, materials, batch = self._object()
        self._set({"object": None if mesh is None else (mesh, materials, batch)})

    @property
    def materials(self) -> tuple[Material, ...]:
        """One for each of the mesh's `face_materials`."""
        return self._object()[1]

    @materials.setter
    def materials(self, materials: Sequence[Material]) -> None:
        mesh, _, batch = self._object()
        self._set({"object": (mesh, materials, batch)})

    @property
    def batch(self) -> Batch | None:
        """With one, the mesh is drawn once for each of its instances."""
        return self._object()[2]

    @batch.setter
    def batch(self, batch: Batch | None) -> None:
        mesh, materials, _ = self._object()
        self._set({"object": (mesh, materials, batch)})
