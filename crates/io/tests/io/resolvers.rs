//! Which files a model gets, and which it does not.

use std::collections::BTreeMap;
use std::fs;
use std::sync::Mutex;

use raywright_io::{FileKind, SceneFile, encode_png, import_model};
use raywright_scene::Texture;
use serde_json::json;

use crate::fixture::{Model, TRIANGLE, assert_says};

fn png() -> Vec<u8> {
    encode_png(1, 1, &[[9; 4]]).unwrap()
}

fn naming(picture: &str) -> Model {
    let mut model = Model::with_material(json!({"emissiveTexture": {"index": 0}}));
    model.texture(picture);
    model
}

#[test]
fn a_picture_is_found_as_exporters_misspell_it() {
    for (named, stored) in [
        ("maps\\Oak.PNG", "Maps/oak.png"),
        ("./maps//oak.png", "maps/oak.png"),
        ("C:\\Users\\artist\\oak.png", "oak.png"),
        ("/home/artist/oak.png", "Textures/oak.png"),
        ("../../lost/oak.png", "model.fbm/oak.png"),
        ("oak", "oak"),
    ] {
        let model = naming(named);
        fs::create_dir_all(model.folder.path().join(stored).parent().unwrap()).unwrap();
        model.write(stored, &png());
        assert_eq!(model.load(&[]).iter::<Texture>().count(), 1, "{named}");
        let upload = BTreeMap::from([(stored.to_owned(), png())]);
        let import = import_model(
            "model.gltf",
            model.json.to_string().as_bytes(),
            &upload,
            &Default::default(),
        );
        assert_eq!(import.unwrap().scene.iter::<Texture>().count(), 1, "{named}");
    }
}

#[test]
fn a_resolver_is_never_asked_for_a_url_or_an_absolute_path() {
    for name in [
        "scheme://place/a.png",
        "//place/a.png",
        "\\\\place\\a.png",
        "/a.png",
        "c:a.png",
        "./c:/a.png",
    ] {
        let asked = Mutex::new(Vec::new());
        let resolver = |name: &str, _: FileKind| {
            asked.lock().unwrap().push(name.to_owned());
            Err(std::io::ErrorKind::NotFound.into())
        };
        let import = import_model(
            "m.gltf",
            naming(name).json.to_string().as_bytes(),
            &resolver,
            &Default::default(),
        );
        assert_says(&import.unwrap().warnings[0], "only relative paths");
        let asked = asked.into_inner().unwrap();
        assert!(
            asked.iter().all(|own| !own.contains("place") && !own.starts_with(['/', 'c'])),
            "{asked:?}"
        );
    }
}

#[test]
fn other_kinds_of_file_are_read_only_on_request() {
    let mut model = naming("notes.txt");
    model.write("notes.txt", bytemuck::cast_slice(&TRIANGLE));
    model.load(&["not a picture"]);
    model.json["buffers"][0]["uri"] = json!("notes.txt");
    assert_says(model.try_load().unwrap_err(), "must end in .bin");
    assert!(model.load_with(|own| own.reads_any_file = true).is_ok());
    #[cfg(unix)]
    {
        std::os::unix::fs::symlink("notes.txt", model.folder.path().join("notes.bin")).unwrap();
        model.json["buffers"][0]["uri"] = json!("notes.bin");
        assert_says(model.try_load().unwrap_err(), "must end in .bin");
    }
}

#[test]
fn nothing_outside_a_root_is_read_or_given_away() {
    let (mut model, outside) = (Model::new(&TRIANGLE), tempfile::tempdir().unwrap());
    fs::write(outside.path().join("a.bin"), bytemuck::cast_slice(&TRIANGLE)).unwrap();
    let (root, neighbour) =
        (model.folder.path().to_owned(), outside.path().file_name().unwrap().display());
    let mut names = vec![format!("../{neighbour}/a.bin")];
    #[cfg(unix)]
    {
        std::os::unix::fs::symlink(outside.path(), root.join("link")).unwrap();
        names.push("link/a.bin".into());
    }
    for name in names {
        model.json["buffers"][0]["uri"] = json!(name);
        assert!(model.try_load().is_ok());
        for name in [name.clone(), name.replace("a.bin", "none.bin")] {
            model.json["buffers"][0]["uri"] = json!(name);
            assert_says(
                model.load_with(|own| own.root = Some(root.clone())).unwrap_err(),
                "outside the root",
            );
        }
    }
    let mut options = raywright_io::ImportOptions::default();
    options.root = Some(root.clone());
    let text = format!("version = 1\n[[models]]\nfile = '../{neighbour}/a.bin'");
    let file = SceneFile::from_bytes(&root.join("a.toml"), text.into()).unwrap();
    assert_says(file.load_with(&options).unwrap_err(), "inside the root");
}
