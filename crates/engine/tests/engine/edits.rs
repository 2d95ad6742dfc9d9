//! However a scene came about, it renders as it would have if it had been built that way.

use glam::{Affine3, DAffine3, DVec3, Vec3};
use raywright::scene::{
    Background, Batch, Camera, Material, Node, Rect, Scene, SceneError, look_at, shapes,
};
use raywright::{BuildQuality, Engine, Error, Picture};

use crate::fixture::*;
use crate::shuffle::Shuffle;

const SIDE: u32 = 32;

fn assert_same_surfaces(edited: &Engine, fresh: &Engine, context: &str) {
    let renders = [edited, fresh].map(|engine| engine.render(sharp(SIDE, SIDE)).unwrap());
    let [found, expected] =
        renders.each_ref().map(|render| floats(render, raywright::Aov::Depth, None).remove(0));
    // An instance and its flattened copy round differently, which may decide a ray on a silhouette.
    let wrong = found.iter().zip(&expected).filter(|&(a, b)| (a - b).abs() > 1e-3 * b).count();
    assert!(wrong <= 1, "{wrong} depths differ: {context}");
    let differs = |step: &u32| {
        let pick =
            |render: &raywright::Render| render.pick(4 + step % 5 * 6, 4 + step / 5 * 6).unwrap();
        let [a, b] = renders.each_ref().map(|render| {
            pick(render).map(|own| (own.node, own.instance, own.triangle, own.material))
        });
        a != b
    };
    assert!((0..25).filter(differs).count() <= wrong, "picks differ: {context}");
}

/// In each quarter, the sum of the differences must be within 4.5 of its own standard deviations.
fn assert_same_light(found: &Picture, expected: &Picture, context: &str) {
    let differences = || colors(found).zip(colors(expected)).map(|(a, b)| a - b);
    let side = SIDE as usize / 2;
    let squares =
        blocks(differences().map(|difference| difference * difference), SIDE as usize, side);
    for (mean, square) in blocks(differences(), SIDE as usize, side).into_iter().zip(squares) {
        assert!(
            mean.abs().cmple(4.5 * square.powf(0.5) / side as f32 + 1e-4).all(),
            "{mean}: {context}"
        );
    }
}

#[test]
fn any_edits_give_what_a_fresh_engine_gives() {
    let qualities = [BuildQuality::Balanced, BuildQuality::Best, BuildQuality::Fast];
    for (devices, seeds) in [(vec![cpu()], 0..40), (devices(), 40..46)] {
        for seed in seeds {
            let mut shuffle = Shuffle::new(seed);
            let mut engines = Vec::from_iter(
                devices.iter().map(|device| Engine::new(device.clone(), &shuffle.scene).unwrap()),
            );
            for round in 1..=60 {
                (0..=round % 5).for_each(|_| shuffle.step());
                let quality = qualities[round / 25];
                // The later engines skip rounds, and so have more to catch up with.
                for engine in engines.iter_mut().take(if round % 3 == 0 { 3 } else { 1 }) {
                    let context = format!("seed {seed}, round {round}, {:?}", engine.device());
                    engine.set_quality(quality);
                    engine.update(&shuffle.scene).expect(&context);
                    if round % 21 == 0 || round == 30 {
                        engine.flatten().unwrap();
                    }
                    if round % 6 != 0 {
                        continue;
                    }
                    let fresh =
                        Engine::with_quality(engine.device().clone(), &shuffle.scene, quality)
                            .unwrap();
                    assert_same_surfaces(engine, &fresh, &context);
                    let shoot =
                        |engine: &Engine| picture(engine, sharp(SIDE, SIDE).with_bounces(3), 8);
                    let expected = shoot(&fresh);
                    assert_same_light(&shoot(engine), &expected, &context);
                    if round == 60 {
                        engine.rebuild(&shuffle.scene).unwrap();
                        assert_eq!(shoot(engine), expected, "{context}");
                    }
                }
            }
        }
    }
}

