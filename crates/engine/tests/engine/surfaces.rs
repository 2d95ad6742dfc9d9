//! Textures, opacity and normal maps.

use glam::{Affine2, Vec2, Vec3, Vec4};
use raywright::Engine;
use raywright::scene::{
    AlphaMode, Channel, ColorSpace, Environment, Filter, Material, Scene, Slot, Texels, Texture,
    TextureMap, Wrap, shapes,
};

use crate::fixture::*;

fn map(scene: &mut Scene, width: u32, texels: &[[u8; 4]], space: ColorSpace) -> TextureMap {
    let texture =
        Texture::new(width, texels.len() as u32 / width, Texels::Bytes(texels.into(), space));
    TextureMap { filter: Filter::Nearest, ..TextureMap::new(scene.add(texture.unwrap())) }
}

fn with_map(mut material: Material, slot: Slot, map: TextureMap) -> Material {
    material.maps.insert(slot, map);
    material
}

#[test]
fn textures_lie_upright_and_the_environment_displaces_none() {
    let texels = [[255, 0, 0, 255], [0, 255, 0, 255], [0, 0, 255, 255], [188, 188, 188, 255]];
    for device in devices() {
        let mut scene = stage(0.0);
        let paint = map(&mut scene, 2, &texels, ColorSpace::Srgb);
        place(&mut scene, card(), with_map(Material::matte(Vec3::ONE), Slot::BaseColor, paint));
        let mut engine = Engine::new(device, &scene).unwrap();
        scene.set_environment(Environment::new(8, 4, vec![Vec3::ONE; 32]).ok());
        engine.update(&scene).unwrap();
        let found = picture(&engine, sharp(2, 2), 16);
        for (found, expected) in
            colors(&found).zip([Vec3::X, Vec3::Y, Vec3::Z, Vec3::splat(0.5029)])
        {
            assert_near(found, expected, 1e-3, engine.device());
        }
    }
}

#[test]
fn wrap_modes_continue_a_texture() {
    let modes = [
        (Wrap::Repeat, [0, 1, 0, 1, 0, 1]),
        (Wrap::Clamp, [0, 0, 0, 1, 1, 1]),
        (Wrap::Mirror, [1, 0, 0, 1, 1, 0]),
    ];
    for device in devices() {
        for (wrap, expected) in modes {
            let mut scene = stage(0.0);
            let transform =
                Affine2::from_scale_angle_translation(Vec2::splat(3.0), 0.0, -Vec2::ONE);
            let stripes = map(&mut scene, 2, &[[0; 4], [255; 4]], ColorSpace::Linear);
            let stripes = TextureMap { wrap: [wrap; 2], transform, ..stripes };
            place(&mut scene, card(), with_map(Material::lamp(Vec3::ONE), Slot::Emission, stripes));
            let found = shoot(&device, &scene, sharp(6, 6), 4);
            assert!(
                colors(&found).take(6).map(|color| color.x).eq(expected.map(|v| v as f32)),
                "{wrap:?}"
            );
        }
    }
}

#[test]
fn hundreds_of_textures_span_the_pages_of_a_small_gpu() {
    let mut scene = stage(1.0);
    for index in 0..400 {
        let (x, y) = ((index % 20) as f32, (index / 20) as f32);
        let paint = map(
            &mut scene,
            32,
            &[[index as u8, (index / 2) as u8, 0, 255]; 1024],
            ColorSpace::Linear,
        );
        let tile =
            shapes::quad(Vec3::new(x - 9.5, 9.5 - y, 0.0) / 10.0, Vec3::X / 20.0, Vec3::Y / 20.0);
        place(&mut scene, tile, with_map(Material::matte(Vec3::ONE), Slot::BaseColor, paint));
    }
    let small = adapter()
        .map(|choice| open(&choice, |options| options.buffer_bytes = Some(2 << 20)).unwrap());
    for device in std::iter::once(cpu()).chain(small) {
        let found = shoot(&device, &scene, sharp(20, 20), 1);
        // Roulette leaves bright tiles alone.
        for (index, color) in colors(&found).enumerate().skip(128) {
            let expected = Vec3::new((index % 256) as f32, (index / 2) as f32, 0.0) / 255.0;
            assert_near(color, expected, 1e-4, &device);
        }
    }
}

