"""Judges the denoisers and the modes against converged pictures, after tone mapping."""

from __future__ import annotations

import argparse
import json
import subprocess
import tempfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

import flip_evaluator
import numpy as np
from numpy.typing import NDArray
from PIL import Image

Picture = NDArray[np.float32]
Row = tuple[str, float]

EVENT = 32
"""The frame at which `raywright-bench frames` dims the light or moves the object."""

ORBIT = range(64, 81, 8)
"""Frames at which the camera is near its fastest."""

REFERENCES = {
    "still": (range(1), 16384),
    "orbit": (ORBIT, 3072),
    "jump": (range(EVENT, EVENT + 1), 3072),
}


def load(path: Path) -> Picture:
    return np.asarray(Image.open(path).convert("RGB"), dtype=np.float32) / np.float32(255)


def psnr(reference: Picture, picture: Picture) -> float:
    return float(-10 * np.log10(np.mean((reference - picture) ** 2)))


def flip(reference: Picture, picture: Picture) -> float:
    return float(flip_evaluator.evaluate(reference, picture, "LDR", applyMagma=False)[1])


@dataclass
class Studio:
    """One model, and the folders of its references and its other pictures."""

    command: list[str]
    bounces: int
    references: Path
    work: Path

    def run(self, script: str, way: str, frames: range, out: Path, **options: int) -> float:
        """The mean of the last frame's linear light."""
        out.mkdir(parents=True, exist_ok=True)
        numbers = {"first": frames.start, "frames": frames.stop, "every": frames.step}
        given = {"script": script, "ways": way, "out": out, "bounces": self.bounces}
        flags = [f"--{name}={value}" for name, value in (given | numbers | options).items()]
        return float(json.loads(subprocess.check_output([*self.command, *flags]))["mean"])

    def shoot(self, script: str, way: str, frames: range, **options: int) -> dict[int, Picture]:
        self.run(script, way, frames, self.work / script, **options)
        return {frame: load(self.work / script / f"{way}-{frame:03}.png") for frame in frames}

    def mean(self, way: str, **options: int) -> float:
        return self.run("still", way, range(1), self.work / "means", **options)

    def reference(self, script: str, frame: int) -> Picture:
        path, (frames, samples) = self.references / script, REFERENCES[script]
        if not (file := path / f"path+none-{frame:03}.png").exists():
            self.run(script, "path+none", frames, path, samples=samples, seed=99)
        return load(file)


def denoised(studio: Studio, samples: int, denoisers: list[str]) -> Iterator[Row]:
    reference = studio.reference("still", 0)
    for name in denoisers:
        picture = studio.shoot("still", f"path+{name}", range(1), samples=samples)[0]
        yield f"{samples} samples, {name}: PSNR", psnr(reference, picture)
        yield f"{samples} samples, {name}: FLIP", flip(reference, picture)


def steady(studio: Studio) -> Iterator[Row]:
    for way in ["realtime", "deferred"]:
        last = list(studio.shoot("still", way, range(64)).values())[-16:]
        yield f"{way}, still: deviation in levels", float(255 * np.std(last, axis=0).mean())
        yield f"{way}, still: FLIP", flip(studio.reference("still", 0), last[-1])


def means(studio: Studio) -> Iterator[Row]:
    path = studio.mean("path+none", samples=64)
    yield "realtime: mean over path's", studio.mean("realtime", samples=64) / path
    direct = studio.mean("path+none", samples=64, bounces=1)
    yield "deferred, direct: mean over path's", studio.mean("deferred+direct", samples=64) / direct


def orbit(studio: Studio, ways: list[str]) -> Iterator[Row]:
    references = [studio.reference("orbit", frame) for frame in ORBIT]

    def errors(pictures: dict[int, Picture]) -> NDArray[np.float64]:
        return np.array([*map(flip, references, (pictures[frame] for frame in ORBIT))])

    rival = errors(studio.shoot("orbit", "path+atrous", ORBIT, samples=8))
    yield "orbit, 8 samples and atrous: FLIP", float(rival.mean())
    for way in ways:
        own = errors(studio.shoot("orbit", way, range(EVENT, ORBIT.stop)))
        yield f"orbit, {way}: worst FLIP over that", float((own / rival).max())


def trails(studio: Studio) -> Iterator[Row]:
    """A trail is light, or error, that a render which began after the edit does not have."""
    last = EVENT + 8
    spans = [range(first, last + 1) for first in (0, EVENT)]
    dimmed = studio.run("dim", "realtime", spans[0], studio.work / "dim")
    usual = studio.mean("path+none", samples=64)
    yield "8 frames after dimming: share of the change that is left", (dimmed / usual - 0.2) / 0.8
    reference = studio.reference("jump", EVENT)
    fresh, edited = (
        flip(reference, studio.shoot("jump", "realtime", span)[last]) for span in spans[::-1]
    )
    yield "8 frames after a jump: FLIP over a new render's", edited / fresh


TRIALS: dict[str, Callable[[Studio], Iterator[Row]]] = {
    "few": lambda studio: denoised(studio, 16, ["none", "atrous"]),
    "oidn": lambda studio: denoised(studio, 16, ["oidn"]),
    "many": lambda studio: denoised(studio, 1024, ["none", "atrous"]),
    "steady": steady,
    "means": means,
    "orbit": lambda studio: orbit(studio, ["realtime"]),
    "others": lambda studio: orbit(studio, ["realtime+fresh", "realtime+half", "deferred"]),
    "trails": trails,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", type=Path)
    parser.add_argument("--bench", default="target/release/raywright-bench")
    parser.add_argument("--references", type=Path, required=True, help="made where missing")
    parser.add_argument("--env", type=Path)
    parser.add_argument("--bounces", type=int, default=8)
    parser.add_argument("--device", default="auto")
    parser.add_argument("--only", nargs="+", choices=TRIALS, default=list(TRIALS))
    parser.add_argument("--keep", type=Path, help="a folder for all pictures")
    args = parser.parse_args()
    command = [args.bench, "frames", str(args.model), "--json", f"--device={args.device}"]
    command += ["--width=480", "--height=270", *([f"--env={args.env}"] if args.env else [])]
    with tempfile.TemporaryDirectory() as work:
        studio = Studio(command, args.bounces, args.references, args.keep or Path(work))
        for trial in args.only:
            for label, value in TRIALS[trial](studio):
                print(f"| {label} | {value:.4g} |", flush=True)


if __name__ == "__main__":
    main()
