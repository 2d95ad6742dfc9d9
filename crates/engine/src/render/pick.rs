//! What a pixel's centre shows.

use glam::{DVec3, Vec3};
use raywright_kernel::geometry::Hit;
use raywright_kernel::geometry::mesh::{Face, Triangle};
use raywright_kernel::geometry::surface::Surface;
use raywright_kernel::math::Vec2;
use raywright_lanes::{Mask, Memory, Quad, Scalar, Uint, Value};
use raywright_scene::{Handle, Material, Node};

use crate::backend::Pass;
use crate::commit::Committed;
use crate::engine::Shared;
use crate::error::check_range;
use crate::{Error, RenderSettings, view};

/// The first surface behind a pixel's centre that is more than half opaque.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Pick {
    /// The node that draws it.
    pub node: Handle<Node>,
    /// The instance in the node's batch, or 0 without one.
    pub instance: usize,
    /// The triangle in the mesh.
    pub triangle: usize,
    /// That triangle's material.
    pub material: Handle<Material>,
    /// The point, in the world.
    pub position: DVec3,
    /// The unit normal of the triangle's front.
    pub normal: Vec3,
    /// The distance along the camera's direction of view, in scene units. In a panorama, along the ray.
    pub depth: f64,
    /// The distance along the ray.
    pub distance: f64,
}

pub fn one(
    shared: &Shared,
    settings: &RenderSettings,
    x: u32,
    y: u32,
) -> Result<Option<Pick>, Error> {
    check_range("the pixel's column", x.into(), 0, u64::from(settings.width) - 1)?;
    check_range("the pixel's row", y.into(), 0, u64::from(settings.height) - 1)?;
    let pixel = y * settings.width + x;
    Ok(many(shared, settings, pixel..pixel + 1, |pick| pick)?[0])
}

/// `keep` of the pick at each of `pixels`.
pub fn many<T>(
    shared: &Shared,
    settings: &RenderSettings,
    pixels: std::ops::Range<u32>,
    keep: impl Fn(Option<Pick>) -> T,
) -> Result<Vec<T>, Error> {
    shared.wait_for_shaders(Committed::features)?;
    let scene = shared.committed();
    let mut view = view::resolve(&scene, settings, (settings.width, settings.height))?;
    view.is_probe = Mask::all();
    let pass = Pass {
        scene: &scene,
        features: scene.features(),
        view,
        pixels: pixels.clone(),
        held: 0,
        samples_log2: 0,
    };
    let hits = shared.backend.probe(&pass)?;
    Ok(pixels.zip(hits).map(|(pixel, hit)| keep(describe(&pass, pixel, hit))).collect())
}

fn describe(&Pass { scene, view, .. }: &Pass<'_>, pixel: u32, hit: Quad) -> Option<Pick> {
    let (memory, all, space) = (Memory::<Scalar>(scene.heap().quads()), Mask::all(), scene.space());
    let hit: Hit<Scalar> = Memory(&[hit][..]).load(all, Uint::of(0));
    let (node, instance, materials) = scene.identify(hit.instance.get())?;
    let triangle = Triangle::load(memory, all, hit.instance, hit.triangle);
    let face: Face<Scalar> = memory.load(all, triangle.instance.look.mesh + hit.triangle);
    let Surface { position, normal, .. } = Surface::new(memory, all, &triangle, hit.barycentric);
    let travelled =
        (position - view.camera.ray(Uint::of(pixel), Vec2::zero(), Vec2::zero).0).get().as_dvec3()
            * space.unit;
    Some(Pick {
        node,
        instance,
        triangle: hit.triangle.get() as usize,
        material: materials[face.material.get() as usize],
        position: space.world_point(position.get().as_dvec3()),
        normal: normal.get(),
        depth: match view.camera.panorama.get() {
            true => travelled.length(),
            false => travelled.dot(view.camera.forward.get().as_dvec3()),
        },
        distance: travelled.length(),
    })
}
