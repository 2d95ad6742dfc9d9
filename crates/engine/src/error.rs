//! Everything that the engine can refuse, or fail at.

use raywright_scene::SceneError;

/// Why a call did not do what was asked. Nothing else was done in its place.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The scene cannot be committed. Renders keep the state that was committed before.
    #[error("{place}: {cause}")]
    Scene {
        /// The node or the material at fault.
        place: String,
        /// What is wrong with it.
        cause: SceneError,
    },
    /// A setting is out of range.
    #[error("{name} is {value}, but must be from {least} to {most}")]
    Setting {
        /// The setting.
        name: &'static str,
        /// Its value.
        value: u64,
        /// The least that it can be.
        least: u64,
        /// The most that it can be.
        most: u64,
    },
    /// The node chosen as a render's camera holds none in the committed scene.
    #[error("the render's camera is not a visible camera of the committed scene")]
    NoSuchCamera,
    /// The device that was asked for is not there.
    #[error("{0}")]
    NoDevice(String),
    /// Pixels were read before any sample was taken.
    #[error("the render holds no samples yet: call `refine` or `converge` first")]
    NoSamples,
    /// The packed scene does not fit.
    #[error("the scene needs {needed} bytes, but {device} can address {limit}")]
    TooLarge {
        /// Bytes of packed data.
        needed: u64,
        /// The most that can be addressed.
        limit: u64,
        /// What sets the limit.
        device: String,
    },
    /// The device or the operating system failed.
    #[error("the device failed: {0}")]
    Device(String),
}

impl Error {
    /// A failure of the device, with its whole chain of causes on one line.
    pub(crate) fn device(cause: impl ToString) -> Self {
        Self::Device(cause.to_string().split_whitespace().collect::<Vec<_>>().join(" "))
    }
}

/// Checks that a setting is from `least` to `most`.
pub(crate) fn check_range(
    name: &'static str,
    value: u64,
    least: u64,
    most: u64,
) -> Result<(), Error> {
    if (least..=most).contains(&value) {
        Ok(())
    } else {
        Err(Error::Setting { name, value, least, most })
    }
}
