//! Finding the sharp edges near a hit, with rays that skim over and under the surface.
//!
//! A probe that meets another face of the object gives that face's plane, and so the exact distance to the
//! edge. The normal turns towards the two nearest faces, and is free of noise once any probe finds them.

use raywright_lanes::{Float, Lanes, Mask, Uint, Value, kernel};

use super::state::{FREE_STEPS, PROBING};
use super::{MAX_FREE_STEPS, Path};
use crate::context::{Store, Uniforms};
use crate::geometry::surface::Surface;
use crate::geometry::{Hit, Ray};
use crate::material::Material;
use crate::math::{Mat3, TINY, Vec3};
use crate::sampling::sobol::Dimension;

/// How far from the surface probes run, in radii.
const SKIM: f32 = 0.01;
/// Their reach, in radii. Of four around a point, one meets an edge within 45 degrees of head on.
const REACH: f32 = 1.6;
/// Normals with a larger cosine between them are of one smooth face.
const ALIKE: f32 = 0.97;
/// After this many rough bounces, bevels no longer show.
const BOUNCES: u32 = 2;

/// A face near the hit.
#[derive(Clone, Copy, Value)]
struct Neighbour<L: Lanes> {
    normal: Vec3<L>,
    /// From 1 at the edge to 0 a radius from it.
    nearness: Float<L>,
}

/// A hit that waits for its probes.
#[derive(Clone, Copy, Value)]
pub struct Probing<L: Lanes> {
    ray: Ray<L>,
    hit: Hit<L>,
    neighbours: (Neighbour<L>, Neighbour<L>),
    sent: Uint<L>,
}

#[kernel]
impl<L: Lanes> Probing<L> {
    /// What is added to the shading normal.
    pub fn tilt(&self) -> Vec3<L> {
        let (first, second) = self.neighbours;
        first.normal.mul_add(first.nearness, second.normal * second.nearness)
    }

    fn note(&mut self, found: Neighbour<L>) {
        let (first, second) = self.neighbours;
        let is_like = |own: Neighbour<L>| own.normal.dot(found.normal).gt(ALIKE);
        let takes_first = is_like(first) | (!is_like(second) & first.nearness.le(second.nearness));
        self.neighbours = (
            (takes_first & found.nearness.gt(first.nearness)).select(found, first),
            (!takes_first & found.nearness.gt(second.nearness)).select(found, second),
        );
    }
}

/// The path with its next probe, or once there is none as it first arrived; its hit; and what it has found.
#[kernel(call)]
pub fn step<L: Lanes>(
    store: Store<'_, L>,
    uniforms: &Uniforms<L>,
    active: Mask<L>,
    depth: Uint<L>,
    (path, hit, before): (&Path<L>, Hit<L>, Probing<L>),
) -> (Path<L>, Hit<L>, Probing<L>) {
    let (was_probing, probes, slot) =
        (path.state.has(PROBING), uniforms.view.bevel_probes, path.ray.slot);
    let own = was_probing.select(before, Probing { ray: path.ray, hit, ..Value::zero() });
    let free_steps = path.state & FREE_STEPS;
    let shows = (depth - free_steps).lt(BOUNCES) | path.pdf.eq(0.0);
    let starts =
        hit.instance.ne(0) & probes.ne(0) & shows & (free_steps + probes).lt(MAX_FREE_STEPS);
    active.when(was_probing | starts, (*path, hit, own), |active| {
        let triangle = uniforms.triangle(store, active, own.hit, slot);
        let radius = store.memory.load::<Material<L>>(active, triangle.material).bevel_radius
            / uniforms.world.unit;
        active.when(was_probing | radius.gt(0.0), (*path, hit, own), |active| {
            let (surface, mut own) =
                (Surface::new(store.memory, active, &triangle, own.hit.barycentric), own);
            own.note(active.when(
                was_probing & hit.instance.eq(own.hit.instance),
                Value::zero(),
                |active| {
                    let triangle = uniforms.triangle(store, active, hit, slot);
                    let other = Surface::new(store.memory, active, &triangle, hit.barycentric);
                    // A probe under the surface leaves the solid, and one over it enters.
                    let outward =
                        (own.sent & 1).eq(1).select(path.ray.direction, -path.ray.direction);
                    let normal = other
                        .shading_normal
                        .map(|part| part.times_sign_of(other.normal.dot(outward)));
                    let across = surface.normal.cross(other.normal).length().max(TINY);
                    let distance =
                        (other.position - surface.position).dot(other.normal).abs() / across;
                    normal
                        .dot(surface.shading_normal)
                        .lt(ALIKE)
                        .keep(Neighbour { normal, nearness: 1.0 - distance / radius })
                },
            ));

            let start =
                uniforms.sampler(store.features, slot, depth - own.sent).number(Dimension::Bevel);
            let (sin, cos) = (start + (own.sent >> 1).to_float() / ((probes + 1) >> 1).to_float())
                .sin_cos_turns();
            let height = (radius * SKIM).max(2.0 * surface.clearance);
            let probe = Ray {
                origin: surface
                    .normal
                    .mul_add((own.sent & 1).eq(0).select(-height, height), surface.position),
                reach: radius * REACH,
                direction: Mat3::around(surface.normal).apply(Vec3::new(cos, sin, Float::of(0.0))),
                slot,
            };
            let (ray, state) = own
                .sent
                .lt(probes)
                .select((probe, (path.state | PROBING) + 1), (own.ray, path.state & !PROBING));
            (Path { ray, state, ..*path }, own.hit, Probing { sent: own.sent + 1, ..own })
        })
    })
}
