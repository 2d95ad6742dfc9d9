//! Carrying the matte and the shiny signal from frame to frame, each along its own motion.
//!
//! The engine knows what changed, so nothing is guessed from noise. With only the camera moving, history
//! is long, and with nothing moving it has no end. After an edit a second, young history starts, and
//! takes the old one's place a few frames later.

use raywright_lanes::{Float, Lanes, Mask, Uint, Value, kernel};

use super::guides::{Chain, Normal};
use super::plane::{
    ANCHOR, ANCHOR_BEFORE, CHAIN, Canvas, FRESH, HISTORY, HISTORY_BEFORE, HIT, IF_BLOCKED, MOTION,
    NORMAL, ORIGIN, PLACE, PLACE_BEFORE, RAY, SIFTED,
};
use super::sift::Signal;
use super::signals::Fresh;
use super::{Spot, index_in, whole};
use crate::geometry::instance::PackedRgb;
use crate::geometry::mesh::each;
use crate::geometry::surface::Surface;
use crate::geometry::{Hit, Ray};
use crate::math::{Rgb, TINY, Vec2, Vec3, interpolate, pack_snorm, unpack_snorm};
use crate::path::Landing;

/// The most frames while history may hold light from before an edit.
pub(super) const STALE_FRAMES: f32 = 4.0;
/// The most in a still picture, beyond which a mean would lose precision.
pub(super) const STILL_FRAMES: f32 = 4096.0;
/// A sample lies within this many pixels of its pixel's centre.
const JITTER_RANGE: f32 = 4.0;

/// How a pixel's surface has moved in the picture.
#[derive(Clone, Copy, Value)]
pub(super) struct Motion<L: Lanes> {
    /// The pixels to where it was in the frame before.
    pub offset: Vec2<L>,
    jitter: Uint<L>,
    /// From the camera.
    pub distance: Float<L>,
}

#[kernel]
impl<L: Lanes> Motion<L> {
    /// From the pixel's centre to its sample.
    pub fn jitter(&self) -> Vec2<L> {
        Vec2::new(unpack_snorm(self.jitter, 0, 16), unpack_snorm(self.jitter, 16, 16))
            * Float::of(JITTER_RANGE)
    }
}

/// A point in its mesh's space, and the address of its instance, which is only ever compared.
type Anchor<L> = (Vec3<L>, Uint<L>);

/// Whether `other` is on the surface around `own`, which is `distance` from the camera.
#[kernel]
pub(super) fn is_same_surface<L: Lanes>(
    spot: &Spot<'_, '_, L>,
    own: &Landing<L>,
    distance: Float<L>,
    other: &Landing<L>,
) -> Mask<L> {
    let (normal, apart) = (own.normal(), other.position - own.position);
    let tolerance =
        spot.uniforms.view.camera.pixel_width(distance).mul_add(2.0, 0.05 * apart.length());
    own.is_surface()
        & other.is_surface()
        & apart.dot(normal).abs().lt(tolerance)
        & normal.dot(other.normal()).gt(0.8)
}

#[kernel(call)]
pub(super) fn locate<L: Lanes>(spot: &Spot<'_, '_, L>, canvas: &mut impl Canvas<L>) {
    let (ray, hit): (Ray<L>, Hit<L>) = (spot.own(canvas, RAY), spot.own(canvas, HIT));
    let (memory, past, sky) = (spot.store.memory, &spot.frame.past, Landing::beyond(&ray));
    let (place, local, origin) =
        spot.active.when(hit.instance.ne(0), (sky, Vec3::zero(), sky.position), |active| {
            let triangle = spot.uniforms.triangle(spot.store, active, hit, ray.slot);
            let Surface { position, normal, shading_normal, .. } =
                Surface::new(memory, active, &triangle, hit.barycentric);
            let local = interpolate(
                each(triangle.vertices(memory, active), |own| own.position),
                hit.barycentric,
            );
            // Earlier transforms are not kept. But a point of the same instance that the last frame saw
            // nearby has moved much as this one has, and a second look from there finds a nearer one.
            let improve = |active: Mask<L>, (turn, origin): (Uint<L>, Vec3<L>)| {
                let (at, is_seen) = past.camera.project(origin);
                let (is_inside, index) = index_in(
                    (past.camera.width, past.camera.height),
                    whole(at.x + 0.5).0,
                    whole(at.y + 0.5).0,
                );
                let (local, instance): Anchor<L> =
                    canvas.read(ANCHOR_BEFORE, active & is_inside, index);
                let before: Landing<L> = canvas.read(PLACE_BEFORE, active & is_inside, index);
                let is_own = is_seen & is_inside & instance.eq(hit.instance);
                let moved = triangle.instance.carry_point(local) - before.position;
                ((turn + 1, is_own.select(position - moved, origin)), is_own & turn.eq(0))
            };
            let origin =
                active.repeat(past.exists & past.is_edited, (Uint::of(0), position), improve).1;
            (
                Landing::on(
                    position,
                    ray.direction.dot(normal).lt(0.0).select(shading_normal, -shading_normal),
                ),
                local,
                origin,
            )
        });
    let (now, (before, was_seen)) =
        (spot.uniforms.view.camera.project(place.position).0, past.camera.project(origin));
    let offset = (past.has_moved | past.is_edited)
        .keep(was_seen.select(before - now, Vec2::splat(Float::of(-1e6))));
    let Vec2 { x, y } =
        (now - spot.place()).map(|own| (own * (1.0 / JITTER_RANGE)).clamp(-1.0, 1.0));
    let (jitter, distance) =
        (pack_snorm(x, 16) | (pack_snorm(y, 16) << 16), (place.position - ray.origin).length());
    canvas.write(PLACE, place);
    canvas.write(ANCHOR, (local, hit.instance));
    canvas.write(ORIGIN, origin);
    canvas.write(MOTION, Motion { offset, jitter, distance });
}

