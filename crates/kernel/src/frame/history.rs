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
/// The most while the camera moves. More would lag behind what depends on the view.
const MOVING_FRAMES: f32 = 10.0;
/// A variance of fewer frames is not believed.
const FEW_FRAMES: f32 = 3.0;
/// A mirror's history lasts while the view turns by so many radians.
const MIRROR_PARALLAX: f32 = 0.01;
/// A sample is wild beyond so many times its history's root mean square, and its brightest neighbour.
const WILD: (f32, f32) = (100.0, 8.0);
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
    // Parallel rays all see one point of the sky.
    let shifts = place.is_surface() | !past.camera.orthographic;
    let offset = ((past.has_moved | past.is_edited) & shifts)
        .keep(was_seen.select(before - now, Vec2::splat(Float::of(-1e6))));
    let sampler = spot.uniforms.sampler(spot.store.features, spot.pixel, Uint::of(0));
    let Vec2 { x, y } =
        spot.uniforms.jitter(spot.store, spot.active, sampler) * Float::of(1.0 / JITTER_RANGE);
    let (jitter, distance) =
        (pack_snorm(x, 16) | (pack_snorm(y, 16) << 16), (place.position - ray.origin).length());
    canvas.write(PLACE, place);
    canvas.write(ANCHOR, (local, hit.instance));
    canvas.write(ORIGIN, origin);
    canvas.write(MOTION, Motion { offset, jitter, distance });
}

/// One signal's history.
#[derive(Clone, Copy, Value)]
struct History<L: Lanes> {
    color: Rgb<L>,
    count: Float<L>,
    /// The mean of its brightness squared.
    square: Float<L>,
    /// One over the distance that its rays go, or 0.
    nearness: Float<L>,
    /// From its pixel's centre to the point that it is the history of.
    offset: Vec2<L>,
    young: Rgb<L>,
}

/// The same as it is stored. The count shares a word with the offset.
type Stored<L> = (Rgb<L>, Uint<L>, (Float<L>, Float<L>), PackedRgb<L>);

#[kernel]
impl<L: Lanes> History<L> {
    fn unpack((color, word, (square, nearness), young): Stored<L>) -> Self {
        let offset = Vec2::new(unpack_snorm(word, 0, 8), unpack_snorm(word, 8, 8));
        Self {
            color,
            count: (word >> 16).to_float(),
            square,
            nearness,
            offset,
            young: young.unpack(),
        }
    }

    fn pack(&self) -> Stored<L> {
        let word = pack_snorm(self.offset.x, 8)
            | (pack_snorm(self.offset.y, 8) << 8)
            | (self.count.to_uint() << 16);
        (self.color, word, (self.square, self.nearness), PackedRgb::new(self.young))
    }

    /// With one more frame, and at most `most` before it.
    fn extend(
        mut self,
        spot: &Spot<'_, '_, L>,
        color: Rgb<L>,
        most: Float<L>,
    ) -> (Stored<L>, Signal<L>) {
        let past = &spot.frame.past;
        let dimming = (self.young.mean() / self.color.mean().max(TINY)).min(1.5);
        (self.color, self.square) = past
            .promotes
            .select((self.young, self.square * dimming.squared()), (self.color, self.square));
        let count =
            self.count.min(past.is_stale.select(most.min(STALE_FRAMES), most)).floor() + 1.0;
        let (young, offset) = (
            self.young.lerp(color, 1.0 / count.min((past.young + 1).to_float())),
            self.offset * (1.0 - 1.0 / count),
        );
        let (color, square) = (
            self.color.lerp(color, 1.0 / count),
            self.square.lerp(color.mean().squared(), 1.0 / count),
        );
        let variance = (square - color.mean().squared()).max(0.0) / count;
        let signal = Signal { color, variance: count.lt(FEW_FRAMES).select(-variance, variance) };
        (Self { color, count, square, offset, young, ..self }.pack(), signal)
    }

