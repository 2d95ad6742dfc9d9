//! The manual's Rust snippets, word for word, each with what it takes for granted.

use std::fs;
use std::time::Duration;

use raywright::scene::glam::{Affine3, DAffine3, DVec3, Vec3};
use raywright::scene::{Batch, Camera, Environment, Handle, Material, Node, Scene, shapes};
use raywright::{
    Aov, Denoiser, Device, DeviceChoice, Engine, Keyframe, Mode, Preview, Render, RenderSettings,
    Resolution, Showing, Values,
};
use raywright_io::{Import, ImportOptions, import_model, load_model, load_model_with};

use crate::fixture::*;

type Outcome<T = ()> = Result<T, Box<dyn std::error::Error>>;

/// A ball under an even sky, with one sample.
fn ball() -> Outcome<(Scene, Handle<Node>, Engine, Render)> {
    let mut scene = Scene::new();
    scene.set_environment(Some(Environment::uniform(Vec3::ONE)));
    let object = Node::object(scene.add(shapes::sphere(1)), scene.add(Material::default()));
    let node = scene.add(object);
    let engine = Engine::new(Device::open(&DeviceChoice::Cpu)?, &scene)?;
    let mut render = engine.render(RenderSettings::new(8, 8))?;
    render.converge(1)?;
    Ok((scene, node, engine, render))
}

#[test]
fn each_snippet_of_the_manual_is_here() {
    let bare = |text: &str| text.replace(|own: char| own.is_whitespace() || own == ',', "");
    let here = bare(include_str!("snippets.rs"));
    let snippets = Vec::from_iter(pages().flat_map(|page| {
        Vec::from_iter(
            page.split("```rust\n").skip(1).map(|own| bare(own.split("```").next().unwrap())),
        )
    }));
    assert!(snippets.len() >= 9);
    snippets.iter().for_each(|own| assert!(here.contains(own), "{own}"));
}

#[test]
fn first_picture() -> Outcome {
    use raywright::{Device, DeviceChoice, Engine, RenderSettings, scene::demo};

    let scene = demo::cornell();
    let engine = Engine::new(Device::open(&DeviceChoice::Auto)?, &scene)?;
    let mut render = engine.render(RenderSettings::new(320, 240))?;
    render.converge(16)?;
    let picture = render.read_pixels()?;
    assert_eq!(picture.samples(), 16);
    Ok(())
}

#[test]
fn interactive_loop() -> Outcome {
    let (scene, _, mut engine, _) = ball()?;
    let (width, height, shown) = (32, 32, std::cell::Cell::new(0));
    let (is_open, show) =
        (|| shown.get() < 3, |pixels: Vec<[u8; 4]>| shown.set(shown.get() + pixels.len() / 1024));
    let frame = Duration::from_millis(16);
    let preview = Preview { bounces: 2, resolution: Resolution::FrameTime(frame) };
    let mut render = engine.render(RenderSettings::new(width, height).with_fallback(preview))?;
    while is_open() {
        engine.update(&scene)?;
        if render.refine(frame)?.showing != Showing::Nothing {
            show(render.read_pixels()?.to_srgb());
        }
    }
    assert!(render.samples() > 0);
    Ok(())
}

#[test]
fn modes() -> Outcome {
    let (_, _, engine, _) = ball()?;
    let mut render = engine.render(RenderSettings::new(1920, 1080).with_mode(Mode::Realtime))?;
    render.set_denoiser(Denoiser::Temporal)?;
    assert_eq!(render.denoiser().name(), "temporal");
    Ok(())
}

#[test]
fn metering() -> Outcome {
    let (.., render) = ball()?;
    let mut picture = render.read_pixels()?;
    let mut display = render.display();
    display.exposure = picture.metered_exposure();
    picture.set_display(display)?;
    assert!(picture.to_srgb()[0][0] < 160);
    Ok(())
}

#[test]
fn motion() -> Outcome {
    let (mut scene, node, mut engine, render) = ball()?;
    let animate = |scene: &mut Scene| scene.get_mut(node).unwrap().transform.translation.x = 0.5;
    let before = Keyframe::new(&scene)?;
    animate(&mut scene);
    engine.update(&scene)?;
    let flow = render.passes(&[Aov::Motion], Some(&before))?;
    assert!(matches!(&flow[0].values, Values::Floats(across) if across[36] < 0.0));
    Ok(())
}

#[test]
fn edits() -> Outcome {
    let (mut scene, node, mut engine, _) = ball()?;
    let batch = scene.add(Batch::new(vec![Affine3::IDENTITY; 20]));
    let mesh = scene.get(node)?.object.as_ref().unwrap().mesh;
    let points = Vec::from_iter(scene.get(mesh)?.positions().iter().map(|&own| own * 2.0));
    let (pose, poses) = (DAffine3::from_translation(DVec3::X), [Affine3::IDENTITY; 10]);
    scene.get_mut(node)?.transform = pose;
    scene.get_mut(batch)?.transforms_mut(10..20)?.copy_from_slice(&poses);
    scene.get_mut(mesh)?.positions_mut(..)?.copy_from_slice(&points);
    engine.update(&scene)?;
    assert!(!engine.update(&scene)?);
    Ok(())
}

#[test]
fn opencv() -> Outcome {
    let (mut scene, _, _, render) = ball()?;
    let camera_from_world = DAffine3::from_translation(DVec3::Z);
    use raywright::scene::opencv::{Intrinsics, extrinsics_from_pose, pose_from_extrinsics};

    let given = Intrinsics { fx: 525.0, fy: 525.0, cx: 319.5, cy: 239.5, width: 640, height: 480 };
    scene.add_camera(Camera::Calibrated(given), pose_from_extrinsics(camera_from_world));

    let (camera, pose) = render.camera()?;
    let (intrinsics, extrinsics) = (camera.intrinsics(640, 480), extrinsics_from_pose(pose));
    assert!(intrinsics.is_some() && extrinsics.translation.z > 1.0);
    Ok(())
}

#[test]
fn animation() -> Outcome {
    let (folder, (_, _, mut engine, mut render)) = (Folder::new(), ball()?);
    folder.write("a.gltf", &animated());
    let path = &folder.0.path().join("a.gltf");
    let Import { mut scene, mut animation, .. } = load_model(path)?;
    let clips = animation.default_clips();
    for frame in 0..48 {
        animation.pose(&mut scene, &clips, f64::from(frame) / 24.0)?;
        engine.update(&scene)?;
        render.converge(64)?;
    }
    assert_eq!(render.samples(), 64);
    Ok(())
}

#[test]
fn importing() -> Outcome {
    let folder = Folder::new();
    let variants =
        r#"{"extensions": {"KHR_materials_variants": {"variants": [{"name": "Midnight"}]}},"#;
    folder.write("shoe.gltf", &animated().replacen('{', variants, 1));
    let (uploads, files) =
        (folder.0.path().to_owned(), std::collections::BTreeMap::<String, Vec<u8>>::new());
    let bytes = fs::read(uploads.join("shoe.gltf"))?;
    let mut options = ImportOptions::default();
    options.variant = Some("Midnight".into());
    options.root = Some(uploads.clone());
    let from_disk = load_model_with(&uploads.join("shoe.gltf"), &options)?;
    // Or with no disk: `files` is a map from names to bytes, a closure, or any other `Resolver`.
    let import = import_model("shoe.gltf", &bytes, &files, &options)?;
    assert_eq!(import.variants, from_disk.variants);
    Ok(())
}