/// One signal's history. As stored, its young colour is packed.
#[derive(Clone, Copy, Value)]
struct History<L: Lanes> {
    color: Rgb<L>,
    count: Float<L>,
    /// The mean of its brightness squared.
    square: Float<L>,
    /// One over the distance that its rays go, or 0.
    nearness: Float<L>,
}

/// The history around the pixel `at` of the frame before, among those that `matches`, and its young colour.
#[kernel]
fn look_back<L: Lanes>(
    spot: &Spot<'_, '_, L>,
    canvas: &impl Canvas<L>,
    active: Mask<L>,
    (which, at): (usize, Vec2<L>),
    matches: impl Fn(&Landing<L>) -> Mask<L>,
) -> (History<L>, Rgb<L>) {
    type Sum<L> = (History<L>, Rgb<L>, Float<L>);
    let (size, (x, across), (y, down)) =
        ((spot.frame.past.camera.width, spot.frame.past.camera.height), whole(at.x), whole(at.y));
    // Four taps are blended. If they fail, as they do where an edge is jittered, the nine nearest are tried.
    let step = |active: Mask<L>, (tap, sum): (Uint<L>, Sum<L>)| {
        let (right, below, row) = (tap & 1, (tap >> 1) & 1, ((tap - 4) * 11) >> 5);
        let bilinear =
            right.eq(0).select(1.0 - across, across) * below.eq(0).select(1.0 - down, down);
        let around = (
            x + across.ge(0.5).keep(Uint::of(1)) + tap - 5 - 3 * row,
            y + down.ge(0.5).keep(Uint::of(1)) + row - 1,
            Float::of(0.1),
        );
        let (x, y, weight) = tap.lt(4).select((x + right, y + below, bilinear), around);
        let (is_inside, index) = index_in(size, x, y);
        let sum = active.when(is_inside & weight.gt(0.0), sum, |active| {
            let weight = matches(&canvas.read(PLACE_BEFORE, active, index)).keep(weight);
            let (old, young): (History<L>, PackedRgb<L>) =
                canvas.read(HISTORY_BEFORE.half(which), active, index);
            let add = |own: Float<L>, sum: Float<L>| own.mul_add(weight, sum);
            let history = History {
                color: old.color.mul_add(weight, sum.0.color),
                count: add(old.count, sum.0.count),
                square: add(old.square, sum.0.square),
                nearness: add(old.nearness, sum.0.nearness),
            };
            (history, young.unpack().mul_add(weight, sum.1), sum.2 + weight)
        });
        ((tap + 1, sum), tap.lt(3) | (tap.lt(12) & (tap.gt(3) | sum.2.lt(0.01))))
    };
    let (sum, young, total) =
        active.repeat(spot.frame.past.exists, (Uint::of(0), Value::zero()), step).1;
    let scale = total.gt(1e-4).keep(1.0 / total.max(1e-4));
    (
        History {
            color: sum.color * scale,
            count: sum.count * scale,
            square: sum.square * scale,
            nearness: sum.nearness * scale,
        },
        young * scale,
    )
}

