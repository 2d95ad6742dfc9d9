//! Refining, converging, previews and the options of a render.

use std::ops::ControlFlow;
use std::time::Duration;

use glam::Vec3;
use raywright::scene::{Material, Scene, demo, shapes};
use raywright::{
    Display, Engine, Error, Goal, Preview, Render, Resolution, SamplingPattern, Showing, Status,
    Stop, ToneMap,
};

use crate::fixture::*;

fn refine_until(render: &mut Render, done: impl Fn(Status) -> bool) {
    while !done(render.refine(Duration::ZERO).unwrap()) {}
}

#[test]
fn a_sample_is_spread_over_calls_and_shows_only_when_whole() {
    for device in devices() {
        let mut scene = stage(1.0);
        let mut engine = Engine::new(device, &scene).unwrap();
        let [mut large, mut other] = [2048, 8].map(|side| engine.render(sharp(side, 400)).unwrap());
        large.converge(1).unwrap();
        other.converge(3).unwrap();
        scene.set_environment(None);
        assert_eq!(large.status().showing, Showing::Current, "an edit counts from its commit");
        engine.update(&scene).unwrap();
        let status = large.refine(Duration::ZERO).unwrap();
        assert_eq!((status.samples, status.showing), (0, Showing::Outdated));
        assert!(status.partial > 0.0 && status.partial < 1.0);
        assert_eq!(mean(&large.read_pixels().unwrap()), Vec3::ONE);
        refine_until(&mut large, |status| status.samples == 1);
        assert_eq!(mean(&large.read_pixels().unwrap()), Vec3::ZERO);
        assert_eq!((other.samples(), mean(&other.read_pixels().unwrap())), (3, Vec3::ONE));
    }
}

#[test]
fn the_fallback_shows_until_the_first_sample() {
    for device in devices() {
        let mut scene = stage(1.0);
        place(
            &mut scene,
            shapes::quad(Vec3::X, Vec3::X, Vec3::Y),
            Material::matte(Vec3::splat(0.5)),
        );
        let mut engine = Engine::new(device, &scene).unwrap();
        let preview = Preview { bounces: 0, resolution: Resolution::Divided(16) };
        let mut render = engine.render(sharp(512, 512).with_fallback(preview)).unwrap();
        assert_eq!(render.status().showing, Showing::Nothing);
        for _ in 0..2 {
            refine_until(&mut render, |status| status.showing == Showing::Fallback);
            let shown = render.read_pixels().unwrap();
            assert_eq!((render.samples(), shown.width(), mean(&shown)), (0, 512, Vec3::splat(0.5)));
            assert_eq!((shown.pixels()[255][0], shown.pixels()[256][0]), (1.0, 0.0));
            refine_until(&mut render, |status| status.showing == Showing::Current);
            assert_near(
                mean(&render.read_pixels().unwrap()),
                Vec3::splat(0.75),
                1e-4,
                engine.device(),
            );
            scene.add(Material::default());
            engine.update(&scene).unwrap();
        }
    }
}

#[test]
fn a_frame_time_that_cannot_be_met_takes_the_lowest_resolution() {
    let engine = Engine::new(cpu(), &demo::cornell()).unwrap();
    let at = |resolution| picture(&engine, sharp(64, 64).with_resolution(resolution), 1);
    assert_eq!(at(Resolution::FrameTime(Duration::ZERO)), at(Resolution::Divided(16)));
    assert_eq!(at(Resolution::FrameTime(Duration::from_secs(3600))), at(Resolution::Full));
}

#[test]
fn display_changes_keep_the_samples() {
    let mut render = Engine::new(cpu(), &stage(0.125)).unwrap().render(sharp(2, 2)).unwrap();
    render.converge(5).unwrap();
    let mut display = Display::default();
    (display.exposure, display.tone_map) = (2.0, ToneMap::None);
    render.set_display(display).unwrap();
    let shown = render.read_pixels().unwrap();
    assert_eq!(
        (shown.samples(), shown.to_srgb()[0], shown.pixels()[0][0]),
        (5, [188, 188, 188, 255], 0.125)
    );
    display.exposure = f32::NAN;
    assert!(matches!(render.set_display(display), Err(Error::Number { .. })));
}