#[test]
fn instances_that_come_move_and_go_one_by_one_are_all_found() {
    for device in devices() {
        let (mut scene, mut random) = (stage(0.0), fastrand::Rng::with_seed(1));
        let batch = scene.add(Batch::default());
        let node = Node::batch(scene.add(shapes::sphere(0)), scene.add(Material::default()), batch);
        scene.add(node);
        let mut engine = Engine::new(device, &scene).unwrap();
        for step in 0..9000 {
            let place = Vec3::from([(); 3].map(|()| 2.0 * random.f32() - 1.0));
            let pose = Affine3::from_translation(place) * Affine3::from_scale(Vec3::splat(0.03));
            let batch = scene.get_mut(batch).unwrap();
            let index = random.usize(..batch.count().max(1));
            match (step / 3000, random.u8(..4)) {
                (0, _) | (1, 0) => _ = batch.push(pose),
                (1, 1) | (2, 1..) => batch.swap_remove(index).unwrap(),
                _ => batch.transforms_mut(index..=index).unwrap()[0] = pose,
            }
            engine.update(&scene).unwrap();
            if step % 1000 == 999 {
                assert_same_surfaces(
                    &engine,
                    &Engine::new(engine.device().clone(), &scene).unwrap(),
                    &format!("step {step}"),
                );
            }
        }
    }
}

#[test]
fn a_long_render_flattens_what_has_moved_and_a_short_one_does_not() {
    let mut scene = stage(1.0);
    let [moved, _] =
        [0, 1].map(|level| place(&mut scene, shapes::sphere(level), Material::default()));
    let mut engine = Engine::new(cpu(), &scene).unwrap();
    // Leaving the flat tree refits it, and entering the empty top-level one builds that.
    for (samples, was_flat) in [(1, true), (1 << 18, false), (1, true)] {
        scene.get_mut(moved).unwrap().transform.translation.x += 0.1;
        engine.update(&scene).unwrap();
        assert_eq!(engine.last_update().trees.rebuilds > 0, was_flat);
        picture(&engine, sharp(1, 1), samples);
    }
}

#[test]
fn colours_tint_base_colour_and_only_unlit_emission() {
    let tint = Vec3::new(0.5, 1.0, 4.0);
    let half = Vec3::splat(0.5);
    let cases = [
        (Material::matte(half), Vec3::new(0.25, 0.5, 1.0)),
        (Material::lamp(half), half),
        (Material::unlit(half), half * tint),
    ];
    for device in devices() {
        for (material, expected) in cases.clone() {
            let mut scene = stage(1.0);
            let batch = scene.add(Batch::new(vec![Affine3::NAN, Affine3::IDENTITY]));
            let node = Node::batch(scene.add(card()), scene.add(material), batch);
            scene.add(node);
            let mut engine = Engine::new(device.clone(), &scene).unwrap();
            scene.get_mut(batch).unwrap().colors_mut(1..).unwrap()[0] = tint;
            // What is stored beyond the count comes back.
            for count in [0, 2] {
                scene.get_mut(batch).unwrap().set_count(count).unwrap();
                engine.update(&scene).unwrap();
            }
            assert_near(mean(&picture(&engine, sharp(4, 4), 4)), expected, 1e-4, &device);
        }
    }
}

#[test]
fn a_background_is_seen_and_lights_nothing() {
    for device in devices() {
        let mut scene = stage(1.0);
        scene.surroundings_mut().background = Background::Color(Vec3::X * 9.0);
        place(
            &mut scene,
            shapes::quad(Vec3::X, Vec3::X, Vec3::Y),
            Material::matte(Vec3::splat(0.5)),
        );
        let found = shoot(&device, &scene, sharp(2, 2), 4);
        colors(&found)
            .zip([Vec3::X * 9.0, Vec3::splat(0.5)])
            .for_each(|(a, b)| assert_near(a, b, 1e-5, &device));
    }
}

#[test]
fn the_origin_follows_the_camera_to_a_far_object_and_only_then() {
    let (mut scene, far) = (Scene::new(), DVec3::splat(1e9));
    let camera =
        scene.add_camera(Camera::Perspective { yfov: 0.1 }, look_at(DVec3::Z * 5.0, DVec3::ZERO));
    place(&mut scene, card(), Material::default());
    let node = place(&mut scene, card(), Material::default());
    scene.get_mut(node).unwrap().transform = DAffine3::from_translation(far);
    let mut engine = Engine::new(cpu(), &scene).unwrap();
    for (eye, rebuilds) in
        [(DVec3::Z * 500.0, 0), (far + DVec3::Z * 5.25, 1), (far + DVec3::Z * 7.5, 0)]
    {
        scene.get_mut(camera).unwrap().transform = DAffine3::from_translation(eye);
        engine.update(&scene).unwrap();
        assert_eq!(engine.last_update().trees.rebuilds, rebuilds);
        let pick = engine.render(sharp(1, 1)).unwrap().pick(0, 0).unwrap().unwrap();
        assert!((pick.depth - eye.z % 1e9).abs() < 1e-4 && pick.normal == Vec3::Z, "{pick:?}");
        assert!(pick.position.distance(eye.with_z(eye.z - pick.depth)) < 1e-4);
    }
}

