//! Every command that the manual and `--help` show.

use crate::fixture::*;

/// The lines that start with the command, or with the README's way to run it.
fn examples(text: &str) -> impl Iterator<Item = &str> {
    let commands = text.lines().filter_map(|line| {
        line.trim().strip_prefix("raywright ").or(line.strip_prefix("cargo run --release -- "))
    });
    commands
        .map(|line| line.split("  #").next().unwrap().trim())
        .filter(|line| !line.contains("SCENE"))
}

#[test]
fn every_example_runs() {
    let helps = ["help", "help render", "help turntable", "help animate", "help merge"]
        .map(|line| Folder::new().run(line).unwrap());
    let mut count = 0;
    for text in pages().chain(helps).filter(|text| examples(text).next().is_some()) {
        let folder = Folder::new();
        for name in ["model.glb", "fox.glb"] {
            folder.write(name, &animated().replace("Slide", "Run"));
        }
        folder.write("part.stl", "solid\nfacet normal 0 0 1\nouter loop\nvertex 0 0 0\nvertex 1 0 0\nvertex 0 1 0\nendloop\nendfacet\nendsolid");
        folder.write("shot.toml", "version = 1\nmodels = [{file = 'model.glb'}]");
        folder.write("studio.hdr", "#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y 1 +X 2\nzzz~zzz~");
        for line in examples(&text).filter(|line| !line.starts_with("view")) {
            let renders =
                ["render", "turntable", "animate"].iter().any(|own| line.starts_with(own));
            let line = if renders { format!("{line} --size 8x8 --spp 1") } else { line.into() };
            folder.run(&line).unwrap_or_else(|said| panic!("{line}: {said}"));
            count += 1;
        }
    }
    assert!(count >= 20, "{count}");
}

#[test]
fn completions_know_the_flags() {
    for shell in ["bash", "zsh", "fish"] {
        assert!(
            Folder::new().run(&format!("completions {shell}")).unwrap().contains("frame-range")
        );
    }
}

#[test]
fn the_scene_file_of_the_manual_renders() {
    let folder = Folder::new();
    let text = pages()
        .find_map(|page| Some(page.split("```toml\n").nth(1)?.split("```").next()?.to_owned()));
    folder.write("shot.toml", &text.unwrap());
    let model = String::from_utf8(folder.read("bare.gltf")).unwrap();
    folder.write(
        "car.glb",
        &model.replace("0}}]}],", r#"0}, "material": 0}]}], "materials": [{"name": "Paint"}],"#),
    );
    folder.run("render bare.gltf -o concrete.jpg --size 8x8 --spp 1").unwrap();
    assert!(
        !folder.run("render shot.toml -o a.png --size 8x8 --spp 1").unwrap().contains("warning")
    );
}
