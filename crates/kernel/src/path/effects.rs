//! The bits of [`View::effects`](crate::context::View::effects), and the short paths of a hybrid render.

use raywright_lanes::{Lanes, Mask, Uint, Value, kernel};

use super::state::{FREE_STEPS, HAS_SKY, LAST};
use super::vertex::Vertex;
use super::{Path, arrive};
use crate::math::Rgb;
use crate::sampling::sobol::Dimension;

/// Lamps, suns and emitting surfaces cast shadows.
pub const SHADOWS: u32 = 1;
/// Objects block the environment and ambient light.
pub const OCCLUSION: u32 = 2;
/// Glossy surfaces, mirrors and glass show other objects.
pub const REFLECTIONS: u32 = 4;
/// Matte surfaces get one bounce of light.
pub const INDIRECT: u32 = 8;

/// So many mirrors and faces of glass do not count as bounces.
pub const SMOOTH_STEPS: u32 = 4;

#[kernel]
impl<L: Lanes> Vertex<'_, '_, L> {
    /// The `next` path, cut to the effects that are on, and the light that it brings without being traced.
    /// `share` of its weight is matte.
    #[kernel(call)]
    pub fn restrict(&self, active: Mask<L>, mut next: Path<L>, share: Rgb<L>) -> (Path<L>, Rgb<L>) {
        let (effects, is_rough) = (self.uniforms.view.effects, next.pdf.gt(0.0));
        let is_matte = self.sampler.number(Dimension::Part).lt(share.mean());
        let bounces = is_matte.select(effects.has(INDIRECT), effects.has(REFLECTIONS));
        let crosses = !is_matte & next.ray.direction.dot(self.footing.facing).lt(0.0);
        let is_free = bounces & (!is_rough | crosses) & (next.state & FREE_STEPS).lt(SMOOTH_STEPS);
        next.state =
            ((next.state & !HAS_SKY) | (!bounces).keep(Uint::of(LAST))) + is_free.keep(Uint::of(1));
        let sees_sky = !effects.has(OCCLUSION) & (is_rough | !bounces);
        let sky = active.when(sees_sky, Rgb::zero(), |active| {
            let Path { throughput, .. } = next;
            let light = arrive::beyond(self.store, self.uniforms, active, &next).light;
            next.keep(
                self.store.features,
                self.uniforms,
                super::LightPart::Background,
                throughput * light,
            )
        });
        next.state = next.state | sees_sky.keep(Uint::of(HAS_SKY));
        (next, sky)
    }
}
