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
    /// A checkpoint cannot be made, read or resumed.
    #[error("the checkpoint is refused: {0}")]
    Checkpoint(&'static str),
    /// The parts of the light were asked for, and would not add up to the picture.
    #[error("the parts of the light would not add up to the picture: {0}")]
    Parts(&'static str),
    /// A mode, a denoiser or a goal cannot run with the rest.
    #[error("{0}")]
    Unsupported(&'static str),
    /// A denoiser is missing, or has failed.
    #[error("the denoiser {name}: {cause}")]
    Denoiser {
        /// Its name.
        name: String,
        /// What went wrong.
        cause: String,
    },
    /// The GPU cannot bind the buffers of a mode or of the temporal denoiser.
    #[error(
        "this needs {needed} bytes of buffers, but {device} can bind {limit}: trace fewer pixels"
    )]
    TooManyPixels {
        /// Their bytes.
        needed: u64,
        /// The most that can be bound.
        limit: u64,
        /// The GPU.
        device: String,
    },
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
    /// A setting that is a real number is out of range.
    #[error("{name} is {value}, but must be {range}")]
    Number {
        /// The setting.
        name: &'static str,
        /// Its value.
        value: f32,
        /// The values that it can take.
        range: &'static str,
    },
    /// The GPU, or the device's budget, has no room. The engine works again once the scene fits.
    #[error("out of GPU memory: {what} needs {needed} bytes, and {in_use} are in use")]
    OutOfMemory {
        /// What was to be stored.
        what: &'static str,
        /// The bytes that it needs.
        needed: u64,
        /// The bytes that the device's engines hold.
        in_use: u64,
    },
    /// The GPU was lost, and with it the samples. The next `refine` or `converge` starts over.
    #[error("the device was lost: {0}")]
    DeviceLost(String),
    /// The call needs a GPU, and the device is the CPU.
    #[error("this needs a GPU, and the device is the CPU")]
    NotOnGpu,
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

/// Runs `work`, and once more if that lost the device, which is then opened again.
pub(crate) fn retry_if_lost<T>(mut work: impl FnMut() -> Result<T, Error>) -> Result<T, Error> {
    match work() {
        Err(Error::DeviceLost(_)) => work(),
        result => result,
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

/// Checks that a setting is finite and above 0.
pub(crate) fn check_positive(name: &'static str, value: f32) -> Result<(), Error> {
    if value > 0.0 && value.is_finite() {
        Ok(())
    } else {
        Err(Error::Number { name, value, range: "finite and above 0" })
    }
}
