//! Each lobe against its density, and in a white furnace.

use glam::Vec3;
use raywright_kernel::bsdf::film::Film;
use raywright_kernel::bsdf::{Bsdf, Finish, Layer, Sample, Side, Stack, albedo, fresnel};
use raywright_kernel::context::Features;
use raywright_kernel::material::{Layered, Layers, Parameters, flags};
use raywright_kernel::math::{Mat3, Vec2};
use raywright_kernel::sampling::sobol::{Dimension, Sampler};
use raywright_lanes::{Float, Mask, Quad, Scalar, Uint, Value};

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
    /// Diffuse roughness, anisotropy, subsurface, coat, fuzz and film.
    layers: Option<[f32; 6]>,
}

const LAMBERTIAN: White =
    White { metalness: 0.0, specular: 0.0, transmission: 0.0, front: true, flags: 0, layers: None };
const PLASTIC: White = White { specular: 1.0, ..LAMBERTIAN };
const GLASS: White = White { transmission: 1.0, flags: flags::SOLID, ..PLASTIC };
const BASES: [White; 8] = [
    LAMBERTIAN,
    PLASTIC,
    White { metalness: 1.0, ..PLASTIC },
    GLASS,
    White { front: false, ..GLASS },
    White { flags: flags::THIN_WALLED, ..GLASS },
    White { metalness: 0.3, transmission: 0.5, ..GLASS },
    White { metalness: 0.3, transmission: 0.5, front: false, ..GLASS },
];

impl White {
    /// Each base under each layer alone, and under all.
    fn layered() -> impl Iterator<Item = Self> {
        let alone =
            (0..6).map(|layer| std::array::from_fn(|index| if index == layer { 0.8 } else { 0.0 }));
        let dim = [true, false].map(|front| Self {
            specular: 0.2,
            front,
            layers: Some([0.0; 6]),
            ..GLASS
        });
        let stacks = alone
            .chain([[0.6; 6]])
            .flat_map(|layers| BASES.map(|base| Self { layers: Some(layers), ..base }));
        stacks.chain(dim)
    }

    /// The layer that `u` picks, and its weight.
    fn seen(
        self,
        tables: &[Quad],
        (roughness, cosine): (f32, f32),
        u: Float<Scalar>,
        probe: Vec2<Scalar>,
    ) -> (Bsdf<Scalar>, f32) {
        let (white, number) = (lanes(Vec3::ONE), Float::of);
        let parameters = Parameters {
            base_color: white,
            metalness: number(self.metalness),
            specular_color: white,
            specular_weight: number(self.specular),
            transmission_color: white,
            transmission: number(self.transmission),
            roughness: number(roughness),
            ior: number(1.5),
        };
        let sine = (1.0 - cosine * cosine).sqrt();
        let wo = lanes(Vec3::new(0.6 * sine, 0.8 * sine, cosine));
        let mut layer = Layer {
            chance: Float::of(1.0),
            parameters,
            finish: Finish::zero(),
            frame: Mat3::around(lanes(Vec3::Z)),
            weight: white,
        };
        if let Some([diffuse_roughness, anisotropy, subsurface, coat, fuzz, film]) =
            self.layers.map(|all| all.map(number))
        {
            let layers = Layers {
                diffuse_roughness,
                anisotropy,
                subsurface,
                coat,
                fuzz,
                subsurface_tint: white,
                subsurface_forward: number(0.5),
                coat_color: white,
                coat_roughness: number(roughness),
                coat_anisotropy: anisotropy,
                coat_ior: number(1.6),
                coat_darkening: number(1.0),
                fuzz_color: white,
                fuzz_roughness: number(roughness),
                film: Film { weight: film, thickness: number(0.3), ior: number(1.9) },
                ..Layers::zero()
            };
            let layered = Layered { layers, coat_normal: lanes(Vec3::Z), tangent: lanes(Vec3::X) };
            let stack = Stack {
                base: layer,
                layered,
                wo,
                is_inside: Mask::of(!self.front),
                is_leaving_subsurface: Mask::of(false),
            };
            layer = stack.pick(Features::ALL, all(), u, probe);
        }
        let side = Side {
            wo: layer.frame.apply_transposed(wo),
            front: Mask::of(self.front),
            flags: Uint::of(self.flags),
        };
        (
            Bsdf::new(store(tables), Uint::of(0), all(), (&layer.parameters, &layer.finish), side),
            layer.weight.x.get(),
        )
    }
}

