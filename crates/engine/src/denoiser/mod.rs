//! The choice of a denoiser, and the way to plug in another.

#[cfg(not(target_family = "wasm"))]
mod oidn;

use std::fmt;
use std::sync::Arc;

#[cfg(not(target_family = "wasm"))]
use crate::Error;
use crate::Mode;

/// What takes the noise out of a render's picture. It works on linear light, and leaves the samples alone.
#[derive(Clone, Default)]
pub enum Denoiser {
    /// `Temporal` in the real-time and deferred modes, and `None` in the others.
    #[default]
    Usual,
    /// The mean of the samples.
    None,
    /// A wavelet filter that follows edges and variance, and fades out as the picture converges.
    Atrous,
    /// The same over a history of frames, for moving pictures. It also anti-aliases and upscales.
    Temporal,
    /// One that runs on the host: [`oidn`](Self::oidn), or your own.
    External(Arc<dyn Denoise>),
}

/// A denoiser of finished pictures.
///
/// ```
/// use raywright::{Denoise, Guides, Needs};
///
/// /// Not a good one.
/// struct ShowAlbedo;
///
/// impl Denoise for ShowAlbedo {
///     fn name(&self) -> &str {
///         "albedo"
///     }
///
///     fn needs(&self) -> Needs {
///         Needs { surfaces: true, variance: false }
///     }
///
///     fn denoise(&self, pixels: &mut [[f32; 4]], guides: &Guides) -> Result<(), String> {
///         for (pixel, albedo) in pixels.iter_mut().zip(&guides.albedo) {
///             pixel[..3].copy_from_slice(albedo);
///         }
///         Ok(())
///     }
/// }
/// let denoiser = raywright::Denoiser::External(std::sync::Arc::new(ShowAlbedo));
/// ```
pub trait Denoise: Send + Sync {
    /// For pictures and errors to name it by.
    fn name(&self) -> &str;

    /// The guides that are worth making for it.
    fn needs(&self) -> Needs;

    /// Replaces `pixels`, which are linear, premultiplied RGBA in rows from the top.
    fn denoise(&self, pixels: &mut [[f32; 4]], guides: &Guides) -> Result<(), String>;
}

/// Which of the [`Guides`] a denoiser reads.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Needs {
    /// The albedo, the normal and the distance, which cost rays.
    pub surfaces: bool,
    /// The variance.
    pub variance: bool,
}

/// What is known of a noisy picture's pixels. An array that was not [needed](Needs) is empty.
///
/// Surfaces are those behind mirrors and clear glass, averaged over the pixel as the picture is.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Guides {
    /// Pixels across.
    pub width: u32,
    /// Pixels down.
    pub height: u32,
    /// From 0 to 1.
    pub albedo: Vec<[f32; 3]>,
    /// The shading normal in the world, on the viewer's side; 0 where there is no surface.
    pub normal: Vec<[f32; 3]>,
    /// The length of the way to the surface, in scene units.
    pub distance: Vec<f32>,
    /// That of the mean of each pixel's brightness.
    pub variance: Vec<f32>,
}

impl Denoiser {
    /// Intel Open Image Denoise 2, from the library that `RAYWRIGHT_OIDN` names, or else from the system's
    /// or the active conda environment's.
    #[cfg(not(target_family = "wasm"))]
    pub fn oidn() -> Result<Self, Error> {
        match oidn::Oidn::load() {
            Ok(oidn) => Ok(Self::External(Arc::new(oidn))),
            Err(cause) => Err(Error::Denoiser { name: oidn::NAME.into(), cause }),
        }
    }

    /// The best that there is for `mode`: for paths [`oidn`](Self::oidn), or without that `Atrous`.
    #[cfg(not(target_family = "wasm"))]
    pub fn best(mode: Mode) -> Result<Self, Error> {
        match mode {
            Mode::Path if oidn::is_named() => Self::oidn(),
            Mode::Path => Ok(Self::oidn().unwrap_or(Self::Atrous)),
            _ => Ok(Self::Usual.in_mode(mode).clone()),
        }
    }

    /// Its name, as the command line has it.
    pub fn name(&self) -> &str {
        match self {
            Self::Usual => "usual",
            Self::None => "none",
            Self::Atrous => "atrous",
            Self::Temporal => "temporal",
            Self::External(own) => own.name(),
        }
    }

    /// What `Usual` stands for, or else this.
    pub(crate) fn in_mode(&self, mode: Mode) -> &Self {
        match (self, mode) {
            (Self::Usual, Mode::Realtime | Mode::Deferred) => &Self::Temporal,
            (Self::Usual, _) => &Self::None,
            _ => self,
        }
    }

    pub(crate) fn is(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::External(own), Self::External(other)) => Arc::ptr_eq(own, other),
            _ => std::mem::discriminant(self) == std::mem::discriminant(other),
        }
    }
}

impl fmt::Debug for Denoiser {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}
