//! Builds small glTF files, and loads them from a temporary folder.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use bytemuck::Pod;
use raywright_io::{Error, Import, ImportOptions, load_model, load_model_with};
use raywright_scene::{Resource, Scene};
use serde_json::{Value, json};
use tempfile::TempDir;

pub const I8: u32 = 5120;
pub const U8: u32 = 5121;
pub const U16: u32 = 5123;
pub const U32: u32 = 5125;
pub const F32: u32 = 5126;
pub const TRIANGLE: [[f32; 3]; 3] = [[0.0, 0.0, 0.0], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0]];

pub struct Model {
    pub json: Value,
    pub folder: TempDir,
}

impl Model {
    /// One node that draws one primitive with these positions.
    pub fn new(positions: &[[f32; 3]]) -> Self {
        let json = json!({
            "asset": {"version": "2.0"},
            "scenes": [{"nodes": [0]}],
            "nodes": [{"mesh": 0}],
            "meshes": [{"primitives": [{"attributes": {}}]}],
            "buffers": [], "bufferViews": [], "accessors": [], "images": [], "textures": [],
        });
        let mut model = Self { json, folder: tempfile::tempdir().unwrap() };
        model.attribute("POSITION", positions, F32, "VEC3");
        model
    }

    /// A triangle with texture coordinates, in this material.
    pub fn with_material(material: Value) -> Self {
        let mut model = Self::new(&TRIANGLE);
        model.attribute("TEXCOORD_0", &[[0f32, 1.0], [1.0, 1.0], [0.0, 0.0]], F32, "VEC2");
        model.json["materials"] = json!([material]);
        model.primitive()["material"] = json!(0);
        model
    }

    pub fn primitive(&mut self) -> &mut Value {
        &mut self.json["meshes"][0]["primitives"][0]
    }

    pub fn push(&mut self, list: &str, item: Value) -> usize {
        let list = self.json[list].as_array_mut().unwrap();
        list.push(item);
        list.len() - 1
    }

    pub fn view<T: Pod>(&mut self, data: &[T]) -> usize {
        let bytes = bytemuck::cast_slice(data);
        let uri = format!("data:application/octet-stream;base64,{}", STANDARD.encode(bytes));
        let buffer = self.push("buffers", json!({"uri": uri, "byteLength": bytes.len()}));
        self.push("bufferViews", json!({"buffer": buffer, "byteLength": bytes.len()}))
    }

    /// An accessor with one element for each item of `data`, in a view and a buffer of its number.
    pub fn accessor<T: Pod>(&mut self, data: &[T], component: u32, shape: &str) -> usize {
        let (view, count) = (self.view(data), data.len());
        let accessor =
            json!({"bufferView": view, "componentType": component, "type": shape, "count": count});
        self.push("accessors", accessor)
    }

    pub fn attribute<T: Pod>(&mut self, name: &str, data: &[T], component: u32, shape: &str) {
        self.primitive()["attributes"][name] = self.accessor(data, component, shape).into();
    }

    pub fn indices(&mut self, indices: &[u32]) {
        self.primitive()["indices"] = self.accessor(indices, U32, "SCALAR").into();
    }

    /// Adds a texture whose image is the file `uri` beside the model.
    pub fn texture(&mut self, uri: &str) {
        let image = self.push("images", json!({"uri": uri}));
        self.push("textures", json!({"source": image}));
    }

    pub fn write(&self, name: &str, bytes: &[u8]) {
        std::fs::write(self.folder.path().join(name), bytes).unwrap();
    }

    pub fn load_bytes(&self, bytes: &[u8]) -> Result<Import, Error> {
        self.write("model.gltf", bytes);
        load_model(&self.folder.path().join("model.gltf"))
    }

    pub fn load_with(&self, adjust: impl FnOnce(&mut ImportOptions)) -> Result<Import, Error> {
        let mut options = ImportOptions::default();
        adjust(&mut options);
        self.write("model.gltf", self.json.to_string().as_bytes());
        load_model_with(&self.folder.path().join("model.gltf"), &options)
    }

    pub fn try_load(&self) -> Result<Import, Error> {
        self.load_bytes(self.json.to_string().as_bytes())
    }

    /// Loads a model that must give one warning for each of `expected`, which contains it.
    #[track_caller]
    pub fn load(&self, expected: &[&str]) -> Scene {
        let Import { scene, warnings, .. } = self.try_load().unwrap();
        assert_eq!(warnings.len(), expected.len(), "{warnings:?}");
        warnings.iter().zip(expected).for_each(|(warning, part)| assert_says(warning, part));
        scene
    }
}

#[track_caller]
pub fn assert_says(message: impl ToString, part: &str) {
    let message = message.to_string();
    assert!(message.contains(part) && !message.contains('\n'), "{message:?} should say {part:?}");
}

#[track_caller]
pub fn only<T: Resource>(scene: &Scene) -> &T {
    assert_eq!(scene.iter::<T>().count(), 1);
    scene.iter().next().unwrap().1
}

pub fn glb(json: &Value, binary: &[u8]) -> Vec<u8> {
    let mut json = json.to_string().into_bytes();
    json.resize(json.len().next_multiple_of(4), b' ');
    let word = |value: usize| (value as u32).to_le_bytes();
    let header = [*b"glTF", word(2), word(28 + json.len() + binary.len())];
    let (json_length, binary_length) = (word(json.len()), word(binary.len()));
    [header.as_flattened(), &json_length, b"JSON", &json, &binary_length, b"BIN\0", binary].concat()
}
