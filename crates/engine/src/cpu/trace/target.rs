//! What rays are traced against.

use raywright_kernel::context::{Features, Store, Uniforms};
use raywright_kernel::geometry::Ray;
use raywright_kernel::material::coverage;
use raywright_lanes::{Float, Host, Memory, Quad, Scalar, Uint, broadcast, kernel};

use crate::accel::Roots;
use crate::accel::wide::kind;

pub struct Target<'a> {
    pub heap: &'a [Quad],
    pub roots: Roots,
    pub features: Features,
    pub uniforms: &'a Uniforms<Scalar>,
}

#[kernel]
impl Target<'_> {
    /// The words of the row at `offset` in the node or leaf at `link`.
    #[expect(unsafe_code, reason = "bounds checks in the innermost loops")]
    pub(super) fn words<L: Host>(&self, link: u32, offset: usize) -> &[u32] {
        let (words, start) = (self.heap.as_flattened(), 4 * (link & !kind::MASK) as usize + offset);
        debug_assert!(start + L::WIDTH <= words.len());
        // SAFETY: links come from trees in this heap that were laid out for this width, and offsets
        // name rows of that layout.
        unsafe { words.get_unchecked(start..start + L::WIDTH) }
    }

    pub(super) fn row<L: Host>(&self, link: u32, offset: usize) -> Uint<L> {
        L::read(self.words::<L>(link, offset))
    }

    pub(super) fn store<L: Host>(&self) -> Store<'_, L> {
        Store { memory: Memory(self.heap), features: self.features }
    }

    pub(super) fn temper<L: Host>(&self, ray: &Ray<L>) -> Uint<L> {
        coverage::ray_temper(self.features, &broadcast(self.uniforms.view), ray)
    }

    /// The ray's moment, in a scene whose objects move.
    pub(super) fn time<L: Host>(&self, ray: &Ray<L>) -> Option<Float<L>> {
        if !self.features.motion {
            return None;
        }
        L::call(|| broadcast::<L, Uniforms<L>, _>(*self.uniforms).time(self.features, ray.slot))
    }
}
