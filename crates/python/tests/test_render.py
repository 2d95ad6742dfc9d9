import io
import os
import pickle
import signal
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import OpenEXR
import pytest
from PIL import Image

import raywright as rw

SMALL = {"size": (24, 16), "samples": 4}
ENDLESS = 1 << 24


def test_a_white_furnace(scene, engine):
    scene.material("paint").set(base_color=(1, 0.5, 0), specular_weight=0)
    pixels = np.asarray(engine.render(size=(24, 16), samples=64))
    assert (pixels.shape, pixels.dtype) == ((16, 24, 4), np.float32)
    np.testing.assert_allclose(pixels[0, 0], 1, rtol=1e-5)
    np.testing.assert_allclose(pixels[6:10, 10:14].mean((0, 1)), (1, 0.5, 0, 1), atol=0.03)


def test_a_model_becomes_a_product_shot(fox, tmp_path):
    picture = rw.render(fox, tmp_path / "fox.png", size=(48, 32), samples=4, device="cpu")
    assert picture.denoiser in (["oidn"] if os.getenv("RAYWRIGHT_OIDN") else ["oidn", "atrous"])
    srgb = picture.srgb()
    np.testing.assert_array_equal(Image.open(tmp_path / "fox.png"), srgb)
    np.testing.assert_array_equal(Image.open(io.BytesIO(picture._repr_png_())), srgb)
    is_orange = srgb[..., 0] > srgb[..., 2].astype(int) + 40
    assert 0.03 < is_orange.mean() < 0.5
    assert srgb[0, 0].min() > 180


def test_a_scene_file_gets_light_but_no_stage(fox, tmp_path):
    path = tmp_path / "shot.toml"
    path.write_text(f'version = 1\n[[models]]\nfile = "{fox}"\n')
    options = {"device": "cpu", "denoiser": "none", "passes": ["depth"], **SMALL}
    picture = rw.render(path, **options)
    assert picture.pixels[..., :3].any()
    assert not picture["depth"][-1, 0]
    assert rw.render(path, stage="studio", **options)["depth"][-1, 0]


def test_a_file_with_lights_is_metered(data):
    picture = rw.render(data / "gltf/Lights/Lights.glb", device="cpu", denoiser="none", **SMALL)
    metered = picture.srgb(exposure=picture.metered_exposure())
    np.testing.assert_array_equal(picture.srgb(), metered)
    assert (metered != picture.srgb(exposure=0)).any()


def test_a_used_engine_gives_what_a_new_one_does(scene, engine):
    for options in [
        {"samples": 8},
        {"samples": 2},
        {"seed": 3, "bounces": 1},
        {},
        {"size": (9, 9), "denoiser": "atrous"},
        {"mode": "realtime"},
        {"mode": "realtime"},
        {"mode": "deferred", "effects": ["shadows"]},
        {"mode": "forward"},
        {"resolution": 0.5},
    ]:
        fresh = rw.Engine(scene, "cpu").render(**SMALL | options)
        np.testing.assert_array_equal(engine.render(**SMALL | options), fresh)


def test_many_cameras_give_what_each_does(scene, engine):
    poses = [rw.look_at((x, 0, 5), (0, x / 4, 0)) for x in range(5)]
    cameras = [scene.add_camera(transform=pose) for pose in poses]
    pictures = engine.render_many(cameras, passes=["depth"], **SMALL)
    for camera, picture in zip(cameras, pictures, strict=True):
        alone = rw.Engine(scene, "cpu").render(camera=camera, passes=["depth"], **SMALL)
        np.testing.assert_array_equal(picture, alone)
        np.testing.assert_array_equal(picture["depth"], alone["depth"])
    with pytest.raises(rw.SettingError, match="camera"):
        engine.render_many([scene.node("ball"), *cameras], size=(8, 8), samples=ENDLESS)


def test_threads_share_a_scene_and_an_engine(scene, engine):
    paint = scene.material("paint")

    def work(step):
        paint.base_color = step % 5 / 5
        scene.node("ball").mesh.positions[step] *= 1.001
        return engine.render(passes=["depth"], **SMALL).samples

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(work, range(100))) == [4] * 100
    engine.rebuild()
    np.testing.assert_array_equal(engine.render(**SMALL), rw.Engine(scene, "cpu").render(**SMALL))