fn draw(bsdf: &Bsdf<Scalar>, random: &mut Random) -> Option<Sample<Scalar>> {
    let sample = bsdf.sample(Features::ALL, all(), random.point(), random.number());
    (sample.weight.max_element().get() > 0.0).then_some(sample)
}

fn follows_its_density(bsdf: &Bsdf<Scalar>) -> bool {
    fits_sphere(
        |random| draw(bsdf, random).map(|sample| sample.wi.get()),
        |wi| bsdf.evaluate(Features::ALL, all(), lanes(wi)).pdf.get(),
    )
}

#[test]
fn every_lobe_follows_its_density() {
    let (tables, probe) = (albedo::pack(), Random(1).point());
    for base in BASES {
        for view in [(0.45, 0.9), (0.6, 0.25), (1.0, 0.6)] {
            assert!(
                follows_its_density(&base.seen(&tables, view, Float::of(0.0), probe).0),
                "{base:?} at {view:?}"
            );
        }
    }
    // The first number picks the top layer, and the last the base.
    for (stack, u) in White::layered().flat_map(|stack| [(stack, 0.01), (stack, 0.99)]) {
        assert!(
            follows_its_density(&stack.seen(&tables, (0.7, 0.6), Float::of(u), probe).0),
            "{stack:?} at {u}"
        );
    }
}

#[test]
fn phase_functions_follow_their_density_and_have_their_mean_cosine() {
    for anisotropy in [-0.6, 0.0, 0.3, 0.85] {
        let (phase, mut random) = (Bsdf::phase(Float::of(anisotropy)), Random(5));
        assert!(follows_its_density(&phase), "{anisotropy}");
        let forward = (0..100_000)
            .filter_map(|_| draw(&phase, &mut random))
            .map(|own| -(own.wi.z * own.weight.x).get());
        assert!((forward.sum::<f32>() / 1e5 - anisotropy).abs() < 0.008);
    }
}

#[test]
fn no_white_material_gains_or_loses_energy() {
    let tables = albedo::pack();
    for stack in BASES.into_iter().chain(White::layered()) {
        let roughnesses = if stack.layers.is_none() {
            &[0.0, 0.05, 0.2, 0.5, 0.8, 1.0][..]
        } else {
            &[0.0, 0.4, 1.0]
        };
        for view in roughnesses
            .iter()
            .flat_map(|&roughness| [1.0, 0.8, 0.5, 0.2, 0.05].map(|cosine| (roughness, cosine)))
        {
            let energy = |index: u32| {
                let u = Sampler::new(Uint::of(0), Uint::of(0), Uint::of(index), Uint::of(0));
                let (bsdf, weight) = stack.seen(
                    &tables,
                    view,
                    u.number(Dimension::Layer),
                    u.point(Dimension::Albedo),
                );
                let sample = bsdf.sample(
                    Features::ALL,
                    all(),
                    u.point(Dimension::Bsdf),
                    u.number(Dimension::Fresnel),
                );
                f64::from((sample.weight.x * sample.eta.squared()).get() * weight)
            };
            let mean_of = |samples: u32| (0..samples).map(energy).sum::<f64>() / f64::from(samples);
            // What noise leaves in doubt gets more samples.
            let mean = Some(mean_of(1 << 13))
                .filter(|mean| (mean - 1.0).abs() < 0.003)
                .unwrap_or_else(|| mean_of(1 << 18));
            assert!((mean - 1.0).abs() < 0.005, "{mean}: {stack:?} at {view:?}");
        }
    }
}

#[test]
fn a_quarter_wave_film_cancels_reflection_and_no_film_changes_nothing() {
    let reflectance = |thickness: f32| {
        let film = Film {
            weight: Float::of(1.0),
            thickness: Float::of(thickness),
            ior: Float::of(1.5f32.sqrt()),
        };
        film.cover(Float::of(1.0), Float::of(1.5), (lanes(Vec3::ONE), lanes(Vec3::splat(0.04))))
            .1
            .y
            .get()
    };
    assert!(reflectance(0.549 / 4.0 / 1.5f32.sqrt()) < 3e-4);
    assert!((reflectance(0.0) - 0.04).abs() < 1e-5);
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
