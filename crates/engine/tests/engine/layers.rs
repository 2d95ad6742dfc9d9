//! OpenPBR's layers, and shading normals, in whole scenes.

use std::f32::consts::FRAC_PI_2;

use fastrand::Rng;
use glam::{DAffine3, DVec3, Vec3};
use raywright::Engine;
use raywright::scene::{
    AlphaMode, Camera, Fog, Light, LightShape, Material, Mesh, Scene, Slot, Texels, Texture,
    TextureMap, UvSet, look_at, shapes,
};

use crate::fixture::*;

fn even(scene: &mut Scene, color: Vec3) -> TextureMap {
    TextureMap::new(
        scene.add(Texture::new(1, 1, Texels::Floats(vec![color.extend(1.0).into()])).unwrap()),
    )
}

fn ball(level: u8) -> Mesh {
    let mesh = shapes::sphere(level);
    let uvs = mesh.positions().iter().map(|point| point.truncate()).collect();
    mesh.with_uvs(UvSet::First, uvs).unwrap()
}

/// Every layer at once, with no parameter at an end of its range.
fn everything() -> Material {
    Material {
        base_metalness: 0.3,
        base_diffuse_roughness: 0.8,
        specular_roughness_anisotropy: 0.6,
        specular_rotation: 1.0,
        transmission_weight: 0.5,
        transmission_dispersion_scale: 2.0,
        subsurface_weight: 0.3,
        subsurface_color: Vec3::new(0.9, 0.4, 0.2),
        coat_weight: 0.7,
        coat_roughness: 0.3,
        coat_roughness_anisotropy: 0.8,
        coat_rotation: 2.0,
        fuzz_weight: 0.6,
        thin_film_weight: 0.8,
        ..Material::default()
    }
}

#[test]
fn layers_and_shading_normals_vanish_in_a_furnace() {
    let white =
        Material { base_color: Vec3::ONE, subsurface_color: Vec3::ONE, ..Material::default() };
    let layered = Material { base_color: Vec3::ONE, subsurface_color: Vec3::ONE, ..everything() };
    let cases = [
        (ball(3).without_normals(), layered.clone(), false),
        (ball(3).without_normals(), Material { thin_walled: true, ..layered }, false),
        (
            ball(3).without_normals(),
            Material { subsurface_weight: 1.0, subsurface_radius: 0.4, ..white.clone() },
            false,
        ),
        (ball(1), Material::matte(Vec3::ONE), false),
        (ball(1), Material::metal(Vec3::ONE, 0.5), false),
        (card(), Material::matte(Vec3::ONE), true),
        (card(), Material::metal(Vec3::ONE, 0.5), true),
        (card(), white, true),
    ];
    for device in devices() {
        for (index, (mesh, mut material, is_mapped)) in cases.clone().into_iter().enumerate() {
            // A sky that is sampled, and another as much darker there.
            let halves = [1.0, -1.0].map(|sign: f32| {
                let mut scene = stage(0.0);
                let texels = (0..32)
                    .map(|texel| Vec3::splat(1.0 + sign * if texel % 3 == 0 { 0.9 } else { -0.5 }))
                    .collect();
                scene.set_environment(raywright::scene::Environment::new(8, 4, texels).ok());
                material.maps.extend(
                    is_mapped.then(|| (Slot::Normal, even(&mut scene, Vec3::new(0.85, 0.5, 0.85)))),
                );
                place(&mut scene, mesh.clone(), material.clone());
                mean(&shoot(&device, &scene, sharp(32, 32).with_bounces(256), 128))
            });
            let found = (halves[0] + halves[1]) / 2.0;
            assert!(found.abs_diff_eq(Vec3::ONE, 0.005), "{found} in case {index} on {device:?}");
        }
    }
}

#[test]
fn a_texture_multiplies_each_parameter() {
    let mut engine = Engine::new(cpu(), &Scene::new()).unwrap();
    let is_parameter = |name: &str| Material::PARAMETERS.contains(&name) && name != "opacity";
    for &(name, slot) in Slot::ALL.iter().filter(|(name, _)| is_parameter(name)) {
        let mut shoot = |by_factor: f32, by_texture: f32| {
            let mut scene = stage(0.3);
            scene.add_light(
                Light::new(LightShape::Sun { angle: 0.3 }, 3.0),
                look_at(DVec3::ONE, DVec3::ZERO),
            );
            let mut material = Material {
                emission: Vec3::splat(0.1),
                thin_walled: slot == Slot::SubsurfaceColor,
                ..everything()
            };
            // Inside, the medium keeps the material's own index, and the coat its own tint for emission.
            material.emission *= f32::from(slot == Slot::Emission);
            material.parameter_mut(name).unwrap().iter_mut().for_each(|value| *value *= by_factor);
            material.maps.insert(slot, even(&mut scene, Vec3::splat(by_texture)));
            place(&mut scene, ball(2), material);
            engine.update(&scene).unwrap();
            picture(&engine, sharp(16, 16).with_bounces(4), 4)
        };
        let (plain, scaled, mapped) = (shoot(1.0, 1.0), shoot(0.5, 1.0), shoot(1.0, 0.5));
        let distance =
            |other| colors(&scaled).zip(colors(other)).map(|(a, b)| a.distance(b)).sum::<f32>();
        assert!(
            distance(&mapped) < 0.05 * distance(&plain),
            "{name}: {} against {}",
            distance(&mapped),
            distance(&plain)
        );
    }
}

