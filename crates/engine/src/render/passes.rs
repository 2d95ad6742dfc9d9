//! Pictures of other things than the light, and of its parts.

use glam::DVec2;
use raywright_kernel::context::Features;

use super::{Keyframe, Pick, Render, pick};
use crate::{Denoiser, Error, LightPart, RenderSettings};

/// A pass. All but the parts of the light describe the [pick](Pick) at each pixel's centre, and are 0
/// where there is none.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Aov {
    /// `Z`: [`Pick::depth`].
    Depth,
    /// `Z`: [`Pick::distance`].
    Distance,
    /// `X`, `Y`, `Z`: [`Pick::position`].
    Position,
    /// `X`, `Y`, `Z`: [`Pick::shading_normal`].
    Normal,
    /// `R`, `G`, `B`: [`Pick::albedo`].
    Albedo,
    /// `Y`: [`Pick::roughness`].
    Roughness,
    /// `U`, `V`: [`Pick::uv`].
    Uv,
    /// `X`, `Y`: the pixels, right and down, to where the point is in a [`Keyframe`].
    Motion,
    /// Integers. `id`: the [index](crate::scene::Handle::index) of the node, plus 1. `index`: the
    /// instance in its batch.
    Instance,
    /// The integer `id`: the material's index, plus 1.
    Material,
    /// `R`, `G`, `B`: one part of the light.
    Light(LightPart),
}

/// One number for each pixel, in rows from the top.
#[derive(Clone, Debug, PartialEq)]
pub enum Values {
    /// Measures.
    Floats(Vec<f32>),
    /// Ids.
    Integers(Vec<u32>),
}

/// One channel of a pass.
#[derive(Clone, Debug, PartialEq)]
pub struct Channel {
    /// Such as `depth.Z`.
    pub name: String,
    /// Its values.
    pub values: Values,
}

impl Aov {
    /// Every pass, with its name.
    pub const ALL: [(&str, Self); 16] = [
        ("depth", Self::Depth),
        ("distance", Self::Distance),
        ("position", Self::Position),
        ("normal", Self::Normal),
        ("albedo", Self::Albedo),
        ("roughness", Self::Roughness),
        ("uv", Self::Uv),
        ("motion", Self::Motion),
        ("instance", Self::Instance),
        ("material", Self::Material),
        ("diffuse", Self::Light(LightPart::Diffuse)),
        ("specular", Self::Light(LightPart::Specular)),
        ("transmission", Self::Light(LightPart::Transmission)),
        ("volume", Self::Light(LightPart::Volume)),
        ("emission", Self::Light(LightPart::Emission)),
        ("background", Self::Light(LightPart::Background)),
    ];

    fn empty_channels(self) -> Vec<Channel> {
        let letters: &[&str] = match self {
            Self::Depth | Self::Distance => &["Z"],
            Self::Position | Self::Normal => &["X", "Y", "Z"],
            Self::Albedo | Self::Light(_) => &["R", "G", "B"],
            Self::Roughness => &["Y"],
            Self::Uv => &["U", "V"],
            Self::Motion => &["X", "Y"],
            Self::Instance => &["id", "index"],
            Self::Material => &["id"],
        };
        let (name, _) =
            Self::ALL.into_iter().find(|&(_, own)| own == self).expect("each is listed");
        let values = match self {
            Self::Instance | Self::Material => Values::Integers(Vec::new()),
            _ => Values::Floats(Vec::new()),
        };
        letters
            .iter()
            .map(|letter| Channel { name: format!("{name}.{letter}"), values: values.clone() })
            .collect()
    }

