"""Times a process from its start to its first sample, and takes its peak memory.

`models` runs Raywright beside Blender. `scale` runs Raywright on made models of two sizes.
"""

from __future__ import annotations

import argparse
import importlib.util
import multiprocessing
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path

from raybench.cases import large
from raybench.renderers.worker import RSS_UNIT

SIDE = 64
"""So small that the sample itself counts for little."""


def measure(command: Sequence[str | Path]) -> tuple[float, float] | None:
    """Seconds and megabytes, or None if the command fails."""
    start = time.perf_counter()
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as child:
        _, status, usage = os.wait4(child.pid, 0)
    return None if status else (time.perf_counter() - start, usage.ru_maxrss * RSS_UNIT / 2**20)


def medians(commands: Sequence[Sequence[str | Path]], runs: int) -> list[list[float] | None]:
    """The commands take turns, so that a noisy machine slows them alike."""
    rounds = [[measure(command) for command in commands] for _ in range(runs)]
    passed = [[run for run in own if run] for own in zip(*rounds, strict=True)]
    return [[*map(statistics.median, zip(*own, strict=True))] or None for own in passed]


def cells(figures: list[float] | None) -> str:
    return f"{figures[0]:.2f} | {figures[1]:,.0f}" if figures else "fails | "


def raywright(args: argparse.Namespace, model: Path, work: Path) -> list[str | Path]:
    flags = f"--size {SIDE}x{SIDE} --spp 1 --env studio --device {args.device}".split()
    return [args.raywright, "render", model, "-o", work / "picture.exr", *flags]


def compare(args: argparse.Namespace, work: Path) -> None:
    if importlib.util.find_spec("bpy") is None:
        raise SystemExit("Blender's `bpy` module is not installed")
    script = Path(__file__).parent / "raybench/renderers/blender_first_sample.py"
    print("| Model | Blender, s | MB | Raywright, s | MB | Times faster | Share of memory |")
    print("| --- " * 7 + "|")
    for model in args.models:
        blender: list[str | Path] = [sys.executable, script, model, str(SIDE)]
        theirs, ours = medians([blender, raywright(args, model, work)], args.repeat)
        ratios = (
            f"{theirs[0] / ours[0]:.1f} | {ours[1] / theirs[1]:.2f}" if theirs and ours else "|"
        )
        print(f"| {model.stem} | {cells(theirs)} | {cells(ours)} | {ratios} |", flush=True)


def scale(args: argparse.Namespace, work: Path) -> None:
    print("| Model | A tenth, s | MB | Whole, s | MB |\n" + "| --- " * 5 + "|")
    for name, (make, count) in large.MODELS.items():
        paths = [work / f"{name}-{own}.glb" for own in (count // 10, count)]
        # In another process, since a child starts from its parent's peak memory.
        with multiprocessing.Pool(1) as pool:
            pool.starmap(make, zip(paths, (count // 10, count), strict=True))
        small, whole = medians([raywright(args, path, work) for path in paths], args.repeat)
        print(f"| {count:,} {name} | {cells(small)} | {cells(whole)} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--raywright", type=Path, required=True, metavar="BINARY")
    parser.add_argument("--device", default="cpu")
    parser.add_argument("--repeat", type=int, default=3, metavar="N")
    commands = parser.add_subparsers(required=True)
    models = commands.add_parser("models")
    models.add_argument("models", type=Path, nargs="+", metavar="MODEL")
    models.set_defaults(run=compare)
    commands.add_parser("scale").set_defaults(run=scale)
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as work:
        args.run(args, Path(work))


if __name__ == "__main__":
    main()
