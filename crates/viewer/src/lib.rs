//! A window in which to look at a scene, move through it and edit it live.

use std::path::{Path, PathBuf};

use raywright::scene::{Handle, Node};
use raywright::{Denoiser, DeviceChoice, DeviceOptions, Display, RenderSettings};

/// A scene that is ready to be shown.
pub struct Loaded {
    /// The scene, lit and staged, with its warnings and every file to watch.
    pub import: raywright_io::Import,
    /// The camera to start from.
    pub camera: Option<Handle<Node>>,
    /// Whether the exposure is to be metered from the picture.
    pub is_metered: bool,
}

/// What to show, and how at first.
pub struct Options {
    /// The first file.
    pub path: PathBuf,
    /// What renders.
    pub device: DeviceChoice,
    /// How to open it.
    pub device_options: DeviceOptions,
    /// How to render. Its size is the window's first size.
    pub settings: RenderSettings,
    /// The first denoiser.
    pub denoiser: Denoiser,
    /// The first exposure and tone map.
    pub display: Display,
    /// Where converging stops.
    pub samples: u32,
}

/// Shows a window until it is closed.
pub fn run(
    _options: Options,
    _load: impl Fn(&Path, f64) -> Result<Loaded, String> + Send + Sync + 'static,
) -> Result<(), String> {
    Err("this build has no viewer".to_owned())
}
