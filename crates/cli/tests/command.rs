//! The binary, as a user runs it.

use std::fs;
use std::process::Command;

use serde_json::Value;
use tempfile::TempDir;

/// A triangle with no material, light or camera.
const BARE_MODEL: &str = r#"{"asset": {"version": "2.0"}, "scenes": [{"nodes": [0]}],
    "nodes": [{"mesh": 0}], "meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}],
    "accessors": [{"bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3"}],
    "bufferViews": [{"buffer": 0, "byteLength": 36}],
    "buffers": [{"byteLength": 36, "uri":
        "data:application/octet-stream;base64,AAAAAAAAAAAAAAAAAACAPwAAAAAAAAAAAAAAAAAAgD8AAAAA"}]}"#;

struct Folder(TempDir);

impl Folder {
    fn new() -> Self {
        let folder = TempDir::new().unwrap();
        fs::write(folder.path().join("bare.gltf"), BARE_MODEL).unwrap();
        fs::write(folder.path().join("broken.gltf"), &BARE_MODEL[..90]).unwrap();
        let material = r#""material": 0}]}], "images": [{"uri": "old.png"}], "textures": [{"source": 0}],
            "materials": [{"emissiveFactor": [1, 1, 1], "emissiveTexture": {"index": 0}}],"#;
        let textured = BARE_MODEL.replace("0}}]}],", &format!("0}}, {material}"));
        fs::write(folder.path().join("textured.gltf"), textured).unwrap();
        Self(folder)
    }

    /// Runs it as on a machine without a Vulkan driver. Gives its output, or what it said on failing.
    fn run(&self, line: &str) -> Result<String, String> {
        let mut command = Command::new(env!("CARGO_BIN_EXE_raywright"));
        command
            .args(line.split(' '))
            .current_dir(&self.0)
            .env("VK_DRIVER_FILES", "none.json")
            .env_remove("XDG_RUNTIME_DIR");
        let output = command.output().unwrap();
        let text = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
        if output.status.success() { Ok(text) } else { Err(text) }
    }

    fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.0.path().join(name)).unwrap()
    }

    fn brightest(&self, name: &str) -> f32 {
        let picture = raywright_io::load_environment(&self.0.path().join(name)).unwrap();
        picture.texels().iter().map(|texel| texel.max_element()).fold(0.0, f32::max)
    }
}

#[test]
fn it_writes_each_format_and_its_statistics() {
    let folder = Folder::new();
    for name in ["a.png", "a.JPG", "a.exr"] {
        let line = format!(
            "render demo:cornell -o {name} --size 48x40 --spp 3 --device cpu --stats s.json"
        );
        assert!(folder.run(&line).unwrap().contains("rendering on CPU"));
    }
    for name in ["a.png", "a.JPG"] {
        let picture = image::load_from_memory(&folder.read(name)).unwrap().to_rgb8();
        assert_eq!(picture.dimensions(), (48, 40));
        let ([red, green, _], [other_red, other_green, _]) =
            (picture[(6, 20)].0, picture[(41, 20)].0);
        assert!(red > green && other_green > other_red, "the walls are red and green");
    }
    assert!(folder.brightest("a.exr") > 5.0, "the lamp is not clamped");
    let stats: Value = serde_json::from_slice(&folder.read("s.json")).unwrap();
    assert_eq!((&stats["backend"], &stats["spp"]), (&"cpu".into(), &3.into()));
    let parts =
        ["load_s", "build_s", "compile_s", "render_s"].map(|key| stats[key].as_f64().unwrap());
    assert!(parts.iter().sum::<f64>() <= stats["total_s"].as_f64().unwrap());
    assert!(stats["device"].as_str().unwrap().starts_with("CPU"));
}

#[test]
fn the_seed_decides_the_file_and_the_threads_do_not() {
    let folder = Folder::new();
    let file = |flags: &str| {
        folder
            .run(&format!("render demo:cornell -o a.exr --size 16x16 --spp 2 --device cpu {flags}"))
            .unwrap();
        folder.read("a.exr")
    };
    assert_eq!(file("--threads 1"), file("--threads 3"));
    for other in [
        "--seed 1",
        "--bounces 1",
        "--filter gaussian",
        "--sample-offset 2",
        "--clamp 1",
        "--pattern independent",
        "--light-candidates 2",
    ] {
        assert_ne!(file("--seed 0"), file(other), "{other}");
    }
}

