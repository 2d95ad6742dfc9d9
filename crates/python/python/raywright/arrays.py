"""Views of a scene's arrays, through which an edit marks only what it touches."""

from __future__ import annotations

import operator
from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.lib.mixins import NDArrayOperatorsMixin
from numpy.typing import ArrayLike, DTypeLike, NDArray

from .errors import SceneError

if TYPE_CHECKING:
    from .resources import Resource, Texture


def as_bytes(array: NDArray[Any]) -> NDArray[np.uint8]:
    """The form in which the native module takes arrays."""
    return np.ascontiguousarray(array).reshape(-1).view(np.uint8)


def convert(name: str, values: ArrayLike, dtype: DTypeLike) -> NDArray[Any]:
    """`values` as `dtype`. Integers are never rounded or wrapped."""
    given = np.asarray(values)
    if given.dtype.kind not in "biuf":
        raise TypeError(f"{name}: expected numbers, found {given.dtype}")
    if np.dtype(dtype).kind == "u" and given.dtype != dtype and given.size:
        most = 256 ** np.dtype(dtype).itemsize - 1
        if given.dtype.kind == "f" or given.min() < 0 or int(given.max()) > most:
            raise ValueError(f"{name}: expected integers from 0 to {most}")
    return given.astype(dtype, copy=False)


@dataclass(frozen=True)
class Layout:
    """The name of an array, and the shape and type of its rows."""

    name: str
    row: tuple[int, ...]
    dtype: DTypeLike = np.float32

    def pack(self, values: ArrayLike) -> NDArray[np.uint8]:
        """Whole rows, as the scene stores them."""
        rows = convert(self.name, values, self.dtype)
        if rows.ndim == 0 or rows.shape[1:] != self.row:
            shape = ", ".join(map(str, ("n", *self.row)))
            raise ValueError(f"{self.name}: expected the shape ({shape}), found {rows.shape}")
        if self.row == (4, 4):
            if (rows[:, 3] != (0, 0, 0, 1)).any():
                raise ValueError(f"{self.name}: the last row of a matrix must be 0 0 0 1")
            rows = rows[:, :3].transpose(0, 2, 1)
        return as_bytes(rows)

    def unpack(self, stored: NDArray[np.uint8]) -> NDArray[Any]:
        """The reverse."""
        if self.row != (4, 4):
            return stored.view(self.dtype).reshape(-1, *self.row)
        columns = stored.view(np.float32).reshape(-1, 4, 3)
        matrices = np.zeros((len(columns), 4, 4), np.float32)
        matrices[:, :3], matrices[:, 3, 3] = columns.transpose(0, 2, 1), 1
        return matrices


class Copy(np.ndarray[Any, np.dtype[Any]]):
    """What indexing a view gives. It refuses item assignment, which would not reach the scene.

    In-place operators work, so `mesh.positions[:9] += 1` does. What is computed from it, and its
    `copy()`, are plain arrays.
    """

    def __setitem__(self, key: Any, value: Any) -> None:
        raise ValueError(
            "this is a copy, so the scene would not change: assign the whole attribute or index "
            "it once, as in positions[i, j] = x; or take .copy() for an array of your own"
        )

    def __array_wrap__(self, array: Any, context: Any = None, return_scalar: bool = False) -> Any:
        plain = np.asarray(array)
        return plain[()] if plain.ndim == 0 else plain

    def __repr__(self) -> str:
        return repr(np.asarray(self))

    def copy(self, order: Any = "C") -> Any:
        """A plain array."""
        return np.array(self, order=order)


class View(NDArrayOperatorsMixin):
    """An array in a scene. Reading copies; assigning to any NumPy index edits the scene."""

    @property
    def shape(self) -> tuple[int, ...]:
        """As NumPy's."""
        raise NotImplementedError

    def _read(self, key: tuple[Any, ...]) -> Any:
        raise NotImplementedError

    def __setitem__(self, key: Any, value: ArrayLike) -> None:
        raise NotImplementedError

    def _spell_out(self, key: Any) -> tuple[Any, ...]:
        """`key`, with an index of its own for each of the first two axes."""
        parts: tuple[Any, ...] = key if isinstance(key, tuple) else (key,)
        if any(part is None for part in parts):
            raise IndexError("a scene's array takes no new axis; use np.asarray first")
        spelt: list[Any] = []
        for part in parts:
            if isinstance(part, list | np.ndarray) and np.asarray(part).dtype == bool:
                start = len(spelt)
                if not any(own is ... for own in spelt) and (
                    np.shape(part) != self.shape[start : start + np.ndim(part)]
                ):
                    raise IndexError(f"a mask of {np.shape(part)} for an array of {self.shape}")
                spelt += np.nonzero(part)
            else:
                spelt.append(part)
        at = next((i for i, part in enumerate(spelt) if part is ...), len(spelt))
        before, after = spelt[:at], spelt[at + 1 :]
        return (*before, *[slice(None)] * (len(self.shape) - len(before) - len(after)), *after)

    def __getitem__(self, key: Any) -> Any:
        found = self._read(self._spell_out(key))
        return found.view(Copy) if isinstance(found, np.ndarray) else found

    def __len__(self) -> int:
        return self.shape[0]

    def __iter__(self) -> Iterator[Any]:
        yield from self[:]

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        if copy is False:
            raise ValueError("a scene's array can only be copied")
        return np.asarray(self[:], dtype)

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *inputs: Any, **options: Any) -> Any:
        if method == "at":
            return NotImplemented
        plain = [np.asarray(own) if isinstance(own, View) else own for own in inputs]
        if options.get("out", (None,))[0] is not self:
            return getattr(ufunc, method)(*plain, **options)
        options["out"] = (np.asarray(self),)
        self[:] = getattr(ufunc, method)(*plain, **options)
        return self

    def __repr__(self) -> str:
        return f"<{type(self).__name__} of shape {self.shape}>"


