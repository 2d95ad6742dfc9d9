//! What very many edits do to memory and to tracing.

use std::path::Path;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use glam::{Affine3, DVec3, Vec3};
use raywright::scene::{Batch, Environment, Material, Node, Scene, shapes};
use raywright::{Device, DeviceKind, Engine, RenderSettings};
use serde_json::{Value, json};

use crate::field::{self, Field};
use crate::{Print, backend, edits, rounded};

const EDITS: usize = 100_000;
const FRAMES: usize = 1000;

pub fn run(device: &Device, model: Option<&Path>, print: Print<'_>) -> Result<()> {
    for instances in [1000, 100_000] {
        let edit = |field: &mut Field, step| {
            Ok(edits::SMALL[field.random.usize(..edits::SMALL.len())].1(field, step)?)
        };
        print(wear(
            device,
            &format!("edits_{instances}"),
            Field::new(instances),
            |own| &own.scene,
            EDITS,
            edit,
        )?)?;
    }
    let deform = |field: &mut Field, step: usize| {
        field::wave(field.edit(field.cloth).positions_mut(..)?, 0.05 * step as f32);
        Ok(())
    };
    print(wear(device, "deformation", Field::new(1000), |own| &own.scene, FRAMES, deform)?)?;
    let Some(model) = model else { return Ok(()) };
    let mut scene = raywright_io::load_model(model)?.scene;
    scene.set_environment(Some(Environment::studio()));
    let objects = scene.iter::<Node>().filter(|(_, node)| node.object.is_some());
    let (objects, mut random) = (
        Vec::from_iter(objects.map(|(handle, node)| (handle, node.transform))),
        fastrand::Rng::with_seed(1),
    );
    let shake = |scene: &mut Scene, _| {
        let &(node, rest) = random.choice(&objects).context("the model has no objects")?;
        scene.get_mut(node)?.transform.translation =
            rest.translation + 0.1 * DVec3::from([(); 3].map(|()| random.f64() - 0.5));
        Ok(())
    };
    print(wear(device, "model", scene, |own| own, EDITS, shake)?)
}

fn wear<T>(
    device: &Device,
    name: &str,
    mut state: T,
    scene: impl Fn(&T) -> &Scene,
    steps: usize,
    mut edit: impl FnMut(&mut T, usize) -> Result<()>,
) -> Result<Value> {
    let mut engine = Engine::new(device.clone(), scene(&state))?;
    let (mut early, mut rebuilds) = (0, 0);
    let held = |engine: &Engine| engine.memory().packed + engine.memory().index;
    for step in 0..steps {
        edit(&mut state, step)?;
        engine.update(scene(&state))?;
        rebuilds += engine.last_update().trees.rebuilds;
        if step == steps / 10 {
            early = held(&engine);
        }
    }
    let fresh = Engine::new(device.clone(), scene(&state))?;
    let final_mb = rounded(held(&engine) as f64 / 1e6);
    let ratio =
        |samples: u32| Ok(trace(&engine, samples)?.div_duration_f64(trace(&fresh, samples)?));
    let mut short = (0..15).map(|_| ratio(2)).collect::<Result<Vec<_>>>()?;
    short.sort_by(f64::total_cmp);
    Ok(json!({
        "case": name,
        "backend": backend(device),
        "updates": steps,
        "rebuilds": rebuilds,
        "early_mb": rounded(early as f64 / 1e6),
        "final_mb": final_mb,
        "fresh_mb": rounded(held(&fresh) as f64 / 1e6),
        "ratio_2_spp": rounded(short[7]),
        "ratio_128_spp": rounded(ratio(128)?),
    }))
}

fn trace(engine: &Engine, samples: u32) -> Result<Duration> {
    let scale = if engine.device().info().kind == DeviceKind::Gpu { 6 } else { 1 };
    let mut render =
        engine.render(RenderSettings::new(320 * scale, 180 * scale).with_bounces(4))?;
    render.wait_for_shaders()?;
    let start = Instant::now();
    render.converge(samples)?;
    Ok(start.elapsed())
}

/// The growth of the process for a scene and an engine with a million coloured instances.
pub fn memory(device: &Device) -> Result<Value> {
    const INSTANCES: usize = 1_000_000;
    let resident = || {
        memory_stats::memory_stats()
            .map(|stats| stats.physical_mem)
            .context("the system tells no memory use")
    };
    let mut scene = Scene::new();
    let mut engine = Engine::new(device.clone(), &scene)?;
    engine.render(RenderSettings::new(8, 8))?.converge(1)?;
    let before = resident()?;
    let pose = |index: usize| {
        Affine3::from_translation(
            3.0 * Vec3::new((index % 1000) as f32, 0.0, (index / 1000) as f32),
        )
    };
    let mut batch = Batch::new((0..INSTANCES).map(pose).collect());
    batch.set_colors(Some(vec![Vec3::ONE; INSTANCES]))?;
    let node =
        Node::batch(scene.add(shapes::sphere(2)), scene.add(Material::default()), scene.add(batch));
    scene.add(node);
    engine.update(&scene)?;
    engine.render(RenderSettings::new(8, 8))?.converge(1)?;
    Ok(json!({
        "backend": backend(device),
        "instances": INSTANCES,
        "build_s": rounded(engine.last_update().time.as_secs_f64()),
        "bytes_each": resident()?.saturating_sub(before) / INSTANCES,
    }))
}
