//! Tells a model's format, and calls its importer.

use crate::error::{Fault, refuse};
#[cfg(feature = "fbx")]
use crate::fbx::{import as import_fbx, import_obj};
use crate::model::{Draft, Source};
use crate::{gltf, ply, stl};

type Importer = fn(&Source, &mut Draft) -> Result<(), Fault>;

const FORMATS: &str = "glTF, GLB, OBJ, FBX, PLY and STL";
const UNSUPPORTED: &[(&[&str], &str)] = &[
    (&["blend"], "Blender"),
    (&["usd", "usda", "usdc", "usdz"], "USD"),
    (&["dae"], "Collada"),
    (&["3ds", "max"], "3ds Max"),
    (&["ma", "mb"], "Maya"),
    (&["c4d"], "Cinema 4D"),
    (&["skp"], "SketchUp"),
    (&["abc"], "Alembic"),
    (&["3mf"], "3MF"),
    (&["step", "stp", "iges", "igs"], "STEP and IGES"),
];

pub(crate) fn import(source: &Source, draft: &mut Draft) -> Result<(), Fault> {
    let ending = source.path.extension().unwrap_or_default().to_string_lossy().to_lowercase();
    importer(source.bytes, &ending)?(source, draft)
}

fn importer(bytes: &[u8], ending: &str) -> Result<Importer, Fault> {
    let text = without_bom(bytes).trim_ascii_start();
    let start = &text[..text.len().min(1024)];
    let is_ascii_fbx = text.starts_with(b"; FBX")
        || start.split(|&byte| byte == b'\n').any(|line| line.starts_with(b"FBXHeaderExtension:"));
    Ok(match ending {
        _ if bytes.is_empty() => refuse!("the file is empty"),
        _ if bytes.starts_with(b"glTF") => gltf::import,
        // Its header is free text, which may begin as any other format does.
        "stl" if stl::has_binary_length(bytes) => stl::import,
        _ if text.starts_with(b"{") => gltf::import,
        _ if bytes.starts_with(b"Kaydara FBX Binary") || is_ascii_fbx => import_fbx,
        _ if begins_with_word(text, "ply") => ply::import,
        _ if begins_with_word(text, "solid") || stl::has_binary_length(bytes) => stl::import,
        "obj" => import_obj,
        "stl" => stl::import,
        // These can say best what is wrong with a file that claims to be theirs.
        "gltf" | "glb" => gltf::import,
        "fbx" => import_fbx,
        "ply" => ply::import,
        "zip" | "gz" | "7z" | "rar" | "tar" => refuse!("this is an archive: unpack it first"),
        "mtl" => refuse!("this is a material library: open the OBJ file that uses it"),
        _ => match UNSUPPORTED.iter().find(|(endings, _)| endings.contains(&ending)) {
            Some((_, name)) => refuse!("{name} files are not supported; the formats are {FORMATS}"),
            None => refuse!("not a model of a known format; the formats are {FORMATS}"),
        },
    })
}

#[cfg(not(feature = "fbx"))]
use self::{lacks_fbx as import_fbx, lacks_fbx as import_obj};

#[cfg(not(feature = "fbx"))]
fn lacks_fbx(_: &Source, _: &mut Draft) -> Result<(), Fault> {
    refuse!("this build reads no OBJ or FBX: it lacks the `fbx` feature of raywright-io")
}

/// Text without the mark that Windows' editors put before it.
pub(crate) fn without_bom(text: &[u8]) -> &[u8] {
    text.strip_prefix("\u{feff}".as_bytes()).unwrap_or(text)
}

/// What lies between runs of white space.
pub(crate) fn words(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    text.split(u8::is_ascii_whitespace).filter(|word| !word.is_empty())
}

/// In any letter case.
pub(crate) fn begins_with_word(text: &[u8], word: &str) -> bool {
    words(text).next().is_some_and(|first| first.eq_ignore_ascii_case(word.as_bytes()))
}