def _locate(index: Any, count: int) -> tuple[list[list[int]], Any]:
    """The runs of rows that `index` touches, and the same index into those rows once joined."""
    if isinstance(index, slice):
        start, stop, step = index.indices(count)
        if step == 1:
            return [[start, max(start, stop)]], slice(None)
        rows = np.arange(start, stop, step)
        inner: Any = slice(None, None, 1 if step > 0 else -1)
        rows = rows[inner]
    elif np.ndim(index) == 0:
        row = operator.index(index)
        if not -count <= row < count:
            raise IndexError(f"index {row} is out of bounds for {count} rows")
        return [[row % count, row % count + 1]], 0
    else:
        given = np.asarray(index)
        if given.size and given.dtype.kind not in "iu":
            raise IndexError("indices must be integers")
        if given.size and not -count <= int(given.min()) <= int(given.max()) < count:
            raise IndexError(f"an index is out of bounds for {count} rows")
        rows, inner = np.unique(given.astype(np.int64) % max(count, 1), return_inverse=True)
        inner = inner.reshape(given.shape)
    if not len(rows):
        return [[0, 0]], inner
    gaps = np.diff(rows) != 1
    runs = np.stack([rows[np.r_[True, gaps]], rows[np.r_[gaps, True]] + 1], axis=1)
    return runs.tolist(), inner


class Rows(View):
    """An array of a mesh or a batch. An assignment marks only the rows that it names."""

    def __init__(self, owner: Resource, layout: Layout) -> None:
        self._owner, self._layout = owner, layout

    @property
    def shape(self) -> tuple[int, ...]:
        """As NumPy's."""
        count = self._owner._scene.count_rows(self._owner, self._layout.name)
        return (count or 0, *self._layout.row)

    def _block(self, runs: list[list[int]]) -> NDArray[Any]:
        stored = self._owner._scene.read_rows(self._owner, self._layout.name, runs)
        return self._layout.unpack(stored)

    def _read(self, key: tuple[Any, ...]) -> Any:
        runs, inner = _locate(key[0], len(self))
        return self._block(runs)[inner, *key[1:]]

    def __setitem__(self, key: Any, value: ArrayLike) -> None:
        key, name = self._spell_out(key), self._layout.name
        runs, inner = _locate(key[0], len(self))
        block = self._block(runs)
        block[inner, *key[1:]] = convert(name, value, block.dtype)
        if name == "triangles" and block.size:
            # Ahead of the first run, so that a refused edit changes nothing.
            vertices = self._owner._scene.count_rows(self._owner, "positions") or 0
            if block.max() >= vertices:
                raise SceneError(f"a triangle uses vertex {block.max()} of {vertices}")
        self._owner._scene.write_rows(self._owner, name, runs, self._layout.pack(block))


class Texels(View):
    """A texture's RGBA, in rows from the top. An assignment marks the rectangle around it."""

    def __init__(self, texture: Texture) -> None:
        self._texture = texture

    @property
    def shape(self) -> tuple[int, ...]:
        """As NumPy's."""
        width, height = self._texture.size
        return (height, width, 4)

    def _block(self, key: tuple[Any, ...]) -> tuple[list[int], NDArray[Any], tuple[Any, ...]]:
        spans, inner = [], []
        for index, count in zip(key[:2], self.shape, strict=False):
            runs, own = _locate(index, count)
            spans.append((runs[0][0], runs[0][1] - runs[0][0]) if len(runs) == 1 else (0, count))
            inner.append(own if len(runs) == 1 else index)
        (y, height), (x, width) = spans
        stored = self._texture._scene.read_texels(self._texture, [x, y, width, height])
        block = stored if self._texture.color_space else stored.view(np.float32)
        return [x, y, width, height], block.reshape(height, width, 4), (*inner, *key[2:])

    def _read(self, key: tuple[Any, ...]) -> Any:
        _, block, inner = self._block(key)
        return block[inner]

    def __setitem__(self, key: Any, value: ArrayLike) -> None:
        place, block, inner = self._block(self._spell_out(key))
        block[inner] = convert("texels", value, block.dtype)
        self._texture._scene.write_texels(self._texture, place, as_bytes(block))