#[test]
fn time_and_noise_stop_a_render_and_the_statistics_say_so() {
    let folder = Folder::new();
    for (flags, reason, samples) in [
        ("--time-limit 0", "time", 1),
        ("--noise 9", "noise", 32),
        ("--time-limit 1h --spp 3", "samples", 3),
    ] {
        folder
            .run(&format!(
                "render demo:cornell -o a.png --size 8x8 --bvh best --stats s.json {flags}"
            ))
            .unwrap();
        let stats: Value = serde_json::from_slice(&folder.read("s.json")).unwrap();
        assert_eq!((&stats["stopped_by"], &stats["spp"]), (&reason.into(), &samples.into()));
    }
}

#[test]
fn a_model_without_light_gets_the_studio_unless_told_otherwise() {
    let folder = Folder::new();
    let said = folder.run("render bare.gltf -o lit.exr --size 16x8 --spp 1").unwrap();
    assert!(said.contains("studio") && folder.brightest("lit.exr") > 0.1);
    folder.run("render bare.gltf -o dark.exr --size 16x8 --spp 1 --env none").unwrap();
    assert_eq!(folder.brightest("dark.exr"), 0.0);
    let said = folder.run("render bare.gltf -o own.exr --size 8x8 --spp 1 --env dark.exr").unwrap();
    assert!(!said.contains("studio") && folder.brightest("own.exr") == 0.0);
}

#[test]
fn a_mistake_gets_one_line_before_any_work_and_harms_no_file() {
    let folder = Folder::new();
    fs::write(folder.0.path().join("old.png"), "precious").unwrap();
    let mut mistakes = vec![
        ("demo:cornell -o old.png --sp 4", "--spp"),
        ("demo:cornell", "--output"),
        ("demo:cornel -o old.png", "demo:cornell"),
        ("missing.glb -o old.png", "missing.glb"),
        ("broken.gltf -o old.png", "broken.gltf"),
        ("bare.gltf -o old.png --env missing.hdr", "missing.hdr"),
        ("bare.gltf -o old.bmp", "old.bmp"),
        ("bare.gltf -o nowhere/a.png", "nowhere"),
        ("bare.gltf -o old.png --stats nowhere/s.json", "nowhere"),
        ("bare.gltf -o old.png --stats bare.gltf", "overwrite"),
        ("bare.gltf -o new.png --stats ./new.png", "overwrite"),
        ("textured.gltf -o old.png", "overwrite"),
        ("bare.gltf -o old.png --noise 0", "noise"),
        ("bare.gltf -o old.png --clamp nan", "clamp"),
        ("bare.gltf -o old.png --time-limit soon", "seconds"),
        ("bare.gltf -o old.png --size 0x4", "width"),
        ("bare.gltf -o old.png --size big", "1280x720"),
        ("bare.gltf -o old.png --spp 0", "--spp"),
        ("bare.gltf -o old.png --threads 0", "threads"),
        ("bare.gltf -o old.png --denoise magic", "none"),
        ("bare.gltf -o old.png --device abacus", "abacus"),
    ];
    if cfg!(target_os = "linux") {
        mistakes.push(("bare.gltf -o old.png --device gpu", "no hardware GPU"));
    }
    for (flags, cause) in mistakes {
        let said = folder.run(&format!("render {flags}")).unwrap_err();
        assert!(said.starts_with("error: ") && said.contains(cause), "{said}");
        assert_eq!(said.lines().count(), 1, "{said}");
    }
    assert_eq!(folder.read("old.png"), b"precious");
    assert_eq!(fs::read_dir(&folder.0).unwrap().count(), 4);
}

#[test]
fn devices_lists_the_cpu_and_marks_one_choice() {
    let list = Folder::new().run("devices").unwrap();
    assert!(list.starts_with("CPU (") && list.matches("[auto]").count() == 1, "{list}");
}
