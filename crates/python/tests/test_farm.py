import os
import signal
from contextlib import contextmanager

import numpy as np
import pytest
from distributed import Client, LocalCluster

import raywright as rw
from raywright.farm import Farm

OPTIONS = {"size": (24, 16), "samples": 4, "device": "cpu"}
TIMES = [n / 10 for n in range(8)]
VIEWS = [(rw.Perspective(), rw.look_at((x, 60, 200), (0, 40, 0))) for x in range(-200, 200, 80)]


@contextmanager
def cluster(workers):
    local = LocalCluster(
        n_workers=workers,
        threads_per_worker=1,
        processes=True,
        host="127.0.0.1",
        dashboard_address=None,
        scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
    )
    with local, Client(local) as client:
        yield client


@pytest.fixture(scope="module")
def client():
    with cluster(3) as client:
        yield client


def all_three_jobs(client, fox):
    with Farm(client, fox, passes=["depth", "diffuse"], **OPTIONS) as farm:
        return [*farm.frames(TIMES), *farm.cameras(VIEWS), farm.samples(22, each=4, time=0.3)]


def test_results_do_not_depend_on_the_workers(client, fox):
    with cluster(1) as alone:
        expected = all_three_jobs(alone, fox)
    pictures = all_three_jobs(client, fox)
    assert len({picture.pixels.tobytes() for picture in pictures}) == len(TIMES) + len(VIEWS) + 1
    for picture, same in zip(pictures, expected, strict=True):
        np.testing.assert_array_equal(picture, same)
        np.testing.assert_array_equal(picture["depth"], same["depth"])

    scene = rw.load(fox)
    scene.stage(1.5)
    scene.pose(0.3)
    whole = rw.Engine(scene, "cpu").render(size=(24, 16), samples=22, passes=["diffuse"])
    assert pictures[-1].samples == 22
    np.testing.assert_allclose(pictures[-1], whole, atol=1e-5)
    np.testing.assert_allclose(pictures[-1]["diffuse"], whole["diffuse"], atol=1e-5)


def test_each_worker_builds_once_on_its_own_device(client, tmp_path):
    def build():
        with (tmp_path / "built").open("a") as log:
            print(os.getpid(), file=log)
        return rw.load("demo:cornell")

    with Farm(client, build, **OPTIONS) as farm:
        assert len(list(farm.frames(range(40)))) == 40
    builders = (tmp_path / "built").read_text().split()
    assert 1 < len(builders) == len(set(builders))
    farm = Farm(client, build, device=lambda worker: f"absent-{worker.name}")
    with pytest.raises(rw.DeviceError, match=r"absent-\d"):
        next(farm.frames([0]))


def test_motion_leads_ahead(client, fox):
    with Farm(client, fox, passes=["motion"], **OPTIONS) as farm:
        (still,), (moving,) = farm.frames([0.5], motion=0), farm.frames([0.5], motion=0.5)
    assert abs(still["motion"]).max() < 1e-3 < 0.1 < abs(moving["motion"]).max()


def test_what_would_not_repeat_is_refused(client, scene):
    with pytest.raises(TypeError, match="time_limit"):
        Farm(client, "demo:cornell", time_limit=1)
    with pytest.raises(TypeError, match="function"):
        Farm(client, scene)
    with pytest.raises(ValueError, match="denoiser"):
        Farm(client, "demo:cornell", denoiser="atrous").samples(8)


def test_a_worker_killed_midway_loses_nothing(client, fox, tmp_path):
    def pose_and_die_once(scene, time):
        if time == TIMES[5] and not (tmp_path / "died").exists():
            (tmp_path / "died").touch()
            os.kill(os.getpid(), signal.SIGKILL)
        scene.pose(time)

    with Farm(client, fox, **OPTIONS) as farm:
        expected = list(farm.frames(TIMES))
    with Farm(client, fox, pose=pose_and_die_once, **OPTIONS) as farm:
        pictures = list(farm.frames(TIMES))
    assert (tmp_path / "died").exists()
    for picture, same in zip(pictures, expected, strict=True):
        np.testing.assert_array_equal(picture, same)
