"""Blocks marked `python` run, in order. Those marked `py` need other machines, and only compile."""

import re
import shutil
import subprocess
import sys

import numpy as np
import pytest


@pytest.mark.parametrize(
    ("page", "files"),
    [
        ("python.md", ["model.png", "after.jpg", "labelled.exr"]),
        ("farms.md", ["frame0003.png", "still.exr"]),
        ("../README.md", ["shot.png"]),
    ],
)
def test_snippets(root, fox, tmp_path, page, files):
    text = (root / "docs" / page).read_text()
    for block in re.findall(r"```py\n(.*?)```", text, re.DOTALL):
        compile(block, page, "exec")
    (tmp_path / "page.py").write_text(
        "\n".join(re.findall(r"```python\n(.*?)```", text, re.DOTALL))
    )
    shutil.copy(fox, tmp_path / "model.glb")
    subprocess.run([sys.executable, "page.py"], cwd=tmp_path, check=True)
    assert all((tmp_path / name).is_file() for name in files)


def test_the_data_set_example(root, tmp_path):
    flags = ["--device=cpu", "--count=6", "--size=32", "--samples=2"]
    subprocess.run([sys.executable, root / "examples/dataset.py", tmp_path, *flags], check=True)
    assert len({path.read_bytes() for path in tmp_path.glob("*.png")}) == 6
    labels = np.load(tmp_path / "000005.npz")
    assert len(np.unique(labels["instance"][..., 0])) > 5
    assert labels["motion"].any()
    assert (labels["normal"].shape, labels["intrinsics"].shape) == ((32, 32, 3), (3, 3))
