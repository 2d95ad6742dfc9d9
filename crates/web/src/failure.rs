//! Errors as the page gets them.

use raywright::Error;
use raywright::scene::SceneError;
use serde::Serialize;
use serde::de::DeserializeOwned;

#[derive(Clone, Copy, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Kind {
    Argument,
    Scene,
    File,
    Device,
    DeviceLost,
}

#[derive(Serialize)]
pub struct Failure {
    pub kind: Kind,
    pub message: String,
}

impl Failure {
    pub fn new(kind: Kind, message: impl ToString) -> Self {
        Self { kind, message: message.to_string() }
    }

    pub fn argument(message: impl ToString) -> Self {
        Self::new(Kind::Argument, message)
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        let kind = match error {
            Error::Scene { .. } | Error::NoSuchCamera => Kind::Scene,
            Error::DeviceLost(_) => Kind::DeviceLost,
            Error::NoDevice(_)
            | Error::Device(_)
            | Error::OutOfMemory { .. }
            | Error::TooLarge { .. }
            | Error::TooManyPixels { .. } => Kind::Device,
            _ => Kind::Argument,
        };
        Self::new(kind, error)
    }
}

impl From<SceneError> for Failure {
    fn from(error: SceneError) -> Self {
        Self::new(Kind::Scene, error)
    }
}

impl From<raywright_io::Error> for Failure {
    fn from(error: raywright_io::Error) -> Self {
        Self::new(Kind::File, error)
    }
}

/// Reads a message. A failure names the field, and not the place in a text that the caller never saw.
pub fn parse<T: DeserializeOwned>(json: &str) -> Result<T, Failure> {
    let reader = &mut serde_json::Deserializer::from_slice(json.as_bytes());
    serde_path_to_error::deserialize(reader).map_err(|error| {
        let message = error.to_string();
        Failure::argument(message.rsplit_once(" at line ").map_or(&*message, |own| own.0))
    })
}
