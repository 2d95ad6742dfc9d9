"""A path tracer for scenes that keep changing, on the CPU and on the GPU.

`raywright.render("model.glb", "model.png")` is a complete program. For more than one picture,
`load` or build a `Scene`, keep an `Engine` of it, and edit the scene between calls to
`Engine.render`. `raywright.farm` spreads that over a Dask cluster.
"""

from . import _native
from ._native import Keyframe, black_body, look_at, pose_from_extrinsics
from .arrays import Rows, Texels
from .device import Device, devices
from .engine import Engine
from .errors import DeviceError, Error, FileError, SceneError, SettingError
from .material import Material
from .options import Display, Options, Settings, Staging
from .picture import Picture
from .progressive import Render
from .records import (
    Calibrated,
    Camera,
    DiskLight,
    Displacement,
    Dome,
    Fog,
    FrameTime,
    Guides,
    Light,
    MemoryReport,
    Orthographic,
    Panorama,
    Perspective,
    Pick,
    PointLight,
    Preview,
    RectangleLight,
    Sky,
    SpotLight,
    Status,
    SunLight,
    TextureMap,
    ThinLens,
    UpdateReport,
)
from .resources import Batch, Mesh, Node, Resource, Texture
from .scene import Rig, Scene, load
from .shot import render
from .transforms import transform

__version__ = _native.VERSION
__all__ = [
    "Batch",
    "Calibrated",
    "Camera",
    "Device",
    "DeviceError",
    "DiskLight",
    "Displacement",
    "Display",
    "Dome",
    "Engine",
    "Error",
    "FileError",
    "Fog",
    "FrameTime",
    "Guides",
    "Keyframe",
    "Light",
    "Material",
    "MemoryReport",
    "Mesh",
    "Node",
    "Options",
    "Orthographic",
    "Panorama",
    "Perspective",
    "Pick",
    "Picture",
    "PointLight",
    "Preview",
    "RectangleLight",
    "Render",
    "Resource",
    "Rig",
    "Rows",
    "Scene",
    "SceneError",
    "SettingError",
    "Settings",
    "Sky",
    "SpotLight",
    "Staging",
    "Status",
    "SunLight",
    "Texels",
    "Texture",
    "TextureMap",
    "ThinLens",
    "UpdateReport",
    "black_body",
    "devices",
    "load",
    "look_at",
    "pose_from_extrinsics",
    "render",
    "transform",
]
