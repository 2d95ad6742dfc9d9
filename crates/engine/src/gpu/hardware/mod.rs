//! The scene in the structures that ray queries traverse.
//!
//! A top-level structure can only be built whole, so there are two. The *settled* one holds all bodies as
//! they once were. One that is edited stays there as a *ghost*, which rays ignore, and joins the small
//! *restless* one. All are settled again once the two have wasted about as much work as that takes.
//!
//! A table leads from the number of a structure's instance to its body's address, or to 0 for a ghost. Its
//! first word is the number of restless bodies.

mod shapes;

use std::collections::{BTreeMap, HashSet};
use std::ops::Range;

use raywright_kernel::geometry::intersect::CUTOUT;
use raywright_kernel::material::coverage::temper::NOISE;
use wgpu::{
    AccelerationStructureFlags as Flags, AccelerationStructureInstanceFlags as InstanceFlags,
    BindingResource, BindingType,
};

use self::shapes::Shapes;
use super::connection::Buffer;
use super::{Connection, pipelines};
use crate::Error;
use crate::commit::{Body, Committed};

/// So few bodies are built about as quickly as one.
const FEW: usize = 64;

/// The settled structure, the restless one, and the table.
pub const BINDINGS: [BindingType; 3] = [
    BindingType::AccelerationStructure { vertex_return: false },
    BindingType::AccelerationStructure { vertex_return: false },
    pipelines::buffer(wgpu::BufferBindingType::Storage { read_only: true }, false),
];

/// Those from binding `first` on, and the traversal.
pub fn source(first: u32) -> String {
    format!(
        "const NOISE = {NOISE}u;
        @group(0) @binding({first}) var settled: acceleration_structure;
        @group(0) @binding({}) var restless: acceleration_structure;
        @group(0) @binding({}) var<storage, read> addresses: array<u32>;\n{}",
        first + 1,
        first + 2,
        include_str!("query.wgsl"),
    )
}

#[derive(Default)]
pub struct Hardware {
    shapes: Shapes,
    /// The addresses that the settled bodies had, ascending, and whether each is a ghost.
    settled: Vec<(u32, bool)>,
    restless: BTreeMap<u32, Body>,
    /// The ghosts, and the restless bodies that were built again though they lay still.
    wasted: u64,
    /// The scene's retired triangles when it last settled.
    retired: u64,
    bound: Option<([wgpu::Tlas; 2], Buffer)>,
}

impl Hardware {
    /// Takes in the bodies whose records are `touched`. None if the scene is beyond the device's limits or memory.
    pub fn follow(
        mut self,
        gpu: &Connection,
        pages: &[Buffer],
        scene: &Committed,
        touched: &[Range<u32>],
    ) -> Option<Self> {
        gpu.guard(|| self.update(gpu, pages, scene, touched)).ok().map(|()| self)
    }

    pub fn bindings(&self) -> [BindingResource<'_>; 3] {
        let ([settled, restless], table) = self.bound.as_ref().expect("it has followed a commit");
        [settled.as_binding(), restless.as_binding(), table.as_entire_binding()]
    }

    /// The most restless bodies.
    fn room(&self) -> usize {
        self.settled.len() / 2 + FEW
    }

