//! A window in which to look at a scene, move through it and edit it live.
//!
//! Three threads share the work, and talk through channels alone. The window's draws the controls and
//! the latest picture, and waits for nothing. The worker owns the scene and renders it. The loader reads
//! and builds the next scene, and watches the files of this one.

mod canvas;
mod developer;
mod loader;
mod message;
mod outline;
mod pace;
mod painter;
mod passes;
mod screenshot;
mod subject;
mod ui;
mod viewpoint;
mod watch;
mod window;
mod worker;

use std::path::{Path, PathBuf};

use raywright::scene::{Handle, Node};
use raywright::{Denoiser, DeviceChoice, DeviceOptions, Display, Goal, RenderSettings};

/// Any error. The viewer only ever shows one.
type Failure = Box<dyn std::error::Error>;

/// A scene that is ready to be shown.
pub struct Loaded {
    /// The scene, lit and staged, with its warnings and every file to watch.
    pub import: raywright_io::Import,
    /// The camera to start from. Without one it is the scene's first, or else the scene is framed.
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
    /// How to render. Its size is the window's first size, and its camera is not used.
    pub settings: RenderSettings,
    /// The first denoiser.
    pub denoiser: Denoiser,
    /// The first exposure and tone map.
    pub display: Display,
    /// Where converging stops.
    pub samples: u32,
}

/// Shows a window until it is closed. Call it on the main thread, and once in a process.
///
/// `load` is given a path and the picture's width over its height. It serves the first file, each
/// reload and each dropped file, on a thread of its own.
///
/// It is an error if there is no display, or if the device or the first file cannot be opened. Later
/// failures are shown in the window.
pub fn run(
    options: Options,
    load: impl Fn(&Path, f64) -> Result<Loaded, String> + Send + Sync + 'static,
) -> Result<(), String> {
    (options.settings.validate())
        .and(options.display.validate())
        .and(Goal::from(options.samples).validate())
        .map_err(|error| error.to_string())?;
    window::run(options, Box::new(load))
}
