//! The light that a ray finds without hitting a surface: lamps on its way, and what lies beyond.

use raywright_lanes::{Float, Lanes, Mask, Uint, Value, kernel};

use super::state::{HAS_SKY, SCATTERED};
use super::{LightPart, Path, receiver};
use crate::camera::place;
use crate::context::{Store, Uniforms};
use crate::film::Gain;
use crate::geometry::{FAR, Ray};
use crate::light::background::kind;
use crate::light::lamp::{Lamp, flags};
use crate::light::tree::{self, Root};
use crate::material::texture::Map;
use crate::math::{Rgb, Vec2, Vec3};
use crate::medium::{Nest, Stretch};

/// The light of the lamps of one tree that `ray` meets, weighed against sampling them. `dim` gives the
/// share that is left after a distance.
#[kernel]
fn lamps<L: Lanes>(
    store: Store<'_, L>,
    active: Mask<L>,
    (root, chance): (Root<L>, Float<L>),
    (path, ray): (&Path<L>, &Ray<L>),
    dim: impl Fn(Mask<L>, Float<L>) -> Rgb<L>,
) -> Rgb<L> {
    tree::along(store.memory, active, root, ray, |active, node| {
        let lamp: Lamp<L> = store.memory.load(active, node + 1);
        let (meets, light) = lamp.seen(store, active, ray.origin, ray.direction);
        // One that lies on a wall is found at the same distance as that.
        let is_in_reach = (light.distance - light.clearance / light.cosine.max(1e-6)).lt(ray.reach);
        let counts = meets & is_in_reach & !(path.is_first() & lamp.flags.has(flags::HIDDEN));
        active.when(counts, Rgb::zero(), |active| {
            let picked = tree::probability(
                store.memory,
                active,
                receiver(ray.origin, path.receiver_normal),
                node,
            );
            light.radiance
                * dim(active, light.distance)
                * path.mis_weight(chance * picked * light.pdf)
        })
    })
}

/// What a path gains from the lamps within `reach`.
#[kernel]
pub(crate) fn glow<L: Lanes>(
    store: Store<'_, L>,
    uniforms: &Uniforms<L>,
    active: Mask<L>,
    (path, nest): (&Path<L>, Nest<L>),
    reach: Float<L>,
) -> Rgb<L> {
    let (world, ray) = (&uniforms.world, Ray { reach, ..path.ray });
    let dim = |active, distance| {
        Stretch::new(store, world, active, nest.material(), &ray, distance)
            .transmittance(store, active)
    };
    active.when(world.lights.near.has_targets, Rgb::zero(), |active| {
        L::call(|| {
            let light = path.throughput
                * lamps(
                    store,
                    active,
                    (world.lights.near, uniforms.view.chances.near),
                    (path, &ray),
                    dim,
                );
            path.keep(store.features, uniforms, LightPart::Emission, light)
        })
    })
}

/// What a path that leaves the scene gains for each unit of its throughput.
#[kernel(call)]
pub(crate) fn beyond<L: Lanes>(
    store: Store<'_, L>,
    uniforms: &Uniforms<L>,
    active: Mask<L>,
    path: &Path<L>,
) -> Gain<L> {
    let (lights, background) = (&uniforms.world.lights, &uniforms.world.background);
    // Glass with no alpha would lose its tint and its refraction.
    let shows =
        background.kind.eq(kind::TRANSPARENT).select(path.is_first(), !path.state.has(SCATTERED));
    let shown = shows.keep(background.kind);
    let light = active.branch(
        shown.le(kind::GROUND),
        |active| {
            let direction = active.when(shown.eq(kind::GROUND), path.ray.direction, |_| {
                background.project(&path.ray)
            });
            let environment = active.when(lights.environment.width.ne(0), Rgb::zero(), |active| {
                let (radiance, pdf) = lights.environment.evaluate(store.memory, active, direction);
                radiance * path.mis_weight(pdf * uniforms.view.chances.environment)
            });
            let from_origin = Ray { origin: Vec3::zero(), direction, ..path.ray };
            environment
                + (!(shows & background.hides_ambient)).keep(lights.ambient)
                + lamps(
                    store,
                    active,
                    (lights.suns, uniforms.view.chances.suns),
                    (path, &from_origin),
                    |_, _| Rgb::one(),
                )
        },
        |active| background.color * plate(store, uniforms, active, path.ray.slot),
    );
    let light = if store.features.hybrid { (!path.state.has(HAS_SKY)).keep(light) } else { light };
    Gain { light, clear: shown.eq(kind::TRANSPARENT).keep(Float::of(1.0)) }
}

/// The background's picture at a sample's pixel.
#[kernel]
fn plate<L: Lanes>(
    store: Store<'_, L>,
    uniforms: &Uniforms<L>,
    active: Mask<L>,
    slot: Uint<L>,
) -> Rgb<L> {
    if !store.features.textures {
        return Rgb::one();
    }
    let (map, camera) = (uniforms.world.background.map, &uniforms.view.camera);
    active.when(map.ne(0), Rgb::one(), |active| {
        let (pixel, size) =
            (uniforms.pixel(slot), Vec2::new(camera.width.to_float(), camera.height.to_float()));
        let (column, row) = place(pixel, camera.width);
        let uv =
            Vec2::new(column.to_float(), row.to_float()).zip(size, |at, size| (at + 0.5) / size);
        store
            .memory
            .load::<Map<L>>(active, map)
            .look_up(store.memory, active, uv, 1.0 / size.x.max(size.y))
            .rgb
    })
}

/// What a path gains by hitting nothing, in a scene without scattering media. [`shade`](super::shade)
/// gives the same, with more work.
#[kernel]
pub fn escape<L: Lanes>(
    store: Store<'_, L>,
    uniforms: &Uniforms<L>,
    active: Mask<L>,
    (path, nest): (&Path<L>, Nest<L>),
) -> Gain<L> {
    let Gain { light, clear } = beyond(store, uniforms, active, path);
    let glow = glow(store, uniforms, active, (path, nest), Float::of(FAR));
    let light = path.keep(store.features, uniforms, LightPart::Background, light * path.throughput);
    (!uniforms.view.sorts_lights).keep(Gain { light: light + glow, clear: unless_lit(glow, clear) })
}

/// A lamp hides a transparent background, since straight alpha could not hold its light.
#[kernel]
pub(crate) fn unless_lit<L: Lanes>(glow: Rgb<L>, clear: Float<L>) -> Float<L> {
    glow.max_element().le(0.0).keep(clear)
}
