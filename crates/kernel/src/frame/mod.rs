//! Passes over whole pictures: guides, denoising, reuse of samples, and shading without rays.
//!
//! A [`Step`] is a function of one pixel, which reads any pixels of a [`Canvas`]'s planes and writes its
//! own. Back ends run it for each pixel, and trace the planes' rays between steps.

mod guides;
mod history;
pub mod paint;
pub mod plane;
mod resolve;
mod reuse;
mod sift;
mod signals;
mod smooth;
mod still;

use raywright_lanes::{Float, Lanes, Mask, Uint, Value, kernel};

pub use self::guides::{Albedo, Normal};
pub use self::plane::{Canvas, Plane};
pub use self::sift::Signal;
use crate::camera::Camera;
use crate::context::{Store, Uniforms};
use crate::math::{Rgb, Vec2, Vec3};

/// What steps know beside the [`Uniforms`].
#[derive(Clone, Copy, Value)]
pub struct Frame<L: Lanes> {
    /// The canvas's pixels across and down.
    pub size: (Uint<L>, Uint<L>),
    /// Those of the picture that [`Step::Resolve`] makes.
    pub output: (Uint<L>, Uint<L>),
    /// What the step says that they mean.
    pub arguments: (Uint<L>, Uint<L>),
    /// Whether there is a second [`Signal`] to filter.
    pub has_second: Mask<L>,
    /// How this frame follows the one before.
    pub past: Past<L>,
    /// The address of the [blurred environment](paint::BLURS).
    pub blurs: Uint<L>,
    /// Whether there are so few lamps and emitting triangles that each is shaded.
    pub has_few_lights: Mask<L>,
}

/// How a frame follows the one before.
#[derive(Clone, Copy, Value)]
pub struct Past<L: Lanes> {
    /// Whether there was one.
    pub exists: Mask<L>,
    /// Its camera.
    pub camera: Camera<L>,
    /// Whether that was another.
    pub has_moved: Mask<L>,
    /// Whether anything else has changed since.
    pub is_edited: Mask<L>,
    /// Whether history may hold light from before an edit.
    pub is_stale: Mask<L>,
    /// The frames in the young history, which is kept while that is so.
    pub young: Uint<L>,
    /// Whether the young history replaces the old now, and starts again.
    pub promotes: Mask<L>,
}

/// One pixel of each lane, and what it may read.
#[derive(Clone, Copy)]
#[expect(missing_docs, reason = "the types say it")]
pub struct Spot<'a, 'm, L: Lanes> {
    pub store: Store<'m, L>,
    pub uniforms: &'a Uniforms<L>,
    pub frame: &'a Frame<L>,
    pub active: Mask<L>,
    /// Counted in rows.
    pub pixel: Uint<L>,
    pub x: Uint<L>,
    pub y: Uint<L>,
}

/// Whether a picture of `size` has this pixel, and its index. Negative numbers wrap, and are outside.
#[kernel]
fn index_in<L: Lanes>(size: (Uint<L>, Uint<L>), x: Uint<L>, y: Uint<L>) -> (Mask<L>, Uint<L>) {
    (x.lt(size.0) & y.lt(size.1), y * size.0 + x)
}

/// The whole number at or below `value`, which wraps if it is negative, and the rest.
#[kernel]
fn whole<L: Lanes>(value: Float<L>) -> (Uint<L>, Float<L>) {
    let below = value.floor();
    ((below + 2_097_152.0).to_uint() - 2_097_152, value - below)
}

#[kernel]
impl<L: Lanes> Spot<'_, '_, L> {
    /// Whether the canvas has the pixel so far right and down, and its index.
    fn beside(&self, right: i32, down: i32) -> (Mask<L>, Uint<L>) {
        let (is_inside, index) =
            index_in(self.frame.size, self.x + right as u32, self.y + down as u32);
        (self.active & is_inside, index)
    }

    fn own<T: Value<L>>(&self, canvas: &impl Canvas<L>, plane: Plane) -> T {
        canvas.read(plane, self.active, self.pixel)
    }

    /// Whether no lane's ray goes on. Most end at their first surface.
    fn has_arrived(&self, canvas: &impl Canvas<L>) -> bool {
        let (_, reach): (Vec3<L>, Float<L>) = self.own(canvas, plane::RAY);
        canvas.is_idle(self.active & reach.gt(0.0))
    }

