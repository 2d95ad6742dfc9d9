import re

import numpy as np
import pytest

import raywright as rw

SMALL = {"size": (17, 17), "samples": 4}


def centre(engine):
    return engine.render(**SMALL).pixels[8, 8, :3]


def test_every_parameter_of_a_material_is_an_attribute(scene, root):
    source = (root / "crates/scene/src/material.rs").read_text()
    names = re.findall(r"^    (\w+)(?: as \w+)?: (?:f32|Vec3), \w+ = ", source, re.MULTILINE)
    assert len(names) >= 40
    material = scene.add_material()
    for name in names:
        setattr(material, name, 0.25)
        assert getattr(material, name) in (0.25, (0.25,) * 3)


def test_records_come_back_as_they_went_in(scene):
    node, texture = scene.add_node(), scene.add_texture(np.ones((2, 2)))
    for camera in [
        rw.Perspective(0.5),
        rw.ThinLens(0.5, 2, 3, 0.25),
        rw.Calibrated(10, 11, 4, 5, 8, 9),
        rw.Orthographic(2),
        rw.Panorama(),
        None,
    ]:
        node.camera = camera
        assert node.camera == camera
    color = (1, 0.5, 0.25)
    for light in [
        rw.PointLight(2, 0.5, color=color, texture=texture),
        rw.SpotLight(2, (0.25, 0.5), color=color),
        rw.RectangleLight(2, (1, 3), color=color, is_visible=False),
        rw.DiskLight(2, 3, color=color),
        rw.SunLight(2, 0.125, color=color),
    ]:
        node.light = light
        assert node.light == light
    for background in ["transparent", color, texture, rw.Dome(1, 8), "environment"]:
        scene.background = background
        assert scene.background == background
    scene.fog = fog = rw.Fog(color, 4, color, 0.5, (1, 2, 3))
    assert scene.fog == fog
    mapped = rw.TextureMap(texture, "g", "second_uvs", ((1, 2, 3), (4, 5, 6)), ("clamp", "mirror"))
    material = scene.add_material(maps={"opacity": mapped}, alpha_mode=0.5)
    material.set_map("normal", texture)
    assert material.maps == {"opacity": mapped, "normal": rw.TextureMap(texture)}
    assert material.alpha_mode == 0.5
    scene.meshes[0].displacement = displacement = rw.Displacement(mapped, 2, 0.25)
    assert scene.meshes[0].displacement == displacement


def test_transforms_act_on_columns_and_compose(scene, engine):
    parent = scene.add_node(transform=rw.transform((0, 0, 1), (0, np.pi / 2, 0), 2))
    ball = scene.node("ball")
    ball.parent, ball.position = parent, (1, 0, 0)
    np.testing.assert_allclose(ball.world_transform[:3, 3], (0, 0, -1), atol=1e-12)
    assert engine.start(size=(17, 17)).pick(8, 8).depth == pytest.approx(4, abs=1e-4)
    with pytest.raises(ValueError, match="read-only"):
        ball.transform[0, 3] = 1
    with pytest.raises(ValueError, match="copy"):
        ball.position[0] = 1
    ball.position += (0, 2, 0)
    assert ball.position.tolist() == [1, 2, 0]


def test_a_refused_edit_changes_nothing(scene, engine):
    paint, ball = scene.material("paint"), scene.node("ball")
    with pytest.raises(rw.SceneError, match="specular_roughness"):
        paint.set(base_color=0.1, specular_roughness=2)
    with pytest.raises(rw.SceneError):
        ball.parent = rw.Scene().add_node()
    with pytest.raises(rw.SceneError):
        scene.add_mesh(np.eye(3), [(0, 1, 2)], normals=np.eye(3)[:2])
    with pytest.raises(rw.SceneError):
        ball.mesh.triangles[[0, 5]] = [(0, 0, 0), (0, 1, 10**6)]
    assert len(scene.meshes) == 1
    assert not engine.update()


