//! Numbers and control flow that are written once and run in three forms.
//!
//! | Form | A value is | Reached through |
//! | --- | --- | --- |
//! | scalar | one number | [`Scalar`] |
//! | wide | a SIMD vector, chosen at run time | [`Isa::run`] |
//! | recorded | a name in a WGSL function being written | [`record`] |
//!
//! ```
//! use raywright_lanes::{Float, Lanes, Mask, Scalar, kernel};
//!
//! #[kernel]
//! fn halve_until_small<L: Lanes>(active: Mask<L>, x: Float<L>) -> Float<L> {
//!     active.repeat(x.gt(1.0), x, |_, x| (x * 0.5, x.gt(2.0)))
//! }
//!
//! assert_eq!(halve_until_small::<Scalar>(Mask::all(), Float::of(6.0)).get(), 0.75);
//! ```
//!
//! A plain Rust number in a kernel is baked into a recorded shader, and a plain `if` leaves the
//! branch not taken out of it. Values that change between dispatches must arrive as lanes.

extern crate self as raywright_lanes;

mod form;
mod functions;
mod mask;
mod number;
mod operations;
mod recorded;
mod scalar;
mod value;
mod wide;

pub use form::{Host, Lanes, Quad};
pub use mask::Mask;
pub use number::{Float, Lift, Uint};
pub use raywright_macros::{Value, kernel};
pub use recorded::{Recorded, record};
pub use scalar::Scalar;
pub use value::{Memory, Value, broadcast, pack, words};
pub use wide::{Isa, Job};