#[test]
fn a_refused_edit_changes_neither_the_scene_nor_the_engine() {
    let mut scene = stage(1.0);
    let (mesh, material, batch) = (
        scene.add(card()),
        scene.add(Material::default()),
        scene.add(Batch::new(vec![Affine3::IDENTITY])),
    );
    let texture = scene.add(
        raywright::scene::Texture::new(1, 1, raywright::scene::Texels::Floats(vec![[1.0; 4]]))
            .unwrap(),
    );
    let node = scene.add(Node::batch(mesh, material, batch));
    let mut engine = Engine::new(cpu(), &scene).unwrap();
    let before = picture(&engine, sharp(4, 4), 2);

    let bad_range = |start, end, len| Err(SceneError::BadRange { start, end, len });
    let own = scene.get_mut(batch).unwrap();
    assert_eq!(own.transforms_mut(1..2).map(drop), bad_range(1, 2, 1));
    assert_eq!((own.set_count(2), own.swap_remove(1)), (bad_range(0, 2, 1), bad_range(1, 2, 1)));
    assert!(
        own.set_colors(Some(vec![])).is_err()
            && own.colors_mut(..9).is_err()
            && own.colors().is_none()
    );
    let own = scene.get_mut(mesh).unwrap();
    assert_eq!(
        own.set_triangles(0, &[[0, 1, 4]]),
        Err(SceneError::VertexOutOfRange { index: 4, count: 4 })
    );
    assert_eq!(own.normals_mut(..).map(drop), Err(SceneError::NoSuchAttribute("normals")));
    assert_eq!(own.set_face_materials(2, &[1]), bad_range(2, 3, 2));
    let own = scene.get_mut(texture).unwrap();
    assert_eq!(own.write_floats(Rect::sized(2, 1), &[[0.0; 4]; 2]), bad_range(0, 2, 1));
    assert_eq!(
        own.write_bytes(Rect::sized(1, 1), &[[0; 4]]),
        Err(SceneError::WrongTexels("bytes"))
    );
    assert_eq!(Scene::new().get_mut(node).map(drop), Err(SceneError::StaleHandle("node")));
    assert!(!engine.update(&scene).unwrap());

    // Each comes with a valid edit, which must wait too.
    scene.get_mut(material).unwrap().base_color = Vec3::X;
    let mut assert_refused = |scene: &Scene, expected: SceneError| {
        assert!(
            matches!(engine.update(scene), Err(Error::Scene { cause, .. }) if cause == expected)
        );
        assert_eq!(picture(&engine, sharp(4, 4), 2), before);
    };
    scene.get_mut(node).unwrap().parent = Some(node);
    assert_refused(&scene, SceneError::Cycle);
    scene.get_mut(node).unwrap().parent = None;
    scene.get_mut(mesh).unwrap().set_face_materials(0, &[3]).unwrap();
    assert_refused(&scene, SceneError::WrongLength { what: "materials", expected: 4, found: 1 });
    scene.get_mut(mesh).unwrap().set_face_materials(0, &[0]).unwrap();
    scene.remove(batch).unwrap();
    assert_refused(&scene, SceneError::StaleHandle("batch"));
    scene.get_mut(node).unwrap().object.as_mut().unwrap().batch = None;
    assert!(engine.update(&scene).unwrap());
    assert!(mean(&picture(&engine, sharp(4, 4), 2)).y < 0.1);
}

#[test]
fn what_an_unedited_user_needs_cannot_be_removed() {
    for kind in 0..3 {
        let mut shuffle = Shuffle::new(3);
        let mut engine = Engine::new(cpu(), &shuffle.scene).unwrap();
        let scene = &mut shuffle.scene;
        let object = scene.iter::<Node>().find_map(|(_, node)| node.object.clone()).unwrap();
        let map = scene
            .iter::<Material>()
            .find_map(|(_, own)| own.maps.values().next().copied())
            .unwrap();
        match kind {
            0 => drop(scene.remove(object.mesh)),
            1 => drop(scene.remove(object.materials[1])),
            _ => drop(scene.remove(map.texture)),
        }
        // These take the freed slots.
        (_, _) = (scene.add(card()), scene.add(Material::default()));
        assert!(matches!(
            engine.update(scene),
            Err(Error::Scene { cause: SceneError::StaleHandle(_), .. })
        ));
    }
}
