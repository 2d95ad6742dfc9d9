//! The ways in which a picture can be made.

use raywright_kernel::path::effects;

/// How a picture is made. All modes share the scene, its materials and its lights.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Mode {
    /// Unbiased paths, for final pictures.
    #[default]
    Path,
    /// A [few paths](crate::RenderSettings::paths_per_frame) a frame, reused across pixels and frames.
    Realtime,
    /// Direct and environment light on a G-buffer, with some traced [`Effects`].
    Deferred,
    /// Direct and environment light, with no shadows and no history.
    Forward,
}

/// What the deferred mode traces.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Effects {
    /// Soft shadows of lamps, suns and emitting surfaces.
    pub shadows: bool,
    /// Shadows of the environment and of ambient light.
    pub occlusion: bool,
    /// Objects in glossy surfaces and mirrors, and behind glass.
    pub reflections: bool,
    /// One bounce of light onto matte surfaces.
    pub indirect: bool,
}

impl Effects {
    /// The default.
    pub const ALL: Self =
        Self { shadows: true, occlusion: true, reflections: true, indirect: true };
    /// Direct light, as paths of one bounce give it.
    pub const DIRECT: Self = Self { reflections: false, indirect: false, ..Self::ALL };
    /// The forward mode's shading, with temporal anti-aliasing.
    pub const NONE: Self = Self { shadows: false, occlusion: false, ..Self::DIRECT };

    pub(crate) fn bits(self) -> u32 {
        let bit = |is_on: bool, bit: u32| if is_on { bit } else { 0 };
        bit(self.shadows, effects::SHADOWS)
            | bit(self.occlusion, effects::OCCLUSION)
            | bit(self.reflections, effects::REFLECTIONS)
            | bit(self.indirect, effects::INDIRECT)
    }
}

/// How the deferred and forward modes find the surface in each pixel. The picture is the same.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Visibility {
    /// The rasteriser where it can be used, and is likely to be the faster.
    #[default]
    Auto,
    /// The GPU's rasteriser. It is an error on the CPU, and with a lens, a panorama or motion blur.
    Raster,
    /// The camera's rays.
    Rays,
}
