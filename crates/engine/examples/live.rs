//! Animates a live scene, and writes its frames as PNG files.
//!
//! `cargo run --release -p raywright --example live -- FOLDER [FRAMES]`

use std::error::Error;
use std::path::PathBuf;
use std::time::Duration;

use raywright::scene::glam::{Affine3, DAffine3, DVec3, Quat, Vec2, Vec3};
use raywright::scene::{Batch, Camera, Environment, Material, Node, Scene, look_at, shapes};
use raywright::{Device, DeviceChoice, Engine, Preview, RenderSettings, Resolution};
use raywright_io::{OutputFile, encode_png};

const SIDE: usize = 60;

fn main() -> Result<(), Box<dyn Error>> {
    let mut arguments = std::env::args().skip(1);
    let folder = PathBuf::from(arguments.next().ok_or("usage: live FOLDER [FRAMES]")?);
    let frames: u32 = arguments.next().map_or(Ok(24), |count| count.parse())?;
    std::fs::create_dir_all(&folder)?;

    let mut scene = Scene::new();
    scene.set_environment(Some(Environment::studio()));
    scene.add_camera(
        Camera::Perspective { yfov: 0.6 },
        look_at(DVec3::new(0.0, 16.0, 30.0), DVec3::Y),
    );
    let pillars = scene.add(Batch::new(vec![Affine3::IDENTITY; SIDE * SIDE]));
    let pillar =
        scene.add(shapes::cuboid(Vec3::new(-0.45, -6.0, -0.45), Vec3::new(0.45, 0.0, 0.45)));
    let paint = scene.add(Material::default());
    scene.add(Node::batch(pillar, paint, pillars));
    let rest = shapes::sphere(5);
    let (blob, gold) = (
        scene.add(rest.clone().into_dynamic()),
        scene.add(Material::metal(Vec3::new(1.0, 0.8, 0.4), 0.2)),
    );
    let hero = scene.add(Node::object(blob, gold));

    let mut engine = Engine::new(Device::open(&DeviceChoice::Auto)?, &scene)?;
    let preview =
        Preview { bounces: 2, resolution: Resolution::FrameTime(Duration::from_millis(20)) };
    let mut render = engine.render(RenderSettings::new(480, 270).with_fallback(preview))?;
    for frame in 0..frames {
        let time = frame as f32 * 0.25;
        let batch = scene.get_mut(pillars)?;
        let top = |index: usize| {
            let spot = Vec2::new((index % SIDE) as f32, (index / SIDE) as f32) - SIDE as f32 / 2.0;
            Vec3::new(spot.x, (0.5 * spot.length() - time).sin(), spot.y)
        };
        for (index, transform) in batch.transforms_mut(..)?.iter_mut().enumerate() {
            transform.translation = top(index);
        }
        for (index, color) in batch.colors_mut(..)?.iter_mut().enumerate() {
            *color = Vec3::new(0.1, 0.3, 0.8).lerp(Vec3::ONE, 0.5 + 0.5 * top(index).y);
        }
        let mesh = scene.get_mut(blob)?;
        let twist = |point: Vec3| Quat::from_rotation_y(point.y * time.sin());
        for (moved, &point) in mesh.positions_mut(..)?.iter_mut().zip(rest.positions()) {
            *moved = twist(point) * (point * Vec3::new(4.0, 3.0, 2.0));
        }
        for (normal, &point) in mesh.normals_mut(..)?.iter_mut().zip(rest.positions()) {
            *normal = twist(point) * (point / Vec3::new(4.0, 3.0, 2.0));
        }
        scene.get_mut(hero)?.transform =
            DAffine3::from_translation(DVec3::Y * f64::from(5.0 + time.cos()));

        engine.update(&scene)?;
        // A window would show the picture now, and call this again until the next edit.
        let status = render.refine(Duration::from_millis(400))?;
        render.converge(status.samples.max(1))?;
        let picture = render.read_pixels()?;
        let png = encode_png(picture.width(), picture.height(), &picture.to_srgb())?;
        OutputFile::create(&folder.join(format!("{frame:03}.png")))?.write(&png)?;
        println!(
            "frame {frame}: update {:?}, {} samples",
            engine.last_update().time,
            picture.samples()
        );
    }
    Ok(())
}
