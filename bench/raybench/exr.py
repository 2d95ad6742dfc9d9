"""Linear RGB pictures as OpenEXR files, top row first."""

from __future__ import annotations

from pathlib import Path

import numpy as np
import OpenEXR

from .cases.model import Array


def read(path: Path) -> Array:
    try:
        channels = OpenEXR.File(str(path), separate_channels=True).channels()
        return np.dstack([channels[name].pixels for name in "RGB"]).astype(np.float32)
    except (RuntimeError, KeyError, ValueError) as error:
        raise ValueError(f"{path} is no RGB EXR picture") from error


def write(path: Path, rgb: Array) -> None:
    OpenEXR.File({}, {"RGB": np.ascontiguousarray(rgb, np.float32)}).write(str(path))
