//! `raywright info`.

use std::io::Write;

use anyhow::Result;
use raywright::scene::{Camera, LightShape, Material, Mesh, Node, Placed, Texels, Texture};
use raywright_io::Import;
use serde::Serialize;

use crate::command::InfoArguments;
use crate::{harmless, presets, source};

/// The text names no more of each kind than this. JSON names all.
const MOST_NAMED: usize = 12;

#[derive(Default, Serialize)]
struct Info {
    /// As drawn.
    triangles: u64,
    /// Counting a shared mesh once.
    unique_triangles: u64,
    meshes: usize,
    instances: u64,
    nodes: usize,
    materials: Vec<String>,
    textures: Vec<Size>,
    cameras: Vec<Kind>,
    lights: Vec<Kind>,
    clips: Vec<Clip>,
    scenes: Vec<String>,
    variants: Vec<String>,
    bounds: Option<Bounds>,
    warnings: Vec<String>,
}

#[derive(Serialize)]
struct Size {
    width: u32,
    height: u32,
    bytes: usize,
}

#[derive(Serialize)]
struct Kind {
    name: String,
    #[serde(rename = "type")]
    kind: &'static str,
}

#[derive(Serialize)]
struct Clip {
    name: String,
    seconds: f64,
}

#[derive(Serialize)]
struct Bounds {
    min: [f64; 3],
    max: [f64; 3],
}

pub fn run(InfoArguments { file, json, model }: InfoArguments) -> Result<()> {
    let info = Info::new(source::import(&file, presets::scene_file(&file)?, &model)?)?;
    let text = if json { serde_json::to_string_pretty(&info)? + "\n" } else { info.text() };
    Ok(std::io::stdout().write_all(text.as_bytes())?)
}

impl Info {
    fn new(import: Import) -> Result<Self> {
        let Import { scene, animation, cameras, scenes, variants, warnings, .. } = import;
        let clips = animation.clips().iter();
        let mut info = Self {
            unique_triangles: scene
                .iter::<Mesh>()
                .map(|(_, own)| own.triangles().len() as u64)
                .sum(),
            meshes: scene.iter::<Mesh>().count(),
            nodes: scene.iter::<Node>().count(),
            materials: scene.iter::<Material>().map(|(_, own)| own.name.clone()).collect(),
            textures: scene.iter::<Texture>().map(|(_, own)| size(own)).collect(),
            clips: clips
                .map(|own| Clip { name: own.name.clone(), seconds: own.duration() })
                .collect(),
            scenes,
            variants,
            warnings,
            ..Self::default()
        };
        for (node, own_name) in cameras {
            let Node { name, camera, .. } = scene.get(node)?;
            let name = if name.is_empty() { own_name } else { name.clone() };
            info.cameras.extend(camera.map(|own| Kind { name, kind: camera_kind(own) }));
        }
        let placed = scene.placed_nodes()?;
        for Placed { node, .. } in &placed {
            info.lights.extend(
                node.light.map(|own| Kind { name: node.name.clone(), kind: light_kind(own.shape) }),
            );
        }
        scene.for_each_instance(|_, mesh, _| {
            info.instances += 1;
            info.triangles += mesh.triangles().len() as u64;
        })?;
        info.bounds =
            scene.bounds()?.map(|own| Bounds { min: own.low.into(), max: own.high.into() });
        Ok(info)
    }

    fn text(&self) -> String {
        let names = |all: &[String]| listed(all.iter().map(|name| format!("\"{name}\"")));
        let kinds = |all: &[Kind]| {
            listed(all.iter().map(|Kind { name, kind }| format!("\"{name}\" ({kind})")))
        };
        let clips =
            self.clips.iter().map(|Clip { name, seconds }| format!("\"{name}\" ({seconds:.2} s)"));
        let megabytes =
            self.textures.iter().map(|own| own.bytes as f64 / 1e6).fold(0.0, |a, b| a + b);
        let bounds = |&Bounds { min, max }: &Bounds| {
            format!("{:?} to {:?}", min.map(|v| v as f32), max.map(|v| v as f32))
        };
        let rows = [
            ("triangles", format!("{} drawn, {} stored", self.triangles, self.unique_triangles)),
            ("meshes", self.meshes.to_string()),
            ("instances", self.instances.to_string()),
            ("nodes", self.nodes.to_string()),
            ("materials", names(&self.materials)),
            ("textures", format!("{}, of {megabytes:.1} MB", self.textures.len())),
            ("cameras", kinds(&self.cameras)),
            ("lights", kinds(&self.lights)),
            ("clips", listed(clips)),
            ("scenes", names(&self.scenes)),
            ("variants", names(&self.variants)),
            ("bounds", self.bounds.as_ref().map_or("none".into(), bounds)),
        ];
        let warnings = self.warnings.iter().map(|warning| ("warning", warning.clone()));
        rows.into_iter()
            .chain(warnings)
            .map(|(key, value)| format!("{key:<10} {}\n", harmless(&value)))
            .collect()
    }
}

fn listed(items: impl ExactSizeIterator<Item = String>) -> String {
    let (count, first) = (items.len(), Vec::from_iter(items.take(MOST_NAMED)).join(", "));
    match count {
        0 => "0".into(),
        1..=MOST_NAMED => format!("{count}: {first}"),
        _ => format!("{count}: {first}, ..."),
    }
}

fn size(texture: &Texture) -> Size {
    let bytes = match texture.texels() {
        Texels::Bytes(texels, _) => size_of_val(&texels[..]),
        Texels::Floats(texels) => size_of_val(&texels[..]),
    };
    Size { width: texture.width(), height: texture.height(), bytes }
}

fn camera_kind(camera: Camera) -> &'static str {
    match camera {
        Camera::Perspective { .. } | Camera::ThinLens { .. } => "perspective",
        Camera::Orthographic { .. } => "orthographic",
        Camera::Calibrated(_) => "opencv",
        Camera::Panorama => "panorama",
    }
}

fn light_kind(shape: LightShape) -> &'static str {
    match shape {
        LightShape::Sphere { cone: Some(_), .. } => "spot",
        LightShape::Sphere { radius: 0.0, .. } => "point",
        LightShape::Sphere { .. } => "sphere",
        LightShape::Rectangle { .. } => "rectangle",
        LightShape::Disk { .. } => "disk",
        LightShape::Sun { .. } => "sun",
    }
}
