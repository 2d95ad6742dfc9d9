//! Cameras, lights and other small values of a scene, as the dataclasses in `records.py`.

use pyo3::prelude::*;
use raywright::scene::glam::DAffine3;
use raywright::scene::opencv::{self, Intrinsics};
use raywright::scene::stage::{Ground, Stage};
use raywright::scene::{
    AlphaMode, Background, Camera, Channel, ColorSpace, Displacement, Filter, Fog, Handle, Light,
    LightShape, Object, Slot, TextureMap, UvSet, Wrap, color,
};

use crate::error::{Result, bad_type, bad_value};
use crate::value::{Any, Read, Write, attribute, build, choose, class, named, names};

names!(Channel: R "r", G "g", B "b", A "a");
names!(ColorSpace: Srgb "srgb", Linear "linear");
names!(Filter: Linear "linear", Nearest "nearest");
names!(Ground: Plane "plane", Catcher "catcher", None "none");
names!(Stage: Studio "studio", Cornell "cornell", Dark "dark", Mirror "mirror", None "none");
names!(UvSet: First "uvs", Second "second_uvs");
names!(Wrap: Repeat "repeat", Clamp "clamp", Mirror "mirror");

fn is(value: &Any, name: &str) -> Result<bool> {
    Ok(value.is_instance(&class(value.py(), name)?)?)
}

/// Pairs each of a type's forms with a dataclass whose fields are the variables in that form.
macro_rules! records {
    ($type:ty, $what:literal: $($class:literal ($($field:ident),*) = [$($form:tt)*];)*) => {
        impl Read for $type {
            fn read(value: &Any) -> Result<Self> {
                $(if is(value, $class)? {
                    $(let $field = attribute(value, stringify!($field))?;)*
                    return Ok($($form)*);
                })*
                Err(bad_type(format!("expected {}, found {value:?}", $what)))
            }
        }

        impl Write for $type {
            fn write<'py>(&self, scene: &Any<'py>) -> Result<Any<'py>> {
                match self {
                    $($($form)* => build!(scene, $class $(, $field)*),)*
                }
            }
        }
    };
}

records! { Camera, "a camera":
    "Perspective"(yfov) = [Camera::Perspective { yfov }];
    "Orthographic"(half_height) = [Camera::Orthographic { half_height }];
    "ThinLens"(yfov, f_stop, focus_distance, sensor_height) =
        [Camera::ThinLens { yfov, f_stop, focus_distance, sensor_height }];
    "Calibrated"(fx, fy, cx, cy, width, height) =
        [Camera::Calibrated(Intrinsics { fx, fy, cx, cy, width, height })];
    "Panorama"() = [Camera::Panorama];
}

records! { Light, "a light":
    "PointLight"(intensity, color, texture, is_visible, radius) = [Light {
        shape: LightShape::Sphere { radius, cone: None }, intensity, color, texture, is_visible
    }];
    "SpotLight"(intensity, color, texture, is_visible, radius, cone) = [Light {
        shape: LightShape::Sphere { radius, cone: Some(cone) }, intensity, color, texture, is_visible
    }];
    "RectangleLight"(intensity, color, texture, is_visible, size) =
        [Light { shape: LightShape::Rectangle { size }, intensity, color, texture, is_visible }];
    "DiskLight"(intensity, color, texture, is_visible, radius) =
        [Light { shape: LightShape::Disk { radius }, intensity, color, texture, is_visible }];
    "SunLight"(intensity, color, texture, is_visible, angle) =
        [Light { shape: LightShape::Sun { angle }, intensity, color, texture, is_visible }];
}

records! { TextureMap, "a TextureMap":
    "TextureMap"(texture, channel, uv_set, transform, wrap, filter, floor) =
        [TextureMap { texture, channel, uv_set, transform, wrap, filter, floor }];
}

records! { Displacement, "a Displacement":
    "Displacement"(map, scale, midlevel) = [Displacement { map, scale, midlevel }];
}

