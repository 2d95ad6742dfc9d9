"""Writes benchmark cases, from the usual assets or from others."""

from __future__ import annotations

import argparse
from pathlib import Path

from . import catalog, selection


def main() -> None:
    defaults = catalog.Inputs(catalog.default_files(None))
    keys = [*catalog.ASSETS, *defaults.files]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out", type=Path, metavar="OUT_DIR")
    parser.add_argument("--assets", type=Path, metavar="DIR", help="holds the usual assets")
    parser.add_argument(
        "--cases", nargs="+", default=catalog.TIMED + catalog.CHECKS, metavar="CASE"
    )
    parser.add_argument(
        "--seed", type=int, default=defaults.seed, help="layout of instances and lights"
    )
    parser.add_argument("--hero-drop", nargs="*", default=defaults.hero_drop, metavar="MATERIAL")
    for key in keys:
        parser.add_argument(f"--{key.replace('_', '-')}", type=Path, metavar="FILE")
    args = parser.parse_args()

    given = {key: path for key in keys if (path := getattr(args, key))}
    inputs = catalog.Inputs(catalog.default_files(args.assets) | given, args.seed, args.hero_drop)
    try:
        chosen = selection.generated(args.cases, inputs, args.out)
    except (OSError, ValueError) as error:
        parser.error(str(error))
    for case in chosen.cases:
        print(case.folder)
    for name, reason in chosen.skipped.items():
        print(f"skipped {name}: {reason}")
