//! Shading with no rays: lights that cast no shadows, and a blurred environment.
//!
//! Every pixel takes the same point of each light, so one frame has no noise, and many converge.

use raywright_lanes::{Float, Lanes, Mask, Uint, Value, kernel};

use super::Spot;
use super::guides::Chain;
use super::plane::{CHAIN, Canvas, HIT, LIGHT, PICTURE, RAY, TALLY};
use crate::bsdf::Bsdf;
use crate::film::{self, Gain};
use crate::geometry::surface::Surface;
use crate::geometry::{FAR, Hit, Ray};
use crate::light::environment::Environment;
use crate::light::tree::{self, Receiver};
use crate::light::{Chances, LightSample, Lights, sample_one};
use crate::material::{Material, Point, coverage, flags};
use crate::math::{Rgb, TINY, Vec2, Vec3};
use crate::medium::{Medium, Nest, Stretch};
use crate::path::shade::{Choice, TEXTURE_FOOTPRINT, on_surface};
use crate::path::vertex::Footing;
use crate::path::{LightPart, Path, arrive};
use crate::sampling::sobol::{Dimension, spread_point};

/// The blurred copies of the environment, which follow each other in the heap: GGX's alpha, and their
/// height, which is half their width. The last is the cosine lobe.
pub const BLURS: [(f32, u32); 5] =
    [(0.04, 64), (0.089_443, 32), (0.2, 32), (0.447_214, 32), (1.0, 32)];

/// Up to this many lamps and emitting triangles are each shaded.
pub const FEW_LIGHTS: usize = 16;

/// Of more, each pixel picks this many.
const PICKS: u32 = 4;

#[kernel]
impl<L: Lanes> Spot<'_, '_, L> {
    /// The frame's point of the unit square.
    fn frame_point(&self) -> Vec2<L> {
        spread_point(self.frame.arguments.1)
    }

    /// 1 if the render keeps this part of the light.
    fn wants(&self, part: LightPart) -> Float<L> {
        if !self.store.features.parts {
            return Float::of(1.0);
        }
        self.uniforms.view.part.eq(part as u32).keep(Float::of(1.0))
    }

    /// The mean light from beyond the scene, in a lobe of this `alpha` around `direction`.
    #[kernel(call)]
    fn sky(&self, active: Mask<L>, direction: Vec3<L>, alpha: Float<L>) -> Rgb<L> {
        let Lights { environment, ambient, .. } = self.uniforms.world.lights;
        let ((sharpest, fine), coarse) = (BLURS[0], BLURS[1].1);
        // Level 0 is the environment itself.
        let steps = (alpha.max(sharpest) * (1.0 / sharpest)).log2()
            * (1.0 / (BLURS[1].0 / sharpest).log2());
        let level = ((alpha * (1.0 / sharpest)).min(1.0) + steps + 1e-3).min(BLURS.len() as f32);
        let add = |active: Mask<L>, (number, sum): (Uint<L>, Rgb<L>)| {
            let height = number.eq(1).select(Uint::of(fine), Uint::of(coarse));
            let skipped = number.gt(1).keep((number - 2) * (2 * coarse * coarse) + 2 * fine * fine);
            let blurred = Environment {
                address: self.frame.blurs + skipped,
                width: 2 * height,
                height,
                ..environment
            };
            let light = number
                .eq(0)
                .select(environment, blurred)
                .evaluate(self.store.memory, active, direction)
                .0;
            (
                (number + 1, light.mul_add(1.0 - (number.to_float() - level).abs(), sum)),
                (number.to_float() + 0.02).lt(level),
            )
        };
        active.repeat(environment.width.ne(0), (level.to_uint(), ambient), add).1
    }

