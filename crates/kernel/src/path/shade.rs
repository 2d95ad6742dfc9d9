//! What happens along a ray and at its end: media, emission, a light sample, and the next ray.

use raywright_lanes::{Float, Lanes, Mask, Uint, Value, kernel};

use super::state::{FORK_SHIFT, FORKED, FREE_STEPS, LAST, SCATTERED, SPECTRAL};
use super::tap::{Landing, Tap, pack_share};
use super::vertex::{Footing, Vertex};
use super::{LightPart, MAX_FREE_STEPS, Path, Shadow, arrive, catcher, pack_normal, receiver};
use crate::bsdf::{Bsdf, Finish, Layer, Side, Stack};
use crate::context::{Store, Uniforms};
use crate::film::Gain;
use crate::geometry::surface::{Surface, keep_reflection_above};
use crate::geometry::{FAR, Hit, Ray, SPLITTING};
use crate::light::emitter::solid_angle_pdf;
use crate::light::tree::{self, Receiver};
use crate::material::{Material, Point, Textured, coverage, flags};
use crate::math::{Mat3, Rgb, TINY, Vec2, Vec3};
use crate::medium::{Nest, Stretch};
use crate::sampling::sobol::{Dimension, Sampler};
use crate::sampling::spectrum;

/// Textures keep detail down to this share of a pixel. The pixel filter does the rest of the
/// averaging, so mipmaps save memory traffic without visibly blurring the converged picture.
pub(crate) const TEXTURE_FOOTPRINT: f32 = 0.25;

/// What [`shade`] gives. A shadow or a path that carries no light is not to be traced.
#[derive(Clone, Copy, Value)]
pub struct Shaded<L: Lanes> {
    /// What the sample gains at once.
    pub gain: Gain<L>,
    /// The light sample.
    pub shadow: Shadow<L>,
    /// The path from here on.
    pub next: Path<L>,
    /// The solids that it is in. They need keeping only in scenes with transmission.
    pub nest: Nest<L>,
    /// Where the rest of a ray that split starts, and its throughput.
    pub(super) behind: (Vec3<L>, Rgb<L>),
    /// What denoising needs to know.
    pub tap: Tap<L>,
}

#[kernel]
impl<L: Lanes> Shaded<L> {
    /// Whether `shadow` is to be traced.
    pub fn casts_shadow(&self) -> Mask<L> {
        self.shadow.gain.counts()
    }

    /// Whether `next` is to be traced.
    pub fn goes_on(&self) -> Mask<L> {
        self.next.throughput.max_element().gt(0.0)
    }
}

