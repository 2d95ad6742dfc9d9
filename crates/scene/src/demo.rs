//! Scenes that need no file.

mod chart;

use std::f32::consts::TAU;

use glam::{DAffine3, DVec3, Vec2, Vec3};

use crate::{
    Camera, ColorSpace, Environment, Light, LightShape, Material, Mesh, Node, Scene, Texels,
    Texture, color, look_at, shapes,
};

/// Makes a built-in scene.
pub type Demo = fn() -> Scene;

/// Every built-in scene, by name.
pub const ALL: &[(&str, Demo)] = &[
    ("cornell", cornell),
    ("cornell-spheres", cornell_spheres),
    ("lights", lights),
    ("materials", materials),
];

/// A Cornell box with a lamp, a sphere of rough gold and a sphere of glass.
pub fn cornell() -> Scene {
    cornell_with(shapes::sphere(5), gold_and_glass(), 1.1, Vec3::new(5.6, 5.3, 4.9))
}

fn gold_and_glass() -> [Material; 2] {
    [Material::metal(Vec3::new(0.95, 0.8, 0.5), 0.3), Material::glass(1.5, 0.0)]
}

/// A Cornell box two units wide and high, with two copies of `ball` (a unit sphere) in `materials`
/// under a square lamp of the given side and radiance.
pub fn cornell_with(ball: Mesh, materials: [Material; 2], side: f32, lamp: Vec3) -> Scene {
    let panel = shapes::quad(1.99 * Vec3::Y, side / 2.0 * Vec3::X, side / 2.0 * Vec3::Z);
    cornell_box(ball, materials, Some((panel, Material::lamp(lamp))))
}

fn cornell_box(ball: Mesh, materials: [Material; 2], lamp: Option<(Mesh, Material)>) -> Scene {
    let (x, y, z) = (Vec3::X, Vec3::Y, Vec3::Z);
    let white = Material::matte(Vec3::splat(0.73));
    let mut scene = Scene::new();
    let walls = [
        (shapes::quad(Vec3::ZERO, z, x), white.clone()),
        (shapes::quad(2.0 * y, x, z), white.clone()),
        (shapes::quad(y - z, x, y), white),
        (shapes::quad(y - x, y, z), Material::matte(Vec3::new(0.63, 0.065, 0.05))),
        (shapes::quad(y + x, z, y), Material::matte(Vec3::new(0.14, 0.45, 0.09))),
    ];
    for (mesh, material) in walls.into_iter().chain(lamp) {
        place(&mut scene, mesh, material);
    }
    let ball = scene.add(ball);
    for (material, sign) in materials.into_iter().zip([-1.0, 1.0]) {
        let place = resting(DVec3::new(0.45 * sign, 0.0, 0.3 * sign), 0.4);
        let node = Node::object(ball, scene.add(material)).with_transform(place);
        scene.add(node);
    }
    let camera = Camera::Perspective { yfov: 38f32.to_radians() };
    scene.add_camera(camera, look_at(DVec3::new(0.0, 1.0, 3.9), DVec3::Y));
    scene
}

/// The Cornell box with no lamp, but a ring of twelve coloured spheres of light.
pub fn cornell_spheres() -> Scene {
    let mut scene = cornell_box(shapes::sphere(5), gold_and_glass(), None);
    for index in 0..12 {
        let angle = index as f32 / 12.0 * TAU;
        let hue =
            Vec3::new(0.0, 1.0, 2.0).map(|third| 0.5 + 0.48 * (angle - third * TAU / 3.0).cos());
        let light = Light {
            color: hue,
            ..Light::new(LightShape::Sphere { radius: 0.05, cone: None }, 0.25)
        };
        let position = Vec3::new(0.62 * angle.cos(), 1.5 + 0.15 * angle.sin(), 0.62 * angle.sin());
        scene.add_light(light, DAffine3::from_translation(position.as_dvec3()));
    }
    scene
}

