//! Devices, small scenes, and ways to look at pictures.

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use glam::{DAffine3, DVec3, Vec3};
use raywright::scene::{Camera, Environment, Handle, Material, Mesh, Node, Scene, shapes};
use raywright::{
    Aov, Channel, Device, DeviceChoice, DeviceKind, DeviceOptions, Engine, Error, Keyframe,
    Picture, PixelFilter, Render, RenderSettings, Values, wgpu,
};

/// Fails in CI. Elsewhere it only says so.
pub fn missing(what: &str) {
    assert!(std::env::var_os("CI").is_none(), "{what} is missing");
    eprintln!("did not run in full: {what} is missing");
}

/// A file of the public test data, beside the repository.
pub fn shared(name: &str) -> Option<PathBuf> {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../shared").join(name);
    if !path.exists() {
        missing(name);
    }
    path.exists().then_some(path)
}

/// The best adapter, be it a software one.
pub fn adapter() -> Option<DeviceChoice> {
    static NAME: LazyLock<Option<String>> = LazyLock::new(|| {
        Device::list().into_iter().find(|info| info.kind != DeviceKind::Cpu).map(|info| info.name)
    });
    if NAME.is_none() {
        missing("a GPU adapter");
    }
    NAME.clone().map(DeviceChoice::Named)
}

/// A device that keeps no shaders on disk.
pub fn open(
    choice: &DeviceChoice,
    adjust: impl FnOnce(&mut DeviceOptions),
) -> Result<Device, Error> {
    let mut options = DeviceOptions::default();
    options.shader_cache = None;
    adjust(&mut options);
    Device::open_with(choice, &options)
}

pub fn cpu() -> Device {
    open(&DeviceChoice::Cpu, |_| ()).unwrap()
}

/// It keeps to WebGPU's default limits.
pub fn gpu() -> Option<Device> {
    static GPU: LazyLock<Option<Device>> = LazyLock::new(|| {
        Some(open(&adapter()?, |options| options.buffer_bytes = Some(128 << 20)).unwrap())
    });
    GPU.clone()
}

/// The same with its ray queries, if it has them.
pub fn ray_gpu() -> Option<Device> {
    static GPU: LazyLock<Option<Device>> = LazyLock::new(|| {
        let device = open(&adapter()?, |_| ()).unwrap();
        let features = device.wgpu().unwrap().0.features();
        features.contains(wgpu::Features::EXPERIMENTAL_RAY_QUERY).then_some(device)
    });
    GPU.clone()
}

pub fn devices() -> Vec<Device> {
    std::iter::once(cpu()).chain(gpu()).chain(ray_gpu()).collect()
}

/// Settings under which a pixel holds just the light of its own square.
pub fn sharp(width: u32, height: u32) -> RenderSettings {
    RenderSettings::new(width, height).with_filter(PixelFilter::Box)
}

pub fn picture(engine: &Engine, settings: RenderSettings, samples: u32) -> Picture {
    let mut render = engine.render(settings).unwrap();
    render.converge(samples).unwrap();
    render.read_pixels().unwrap()
}

pub fn shoot(device: &Device, scene: &Scene, settings: RenderSettings, samples: u32) -> Picture {
    picture(&Engine::new(device.clone(), scene).unwrap(), settings, samples)
}

pub fn colors(picture: &Picture) -> impl Iterator<Item = Vec3> {
    picture.pixels().iter().map(|pixel| Vec3::from_slice(pixel))
}

pub fn mean(picture: &Picture) -> Vec3 {
    (colors(picture).map(|color| color.as_dvec3()).sum::<DVec3>() / picture.pixels().len() as f64)
        .as_vec3()
}

/// The means of square blocks, in rows.
pub fn blocks(colors: impl Iterator<Item = Vec3>, width: usize, side: usize) -> Vec<Vec3> {
    let mut sums = Vec::new();
    for (index, color) in colors.enumerate() {
        let block = index / width / side * (width / side) + index % width / side;
        sums.resize(sums.len().max(block + 1), Vec3::ZERO);
        sums[block] += color / (side * side) as f32;
    }
    sums
}

#[track_caller]
pub fn assert_near(found: Vec3, expected: Vec3, tolerance: f32, device: &Device) {
    assert!(
        found.abs_diff_eq(expected, tolerance),
        "{found}, not {expected}, on {}",
        device.info()
    );
}

pub fn place(scene: &mut Scene, mesh: Mesh, material: Material) -> Handle<Node> {
    let node = Node::object(scene.add(mesh), scene.add(material));
    scene.add(node)
}

/// The square that just fills the picture of a [`stage`].
pub fn card() -> Mesh {
    shapes::quad(Vec3::ZERO, Vec3::X, Vec3::Y)
}

/// An even sky, and parallel rays down -Z that cover -1 to 1.
pub fn stage(sky: f32) -> Scene {
    let mut scene = Scene::new();
    scene.set_environment(Some(Environment::uniform(Vec3::splat(sky))));
    let pose = DAffine3::from_translation(DVec3::Z * 10.0);
    scene.add_camera(Camera::Orthographic { half_height: 1.0 }, pose);
    scene
}

/// The channels of one pass.
pub fn floats(render: &Render, pass: Aov, other: Option<&Keyframe>) -> Vec<Vec<f32>> {
    let values = |channel: Channel| match channel.values {
        Values::Floats(all) => all,
        Values::Integers(all) => all.into_iter().map(|id| id as f32).collect(),
    };
    render.passes(&[pass], other).unwrap().into_iter().map(values).collect()
}

/// The root of the mean squared difference, roughly as a display shows it: from 0 to 1.
pub fn difference(a: &Picture, b: &Picture) -> f32 {
    let shown = |color: Vec3| (color / (color + 1.0)).map(f32::sqrt);
    let sum: f32 = colors(a).zip(colors(b)).map(|(a, b)| shown(a).distance_squared(shown(b))).sum();
    (sum / (3 * a.pixels().len()) as f32).sqrt()
}
