//! Finds the solids that a camera stands in.

use glam::Vec3;
use raywright_kernel::camera::Camera;
use raywright_kernel::context::{Store, View};
use raywright_kernel::geometry::Hit;
use raywright_kernel::geometry::mesh::Triangle;
use raywright_kernel::geometry::surface::Surface;
use raywright_kernel::material::Material;
use raywright_kernel::math;
use raywright_kernel::medium::Nest;
use raywright_lanes::{Mask, Memory, Scalar, Uint, Value, words};

use crate::Error;
use crate::backend::{Backend, Pass};
use crate::commit::Committed;

/// Upwards, where there is least in the way, and along no edge that a modeller would make.
const WAY_OUT: Vec3 = Vec3::new(0.0317, 0.9993, 0.0191);

/// The most surfaces of solids that are followed.
const MOST_CROSSINGS: usize = 32;

/// Two opposite rays must agree, so that the back of an open mesh is not taken for an inside.
pub fn nest(
    backend: &dyn Backend,
    scene: &Committed,
    view: &View<Scalar>,
) -> Result<Nest<Scalar>, Error> {
    let is_same = |a: Nest<Scalar>, b: Nest<Scalar>| words::<_, 4>(a) == words::<_, 4>(b);
    if !scene.features().transmission || view.camera.orthographic.get() {
        return Ok(Nest::zero());
    }
    let above = along(backend, scene, view, WAY_OUT)?;
    let is_sure =
        above.material().get() != 0 && is_same(above, along(backend, scene, view, -WAY_OUT)?);
    Ok(Mask::of(is_sure).keep(above))
}

/// What a ray is in that comes to the camera from far away in `direction`.
fn along(
    backend: &dyn Backend,
    scene: &Committed,
    view: &View<Scalar>,
    direction: Vec3,
) -> Result<Nest<Scalar>, Error> {
    let (features, all, one) = (scene.features(), Mask::all(), Uint::of(1));
    let (memory, forward) =
        (Memory::<Scalar>(scene.heap().quads()), math::Vec3::of(direction.normalize()));
    let (mut crossings, mut position) = (Vec::new(), view.camera.position);
    while crossings.len() < MOST_CROSSINGS {
        let camera = Camera { position, forward, width: one, height: one, ..Camera::zero() };
        let view =
            View { camera, is_moving: Mask::of(false), is_probe: all, seeks_solids: all, ..*view };
        let found = backend.probe(&Pass {
            scene,
            features,
            view,
            pixels: 0..1,
            held: 0,
            samples_log2: 0,
        })?;
        let hit: Hit<Scalar> = Memory(&found[..]).load(all, Uint::of(0));
        if hit.instance.get() == 0 {
            break;
        }
        let triangle = Triangle::load(memory, all, hit.instance, hit.triangle);
        let surface = Surface::new(memory, all, &triangle, hit.barycentric);
        let slope = surface.normal.dot(forward);
        position = surface.normal.mul_add(surface.clearance.times_sign_of(slope), surface.position);
        crossings.push((triangle.material, slope.gt(0.0)));
    }
    Ok(crossings.into_iter().rfold(Nest::zero(), |nest, (address, enters)| {
        let flags = memory.load::<Material<Scalar>>(all, address).flags;
        nest.meet(Store { memory, features }, all, address, flags, enters).beyond
    }))
}
