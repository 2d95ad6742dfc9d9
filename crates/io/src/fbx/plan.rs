//! A material whose pictures are yet to be read.

use glam::{Affine2, Vec2, Vec3};
use raywright_scene::{Material, Slot, UvSet, Wrap};

use crate::picture::Location;

/// A picture, and how it lies on a surface.
#[derive(Clone)]
pub(super) struct Picture<'a> {
    /// The file's number for it.
    pub(super) key: u32,
    pub(super) location: Location<'a>,
    pub(super) uv_set: UvSet,
    /// Between coordinates that start at the bottom left.
    pub(super) transform: Affine2,
    pub(super) wrap: [Wrap; 2],
    /// Whether it holds gloss where roughness is wanted.
    pub(super) is_inverted: bool,
}

impl Picture<'_> {
    pub(super) fn inverted_if(self, is_inverted: bool) -> Self {
        Self { is_inverted, ..self }
    }

    /// Between coordinates that start at the top left.
    pub(super) fn flipped_transform(&self) -> Affine2 {
        let flip = Affine2::from_cols(Vec2::X, Vec2::NEG_Y, Vec2::Y);
        flip * self.transform * flip
    }
}

pub(super) struct Plan<'a> {
    pub(super) place: String,
    pub(super) material: Material,
    /// Each with the value that its parameter takes if the picture can be read.
    pub(super) maps: Vec<(Slot, Picture<'a>, Vec3)>,
    pub(super) flaws: Vec<String>,
}

impl<'a> Plan<'a> {
    pub(super) fn new(source: &ufbx::Material) -> Self {
        let material = Material { name: source.element.name.to_string(), ..Material::default() };
        let place = super::place("material", &source.element);
        Self { place, material, maps: Vec::new(), flaws: Vec::new() }
    }

    /// Sets a parameter, as near as its range allows. One that is a number takes the first of three.
    pub(super) fn set(&mut self, slot: Slot, value: Vec3) {
        let (least, most) = match slot {
            Slot::Emission | Slot::ThinFilmThickness | Slot::SpecularWeight => (0.0, f32::MAX),
            Slot::SpecularIor | Slot::CoatIor | Slot::ThinFilmIor => (0.01, f32::MAX),
            Slot::SpecularRotation | Slot::CoatRotation => (f32::MIN, f32::MAX),
            _ => (0.0, 1.0),
        };
        let name = Slot::ALL.iter().find(|own| own.1 == slot).map_or("", |own| own.0);
        for (field, new) in
            self.material.parameter_mut(name).into_iter().flatten().zip(value.to_array())
        {
            *field = if new.is_finite() { new.clamp(least, most) } else { *field };
            if *field != new {
                self.flaws.push(format!("its {name} is brought into range"));
            }
        }
    }

    /// Sets a parameter to `value` times `factor`. A picture replaces the value, as exporters mean it to.
    pub(super) fn bind(
        &mut self,
        slot: Slot,
        value: Option<Vec3>,
        picture: Option<Picture<'a>>,
        factor: f32,
    ) {
        value.into_iter().for_each(|value| self.set(slot, value * factor));
        self.maps.extend(picture.map(|picture| (slot, picture, Vec3::splat(factor))));
    }

    /// A normal map or a height map.
    pub(super) fn bind_bumps(&mut self, picture: Option<Picture<'a>>, strength: Option<f32>) {
        if picture.is_some() {
            self.material.normal_scale = strength.filter(|own| own.is_finite()).unwrap_or(1.0);
        }
        self.bind(Slot::Normal, None, picture, 1.0);
    }

    /// Exporters disagree on whether 0 or 1 is opaque, and nobody means a surface to be absent.
    pub(super) fn bind_opacity(&mut self, opacity: f32, picture: Option<Picture<'a>>) {
        if opacity <= 0.0 && picture.is_none() {
            self.flaws.push("an opacity of 0 is read as 1".into());
        }
        self.bind(Slot::Opacity, (opacity > 0.0).then_some(Vec3::splat(opacity)), picture, 1.0);
    }

    /// A Phong highlight as a dielectric's reflection, for which a level of a half is usual.
    pub(super) fn bind_highlight(&mut self, color: Vec3, picture: Option<Picture<'a>>) {
        let level = color.max_element();
        let weight = if picture.is_some() && level <= 0.0 { 1.0 } else { (2.0 * level).min(1.0) };
        self.set(Slot::SpecularWeight, Vec3::splat(weight));
        self.bind(Slot::SpecularColor, (level > 0.0).then(|| color / level), picture, 1.0);
    }
}

/// The roughness whose lobe is as wide as that of a Blinn-Phong exponent (Walter et al. 2007).
pub(super) fn roughness_of_exponent(exponent: f32) -> f32 {
    (2.0 / (exponent.max(0.0) + 2.0)).powf(0.25)
}