    /// What one layer reflects of the lamps, suns and emitting triangles.
    #[kernel(call)]
    fn lamps(
        &self,
        active: Mask<L>,
        footing: &Footing<L>,
        bsdf: &Bsdf<L>,
        is_sheet: Mask<L>,
    ) -> Rgb<L> {
        let (store, lights) = (self.store, &self.uniforms.world.lights);
        let respond = |active: Mask<L>, light: LightSample<L>| {
            let counts =
                light.pdf.gt(0.0) & (light.direction.dot(footing.horizon).gt(0.0) | is_sheet);
            active.when(counts, Rgb::zero(), |active| {
                let wi = footing.frame.apply_transposed(light.direction);
                let mut value = bsdf.evaluate(store.features, active, wi).value * light.radiance
                    / light.pdf.max(TINY);
                if store.features.parts {
                    let share = bsdf.matte_share(store.features, active, wi);
                    value = value
                        * share.map(|own| {
                            self.wants(LightPart::Specular)
                                .lerp(self.wants(LightPart::Diffuse), own)
                        });
                }
                value
            })
        };
        let each = |active: Mask<L>, (is_suns, sum): (Mask<L>, Rgb<L>)| {
            let (root, from) =
                is_suns.select((lights.suns, Vec3::zero()), (lights.near, footing.position));
            let light = tree::each(store.memory, active, root, |active, node| {
                respond(active, sample_one(store, active, node + 1, from, self.frame_point()))
            });
            ((Mask::of(false), sum + light), is_suns & self.frame.has_few_lights)
        };
        let sum = active.repeat(Mask::all(), (Mask::all(), Rgb::zero()), each).1;
        let near = Chances { near: Float::of(1.0), ..Chances::zero() };
        let sampler = self.uniforms.sampler(store.features, self.pixel, Uint::of(0));
        let pick = |active: Mask<L>, (number, sum): (Uint<L>, Rgb<L>)| {
            let Vec2 { x, y } = sampler.point(Dimension::Light);
            let receiver =
                Receiver { position: footing.position, normal: (!is_sheet).keep(footing.horizon) };
            let u = Vec2::new((x + number.to_float()) * (1.0 / PICKS as f32), y);
            let light = respond(
                active,
                lights.sample(store, active, (receiver, near), u, sampler.noise() + number),
            );
            (
                (number + 1, light.mul_add(Float::of(1.0 / PICKS as f32), sum)),
                (number + 1).lt(PICKS),
            )
        };
        active.repeat(!self.frame.has_few_lights, (Uint::of(0), sum), pick).1
    }

    /// What the medium of a solid, or else the fog, adds along a ray, and the share of light that it leaves.
    /// It is lit by the sky above it alone.
    #[kernel(call)]
    fn haze(
        &self,
        active: Mask<L>,
        solid: Uint<L>,
        ray: &Ray<L>,
        distance: Float<L>,
    ) -> (Rgb<L>, Rgb<L>) {
        let stretch = Stretch::new(self.store, &self.uniforms.world, active, solid, ray, distance);
        let left = stretch.transmittance(self.store, active);
        if !self.store.features.media {
            return (Rgb::zero(), left);
        }
        let sky = self.sky(active, Vec3::of(glam::Vec3::Y), Float::of(1.0));
        ((Rgb::one() - left) * stretch.medium.color() * sky * self.wants(LightPart::Volume), left)
    }

    /// The light of a surface, the share that it lets through, and the point on its far side.
    fn surface(&self, active: Mask<L>, path: &Path<L>, hit: Hit<L>) -> (Rgb<L>, Rgb<L>, Vec3<L>) {
        let (Self { store, uniforms, .. }, ray) = (*self, &path.ray);
        let triangle = &uniforms.triangle(store, active, hit, ray.slot);
        let surface = &Surface::new(store.memory, active, triangle, hit.barycentric);
        let mut material: Material<L> = store.memory.load(active, triangle.material);
        // Light that would wander under the surface is reflected where it enters.
        let wanders = material.flags.has(flags::SUBSURFACE);
        material.flags =
            wanders.select(material.flags & !(flags::LAYERED | flags::SOLID), material.flags);
        let (distance, front) =
            ((surface.position - ray.origin).length(), ray.direction.dot(surface.normal).lt(0.0));
        let width = uniforms
            .view
            .camera
            .pixel_width((surface.position - uniforms.view.camera.position).length())
            * TEXTURE_FOOTPRINT;
        let point =
            Point { store, triangle, surface, material: &material, at: hit.barycentric, width };
        let mut textured = point.base(active);
        if store.features.media {
            textured.parameters.base_color =
                active.when(wanders, textured.parameters.base_color, |active| {
                    let medium: Medium<L> =
                        store.memory.load(active, triangle.material + Material::<L>::MEDIUM);
                    textured.parameters.base_color.lerp(
                        medium.color(),
                        Material::layers(store.memory, active, triangle.material).subsurface,
                    )
                });
        }
        let layer = |active: Mask<L>, (u, light, through): (Float<L>, Rgb<L>, Rgb<L>)| {
            let choice = Choice::Given(u, self.frame_point());
            let (picked, footing, bsdf, chance) = on_surface(
                &point,
                uniforms,
                active,
                (&Path::along(*ray, Rgb::one()), choice),
                &textured,
                front,
            );
            let (matte, reflected, transmitted, alpha) = bsdf.albedos(store.features, active);
            let normal = footing.frame.z;
            // A rough lobe leans towards the normal.
            let mirrored =
                (-ray.direction).reflect(normal).lerp(normal, alpha.min(1.0)).normalize_or(normal);
            let lobe = |active, (is_matte, sum): (Mask<L>, Rgb<L>)| {
                let (direction, alpha, albedo) = is_matte.select(
                    (normal, Float::of(1.0), matte * self.wants(LightPart::Diffuse)),
                    (mirrored, alpha, reflected * self.wants(LightPart::Specular)),
                );
                (
                    (Mask::of(false), sum + albedo * self.sky(active, direction, alpha)),
                    is_matte & reflected.max_element().gt(0.0),
                )
            };
            let lamps = self.lamps(active, &footing, &bsdf, material.flags.has(flags::TRANSLUCENT));
            let (own, weight) = (
                active.repeat(Mask::all(), (Mask::all(), lamps), lobe).1,
                picked.throughput * chance,
            );
            let next = u + chance + 1e-4;
            ((next, light + own * weight, through + transmitted * weight), next.lt(0.999))
        };
        let emitted = (front | material.flags.has(flags::EMITS_BOTH_SIDES))
            .keep(textured.emission * self.wants(LightPart::Emission));
        // The ray was not bent on its way in, so it must not be trapped on its way out.
        let leaves = material.flags.has(flags::SOLID) & !front;
        let (_, mut light, mut through) = active.repeat(
            uniforms.view.bounces.ne(0) & !leaves,
            (Float::of(0.0), emitted, leaves.keep(Rgb::one())),
            layer,
        );
        let mut presence = (!material.flags.has(flags::CATCHER)).keep(Float::of(1.0));
        if store.features.cutouts {
            presence = active.when(material.flags.has(flags::BLEND), presence, |active| {
                presence * coverage::presence(store, active, triangle, hit.barycentric)
            });
        }
        let inside = leaves.keep(triangle.material);
        let (glow, left) = self.haze(active, inside, ray, distance);
        (light, through) =
            (glow + light * left * presence, Rgb::one().lerp(through, presence) * left);
        let past = surface
            .normal
            .mul_add(front.select(-surface.clearance, surface.clearance), surface.position);
        (light, through, past)
    }
}

