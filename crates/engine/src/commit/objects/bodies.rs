//! Objects as ray-tracing hardware sees them.

use std::ops::Range;

use glam::DAffine3;

use super::{Objects, flat, stride};
use crate::commit::materials::Materials;
use crate::commit::meshes::Meshes;
use crate::heap::Heap;

/// One instance that can be hit.
#[derive(Clone, Copy)]
pub struct Body {
    pub address: u32,
    pub render_from_mesh: DAffine3,
    pub shape: Shape,
    /// Whether any of its materials lets rays pass by its opacity.
    pub is_cutout: bool,
}

/// A mesh's triangles as they are now.
#[derive(Clone, Copy)]
pub struct Shape {
    /// The mesh's slot.
    pub mesh: usize,
    /// No other shape has had it.
    pub number: u64,
    /// The address of the mesh.
    pub address: u32,
    pub triangles: u32,
    /// Whether they are likely to move again.
    pub is_restless: bool,
}

impl Objects {
    /// Those whose records start in `addresses`, in that order.
    pub fn bodies<'a>(
        &'a self,
        (heap, meshes, materials): (&'a Heap, &'a Meshes, &'a Materials),
        addresses: Range<u32>,
    ) -> impl Iterator<Item = Body> {
        let first =
            self.owners.range(..=addresses.start).next_back().map_or(0, |(&start, _)| start);
        self.owners.range(first..addresses.end).flat_map(move |(&start, &(node, first))| {
            let placement = &self.placements[node as usize];
            let (look, stride) = (self.looks.get(placement.look), stride(placement.moves));
            let mesh = meshes.get(look.mesh);
            let shape = Shape {
                mesh: look.mesh.index(),
                number: mesh.shape,
                address: mesh.block.address(),
                triangles: mesh.triangles as u32,
                is_restless: mesh.is_restless,
            };
            let is_cutout = look.materials.iter().any(|&material| materials.is_cutout(material));
            let count = placement
                .records
                .run_from(first)
                .min((placement.count as u32).saturating_sub(first));
            let index = |address: u32| address.saturating_sub(start).div_ceil(stride).min(count);
            (index(addresses.start)..index(addresses.end)).filter_map(move |index| {
                let address = start + index * stride;
                let render_from_mesh = mesh.bounds.and(flat::transform(heap, address))?;
                Some(Body { address, render_from_mesh, shape, is_cutout })
            })
        })
    }

    /// Notes that some of a node's instances have come or gone, or that rays meet them differently.
    pub(super) fn touch(&mut self, node: usize, Range { start, end }: Range<usize>) {
        let placement = &self.placements[node];
        self.touched.extend(placement.records.spans(start as u32..end.min(placement.count) as u32));
    }
}