/// The history with one more frame, of `color` and of `level` before any reuse, and its signal.
#[kernel]
fn extend<L: Lanes>(
    spot: &Spot<'_, '_, L>,
    (mut old, young): (History<L>, Rgb<L>),
    (color, level): (Rgb<L>, Float<L>),
    most: Float<L>,
) -> ((History<L>, PackedRgb<L>), Signal<L>) {
    let past = &spot.frame.past;
    let dimming = (young.mean() / old.color.mean().max(TINY)).min(1.5);
    (old.color, old.square) =
        past.promotes.select((young, old.square * dimming.squared()), (old.color, old.square));
    let count = old.count.min(past.is_stale.select(most.min(STALE_FRAMES), most)) + 1.0;
    let young = young.lerp(color, 1.0 / count.min((past.young + 1).to_float()));
    let (color, square) =
        (old.color.lerp(color, 1.0 / count), old.square.lerp(level.squared(), 1.0 / count));
    let variance = (square - color.mean().squared()).max(0.0) / count;
    let signal =
        Signal { color, variance: count.lt(spot.frame.tune.2.3).select(-variance, variance) };
    ((History { color, count, square, ..old }, PackedRgb::new(young)), signal)
}

#[kernel(call)]
pub(super) fn remember<L: Lanes>(spot: &Spot<'_, '_, L>, canvas: &mut impl Canvas<L>) {
    let (past, place): (_, Landing<L>) = (&spot.frame.past, spot.own(canvas, PLACE));
    let (origin, motion): (Vec3<L>, Motion<L>) =
        (spot.own(canvas, ORIGIN), spot.own(canvas, MOTION));
    let (mut matte, shiny): (Fresh<L>, Fresh<L>) = spot.own(canvas, FRESH);
    matte.color = spot.active.when(spot.frame.arguments.0.ne(0), matte.color, |_| {
        spot.own::<Hit<L>>(canvas, HIT)
            .instance
            .ne(0)
            .select(spot.own(canvas, IF_BLOCKED), matte.color)
    });
    let most =
        (past.has_moved | past.is_edited).select(spot.frame.tune.2.1, Float::of(STILL_FRAMES));
    let (active, mut was) = (spot.active & place.is_surface(), place);
    was.position = origin;
    let (at, is_same) = (spot.place() + motion.offset, |other: &Landing<L>| {
        is_same_surface(spot, &was, motion.distance, other)
    });
    let first = extend(
        spot,
        look_back(spot, canvas, active, (0, at), is_same),
        (matte.color, matte.note),
        most,
    );

    // A reflection lies behind its surface, the farther the smoother that is, and moves as a point there.
    let on_surface = look_back(spot, canvas, active, (1, at), is_same);
    let through = spot.own::<Chain<L>>(canvas, CHAIN).length;
    let (roughness, reach) = through.gt(0.0).select(
        (Float::of(0.0), through - motion.distance),
        (spot.own::<Normal<L>>(canvas, NORMAL).roughness, shiny.note),
    );
    let (known, found) = (on_surface.0.nearness, 1.0 / reach.max(1e-3 * motion.distance));
    let nearness = reach.gt(0.0).select(
        (known.gt(0.0) & through.eq(0.0)).select(known.lerp(found, Float::of(0.2)), found),
        known,
    );
    let (old, most) =
        active.when(past.has_moved & nearness.gt(0.0), (on_surface, most), |active| {
            let sight = (place.position - spot.uniforms.view.camera.position).normalize();
            let parallax = ((origin - past.camera.position).normalize() - sight).length();
            let depth = (1.0 - roughness).squared().squared() / nearness;
            let image = past.camera.project(sight.mul_add(depth, origin)).0;
            // On a curved surface the image is elsewhere, and shows as another normal.
            let is_flat = |other: &Landing<L>| {
                is_same(other)
                    & (other.normal() - was.normal()).length().lt(parallax.mul_add(0.25, 1e-3))
            };
            let behind = look_back(spot, canvas, active, (1, image - motion.jitter()), is_flat);
            let lasts = (roughness.squared().mul_add(0.5, spot.frame.tune.2.2)
                / parallax.max(1e-6))
            .clamp(1.0, most);
            behind.0.count.gt(0.0).select((behind, most), (on_surface, lasts))
        });
    let second = extend(
        spot,
        (History { nearness, ..old.0 }, old.1),
        (shiny.color, shiny.color.mean()),
        most,
    );
    canvas.write(HISTORY, (first.0, second.0));
    canvas.write(SIFTED, (first.1, second.1));
}
