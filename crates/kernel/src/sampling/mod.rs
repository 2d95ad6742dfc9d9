//! Random numbers, and maps from the unit square to other domains.

pub mod filter;
pub mod sobol;
pub mod spectrum;
pub mod warp;