    /// The brightest colour of `plane` within three pixels, but for this one's.
    fn peak_around(&self, canvas: &impl Canvas<L>, active: Mask<L>, plane: Plane) -> Float<L> {
        let look = |active, (tap, peak): (Uint<L>, Float<L>)| {
            let row = (tap * 37) >> 8;
            let (is_inside, index) =
                index_in(self.frame.size, self.x + tap - 7 * row - 3, self.y + row - 3);
            let other: Rgb<L> = canvas.read(plane, active & is_inside, index);
            ((tap + 1, peak.max((is_inside & tap.ne(24)).keep(other.mean()))), tap.lt(48))
        };
        active.repeat(Mask::all(), (Uint::of(0), Float::of(0.0)), look).1
    }

    fn place(&self) -> Vec2<L> {
        Vec2::new(self.x.to_float(), self.y.to_float())
    }
}

/// Declares each step once: its function, whether it reads the scene, and the planes that it writes.
macro_rules! steps {
    ($($(#[doc = $doc:literal])* $name:ident = $function:path, $reads_scene:literal, $writes:expr;)*) => {
        /// One pass over a canvas.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum Step {
            $($(#[doc = $doc])* $name,)*
        }

        impl Step {
            /// Every step.
            pub const ALL: &[Self] = &[$(Self::$name),*];

            /// Whether it reads the heap, and so depends on the scene's features.
            pub fn reads_scene(self) -> bool {
                match self {
                    $(Self::$name => $reads_scene,)*
                }
            }

            /// The planes that it writes. Of these it reads only its own pixel.
            pub fn writes(self) -> &'static [Plane] {
                use plane::*;
                match self {
                    $(Self::$name => &$writes,)*
                }
            }

            /// Runs it for one pixel of each lane.
            #[kernel]
            pub fn run<L: Lanes>(self, spot: &Spot<'_, '_, L>, canvas: &mut impl Canvas<L>) {
                match self {
                    $(Self::$name => $function(spot, canvas),)*
                }
            }
        }
    };
}

steps! {
    /// Makes the camera's rays.
    Aim = guides::aim, true, [RAY, CHAIN, LIGHT];
    /// Finds where on its triangle a rasterised hit lies.
    Pin = guides::pin, true, [HIT];
    /// Takes guides from a hit, or goes on through a mirror or glass. Its arguments are the number of
    /// samples that the guides hold, and whether it must stop.
    Survey = guides::survey, true, [RAY, CHAIN, ALBEDO, NORMAL];
    /// Turns a film's picture into signals.
    Weigh = still::weigh, false, [FRESH, SIFTED];
    /// Tames outliers, steadies variances, and packs the guides.
    Prepare = sift::prepare, false, [GUIDE, SIGNALS];
    /// One level of the wavelet. Its arguments are the distance between taps, and whether the second signal is shiny.
    Sift = sift::sift, false, [SIFTED];
    /// Blends the filtered signals into a film's picture, as far as its noise warrants. Its argument is
    /// whether more than shadow catchers can make the alpha noisy.
    Finish = still::finish, false, [FINISHED];
    /// Finds where each first hit is, and where it was.
    Locate = history::locate, true, [PLACE, ANCHOR, ORIGIN, MOTION];
    /// Parts a path's light into signals. Its arguments are its number in the frame, and their count.
    Split = signals::split, false, [FRESH, GLOW, RESERVOIR];
    /// Resamples among each pixel's paths and its earlier ones.
    Recall = reuse::recall, false, [RESERVOIR];
    /// Resamples among young pixels and their neighbours, and aims the rays that check it.
    Borrow = reuse::borrow, false, [FRESH, RAY, IF_BLOCKED];
    /// Adds the signals to their history. Its argument is whether they were borrowed.
    Remember = history::remember, false, [HISTORY, SIFTED];
    /// Turns the filtered signals into light.
    Compose = signals::compose, false, [LIGHT];
    /// Averages the light over frames, at the output's size.
    Resolve = resolve::resolve, false, [SHOWN, KEPT];
    /// Shades one layer of surfaces with no rays. Its arguments are whether that is the last, and the
    /// number of the point that it takes of each light.
    Paint = paint::paint, true, [RAY, CHAIN, LIGHT];
    /// Adds the light to a film's picture as a sample.
    Expose = paint::expose, false, [PICTURE, TALLY];
    /// Softens the stairs on a film's picture of few samples.
    Smooth = smooth::smooth, false, [FINISHED];
}
