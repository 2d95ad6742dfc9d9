//! Samples that need more rays than one path has: a bevel's probes, several wavelengths, and both ways at
//! a blended surface. They take turns in the sample's one place in the queue, while the rest waits.

use raywright_lanes::{Float, Lanes, Mask, Uint, Value, kernel};

use super::bevel::{self, Probing};
use super::state::{FORK_SHIFT, FORKED, FREE_STEPS, HAS_BEHIND, PROBING, SPECTRAL};
use super::{MAX_FREE_STEPS, Path, Shaded, shade_any};
use crate::context::{Store, Uniforms};
use crate::geometry::{Hit, Ray, SEEING, SPLITTING};
use crate::material::{Material, flags};
use crate::math::{Rgb, Vec3};
use crate::medium::Nest;

/// From this many steps on nothing forks, so that what waits has steps left.
const LAST_FORK: u32 = MAX_FREE_STEPS / 4;

/// What waits in one sample. A path's state tells which parts are in use, so it needs no clearing.
#[derive(Clone, Copy, Value)]
pub struct Stash<L: Lanes> {
    probing: Probing<L>,
    /// The origin, direction and throughput of the rest of a ray that split.
    behind: (Vec3<L>, Vec3<L>, Rgb<L>),
    /// The path that met a dispersive surface. Its state counts bounces in place of free steps.
    again: (Path<L>, Nest<L>),
}

/// As [`shade_any`], for features that [have detours](crate::context::Features::has_detours).
#[kernel(call)]
pub fn shade_with_detours<L: Lanes>(
    store: Store<'_, L>,
    uniforms: &Uniforms<L>,
    active: Mask<L>,
    depth: Uint<L>,
    (mut path, nest): (Path<L>, Nest<L>),
    (mut hit, mut stash): (Hit<L>, Stash<L>),
) -> (Shaded<L>, Stash<L>) {
    let (features, wavelengths, mut tilt) = (store.features, uniforms.view.wavelengths, None);
    if features.bevels {
        (path, hit, stash.probing) =
            bevel::step(store, uniforms, active, depth, (&path, hit, stash.probing));
        tilt = Some(stash.probing.tilt());
    }
    let arrives = !path.state.has(PROBING);
    if features.forks {
        let may_fork = arrives
            & hit.instance.ne(0)
            & wavelengths.gt(1)
            & depth.lt(LAST_FORK)
            & !path.state.has(SPECTRAL | FORKED);
        (path, stash.again) = active.when(may_fork, (path, stash.again), |active| {
            let triangle = uniforms.triangle(store, active, hit, path.ray.slot);
            let own = store.memory.load::<Material<L>>(active, triangle.material).flags;
            let forks = own.has(flags::DISPERSIVE)
                & !(own.has(flags::BLEND) & path.ray.reach.eq(SPLITTING));
            let first = Path {
                throughput: path.throughput / wavelengths.to_float(),
                state: path.state | FORKED,
                ..path
            };
            forks.select(
                (first, (Path { state: recount(first.state, depth), ..first }, nest)),
                (path, stash.again),
            )
        });
    }
    let mut shaded = active.when(arrives, Shaded { next: path, nest, ..Value::zero() }, |active| {
        shade_any(store, uniforms, active, depth, (&path, nest), (hit, tilt))
    });
    if features.forks {
        let splits = shaded.behind.1.max_element().gt(0.0);
        stash.behind =
            splits.select((shaded.behind.0, path.ray.direction, shaded.behind.1), stash.behind);
        shaded.next.state = shaded.next.state | splits.keep(Uint::of(HAS_BEHIND));

        let (origin, direction, throughput) = stash.behind;
        let reach = depth.lt(LAST_FORK).select(Float::of(SPLITTING), Float::of(SEEING));
        let ray = Ray { origin, reach, direction, slot: path.ray.slot };
        let behind = Path { state: depth + 1, ..Path::along(ray, throughput) };
        let number = (path.state >> FORK_SHIFT) + 1;
        let again = Path {
            state: recount(stash.again.0.state, depth + 1) | (number << FORK_SHIFT),
            ..stash.again.0
        };
        let repeats = path.state.has(FORKED) & number.lt(wavelengths);
        let waiting = repeats.select((again, stash.again.1), (behind, uniforms.view.nest));
        let resumes = !shaded.goes_on()
            & (repeats | splits | path.state.has(HAS_BEHIND))
            & (depth + 1).lt(MAX_FREE_STEPS);
        (shaded.next, shaded.nest) = resumes.select(waiting, (shaded.next, shaded.nest));
    }
    (shaded, stash)
}

/// Turns the free steps of `state`, at `depth`, into bounces, or back.
#[kernel]
fn recount<L: Lanes>(state: Uint<L>, depth: Uint<L>) -> Uint<L> {
    (state & !FREE_STEPS) | (depth - (state & FREE_STEPS))
}
