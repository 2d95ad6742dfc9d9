//! The Python exception for each of the libraries' errors.

use pyo3::exceptions::{PyTypeError, PyValueError};
use pyo3::{PyErr, import_exception};
use raywright::{Error as EngineError, scene};

import_exception!(raywright.errors, Error);
import_exception!(raywright.errors, DeviceError);
import_exception!(raywright.errors, FileError);
import_exception!(raywright.errors, SceneError);
import_exception!(raywright.errors, SettingError);

/// An exception, which `?` can make of any of those errors.
pub struct Fault(pub PyErr);

pub type Result<T> = std::result::Result<T, Fault>;

pub fn bad_type(message: String) -> Fault {
    Fault(PyTypeError::new_err(message))
}

pub fn bad_value(message: String) -> Fault {
    Fault(PyValueError::new_err(message))
}

impl From<Fault> for PyErr {
    fn from(fault: Fault) -> Self {
        fault.0
    }
}

impl From<PyErr> for Fault {
    fn from(error: PyErr) -> Self {
        Self(error)
    }
}

impl From<scene::SceneError> for Fault {
    fn from(error: scene::SceneError) -> Self {
        Self(SceneError::new_err(error.to_string()))
    }
}

impl From<EngineError> for Fault {
    fn from(error: EngineError) -> Self {
        use EngineError as E;
        let message = error.to_string();
        Self(match error {
            E::Scene { .. } => SceneError::new_err(message),
            E::Setting { .. }
            | E::Number { .. }
            | E::NoSuchCamera
            | E::Parts(_)
            | E::Checkpoint(_)
            | E::Unsupported(_) => SettingError::new_err(message),
            E::NoDevice(_)
            | E::TooManyPixels { .. }
            | E::TooLarge { .. }
            | E::OutOfMemory { .. }
            | E::DeviceLost(_)
            | E::Device(_) => DeviceError::new_err(message),
            // OIDN says no more than this when its CPU module does not load.
            E::Denoiser { cause, .. } if cause.contains("unsupported device type") => {
                Error::new_err(format!(
                    "{message}. If it is conda's, name its libstdc++.so.6 in LD_PRELOAD, since \
                     NumPy loads the system's; or pass denoiser=\"atrous\""
                ))
            }
            _ => Error::new_err(message),
        })
    }
}

impl From<raywright_io::Error> for Fault {
    fn from(error: raywright_io::Error) -> Self {
        use raywright_io::Error as E;
        Self(match &error {
            E::Read { cause, .. } | E::Write { cause, .. } => {
                std::io::Error::new(cause.kind(), error.to_string()).into()
            }
            _ => FileError::new_err(error.to_string()),
        })
    }
}