#[test]
fn cancelling_loses_nothing_and_a_time_limit_gives_a_picture() {
    for device in devices() {
        let (engine, settings) =
            (Engine::new(device, &demo::cornell()).unwrap(), sharp(48, 48).with_bounces(2));
        let mut render = engine.render(settings).unwrap();
        let at_once = |status: Status| {
            if status.is_compiling { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
        };
        assert_eq!(render.converge_with(1000, at_once), Ok(Stop::Cancelled));
        assert_eq!(render.converge(70), Ok(Stop::Samples));
        assert_eq!(render.read_pixels().unwrap(), picture(&engine, settings, 70));

        let mut render = engine.render(settings).unwrap();
        assert_eq!(render.converge(Goal::time(Duration::ZERO)), Ok(Stop::Time));
        assert_eq!(render.read_pixels().unwrap(), picture(&engine, settings, 1));
    }
}

#[test]
fn ranges_of_samples_average_to_the_whole() {
    for device in devices() {
        let engine = Engine::new(device, &demo::cornell()).unwrap();
        let part =
            |offset, samples| picture(&engine, sharp(16, 16).with_sample_offset(offset), samples);
        let (first, second, whole) = (part(0, 5), part(5, 11), part(0, 16));
        for ((a, b), whole) in colors(&first).zip(colors(&second)).zip(colors(&whole)) {
            assert_near((5.0 * a + 11.0 * b) / 16.0, whole, 1e-5, engine.device());
        }
    }
}

#[test]
fn a_noise_target_spends_samples_where_the_noise_is() {
    let mut scene = stage(1.0);
    let veil = Material {
        alpha_mode: raywright::scene::AlphaMode::Blend,
        opacity: 0.5,
        ..Material::matte(Vec3::ZERO)
    };
    place(&mut scene, shapes::quad(Vec3::X, Vec3::X, Vec3::Y), veil);
    for device in devices() {
        let engine = Engine::new(device, &scene).unwrap();
        let goal = Goal::from(100_000).with_noise(0.05);
        let mut render = engine.render(sharp(32, 32)).unwrap();
        assert_eq!(render.converge(goal), Ok(Stop::Noise));
        // A coin has a relative error of 0.05 after 385 throws, and the next check is at 512.
        let (status, found) = (render.status(), render.read_pixels().unwrap());
        assert!(status.samples == 512 && status.mean_samples < 300.0, "{status:?}");
        let veiled = Vec::from_iter(
            colors(&found).enumerate().filter(|(i, _)| i % 32 >= 16).map(|(_, color)| color.x),
        );
        let error =
            (veiled.iter().map(|value| (value / 0.5 - 1.0).powi(2)).sum::<f32>() / 512.0).sqrt();
        assert!((0.04..0.06).contains(&error), "{error}");

        let mut again = engine.render(sharp(32, 32)).unwrap();
        again.converge(7).unwrap();
        again.converge(goal).unwrap();
        assert_eq!(again.read_pixels().unwrap(), found);
        render.converge(512).unwrap();
        assert_eq!(render.read_pixels().unwrap(), picture(&engine, sharp(32, 32), 512));
    }
}

#[test]
fn a_clamp_is_off_by_default_and_keeps_the_hue() {
    let mut scene = stage(0.0);
    place(&mut scene, card(), Material::lamp(Vec3::new(8e5, 4e5, 0.0)));
    for device in devices() {
        let engine = Engine::new(device, &scene).unwrap();
        assert_eq!(mean(&picture(&engine, sharp(2, 2), 1)).x, 8e5);
        assert_near(
            mean(&picture(&engine, sharp(2, 2).with_clamp(2.0), 1)),
            Vec3::new(2.0, 1.0, 0.0),
            1e-5,
            engine.device(),
        );
    }
}

#[test]
fn patterns_and_candidates_change_the_noise_and_not_the_mean() {
    let mut scene: Scene = stage(0.0);
    place(&mut scene, card(), Material::metal(Vec3::ONE, 0.5));
    for index in 0..12 {
        let centre =
            (glam::Vec2::from_angle(index as f32) * 1.5 * (2.0 + index as f32)).extend(11.0);
        place(
            &mut scene,
            shapes::quad(centre, Vec3::Y * 0.3, Vec3::X * 0.3),
            Material::lamp(Vec3::splat(50.0)),
        );
    }
    for device in devices() {
        let engine = Engine::new(device, &scene).unwrap();
        let plain = sharp(32, 32).with_bounces(1);
        let truth = picture(&engine, plain, 256);
        let error = |settings| {
            let found = picture(&engine, settings, 64);
            assert_near(mean(&found) / mean(&truth), Vec3::ONE, 0.015, engine.device());
            colors(&found).zip(colors(&truth)).map(|(a, b)| a.distance_squared(b)).sum::<f32>()
        };
        let independent = plain.with_pattern(SamplingPattern::Independent);
        assert!(3.0 * error(plain.with_seed(1)) < error(independent));
        assert!(3.0 * error(independent.with_light_candidates(8)) < error(independent));
    }
}

#[test]
fn a_noise_target_is_reached_beside_pixels_that_stopped_early() {
    let mut render = Engine::new(cpu(), &demo::cornell()).unwrap().render(sharp(32, 32)).unwrap();
    assert_eq!(render.converge(Goal::from(20_000).with_noise(0.2)), Ok(Stop::Noise));
}

#[test]
fn renders_run_from_the_callers_own_thread_pool() {
    use rayon::prelude::*;
    let mut scene = stage(1.0);
    let node = place(&mut scene, card(), Material::default());
    let mut engine = Engine::new(cpu(), &scene).unwrap();
    let mut renders = [4, 4, 4, 128].map(|side| engine.render(sharp(side, side)).unwrap());
    for _ in 0..20 {
        scene.get_mut(node).unwrap().transform.translation.x += 0.01;
        engine.update(&scene).unwrap();
        assert!(renders.par_iter_mut().all(|render| render.converge(2) == Ok(Stop::Samples)));
    }
}
