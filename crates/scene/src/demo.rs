//! Scenes that need no file.

use glam::{DAffine3, DVec3, Vec3};

use crate::{Camera, Material, Mesh, Node, Scene, look_at, shapes};

/// Makes a built-in scene.
pub type Demo = fn() -> Scene;

/// Every built-in scene, by name.
pub const ALL: &[(&str, Demo)] = &[("cornell", cornell)];

/// A Cornell box with a lamp, a sphere of rough gold and a sphere of glass.
pub fn cornell() -> Scene {
    let gold = Material::metal(Vec3::new(0.95, 0.8, 0.5), 0.3);
    cornell_with(
        shapes::sphere(5),
        [gold, Material::glass(1.5, 0.0)],
        1.1,
        Vec3::new(5.6, 5.3, 4.9),
    )
}

/// A Cornell box two units wide and high, with two copies of `ball` (a unit sphere) in `materials`
/// under a square lamp of the given side and radiance.
pub fn cornell_with(ball: Mesh, materials: [Material; 2], side: f32, lamp: Vec3) -> Scene {
    let (x, y, z) = (Vec3::X, Vec3::Y, Vec3::Z);
    let white = Material::matte(Vec3::splat(0.73));
    let mut scene = Scene::new();
    for (mesh, material) in [
        (shapes::quad(Vec3::ZERO, z, x), white.clone()),
        (shapes::quad(2.0 * y, x, z), white.clone()),
        (shapes::quad(y - z, x, y), white),
        (shapes::quad(y - x, y, z), Material::matte(Vec3::new(0.63, 0.065, 0.05))),
        (shapes::quad(y + x, z, y), Material::matte(Vec3::new(0.14, 0.45, 0.09))),
        (shapes::quad(1.99 * y, side / 2.0 * x, side / 2.0 * z), Material::lamp(lamp)),
    ] {
        let node = Node::object(scene.add(mesh), scene.add(material));
        scene.add(node);
    }
    let ball = scene.add(ball);
    for (material, sign) in materials.into_iter().zip([-1.0, 1.0]) {
        let place = DAffine3::from_translation(DVec3::new(0.45 * sign, 0.401, 0.3 * sign))
            * DAffine3::from_scale(DVec3::splat(0.4));
        let node = Node::object(ball, scene.add(material)).with_transform(place);
        scene.add(node);
    }
    let camera = Camera::Perspective { yfov: 38f32.to_radians() };
    scene.add_camera(camera, look_at(DVec3::new(0.0, 1.0, 3.9), DVec3::Y));
    scene
}
