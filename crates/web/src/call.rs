//! Everything that a page holds, and the calls that answer.

use std::collections::HashMap;

use raywright::scene::Material;
use raywright::{Device, DeviceChoice, DeviceOptions, Engine, Render, RenderSettings};
use serde::Deserialize;
use serde_json::{Value, json};
use wasm_bindgen::JsValue;

use crate::arrays::Arrays;
use crate::edit::Model;
use crate::failure::{Failure, parse};
use crate::ids::{Counter, Id};
use crate::{host, load, material, render, settings};

#[derive(Default)]
pub struct Session {
    counter: Counter,
    models: HashMap<Id, Model>,
    /// Each with its scene.
    engines: HashMap<Id, (Engine, Id)>,
    renders: HashMap<Id, (Render, Device, Id)>,
    /// Engines share it, and so its shaders.
    gpu: Option<Device>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Choice {
    Cpu,
    Webgpu,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Call {
    NewScene(Id),
    Load(Id, load::File),
    Flush(Id),
    Stage(Id, load::Staged),
    Bounds(Id),
    Nodes(Id),
    Materials(Id),
    Material(Id, Id),
    NewEngine(Id, Id, Choice),
    Update(Id),
    Rebuild(Id),
    NewRender(Id, Id, Box<settings::Patch>),
    Render(Id, render::Call),
    Dispose(Id),
}

fn find<'a, T>(all: &'a mut HashMap<Id, T>, id: Id, what: &str) -> Result<&'a mut T, Failure> {
    all.get_mut(&id).ok_or_else(|| Failure::argument(format!("the {what} was disposed of")))
}

fn report(engine: &Engine, changed: bool) -> Value {
    let last = engine.last_update();
    json!({
        "changed": changed,
        "milliseconds": last.time.as_secs_f64() * 1e3,
        "uploadedBytes": last.uploaded_bytes,
        "refits": last.trees.refits,
        "rebuilds": last.trees.rebuilds,
    })
}

impl Session {
    pub fn edit(&mut self, scene: Id, json: &str, arrays: &Arrays) {
        let Some(model) = self.models.get_mut(&scene) else { return };
        if let Err(failure) = parse(json).and_then(|edit| model.apply(edit, arrays)) {
            model.failed.get_or_insert((failure, 0)).1 += 1;
        }
    }

    pub fn call(&mut self, call: Call, arrays: &Arrays) -> Result<JsValue, Failure> {
        let Self { counter, models, engines, renders, gpu } = self;
        let answer = match call {
            Call::NewScene(id) => {
                models.insert(id, Model::default());
                Value::Null
            }
            Call::Load(id, file) => {
                let (model, facts) = file.import(arrays)?;
                models.insert(id, model);
                facts
            }
            Call::Flush(id) => flushed(models, id).map(|_| Value::Null)?,
            Call::Stage(id, staged) => flushed(models, id)?.stage(staged, counter)?,
            Call::Bounds(id) => flushed(models, id)?.bounds()?,
            Call::Nodes(id) => flushed(models, id)?.nodes(counter)?,
            Call::Materials(id) => flushed(models, id)?.materials(counter),
            Call::Material(id, own) => {
                material::describe(flushed(models, id)?.get::<Material>(own)?.clone())
            }
            Call::NewEngine(id, scene, choice) => {
                let model = flushed(models, scene)?;
                let engine = Engine::new(open(choice, gpu)?, &model.scene)?;
                let name = json!(engine.device().info().name);
                engines.insert(id, (engine, scene));
                name
            }
            Call::Update(id) => {
                let (engine, scene) = find(engines, id, "engine")?;
                let changed = engine.update(&flushed(models, *scene)?.scene)?;
                report(engine, changed)
            }
            Call::Rebuild(id) => {
                let (engine, scene) = find(engines, id, "engine")?;
                engine.rebuild(&flushed(models, *scene)?.scene)?;
                report(engine, true)
            }
            Call::NewRender(id, engine, patch) => {
                let (engine, scene) = find(engines, engine, "engine")?;
                let size = patch.width.zip(patch.height);
                let (width, height) =
                    size.ok_or(Failure::argument("a render needs a width and a height"))?;
                let mut render = engine.render(RenderSettings::new(width, height))?;
                patch.apply(&mut render, &find(models, *scene, "scene")?.ids)?;
                renders.insert(id, (render, engine.device().clone(), *scene));
                Value::Null
            }
            Call::Render(id, call) => {
                let (render, device, scene) = find(renders, id, "render")?;
                return call.make((render, device), find(models, *scene, "scene")?, counter);
            }
            Call::Dispose(id) => {
                drop((models.remove(&id), engines.remove(&id), renders.remove(&id)));
                Value::Null
            }
        };
        Ok(host::object(&answer, []))
    }
}

fn flushed(models: &mut HashMap<Id, Model>, id: Id) -> Result<&mut Model, Failure> {
    let model = find(models, id, "scene")?;
    model.flush().map(|()| model)
}

fn open(choice: Choice, gpu: &mut Option<Device>) -> Result<Device, Failure> {
    Ok(match (choice, &gpu) {
        (Choice::Cpu, _) => Device::open(&DeviceChoice::Cpu)?,
        (Choice::Webgpu, Some(known)) => known.clone(),
        (Choice::Webgpu, None) => {
            let mut options = DeviceOptions::default();
            options.buffer_bytes =
                Some(raywright::wgpu::Limits::default().max_storage_buffer_binding_size);
            gpu.insert(Device::open_with(&DeviceChoice::Named("WebGPU".into()), &options)?).clone()
        }
    })
}
