//! From radiance to code values.

use glam::Vec3;
use raywright::scene::{Environment, Material, color, demo, shapes};
use raywright::{Device, Display, Engine, Picture, Resolution, TextureKind, ToneMap};

use crate::fixture::{adapter, cpu, open, place, sharp, shoot, stage};
use crate::gpu::read_texture;

const TONE_MAPS: [ToneMap; 5] =
    [ToneMap::PbrNeutral, ToneMap::Agx, ToneMap::Aces, ToneMap::Reinhard, ToneMap::None];

fn even(radiance: Vec3) -> Picture {
    let mut scene = stage(0.0);
    scene.set_environment(Some(Environment::uniform(radiance)));
    shoot(&cpu(), &scene, sharp(33, 33), 1)
}

/// A square lamp of 4 by 4 pixels in the middle of a picture of 256 by 256.
fn spark(sky: f32, radiance: f32) -> Picture {
    let mut scene = stage(sky);
    let lamp = shapes::quad(Vec3::ZERO, Vec3::X / 64.0, Vec3::Y / 64.0);
    place(&mut scene, lamp, Material::lamp(Vec3::splat(radiance)));
    shoot(&cpu(), &scene, sharp(256, 256), 1)
}

/// With no tone map, unless `adjust` picks one.
fn shown(picture: &Picture, adjust: impl FnOnce(&mut Display)) -> Vec<[u8; 4]> {
    let (mut picture, mut display) = (picture.clone(), Display::default());
    display.tone_map = ToneMap::None;
    adjust(&mut display);
    picture.set_display(display).unwrap();
    picture.to_srgb()
}

#[test]
fn each_tone_map_rises_from_black_through_its_own_grey_to_white() {
    let (grey, huge) = (even(Vec3::splat(0.18)), even(Vec3::splat(1e30)));
    for (tone_map, middle) in TONE_MAPS.into_iter().zip([105, 128, 91, 109, 118]) {
        let at = |picture, stops: i32| {
            shown(picture, |d| (d.tone_map, d.exposure) = (tone_map, stops as f32))[0][1]
        };
        let ramp: Vec<_> = (-16..=16).map(|stops| at(&grey, stops)).collect();
        assert!(ramp.is_sorted() && ramp[0] == 0 && ramp[32] >= 254, "{tone_map:?}: {ramp:?}");
        assert!(ramp[16].abs_diff(middle) <= 1, "{tone_map:?}: {}", ramp[16]);
        assert!(at(&huge, 64) >= 254, "{tone_map:?}");
    }
}

#[test]
fn grading_does_what_each_setting_says() {
    let grey = even(Vec3::splat(0.18));
    let tungsten = even(0.3 * color::black_body(3000.0));
    let daylight = shown(&even(0.3 * color::black_body(6500.0)), |_| ())[0];
    assert_eq!(shown(&tungsten, |d| d.white_balance = 3000.0)[0], daylight);
    let [red, green, blue, _] = shown(&grey, |d| d.tint = 1.0)[0];
    assert!(red == blue && red > green + 10);
    assert_eq!(shown(&even(Vec3::X), |d| d.saturation = 0.0)[0], [127, 127, 127, 255]);
    let one_stop_doubled = shown(&grey, |d| (d.exposure, d.contrast) = (1.0, 2.0));
    assert_eq!(one_stop_doubled[0], shown(&grey, |d| d.exposure = 2.0)[0]);
    let dimmed = shown(&grey, |d| d.vignette = 0.5);
    assert_eq!([dimmed[16 * 33 + 16][0], dimmed[0][0], dimmed[33 * 33 - 1][0]], [118, 87, 87]);
}

#[test]
fn dithering_keeps_the_mean_between_codes_and_leaves_black_and_white_alone() {
    let codes = |level| shown(&even(Vec3::splat(level)), |d| d.dither = true);
    let mean = codes(0.18).iter().map(|pixel| f32::from(pixel[0])).sum::<f32>() / (33.0 * 33.0);
    assert!((mean - 117.65).abs() < 0.03, "{mean}");
    assert!(codes(0.0).iter().all(|&pixel| pixel == [0, 0, 0, 255]));
    assert!(codes(2.0).iter().all(|&pixel| pixel == [255; 4]));
}

#[test]
fn bloom_moves_light_outwards_and_adds_none() {
    let grey = even(Vec3::splat(0.18));
    assert_eq!(shown(&grey, |d| d.bloom = 0.7), shown(&grey, |_| ()));
    let codes = shown(&spark(0.0, 5.0), |d| d.bloom = 1.0);
    let right = &codes[128 * 256 + 128..][..128];
    assert!(right.is_sorted_by(|a, b| a[0] >= b[0]) && right[16][0] > 0 && right[40][0] == 0);
    assert_eq!(codes[128 * 256 + 138], codes[117 * 256 + 127]);
    let linear =
        |code: f32| if code < 0.04045 { code / 12.92 } else { ((code + 0.055) / 1.055).powf(2.4) };
    let light: f32 = codes.iter().map(|pixel| linear(f32::from(pixel[0]) / 255.0)).sum();
    assert!((light / 80.0 - 1.0).abs() < 0.02, "{light}");
}

#[test]
fn the_meter_follows_the_light_but_not_lamps_or_a_black_surround() {
    let stops = |picture: Picture| picture.metered_exposure();
    let usual = stops(even(Vec3::ONE));
    assert!((-3.0..-1.5).contains(&usual));
    for (picture, level) in [(spark(1024.0, 1e9), 10.0), (spark(0.0, 1.0 / 256.0), -8.0)] {
        assert!((stops(picture) - (usual - level)).abs() < 0.01);
    }
    assert_eq!(stops(even(Vec3::ZERO)), 0.0);
}

#[test]
fn the_gpus_texture_agrees_with_the_cpu_on_every_setting() {
    let Some(adapter) = adapter() else { return };
    // The film takes two bands.
    let device: Device = open(&adapter, |options| options.buffer_bytes = Some(1 << 20)).unwrap();
    let engine = Engine::new(device.clone(), &demo::cornell()).unwrap();
    for resolution in [Resolution::Full, Resolution::Divided(3)] {
        let settings = sharp(192, 151).with_bounces(1).with_resolution(resolution);
        let mut render = engine.render(settings).unwrap();
        render.converge(1).unwrap();
        let mut d = Display::default();
        (d.bloom, d.vignette, d.exposure, d.white_balance) = (0.3, 0.4, 1.0, 4000.0);
        (d.tint, d.saturation, d.contrast, d.dither) = (0.2, 1.3, 1.2, true);
        for tone_map in TONE_MAPS {
            d.tone_map = tone_map;
            render.set_display(d).unwrap();
            let expected = render.read_pixels().unwrap().to_srgb();
            let found = read_texture(&device, &mut render, TextureKind::Display);
            let errors = || found.iter().zip(expected.as_flattened()).map(|(a, &b)| a.abs_diff(b));
            assert!(errors().max() <= Some(1), "{tone_map:?}");
            assert!(errors().filter(|&error| error > 0).count() < found.len() / 10, "{tone_map:?}");
        }
    }
}
