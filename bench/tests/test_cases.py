"""Generated cases: their round trip through files, their cache and their selection."""

import numpy as np
import pytest

from raybench.cases import catalog, gltf_read, hdr, scenes, selection
from raybench.cases.case import Case

NO_ASSETS = catalog.Inputs(catalog.default_files(None))


@pytest.mark.parametrize("name", ["cornell", "lights", "furnace_diffuse"])
def test_a_case_reads_back_as_built(name, tmp_path):
    case = catalog.generate(name, NO_ASSETS, tmp_path)
    assert Case.open(tmp_path / name) == case
    built, read = catalog.RECIPES[name].scene(NO_ASSETS), gltf_read.read(case.glb)
    assert len(read.meshes()) == len(built.meshes())
    assert np.allclose(read.camera.matrix, built.camera.matrix)
    assert np.allclose([n.matrix for n in read.nodes], [n.matrix for n in built.nodes])
    for ours, theirs in zip(built.meshes(), read.meshes(), strict=True):
        assert np.allclose(ours.positions, theirs.positions, atol=1e-6)
        assert np.array_equal(ours.faces, theirs.faces)
        for key in ("color", "emission", "metallic", "roughness", "specular", "transmission"):
            assert getattr(theirs.material, key) == pytest.approx(getattr(ours.material, key))


def test_the_sky_survives_its_encoding():
    sky = scenes.sky(64)
    assert np.allclose(hdr.decode(hdr.encode(sky)), sky, rtol=0.02)


def test_a_case_is_rewritten_only_when_an_input_changes(tmp_path):
    asset = catalog.generate("cornell", NO_ASSETS, tmp_path).glb
    env = tmp_path / "env.hdr"
    env.write_bytes(hdr.encode(scenes.sky(16)))
    inputs = catalog.Inputs({"hero": asset, "hero_env": env})
    case = catalog.generate("hero", inputs, tmp_path)
    written = case.glb.stat().st_mtime_ns
    assert catalog.generate("hero", inputs, tmp_path).glb.stat().st_mtime_ns == written
    env.write_bytes(hdr.encode(scenes.sky(32)))
    assert catalog.generate("hero", inputs, tmp_path).env.read_bytes() == env.read_bytes()


def test_without_assets_instances_runs_under_another_name(tmp_path):
    chosen = selection.generated(["hero", "instances"], NO_ASSETS, tmp_path)
    assert [case.name for case in chosen.cases] == ["instances_sky"]
    assert list(chosen.skipped) == ["hero", "instances"]
