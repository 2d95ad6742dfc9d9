//! The engine through its public interface, on the CPU and on a software GPU.

mod analytic;
mod blur;
mod cameras;
mod catcher;
mod contract;
mod costs;
mod denoisers;
mod detours;
mod displacement;
mod display;
mod edits;
mod fixture;
mod geometry;
mod gpu;
mod lamps;
mod layers;
mod media;
mod models;
mod modes;
mod passes;
mod progress;
mod repeatable;
mod shuffle;
mod surfaces;
mod temporal;
