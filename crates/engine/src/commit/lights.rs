//! Packing the environment, and gathering emitting triangles into the light tree.

use raywright_kernel::geometry::mesh::{Instance, Triangle};
use raywright_kernel::geometry::surface::Plane;
use raywright_kernel::light::emitter::Emitter;
use raywright_kernel::light::{Lights, environment, tree};
use raywright_kernel::material;
use raywright_lanes::{Float, Mask, Memory, Scalar, Uint};
use raywright_scene::{Environment, Material, Scene};

use super::objects::Placement;
use crate::heap::{Block, Heap};

#[derive(Default)]
pub struct Lighting {
    environment: Block,
    environment_size: (u32, u32),
    samples_environment: bool,
    tree: Block,
    trails: Vec<Block>,
}

impl Lighting {
    pub fn lights(&self) -> Lights<Scalar> {
        let (width, height) = self.environment_size;
        let environment_chance = match (self.samples_environment, self.tree.address() != 0) {
            (false, _) => 0.0,
            (true, false) => 1.0,
            // How much of either reaches a point depends on what is in the way, which is not known.
            (true, true) => 0.5,
        };
        Lights {
            environment: environment::Environment {
                address: Uint::of(self.environment.address()),
                width: Uint::of(width),
                height: Uint::of(height),
            },
            tree: Uint::of(self.tree.address()),
            environment_chance: Float::of(environment_chance),
        }
    }

    pub fn update_environment(&mut self, heap: &mut Heap, source: Option<&Environment>) {
        let packed =
            source.map(|source| environment::build(source.width() as usize, source.texels()));
        heap.replace(&mut self.environment, packed.as_ref().map_or(&[], |packed| &packed.quads));
        self.environment_size = source.map_or((0, 0), |source| (source.width(), source.height()));
        self.samples_environment = packed.is_some_and(|packed| packed.worth_sampling);
    }

    pub fn update_emitters<'a>(
        &mut self,
        heap: &mut Heap,
        scene: &Scene,
        objects: impl Iterator<Item = &'a Placement>,
    ) {
        self.trails.drain(..).for_each(|block| heap.free(block));
        let (mut emitters, mut lamps) = (Vec::new(), Vec::new());
        for Placement { object, address, .. } in objects {
            if object
                .materials
                .iter()
                .any(|&material| scene.get(material).is_ok_and(Material::emits))
            {
                let triangles = scene.get(object.mesh).map_or(0, |mesh| mesh.triangles().len());
                let start = emitters.len();
                emitters.extend(
                    (0..triangles).filter_map(|index| emitter(heap, *address, index as u32)),
                );
                lamps.push((*address, triangles, start..emitters.len()));
            }
        }
        let built = (!emitters.is_empty()).then(|| tree::build(&emitters));
        heap.replace(&mut self.tree, built.as_ref().map_or(&[], |built| &built.quads));
        // An instance that no longer emits keeps a stale address, which nothing reads.
        for (address, triangles, own) in lamps {
            let mut trails = vec![0; triangles];
            for (index, built) in own.flat_map(|index| Some((index, built.as_ref()?))) {
                trails[emitters[index].triangle.get() as usize] = built.trails[index];
            }
            let block = heap.insert_words(&trails);
            let instance: Instance<Scalar> =
                Memory(heap.quads()).load(Mask::all(), Uint::of(address));
            heap.write_value(address, Instance { trails: Uint::of(block.address()), ..instance });
            self.trails.push(block);
        }
    }
}

/// One triangle as a light, if it gives any. The kernel measures it, so that hits agree.
fn emitter(heap: &Heap, instance: u32, index: u32) -> Option<Emitter<Scalar>> {
    let (memory, all) = (Memory::<Scalar>(heap.quads()), Mask::all());
    let triangle = Triangle::load(memory, all, Uint::of(instance), Uint::of(index));
    let material: material::Material<Scalar> = memory.load(all, triangle.material);
    let corners = triangle.vertices(memory, all).map(|vertex| vertex.position);
    let Plane { normal, edges, area, clearance } = Plane::new(&triangle.instance, corners);
    let is_whole =
        corners.iter().all(|corner| corner.get().is_finite()) && normal.get().is_normalized();
    (is_whole && area.get() > 1e-24 && material.emission.max_element().get() > 0.0).then_some(
        Emitter {
            corner: triangle.instance.carry_point(corners[0]),
            edges,
            normal,
            radiance: material.emission,
            area,
            clearance,
            flags: material.flags,
            instance: Uint::of(instance),
            triangle: Uint::of(index),
        },
    )
}
