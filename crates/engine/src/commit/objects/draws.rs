//! Objects as a rasteriser sees them.

use raywright_kernel::material::Material;
use raywright_lanes::{Mask, Memory, Scalar, Uint};

use super::{Objects, stride};
use crate::commit::Bounds;
use crate::commit::materials::Materials;
use crate::commit::meshes::Meshes;
use crate::heap::Heap;

/// Instances of one mesh whose records lie evenly apart.
#[derive(Clone, Copy)]
pub struct Draw {
    pub address: u32,
    pub stride: u32,
    pub instances: u32,
    pub triangles: u32,
    /// In the mesh's space.
    pub bounds: Bounds,
    /// The flags that any of its materials has, and those that all have.
    pub flags: (u32, u32),
}

impl Draw {
    /// The triangles that a rasteriser takes at once.
    pub const CLUSTER: u32 = 32;
}

impl Objects {
    pub fn draws(
        &self,
        heap: &Heap,
        meshes: &Meshes,
        materials: &Materials,
    ) -> impl Iterator<Item = Draw> {
        self.placements.iter().flat_map(move |(_, placement)| {
            let look = self.looks.get(placement.look);
            let (mesh, memory) = (meshes.get(look.mesh), Memory::<Scalar>(heap.quads()));
            let own = |&material| {
                memory
                    .load::<Material<Scalar>>(Mask::all(), Uint::of(materials.address(material)))
                    .flags
                    .get()
            };
            let flags = look
                .materials
                .iter()
                .map(own)
                .fold((0, !0), |(any, all), own| (any | own, all & own));
            placement.records.runs(placement.count as u32).filter_map(
                move |(address, instances)| {
                    let (stride, triangles) = (stride(placement.moves), mesh.triangles as u32);
                    Some(Draw {
                        address,
                        stride,
                        instances,
                        triangles,
                        bounds: mesh.bounds?,
                        flags,
                    })
                },
            )
        })
    }
}
