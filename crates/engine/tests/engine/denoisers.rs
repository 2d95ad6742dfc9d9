//! The denoisers of finished pictures.

use std::sync::{Arc, Mutex};

use glam::{DAffine3, DVec3, Vec3};
use raywright::scene::{Background, Material, Scene, Texels, Texture, demo, shapes};
use raywright::{Denoise, Denoiser, Engine, Error, Guides, Needs, Picture, Render, RenderSettings};

use crate::fixture::*;

fn denoised(engine: &Engine, settings: RenderSettings, denoiser: Denoiser, samples: u32) -> Render {
    let mut render = engine.render(settings).unwrap();
    render.set_denoiser(denoiser).unwrap();
    render.converge(samples).unwrap();
    render
}

/// The errors of the samples and of the picture.
fn errors(render: &Render, reference: &Picture) -> (f32, f32) {
    let error = |picture: Result<Picture, Error>| difference(&picture.unwrap(), reference);
    (error(render.read_samples()), error(render.read_pixels()))
}

#[test]
fn denoisers_cut_the_error_and_leave_the_samples_alone() {
    let (scene, settings) = (demo::cornell(), RenderSettings::new(96, 96).with_bounces(6));
    let reference = shoot(&cpu(), &scene, settings.with_seed(1), 1024);
    let oidn = Denoiser::oidn().inspect_err(|_| missing("Open Image Denoise")).ok();
    for device in devices() {
        let engine = Engine::new(device, &scene).unwrap();
        for denoiser in [Denoiser::Atrous, Denoiser::Temporal].into_iter().chain(oidn.clone()) {
            let mut render = denoised(&engine, settings, denoiser.clone(), 4);
            let (raw, clean) = errors(&render, &reference);
            assert!(clean < 0.6 * raw, "{denoiser:?}: {clean} from {raw}");
            assert_eq!(render.read_pixels().unwrap().denoiser(), denoiser.name());
            render.converge(6).unwrap();
            let plain = picture(&engine, settings, 6);
            assert!(difference(&render.read_samples().unwrap(), &plain) < 1e-3, "{denoiser:?}");
        }
    }
}

#[test]
fn the_wavelet_fades_out_as_the_picture_converges() {
    let (scene, settings) = (demo::cornell(), RenderSettings::new(40, 40).with_bounces(4));
    let engine = Engine::new(cpu(), &scene).unwrap();
    let reference = picture(&engine, settings.with_seed(1), 16384);
    let (raw, clean) = errors(&denoised(&engine, settings, Denoiser::Atrous, 1024), &reference);
    assert!(clean <= raw, "{clean} from {raw}");
}

#[test]
fn one_wild_pixel_does_not_spread() {
    let mut scene = stage(1.0);
    place(&mut scene, card(), Material::matte(Vec3::splat(0.5)));
    let (side, centre) = (1.0 / 32.0, Vec3::new(1.0 / 32.0, 1.0 / 32.0, 1e-4));
    let speck = shapes::quad(centre, Vec3::X * side * 0.5, Vec3::Y * side * 0.5);
    place(&mut scene, speck, Material::unlit(Vec3::splat(1e6)));
    for device in devices() {
        let engine = Engine::new(device, &scene).unwrap();
        for denoiser in [Denoiser::Atrous, Denoiser::Temporal] {
            let render = denoised(&engine, sharp(32, 32), denoiser.clone(), 8);
            let bright = |picture: Picture| colors(&picture).filter(|own| own.x > 1.0).count();
            assert_eq!(bright(render.read_samples().unwrap()), 1);
            assert!(bright(render.read_pixels().unwrap()) <= 1, "{denoiser:?}");
        }
    }
}

#[derive(Default)]
struct Recorder {
    calls: Mutex<Vec<Guides>>,
    fails: bool,
}

impl Denoise for Recorder {
    fn name(&self) -> &str {
        "recorder"
    }

    fn needs(&self) -> Needs {
        Needs { surfaces: true, variance: true }
    }

    fn denoise(&self, pixels: &mut [[f32; 4]], guides: &Guides) -> Result<(), String> {
        self.calls.lock().unwrap().push(guides.clone());
        pixels.fill([7.0, 7.0, 7.0, 1.0]);
        if self.fails { Err("out of paper".into()) } else { Ok(()) }
    }
}

