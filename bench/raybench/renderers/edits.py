"""Times a peer from an edit of the live scene to a finished picture."""

from __future__ import annotations

import statistics
import time
from collections.abc import Callable

import numpy as np

from ..cases.model import Json
from .peer import Peer

SIZE = 64
REPEATS = 9
BASELINE = "no_edit"
EDITS: dict[str, Callable[[Peer, int], None]] = {
    BASELINE: lambda peer, step: None,
    "move_object": lambda peer, step: peer.move_object(0.02 * step),
    "change_color": lambda peer, step: peer.set_color((0.08 * step, 0.5, 0.3)),
    "move_vertices": lambda peer, step: peer.move_vertices(1 + 0.02 * step),
}


def time_edits(peer: Peer) -> Json:
    """Median times for a peer that has rendered seed 0. The first round warms up, uncounted."""
    report: Json = {"edits_s": 0.0, "edits_not_seen": []}
    for name, edit in EDITS.items():
        before, times = peer.picture(), []
        for step in range(1, REPEATS + 2):
            start = time.perf_counter()
            edit(peer, step)
            peer.render(0)
            times.append(time.perf_counter() - start)
        report[f"{name}_s"] = statistics.median(times[1:])
        if name != BASELINE:
            report["edits_s"] += report[f"{name}_s"]
            if np.allclose(before, peer.picture()):
                report["edits_not_seen"].append(name)
    return report
