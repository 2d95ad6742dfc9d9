//! Ray queries see what our own traversal sees.

use glam::{Affine3, DAffine3, DVec3, Vec3};
use raywright::scene::{Batch, Material, Node, shapes};
use raywright::{Aov, Device, Engine};

use crate::fixture::*;

/// Our own traversal, and ray queries. CI says for which of its drivers it expects them.
fn both() -> Option<[Device; 2]> {
    assert!(ray_gpu().is_some() || std::env::var_os("EXPECT_RAY_QUERIES").is_none());
    Some([gpu()?, ray_gpu()?])
}

#[test]
fn they_give_the_same_pictures_and_are_the_default() {
    let Some(devices) = both() else { return };
    let scene = raywright::scene::demo::cornell();
    let engines = devices.map(|device| Engine::new(device, &scene).unwrap());
    assert_eq!(engines.each_ref().map(Engine::uses_ray_queries), [false, true]);
    let [own, queried] = engines.map(|engine| picture(&engine, sharp(32, 32), 16));
    assert!(difference(&own, &queried) < 1e-3);

    let declined = open(&adapter().unwrap(), |options| options.ray_queries = false).unwrap();
    assert!(!Engine::new(declined, &scene).unwrap().uses_ray_queries());
}

#[test]
fn they_follow_edits_of_a_crowd() {
    let Some(devices) = both() else { return };
    let (mut scene, mut random) = (stage(1.0), fastrand::Rng::with_seed(1));
    let mut pose = || {
        let at = Vec3::from([(); 3].map(|()| 2.0 * random.f32() - 1.0));
        Affine3::from_translation(at) * Affine3::from_scale(Vec3::splat(0.08))
    };
    let (mesh, paint) = (scene.add(shapes::sphere(1)), scene.add(Material::default()));
    let batch = scene.add(Batch::new((0..300).map(|_| pose()).collect()));
    scene.add(Node::batch(mesh, paint, batch));
    let mut engines = devices.map(|device| Engine::new(device, &scene).unwrap());
    // Enough rounds to settle several times, with ghosts and restless bodies between.
    for round in 0..40 {
        let first = round * 37 % 280;
        scene
            .get_mut(batch)
            .unwrap()
            .transforms_mut(first..first + 5)
            .unwrap()
            .fill_with(&mut pose);
        if round % 16 == 9 {
            scene.get_mut(mesh).unwrap().positions_mut(0..1).unwrap()[0] *= 1.5;
        }
        let [own, queried] = engines.each_mut().map(|engine| {
            engine.update(&scene).unwrap();
            floats(&engine.render(sharp(48, 48)).unwrap(), Aov::Depth, None).remove(0)
        });
        assert!(own.iter().zip(queried).all(|(a, b)| (a - b).abs() < 1e-3), "round {round}");
    }
    assert!(engines[1].uses_ray_queries());
}

#[test]
fn motion_blur_goes_back_to_our_own_traversal() {
    let Some([_, device]) = both() else { return };
    let mut scene = stage(1.0);
    let node = place(&mut scene, card(), Material::matte(Vec3::ZERO));
    let mut engine = Engine::new(device, &scene).unwrap();
    scene.get_mut(node).unwrap().closing = Some(DAffine3::from_translation(DVec3::X * 2.0));
    engine.update(&scene).unwrap();
    assert!(!engine.uses_ray_queries());
    assert_near(
        mean(&picture(&engine, sharp(16, 16), 64)),
        Vec3::splat(0.5),
        0.01,
        engine.device(),
    );
}