/// A point, a spot, a sphere, a textured rectangle and a disk from left to right, each over a ball,
/// under a faint low sun and ambient light.
pub fn lights() -> Scene {
    let mut scene = Scene::new();
    let grey = Material::matte(Vec3::splat(0.6));
    place(&mut scene, shapes::quad(Vec3::ZERO, 30.0 * Vec3::Z, 30.0 * Vec3::X), grey.clone());
    place(&mut scene, shapes::quad(Vec3::new(0.0, 3.0, -0.8), 30.0 * Vec3::X, 3.0 * Vec3::Y), grey);
    let panes =
        vec![[255, 60, 40, 255], [60, 255, 80, 255], [60, 110, 255, 255], [255, 230, 70, 255]];
    let panes = Texture::new(2, 2, Texels::Bytes(panes, ColorSpace::Srgb)).expect("four texels");
    let sphere = |radius, cone| LightShape::Sphere { radius, cone };
    let rectangle = Light::new(LightShape::Rectangle { size: Vec2::new(0.9, 0.6) }, 24.0);
    let lights = [
        Light { color: color::black_body(3000.0), ..Light::point(2.0) },
        Light::new(sphere(0.0, Some([0.35, 0.55])), 8.0),
        Light { color: Vec3::new(0.4, 0.7, 1.0), ..Light::new(sphere(0.18, None), 2.8) },
        Light { texture: Some(scene.add(panes)), ..rectangle },
        Light {
            color: Vec3::new(1.0, 0.5, 0.8),
            ..Light::new(LightShape::Disk { radius: 0.3 }, 16.0)
        },
    ];
    let (ball, paint) = (scene.add(shapes::sphere(5)), scene.add(Material::default()));
    for (index, light) in lights.into_iter().enumerate() {
        let foot = DVec3::X * 1.45 * (index as f64 - 2.0);
        scene.add(Node::object(ball, paint).with_transform(resting(foot, 0.35)));
        // Flat lights lean towards the camera, which then sees their faces.
        let is_flat = !matches!(light.shape, LightShape::Sphere { .. });
        let aim = foot + DVec3::Z * if is_flat { 0.9 } else { -0.3 };
        scene.add_light(light, look_at(foot + DVec3::Y * 1.8, aim));
    }
    let sun = Light::new(LightShape::Sun { angle: 0.03 }, 0.15);
    scene.add_light(sun, look_at(DVec3::new(-3.0, 1.2, 2.0), DVec3::ZERO));
    scene.surroundings_mut().ambient = Vec3::new(0.01, 0.013, 0.02);
    let camera = Camera::Perspective { yfov: 42f32.to_radians() };
    scene.add_camera(camera, look_at(DVec3::new(0.0, 1.9, 9.8), DVec3::Y * 1.1));
    scene
}

/// A chart of spheres under the studio's light. From the back, its rows are rough diffuse, metal,
/// anisotropy, transmission, subsurface, coat, fuzz and thin film, each growing from left to right.
/// A material is named for its row and column, as in `coat 3`.
pub fn materials() -> Scene {
    const COLUMNS: u32 = 7;
    let mut scene = Scene::new();
    let floor = shapes::quad(Vec3::ZERO, 60.0 * Vec3::Z, 60.0 * Vec3::X);
    place(&mut scene, floor, Material::matte(Vec3::splat(0.35)));
    let ball = shapes::sphere(5);
    // Anisotropy runs around the vertical, as if turned on a lathe.
    let around = |&point: &Vec3| Vec3::Y.cross(point).normalize_or(Vec3::X).extend(1.0);
    let tangents = ball.positions().iter().map(around).collect();
    let ball = scene.add(ball.with_tangents(tangents).expect("a tangent for each vertex"));
    for (row, (name, layer)) in chart::ROWS.iter().enumerate() {
        for column in 0..COLUMNS {
            let material = layer(column as f32 / (COLUMNS - 1) as f32);
            let material =
                scene.add(Material { name: format!("{name} {}", column + 1), ..material });
            let foot = DVec3::new(f64::from(column) - 3.0, 0.0, 1.1 * (row as f64 - 3.5));
            scene.add(Node::object(ball, material).with_transform(resting(foot, 0.42)));
        }
    }
    scene.set_environment(Some(Environment::studio()));
    let camera = Camera::Perspective { yfov: 19f32.to_radians() };
    scene.add_camera(camera, look_at(DVec3::new(0.0, 19.5, 15.0), DVec3::new(0.0, 0.3, 0.2)));
    scene
}

fn place(scene: &mut Scene, mesh: Mesh, material: Material) {
    let node = Node::object(scene.add(mesh), scene.add(material));
    scene.add(node);
}

/// The transform of a unit sphere that lies, a hair above it, on the floor at `foot`.
fn resting(foot: DVec3, radius: f64) -> DAffine3 {
    DAffine3::from_translation(foot + DVec3::Y * (radius + 0.001))
        * DAffine3::from_scale(DVec3::splat(radius))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_demo_is_valid_lit_and_has_a_camera() {
        for (name, demo) in ALL {
            let scene = demo();
            scene.iter::<Material>().for_each(|(_, material)| material.validate().unwrap());
            let nodes = || scene.iter::<Node>().map(|(_, node)| node);
            nodes().filter_map(|node| node.light).for_each(|light| light.validate().unwrap());
            assert!(scene.has_light() && nodes().any(|node| node.camera.is_some()), "{name}");
        }
    }
}
