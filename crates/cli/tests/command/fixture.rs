//! A folder to run the binary in, and small models.

use std::fs;
use std::process::Command;

use raywright_io::Exr;
use serde_json::Value;
use tempfile::TempDir;

/// A triangle with no material, light or camera.
const BARE_MODEL: &str = r#"{"asset": {"version": "2.0"}, "scenes": [{"nodes": [0]}],
    "nodes": [{"mesh": 0}], "meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}],
    "accessors": [{"bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3"}],
    "bufferViews": [{"buffer": 0, "byteLength": 36}],
    "buffers": [{"byteLength": 36, "uri":
        "data:application/octet-stream;base64,AAAAAAAAAAAAAAAAAACAPwAAAAAAAAAAAAAAAAAAgD8AAAAA"}]}"#;

pub struct Folder(pub TempDir);

impl Folder {
    pub fn new() -> Self {
        let folder = TempDir::new().unwrap();
        fs::write(folder.path().join("bare.gltf"), BARE_MODEL).unwrap();
        fs::write(folder.path().join("broken.gltf"), &BARE_MODEL[..90]).unwrap();
        let material = r#""material": 0}]}], "images": [{"uri": "old.png"}], "textures": [{"source": 0}],
            "materials": [{"emissiveFactor": [1, 1, 1], "emissiveTexture": {"index": 0}}],"#;
        let textured = BARE_MODEL.replace("0}}]}],", &format!("0}}, {material}"));
        fs::write(folder.path().join("textured.gltf"), textured).unwrap();
        Self(folder)
    }

    /// As on a machine without a Vulkan driver or a display.
    pub fn command(&self, line: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_raywright"));
        command.args(line.split(' ')).current_dir(&self.0).env("VK_DRIVER_FILES", "none.json");
        command.env_remove("XDG_RUNTIME_DIR").env_remove("DISPLAY").env_remove("WAYLAND_DISPLAY");
        command
    }

    pub fn has(&self, name: &str) -> bool {
        self.0.path().join(name).exists()
    }

    pub fn exr(&self, name: &str) -> Exr {
        Exr::load(&self.0.path().join(name)).unwrap()
    }

    pub fn picture(&self, name: &str) -> image::RgbaImage {
        image::load_from_memory(&self.read(name)).unwrap().to_rgba8()
    }

    /// Gives its output, or what it said on failing.
    pub fn run(&self, line: &str) -> Result<String, String> {
        let output = self.command(line).output().unwrap();
        let text = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
        if output.status.success() { Ok(text) } else { Err(text) }
    }

    pub fn write(&self, name: &str, text: &str) {
        fs::write(self.0.path().join(name), text).unwrap();
    }

    pub fn stats(&self) -> Value {
        serde_json::from_slice(&self.read("s.json")).unwrap()
    }

    pub fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.0.path().join(name)).unwrap()
    }

    pub fn brightest(&self, name: &str) -> f32 {
        let picture = raywright_io::load_environment(&self.0.path().join(name)).unwrap();
        picture.texels().iter().map(|texel| texel.max_element()).fold(0.0, f32::max)
    }
}

/// The bare triangle, which a clip carries from 0 to 1 along X in a second, and two cameras.
pub fn animated() -> String {
    let more = r#""type": "VEC3"}, {"bufferView": 0, "byteOffset": 8, "componentType": 5126, "count": 2, "type": "SCALAR"},
        {"bufferView": 0, "componentType": 5126, "count": 2, "type": "VEC3"}],
        "animations": [{"name": "Slide", "samplers": [{"input": 1, "output": 2}],
            "channels": [{"sampler": 0, "target": {"node": 0, "path": "translation"}}]}],
        "cameras": [{"perspective": {"yfov": 1}}, {"orthographic": {"ymag": 2}}], "extensionsUsed": ["ACME_fur"],"#;
    let nodes =
        r#"[{"mesh": 0}, {"camera": 0}, {"name": "Flat", "camera": 1, "translation": [0, 0, 5]}]"#;
    BARE_MODEL
        .replace(r#""type": "VEC3"}],"#, more)
        .replace(r#"[{"mesh": 0}]"#, nodes)
        .replace("[0]}]", "[0, 1, 2]}]")
}

/// The README and the manual.
pub fn pages() -> impl Iterator<Item = String> {
    let root = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("../..");
    let paths = fs::read_dir(root.join("docs"))
        .unwrap()
        .map(|entry| entry.unwrap().path())
        .chain([root.join("README.md")]);
    paths.filter(|path| path.is_file()).map(|path| fs::read_to_string(path).unwrap())
}
