//! The engine through its public interface, on the CPU and on a software GPU.

mod analytic;
mod contract;
mod fixture;
mod geometry;
mod repeatable;
mod surfaces;