def test_the_gpu_agrees_with_the_cpu(scene, engine, gpu):
    options = {"size": (24, 16), "samples": 16, "passes": ["depth"]}
    expected = engine.render(**options)
    name = gpu.split()[0]
    for choice in (gpu, f"{name}:0"):
        on_gpu = rw.Engine(scene, choice)
        assert on_gpu.device.name == gpu
        for picture in on_gpu.render_many([scene.node("camera")] * 3, **options):
            np.testing.assert_allclose(picture, expected, atol=0.02)
            np.testing.assert_allclose(picture["depth"], expected["depth"], atol=1e-3)
    with pytest.raises(rw.DeviceError, match=":99"):
        rw.Device(f"{name}:99")


def test_labels_agree_with_opencvs_camera(scene, engine):
    k = np.array([[30, 0, 10], [0, 33, 8.5], [0, 0, 1]])
    extrinsics = rw.transform((0.2, -0.1, 5), (0.1, 0.7, 0.3))
    pose = rw.pose_from_extrinsics(extrinsics[:3])
    camera = scene.add_camera(rw.Calibrated.from_matrix(k, (24, 16)), transform=pose)
    ball, step = scene.node("ball"), np.array([0.3, 0.1, 0])
    ball.position = step
    later = scene.keyframe()
    ball.position = (0, 0, 0)
    names = ["position", "depth", "instance", "material", "motion", "normal"]
    picture = engine.render(camera=camera, passes=names, motion_to=later, **SMALL)
    np.testing.assert_allclose(picture.intrinsics, k, atol=1e-9)
    np.testing.assert_allclose(picture.extrinsics, extrinsics, atol=1e-9)
    mask = picture["instance"][..., 0] == ball.id
    assert 50 < mask.sum() < 200
    np.testing.assert_array_equal(picture["material"], mask * scene.material("paint").id)

    def project(points):
        seen = (points @ extrinsics[:3, :3].T + extrinsics[:3, 3]) @ k.T
        return seen[:, :2] / seen[:, 2:], seen[:, 2]

    points, pixels = picture["position"][mask], np.argwhere(mask)[:, ::-1]
    np.testing.assert_allclose(project(points)[0], pixels, atol=1e-3)
    np.testing.assert_allclose(project(points)[1], picture["depth"][mask], atol=1e-4)
    flow = project(points + step)[0] - pixels
    np.testing.assert_allclose(picture["motion"][mask], flow, atol=1e-3)
    np.testing.assert_allclose(picture["normal"][mask], points, atol=0.03)


def test_an_exr_holds_the_passes(engine, tmp_path):
    picture = engine.render(passes=["depth", "instance", "diffuse"], **SMALL)
    picture.save(tmp_path / "a.exr")
    channels = OpenEXR.File(str(tmp_path / "a.exr"), separate_channels=True).channels()
    np.testing.assert_array_equal(channels["G"].pixels, picture.pixels[..., 1])
    np.testing.assert_array_equal(channels["depth.Z"].pixels, picture["depth"])
    np.testing.assert_array_equal(channels["instance.id"].pixels, picture["instance"][..., 0])
    np.testing.assert_array_equal(channels["diffuse.B"].pixels, picture["diffuse"][..., 2])


def test_a_picture_survives_pickling(scene, engine):
    scene.background = "transparent"
    picture = engine.render(tone_map="agx", bloom=0.2, exposure="auto", **SMALL)
    np.testing.assert_array_equal(pickle.loads(pickle.dumps(picture)).srgb(), picture.srgb())
    picture.pixels = np.zeros((2, 3, 4), np.float32)
    assert not picture.srgb().any()


def test_a_denoiser_in_python(engine):
    picture = engine.render(denoiser=lambda p, g: np.dstack([g.normal, p[..., 3]]), **SMALL)
    np.testing.assert_allclose(picture.pixels[8, 12, :3], (0, 0, 1), atol=0.25)
    with pytest.raises(ZeroDivisionError):
        engine.render(denoiser=lambda *_: 1 / 0, **SMALL)
    with pytest.raises(ValueError, match="shape"):
        engine.render(denoiser=lambda pixels, _: pixels[1:], **SMALL)


