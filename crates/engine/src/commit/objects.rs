//! Placing objects: their instance records, and the trees that lead rays to them.
//!
//! A ray pays for each instance that it enters, and the meshes of a room or a machine overlap badly.
//! So objects are *flattened* into one tree of triangles in render space wherever that copies little,
//! and only the rest are instanced under a top-level tree.

use std::collections::BTreeMap;

use glam::{DAffine3, DVec3};
use raywright_kernel::geometry::intersect::{CUTOUT, Portal};
use raywright_kernel::geometry::mesh::Instance;
use raywright_kernel::math::{Mat3, Vec3};
use raywright_lanes::{Float, Scalar, Uint, Value};
use raywright_scene::{Handle, Mesh, Object, Placed, Scene};

use super::materials::Materials;
use super::meshes::Meshes;
use super::{Bounds, Space};
use crate::accel::{Format, Gateway, Leaves, Plan, Roots, Tree, Triangle};
use crate::heap::{Block, Heap};

/// The most triangles that flattening may add by copying shared meshes.
const COPY_BUDGET: usize = 1 << 17;

/// Objects beyond this many units from the origin are left out: their areas would overflow.
const HORIZON: f64 = 1e15;

#[derive(Default)]
pub struct Objects {
    instances: Vec<Placement>,
    space: Space,
    blocks: Vec<Block>,
    flat: Option<Tree>,
    top: Option<Tree>,
    depth: u32,
}

/// A visible object.
pub struct Placement {
    pub object: Object,
    /// The address of its `Instance`, or 0 if it is beyond the horizon.
    pub address: u32,
    world_from_object: DAffine3,
    bounds: Bounds,
}

/// What placing objects reads.
#[derive(Clone, Copy)]
pub struct Parts<'a> {
    pub scene: &'a Scene,
    pub format: Format,
    pub materials: &'a Materials,
}

impl Parts<'_> {
    fn mesh(&self, mesh: Handle<Mesh>) -> &Mesh {
        self.scene.get(mesh).expect("handles are checked")
    }
}

impl Objects {
    pub fn instances(&self) -> impl Iterator<Item = &Placement> {
        self.instances.iter().filter(|placement| placement.address != 0)
    }

    pub fn space(&self) -> Space {
        self.space
    }

    pub fn bounds(&self) -> Option<Bounds> {
        self.instances().map(|placement| placement.bounds).reduce(Bounds::join)
    }

    pub fn roots(&self) -> Roots {
        let root = |tree: &Option<Tree>| tree.as_ref().map_or(0, Tree::root);
        Roots { flat: root(&self.flat), top: root(&self.top), depth: self.depth }
    }

    /// Places the objects anew if they differ from last time or are `stale`, and says whether it did.
    pub fn update(
        &mut self,
        heap: &mut Heap,
        parts: Parts<'_>,
        meshes: &mut Meshes,
        nodes: &[Placed<'_>],
        eye: Option<DVec3>,
        stale: bool,
    ) -> bool {
        let place = |&Placed { node, world_from_node, .. }: &Placed<'_>| {
            let object = node.object.clone()?;
            let bounds = meshes.get(object.mesh).bounds?.transformed(world_from_node)?;
            Some(Placement { object, address: 0, world_from_object: world_from_node, bounds })
        };
        let instances: Vec<Placement> = nodes.iter().filter_map(place).collect();
        let space = Space::fitting(
            &instances.iter().map(|placement| placement.bounds).collect::<Vec<_>>(),
            eye,
        );
        let same = |(a, b): (&Placement, &Placement)| {
            a.object == b.object && a.world_from_object == b.world_from_object
        };
        let unmoved = instances.len() == self.instances.len()
            && instances.iter().zip(&self.instances).all(same);
        if unmoved && !stale && self.space.serves_as(space) {
            return false;
        }
        let old = std::mem::replace(self, Self { instances, space, ..Self::default() });
        old.blocks.into_iter().for_each(|block| heap.free(block));
        old.flat.into_iter().chain(old.top).for_each(|tree| tree.free(heap));
        self.write_instances(heap, parts, meshes);
        self.build_trees(heap, parts, meshes);
        true
    }

