//! Each mesh in each list of materials that visible objects use, packed once for all of them.

use std::collections::BTreeMap;

use raywright_kernel::geometry::instance;
use raywright_kernel::geometry::intersect::CUTOUT;
use raywright_lanes::{Scalar, Uint, Value};
use raywright_scene::{Handle, Material, Mesh, Object};

use crate::commit::materials::Materials;
use crate::commit::meshes::Meshes;
use crate::commit::records::{Slots, Users};
use crate::heap::{Block, Heap};

const QUADS: u32 = instance::Look::<Scalar>::QUADS;

#[derive(Default)]
pub struct Looks {
    all: Slots<Look>,
    ids: BTreeMap<(Handle<Mesh>, Vec<Handle<Material>>), usize>,
    vacant: Vec<usize>,
    by_mesh: Users,
    by_material: Users,
    nodes: Users,
    stale: Vec<usize>,
}

pub struct Look {
    pub mesh: Handle<Mesh>,
    pub materials: Vec<Handle<Material>>,
    /// The record, and then the table of materials.
    pub block: Block,
}

impl Looks {
    pub fn get(&self, id: usize) -> &Look {
        &self.all[id]
    }

    pub fn nodes_with_mesh(&self, mesh: usize) -> impl Iterator<Item = usize> {
        self.by_mesh.of(mesh).flat_map(|id| self.nodes.of(id))
    }

    pub fn nodes_with_material(&self, material: usize) -> impl Iterator<Item = usize> {
        self.by_material.of(material).flat_map(|id| self.nodes.of(id))
    }

    /// The look of `object`, which `node` uses from now on.
    pub fn acquire(&mut self, heap: &mut Heap, object: &Object, node: usize) -> usize {
        let unused = self.vacant.last().copied().unwrap_or(self.ids.len());
        let id = *self.ids.entry((object.mesh, object.materials.clone())).or_insert(unused);
        if id == unused {
            self.vacant.pop();
            self.by_mesh.add(object.mesh.index(), id);
            object.materials.iter().for_each(|material| self.by_material.add(material.index(), id));
            let block = heap.allocate(QUADS as usize + object.materials.len().div_ceil(4));
            *self.all.slot(id) =
                Some(Look { mesh: object.mesh, materials: object.materials.clone(), block });
            self.stale.push(id);
        }
        self.nodes.add(id, node);
        id
    }

    pub fn release(&mut self, heap: &mut Heap, id: usize, node: usize) {
        self.nodes.remove(id, node);
        if self.nodes.of(id).next().is_none()
            && let Some(Look { mesh, materials, block }) = self.all.slot(id).take()
        {
            self.by_mesh.remove(mesh.index(), id);
            materials.iter().for_each(|material| self.by_material.remove(material.index(), id));
            self.ids.remove(&(mesh, materials));
            self.vacant.push(id);
            heap.free(block);
        }
    }

    pub fn mesh_changed(&mut self, mesh: usize) {
        self.stale.extend(self.by_mesh.of(mesh));
    }

    pub fn material_changed(&mut self, material: usize) {
        self.stale.extend(self.by_material.of(material));
    }

    /// Packs those that are new or changed.
    pub fn write(&mut self, heap: &mut Heap, meshes: &Meshes, materials: &Materials) {
        for look in self.stale.drain(..).filter_map(|id| self.all.get(id)) {
            let (mesh, table) = (meshes.get(look.mesh), look.block.address() + QUADS);
            let is_cutout = look.materials.iter().any(|&material| materials.is_cutout(material));
            let record = instance::Look::<Scalar> {
                root: Uint::of(mesh.traced.as_ref().map_or(0, |traced| traced.tree.root())),
                cutout: Uint::of(if is_cutout { CUTOUT } else { 0 }),
                mesh: Uint::of(mesh.block.address()),
                flags: Uint::of(mesh.flags),
                material: Uint::of(materials.address(look.materials[0])),
                materials: Uint::of(table),
            };
            heap.write_value(look.block.address(), record);
            let words = heap.edit(table, look.materials.len().div_ceil(4)).as_flattened_mut();
            words
                .iter_mut()
                .zip(&look.materials)
                .for_each(|(word, &material)| *word = materials.address(material));
        }
    }
}
