//! Renders that are interrupted, resumed, or split among machines.

use std::process::{Child, Command, Stdio};
use std::time::Duration;

use crate::fixture::*;

const SHOT: &str = "render demo:cornell --size 24x24 --bounces 3";

/// Starts a render that would take days, and returns once it has a checkpoint.
fn start(folder: &Folder) -> Child {
    let line = format!("{SHOT} -o a.exr --spp 16000000 --checkpoint c --checkpoint-every 0");
    let mut child = folder.command(&line).stderr(Stdio::piped()).spawn().unwrap();
    while !folder.has("c") {
        assert!(child.try_wait().unwrap().is_none());
        std::thread::sleep(Duration::from_millis(2));
    }
    child
}

#[test]
fn a_killed_render_resumes_to_the_file_of_an_unbroken_one() {
    let folder = Folder::new();
    let mut child = start(&folder);
    child.kill().and_then(|()| child.wait()).unwrap();
    assert!(!folder.has("a.exr"));
    let resume =
        |flags: &str| folder.run(&format!("{SHOT} -o a.exr --checkpoint c --stats s.json {flags}"));
    assert!(resume("--spp 9").unwrap_err().contains("--resume"));
    assert!(resume("--resume --seed 1").unwrap_err().contains("--seed is 0 in one and 1"));
    assert!(resume("--resume --time-limit 0").unwrap().contains("going on from"));
    let goal = folder.stats()["spp"].as_u64().unwrap() + 37;
    resume(&format!("--resume --spp {goal}")).unwrap();
    folder.run(&format!("{SHOT} -o b.exr --spp {goal}")).unwrap();
    assert_eq!(folder.read("a.exr"), folder.read("b.exr"));
    assert!(resume("--resume --spp 3").unwrap_err().contains("more than --spp"));
    folder.write("c", "a shopping list\n");
    assert!(resume("--resume").unwrap_err().contains("no checkpoint"));
}

#[test]
#[cfg(unix)]
fn an_interrupt_saves_the_samples_so_far_and_counts_them() {
    let folder = Folder::new();
    let child = start(&folder);
    Command::new("sh").args(["-c", &format!("kill -INT {}", child.id())]).status().unwrap();
    let output = child.wait_with_output().unwrap();
    let said = String::from_utf8(output.stderr).unwrap();
    assert_eq!(output.status.code(), Some(130), "{said}");
    let samples =
        said.split("interrupted; wrote a.exr with ").nth(1).unwrap().split(' ').next().unwrap();
    folder.run(&format!("{SHOT} -o b.exr --spp {samples}")).unwrap();
    assert_eq!(folder.read("a.exr"), folder.read("b.exr"));
}

#[test]
fn merged_parts_are_the_whole_render() {
    let folder = Folder::new();
    for (name, offset, samples) in
        [("a", 0, 5), ("b", 5, 16), ("c", 21, 3), ("whole", 0, 24), ("late", 20, 4)]
    {
        folder.run(&format!("{SHOT} -o {name}.exr --aov depth,instance,diffuse --sample-offset {offset} --spp {samples}")).unwrap();
    }
    folder.run("merge c.exr a.exr -o two.exr").unwrap();
    assert!(folder.run("merge two.exr b.exr -o all.exr").unwrap().contains("24 samples"));
    let (merged, whole) = (folder.exr("all.exr").channels, folder.exr("whole.exr").channels);
    assert!(merged.keys().eq(whole.keys()));
    for (own, expected) in merged.values().zip(whole.values()) {
        assert!(
            own.values_as_f32()
                .zip(expected.values_as_f32())
                .all(|(a, b)| (a - b).abs() <= 1e-5 * b.max(1.0))
        );
    }
    folder.run(&format!("{SHOT} -o seed.exr --spp 1 --sample-offset 99 --seed 1")).unwrap();
    folder.run(&format!("{SHOT} -o bare.exr --spp 1 --sample-offset 99")).unwrap();
    folder
        .run(&format!("{SHOT} -o clean.exr --spp 1 --sample-offset 99 --denoise atrous"))
        .unwrap();
    for (line, cause) in [
        ("b.exr late.exr -o x.exr", "late.exr: samples 20 to 20"),
        ("two.exr a.exr -o x.exr", "samples 0 to 4"),
        ("a.exr seed.exr -o x.exr", "--seed"),
        ("a.exr bare.exr -o x.exr", "other passes"),
        ("a.exr clean.exr -o x.exr", "no denoiser"),
        ("a.exr bare.gltf -o x.exr", "bare.gltf"),
        ("a.exr b.exr -o b.exr", "overwrite"),
        ("a.exr b.exr -o x.png", ".exr"),
    ] {
        let said = folder.run(&format!("merge {line}")).unwrap_err();
        assert!(said.contains(cause) && !folder.has("x.exr"), "{said}");
    }
}

#[test]
fn adaptive_parts_are_weighed_pixel_by_pixel() {
    let folder = Folder::new();
    for (name, offset) in [("a", 0), ("b", 1000)] {
        folder
            .run(&format!("{SHOT} -o {name}.exr --noise 0.1 --spp 200 --sample-offset {offset}"))
            .unwrap();
    }
    folder.run("merge a.exr b.exr -o all.exr").unwrap();
    let [a, b, all] = ["a.exr", "b.exr", "all.exr"].map(|name| {
        let channels = folder.exr(name).channels;
        Vec::from_iter(channels["samples"].values_as_f32().zip(channels["G"].values_as_f32()))
    });
    assert!(a.iter().zip(&b).any(|(a, b)| a.0 != b.0));
    for ((a, b), all) in a.iter().zip(&b).zip(all) {
        assert!(all.0 == a.0 + b.0 && (all.1 - (a.0 * a.1 + b.0 * b.1) / all.0).abs() < 1e-5);
    }
}

#[test]
fn a_part_of_a_changed_model_is_refused() {
    let folder = Folder::new();
    folder.run("render bare.gltf -o a.exr --size 4x4 --spp 1").unwrap();
    std::fs::copy(folder.0.path().join("bare.gltf"), folder.0.path().join("copy.gltf")).unwrap();
    folder.run("render copy.gltf -o b.exr --size 4x4 --spp 1 --sample-offset 1").unwrap();
    folder.run("merge a.exr b.exr -o all.exr").unwrap();
    folder.write("copy.gltf", &animated());
    folder.run("render copy.gltf -o b.exr --size 4x4 --spp 1 --sample-offset 1").unwrap();
    assert!(folder.run("merge a.exr b.exr -o all.exr").unwrap_err().contains("files differ"));
}

#[test]
fn files_that_change_roles_make_another_picture() {
    let folder = Folder::new();
    for (name, seed) in [("one", 1), ("two", 2)] {
        folder.run(&format!("{SHOT} -o {name}.exr --spp 1 --seed {seed}")).unwrap();
    }
    folder.run(&format!("{SHOT} -o a.exr --spp 1 --env one.exr --background two.exr")).unwrap();
    folder
        .run(&format!(
            "{SHOT} -o b.exr --spp 1 --env two.exr --background one.exr --sample-offset 1"
        ))
        .unwrap();
    assert!(folder.run("merge a.exr b.exr -o c.exr").unwrap_err().contains("--background"));
}
