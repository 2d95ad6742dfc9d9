"""Building 4x4 matrices, which act on column vectors."""

import numpy as np
from numpy.typing import ArrayLike, NDArray


def transform(
    position: ArrayLike = (0, 0, 0), rotation: ArrayLike = (0, 0, 0), scale: ArrayLike = 1
) -> NDArray[np.float64]:
    """Scales, then rotates, then moves.

    `rotation` is an axis times an angle in radians, as `cv2.Rodrigues` takes it. `scale` is one
    number or three. Arrays of them along leading axes give an array of matrices.
    """
    place, turn, stretch = (np.asarray(own, np.float64) for own in (position, rotation, scale))
    if place.shape[-1:] != (3,) or turn.shape[-1:] != (3,):
        raise ValueError("a position and a rotation are three numbers each")
    angle = np.linalg.norm(turn, axis=-1)[..., None, None]
    cross = np.cross(np.eye(3), turn[..., None, :])
    # Rodrigues' formula, in a form that holds at an angle of 0.
    linear = np.eye(3) + np.sinc(angle / np.pi) * cross
    linear = linear + np.sinc(angle / (2 * np.pi)) ** 2 / 2 * (cross @ cross)
    linear = linear * np.atleast_1d(stretch)[..., None, :]
    matrix = np.zeros((*np.broadcast_shapes(linear.shape[:-2], place.shape[:-1]), 4, 4))
    matrix[..., :3, :3], matrix[..., :3, 3], matrix[..., 3, 3] = linear, place, 1
    return matrix
