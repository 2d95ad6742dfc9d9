//! The edits of `raybench/renderers/edits.py`, timed in the same way.

use std::path::PathBuf;
use std::time::Instant;

use anyhow::{Context, Result};
use glam::{DVec3, Vec3};
use raywright::scene::{Material, Node, Scene};
use raywright::{Device, Engine, PixelFilter, RenderSettings};
use serde_json::{Value, json};

use crate::median;

#[derive(clap::Args)]
pub struct Arguments {
    model: PathBuf,
    #[arg(long)]
    env: Option<PathBuf>,
    #[arg(long)]
    bounces: u32,
    /// The side of the picture
    #[arg(long)]
    size: u32,
    #[arg(long)]
    repeats: usize,
    /// The name of the node to move and deform
    #[arg(long)]
    node: String,
    /// The name of the material to recolour
    #[arg(long)]
    material: String,
}

type Edit<'a> = &'a dyn Fn(&mut Scene, f32) -> Result<()>;

pub fn run(device: &Device, arguments: &Arguments) -> Result<Value> {
    let mut scene = raywright_io::load_model(&arguments.model)?.scene;
    scene
        .set_environment(arguments.env.as_deref().map(raywright_io::load_environment).transpose()?);
    let (node, own) =
        scene.iter::<Node>().find(|(_, own)| own.name == arguments.node).context("no such node")?;
    let (material, _) = scene
        .iter::<Material>()
        .find(|(_, own)| own.name == arguments.material)
        .context("no such material")?;
    let (rest, mesh) =
        (own.transform.translation, own.object.as_ref().context("the node draws nothing")?.mesh);
    let positions = scene.get(mesh)?.positions().to_vec();

    let edits: [(&str, Edit<'_>); 4] = [
        ("no_edit", &|_, _| Ok(())),
        ("move_object", &|scene, step| {
            scene.get_mut(node)?.transform.translation = rest + DVec3::Y * 0.02 * f64::from(step);
            Ok(())
        }),
        ("change_color", &|scene, step| {
            scene.get_mut(material)?.base_color = Vec3::new(0.08 * step, 0.5, 0.3);
            Ok(())
        }),
        ("move_vertices", &|scene, step| {
            let moved = scene.get_mut(mesh)?.positions_mut(..)?;
            moved
                .iter_mut()
                .zip(&positions)
                .for_each(|(moved, rest)| *moved = *rest * (1.0 + 0.02 * step));
            Ok(())
        }),
    ];
    let mut engine = Engine::new(device.clone(), &scene)?;
    let settings = RenderSettings::new(arguments.size, arguments.size)
        .with_bounces(arguments.bounces)
        .with_filter(PixelFilter::Box);
    let shoot = |engine: &Engine| {
        let mut render = engine.render(settings)?;
        render.converge(1)?;
        render.read_pixels()
    };
    let (mut report, mut total, mut unseen) = (json!({ "spp": 1 }), 0.0, Vec::new());
    for (name, edit) in edits {
        let (before, mut times) = (shoot(&engine)?, Vec::new());
        for step in 1..=arguments.repeats + 1 {
            let start = Instant::now();
            edit(&mut scene, step as f32)?;
            engine.update(&scene)?;
            shoot(&engine)?;
            times.push(start.elapsed());
        }
        let seconds = median(&mut times[1..]).as_secs_f64();
        (report[format!("{name}_s")], report[format!("{name}_first_s")]) =
            (seconds.into(), times[0].as_secs_f64().into());
        if name != "no_edit" {
            total += seconds;
            unseen.extend((shoot(&engine)? == before).then_some(name));
        }
    }
    (report["edits_s"], report["edits_not_seen"]) = (total.into(), unseen.into());
    Ok(report)
}