def test_a_render_goes_step_by_step(scene, engine):
    render = engine.start(size=(24, 16))
    with pytest.raises(rw.Error, match="no samples"):
        render.picture()
    assert render.converge(3) == "samples"
    render.set(denoiser="atrous")
    assert (render.status.samples, render.picture().denoiser) == (3, "atrous")
    other = engine.start(size=(24, 16))
    other.resume(render.checkpoint())
    assert other.status.samples == 3
    other.converge(4)
    np.testing.assert_array_equal(other.picture(), engine.render(**SMALL))
    with pytest.raises(rw.SettingError, match="forward"):
        render.set(mode="forward", denoiser="temporal")
    assert render.converge(time_limit=0.01) == "time"
    assert render.picture().denoiser == "atrous"
    assert render.converge(ENDLESS, progress=lambda _: True) == "cancelled"
    with pytest.raises(rw.Error, match="busy"):
        render.converge(ENDLESS, progress=lambda _: render.picture())
    scene.ambient = 2
    assert render.refine(0.05).showing == "current"
    assert render.picture(denoised=False).pixels[0, 0, 0] == pytest.approx(2)


@pytest.mark.parametrize(
    ("error", "words", "options"),
    [
        (TypeError, "spp", {"spp": 4}),
        (rw.SettingError, "width", {"size": (0, 4)}),
        (ValueError, "size", {"size": (-1, 4)}),
        (ValueError, "realtime", {"mode": "fast"}),
        (ValueError, "atrous", {"denoiser": "magic"}),
        (ValueError, "depth", {"passes": ["dept"]}),
        (TypeError, "list", {"passes": "depth"}),
        (TypeError, "motion_to", {"passes": ["motion"]}),
        (rw.SettingError, "bloom", {"bloom": 2}),
        (ValueError, "time_limit", {"time_limit": -1}),
        (rw.FileError, r"\.png", {"output": "a.gif"}),
        (FileNotFoundError, "absent", {"output": "absent/a.png"}),
        (TypeError, "staged", {"stage": "dark"}),
        (rw.DeviceError, "absent", {"device": "absent"}),
    ],
)
def test_bad_options_are_told_before_any_sample(scene, error, words, options):
    with pytest.raises(error, match=words):
        rw.render(scene, progress=lambda _: pytest.fail("it began"), **{"device": "cpu"} | options)


@pytest.mark.parametrize("many", [False, True])
def test_ctrl_c_from_a_thread_that_needs_the_gil(scene, engine, many):
    """The render has no end, so this passes only if it frees the GIL and heeds the signal."""
    render, cameras = engine.start(size=(64, 64)), [scene.node("camera")] * 4
    calls = {
        False: lambda: render.converge(ENDLESS),
        True: lambda: engine.render_many(cameras, size=(64, 64), samples=ENDLESS),
    }
    render.converge(1)
    old = signal.signal(signal.SIGINT, signal.default_int_handler)
    main = threading.main_thread().ident
    threading.Timer(0.3, signal.pthread_kill, (main, signal.SIGINT)).start()
    with pytest.raises(KeyboardInterrupt):
        calls[many]()
    signal.signal(signal.SIGINT, old)
    assert render.picture().samples >= 1
    assert not any(thread.name.startswith("raywright") for thread in threading.enumerate())
    assert engine.render(**SMALL).samples == 4


def test_memory_is_flat_over_ten_thousand_rounds(scene, engine):
    def resident():
        return int(Path("/proc/self/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE")

    ball, paint = scene.node("ball"), scene.material("paint")
    for step in range(11_000):
        if step == 1000:
            before = resident()
        ball.position, paint.base_color = (np.sin(step), 0, 0), step % 7 / 7
        ball.mesh.positions[step % 100] *= 1 + 0.01 * np.cos(step)
        extra = scene.add_object(scene.add_box(-0.1, 0.1), paint)
        engine.render(size=(8, 8), samples=1, passes=["depth"]).srgb()
        scene.remove(extra.mesh)
        scene.remove(extra)
    print(f"resident bytes: {before} to {resident()}")
    assert resident() - before < 1 << 20
