//! Calls on one render.

use js_sys::{Float32Array, Uint8Array, Uint8ClampedArray};
use raywright::{Device, DeviceKind, Goal, Render, Showing, Stop, TextureKind};
use serde::Deserialize;
use serde_json::{Value, json};
use wasm_bindgen::JsValue;

use crate::edit::Model;
use crate::failure::Failure;
use crate::host::object;
use crate::ids::Counter;
use crate::settings::{self, milliseconds};

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", rename_all_fields = "camelCase")]
pub enum Call {
    Set(Box<settings::Patch>),
    Status,
    Refine(f64),
    Converge { samples: u32, time_limit: f64, noise: Option<f32> },
    ReadPixels,
    ReadSrgb,
    Frame,
    Png,
    Pick(u32, u32),
}

fn status(render: &Render) -> Value {
    let status = render.status();
    let showing = match status.showing {
        Showing::Nothing => "nothing",
        Showing::Outdated => "outdated",
        Showing::Fallback => "preview",
        Showing::Current => "current",
    };
    json!({"samples": status.samples, "showing": showing})
}

impl Call {
    pub fn make(
        self,
        (render, device): (&mut Render, &Device),
        model: &mut Model,
        counter: &mut Counter,
    ) -> Result<JsValue, Failure> {
        let (width, height) = (render.settings().width, render.settings().height);
        let size = json!({"width": width, "height": height});
        Ok(match self {
            Self::Set(patch) => patch.apply(render, &model.ids).map(|()| JsValue::NULL)?,
            Self::Status => object(&status(render), []),
            Self::Refine(budget) => {
                render.refine(milliseconds(budget)?)?;
                object(&status(render), [])
            }
            Self::Converge { samples, time_limit, noise } => {
                let mut goal = Goal::from(samples).with_time_limit(milliseconds(time_limit)?);
                goal.noise = noise;
                let stop = match render.converge(goal)? {
                    Stop::Samples => "samples",
                    Stop::Noise => "noise",
                    Stop::Time | Stop::Cancelled => "time",
                };
                object(&status(render), [("stop", stop.into())])
            }
            Self::ReadPixels => {
                let picture = render.read_pixels()?;
                let data = Float32Array::from(picture.pixels().as_flattened());
                object(&size, [("data", data.into()), ("samples", picture.samples().into())])
            }
            Self::Frame if device.info().kind != DeviceKind::Cpu => {
                let (texture, (gpu, _)) = (render.texture(TextureKind::Display)?, device.wgpu()?);
                let (device, texture) = (gpu.as_webgpu().cloned(), texture.as_webgpu().cloned());
                object(&size, [("device", device.into()), ("texture", texture.into())])
            }
            Self::Frame | Self::ReadSrgb => {
                let data = Uint8ClampedArray::from(render.read_pixels()?.to_srgb().as_flattened());
                object(&size, [("data", data.into())])
            }
            Self::Png => {
                let file =
                    raywright_io::encode_png(width, height, &render.read_pixels()?.to_srgb())?;
                object(&size, [("data", Uint8Array::from(&*file).into())])
            }
            Self::Pick(x, y) => render.pick(x, y)?.map_or(JsValue::NULL, |own| {
                let found = json!({
                    "node": model.ids.of(own.node, counter),
                    "material": model.ids.of(own.material, counter),
                    "instance": own.instance,
                    "triangle": own.triangle,
                    "position": own.position.to_array(),
                    "normal": own.normal.to_array(),
                    "depth": own.depth,
                });
                object(&found, [])
            }),
        })
    }
}
