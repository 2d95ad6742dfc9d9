//! Sorting light by the first thing that happens to the camera's ray.
//!
//! A render of one part traces the very paths of the whole picture, and gives each channel of each path
//! to one part. So the parts add up to the picture at any number of samples.

use raywright_lanes::{Float, Lanes, Mask, Uint, kernel};

use super::state::{KEEPS_RED, SORTED};
use super::vertex::Vertex;
use super::{Path, Shadow};
use crate::context::{Features, Uniforms};
use crate::math::{Rgb, Vec3};
use crate::sampling::sobol::Dimension;

/// One of the six parts that add up to a picture. Those that are scattered come first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum LightPart {
    /// What the first surface scatters diffusely, by subsurface scattering and fuzz too.
    Diffuse,
    /// What its metal, gloss or coat reflects.
    Specular,
    /// What it lets through.
    Transmission,
    /// What a medium in front of it scatters.
    Volume,
    /// Emitting surfaces and lamps that are seen directly.
    Emission,
    /// The background, with the shadows that are caught on it.
    Background,
}

#[kernel]
fn is_wanted<L: Lanes>(uniforms: &Uniforms<L>, part: LightPart) -> Rgb<L> {
    uniforms.view.part.eq(part as u32).keep(Rgb::one())
}

#[kernel]
impl<L: Lanes> Path<L> {
    /// What counts of `light`, which belongs to `part` if the camera sees it directly.
    pub(super) fn keep(
        &self,
        features: Features,
        uniforms: &Uniforms<L>,
        part: LightPart,
        light: Rgb<L>,
    ) -> Rgb<L> {
        if !features.parts {
            return light;
        }
        light * self.state.has(SORTED).select(self.kept_channels(), is_wanted(uniforms, part))
    }

    fn kept_channels(&self) -> Rgb<L> {
        let channel = |index: u32| self.state.has(KEEPS_RED << index).keep(Float::of(1.0));
        Rgb::new(channel(0), channel(1), channel(2))
    }
}

#[kernel]
impl<L: Lanes> Vertex<'_, '_, L> {
    /// The light sample and the next path, less what belongs to other parts.
    #[kernel(call)]
    pub fn keep_part(
        &self,
        active: Mask<L>,
        mut shadow: Shadow<L>,
        mut next: Path<L>,
    ) -> (Shadow<L>, Path<L>) {
        let sorted = (self.path.kept_channels(), next.state);
        let share;
        (share, next.state) = active.when(!next.state.has(SORTED), sorted, |active| {
            let (from, to) = self.span(active, next.ray.direction, next.pdf.gt(0.0));
            let u = self.sampler.number(Dimension::Part);
            let bit = |from: Float<L>, to: Float<L>, index: u32| {
                (u.ge(from) & u.lt(to)).keep(Uint::of(KEEPS_RED << index))
            };
            let kept = bit(from.x, to.x, 0) | bit(from.y, to.y, 1) | bit(from.z, to.z, 2);
            let (from, to) = self.span(active, shadow.ray.direction, Mask::all());
            (to - from, next.state | kept | SORTED)
        });
        shadow.gain.light = shadow.gain.light * share;
        // The random numbers of a fork depend on when the path before it ended.
        if !self.store.features.forks {
            next.throughput = next.state.has(7 * KEEPS_RED).keep(next.throughput);
        }
        (shadow, next)
    }

    /// The share of the light from `direction` that is not the facets'.
    #[kernel(call)]
    pub fn matte_share(&self, active: Mask<L>, direction: Vec3<L>, is_rough: Mask<L>) -> Rgb<L> {
        let mut wi = self.footing.frame.apply_transposed(direction);
        wi.z = wi.z.abs().times_sign_of(direction.dot(self.footing.horizon));
        is_rough.keep(self.bsdf.matte_share(self.store.features, active, wi))
    }

    /// The stretch from 0 to 1 that the wanted part takes of the light from `direction`.
    fn span(&self, active: Mask<L>, direction: Vec3<L>, is_rough: Mask<L>) -> (Rgb<L>, Rgb<L>) {
        let (height, border) =
            (direction.dot(self.footing.horizon), self.matte_share(active, direction, is_rough));
        let wanted = |part| is_wanted(self.uniforms, part);
        let matte =
            self.bsdf.is_phase().select(wanted(LightPart::Volume), wanted(LightPart::Diffuse));
        let facets =
            height.lt(0.0).select(wanted(LightPart::Transmission), wanted(LightPart::Specular));
        (border * facets, border * matte + facets)
    }
}
