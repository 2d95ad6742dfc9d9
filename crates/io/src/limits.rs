//! Caps on what a small file can make the importer allocate.

use crate::error::{Fault, refuse};

/// The most that there may be of something.
pub(crate) struct Limit {
    most: u64,
    unit: &'static str,
}

/// In one picture: 16,384 squared.
pub(crate) const TEXELS: Limit = Limit { most: 1 << 28, unit: "texels" };
/// In one model, decoded: a thousand pictures of 2,048 squared.
pub(crate) const TEXTURE_BYTES: Limit = Limit { most: 1 << 34, unit: "bytes of textures" };
/// In one model: shifts of morph targets, influences of joints, and numbers in keys.
pub(crate) const ANIMATION_VALUES: Limit = Limit { most: 1 << 28, unit: "animated values" };
/// In one model, counting a shared mesh once.
pub(crate) const TRIANGLES: Limit = Limit { most: 1 << 28, unit: "triangles" };
/// In one model: one for each primitive of each node.
pub(crate) const OBJECTS: Limit = Limit { most: 1 << 24, unit: "objects" };
/// In one model.
pub(crate) const NODES: Limit = Limit { most: 1 << 22, unit: "nodes" };
/// On the way from a root to a leaf.
pub(crate) const NODE_DEPTH: Limit = Limit { most: 1 << 17, unit: "levels of nodes" };
/// In one model.
pub(crate) const MATERIALS: Limit = Limit { most: 1 << 20, unit: "materials" };
/// In one model: each object counts once for each instance of its batch.
pub(crate) const INSTANCES: Limit = Limit { most: 1 << 26, unit: "instances" };
/// In all compressed buffer views of one model.
pub(crate) const ALL_DECOMPRESSED_BYTES: Limit =
    Limit { most: 1 << 33, unit: "decompressed bytes in all" };
/// In one model: each object counts its own.
pub(crate) const MORPH_TARGETS: Limit = Limit { most: 1 << 24, unit: "morph targets" };
/// In one model: each mesh counts those of its accessors, which it must read through.
pub(crate) const SPARSE_ELEMENTS: Limit = Limit { most: 1 << 28, unit: "sparse elements" };
/// In an accessor whose size no stored bytes vouch for, and in all such corners, instances or keys.
pub(crate) const UNBACKED_ELEMENTS: Limit =
    Limit { most: 1 << 24, unit: "elements without a buffer view" };
/// In one compressed buffer view.
pub(crate) const DECOMPRESSED_BYTES: Limit = Limit { most: 1 << 30, unit: "decompressed bytes" };
/// In one polygon, whose triangulation can take time in proportion to their square.
pub(crate) const CORNERS: Limit = Limit { most: 1 << 16, unit: "corners of a face" };

impl Limit {
    pub(crate) fn most(&self) -> u64 {
        self.most
    }

    pub(crate) fn check(&self, amounts: impl IntoIterator<Item = usize>) -> Result<(), Fault> {
        let total = amounts.into_iter().fold(0u64, |sum, next| sum.saturating_add(next as u64));
        if total > self.most {
            refuse!("{total} {} are more than the limit of {}", self.unit, self.most);
        }
        Ok(())
    }
}
