"""The data-set example's pictures a second on the CPU, beside Cycles doing the same job.

    python bench/dataset.py --count 16

Both need to be installed: `pip install . bpy`. They take turns, in processes of their own, and
neither's start is timed.
"""

from __future__ import annotations

import argparse
import os
import re
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

HERE = Path(__file__).resolve().parent
EXAMPLES = HERE.parent / "examples"
SCRIPTS = {
    "raywright": [str(EXAMPLES / "dataset.py"), "--device=cpu"],
    "cycles": [str(HERE / "dataset_bpy.py")],
}


def rate(script: list[str], flags: list[str]) -> float:
    path = os.pathsep.join(filter(None, [str(EXAMPLES), os.environ.get("PYTHONPATH")]))
    with tempfile.TemporaryDirectory() as folder:
        # With -P, `dataset` is the example and not this file.
        command = [sys.executable, "-P", *script, folder, *flags]
        said = subprocess.check_output(command, text=True, env=os.environ | {"PYTHONPATH": path})
    return float(re.findall(r"([\d.]+) pictures a second", said)[-1])


def main() -> None:
    parser = argparse.ArgumentParser(description="Times the data-set example beside Cycles.")
    for name, default in {"count": 16, "size": 256, "samples": 16, "rounds": 3}.items():
        parser.add_argument(f"--{name}", type=int, default=default)
    given = parser.parse_args()
    flags = [f"--{name}={getattr(given, name)}" for name in ("count", "size", "samples")]
    ratios = []
    for _ in range(given.rounds):
        ours, theirs = (rate(script, flags) for script in SCRIPTS.values())
        ratios.append(ours / theirs)
        print(f"pictures a second: raywright {ours:.2f}, cycles {theirs:.2f}", flush=True)
    print(f"median ratio: {statistics.median(ratios):.1f}")


if __name__ == "__main__":
    main()
