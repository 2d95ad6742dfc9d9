//! Picture formats, in and out.

use glam::Vec3;
use raywright_io::{
    Exr, PictureFormat, encode_jpeg, encode_png, load_environment, load_linear_picture,
};
use tempfile::NamedTempFile;

use crate::fixture::assert_says;

fn file(bytes: &[u8]) -> NamedTempFile {
    let file = NamedTempFile::new().unwrap();
    std::fs::write(&file, bytes).unwrap();
    file
}

#[test]
fn exr_keeps_every_bit() {
    let pixels: Vec<_> = (0..120).map(|i| [i as f32 / 7.0, 1.234_567e9, -1e-20, 0.3]).collect();
    let picture =
        load_linear_picture(file(&Exr::new(3, 40, &pixels).encode().unwrap()).path()).unwrap();
    assert_eq!((picture.width, picture.height, picture.pixels), (3, 40, pixels));
}

#[test]
fn a_half_float_exr_is_an_environment() {
    let file = file(&[]);
    let half = exr::prelude::f16::from_f32;
    let texel = |x, _| (half(x as f32), half(0.5), half(1024.0));
    exr::prelude::write_rgb_file(&file, 2, 1, texel).unwrap();
    let expected = [Vec3::new(0.0, 0.5, 1024.0), Vec3::new(1.0, 0.5, 1024.0)];
    assert_eq!(load_environment(file.path()).unwrap().texels(), expected);
}

#[test]
fn radiance_texels_are_mantissas_times_a_power_of_two() {
    for signature in ["RADIANCE", "RGBE"] {
        let header = format!("#?{signature}\nFORMAT=32-bit_rle_rgbe\n\n-Y 2 +X 1\n");
        let bytes = [header.as_bytes(), &[128, 64, 0, 129], &[200, 1, 3, 146]].concat();
        let expected = [Vec3::new(1.0, 0.5, 0.0), Vec3::new(204_800.0, 1024.0, 3072.0)];
        assert_eq!(load_environment(file(&bytes).path()).unwrap().texels(), expected);
    }
}

#[test]
fn broken_environments_are_refused() {
    let refusal = |bytes: &[u8]| load_environment(file(bytes).path()).unwrap_err();
    assert_says(refusal(&encode_png(1, 1, &[[0; 4]]).unwrap()), "not a Radiance HDR or OpenEXR");
    assert_says(refusal(b"#?RADIANCE\n\n-Y 30000 +X 30000\n"), "texels are more than the limit");
    assert_says(refusal(b"#?RADIANCE\n\n-Y 2 +X 2\n"), "cut short");
    let exr = Exr::new(2, 2, &[[1.0; 4]; 4]).encode().unwrap();
    (0..exr.len()).step_by(7).for_each(|length| assert_says(refusal(&exr[..length]), ": "));
}

#[test]
fn png_is_exact_and_jpeg_is_close() {
    let pixels: Vec<_> = (0..128).map(|i| [i / 16 * 20, 100 + i % 16, 200, 77]).collect();
    let decode = |bytes: Vec<u8>| image::load_from_memory(&bytes).unwrap().into_rgba8();
    assert_eq!(decode(encode_png(16, 8, &pixels).unwrap()).into_raw(), pixels.as_flattened());
    let pixels: Vec<_> = pixels.into_iter().map(|[r, g, b, _]| [r, g, b, 255]).collect();
    let jpeg = decode(encode_jpeg(16, 8, &pixels).unwrap());
    assert_eq!(jpeg.dimensions(), (16, 8));
    for (found, expected) in jpeg.pixels().zip(&pixels) {
        assert!((0..3).all(|channel| found[channel].abs_diff(expected[channel]) <= 4));
    }
}

#[test]
fn formats_know_their_names_and_sizes() {
    use PictureFormat::{Exr, Jpeg, Png};
    for (name, format) in [("a.PNG", Png), ("a.jpg", Jpeg), ("a.Jpeg", Jpeg), ("a.png.exr", Exr)] {
        assert_eq!(PictureFormat::from_path(name.as_ref()).unwrap(), format);
    }
    assert_says(PictureFormat::from_path("a.tif".as_ref()).unwrap_err(), "a.tif: the name must");
    assert_says(Jpeg.check_size(70_000, 1).unwrap_err(), "70000x1");
    assert!(Png.check_size(70_000, 1).is_ok());
    assert_says(
        raywright_io::Exr::new(2, 2, &[[0.0; 4]]).encode().unwrap_err(),
        "2x2, but has 1 pixels",
    );
}

#[test]
fn a_jpeg_is_laid_over_white() {
    for (alpha, expected) in [(0, 255), (128, 127), (255, 0)] {
        let bytes = raywright_io::encode_jpeg(1, 1, &[[0, 0, 0, alpha]]).unwrap();
        assert!(
            image::load_from_memory(&bytes).unwrap().to_rgb8()[(0, 0)][0].abs_diff(expected) <= 1
        );
    }
}