#[test]
fn anisotropy_draws_a_highlight_out_along_the_tangent() {
    for device in devices() {
        for (rotation, is_wide) in [(0.0, true), (FRAC_PI_2, false)] {
            let mut scene = stage(0.0);
            scene.add_light(Light::point(1.0), DAffine3::from_translation(DVec3::Z));
            place(
                &mut scene,
                card(),
                Material {
                    specular_roughness_anisotropy: 0.8,
                    specular_rotation: rotation,
                    ..Material::metal(Vec3::ONE, 0.5)
                },
            );
            let found = Vec::from_iter(colors(&shoot(&device, &scene, sharp(5, 5), 16)));
            let (beside, above) = (found[13].x, found[7].x);
            assert!(
                if is_wide { beside > 4.0 * above } else { above > 4.0 * beside },
                "{beside}, {above}"
            );
        }
    }
}

#[test]
fn a_low_poly_sphere_has_the_terminator_of_a_round_one() {
    for device in devices() {
        let mut scene = stage(0.0);
        scene.add_light(
            Light::new(LightShape::Sun { angle: 0.0 }, std::f32::consts::PI),
            look_at(DVec3::new(1.0, 0.4, 0.25), DVec3::ZERO),
        );
        place(&mut scene, shapes::sphere(2), Material::matte(Vec3::ONE));
        let found = shoot(&device, &scene, sharp(48, 48).with_bounces(1), 4);
        for (index, color) in colors(&found).enumerate() {
            let flat = (glam::vec2((index % 48) as f32, 47.0 - (index / 48) as f32) - 23.5) / 24.0;
            let expected = flat
                .extend((1.0 - flat.length_squared()).sqrt())
                .dot(Vec3::new(1.0, 0.4, 0.25).normalize())
                .max(0.0);
            assert!(
                flat.length() > 0.8 || (color.x - expected).abs() < 0.05,
                "{color}, not {expected}, at {flat}"
            );
        }
    }
}

#[test]
fn coincident_faces_leave_no_black() {
    for device in devices() {
        let mut scene = stage(1.0);
        for mesh in [
            card(),
            shapes::quad(Vec3::ZERO, Vec3::Y * 3.0, Vec3::X * 2.0),
            shapes::cuboid(-Vec3::splat(2.0), Vec3::new(2.0, 2.0, 0.0)),
        ] {
            let node = place(&mut scene, mesh, Material::matte(Vec3::splat(0.5)));
            scene.get_mut(node).unwrap().transform =
                DAffine3::from_rotation_x(0.05) * DAffine3::from_rotation_y(0.03);
        }
        let found = shoot(&device, &scene, sharp(16, 16), 8);
        colors(&found).for_each(|color| assert_near(color, Vec3::splat(0.5), 1e-4, &device));
    }
}

/// Often at an end of a range.
fn extreme(random: &mut Rng) -> f32 {
    [0.0, 1.0, 1e-30, 1e30, -1.0, 0.999_999, random.f32(), random.f32(), 4.0 * random.f32()]
        [random.usize(..9)]
}

#[test]
fn no_pixel_is_ever_nan_or_infinite() {
    let mut engines = Vec::from_iter(
        devices().into_iter().map(|device| Engine::new(device, &Scene::new()).unwrap()),
    );
    for seed in 0..60 {
        let (mut scene, random) = (Scene::new(), &mut Rng::with_seed(seed));
        scene.set_environment(
            raywright::scene::Environment::new(
                2,
                2,
                vec![Vec3::NAN, Vec3::INFINITY, -Vec3::ONE, Vec3::splat(extreme(random))],
            )
            .ok(),
        );
        scene.add_camera(
            Camera::Perspective { yfov: 1.0 },
            DAffine3::from_translation(DVec3::Z * 3.0),
        );
        let fog = Fog {
            density: Vec3::splat(extreme(random).abs()),
            albedo: Vec3::splat(0.7),
            anisotropy: 1.0,
            centre: DVec3::Y,
            radius: 2.0,
        };
        scene.surroundings_mut().fog = Some(fog);
        for _ in 0..6 {
            let mut material = Material {
                thin_walled: random.bool(),
                priority: random.u8(..4),
                alpha_mode: AlphaMode::Blend,
                ..everything()
            };
            for name in Material::PARAMETERS {
                let mut tried = material.clone();
                tried.parameter_mut(name).unwrap().fill_with(|| extreme(random));
                material = Some(tried)
                    .filter(|tried| tried.validate().is_ok() && random.bool())
                    .unwrap_or(material);
            }
            let texel = Vec3::from([(); 3].map(|()| extreme(random)));
            material.maps.insert(random.choice(Slot::ALL).unwrap().1, even(&mut scene, texel));
            let pose =
                DAffine3::from_translation(DVec3::from([(); 3].map(|()| random.f64() - 0.5)));
            let node = place(&mut scene, ball(random.u8(..2)), material);
            scene.get_mut(node).unwrap().transform =
                pose * DAffine3::from_scale(DVec3::new(0.5, 0.5, extreme(random).into()));
            let size = extreme(random).abs().max(1e-35);
            let shapes = [
                LightShape::Sphere { radius: size, cone: Some([0.5, 0.5]) },
                LightShape::Disk { radius: size },
                LightShape::Sun { angle: size % 3.0 },
            ];
            scene
                .add_light(Light::new(random.choice(shapes).unwrap(), extreme(random).abs()), pose);
        }
        for engine in engines.iter_mut().take(if seed % 4 == 0 { 2 } else { 1 }) {
            engine.update(&scene).unwrap();
            let found = picture(engine, sharp(12, 12).with_bounces(6), 4);
            assert!(
                found
                    .pixels()
                    .as_flattened()
                    .iter()
                    .all(|value| value.is_finite() && *value >= 0.0),
                "seed {seed}"
            );
        }
    }
}
