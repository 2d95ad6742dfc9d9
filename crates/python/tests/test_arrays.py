import numpy as np
import pytest

import raywright as rw

KEYS = [
    np.s_[3],
    np.s_[-1, 2],
    np.s_[2:7],
    np.s_[7:2],
    np.s_[::3, 1],
    np.s_[8:1:-2, :2],
    np.s_[..., 0],
    np.s_[[7, 1, 2, -1]],
    np.s_[[4, 0], [2, 1]],
    np.s_[[4, 0], 1:],
    np.s_[[]],
    np.s_[np.arange(10) % 4 == 1],
]


@pytest.mark.parametrize("key", KEYS, ids=str)
@pytest.mark.parametrize("kind", ["positions", "texels"])
def test_indexing_is_numpys(kind, key):
    scene, random = rw.Scene(), np.random.default_rng(0)
    if kind == "positions":
        model = random.random((10, 3), np.float32)
        view = scene.add_mesh(model, [(0, 1, 2)]).positions
    else:
        model = random.integers(0, 200, (10, 5, 4), np.uint8)
        view = scene.add_texture(model).texels
    assert np.shape(view[key]) == np.shape(model[key])
    np.testing.assert_array_equal(view[key], model[key])
    new = random.integers(0, 200, np.shape(model[key]))
    for array in (view, model):
        array[key] = new
        array[key] += 1
    np.testing.assert_array_equal(view, model)


def test_an_edit_cannot_be_lost_on_a_copy(scene):
    mesh = scene.meshes[0]
    with pytest.raises(ValueError, match="copy"):
        mesh.positions[0][1] = 5
    for key in (10**6, [10**6], [0.5], np.ones(3, bool)):
        with pytest.raises(IndexError):
            mesh.positions[key] = 0
    mesh.positions *= 2
    np.testing.assert_allclose(scene.bounds(), [[-2] * 3, [2] * 3])
    for plain in (mesh.positions[:2].copy(), mesh.positions[:2] + 1, np.array(mesh.positions)):
        plain[0] = 0


def test_optional_arrays_come_and_go(scene):
    mesh = scene.add_mesh(np.eye(3), [(0, 1, 2), (0, 2, 1)], face_materials=[0, 1])
    np.testing.assert_array_equal(mesh.face_materials, [0, 1])
    for name, width in {
        "normals": 3,
        "tangents": 4,
        "uvs": 2,
        "second_uvs": 2,
        "colors": 4,
    }.items():
        assert getattr(mesh, name) is None
        setattr(mesh, name, np.zeros((3, width)))
        getattr(mesh, name)[1] = 1
        assert getattr(mesh, name)[:, 0].tolist() == [0, 1, 0]
        setattr(mesh, name, None)
        assert getattr(mesh, name) is None
    mesh.subdivide(2)
    assert mesh.triangles.shape == (32, 3)
    mesh.replace(np.eye(3), [(0, 1, 2)])
    assert mesh.triangles.shape == (1, 3)


def test_instances_come_and_go(scene, engine):
    batch = scene.node("ball").batch = scene.add_batch(rw.transform([(9, 0, 0), (-9, 0, 0)]))
    render = engine.start(size=(17, 17))
    assert render.pick(8, 8) is None
    assert batch.append(rw.transform(scale=2)) == 2
    hit = render.pick(8, 8)
    assert (hit.instance, hit.depth) == (2, pytest.approx(3, abs=1e-4))
    batch.swap_remove(0)
    assert (batch.count, render.pick(8, 8).instance) == (2, 0)
    batch.count = 0
    assert render.pick(8, 8) is None


@pytest.mark.parametrize("key", [np.s_[10:12], np.s_[[5, 15_000]], np.s_[::10_000]], ids=str)
def test_an_assignment_uploads_only_what_it_names(scene, key):
    places = np.random.default_rng(0).uniform(-50, 50, (20_000, 3))
    batch = scene.node("ball").batch = scene.add_batch(rw.transform(places, scale=0.1))
    sphere = scene.add_sphere(6)
    mesh = scene.add_mesh(sphere.positions, sphere.triangles, dynamic=True)
    scene.add_object(mesh, scene.materials)
    engine = rw.Engine(scene, "cpu")
    whole = engine.last_update.uploaded_bytes
    for array, column in ((batch.transforms, (0, 3)), (mesh.positions, (0,))):
        array[key, *column] -= 0.01
        assert engine.update()
        assert 0 < engine.last_update.uploaded_bytes < whole / 100
        assert engine.last_update.rebuilds == 0


def test_a_texel_assignment_uploads_only_its_rectangle(scene):
    texture = scene.add_texture(np.zeros((512, 512, 3), np.uint8))
    scene.material("paint").set_map("base_color", texture)
    engine = rw.Engine(scene, "cpu")
    texture.texels[:, 8:10] = 255
    assert engine.update()
    assert 0 < engine.last_update.uploaded_bytes < 512 * 512 * 4 / 10