#[kernel(call)]
pub(super) fn paint<L: Lanes>(spot: &Spot<'_, '_, L>, canvas: &mut impl Canvas<L>) {
    if spot.has_arrived(canvas) {
        return;
    }
    let (Spot { store, uniforms, .. }, is_last) = (*spot, spot.frame.arguments.0.ne(0));
    let before: (Ray<L>, Chain<L>, Gain<L>) =
        (spot.own(canvas, RAY), spot.own(canvas, CHAIN), spot.own(canvas, LIGHT));
    let (ray, chain, gain) = spot.active.when(before.0.reach.gt(0.0), before, |active| {
        let ((ray, chain, mut gain), hit) = (before, spot.own::<Hit<L>>(canvas, HIT));
        let (path, is_hit) = (Path::along(ray, chain.color), hit.instance.ne(0));
        let (light, mut through, past) =
            active.when(is_hit, (Rgb::zero(), Rgb::one(), ray.origin), |active| {
                spot.surface(active, &path, hit)
            });
        let distance = is_hit.select((past - ray.origin).length(), Float::of(FAR));
        let glow = arrive::glow(store, uniforms, active, (&path, Nest::zero()), distance);
        gain.light = gain.light + light * chain.color + glow;
        if store.features.media {
            let (haze, left) = spot.haze(active & !is_hit, Uint::of(0), &ray, distance);
            (gain.light, through) =
                is_hit.select((gain.light, through), (gain.light + haze * chain.color, left));
        }
        let color = chain.color * through;
        let shows_more = color.max_element().gt(1e-3);
        gain = active.when(shows_more & (is_last | !is_hit), gain, |active| {
            let Gain { light, clear } = arrive::beyond(store, uniforms, active, &path);
            gain.plus(Gain {
                light: light * color * spot.wants(LightPart::Background),
                clear: arrive::unless_lit(glow, clear * color.mean()),
            })
        });
        (
            Ray { origin: past, reach: (shows_more & is_hit).keep(ray.reach), ..ray },
            Chain { color, ..chain },
            gain,
        )
    });
    canvas.write(RAY, ray);
    canvas.write(CHAIN, chain);
    canvas.write(LIGHT, gain);
}

#[kernel(call)]
pub(super) fn expose<L: Lanes>(spot: &Spot<'_, '_, L>, canvas: &mut impl Canvas<L>) {
    let (before, sample) =
        ((spot.own(canvas, PICTURE), spot.own(canvas, TALLY)), spot.own(canvas, LIGHT));
    let (pixel, tally) = film::accumulate(spot.uniforms, spot.active, before, |_, _| sample);
    canvas.write(PICTURE, pixel);
    canvas.write(TALLY, tally);
}
