//! Each lobe against its density, and in a white furnace.

use glam::Vec3;
use raywright_kernel::bsdf::{Bsdf, Sample, Side, albedo, fresnel};
use raywright_kernel::context::Features;
use raywright_kernel::material::{Parameters, flags};
use raywright_kernel::sampling::sobol::{Dimension, Sampler};
use raywright_lanes::{Float, Mask, Quad, Scalar, Uint};

use crate::chi_square::fits_sphere;
use crate::{Random, all, lanes, store};

/// A material that absorbs nothing.
#[derive(Clone, Copy, Debug)]
struct White {
    metalness: f32,
    specular: f32,
    transmission: f32,
    front: bool,
    flags: u32,
}

const LAMBERTIAN: White =
    White { metalness: 0.0, specular: 0.0, transmission: 0.0, front: true, flags: 0 };
const PLASTIC: White = White { specular: 1.0, ..LAMBERTIAN };
const GLASS: White = White { transmission: 1.0, ..PLASTIC };
const LOBES: [White; 7] = [
    LAMBERTIAN,
    PLASTIC,
    White { metalness: 1.0, ..PLASTIC },
    GLASS,
    White { front: false, ..GLASS },
    White { flags: flags::THIN_WALLED, ..GLASS },
    White { metalness: 0.3, transmission: 0.5, ..PLASTIC },
];

impl White {
    fn seen(self, tables: &[Quad], roughness: f32, cosine: f32) -> Bsdf<Scalar> {
        let parameters = Parameters {
            base_color: lanes(Vec3::ONE),
            metalness: Float::of(self.metalness),
            specular_color: lanes(Vec3::ONE),
            specular_weight: Float::of(self.specular),
            transmission_color: lanes(Vec3::ONE),
            transmission: Float::of(self.transmission),
            roughness: Float::of(roughness),
            ior: Float::of(1.5),
        };
        let sine = (1.0 - cosine * cosine).sqrt();
        let wo = lanes(Vec3::new(0.6 * sine, 0.8 * sine, cosine));
        let side = Side { wo, front: Mask::of(self.front), flags: Uint::of(self.flags) };
        Bsdf::new(store(tables), Uint::of(0), all(), &parameters, side)
    }
}

fn draw(bsdf: &Bsdf<Scalar>, random: &mut Random) -> Option<Sample<Scalar>> {
    let sample = bsdf.sample(Features::ALL, all(), random.point(), random.number());
    (sample.weight.max_element().get() > 0.0).then_some(sample)
}

#[test]
fn every_lobe_follows_its_density() {
    let tables = albedo::pack();
    for lobe in LOBES {
        for (roughness, cosine) in [(0.45, 0.9), (0.6, 0.25), (1.0, 0.6)] {
            let bsdf = lobe.seen(&tables, roughness, cosine);
            let fits = fits_sphere(
                |random| draw(&bsdf, random).map(|sample| sample.wi.get()),
                |wi| bsdf.evaluate(Features::ALL, all(), lanes(wi)).pdf.get(),
            );
            assert!(fits, "{lobe:?} at roughness {roughness} and cosine {cosine}");
        }
    }
}

#[test]
fn no_white_lobe_gains_or_loses_energy() {
    const SAMPLES: u32 = 1 << 13;
    let tables = albedo::pack();
    for lobe in LOBES {
        for roughness in [0.0, 0.05, 0.2, 0.5, 0.8, 1.0] {
            for cosine in [1.0, 0.8, 0.5, 0.2, 0.05] {
                let bsdf = lobe.seen(&tables, roughness, cosine);
                let energy = |index: u32| {
                    let u = Sampler::new(Uint::of(0), Uint::of(0), Uint::of(index), Uint::of(0));
                    let (point, side) = (u.point(Dimension::Bsdf), u.number(Dimension::Fresnel));
                    let sample = bsdf.sample(Features::ALL, all(), point, side);
                    f64::from((sample.weight.x * sample.eta.squared()).get())
                };
                let mean = (0..SAMPLES).map(energy).sum::<f64>() / f64::from(SAMPLES);
                assert!((mean - 1.0).abs() < 0.005, "{mean}: {lobe:?}, {roughness}, {cosine}");
            }
        }
    }
}

#[test]
fn fresnel_has_its_known_values() {
    let reflectance = |eta: f32, cosine: f32| {
        fresnel::interface::<Scalar>(Float::of(eta), Float::of(1.5), Float::of(cosine)).get()
    };
    assert!((reflectance(1.5, 1.0) - 0.04).abs() < 1e-6);
    assert!((reflectance(1.0 / 1.5, 1.0) - 0.04).abs() < 1e-6);
    // At Brewster's angle only one polarisation is left: ((n^2 - 1) / (n^2 + 1))^2 / 2.
    assert!((reflectance(1.5, 1.5f32.atan().cos()) - 0.073_964_5).abs() < 1e-6);
    assert_eq!(reflectance(1.0 / 1.5, 0.74), 1.0);
}