/// Shades `hit`, which `path` reached in `depth` steps. Only with `takes_misses` may it be a miss, and
/// scenes with scattering media need that. A bevel's `tilt` is added to the shading normal.
#[kernel]
pub fn shade<L: Lanes>(
    store: Store<'_, L>,
    uniforms: &Uniforms<L>,
    active: Mask<L>,
    depth: Uint<L>,
    (path, nest): (&Path<L>, Nest<L>),
    (hit, tilt): (Hit<L>, Option<Vec3<L>>),
    takes_misses: bool,
) -> Shaded<L> {
    let (memory, features, ray) = (store.memory, store.features, &path.ray);
    let is_hit = if takes_misses { hit.instance.ne(0) } else { Mask::all() };
    let triangle = uniforms.triangle(store, active & is_hit, hit, ray.slot);
    let mut surface = Surface::new(memory, active & is_hit, &triangle, hit.barycentric);
    if let Some(tilt) = tilt {
        surface.shading_normal =
            (surface.shading_normal + tilt).normalize_or(surface.shading_normal);
    }
    let material: Material<L> = memory.load(active & is_hit, triangle.material);
    let distance = is_hit.select((surface.position - ray.origin).length(), Float::of(FAR));
    let front = ray.direction.dot(surface.normal).lt(0.0);
    let boundary = nest.meet(store, active & is_hit, triangle.material, material.flags, front);

    let sampler = uniforms.sampler(features, ray.slot, depth);
    // A ray may start in a solid that the view is not known to be in, unless it could have got in
    // through a gap.
    let inside =
        (path.is_first() & boundary.is_unentered & !material.flags.has(flags::MASK | flags::BLEND))
            .select(triangle.material, nest.material());
    let stretch = Stretch::new(store, &uniforms.world, active, inside, ray, distance);
    let flight = stretch.fly(store, active, path.throughput, || sampler.point(Dimension::Flight));
    let travelled = (path.travelled + flight.scatters.select(flight.distance, distance)).max(TINY);
    let mut arrived = Path { throughput: path.throughput * flight.weight, travelled, ..*path };
    let (mut lands, passes) =
        (is_hit & !flight.scatters & !boundary.is_void, boundary.is_void & !flight.scatters);
    let past = || {
        surface
            .normal
            .mul_add(front.select(-surface.clearance, surface.clearance), surface.position)
    };
    let mut behind = Value::zero();
    if features.forks && features.cutouts {
        let splits = lands & ray.reach.eq(SPLITTING) & material.flags.has(flags::BLEND);
        let presence = active.when(splits, Float::of(1.0), |active| {
            coverage::presence(store, active, &triangle, hit.barycentric)
        });
        behind = (past(), arrived.throughput * (1.0 - presence));
        arrived.throughput = arrived.throughput * presence;
    }
    let mut is_caught = Mask::of(false);
    if features.catchers {
        is_caught = lands & material.flags.has(flags::CATCHER) & !path.state.has(SCATTERED);
        lands = lands & !is_caught;
    }

    let width = uniforms.view.camera.pixel_width(travelled) * TEXTURE_FOOTPRINT;
    let point = Point {
        store,
        triangle: &triangle,
        surface: &surface,
        material: &material,
        at: hit.barycentric,
        width,
    };
    let mut textured = point.base(active & lands);
    let emits = lands
        & textured.emission.max_element().gt(0.0)
        & (front | material.flags.has(flags::EMITS_BOTH_SIDES));
    let emitted = active.when(emits, Rgb::zero(), |active| {
        let own = path.mis_weight(light_pdf(&point, uniforms, active, (path, distance), hit));
        path.keep(
            features,
            uniforms,
            LightPart::Emission,
            arrived.throughput * textured.emission * own,
        )
    });
    let glow = arrive::glow(store, uniforms, active, (path, nest), distance);
    let mut gain = Gain::of(emitted + glow);
    if takes_misses {
        gain = active.when(!is_hit & !flight.scatters, gain, |active| {
            let Gain { light, clear } = arrive::beyond(store, uniforms, active, path);
            gain.plus(Gain {
                light: path.keep(
                    features,
                    uniforms,
                    LightPart::Background,
                    light * arrived.throughput,
                ),
                clear: arrive::unless_lit(glow, clear * arrived.throughput.mean()),
            })
        });
    }

    let free_steps = path.state & FREE_STEPS;
    let has_steps = free_steps.lt(MAX_FREE_STEPS);
    let wanders = flight.scatters & inside.ne(0);
    let mut has_bounces = (depth - free_steps).lt(uniforms.view.bounces);
    if features.hybrid {
        has_bounces = has_bounces & !path.state.has(LAST);
    }
    let mut bounces = has_bounces & (lands | (flight.scatters & (has_steps | !wanders)));
    // The random numbers of a fork depend on when the path before it ended.
    if features.parts && !features.forks {
        bounces = bounces & uniforms.view.part.lt(LightPart::Emission as u32);
    }
    if features.transmission {
        textured.parameters.ior = textured.parameters.ior.max(1e-3) / boundary.outer_ior;
    }
    let is_first = path.is_first();
    let (mut shadow, mut next, mut beyond, (shares, sky)) =
        active.when(bounces, Value::zero(), |active| {
            let (path, footing, bsdf, _) = on_surface(
                &point,
                uniforms,
                active & lands,
                (&arrived, Choice::Random(sampler)),
                &textured,
                front,
            );
            let mut scatterer = (path, footing, bsdf);
            let mut nests = (nest, boundary.beyond);
            if features.media {
                let (position, wo) =
                    (ray.direction.mul_add(flight.distance, ray.origin), -ray.direction);
                let footing = Footing {
                    position,
                    facing: wo,
                    horizon: wo,
                    frame: Mat3::around(wo),
                    ..Footing::zero()
                };
                scatterer = flight
                    .scatters
                    .select((arrived, footing, Bsdf::phase(stretch.medium.anisotropy)), scatterer);
                nests.1 = flight.scatters.select(nest, nests.1);
            }
            let (mut path, footing, bsdf) = scatterer;
            path.receiver_normal = pack_normal((!bsdf.transmits()).keep(footing.horizon));
            let vertex = Vertex {
                store,
                uniforms,
                path,
                footing,
                bsdf: &bsdf,
                sampler,
                bounces: depth - free_steps,
                nests,
            };
            // The solid's own surface would block a light sample from inside it.
            let mut shadow = active
                .when(bsdf.is_rough() & !wanders, Shadow::zero(), |active| vertex.connect(active));
            let (mut next, nest) = vertex.scatter(active);
            if features.parts {
                (shadow, next) = vertex.keep_part(active, shadow, next);
            }
            let (mut shares, mut sky): ((Uint<L>, Uint<L>), Rgb<L>) = Value::zero();
            if features.taps || features.hybrid {
                let onward =
                    active.when(is_first | Mask::of(features.hybrid), Rgb::zero(), |active| {
                        vertex.matte_share(active, next.ray.direction, next.pdf.gt(0.0))
                    });
                if features.taps {
                    shares = active.when(is_first, shares, |active| {
                        (
                            pack_share(vertex.matte_share(
                                active,
                                shadow.ray.direction,
                                Mask::all(),
                            )),
                            pack_share(onward),
                        )
                    });
                }
                if features.hybrid {
                    (next, sky) = active.when(!wanders, (next, sky), |active| {
                        vertex.restrict(active, next, onward)
                    });
                }
            }
            (
                shadow,
                Path {
                    pdf: (!wanders).keep(next.pdf),
                    state: next.state + wanders.keep(Uint::of(1)),
                    ..next
                },
                nest,
                (shares, sky),
            )
        });
    if features.transmission {
        (next, beyond) = active.when(passes & has_bounces, (next, beyond), |_| {
            // Light samples do not get through it, so this ray has no rival.
            (
                Path { ray: Ray { origin: past(), ..*ray }, pdf: Float::of(0.0), ..arrived },
                boundary.beyond,
            )
        });
    }
    if features.catchers {
        shadow = active.when(is_caught & !uniforms.view.sorts_lights, shadow, |active| {
            let normal = front.select(surface.normal, -surface.normal);
            let from =
                Receiver { position: normal.mul_add(surface.clearance, surface.position), normal };
            catcher::catch(
                store,
                uniforms,
                active,
                (&Path { throughput: arrived.throughput, ..*path }, sampler),
                from,
            )
        });
        shadow.gain.clear = arrive::unless_lit(glow, shadow.gain.clear);
    }
    let mut tap = Tap::zero();
    if features.taps {
        let landing =
            is_hit.select(Landing::on(surface.position, surface.normal), Landing::beyond(ray));
        tap = Tap { seen: gain, landing, shares };
    }
    if features.hybrid {
        gain = gain.plus(Gain::of(sky));
    }
    Shaded {
        gain: (!uniforms.view.sorts_lights).keep(gain),
        shadow,
        next,
        nest: beyond,
        behind,
        tap,
    }
}

