//! A scene's objects, sorted into the four lists that are drawn.

use raywright_kernel::material::flags;
use raywright_lanes::Quad;

use crate::Error;
use crate::commit::{Committed, Draw};
use crate::gpu::Connection;
use crate::gpu::connection::Buffer;

/// The triangles that one instance of a draw call holds.
pub const CLUSTER: u32 = Draw::CLUSTER;

/// The most clusters that one invocation of the culling shader lists.
pub const ITEM_CLUSTERS: u32 = 64;

const TWO_SIDED: usize = 0;
const ONE_SIDED: usize = 1;
/// Its fragments ask the material whether they are there.
const ASKING: usize = 2;
/// The same, a layer at a time.
pub const PEELED: usize = 3;

pub struct Lists {
    /// The scene's edits, and whether see-through objects are peeled.
    pub key: (u64, bool),
    pub runs: Buffer,
    pub run_count: u32,
    pub items: u32,
    /// Room for all clusters of each list.
    pub clusters: Buffer,
    pub starts: Quad,
    pub sizes: Quad,
    pub commands: Buffer,
}

fn list_of(&Draw { flags: (any, all), .. }: &Draw, peels: bool) -> usize {
    if peels && any & (flags::BLEND | flags::SOLID | flags::TRANSLUCENT | flags::CATCHER) != 0 {
        PEELED
    } else if any & (flags::MASK | flags::BLEND) != 0 || (any ^ all) & flags::HIDES_BACK != 0 {
        ASKING
    } else if all & flags::HIDES_BACK != 0 {
        ONE_SIDED
    } else {
        TWO_SIDED
    }
}

impl Lists {
    /// The buffers of `old` are used again where they are large enough.
    pub fn new(
        gpu: &Connection,
        scene: &Committed,
        peels: bool,
        old: Option<Self>,
    ) -> Result<Self, Error> {
        let (mut runs, mut items, mut sizes) = (Vec::new(), 0, [0; 4]);
        for draw in scene.draws() {
            let (list, clusters) = (list_of(&draw, peels), draw.triangles.div_ceil(CLUSTER));
            let corner = |own: glam::DVec3, last: u32| {
                own.as_vec3().extend(f32::from_bits(last)).to_array().map(f32::to_bits)
            };
            let each = clusters.div_ceil(ITEM_CLUSTERS);
            runs.extend([
                [items, draw.address, draw.stride, draw.triangles],
                corner(draw.bounds.low, list as u32),
                corner(draw.bounds.high, each),
            ]);
            items += each * draw.instances;
            sizes[list] += clusters * draw.instances;
        }
        let (old_runs, old_clusters, commands) = old.map_or_else(Default::default, |own| {
            (Some(own.runs), Some(own.clusters), Some(own.commands))
        });
        let room = |old: Option<Buffer>, quads: u32| {
            old.filter(|own| own.size() >= 16 * u64::from(quads))
                .map_or_else(|| gpu.storage("the rasteriser's lists", quads.max(1)), Ok)
        };
        let usage = wgpu::BufferUsages::STORAGE
            | wgpu::BufferUsages::INDIRECT
            | wgpu::BufferUsages::COPY_DST;
        let lists = Self {
            key: (scene.edits, peels),
            runs: room(old_runs, runs.len() as u32)?,
            run_count: runs.len() as u32 / 3,
            items,
            clusters: room(old_clusters, sizes.iter().sum::<u32>().div_ceil(2))?,
            starts: [0, 1, 2, 3].map(|list| sizes[..list].iter().sum()),
            sizes,
            commands: commands
                .map_or_else(|| gpu.buffer("the rasteriser's lists", 64, usage), Ok)?,
        };
        gpu.upload(&lists.runs, 0, &runs);
        Ok(lists)
    }
}
