//! ReSTIR for the matte signal: direct light (Bitterli et al. 2020) and indirect light (Ouyang et al. 2021).
//!
//! Both are a point that sheds light on the pixel's surface, so one reservoir holds either. It keeps the
//! sample's contribution, which is its weight too. Moving a sample to another surface scales that by the
//! ratio of their geometry terms, which also weigh the two against each other.

use raywright_lanes::{Float, Lanes, Uint, Value, kernel};

use super::history::{Motion, is_same_surface};
use super::plane::{
    Canvas, FRESH, IF_BLOCKED, MOTION, PLACE, PLACE_BEFORE, RAY, RESERVOIR, RESERVOIR_BEFORE,
};
use super::signals::Fresh;
use super::{Spot, index_in, whole};
use crate::geometry::Ray;
use crate::math::{Rgb, TINY, Vec2};
use crate::path::Landing;
use crate::sampling::sobol::{hash, unit_float};
use crate::sampling::warp;

/// The most earlier frames that a reservoir counts.
const MOST_FRAMES: f32 = 6.0;
/// Only a pixel with no earlier frame borrows. Where there is history, a mean of fresh samples errs less.
const BORROWS_BELOW: f32 = 1.5;
/// In pixels.
const RADIUS: f32 = 16.0;

#[derive(Clone, Copy, Value)]
pub(super) struct Reservoir<L: Lanes> {
    pub source: Landing<L>,
    pub light: Rgb<L>,
    /// The frames that it was drawn from.
    pub count: Float<L>,
}

/// A random number for this pixel, frame and purpose.
#[kernel]
pub(super) fn chance<L: Lanes>(spot: &Spot<'_, '_, L>, purpose: Uint<L>) -> Float<L> {
    unit_float(hash(
        spot.uniforms.sampler(spot.store.features, spot.pixel, Uint::of(1 << 20)).noise() + purpose,
    ))
}

/// What `receiver` gets of a unit of light from `source`, if nothing is in the way.
#[kernel]
fn coupling<L: Lanes>(source: &Landing<L>, receiver: &Landing<L>) -> Float<L> {
    let toward = source.position - receiver.position;
    let distance_squared = toward.length_squared().max(1e-12);
    let direction = toward / distance_squared.sqrt();
    let emitted = source.is_surface().select(direction.dot(source.normal()).abs(), Float::of(1.0));
    // The factor keeps the environment's, which is far away, in range.
    (direction.dot(receiver.normal()).abs() * emitted * (1e9 / distance_squared)).max(TINY)
}

#[kernel(call)]
pub(super) fn recall<L: Lanes>(spot: &Spot<'_, '_, L>, canvas: &mut impl Canvas<L>) {
    let (past, place): (_, Landing<L>) = (&spot.frame.past, spot.own(canvas, PLACE));
    let (own, motion): (Reservoir<L>, Motion<L>) =
        (spot.own(canvas, RESERVOIR), spot.own(canvas, MOTION));
    let at = spot.place() + motion.offset;
    let (is_inside, index) =
        index_in((past.camera.width, past.camera.height), whole(at.x + 0.5).0, whole(at.y + 0.5).0);
    // After an edit, what a point could see and how bright it was are unknown.
    let reservoir = spot.active.when(
        is_inside & past.exists & !past.is_edited & place.is_surface(),
        own,
        |active| {
            let (before, old): (Landing<L>, Reservoir<L>) = (
                canvas.read(PLACE_BEFORE, active, index),
                canvas.read(RESERVOIR_BEFORE, active, index),
            );
            let count = is_same_surface(spot, &place, motion.distance, &before)
                .keep(old.count.min(MOST_FRAMES));
            let share = |source: &Landing<L>| {
                let here = coupling(source, &place);
                here / coupling(source, &before).mul_add(count, here)
            };
            let (fresh, kept) =
                (own.light * share(&own.source), old.light * (count * share(&old.source)));
            let stays = (chance(spot, Uint::of(100)) * (fresh + kept).mean()).lt(kept.mean());
            Reservoir {
                source: stays.select(old.source, own.source),
                light: fresh + kept,
                count: count + 1.0,
            }
        },
    );
    canvas.write(RESERVOIR, reservoir);
}

/// One ray keeps this unbiased. For a borrowed sample it asks whether the pixel sees it. For the pixel's
/// own it asks whether the neighbour could have found it too.
#[kernel(call)]
pub(super) fn borrow<L: Lanes>(spot: &Spot<'_, '_, L>, canvas: &mut impl Canvas<L>) {
    let (place, own): (Landing<L>, Reservoir<L>) =
        (spot.own(canvas, PLACE), spot.own(canvas, RESERVOIR));
    let offset = warp::disk(Vec2::new(chance(spot, Uint::of(101)), chance(spot, Uint::of(102))))
        * Float::of(RADIUS);
    let at = spot.place() + offset;
    let (is_inside, index) = index_in(spot.frame.size, whole(at.x + 0.5).0, whole(at.y + 0.5).0);
    let fresh: Fresh<L> = spot.own(canvas, FRESH);
    let alone = (fresh.color, fresh.color, Ray::zero());
    let wants = is_inside & place.is_surface() & own.count.lt(BORROWS_BELOW);
    let (if_seen, if_blocked, ray) = spot.active.when(wants, alone, |active| {
        let (beside, other): (Landing<L>, Reservoir<L>) =
            (canvas.read(PLACE, active, index), canvas.read(RESERVOIR, active, index));
        let distance = spot.own::<Motion<L>>(canvas, MOTION).distance;
        let mine = own.count / (own.count + other.count);
        let ratio = |source: &Landing<L>| {
            (coupling(source, &beside) / coupling(source, &place)).clamp(1e-3, 1e3)
        };
        let (kept, borrowed) =
            (own.light * mine, other.light * ((1.0 - mine) / ratio(&other.source)));
        let borrows = (chance(spot, Uint::of(103)) * (kept + borrowed).mean()).lt(borrowed.mean());
        let (source, from) = borrows.select((other.source, place), (own.source, beside));
        let rival = ratio(&source);
        let if_seen = (kept + borrowed)
            * (borrows.select(rival, Float::of(1.0)) / rival.mul_add(1.0 - mine, mine));
        let origin =
            from.normal().mul_add(spot.uniforms.view.camera.pixel_width(distance), from.position);
        let toward = source.position - origin;
        let ray = Ray {
            origin,
            reach: 0.99 * toward.length(),
            direction: toward.normalize(),
            slot: spot.pixel,
        };
        let is_alike =
            is_same_surface(spot, &place, distance, &beside) & (kept + borrowed).mean().gt(0.0);
        is_alike.select((if_seen, (!borrows).keep((kept + borrowed) / mine), ray), alone)
    });
    canvas.write(FRESH.half(0), Fresh { color: if_seen, ..fresh });
    canvas.write(IF_BLOCKED, if_blocked);
    canvas.write(RAY, ray);
}
