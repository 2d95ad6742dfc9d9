"""Compare converged pictures with Mitsuba's, where the two have the same physics."""

import argparse
import math
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

import mitsuba as mi
import numpy as np
from numpy.typing import NDArray

from raybench import exr

SIDE = 32
BLOCK = 8
TOLERANCE = 0.01
EYE, LAMP, BOX = [1.5, 2.0, 3.5], [1.0, 3.0, 0.5], [0.0, 0.6, 0.0]

STAGE = f"""version = 1
shapes = [{{type = "plane", scale = 8, material = "Floor"}},
          {{type = "box", position = {BOX}, material = "Box"}}]
materials.Floor = {{base_color = 0.5, specular_weight = 0}}
materials.Box = {{%s}}
camera = {{position = {EYE}, target = {BOX}, fov = 40 %s}}
"""
MATTE = "base_color = [0.8, 0.4, 0.2], specular_weight = 0"
GLASS = "transmission_weight = 1, specular_roughness = 0"
TINTED = f"{GLASS}, transmission_color = [0.1, 0.2, 0.3], transmission_depth = 1"
SKY = "environment.ambient = 1"

Case = tuple[str, dict[str, Any]]


def rgb(value: float | list[float]) -> dict[str, Any]:
    return {"type": "rgb", "value": value}


def aimed(origin: list[float]) -> Any:
    return mi.ScalarTransform4f().look_at(origin, BOX, [0, 1, 0])


def stage(emitter: dict[str, Any], box: dict[str, Any], lens: dict[str, Any]) -> dict[str, Any]:
    origin = mi.ScalarTransform4f()
    film = {"type": "hdrfilm", "width": SIDE, "height": SIDE, "rfilter": {"type": "box"}}
    return {
        "type": "scene",
        "integrator": {"type": "volpathmis" if "interior" in box else "path", "max_depth": -1},
        "camera": {"type": "perspective", "fov": 40, "to_world": aimed(EYE), "film": film} | lens,
        "floor": {
            "type": "rectangle",
            "to_world": origin.rotate([1, 0, 0], -90).scale(4),
            "bsdf": {"type": "twosided", "own": {"type": "diffuse", "reflectance": rgb(0.5)}},
        },
        "box": {"type": "cube", "to_world": origin.translate(BOX).scale(0.5)} | box,
        "light": emitter,
    }


def cases() -> dict[str, Case]:
    matte = {"bsdf": {"type": "diffuse", "reflectance": rgb([0.8, 0.4, 0.2])}}
    glass = {"bsdf": {"type": "dielectric", "int_ior": 1.5, "ext_ior": 1.0}}
    sky = {"type": "constant", "radiance": rgb(1.0)}
    extinction = [-math.log(left) for left in (0.1, 0.2, 0.3)]

    def lit(keys: str, emitter: dict[str, Any]) -> Case:
        light = f"lights = [{{position = {LAMP}, target = {BOX}, {keys}}}]"
        return STAGE % (MATTE, "") + light, stage(emitter, matte, {})

    def area(shape: str, radiance: float) -> dict[str, Any]:
        emitter = {"type": "area", "radiance": rgb(radiance)}
        return {"type": shape, "to_world": aimed(LAMP).scale(0.5), "emitter": emitter}

    def medium(scatter: float) -> Case:
        albedo = rgb([scatter / own for own in extinction])
        density = rgb([own / 4 for own in extinction])
        inside = {"type": "homogeneous", "sigma_t": density, "scale": 4, "albedo": albedo}
        inside["phase"] = {"type": "hg", "g": 0.4}
        keys = f"{TINTED}, transmission_scatter = {scatter}, transmission_scatter_anisotropy = 0.4"
        return STAGE % (keys, "") + SKY, stage(sky, glass | {"interior": inside}, {})

    cone = {"cutoff_angle": 25, "beam_width": 24.99, "to_world": aimed(LAMP)}
    down = [to - start for to, start in zip(BOX, LAMP, strict=True)]
    radius = 0.012 / math.tan(math.radians(20)) / 0.05 / 2
    lens = {"type": "thinlens", "aperture_radius": radius, "focus_distance": 2}
    return {
        "point": lit(
            "type = 'point', intensity = 9",
            {"type": "point", "position": LAMP, "intensity": rgb(9.0)},
        ),
        "spot": lit(
            "type = 'spot', intensity = 9, inner_angle = 24.99, outer_angle = 25",
            {"type": "spot", "intensity": rgb(9.0)} | cone,
        ),
        "sphere": lit(
            "type = 'point', radius = 0.5, intensity = 9", area("sphere", 9 / (math.pi * 0.25))
        ),
        "rectangle": lit("type = 'rectangle', size = [1, 1], intensity = 9", area("rectangle", 9)),
        "disk": lit("type = 'disk', radius = 0.5, intensity = 9", area("disk", 9)),
        "sun": lit(
            "type = 'sun', angle = 0, intensity = 3",
            {"type": "directional", "direction": down, "irradiance": rgb(3.0)},
        ),
        "glass": (STAGE % (GLASS, "") + SKY, stage(sky, glass, {})),
        "absorption": medium(0.0),
        "scattering": medium(1.0),
        "depth_of_field": (
            STAGE % (MATTE, ", f_stop = 0.05, focus_distance = 2") + SKY,
            stage(sky, matte, lens),
        ),
    }


def blocks(picture: NDArray[np.floating[Any]]) -> NDArray[np.float64]:
    count = SIDE // BLOCK
    shaped = picture.astype(np.float64).reshape(count, BLOCK, count, BLOCK, 3)
    return np.asarray(shaped.mean(axis=(1, 3)))


def render(binary: Path, text: str, flags: list[str]) -> NDArray[np.floating[Any]]:
    with tempfile.TemporaryDirectory() as folder:
        scene, picture = Path(folder, "shot.toml"), Path(folder, "shot.exr")
        scene.write_text(text, encoding="utf-8")
        command = [str(binary), "render", str(scene), "-o", str(picture), "--filter", "box", *flags]
        subprocess.run([*command, "--size", f"{SIDE}x{SIDE}"], check=True, capture_output=True)
        return exr.read(picture)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--binary", type=Path, default=Path("target/release/raywright"))
    parser.add_argument("--device", default="cpu")
    parser.add_argument("--spp", type=int, default=8192)
    options = parser.parse_args()
    mi.set_variant("llvm_ad_rgb")
    worst = 0.0
    for name, (text, peer) in cases().items():
        flags = ["--spp", str(options.spp), "--device", options.device]
        own = blocks(render(options.binary, text, flags))
        theirs = blocks(np.array(mi.render(mi.load_dict(peer), spp=options.spp)))
        # A dark block counts as a tenth of the picture's mean.
        block = float((abs(own - theirs) / np.maximum(theirs, 0.1 * theirs.mean())).max())
        print(f"{name:15} mean {own.mean() / theirs.mean() - 1:+.2%}, worst block {block:.2%}")
        worst = max(worst, block)
    return int(worst > TOLERANCE)


if __name__ == "__main__":
    sys.exit(main())
