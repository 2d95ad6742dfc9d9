//! The way of a frame's paths into two signals, matte and shiny, and of those back into light.

use raywright_lanes::{Float, Lanes, Mask, Value, kernel};

use super::Spot;
use super::guides::{Albedo, Chain};
use super::plane::{
    ALBEDO, CHAIN, Canvas, DIRECT, FRESH, GLOW, LANDING, LIGHT, PLACE, RESERVOIR, SCATTER, SEEN,
    SIGNALS, TOTAL,
};
use super::reuse::{Reservoir, chance};
use super::sift::Signal;
use super::still::divisor;
use crate::film::{self, Gain};
use crate::math::{Rgb, TINY};
use crate::path::{Landing, Scatter};

/// One frame of a signal.
#[derive(Clone, Copy, Value)]
pub(super) struct Fresh<L: Lanes> {
    pub color: Rgb<L>,
    /// How far its ray went, or 0.
    pub reach: Float<L>,
}

#[kernel]
fn divisors<L: Lanes>(spot: &Spot<'_, '_, L>, canvas: &impl Canvas<L>) -> (Rgb<L>, Rgb<L>) {
    let (albedo, chain): (Albedo<L>, Chain<L>) =
        (spot.own(canvas, ALBEDO), spot.own(canvas, CHAIN));
    (divisor(chain.color), divisor(albedo.color - chain.color))
}

/// A shadow catcher has no shiny light, so that signal carries its noisy alpha.
#[kernel]
pub(super) fn is_caught<L: Lanes>(spot: &Spot<'_, '_, L>, canvas: &impl Canvas<L>) -> Mask<L> {
    spot.own::<Chain<L>>(canvas, CHAIN).length.lt(0.0)
}

#[kernel(call)]
pub(super) fn split<L: Lanes>(spot: &Spot<'_, '_, L>, canvas: &mut impl Canvas<L>) {
    let (number, count) = spot.frame.arguments;
    let (total, seen, direct): (Gain<L>, Gain<L>, Gain<L>) =
        (spot.own(canvas, TOTAL), spot.own(canvas, SEEN), spot.own(canvas, DIRECT));
    let (is_sound, kept) = film::counting(spot.uniforms, total.light);
    let part = |light: Rgb<L>| {
        is_sound.keep(light * kept).map(|own| own.clamp(0.0, 1e12)) / count.to_float()
    };
    let rest = part(total.light - seen.light - direct.light);
    let (seen, direct) = (part(seen.light), part(direct.light));

    let (scatter, landing): (Scatter<L>, Landing<L>) =
        (spot.own(canvas, SCATTER), spot.own(canvas, LANDING));
    let (position, (matte, shiny)) =
        (spot.own::<Landing<L>>(canvas, PLACE).position, divisors(spot, canvas));
    let is_caught = is_caught(spot, canvas);
    let shares =
        is_caught.select((Rgb::one(), Rgb::one()), scatter.shares(matte / (matte + shiny)));
    let (from_light, from_rest) = (direct * shares.0 / matte, rest * shares.1 / matte);
    let glossy = (direct * (Rgb::one() - shares.0) + rest * (Rgb::one() - shares.1)) / shiny;
    let clear = total.clear.clamp(0.0, 1.0) / count.to_float();
    let glossy = is_caught.select(Rgb::splat(clear), glossy);
    let reach = shares.1.mean().lt(0.5).keep((landing.position - position).length());

    let earlier = (
        spot.own::<(Fresh<L>, Fresh<L>)>(canvas, FRESH),
        spot.own::<Gain<L>>(canvas, GLOW),
        spot.own::<Reservoir<L>>(canvas, RESERVOIR),
    );
    let ((first, second), glow, reservoir) = number.ne(0).keep(earlier);
    // The light sample and the rest of the path estimate different light, so their weights just add.
    let light = reservoir.light + from_light + from_rest;
    let u = chance(spot, number) * light.mean().max(TINY);
    let source = u.lt(from_light.mean()).select(
        scatter.light(position),
        u.lt(from_light.mean() + from_rest.mean()).select(landing, reservoir.source),
    );
    let color = first.color + from_light + from_rest;
    canvas.write(
        FRESH,
        (
            Fresh { color, ..first },
            Fresh { color: second.color + glossy, reach: second.reach.max(reach) },
        ),
    );
    canvas.write(GLOW, glow.plus(Gain { light: seen, clear }));
    canvas.write(RESERVOIR, Reservoir { source, light, count: Float::of(1.0) });
}

#[kernel(call)]
pub(super) fn compose<L: Lanes>(spot: &Spot<'_, '_, L>, canvas: &mut impl Canvas<L>) {
    let ((first, second), glow): ((Signal<L>, Signal<L>), Gain<L>) =
        (spot.own(canvas, SIGNALS), spot.own(canvas, GLOW));
    let (matte, shiny) = divisors(spot, canvas);
    let light = glow.light + first.color * matte;
    let caught = Gain { light, clear: second.color.x };
    canvas.write(
        LIGHT,
        is_caught(spot, canvas)
            .select(caught, Gain { light: light + second.color * shiny, ..glow }),
    );
}
