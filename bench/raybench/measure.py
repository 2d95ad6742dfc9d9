"""A renderer's error and efficiency, from two pictures that differ only in seed."""

from __future__ import annotations

import numpy as np

from .cases.model import Array, Json

DARK_OFFSET = 0.01
"""Keeps nearly black pixels from ruling the relative error."""
DROPPED_SHARE = 0.001
"""A few fireflies would otherwise decide the mean, and differently with each seed."""


def rel_mse(
    a: Array, b: Array, reference: Array | None = None, dropped_share: float = DROPPED_SHARE
) -> float:
    """Estimates the relative variance of one picture. It cannot see bias.

    Without a converged `reference` to divide by, no value can exceed 2, so that very noisy
    pictures score too well.
    """
    if a.shape != b.shape or (reference is not None and reference.shape != a.shape):
        raise ValueError("the pictures differ in size")
    if not (np.isfinite(a).all() and np.isfinite(b).all()):
        raise ValueError("a picture holds NaN or infinity")
    a, b = a.astype(np.float64), b.astype(np.float64)
    level = (a + b) / 2 if reference is None else reference
    errors = np.sort((a - b) ** 2 / 2 / (level**2 + DARK_OFFSET), axis=None)
    return float(errors[: errors.size - int(errors.size * dropped_share)].mean())


def full_error(picture: Array, converged: Array) -> float:
    """The relative squared error of every value, bias and fireflies included."""
    return 2 * rel_mse(picture, converged, converged, dropped_share=0)


def score(a: Array, b: Array, reference: Array | None, spp: int, render_s: float) -> Json:
    """Every figure of one run. An efficiency is None where there is no noise to divide by."""
    if render_s <= 0:
        raise ValueError("the render time is not positive")

    def errors(suffix: str, level: Array | None) -> Json:
        error = rel_mse(a, b, level)
        return {
            f"rel_mse{suffix}": error,
            f"rel_mse{suffix}_untrimmed": rel_mse(a, b, level, dropped_share=0),
            f"efficiency{suffix}": 1 / (error * render_s) if error else None,
        }

    figures = errors("", None)
    mean = ((a + b) / 2).mean(axis=(0, 1), dtype=np.float64)
    figures["mean_rgb"] = mean.tolist()
    figures["msamples_per_s"] = a.shape[0] * a.shape[1] * spp / render_s / 1e6
    if reference is not None:
        figures |= errors("_ref", reference)
        figures["mean_deviation"] = float(mean.mean() / reference.mean(dtype=np.float64) - 1)
    return figures