    /// The values of its channels. An `f64` holds any id.
    fn measure(self, pick: &Pick, motion: impl Fn(&Pick) -> DVec2) -> [f64; 3] {
        match self {
            Self::Depth => [pick.depth; 3],
            Self::Distance => [pick.distance; 3],
            Self::Position => pick.position.into(),
            Self::Normal => pick.shading_normal.as_dvec3().into(),
            Self::Albedo => pick.albedo.as_dvec3().into(),
            Self::Roughness => [pick.roughness.into(); 3],
            Self::Uv => pick.uv.as_dvec2().extend(0.0).into(),
            Self::Motion => motion(pick).extend(0.0).into(),
            Self::Instance => [pick.node.index() + 1, pick.instance, 0].map(|id| id as f64),
            Self::Material => [(pick.material.index() + 1) as f64; 3],
            Self::Light(_) => unreachable!("light is traced"),
        }
    }
}

fn append(channels: &mut [Channel], pixel: [f64; 3]) {
    for (channel, value) in channels.iter_mut().zip(pixel) {
        match &mut channel.values {
            Values::Floats(all) => all.push(value as f32),
            Values::Integers(all) => all.push(value as u32),
        }
    }
}

impl Render {
    /// The channels of `passes` in the committed scene, in order. Motion leads to `other`, an earlier or
    /// a later moment; without one, nothing moves.
    ///
    /// Only the parts of the light need samples. They are traced now, as many as the picture has, and
    /// add up to it before any denoiser. That is an error if it is outdated or clamped, or if its pixels differ in their samples.
    pub fn passes(&self, passes: &[Aov], other: Option<&Keyframe>) -> Result<Vec<Channel>, Error> {
        let mut all = Vec::from_iter(passes.iter().map(|&pass| (pass, pass.empty_channels())));
        let (light, mut measured): (Vec<_>, Vec<_>) =
            all.iter_mut().partition(|(pass, _)| matches!(pass, Aov::Light(_)));
        for (pass, channels) in light {
            if let Aov::Light(part) = *pass {
                self.trace_part(part, channels)?;
            }
        }
        if !measured.is_empty() {
            let (settings, camera) = (self.settings(), self.camera()?);
            let motion = |pick: &Pick| {
                other.map_or(DVec2::ZERO, |other| other.motion(&settings, camera, pick))
            };
            pick::many(&self.shared, &settings, 0..settings.pixels() as u32, |picks| {
                for (pass, channels) in &mut measured {
                    for pick in picks {
                        append(
                            channels,
                            pick.as_ref().map_or([0.0; 3], |pick| pass.measure(pick, motion)),
                        );
                    }
                }
            })?;
        }
        Ok(all.into_iter().flat_map(|(_, channels)| channels).collect())
    }

    fn trace_part(&self, part: LightPart, channels: &mut [Channel]) -> Result<(), Error> {
        let (settings, commit) = (self.settings(), self.shared.committed().commits);
        let faults = [
            (!self.own.shows(commit), "it has no samples of the committed scene"),
            (!self.own.is_even(), "it has a noise target or a lower resolution"),
            (settings.clamp.is_some(), "it is clamped"),
            (settings.part.is_some(), "it is a part itself"),
        ];
        if let Some((_, cause)) = faults.into_iter().find(|&(applies, _)| applies) {
            return Err(Error::Parts(cause));
        }
        let Features { media, transmission, .. } = self.shared.committed().features();
        if (part == LightPart::Volume && !media)
            || (part == LightPart::Transmission && !transmission)
        {
            (0..settings.pixels()).for_each(|_| append(channels, [0.0; 3]));
            return Ok(());
        }
        let settings = RenderSettings {
            part: Some(part),
            fallback: None,
            resolution: Default::default(),
            sample_offset: settings.sample_offset + self.own.run.skipped,
            ..settings
        };
        let mut render = Self::new(self.shared.clone(), settings)?;
        render.set_denoiser(Denoiser::None)?;
        render.converge(self.samples())?;
        if !render.own.shows(commit) {
            return Err(Error::Parts("the scene changed meanwhile"));
        }
        for &[red, green, blue, _] in render.read_samples()?.pixels() {
            append(channels, [red, green, blue].map(f64::from));
        }
        Ok(())
    }
}
