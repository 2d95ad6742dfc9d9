//! Displaced meshes.

use glam::Vec3;
use raywright::scene::{Displacement, Material, Rect, Texels, Texture, TextureMap, Wrap};
use raywright::{Aov, Engine};

use crate::fixture::*;

#[test]
fn a_ramp_tilts_a_card_and_follows_its_texture_at_its_own_cost() {
    for device in devices() {
        let mut scene = stage(1.0);
        let bystander = place(&mut scene, raywright::scene::shapes::sphere(6), Material::default());
        scene.get_mut(bystander).unwrap().transform.translation.x = 9.0;
        let texture =
            scene.add(Texture::new(2, 1, Texels::Floats(vec![[0.0; 4], [1.0; 4]])).unwrap());
        let mut mesh =
            card().with_normals(vec![Vec3::Z; 4]).unwrap().subdivided().subdivided().subdivided();
        let map = TextureMap { wrap: [Wrap::Clamp; 2], ..TextureMap::new(texture) };
        mesh.set_displacement(Some(Displacement { map, scale: 2.0, midlevel: 0.5 })).unwrap();
        place(&mut scene, mesh, Material::default());
        let mut engine = Engine::new(device.clone(), &scene).unwrap();
        let render = engine.render(sharp(16, 16)).unwrap();
        let check = |slope: f32, height: f32| {
            let at = |pass| {
                Vec3::from_slice(&Vec::from_iter(
                    floats(&render, pass, None).iter().map(|all| all[8 * 16 + 8]),
                ))
            };
            assert_near(
                at(Aov::Position),
                Vec3::new(0.0625, -0.0625, height + 0.0625 * slope),
                1e-3,
                &device,
            );
            assert_near(at(Aov::Normal), Vec3::new(-slope, 0.0, 1.0).normalize(), 1e-3, &device);
        };
        check(2.0, 0.0);
        scene.get_mut(texture).unwrap().write_floats(Rect::sized(1, 1), &[[1.0; 4]]).unwrap();
        engine.update(&scene).unwrap();
        check(0.0, 1.0);
        assert!(engine.last_update().uploaded_bytes < 64 << 10, "{:?}", engine.last_update());
        scene.remove(texture).unwrap();
        assert!(engine.update(&scene).is_err());
    }
}