/// [`shade`] of a hit or a miss, as a function of its own.
#[kernel(call)]
pub fn shade_any<L: Lanes>(
    store: Store<'_, L>,
    uniforms: &Uniforms<L>,
    active: Mask<L>,
    depth: Uint<L>,
    state: (&Path<L>, Nest<L>),
    found: (Hit<L>, Option<Vec3<L>>),
) -> Shaded<L> {
    shade(store, uniforms, active, depth, state, found, true)
}

/// The density with which a light sample from the path's last vertex would have given this point.
#[kernel]
fn light_pdf<L: Lanes>(
    point: &Point<'_, '_, L>,
    uniforms: &Uniforms<L>,
    active: Mask<L>,
    (path, distance): (&Path<L>, Float<L>),
    hit: Hit<L>,
) -> Float<L> {
    let (memory, table) = (point.store.memory, point.triangle.instance.paint.lights);
    active.when(path.pdf.gt(0.0) & table.ne(0), Float::of(0.0), |active| {
        let from = receiver(path.ray.origin, path.receiver_normal);
        let picked =
            tree::probability(memory, active, from, memory.load_word(active, table, hit.triangle));
        let cosine = path.ray.direction.dot(point.surface.normal);
        uniforms.view.chances.near * picked * solid_angle_pdf(point.surface.area, distance, cosine)
    })
}

