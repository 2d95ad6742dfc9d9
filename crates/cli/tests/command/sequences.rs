//! Turntables and animations.

use std::process::Command;

use serde_json::Value;

use crate::fixture::*;

const SMALL: &str = "--size 24x16 --spp 2 --denoise none";

#[test]
fn a_turntable_goes_round_and_can_be_split_and_resumed() {
    let folder = Folder::new();
    let run = |flags: &str| {
        folder.run(&format!("turntable bare.gltf --frames 4 {SMALL} {flags}")).unwrap()
    };
    assert!(run("-o all/f##.png --stats all/#.json").contains("4 frames"));
    let ahead = |frame: u32| {
        let stats: Value =
            serde_json::from_slice(&folder.read(&format!("all/{frame}.json"))).unwrap();
        [0, 2].map(|axis| stats["camera"]["extrinsics"][2][axis].as_f64().unwrap())
    };
    let ([x, z], [next_x, next_z]) = (ahead(1), ahead(2));
    assert!((next_x + z).abs() < 1e-6 && (next_z - x).abs() < 1e-6, "a quarter turn");

    run("-o some/f##.png --frame-range 2-3");
    assert!(!folder.has("some/f01.png") && !folder.has("some/f04.png"));
    folder.write("some/f02.png", "done already");
    assert!(run("-o some/f##.png --resume").contains("2 frames"));
    assert_eq!(folder.read("some/f02.png"), b"done already");
    for frame in [1, 3, 4] {
        let [whole, part] =
            ["all", "some"].map(|name| folder.picture(&format!("{name}/f0{frame}.png")));
        assert!(whole.iter().zip(part.iter()).all(|(a, b)| a.abs_diff(*b) <= 1), "{frame}");
    }
    assert!(run("-o some/f##.png --resume").contains("already"));
}

#[test]
fn an_animation_has_the_frames_that_render_gives_at_their_times() {
    let folder = Folder::new();
    folder.write("a.gltf", &animated());
    let flags = format!("a.gltf {SMALL} --camera Flat --fps 4 --aov motion");
    assert!(folder.run(&format!("animate {flags} -o #.exr")).unwrap().contains("5 frames"));
    folder.run(&format!("render {flags} -o still.exr --time 0.5")).unwrap();
    let [frame, still, other] =
        ["3.exr", "still.exr", "2.exr"].map(|name| folder.exr(name).channels);
    for name in ["R", "motion.X"] {
        assert!(
            frame[name]
                .values_as_f32()
                .zip(still[name].values_as_f32())
                .all(|(a, b)| (a - b).abs() < 1e-4)
        );
        assert_ne!(frame[name], other[name]);
    }
}

#[test]
fn a_video_has_its_frames_and_their_colours() {
    let folder = Folder::new();
    let line =
        format!("turntable bare.gltf --frames 5 {SMALL} --distance 99 --background 0.8,0.1,0.1 -o");
    let lacking = folder
        .command(&format!("{line} -a:b.mp4").replace("-o ", "--output="))
        .env("PATH", "")
        .output()
        .unwrap();
    assert!(
        !lacking.status.success()
            && String::from_utf8(lacking.stderr).unwrap().contains("needs ffmpeg")
    );
    if Command::new("ffmpeg").arg("-version").output().is_err() {
        return assert!(std::env::var_os("CI").is_none(), "ffmpeg is missing");
    }
    folder.run(&format!("{line} a.mp4")).unwrap();
    folder.run(&format!("{line} #.png")).unwrap();
    let decoder = Command::new("ffmpeg")
        .args("-i a.mp4 -f rawvideo -pix_fmt rgba -".split(' '))
        .current_dir(&folder.0)
        .output();
    let bytes = decoder.unwrap().stdout;
    assert_eq!(bytes.len(), 5 * 24 * 16 * 4);
    assert!(
        bytes.iter().zip(folder.picture("1.png")[(0, 0)].0).all(|(a, b)| a.abs_diff(b) <= 4),
        "{:?}",
        &bytes[..4]
    );
}

#[test]
fn mistakes_are_told_before_any_frame() {
    let folder = Folder::new();
    for (line, cause) in [
        ("turntable bare.gltf -o new/a.png", "####"),
        ("turntable bare.gltf -o new/#.png --stats s.json", "####"),
        ("turntable bare.gltf -o new/#.gif", ".png"),
        ("turntable bare.gltf -o new/#.png --frame-range 5-2", "25-48"),
        ("turntable bare.gltf -o new/#.png --frames 4 --frame-range 5", "last frame"),
        ("turntable missing.glb -o new/#.png", "missing.glb"),
        ("turntable bare.gltf -o a.mp4 --size 9x8", "even"),
        ("turntable bare.gltf -o a.mp4 --resume", "--resume"),
        ("animate bare.gltf -o new/#.png", "no animation"),
        ("view bare.gltf", "display"),
    ] {
        let said = folder.run(line).unwrap_err();
        assert!(said.contains(cause) && said.lines().count() == 1, "{line}: {said}");
    }
    assert!(!folder.has("new") && !folder.has("a.mp4"));
}
