//! An embeddable path tracer that runs one kernel on CPU SIMD lanes and on the GPU.
//!
//! Build a [`Scene`](scene::Scene), commit it to an [`Engine`] on a [`Device`], and refine a
//! [`Render`] of it.
//!
//! ```
//! use raywright::{Device, DeviceChoice, Engine, RenderSettings, scene::demo};
//!
//! let scene = demo::cornell();
//! let engine = Engine::new(Device::open(&DeviceChoice::Auto)?, &scene)?;
//! let mut render = engine.render(RenderSettings::new(64, 48))?;
//! render.converge(16)?;
//! let picture = render.read_pixels()?;
//! assert_eq!((picture.samples(), picture.pixels().len()), (16, 64 * 48));
//! # Ok::<(), raywright::Error>(())
//! ```

mod accel;
mod backend;
mod commit;
mod cpu;
mod denoiser;
mod device;
mod display;
mod engine;
mod error;
mod gpu;
mod heap;
mod lanewise;
mod mode;
mod picture;
mod program;
mod render;
mod report;
mod settings;
mod threads;
mod view;
mod workshop;

pub use accel::BuildQuality;
pub use denoiser::{Denoise, Denoiser, Guides, Needs};
pub use device::{Device, DeviceChoice, DeviceInfo, DeviceKind, DeviceOptions, ShaderReport};
pub use display::Display;
pub use engine::Engine;
pub use error::Error;
pub use mode::{Effects, Mode, Visibility};
pub use picture::{Picture, TextureKind};
pub use raywright_kernel::display::ToneMap;
pub use raywright_kernel::path::LightPart;
pub use raywright_kernel::sampling::filter::PixelFilter;
pub use raywright_scene as scene;
pub use render::{
    Aov, Channel, Checkpoint, Goal, Keyframe, Pick, Render, Showing, Status, Stop, Values,
};
pub use report::{MemoryReport, TreeWork, UpdateReport};
pub use settings::{Preview, RenderSettings, Resolution, SamplingPattern};
#[cfg(target_family = "wasm")]
pub use threads::Suspension;
pub use wgpu;