@pytest.mark.parametrize(
    ("error", "words", "call"),
    [
        (TypeError, "base_colour", lambda s: s.add_material(base_colour=1)),
        (AttributeError, "colour", lambda s: setattr(s.materials[0], "colour", 1)),
        (ValueError, "base_color: expected 3", lambda s: s.add_material(base_color=(1, 1))),
        (ValueError, "none of", lambda s: s.add_material(maps={"x": s.add_texture([[0.0]])})),
        (TypeError, "expected a Mesh", lambda s: s.add_object(s.materials[0], s.materials[0])),
        (TypeError, "expected a light", lambda s: s.add_light(rw.Perspective())),
        (ValueError, "last row", lambda s: s.add_node(transform=np.ones((4, 4)))),
        (ValueError, "last row", lambda s: s.add_batch(np.ones((1, 4, 4)))),
        (ValueError, r"\(n, 3\)", lambda s: s.add_mesh(np.ones(9), [(0, 1, 2)])),
        (ValueError, "integers", lambda s: s.add_mesh(np.eye(3), [(0, 1, -1)])),
        (ValueError, "integers", lambda s: s.add_mesh(np.eye(3), [(0, 1, 1.5)])),
        (rw.SceneError, "vertex 3", lambda s: s.add_mesh(np.eye(3), [(0, 1, 3)])),
        (rw.SceneError, "0x0", lambda s: s.add_texture(np.ones((0, 0)))),
        (rw.SceneError, "level", lambda s: s.add_sphere(40)),
        (rw.SceneError, "divided", lambda s: s.meshes[0].subdivide(12)),
        (rw.SceneError, "capacity", lambda s: s.add_batch([np.eye(4)]).grow(10**15)),
        (rw.SceneError, "removed", lambda s: rw.Scene().remove(s.meshes[0])),
        (ValueError, "kelvin", lambda s: rw.black_body(0)),
        (ValueError, "inverse", lambda s: rw.pose_from_extrinsics(np.zeros((3, 4)))),
        (rw.SceneError, "angle", lambda s: s.stage().turn(np.nan)),
        (KeyError, "nobody", lambda s: s.node("nobody")),
        (FileNotFoundError, "absent.glb", lambda s: rw.load("absent.glb")),
        (FileNotFoundError, "absent.hdr", lambda s: s.set_environment("absent.hdr")),
        (rw.FileError, "test_scene", lambda s: rw.load(__file__)),
        (ValueError, "cornell", lambda s: rw.load("demo:absent")),
    ],
)
def test_bad_input_is_named(scene, error, words, call):
    with pytest.raises(error, match=words):
        call(scene)


def test_using_something_removed_fails_the_commit(scene, engine):
    scene.remove(scene.material("paint"))
    with pytest.raises(rw.SceneError, match="ball"):
        engine.render(**SMALL)
    scene.node("ball").materials = [scene.add_material(unlit=True, emission=(1, 2, 3))]
    np.testing.assert_allclose(centre(engine), (1, 2, 3), rtol=1e-5)


def test_environments(scene, engine, data):
    scene.ambient, scene.node("ball").visible = 0, False
    scene.set_environment((1, 2, 3))
    scene.environment_strength = 2
    np.testing.assert_allclose(centre(engine), (2, 4, 6), rtol=1e-2)
    scene.set_environment(np.repeat([[0.0, 0, 0, 1, 1, 0, 0, 0]], 3).reshape(1, 8, 3))
    assert centre(engine)[0] > 1.9
    scene.environment_rotation = (0, 1, 0, 0)
    assert centre(engine)[0] == 0
    for _ in range(2):
        scene.set_environment(rw.Sky())
    assert [node.name for node in scene.nodes].count("sun") == 1
    scene.set_environment(data / "env/lebombo_1k.hdr")
    assert 0 < centre(engine)[0] < 100
    scene.set_environment(None)
    assert not scene.has_light()
    assert scene.add_ies_light(data / "ies/vee.ies").light.texture in scene.textures
    assert scene.has_light()


def test_clips_play(fox):
    scene = rw.load(fox)
    assert [name for name, _ in scene.clips] == ["Survey", "Walk", "Run"]
    positions = scene.meshes[0].positions
    scene.pose(0.3, "Run")
    running = np.array(positions)
    scene.pose(0.3)
    assert not np.allclose(positions, running)
    scene.pose(0.3, 2)
    np.testing.assert_array_equal(positions, running)
    with pytest.raises(rw.FileError, match="Walk"):
        scene.pose(0, "Fly")


def test_a_rig_turns(fox):
    scene = rw.load(fox)
    rig = scene.stage(stage="dark", turns=True, elevation=0, azimuth=0)
    rig.turn(np.pi / 2)
    assert rig.stage == "dark"
    np.testing.assert_allclose(rig.camera.world_transform[:3, 2], (-1, 0, 0), atol=1e-9)


def test_a_scene_files_settings_are_not_dropped_in_silence(tmp_path):
    path = tmp_path / "shot.toml"
    path.write_text("version = 1\n[render]\nspp = 4\n")
    with pytest.warns(UserWarning, match="keyword arguments"):
        rw.load(path)
