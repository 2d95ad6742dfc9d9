//! `render`, `info` and `devices`.

use std::fs;

use serde_json::Value;

use crate::fixture::*;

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
    let stats = folder.stats();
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
        let stats = folder.stats();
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
        ("bare.gltf -o old.png --background old.png", "old.png"),
        ("bare.gltf -o old.png --background 1,2", "0.8,0.9,1"),
        ("bare.gltf -o old.png --env-strength -1", "strength"),
        ("bare.gltf -o old.png --exposure 99", "exposure"),
        ("bare.gltf -o old.png --bloom 2", "bloom"),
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

#[test]
fn each_display_flag_changes_a_png_and_none_an_exr() {
    let folder = Folder::new();
    let file = |name: &str, flags: &str| {
        folder.run(&format!("render demo:cornell -o {name} --size 16x16 --spp 1 {flags}")).unwrap();
        folder.read(name)
    };
    let flags = [
        "--exposure -1",
        "--exposure auto",
        "--tone-map agx",
        "--tone-map aces",
        "--tone-map reinhard",
        "--tone-map none",
        "--white-balance 3000",
        "--tint -0.5",
        "--contrast 2",
        "--saturation 2",
        "--bloom 0.5",
        "--vignette 0.5",
        "--dither",
        "--dither=false",
    ];
    let pictures: std::collections::HashSet<_> =
        flags.iter().map(|flag| file("a.png", flag)).collect();
    assert_eq!(pictures.len(), flags.len());
    assert_eq!(file("a.exr", &flags.join(" ")), file("a.exr", "--seed 0"));
}

#[test]
fn a_scene_file_gives_settings_that_flags_override_and_its_camera_comes_back() {
    let folder = Folder::new();
    folder.write(
        "shot.toml",
        "version = 1
        models = [{file = 'bare.gltf'}]
        render = {spp = 3, time_limit = '1h'}
        display = {exposure = -1, tone_map = 'agx', dither = true}
        [camera]
        type = 'opencv'
        size = [12, 8]
        fx = 10
        fy = 11
        cx = 5
        cy = 4
        extrinsics = [[1, 0, 0, 0.5], [0, -1, 0, 0], [0, 0, -1, 3]]",
    );
    folder.run("render shot.toml -o a.png --stats s.json").unwrap();
    let stats = folder.stats();
    assert_eq!((&stats["spp"], &stats["exposure"]), (&3.into(), &(-1.0).into()));
    let camera = serde_json::json!({
        "intrinsics": [[10.0, 0.0, 5.0], [0.0, 11.0, 4.0], [0.0, 0.0, 1.0]],
        "extrinsics": [[1.0, 0.0, 0.0, 0.5], [0.0, -1.0, 0.0, 0.0], [0.0, 0.0, -1.0, 3.0]],
    });
    assert_eq!(stats["camera"], camera);
    folder.run("render --spp 2 shot.toml -o a.png --stats s.json --size 5x4").unwrap();
    assert_eq!((&folder.stats()["spp"], &folder.stats()["exposure"]), (&2.into(), &(-1.0).into()));
    assert_eq!(image::load_from_memory(&folder.read("a.png")).unwrap().width(), 5);
}

#[test]
fn a_file_in_real_units_is_metered_unless_told_otherwise() {
    let folder = Folder::new();
    folder.write(
        "day.toml",
        "version = 1\nmodels = [{file = 'bare.gltf'}]\n[sky]\n[render]\nsize = [16, 16]\nspp = 4",
    );
    let level = |flags: &str| {
        let said = folder.run(&format!("render day.toml -o a.png{flags}")).unwrap();
        let codes = image::load_from_memory(&folder.read("a.png")).unwrap().to_luma8();
        (said.contains("metered"), codes.iter().map(|&code| u32::from(code)).sum::<u32>() / 256)
    };
    assert!(matches!(level(""), (true, 80..=150)));
    assert!(matches!(level(" --exposure 0"), (false, 240..)));
    assert!(matches!(level(" --env studio"), (false, 60..=180)));
    folder.run("render day.toml -o a.exr").unwrap();
    assert!(folder.brightest("a.exr") > 1000.0);
}

#[test]
fn a_scene_files_mistakes_have_lines_and_its_files_are_spared() {
    let folder = Folder::new();
    folder.run("render bare.gltf -o old.png --size 2x2 --spp 1").unwrap();
    for (text, flags, cause) in [
        (
            "[render]\nbounce = 3",
            "",
            "shot.toml: line 3: unknown key `bounce`; the nearest is `bounces`",
        ),
        ("[render]\nspp = 1.5", "", "shot.toml: line 3: invalid value '1.5'"),
        ("[display]\ncontrast = 9", "", "shot.toml: line 3: the contrast is 9"),
        ("background = {type = 'picture', file = 'old.png'}", "", "overwrite"),
        ("models = [{file = 'textured.gltf'}]", "", "overwrite"),
        ("", " --stats shot.toml", "overwrite"),
        ("", " --background old.png", "overwrite"),
        ("[sky]", " --env-rotation 9", "[sky]"),
    ] {
        folder.write("shot.toml", &format!("version = 1\n{text}"));
        let said = folder.run(&format!("render shot.toml -o old.png{flags}")).unwrap_err();
        assert!(said.contains(cause) && said.lines().count() == 1, "{said}");
    }
}