records! { Fog, "a Fog":
    "Fog"(density, albedo, anisotropy, centre, radius) =
        [Fog { density, albedo, anisotropy, centre, radius }];
}

impl Read for Background {
    fn read(value: &Any) -> Result<Self> {
        Ok(if String::read(value).is_ok() {
            let all = [("environment", Self::Environment), ("transparent", Self::Transparent)];
            choose(&all, value)?
        } else if is(value, "Dome")? {
            Self::Ground {
                height: attribute(value, "height")?,
                radius: attribute(value, "radius")?,
            }
        } else if let Ok(texture) = Handle::read(value) {
            Self::Picture(texture)
        } else {
            Self::Color(Read::read(value)?)
        })
    }
}

impl Write for Background {
    fn write<'py>(&self, scene: &Any<'py>) -> Result<Any<'py>> {
        match self {
            Self::Environment => "environment".to_owned().write(scene),
            Self::Transparent => "transparent".to_owned().write(scene),
            Self::Color(color) => color.write(scene),
            Self::Picture(texture) => texture.write(scene),
            Self::Ground { height, radius } => build!(scene, "Dome", height, radius),
        }
    }
}

/// A number is a mask's cutoff.
impl Read for AlphaMode {
    fn read(value: &Any) -> Result<Self> {
        let all = [("auto", Self::Auto), ("opaque", Self::Opaque), ("blend", Self::Blend)];
        f32::read(value).map(|cutoff| Self::Mask { cutoff }).or_else(|_| choose(&all, value))
    }
}

impl Write for AlphaMode {
    fn write<'py>(&self, scene: &Any<'py>) -> Result<Any<'py>> {
        match self {
            Self::Mask { cutoff } => cutoff.write(scene),
            other => format!("{other:?}").to_lowercase().write(scene),
        }
    }
}

impl Read for Slot {
    fn read(value: &Any) -> Result<Self> {
        choose(Self::ALL, value)
    }
}

/// The mesh, the materials and the batch.
impl Read for Object {
    fn read(value: &Any) -> Result<Self> {
        Ok(Self {
            mesh: named("mesh", &value.get_item(0)?)?,
            materials: named("materials", &value.get_item(1)?)?,
            batch: named("batch", &value.get_item(2)?)?,
        })
    }
}

impl Write for Object {
    fn write<'py>(&self, scene: &Any<'py>) -> Result<Any<'py>> {
        let parts =
            [self.mesh.write(scene)?, self.materials.write(scene)?, self.batch.write(scene)?];
        Ok(pyo3::types::PyTuple::new(scene.py(), parts)?.into_any())
    }
}

/// The colour, of luminance 1, of a black body from 1,000 to 15,000 kelvin.
#[pyfunction]
pub fn black_body(kelvin: f32) -> Result<(f32, f32, f32)> {
    if !(1000.0..=15_000.0).contains(&kelvin) {
        return Err(bad_value(format!("kelvin is {kelvin}, but must be from 1000 to 15000")));
    }
    Ok(color::black_body(kelvin).into())
}

/// The transform of a camera or a light at `eye` that faces `target`, with +Y up.
#[pyfunction]
pub fn look_at<'py>(eye: &Any<'py>, target: &Any<'py>) -> Result<Any<'py>> {
    raywright::scene::look_at(named("eye", eye)?, named("target", target)?).write(eye)
}

/// The transform of a camera's node, from OpenCV's `[R | t]`, which takes the world into its space.
#[pyfunction]
pub fn pose_from_extrinsics<'py>(extrinsics: &Any<'py>) -> Result<Any<'py>> {
    let pose = opencv::pose_from_extrinsics(DAffine3::read(extrinsics)?);
    if !pose.is_finite() {
        return Err(bad_value("the extrinsics have no inverse".into()));
    }
    pose.write(extrinsics)
}
