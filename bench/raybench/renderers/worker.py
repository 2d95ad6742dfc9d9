"""The process in which one peer runs one case, so that a crash costs one result."""

from __future__ import annotations

import json
import resource
import sys
import time
from collections.abc import Callable
from pathlib import Path

from .. import exr
from ..cases import gltf_read
from ..cases.case import Case
from ..cases.model import Json, Scene
from .edits import time_edits
from .peer import Peer
from .renderer import SEEDS, Job, picture

RSS_UNIT = 1 if sys.platform == "darwin" else 1024


def _peer_class(name: str) -> Callable[[Case, Scene, Job, str], Peer]:
    """Imports only the peer that is wanted: the other may not be installed."""
    if name == "cycles":
        from .peer_cycles import Cycles

        return Cycles
    from .peer_mitsuba import Mitsuba

    return Mitsuba


def _timed_render(peer: Peer, seed: int) -> float:
    start = time.perf_counter()
    peer.render(seed)
    return time.perf_counter() - start


def _run(name: str, setting: str, case: Case, job: Job, out: Path) -> Json:
    make_peer = _peer_class(name)
    start = time.perf_counter()
    peer = make_peer(case, gltf_read.read(case.glb), job, setting)
    report: Json = {**peer.info, "spp": peer.spp, "load_s": time.perf_counter() - start}
    first, second = SEEDS
    report["first_render_s"] = _timed_render(peer, first)
    if job.edit:
        report |= time_edits(peer)
    else:
        exr.write(picture(out, first), peer.picture())
        report["render_wall_s"] = _timed_render(peer, second)
        exr.write(picture(out, second), peer.picture())
        report["render_s"] = peer.sampling_seconds(report["render_wall_s"])
    report["peak_rss_mb"] = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * RSS_UNIT / 2**20
    return report


def main(name: str, setting: str, folder: str, order: str, out: str, seed: str = "") -> None:
    """Writes a report to `out`, or with a `seed` just one picture."""
    path, case, job = Path(out), Case.open(Path(folder)), Job(**json.loads(order))
    if seed:
        peer = _peer_class(name)(case, gltf_read.read(case.glb), job, setting)
        peer.render(int(seed))
        exr.write(path, peer.picture())
    else:
        path.write_text(json.dumps(_run(name, setting, case, job, path.parent)))


if __name__ == "__main__":
    main(*sys.argv[1:])