    fn update(
        &mut self,
        gpu: &Connection,
        pages: &[Buffer],
        scene: &Committed,
        touched: &[Range<u32>],
    ) -> Result<(), Error> {
        let mut ghosts = Vec::new();
        for range in touched {
            let [start, end] = [range.start, range.end]
                .map(|address| self.settled.partition_point(|own| own.0 < address));
            let own = &mut self.settled[start..end];
            let new = own
                .iter_mut()
                .map(|(_, is_ghost)| u64::from(!std::mem::replace(is_ghost, true)))
                .sum::<u64>();
            ghosts.extend((new > 0).then_some(start..end));
            self.wasted += new;
            for address in
                Vec::from_iter(self.restless.range(range.clone()).map(|(&address, _)| address))
            {
                self.restless.remove(&address);
            }
        }
        self.wasted += if touched.is_empty() { 0 } else { self.restless.len() as u64 };
        let (mut bodies, room) =
            (touched.iter().flat_map(|range| scene.bodies(range.clone())), self.room());
        self.restless.extend(
            bodies.by_ref().take(room - self.restless.len()).map(|body| (body.address, body)),
        );
        // Removed meshes hold their memory until then.
        let waste = self.wasted + (scene.retired_triangles() - self.retired);
        let is_due = bodies.next().is_some() || waste > room as u64;
        let Some(([_, restless], table)) = self.bound.as_mut().filter(|_| !is_due) else {
            return self.settle(gpu, pages, scene);
        };
        if touched.is_empty() {
            return Ok(());
        }
        for ghosts in ghosts {
            gpu.queue.write_buffer(
                table,
                4 * (1 + room + ghosts.start) as u64,
                &vec![0; 4 * ghosts.len()],
            );
        }
        let bodies = Vec::from_iter(self.restless.values().copied());
        self.shapes.add(gpu, pages, bodies.iter().map(|body| body.shape))?;
        gpu.queue.write_buffer(table, 0, bytemuck::bytes_of(&(bodies.len() as u32)));
        *restless = build(gpu, &self.shapes, &bodies, (table, 1), Flags::PREFER_FAST_BUILD);
        Ok(())
    }

    fn settle(
        &mut self,
        gpu: &Connection,
        pages: &[Buffer],
        scene: &Committed,
    ) -> Result<(), Error> {
        let bodies = Vec::from_iter(scene.bodies(0..u32::MAX));
        let (mut shapes, used) = (
            std::mem::take(&mut self.shapes),
            HashSet::<_>::from_iter(bodies.iter().map(|body| body.shape.mesh)),
        );
        shapes.built.retain(|mesh, _| used.contains(mesh));
        *self = Self {
            shapes,
            settled: bodies.iter().map(|body| (body.address, false)).collect(),
            retired: scene.retired_triangles(),
            ..Self::default()
        };
        self.shapes.add(gpu, pages, bodies.iter().map(|body| body.shape))?;
        let table =
            gpu.storage("the instances", (1 + self.room() + bodies.len()).div_ceil(4) as u32)?;
        let settled =
            build(gpu, &self.shapes, &bodies, (&table, 1 + self.room()), Flags::PREFER_FAST_TRACE);
        self.bound = Some((
            [settled, build(gpu, &self.shapes, &[], (&table, 1), Flags::PREFER_FAST_BUILD)],
            table,
        ));
        Ok(())
    }
}

/// A top-level structure of `bodies`, which take the words of `table` from `first` on.
fn build(
    gpu: &Connection,
    shapes: &Shapes,
    bodies: &[Body],
    (table, first): (&Buffer, usize),
    flags: Flags,
) -> wgpu::Tlas {
    let mut structure = gpu.device.create_tlas(&wgpu::CreateTlasDescriptor {
        label: None,
        max_instances: bodies.len().max(1) as u32,
        flags,
        update_mode: wgpu::AccelerationStructureUpdateMode::Build,
    });
    let mut words = Vec::with_capacity(bodies.len());
    for (index, body) in bodies.iter().enumerate() {
        let columns = body.render_from_mesh.to_cols_array_2d();
        let rows = std::array::from_fn(|entry| columns[entry % 4][entry / 4] as f32);
        let (tag, flags) = if body.is_cutout {
            (CUTOUT, InstanceFlags::FORCE_NO_OPAQUE)
        } else {
            (0, InstanceFlags::empty())
        };
        structure[index] = Some(wgpu::TlasInstance::new(
            &shapes.built[&body.shape.mesh].1,
            rows,
            (first + index) as u32,
            0xff,
            0,
            flags,
        ));
        words.push(body.address | tag);
    }
    gpu.queue.write_buffer(table, 4 * first as u64, bytemuck::cast_slice(&words));
    let mut encoder = gpu.device.create_command_encoder(&Default::default());
    encoder.build_acceleration_structures([], [&structure]);
    gpu.queue.submit([encoder.finish()]);
    structure
}
