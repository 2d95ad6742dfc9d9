//! All of Raywright's rendering logic, generic over [`Lanes`](raywright_lanes::Lanes).
//!
//! Everything here is a pure function of packed data. Each packed record is a struct that derives
//! `Value`: the engine fills in its scalar form and packs it, and kernels load it. Addresses count
//! quads from the start of one heap.
//!
//! Positions are in *render space*: the world, moved and scaled so that what is looked at lies near
//! the origin and is about one unit large.

pub mod bsdf;
pub mod camera;
pub mod context;
pub mod display;
pub mod film;
pub mod frame;
pub mod geometry;
pub mod light;
pub mod material;
pub mod math;
pub mod medium;
pub mod path;
pub mod sampling;