/// How a layer is picked.
#[derive(Clone, Copy)]
pub(crate) enum Choice<L: Lanes> {
    Random(Sampler<L>),
    /// By this number, with this point for the estimates of albedo, and with no dispersion.
    Given(Float<L>, Vec2<L>),
}

/// The layer of the surface that scatters `path`, with the path weighed by that choice, and its chance.
#[kernel]
pub(crate) fn on_surface<L: Lanes>(
    point: &Point<'_, '_, L>,
    uniforms: &Uniforms<L>,
    active: Mask<L>,
    (path, choice): (&Path<L>, Choice<L>),
    textured: &Textured<L>,
    front: Mask<L>,
) -> (Path<L>, Footing<L>, Bsdf<L>, Float<L>) {
    let (Point { store, surface, material, .. }, wo, mut path) =
        (*point, -path.ray.direction, *path);
    let side = front.select(Float::of(1.0), Float::of(-1.0));
    let (facing, is_glossy) = (
        surface.normal * side,
        textured.parameters.has_facets() | material.flags.has(flags::LAYERED),
    );
    let smooth = surface.shading_normal * side;
    let differs = |a: Vec3<L>, b: Vec3<L>| (a - b).abs().max_element().gt(0.0);
    let smooth = active.when(is_glossy & differs(smooth, facing), smooth, |_| {
        keep_reflection_above(wo, smooth, facing)
    });
    let is_opaque = !material.flags.has(flags::SOLID | flags::TRANSLUCENT);
    let horizon = is_opaque.select(smooth, facing);
    let mapped = |active: Mask<L>, normal: Vec3<L>| {
        active.when(differs(normal, surface.shading_normal), smooth, |_| {
            is_glossy.select(keep_reflection_above(wo, normal * side, horizon), normal * side)
        })
    };
    let frame = Mat3::around(if store.features.textures {
        mapped(active, textured.normal)
    } else {
        smooth
    });
    let mut layer = Layer {
        parameters: textured.parameters,
        finish: Finish::zero(),
        frame,
        weight: Rgb::one(),
        chance: Float::of(1.0),
    };
    if store.features.layers {
        (layer, path.state) =
            active.when(material.flags.has(flags::LAYERED), (layer, path.state), |active| {
                let (mut layered, mut base, mut state) = (point.layers(active), layer, path.state);
                layered.coat_normal = mapped(active, layered.coat_normal);
                let plain = (base.parameters.ior, base.weight, state);
                (base.parameters.ior, base.weight, state) = active.when(
                    layered.layers.dispersion.gt(0.0)
                        & Mask::of(matches!(choice, Choice::Random(_))),
                    plain,
                    |_| {
                        let u = uniforms
                            .sampler(store.features, path.ray.slot, Uint::of(0))
                            .number(Dimension::Wavelength);
                        let forked = (u + (state >> FORK_SHIFT).to_float())
                            / uniforms.view.wavelengths.to_float();
                        let u = state.has(FORKED).select(forked, u);
                        let weight = state.has(SPECTRAL).select(Rgb::one(), spectrum::color(u));
                        (
                            spectrum::disperse(plain.0, layered.layers.dispersion, u),
                            weight,
                            state | SPECTRAL,
                        )
                    },
                );
                let is_inside = material.flags.has(flags::SOLID) & !front;
                let stack = Stack {
                    base,
                    layered,
                    wo,
                    is_inside,
                    is_leaving_subsurface: is_inside & material.flags.has(flags::SUBSURFACE),
                };
                let (u, probe) = match choice {
                    Choice::Random(own) => {
                        (own.number(Dimension::Layer), own.point(Dimension::Albedo))
                    }
                    Choice::Given(u, probe) => (u, probe),
                };
                (stack.pick(store.features, active, u, probe), state)
            });
        path.throughput = path.throughput * layer.weight;
    }
    let seen = Side { wo: layer.frame.apply_transposed(wo), front, flags: material.flags };
    let bsdf = Bsdf::new(
        store,
        uniforms.world.albedo_tables,
        active,
        (&layer.parameters, &layer.finish),
        seen,
    );
    let lift = is_opaque.keep((surface.bulge * side).max(0.0));
    (
        path,
        Footing {
            position: surface.position,
            facing,
            horizon,
            frame: layer.frame,
            clearance: surface.clearance,
            lift,
        },
        bsdf,
        layer.chance,
    )
}
