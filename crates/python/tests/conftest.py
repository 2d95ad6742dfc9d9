import os
from pathlib import Path

import pytest

import raywright as rw

ROOT = Path(__file__).resolve().parents[3]


def lacking(what):
    if os.environ.get("CI"):
        pytest.fail(f"{what} is missing")
    pytest.skip(f"{what} is missing")


@pytest.fixture(scope="session")
def root():
    return ROOT


@pytest.fixture(scope="session")
def data():
    folder = ROOT.parent / "shared/data"
    return folder if folder.is_dir() else lacking("the public test data")


@pytest.fixture(scope="session")
def fox(data):
    return data / "gltf/Fox/Fox.glb"


@pytest.fixture(scope="session")
def gpu():
    names = [name for name, kind in rw.devices() if kind != "cpu"]
    return names[0] if names else lacking("a GPU adapter")


@pytest.fixture
def scene():
    """A unit ball at the origin, seen from 5 along +Z under an even light of 1."""
    scene = rw.Scene()
    scene.add_object(scene.add_sphere(3), scene.add_material(name="paint"), name="ball")
    scene.add_camera(transform=rw.look_at((0, 0, 5), (0, 0, 0)), name="camera")
    scene.ambient = 1
    return scene


@pytest.fixture
def engine(scene):
    return rw.Engine(scene, "cpu")
