//! What a pixel's centre shows.

use glam::{DVec3, Vec3};
use rayon::prelude::*;
use raywright_kernel::context::Store;
use raywright_kernel::geometry::Hit;
use raywright_kernel::geometry::mesh::{Face, Triangle, each};
use raywright_kernel::geometry::surface::Surface;
use raywright_kernel::material::Point;
use raywright_kernel::math::{Vec2, interpolate};
use raywright_lanes::{Float, Mask, Memory, Quad, Scalar, Uint, Value};
use raywright_scene::{Handle, Material, Node};

use crate::backend::Pass;
use crate::engine::Shared;
use crate::error::check_range;
use crate::program::Tool;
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
    /// The weights of its second and third corners.
    pub barycentric: glam::Vec2,
    /// That triangle's material.
    pub material: Handle<Material>,
    /// The point, in the world.
    pub position: DVec3,
    /// The unit normal of the triangle's front.
    pub normal: Vec3,
    /// The unit normal with which it is shaded, normal map included, on the front.
    pub shading_normal: Vec3,
    /// The base colour, with textures and vertex and instance colours; if unlit, the colour shown.
    pub albedo: Vec3,
    /// The specular roughness, with its texture.
    pub roughness: f32,
    /// The mesh's first texture coordinates, or 0 without any.
    pub uv: glam::Vec2,
    /// The distance along the camera's direction of view, in scene units. In a panorama, along the ray.
    pub depth: f64,
    /// The distance along the ray.
    pub distance: f64,
    /// The point in its mesh's space.
    pub(super) local: Vec3,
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
    let mut found = None;
    many(shared, settings, pixel..pixel + 1, |picks| found = picks[0])?;
    Ok(found)
}

/// Hands `take` the picks at `pixels`, in runs, all of one commit.
pub fn many(
    shared: &Shared,
    settings: &RenderSettings,
    pixels: std::ops::Range<u32>,
    mut take: impl FnMut(&[Option<Pick>]),
) -> Result<(), Error> {
    const RUN: u32 = 1 << 18;
    shared.wait_for(|scene| {
        shared.backend.compiling(scene, scene.features(), &[Tool::Paths], None)
    })?;
    let scene = shared.committed();
    let mut view = view::resolve(&scene, settings, (settings.width, settings.height))?;
    view.is_probe = Mask::all();
    let mut picks = Vec::new();
    for start in pixels.clone().step_by(RUN as usize) {
        let pixels = start..pixels.end.min(start + RUN);
        let pass = Pass {
            scene: &scene,
            features: scene.features(),
            view,
            pixels: pixels.clone(),
            held: 0,
            samples_log2: 0,
        };
        match shared.backend.probe(&pass)?[..] {
            // Waking a thread costs more than one pick.
            [hit] => picks = vec![describe(&pass, start, hit)],
            ref hits => crate::threads::run(shared.device.pool(), || {
                let all = pixels.into_par_iter().zip(hits);
                all.map(|(pixel, &hit)| describe(&pass, pixel, hit)).collect_into_vec(&mut picks);
            }),
        }
        take(&picks);
    }
    Ok(())
}

fn describe(&Pass { scene, view, features, .. }: &Pass<'_>, pixel: u32, hit: Quad) -> Option<Pick> {
    let (memory, all, space) = (Memory::<Scalar>(scene.heap().quads()), Mask::all(), scene.space());
    let hit: Hit<Scalar> = Memory(&[hit][..]).load(all, Uint::of(0));
    let (node, instance, materials) = scene.identify(hit.instance.get())?;
    let triangle = Triangle::load(memory, all, hit.instance, hit.triangle);
    let face: Face<Scalar> = memory.load(all, triangle.instance.look.mesh + hit.triangle);
    let (at, material) = (hit.barycentric, memory.load(all, triangle.material));
    let surface @ Surface { position, normal, .. } = Surface::new(memory, all, &triangle, at);
    let store = Store { memory, features };
    let point = Point {
        store,
        triangle: &triangle,
        surface: &surface,
        material: &material,
        at,
        width: Float::of(0.0),
    };
    let (textured, is_unlit) =
        (point.base(all), material.flags.has(raywright_kernel::material::flags::UNLIT));
    let uv = interpolate(each(triangle.frames(memory, all), |frame| frame.uv), at);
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
        barycentric: glam::Vec2::new(at.x.get(), at.y.get()),
        shading_normal: textured.normal.get(),
        albedo: is_unlit.select(textured.emission, textured.parameters.base_color).get(),
        roughness: textured.parameters.roughness.get(),
        uv: glam::Vec2::new(uv.x.get(), uv.y.get()),
        depth: match view.camera.panorama.get() {
            true => travelled.length(),
            false => travelled.dot(view.camera.forward.get().as_dvec3()),
        },
        distance: travelled.length(),
        local: interpolate(each(triangle.vertices(memory, all), |vertex| vertex.position), at)
            .get(),
    })
}
