//! A canvas on the GPU, and dispatches over it.

use raywright_kernel::frame::Plane;
use raywright_lanes::Quad;

use super::Connection;
use super::connection::Buffer;
use super::pipelines::{self, WORK_BINDINGS};
use super::steps::{BANK_SHIFT, BLOCK_QUADS, TILE};
use crate::Error;
use crate::program::Shape;

/// The dispatches in one submission.
const BLOCKS: u32 = 64;

/// A canvas's sheets, in as few buffers as will hold them.
pub struct Sheets {
    pub shape: Shape,
    pub banks: Vec<Buffer>,
    /// Each one's bank and quad.
    pub addresses: Vec<u32>,
    pub uniforms: Buffer,
}

/// The address of each sheet, and the quads of each bank.
pub fn lay_out(gpu: &Connection, shape: Shape) -> Result<(Vec<u32>, Vec<u32>), Error> {
    let (mut addresses, mut banks) = (Vec::new(), vec![0]);
    for quads in shape.sheets() {
        if banks[banks.len() - 1] + quads > gpu.buffer_quads {
            banks.push(0);
        }
        let bank = banks.len() - 1;
        if bank == WORK_BINDINGS as usize || quads > gpu.buffer_quads {
            let (needed, limit) = (
                shape.sheets().map(u64::from).sum::<u64>(),
                u64::from(WORK_BINDINGS * gpu.buffer_quads),
            );
            return Err(Error::TooManyPixels {
                needed: 16 * needed,
                limit: 16 * limit,
                device: gpu.info.to_string(),
            });
        }
        addresses.push((bank as u32) << BANK_SHIFT | banks[bank]);
        banks[bank] += quads;
    }
    Ok((addresses, banks))
}

impl Sheets {
    pub fn new(gpu: &Connection, shape: Shape) -> Result<Self, Error> {
        let (addresses, banks) = lay_out(gpu, shape)?;
        let banks = banks
            .into_iter()
            .map(|quads| gpu.storage("a picture's planes", quads))
            .collect::<Result<_, _>>()?;
        Ok(Self { shape, banks, addresses, uniforms: gpu.uniforms(BLOCKS * BLOCK_QUADS)? })
    }

    /// The buffer and the quad of a pixel in a plane of one sheet.
    pub fn place(&self, plane: Plane, pixel: u32) -> (&wgpu::Buffer, u32) {
        let address = self.addresses[plane.sheets().start];
        (&self.banks[(address >> BANK_SHIFT) as usize], address % (1 << BANK_SHIFT) + pixel)
    }

    pub fn block_binding(&self) -> wgpu::BindingResource<'_> {
        pipelines::window(&self.uniforms, BLOCK_QUADS)
    }
}

/// Commands, and the uniforms that go with them.
pub struct Recorder<'a> {
    pub gpu: &'a Connection,
    pub encoder: wgpu::CommandEncoder,
    blocks: Vec<Quad>,
}

impl<'a> Recorder<'a> {
    pub fn new(gpu: &'a Connection) -> Self {
        Self {
            gpu,
            encoder: gpu.device.create_command_encoder(&Default::default()),
            blocks: Vec::new(),
        }
    }

    /// Takes one dispatch's uniforms, and gives their dynamic offset.
    pub fn push(&mut self, sheets: &Sheets, block: Vec<Quad>) -> u32 {
        if self.blocks.len() as u32 == BLOCKS * BLOCK_QUADS {
            self.submit(Some(sheets));
        }
        let offset = 16 * self.blocks.len() as u32;
        self.blocks.extend(block);
        offset
    }

    pub fn dispatch(
        &mut self,
        pipeline: &wgpu::ComputePipeline,
        (group, offset): (&wgpu::BindGroup, u32),
        groups: (u32, u32),
    ) {
        let mut pass = self.encoder.begin_compute_pass(&Default::default());
        pass.set_pipeline(pipeline);
        pass.set_bind_group(0, group, &[offset]);
        pass.dispatch_workgroups(groups.0, groups.1, 1);
    }

    pub fn submit(&mut self, sheets: Option<&Sheets>) {
        let Self { gpu, encoder, blocks } = std::mem::replace(self, Self::new(self.gpu));
        if let Some(sheets) = sheets.filter(|_| !blocks.is_empty()) {
            gpu.upload(&sheets.uniforms, 0, &blocks);
        }
        gpu.queue.submit([encoder.finish()]);
    }
}

/// The workgroups that cover a picture.
pub fn tiles((width, height): (u32, u32)) -> (u32, u32) {
    (width.div_ceil(TILE.0), height.div_ceil(TILE.1))
}
