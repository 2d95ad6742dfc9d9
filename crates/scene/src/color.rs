//! Between the scene's linear sRGB and the CIE's measures of colour.

use glam::{Mat3, Vec2, Vec3};

/// The share of each channel in a colour's luminance.
pub const LUMINANCE: Vec3 = Vec3::new(0.2126, 0.7152, 0.0722);

/// From CIE XYZ to linear sRGB (IEC 61966-2-1).
pub const RGB_FROM_XYZ: Mat3 = Mat3::from_cols_array_2d(&[
    [3.2406, -0.9689, 0.0557],
    [-1.5372, 1.8758, -0.2040],
    [-0.4986, 0.0415, 1.0570],
]);

/// The colour of luminance 1 with a CIE 1931 chromaticity. Outside sRGB, a channel is negative.
pub fn from_chromaticity(Vec2 { x, y }: Vec2) -> Vec3 {
    RGB_FROM_XYZ * Vec3::new(x / y, 1.0, (1.0 - x - y) / y)
}

/// The colour, of luminance 1, of a black body from 1,000 to 15,000 kelvin (Krystek 1985).
pub fn black_body(kelvin: f32) -> Vec3 {
    let powers = Vec3::new(1.0, kelvin, kelvin * kelvin);
    let fit =
        |above: [f32; 3], below: [f32; 3]| powers.dot(above.into()) / powers.dot(below.into());
    let u = fit([0.860_118, 1.541_183e-4, 1.286_412e-7], [1.0, 8.424_202e-4, 7.081_452e-7]);
    let v = fit([0.317_399, 4.228_062e-5, 4.204_817e-8], [1.0, -2.897_418e-5, 1.614_561e-7]);
    from_chromaticity(Vec2::new(3.0 * u, 2.0 * v) / (2.0 * u - 8.0 * v + 4.0))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_cies_illuminants_have_their_colours() {
        assert!(from_chromaticity(Vec2::new(0.3127, 0.3290)).abs_diff_eq(Vec3::ONE, 1e-3));
        let tungsten = from_chromaticity(Vec2::new(0.44757, 0.40745));
        assert!(black_body(2856.0).abs_diff_eq(tungsten, 0.005), "{}", black_body(2856.0));
    }
}
