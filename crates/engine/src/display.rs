//! The settings that turn radiance into a picture for a screen.

use glam::{Mat3, Vec3};
use raywright_kernel::{display, math};
use raywright_lanes::{Float, Mask, Scalar, Uint};
use raywright_scene::color;

use crate::{Error, ToneMap};

/// The white balance that changes nothing.
const NEUTRAL_KELVIN: f32 = 6500.0;

/// From CIE XYZ to the Bradford cone responses, in which adapting to a white is a scaling.
const CONES_FROM_XYZ: Mat3 = Mat3::from_cols_array_2d(&[
    [0.8951, -0.7502, 0.0389],
    [0.2664, 1.7135, -0.0685],
    [-0.1614, 0.0367, 1.0296],
]);

/// How radiance is shown, in the order in which it is applied. Changing it keeps a render's samples.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Display {
    /// The share of light, from 0 to 1, that is spread into a veil around where it falls.
    pub bloom: f32,
    /// The share of light, from 0 to 1, that the corners lose.
    pub vignette: f32,
    /// In stops.
    pub exposure: f32,
    /// The colour temperature of the light that looks white, from 2,000 to 15,000 kelvin. The default
    /// of 6,500 changes nothing.
    pub white_balance: f32,
    /// From -1 for greener to 1 for more magenta.
    pub tint: f32,
    /// From 0 for grey, through 1, to 4.
    pub saturation: f32,
    /// Multiplies the stops between each channel and middle grey. From 0.25 to 4.
    pub contrast: f32,
    /// What becomes of highlights.
    pub tone_map: ToneMap,
    /// Whether rounding to eight bits is varied from pixel to pixel, which hides bands.
    pub dither: bool,
}

impl Default for Display {
    fn default() -> Self {
        Self {
            bloom: 0.0,
            vignette: 0.0,
            exposure: 0.0,
            white_balance: NEUTRAL_KELVIN,
            tint: 0.0,
            saturation: 1.0,
            contrast: 1.0,
            tone_map: ToneMap::default(),
            dither: false,
        }
    }
}

impl Display {
    /// The most stops of exposure, either way.
    pub const MAX_EXPOSURE: f32 = 64.0;

    /// Checks that the numbers are in range.
    pub fn validate(&self) -> Result<(), Error> {
        let stops = -Self::MAX_EXPOSURE..=Self::MAX_EXPOSURE;
        for (name, value, valid, range) in [
            ("the bloom", self.bloom, 0.0..=1.0, "from 0 to 1"),
            ("the vignette", self.vignette, 0.0..=1.0, "from 0 to 1"),
            ("the exposure", self.exposure, stops, "from -64 to 64"),
            ("the white balance", self.white_balance, 2e3..=15e3, "from 2000 to 15000"),
            ("the tint", self.tint, -1.0..=1.0, "from -1 to 1"),
            ("the saturation", self.saturation, 0.0..=4.0, "from 0 to 4"),
            ("the contrast", self.contrast, 0.25..=4.0, "from 0.25 to 4"),
        ] {
            if !valid.contains(&value) {
                return Err(Error::Number { name, value, range });
            }
        }
        Ok(())
    }

    pub(crate) fn packed(&self) -> display::Display<Scalar> {
        let grey =
            Mat3::from_cols(color::LUMINANCE, color::LUMINANCE, color::LUMINANCE).transpose();
        let saturation = Mat3::IDENTITY * self.saturation + grey * (1.0 - self.saturation);
        let tint = Vec3::new(1.0, (-0.5 * self.tint).exp2(), 1.0);
        let tint = Mat3::from_diagonal(tint / tint.dot(color::LUMINANCE));
        display::Display {
            bloom: Float::of(self.bloom),
            vignette: Float::of(self.vignette),
            gain: Float::of(self.exposure.exp2()),
            grade: math::Mat3::of(saturation * tint * self.adaptation()),
            contrast: Float::of(self.contrast),
            tone_map: Uint::of(self.tone_map as u32),
            dithers: Mask::of(self.dither),
        }
    }

    fn adaptation(&self) -> Mat3 {
        if self.white_balance == NEUTRAL_KELVIN {
            return Mat3::IDENTITY;
        }
        let cones = CONES_FROM_XYZ * color::RGB_FROM_XYZ.inverse();
        let white = |kelvin| cones * color::black_body(kelvin);
        cones.inverse()
            * Mat3::from_diagonal(white(NEUTRAL_KELVIN) / white(self.white_balance))
            * cones
    }
}