    /// A frame's `color`, dimmed if neither this history nor the pixels around have seen its like.
    fn tame(
        &self,
        spot: &Spot<'_, '_, L>,
        canvas: &impl Canvas<L>,
        which: usize,
        color: Rgb<L>,
    ) -> Rgb<L> {
        let (level, likely) = (color.mean(), self.square.sqrt() * self.count.mul_add(0.25, WILD.0));
        spot.active.when(level.gt(likely) & self.square.gt(0.0), color, |active| {
            let most = likely.max(WILD.1 * spot.peak_around(canvas, active, FRESH.half(which)));
            color * (most / level).min(1.0)
        })
    }
}

/// The history nearest to the point `at` of the frame before, among those that `matches`.
///
/// Blending several would blur it more with each frame. So one is taken whole, and its offset keeps the rest.
#[kernel]
fn look_back<L: Lanes>(
    spot: &Spot<'_, '_, L>,
    canvas: &impl Canvas<L>,
    active: Mask<L>,
    (which, at): (usize, Vec2<L>),
    matches: impl Fn(&Landing<L>) -> Mask<L>,
) -> History<L> {
    let (size, nearest) = (
        (spot.frame.past.camera.width, spot.frame.past.camera.height),
        at.map(|own| (own + 0.5).floor()),
    );
    let far = |history: &History<L>| history.offset.x.abs().max(history.offset.y.abs());
    // The second tap makes up for the first one's offset. If both fail, as at a jittered edge, the rest go round.
    let step = |active: Mask<L>, (tap, best): (Uint<L>, History<L>)| {
        let row = ((tap - 2) * 11) >> 5;
        let around = Vec2::new((tap - 2 - 3 * row).to_float(), row.to_float()).map(|own| own - 1.0);
        let pixel = nearest + tap.lt(2).select(best.offset.map(|own| (0.5 - own).floor()), around);
        let (is_inside, index) = index_in(size, whole(pixel.x).0, whole(pixel.y).0);
        let is_match = is_inside & matches(&canvas.read(PLACE_BEFORE, active & is_inside, index));
        let best = active.when(is_match, best, |active| {
            let mut own = History::unpack(canvas.read(HISTORY_BEFORE.half(which), active, index));
            own.offset = own.offset + pixel - at;
            (best.count.eq(0.0) | far(&own).lt(far(&best))).select(own, best)
        });
        let is_lost = best.count.eq(0.0);
        let goes_on = tap.eq(0).select(is_lost | far(&best).gt(0.5), tap.gt(1) & tap.lt(10));
        (((tap.eq(0) & is_lost).select(Uint::of(2), tap + 1), best), goes_on)
    };
    active.repeat(spot.frame.past.exists, (Uint::of(0), History::zero()), step).1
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
        (past.has_moved | past.is_edited).select(Float::of(MOVING_FRAMES), Float::of(STILL_FRAMES));
    let (active, mut was) = (spot.active & place.is_surface(), place);
    was.position = origin;
    let (at, is_same) = (spot.place() + motion.offset, |other: &Landing<L>| {
        is_same_surface(spot, &was, motion.distance, other)
    });
    let old = look_back(spot, canvas, active, (0, at), is_same);
    let first = old.extend(spot, old.tame(spot, canvas, 0, matte.color), most);

    // A reflection lies behind its surface, the farther the smoother that is, and moves as a point there.
    let on_surface = look_back(spot, canvas, active, (1, at), is_same);
    let through = spot.own::<Chain<L>>(canvas, CHAIN).length;
    let (roughness, reach) = through.gt(0.0).select(
        (Float::of(0.0), through - motion.distance),
        (spot.own::<Normal<L>>(canvas, NORMAL).roughness, shiny.reach),
    );
    let (known, found) = (on_surface.nearness, 1.0 / reach.max(1e-3 * motion.distance));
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
            let lasts = (roughness.squared().mul_add(0.5, MIRROR_PARALLAX) / parallax.max(1e-6))
                .clamp(1.0, most);
            behind.count.gt(0.0).select((behind, most), (on_surface, lasts))
        });
    let second =
        History { nearness, ..old }.extend(spot, old.tame(spot, canvas, 1, shiny.color), most);
    canvas.write(HISTORY.half(0), first.0);
    canvas.write(HISTORY.half(1), second.0);
    canvas.write(SIFTED, (first.1, second.1));
}
