"""Radiance .hdr pictures in the usual row order (-Y +X)."""

from __future__ import annotations

import numpy as np

from .model import Array


def _unpack_row(data: bytes, at: int, width: int) -> tuple[Array, int]:
    if data[at : at + 4] != bytes([2, 2, *divmod(width, 256)]):
        return np.frombuffer(data, np.uint8, 4 * width, at).reshape(width, 4), at + 4 * width
    planes, at = bytearray(), at + 4
    while len(planes) < 4 * width:
        count = data[at]
        length, repeats = (1, count - 128) if count > 128 else (count, 1)
        planes += data[at + 1 : at + 1 + length] * repeats
        at += 1 + length
    return np.frombuffer(planes, np.uint8).reshape(4, width).T, at


def decode(data: bytes) -> Array:
    size, _, data = data.partition(b"\n\n")[2].partition(b"\n")
    down, height, right, width = size.split()
    if (down, right) != (b"-Y", b"+X"):
        raise ValueError("unsupported .hdr row order")
    rows, at = [], 0
    for _ in range(int(height)):
        row, at = _unpack_row(data, at, int(width))
        rows.append(row)
    rgbe = np.array(rows, float)
    return np.asarray(rgbe[..., :3] * 2 ** (rgbe[..., 3:] - 136))


def encode(rgb: Array) -> bytes:
    exponent = np.frexp(np.maximum(rgb.max(axis=2, keepdims=True), 1e-30))[1]
    mantissas = np.minimum(np.rint(np.ldexp(rgb, 8 - exponent)), 255)
    header = f"#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y {rgb.shape[0]} +X {rgb.shape[1]}\n"
    return header.encode() + np.dstack([mantissas, exponent + 128]).astype(np.uint8).tobytes()


def shrink(data: bytes, max_width: int) -> bytes:
    """Halves the picture until it fits. One that already fits is returned untouched."""
    rgb = decode(data)
    if rgb.shape[1] <= max_width:
        return data
    while rgb.shape[1] > max_width:
        rgb = rgb.reshape(rgb.shape[0] // 2, 2, -1, 2, 3).mean(axis=(1, 3))
    return encode(rgb)