/// A mirror that shows a green wall, 3 to its right.
fn periscope() -> Scene {
    let mut scene = stage(1.0);
    let mirror = shapes::quad(Vec3::ZERO, Vec3::new(2.0, 0.0, -2.0), Vec3::Y * 2.0);
    place(&mut scene, mirror, Material::metal(Vec3::ONE, 0.0));
    let wall = shapes::quad(Vec3::ZERO, Vec3::Z * 4.0, Vec3::Y * 4.0);
    let wall = place(&mut scene, wall, Material::matte(Vec3::new(0.1, 0.6, 0.1)));
    scene.get_mut(wall).unwrap().transform = DAffine3::from_translation(DVec3::X * 3.0);
    scene
}

#[test]
fn a_plugged_in_denoiser_runs_once_with_guides_that_see_through_mirrors() {
    for device in devices() {
        let (engine, own) =
            (Engine::new(device.clone(), &periscope()).unwrap(), Arc::new(Recorder::default()));
        let mut render = denoised(&engine, sharp(8, 6), Denoiser::External(own.clone()), 8);
        render.converge(8).unwrap();
        for _ in 0..2 {
            assert_eq!(mean(&render.read_pixels().unwrap()), Vec3::splat(7.0));
        }
        let [guides] = &own.calls.lock().unwrap()[..] else { panic!("it did not run just once") };
        assert_eq!((guides.width, guides.height, guides.variance.len()), (8, 6, 48));
        assert!(guides.variance.iter().any(|&own| own > 0.0));
        for pixel in 0..48 {
            assert_near(guides.albedo[pixel].into(), Vec3::new(0.1, 0.6, 0.1), 0.01, &device);
            assert_near(guides.normal[pixel].into(), Vec3::NEG_X, 0.01, &device);
            assert!((guides.distance[pixel] - 13.0).abs() < 0.01, "{}", guides.distance[pixel]);
        }
    }
}

#[test]
fn a_denoiser_that_fails_is_named_and_costs_no_samples() {
    let mut render = Engine::new(cpu(), &periscope()).unwrap().render(sharp(8, 6)).unwrap();
    render
        .set_denoiser(Denoiser::External(Arc::new(Recorder { fails: true, ..Recorder::default() })))
        .unwrap();
    let message = render.converge(3).unwrap_err().to_string();
    assert!(message.contains("recorder") && message.contains("out of paper"), "{message}");
    render.set_denoiser(Denoiser::None).unwrap();
    let picture = render.read_pixels().unwrap();
    assert!(picture.samples() == 3 && mean(&picture).y < 1.0);
}

#[test]
fn a_picture_that_is_denoised_in_strips_is_the_same() {
    let Some(adapter) = adapter() else { return };
    let shot = |bytes| {
        let device = open(&adapter, |options| options.buffer_bytes = Some(bytes)).unwrap();
        let engine = Engine::new(device, &demo::cornell()).unwrap();
        denoised(&engine, RenderSettings::new(200, 400).with_bounces(2), Denoiser::Atrous, 2)
            .read_pixels()
            .unwrap()
    };
    assert!(difference(&shot(4 << 20), &shot(128 << 20)) < 1e-5);
}

#[test]
fn the_wavelet_keeps_plain_sky_and_small_emitters() {
    let mut scene = stage(0.0);
    place(
        &mut scene,
        shapes::quad(Vec3::X * 0.5, Vec3::X * 0.5, Vec3::Y),
        Material::matte(Vec3::ONE),
    );
    place(
        &mut scene,
        shapes::quad(Vec3::new(0.53, 0.03, 1e-3), Vec3::X * 0.015, Vec3::Y * 0.015),
        Material::lamp(Vec3::splat(100.0)),
    );
    let spot = (0..1024).map(|index| [if index == 16 * 32 + 8 { 1e4 } else { 0.5 }; 4]).collect();
    let picture = scene.add(Texture::new(32, 32, Texels::Floats(spot)).unwrap());
    scene.surroundings_mut().background = Background::Picture(picture);
    let engine = Engine::new(cpu(), &scene).unwrap();
    for samples in [2, 16] {
        let render = denoised(&engine, sharp(32, 32), Denoiser::Atrous, samples);
        assert!(
            difference(&render.read_pixels().unwrap(), &render.read_samples().unwrap()) < 0.003
        );
    }
}
