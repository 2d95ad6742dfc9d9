//! Distributions against their densities, and energy. All of it runs in the scalar form.

mod bsdf;
mod chi_square;
mod lights;
mod samplers;

use glam::{Vec2, Vec3};
use raywright_kernel::context::{Features, Store};
use raywright_kernel::math;
use raywright_kernel::sampling::sobol::{hash, unit_float};
use raywright_lanes::{Float, Mask, Memory, Quad, Scalar, Uint};

fn all() -> Mask<Scalar> {
    Mask::all()
}

fn store(heap: &[Quad]) -> Store<'_, Scalar> {
    Store { memory: Memory(heap), features: Features::ALL }
}

fn lanes(vector: Vec3) -> math::Vec3<Scalar> {
    math::Vec3::of(vector)
}

/// Independent random numbers, which a chi-square test needs.
struct Random(u32);

impl Random {
    fn bits(&mut self) -> Uint<Scalar> {
        self.0 += 1;
        hash(hash(Uint::of(self.0)))
    }

    fn number(&mut self) -> Float<Scalar> {
        unit_float(self.bits())
    }

    fn point(&mut self) -> math::Vec2<Scalar> {
        math::Vec2::of(Vec2::new(self.number().get(), self.number().get()))
    }
}
