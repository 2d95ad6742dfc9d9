//! Writes `src/bsdf/albedo.bin` anew. Run it with `--release` after changing the microfacet model.

use raywright_kernel::bsdf::albedo::{SIDE, Table, integrate};
use raywright_kernel::math::{Vec2, Vec3};
use raywright_kernel::sampling::sobol::unit_float;
use raywright_lanes::{Float, Host, Isa, Job, kernel};

const SAMPLES: u32 = 1 << 14;

struct Entry(Table, glam::Vec3);

#[kernel]
impl Job for Entry {
    type Output = f32;

    /// Averages over a golden spiral, whose radii resolve GGX's long tail.
    fn run<L: Host>(self) -> f32 {
        let mut sum = Float::<L>::of(0.0);
        for start in (0..SAMPLES).step_by(L::WIDTH) {
            let index = L::lane_numbers() + start;
            let radius = ((index.to_float() + 0.5) / SAMPLES as f32).sqrt();
            let (sin, cos) = unit_float(index * 0x9e37_79b9).sin_cos_turns();
            sum = sum + integrate(self.0, Vec3::of(self.1), Vec2::new(cos, sin) * radius);
        }
        L::to_array(sum.to_bits()).map(f32::from_bits).iter().sum::<f32>() / SAMPLES as f32
    }
}

fn main() -> std::io::Result<()> {
    let (isa, mut bytes) = (Isa::best(), Vec::new());
    for table in Table::ALL {
        for index in 0..SIDE.pow(3) {
            let cell = glam::uvec3(index, index / SIDE, index / SIDE / SIDE) % SIDE;
            let albedo = isa.run(Entry(table, cell.as_vec3() / (SIDE - 1) as f32));
            bytes.extend(((albedo * 65_535.0).round() as u16).to_le_bytes());
        }
    }
    std::fs::write(concat!(env!("CARGO_MANIFEST_DIR"), "/src/bsdf/albedo.bin"), bytes)
}
