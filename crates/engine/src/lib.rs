//! An embeddable path tracer that runs one kernel on CPU SIMD lanes and on the GPU.
//!
//! Build a [`Scene`](scene::Scene), commit it to an [`Engine`] on a [`Device`], and refine a
//! [`Render`] of it.
//!
//! ```
//! use raywright::{Device, DeviceChoice, Engine, RenderSettings, scene::demo};
//!
//! let scene = demo::cornell();
//! let engine = Engine::new(Device::open(&DeviceChoice::Auto, None)?, &scene)?;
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
mod device;
mod engine;
mod error;
mod gpu;
mod heap;
mod picture;
mod render;
mod schedule;
mod settings;
mod view;

pub use device::{Device, DeviceChoice, DeviceInfo, DeviceKind};
pub use engine::{Engine, UpdateReport};
pub use error::Error;
pub use picture::Picture;
pub use raywright_kernel::sampling::filter::PixelFilter;
pub use raywright_scene as scene;
pub use render::Render;
pub use settings::RenderSettings;
