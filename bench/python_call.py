"""What a call from Python costs on top of the engine's own work.

    python bench/python_call.py --device gpu

The whole of `Engine.render` takes turns with the three native calls that a Rust program would make
too: new settings, the samples, and the readback.
"""

from __future__ import annotations

import argparse
import statistics
import time

import raywright


def main() -> None:
    parser = argparse.ArgumentParser(description="Times Python's share of a render.")
    parser.add_argument("--device", default="cpu")
    for name, default in {"size": 256, "samples": 16, "rounds": 30}.items():
        parser.add_argument(f"--{name}", type=int, default=default)
    given = parser.parse_args()
    engine = raywright.Engine(raywright.load("demo:cornell"), given.device)
    size = (given.size, given.size)
    native = engine._native.render({"size": size})
    whole, bare = [], []
    for seed in range(given.rounds + 1):
        start = time.perf_counter()
        engine.render(size=size, samples=given.samples, seed=seed)
        middle = time.perf_counter()
        native.set_settings({"size": size, "seed": seed})
        native.converge(given.samples, None, None, None)
        native.read(True)
        whole.append(middle - start)
        bare.append(time.perf_counter() - middle)
    # The first round compiles shaders.
    ratio = statistics.median(a / b for a, b in zip(whole[1:], bare[1:], strict=True))
    a, b = (1e3 * statistics.median(own[1:]) for own in (whole, bare))
    print(f"{engine.device.name}: {a:.3f} ms a call, {b:.3f} ms bare, ratio {ratio:.3f}")


if __name__ == "__main__":
    main()
