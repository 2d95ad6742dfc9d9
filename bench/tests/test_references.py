"""Which picture a case is divided by."""

from types import SimpleNamespace

import numpy as np

from raybench import exr
from raybench.cases import scenes
from raybench.cases.case import Case
from raybench.references import References
from raybench.renderers.renderer import SEEDS, Job


def test_a_given_picture_serves_at_its_size_and_others_are_rendered_once(tmp_path):
    seeds = []

    def render(case, job, seed, out):
        seeds.append(seed)
        exr.write(out, np.ones((job.height, job.width, 3)))

    case = Case.write(tmp_path / "cornell", scenes.cornell(), None, 8)
    given = np.arange(24.0).reshape(2, 4, 3)
    exr.write(tmp_path / "cornell.exr", given)
    references = References(tmp_path, tmp_path / "cache", SimpleNamespace(render=render), 256)

    assert np.array_equal(references.get(case, Job("cpu", 4, 2, 1)).pixels, given)
    assert not seeds
    larger = Job("cpu", 8, 4, 1)
    assert [references.get(case, larger).own_spp for _ in range(2)] == [256, 256]
    assert len(seeds) == 1
    assert seeds[0] not in SEEDS
    references.get(Case.write(case.folder, scenes.cornell_diffuse(), None, 8), larger)
    assert len(seeds) == 2