    fn write_instances(&mut self, heap: &mut Heap, parts: Parts<'_>, meshes: &Meshes) {
        let quads = Instance::<Scalar>::QUADS;
        let records = heap.allocate(quads as usize * self.instances.len());
        for (index, placement) in (0..).zip(&mut self.instances) {
            if !placement.bounds.corners().all(|corner| self.space.point(corner).length() < HORIZON)
            {
                continue;
            }
            let Object { mesh, materials } = &placement.object;
            let mut table = Block::default();
            if parts.mesh(*mesh).material_count() > 1 {
                table = heap.insert_words(
                    &materials.iter().map(|&m| parts.materials.address(m)).collect::<Vec<_>>(),
                );
            }
            let transform = self.space.transform(placement.world_from_object);
            let normalizer = 1.0
                / transform.matrix3.to_cols_array().iter().fold(1e-30, |most, v| v.abs().max(most));
            let instance = Instance::<Scalar> {
                mesh: Uint::of(meshes.get(*mesh).block.address()),
                flags: Uint::of(meshes.get(*mesh).flags),
                material: Uint::of(parts.materials.address(materials[0])),
                materials: Uint::of(table.address()),
                linear: Mat3::of(transform.matrix3.as_mat3()),
                translation: Vec3::of(transform.translation.as_vec3()),
                trails: Uint::of(0),
                normalizer: Float::of(normalizer as f32),
                determinant: Float::of((transform.matrix3 * normalizer).determinant() as f32),
            };
            placement.address = records.address() + index * quads;
            heap.write_value(placement.address, instance);
            self.blocks.extend((table.address() != 0).then_some(table));
        }
        self.blocks.push(records);
    }

    /// The meshes whose copies would overrun the budget. The cheapest are flattened first.
    fn instanced_meshes<'a>(&self, parts: &'a Parts<'_>) -> BTreeMap<Handle<Mesh>, &'a Mesh> {
        let mut uses = BTreeMap::<_, usize>::new();
        self.instances().for_each(|placement| *uses.entry(placement.object.mesh).or_default() += 1);
        let copies = |(mesh, uses): (Handle<Mesh>, usize)| {
            ((uses - 1) * parts.mesh(mesh).triangles().len(), mesh)
        };
        let mut costs: Vec<_> = uses.into_iter().map(copies).collect();
        costs.sort_unstable();
        let mut spent = 0;
        costs.retain(|&(cost, _)| {
            spent += cost;
            spent > COPY_BUDGET
        });
        costs.into_iter().map(|(_, mesh)| (mesh, parts.mesh(mesh))).collect()
    }

    fn build_trees(&mut self, heap: &mut Heap, parts: Parts<'_>, meshes: &mut Meshes) {
        let instanced = self.instanced_meshes(&parts);
        meshes.build_trees(
            heap,
            parts.format,
            &instanced.iter().map(|(&h, &mesh)| (h, mesh)).collect::<Vec<_>>(),
        );
        let (mut triangles, mut gateways, mut mesh_depth) = (Vec::new(), Vec::new(), 0);
        for Placement { object, address, world_from_object, .. } in self.instances() {
            let (mesh, transform) =
                (parts.mesh(object.mesh), self.space.transform(*world_from_object));
            let tagged = |cutout: bool| if cutout { address | CUTOUT } else { *address };
            let inverse = transform.matrix3.inverse().as_mat3();
            let tree = meshes.get(object.mesh).tree.as_ref();
            // An object squashed flat has no inverse, but its triangles can still be seen.
            match tree.filter(|_| instanced.contains_key(&object.mesh) && inverse.is_finite()) {
                Some(tree) => {
                    let portal = Portal {
                        inverse: Mat3::of(inverse),
                        translation: Vec3::of(transform.translation.as_vec3()),
                        root: Uint::of(tree.root()),
                        instance: Uint::of(tagged(
                            object.materials.iter().any(|&m| parts.materials.is_cutout(m)),
                        )),
                    };
                    gateways.push(Gateway { portal, bounds: tree.bounds_under(transform) });
                    mesh_depth = tree.depth().max(mesh_depth);
                }
                None => {
                    let triangle = |index: usize| Triangle {
                        corners: mesh
                            .corners(index)
                            .map(|c| transform.transform_point3(c.as_dvec3()).as_vec3()),
                        index: index as u32,
                        instance: tagged(
                            parts.materials.is_cutout(object.materials[mesh.face_material(index)]),
                        ),
                    };
                    triangles.extend(
                        (0..mesh.triangles().len()).map(triangle).filter(Triangle::can_be_hit),
                    );
                }
            }
        }
        let (flat, top) = rayon::join(
            || Plan::new(parts.format, Leaves::Triangles(triangles)),
            || Plan::new(parts.format, Leaves::Gateways(gateways)),
        );
        (self.flat, self.top) =
            (flat.map(|plan| plan.store(heap)), top.map(|plan| plan.store(heap)));
        let depth = |tree: &Option<Tree>| tree.as_ref().map_or(0, Tree::depth);
        self.depth = depth(&self.flat).max(depth(&self.top) + mesh_depth);
    }
}
