"""Renders the cases with Raywright and its peers, and prints one table."""

from __future__ import annotations

import argparse
import json
from collections.abc import Sequence
from pathlib import Path

from . import benchmark, table
from .cases import catalog, selection
from .references import References
from .renderers import edits
from .renderers.peers import PEERS
from .renderers.raywright import PROJECT, Raywright
from .renderers.renderer import Job, Renderer
from .results import Results

SIZES = {"cpu": (320, 180), "gpu": (1920, 1080)}
RENDERERS = [*(peer.name for peer in PEERS), Raywright.name]


def positive(text: str) -> int:
    if int(text) < 1:
        raise ValueError(text)
    return int(text)


def size(text: str) -> tuple[int, int]:
    width, height = map(positive, text.split("x"))
    return width, height


def folder(text: str) -> Path:
    if not Path(text).is_dir():
        raise argparse.ArgumentTypeError(f"{text} is no folder")
    return Path(text)


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=__doc__)
    source = parser.add_mutually_exclusive_group().add_argument
    source("--assets", type=folder, metavar="DIR", help="scenes and environments for the cases")
    source("--case-dir", type=folder, metavar="DIR", help="ready-made cases")
    add = parser.add_argument
    add("--references", type=folder, metavar="DIR", help="holds CASE.exr or CASE-WxH.exr")
    add("--reference-spp", type=positive, default=1024, metavar="N", help="for missing references")
    add("--device", choices=SIZES, default="cpu")
    add("--size", type=size, metavar="WxH", help="default: 320x180, or 1920x1080 on the GPU")
    add("--spp", type=positive, default=64, metavar="N")
    add("--cases", nargs="+", metavar="CASE", help=f"of: {', '.join(catalog.RECIPES)}")
    add("--renderers", nargs="+", choices=RENDERERS, default=RENDERERS)
    add("--raywright", type=Path, metavar="BINARY", help="default: build it with cargo")
    add("--work", type=Path, default=PROJECT / "target/bench", metavar="DIR", help="caches, logs")
    add("--repeat", type=positive, default=1, metavar="N", help="keep the median of N runs")
    add("--json", type=Path, metavar="FILE", help="write every detail here")
    more = parser.add_mutually_exclusive_group().add_argument
    more("--wall", action="store_true", help="add full errors and times from process start")
    more("--edit", action="store_true", help="time edits instead, at 64x64 and one sample")
    return parser


def _select(args: argparse.Namespace) -> selection.Selection:
    if args.case_dir:
        return selection.ready_made(args.cases, args.case_dir)
    inputs = catalog.Inputs(catalog.default_files(args.assets))
    return selection.generated(args.cases or catalog.TIMED, inputs, args.work / "cases")


def _job(args: argparse.Namespace) -> Job:
    if args.edit:
        return Job(args.device, edits.SIZE, edits.SIZE, 1, edit=True)
    width, height = args.size or SIZES[args.device]
    return Job(args.device, width, height, args.spp)


def main(argv: Sequence[str] | None = None) -> int:
    parser = _parser()
    args = parser.parse_args(argv)
    try:
        if args.json:
            args.json.parent.mkdir(parents=True, exist_ok=True)
        chosen = _select(args)
    except (OSError, ValueError, ImportError) as error:
        parser.error(str(error))
    if not chosen.cases:
        reasons = "; ".join(f"{name}: {reason}" for name, reason in chosen.skipped.items())
        parser.error(f"no case to run ({reasons})")

    job, raywright = _job(args), Raywright(args.raywright)
    known: list[Renderer] = [*PEERS, raywright]
    renderers = [renderer for renderer in known if renderer.name in args.renderers]
    references = References(
        args.references, args.work / "references", raywright, args.reference_spp
    )
    cases = [
        benchmark.run_case(case, job, renderers, references, args.repeat, args.work / "runs")
        for case in chosen.cases
    ]
    for result, case in zip(cases, chosen.cases, strict=True):
        if args.wall:
            benchmark.add_rungs(result, case, job, renderers, args.work / "runs")
    results = Results(job, [renderer.name for renderer in renderers], cases, chosen.skipped)
    print(table.markdown(results))
    if args.json:
        args.json.write_text(json.dumps(results.to_json(), indent=1) + "\n")
    return 0 if results.complete() else 1
