//! Light samples go where the light is, and change no mean.

use std::f32::consts::PI;

use glam::{DAffine3, DVec3, Vec3};
use raywright::scene::{
    Environment, Handle, Light, Material, Mesh, Rect, Scene, Slot, Texels, Texture, TextureMap,
    UvSet, look_at, shapes,
};
use raywright::{Engine, Picture};

use crate::fixture::*;

/// The standard deviation of the pixels, over their mean.
fn noise(picture: &Picture) -> f32 {
    let level = mean(picture).x;
    let squares: f32 = colors(picture).map(|color| (color.x / level - 1.0).powi(2)).sum();
    (squares / picture.pixels().len() as f32).sqrt()
}

/// A white card that fills the picture.
fn white_card() -> Scene {
    let mut scene = stage(0.0);
    place(
        &mut scene,
        shapes::quad(Vec3::ZERO, Vec3::X * 3.0, Vec3::Y * 3.0),
        Material::matte(Vec3::ONE),
    );
    scene
}

#[test]
fn a_sun_of_one_texel_adds_no_noise() {
    let (mut scene, mut texels) = (white_card(), vec![Vec3::ZERO; 512 * 256]);
    // It is next to +Z.
    texels[128 * 512] = Vec3::splat(1e4);
    scene.set_environment(Some(Environment::new(512, 256, texels).unwrap()));
    let expected = 1e4 * (PI / 256.0).powi(2) / PI;
    for device in devices() {
        let found = shoot(&device, &scene, sharp(16, 16), 1);
        assert_near(mean(&found), Vec3::splat(expected), 2e-3 * expected, &device);
        assert!(noise(&found) < 1e-3, "{}", noise(&found));
    }
}

#[test]
fn an_environment_that_is_shut_out_takes_few_samples() {
    let mut scene = white_card();
    scene.set_environment(Some(Environment::studio()));
    let shell = place(&mut scene, shapes::sphere(2), Material::matte(Vec3::ZERO));
    scene.get_mut(shell).unwrap().transform = DAffine3::from_scale(DVec3::splat(500.0));
    scene.add_light(Light::point(PI * 1e4), look_at(DVec3::Z * 100.0, DVec3::ZERO));
    for device in devices() {
        let (engine, settings) =
            (Engine::new(device, &scene).unwrap(), sharp(256, 128).with_bounces(1));
        let (first, second) =
            (picture(&engine, settings, 1), picture(&engine, settings.with_sample_offset(1), 1));
        // Equal shares would leave half of the pixels black.
        assert!(noise(&first) < 0.35, "{}", noise(&first));
        assert_near(mean(&first), Vec3::ONE, 0.01, engine.device());
        let halves = colors(&first).zip(colors(&second)).map(|(a, b)| a.midpoint(b));
        assert!(
            halves.zip(colors(&picture(&engine, settings, 2))).all(|(a, b)| a.abs_diff_eq(b, 1e-5))
        );
    }
}

/// A ceiling of many triangles over the card, which glows where its texture says.
fn under_ceiling() -> (Scene, Handle<Texture>) {
    const CELLS: u32 = 32;
    let mut scene = white_card();
    let corners = (0..(CELLS + 1).pow(2))
        .map(|index| glam::UVec2::new(index % (CELLS + 1), index / (CELLS + 1)));
    let uvs = Vec::from_iter(corners.map(|corner| corner.as_vec2() / CELLS as f32));
    let firsts = (0..CELLS * CELLS).map(|cell| cell + cell / CELLS);
    let faces =
        firsts.flat_map(|a| [[a, a + CELLS + 1, a + 1], [a + 1, a + CELLS + 1, a + CELLS + 2]]);
    let positions = uvs.iter().map(|uv| ((*uv - 0.5) * 100.0).extend(100.0)).collect();
    let mesh = Mesh::new(positions, faces.collect()).unwrap().with_uvs(UvSet::First, uvs).unwrap();
    let mut texture = Texture::new(64, 64, Texels::Floats(vec![[0.0; 4]; 64 * 64])).unwrap();
    texture.write_floats(Rect { x: 8, y: 8, width: 8, height: 8 }, &[[1.0; 4]; 64]).unwrap();
    let (texture, mut glow) = (scene.add(texture), Material::lamp(Vec3::splat(100.0)));
    glow.maps.insert(Slot::Emission, TextureMap::new(texture));
    place(&mut scene, mesh, glow);
    (scene, texture)
}

#[test]
fn triangles_that_a_texture_blacks_out_take_no_samples_until_it_is_painted() {
    let (mut scene, texture) = under_ceiling();
    let (mut engine, settings) =
        (Engine::new(cpu(), &scene).unwrap(), sharp(32, 32).with_bounces(1));
    let before = picture(&engine, settings, 64);
    // The opposite corner, so that the light doubles.
    let corner = Rect { x: 48, y: 48, width: 8, height: 8 };
    scene.get_mut(texture).unwrap().write_floats(corner, &[[1.0; 4]; 64]).unwrap();
    engine.update(&scene).unwrap();
    let after = picture(&engine, settings, 1024);
    assert!(noise(&before) < 0.1 && noise(&after) < 0.15, "{}, {}", noise(&before), noise(&after));
    assert_near(mean(&after) / mean(&before), Vec3::splat(2.0), 0.03, engine.device());

    scene.get_mut(texture).unwrap().write_floats(corner, &[[0.0; 4]; 64]).unwrap();
    engine.update(&scene).unwrap();
    assert_eq!(
        engine.last_update().trees.light_refits + engine.last_update().trees.light_rebuilds,
        0
    );
}

#[test]
fn a_narrow_stripe_of_a_long_texture_stays_a_light_wherever_it_is_mapped() {
    let mut scene = white_card();
    let texels = (0..512 * 32).map(|index| [f32::from(index % 512 == 5); 4]).collect();
    let (texture, mut glow) = (
        scene.add(Texture::new(512, 32, Texels::Floats(texels)).unwrap()),
        Material::lamp(Vec3::splat(100.0)),
    );
    glow.maps.insert(Slot::Emission, TextureMap::new(texture));
    let lamp = shapes::quad(Vec3::Z * 100.0, Vec3::X, -Vec3::Y);
    let uvs = |start: f32, size: f32| {
        Vec::from_iter(lamp.positions().iter().map(|at| start + (at.truncate() + 1.0) * size / 2.0))
    };
    let (black, wide, narrow) = (uvs(0.5, 0.01), uvs(0.0, 0.25), uvs(0.0, 0.02));
    let mesh = scene.add(lamp.with_uvs(UvSet::First, black).unwrap());
    let glow = scene.add(glow);
    scene.add(raywright::scene::Node::object(mesh, glow));
    let mut edited = Engine::new(cpu(), &scene).unwrap();
    for (uvs, size) in [(wide, 0.25), (narrow, 0.02)] {
        scene.get_mut(mesh).unwrap().set_uvs(UvSet::First, Some(uvs)).unwrap();
        edited.update(&scene).unwrap();
        let expected = 100.0 / (512.0 * size) * 4.0 / 1e4 / PI;
        for engine in [&edited, &Engine::new(cpu(), &scene).unwrap()] {
            let found = mean(&picture(engine, sharp(16, 16).with_bounces(1), 256));
            assert_near(found, Vec3::splat(expected), 0.05 * expected, engine.device());
        }
    }
}