#[test]
fn opacity_cuts_and_blends_for_the_eye_and_for_shadows() {
    let modes = [
        (AlphaMode::Opaque, [0.0, 0.0]),
        (AlphaMode::Mask { cutoff: 0.5 }, [1.0, 0.0]),
        (AlphaMode::Blend, [0.8, 0.4]),
    ];
    for device in devices() {
        for (alpha_mode, passing) in modes {
            let mut scene = stage(0.0);
            let holes = map(&mut scene, 2, &[[0, 0, 0, 51], [0, 0, 0, 153]], ColorSpace::Srgb);
            let screen = Material { alpha_mode, ..Material::matte(Vec3::ZERO) };
            let holes = TextureMap { channel: Channel::A, ..holes };
            place(&mut scene, card(), with_map(screen, Slot::Opacity, holes));
            let lamp = shapes::quad(-Vec3::Z, 1e3 * Vec3::X, 1e3 * Vec3::Y);
            place(&mut scene, lamp, Material::lamp(Vec3::ONE));
            let seen = shoot(&device, &scene, sharp(2, 2), 1 << 14);
            for (found, expected) in colors(&seen).zip(passing) {
                assert_near(found, Vec3::splat(expected), 0.015, &device);
            }
        }
        let mut scene = stage(0.0);
        let wide = |z: f32| shapes::quad(z * Vec3::Z, -1e3 * Vec3::X, 1e3 * Vec3::Y);
        let veil =
            Material { alpha_mode: AlphaMode::Blend, opacity: 0.7, ..Material::matte(Vec3::ZERO) };
        place(&mut scene, card(), Material::matte(Vec3::ONE));
        place(&mut scene, wide(11.0), veil);
        place(&mut scene, wide(12.0), Material::lamp(Vec3::ONE));
        assert_near(
            mean(&shoot(&device, &scene, sharp(16, 16), 256)),
            Vec3::splat(0.3),
            0.01,
            &device,
        );
    }
}

#[test]
fn vertex_colours_and_face_materials_apply() {
    for device in devices() {
        let mut scene = stage(1.0);
        let mesh = card().with_colors(vec![Vec4::new(0.5, 0.75, 1.0, 1.0); 4]).unwrap();
        let node = place(
            &mut scene,
            mesh.with_face_materials(vec![0, 1]).unwrap(),
            Material::matte(Vec3::ONE),
        );
        let second = scene.add(Material::matte(Vec3::X));
        scene.get_mut(node).unwrap().object.as_mut().unwrap().materials.push(second);
        let found: Vec<_> = colors(&shoot(&device, &scene, sharp(2, 2), 4)).collect();
        assert_near(found[0], Vec3::X * 0.5, 1e-4, &device);
        assert_near(found[3], Vec3::new(0.5, 0.75, 1.0), 1e-4, &device);
    }
}

#[test]
fn a_normal_map_turns_a_mirror_right_and_up_with_or_without_tangents() {
    let tangents = card().with_tangents(vec![Vec4::new(1.0, 0.0, 0.0, 1.0); 4]).unwrap();
    for device in devices() {
        for mesh in [card(), tangents.clone()] {
            let mut scene = stage(0.0);
            let tilts = map(
                &mut scene,
                2,
                &[[176, 128, 245, 255], [128, 176, 245, 255]],
                ColorSpace::Linear,
            );
            place(&mut scene, mesh, with_map(Material::metal(Vec3::ONE, 0.0), Slot::Normal, tilts));
            for (side, up) in [(Vec3::X, Vec3::Y), (Vec3::Y, -Vec3::X)] {
                let lamp = shapes::quad(10.0 * (side + Vec3::Z), 3.0 * up, 3.0 * side);
                place(&mut scene, lamp, Material::lamp(side));
            }
            let found = shoot(&device, &scene, sharp(2, 2), 4);
            colors(&found)
                .zip([Vec3::X, Vec3::Y])
                .for_each(|(a, b)| assert_near(a, b, 1e-3, &device));
        }
    }
}

#[test]
fn the_camera_looks_through_hidden_backs_even_where_a_front_lies_on_them() {
    let sheet = |color: Vec3| Material { hides_back: true, ..Material::unlit(color) };
    let (turned, mirrored) = (glam::DVec3::new(-1.0, 1.0, -1.0), glam::DVec3::new(-1.0, 1.0, 1.0));
    for (is_instanced, shown) in
        [(false, glam::DVec3::ONE), (false, mirrored), (true, glam::DVec3::ONE), (true, mirrored)]
    {
        let mut scene = stage(0.0);
        let mesh = scene.add(if is_instanced { card().into_dynamic() } else { card() });
        let faces = [
            (turned, Vec3::X, 0.0),
            (shown, Vec3::Y, 0.0),
            (turned * mirrored, Vec3::Z, 0.0),
            (turned, Vec3::Z, 1.0),
        ];
        let materials = faces.map(|(scale, color, height)| {
            let material = scene.add(sheet(color));
            let transform = glam::DAffine3::from_translation(glam::DVec3::Z * height)
                * glam::DAffine3::from_scale(scale);
            scene.add(raywright::scene::Node::object(mesh, material).with_transform(transform));
            material
        });
        for device in devices() {
            let engine = raywright::Engine::new(device.clone(), &scene).unwrap();
            assert_near(mean(&picture(&engine, sharp(8, 8), 4)), Vec3::Y, 1e-6, &device);
            assert_eq!(
                engine.render(sharp(8, 8)).unwrap().pick(2, 3).unwrap().unwrap().material,
                materials[1]
            );
        }
    }
}