#[test]
fn passes_go_into_the_exr_with_ids_as_integers() {
    use exr::prelude::FlatSamples;
    let folder = Folder::new();
    folder.write(
        "shot.toml",
        "version = 1\n[[models]]\nfile = 'bare.gltf'\n[render]\naov = ['depth', 'instance']\n",
    );
    let channels = |flags: &str| {
        folder
            .run(&format!("render shot.toml -o a.exr --size 8x8 --spp 1 --stats s.json{flags}"))
            .unwrap();
        let picture =
            exr::prelude::read_first_flat_layer_from_file(folder.0.path().join("a.exr")).unwrap();
        let all = picture.layer_data.channel_data.list.into_iter().skip(4);
        Vec::from_iter(
            all.map(|own| (own.name.to_string(), matches!(own.sample_data, FlatSamples::U32(_)))),
        )
    };
    let expected = [("depth.Z", false), ("instance.id", true), ("instance.index", true)];
    assert_eq!(channels(""), expected.map(|(name, is_id)| (name.to_string(), is_id)));
    let stats: Value =
        serde_json::from_slice(&fs::read(folder.0.path().join("s.json")).unwrap()).unwrap();
    assert_eq!(stats["ids"]["instance"].as_object().unwrap().len(), 1);
    assert_eq!(channels(" --aov roughness,Roughness"), [("roughness.Y".into(), false)]);
    for (flags, cause) in [
        ("a.png --aov depth", "only an .exr"),
        ("a.exr --aov dept", "dept is none of depth"),
        ("a.exr --aov diffuse --clamp 1", "would not add up"),
    ] {
        assert!(folder.run(&format!("render bare.gltf -o {flags}")).unwrap_err().contains(cause));
    }
}

#[test]
fn a_model_is_described() {
    let folder = Folder::new();
    folder.write("a.gltf", &animated());
    let info: Value = serde_json::from_str(&folder.run("info a.gltf --json").unwrap()).unwrap();
    assert_eq!((&info["triangles"], &info["instances"]), (&1.into(), &1.into()));
    assert_eq!(info["bounds"], serde_json::json!({"min": [0.0, 0.0, 0.0], "max": [1.0, 1.0, 0.0]}));
    assert_eq!(info["clips"], serde_json::json!([{"name": "Slide", "seconds": 1.0}]));
    let text = folder.run("info a.gltf").unwrap();
    assert!(text.contains("\"Flat\" (orthographic)") && text.contains("ACME_fur"), "{text}");
    assert!(folder.run("info broken.gltf").unwrap_err().contains("broken.gltf"));
}

#[test]
fn a_moment_of_a_clip_is_shown_with_its_motion() {
    let folder = Folder::new();
    folder.write("a.gltf", &animated());
    let line = "render a.gltf -o a.exr --size 40x40 --spp 1 --camera Flat --aov motion --fps 10";
    folder.run(&format!("{line} --clip Slide --time 0.5")).unwrap();
    let picture =
        exr::prelude::read_first_flat_layer_from_file(folder.0.path().join("a.exr")).unwrap();
    let across =
        picture.layer_data.channel_data.list.iter().find(|own| own.name == *"motion.X").unwrap();
    let row = Vec::from_iter(across.sample_data.values_as_f32().skip(19 * 40).take(40));
    // Ten pixels are a unit, and a frame is a tenth of that.
    assert!(row[24] == 0.0 && (row[25] - 1.0).abs() < 1e-4, "{row:?}");
    assert!(folder.run(&format!("{line} --time 2")).unwrap().contains("ends at 1.000 s"));
    assert!(folder.run(&format!("{line} --clip Run")).unwrap_err().contains("0 \"Slide\""));
}

#[test]
fn it_names_the_mode_and_the_denoiser_that_ran() {
    let folder = Folder::new();
    let best = if raywright::Denoiser::oidn().is_ok() { "oidn" } else { "atrous" };
    for (flags, mode, denoiser) in [
        ("-o a.png", "path", best),
        ("-o a.exr", "path", "none"),
        ("-o a.exr --denoise atrous", "path", "atrous"),
        ("-o a.png --mode realtime --render-scale 0.5", "realtime", "temporal"),
        ("-o a.jpg --mode deferred --effects shadows,indirect", "deferred", "temporal"),
        ("-o a.exr --mode forward --aov depth", "forward", "none"),
    ] {
        let said = folder
            .run(&format!("render demo:cornell --size 32x32 --spp 3 --stats s.json {flags}"))
            .unwrap();
        let stats = folder.stats();
        assert!(
            stats["mode"] == mode && stats["denoiser"] == denoiser && stats["spp"] == 3,
            "{stats}"
        );
        assert!(denoiser == "none" || said.contains(denoiser), "{said}");
    }
}

#[test]
fn a_missing_denoiser_is_an_error_that_says_how_to_get_it() {
    let folder = Folder::new();
    let output = folder
        .command("render demo:cornell -o a.png --device cpu --denoise oidn")
        .env("RAYWRIGHT_OIDN", "nowhere.so")
        .output()
        .unwrap();
    let said = String::from_utf8(output.stderr).unwrap();
    assert!(!output.status.success() && said.contains("openimagedenoise"), "{said}");
    assert!(!folder.0.path().join("a.png").exists());
}
