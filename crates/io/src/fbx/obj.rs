//! Imports OBJ, with a node for each object.

use std::collections::{BTreeMap, BTreeSet};
use std::io::ErrorKind;

use raywright_scene::Node;
use ufbx::{FileFormat, LoadOpts};

use super::geometry::Cutter;
use super::objects::Palette;
use super::{load, mtl, outline};
use crate::error::{At, Fault, refuse};
use crate::format::{begins_with_word, without_bom, words};
use crate::limits;
use crate::model::{Draft, Source};
use crate::resolver::{FileKind, read_named};

pub(crate) fn import(source: &Source, draft: &mut Draft) -> Result<(), Fault> {
    let text = without_bom(source.bytes);
    let outline = outline::read(text, &mut draft.warnings);
    if outline.polygons.is_empty() {
        refuse!("there are no faces: no line begins with \"f\" and has three corners");
    }
    limits::TRIANGLES.check([outline.polygons.len()])?;
    limits::OBJECTS.check([outline.objects.len()])?;
    let (library, is_whole) = read_libraries(&outline.libraries, source, draft);
    let file = parse(text, &library, draft)?;
    let Some(mesh) = file.meshes.first() else { refuse!("there are no faces") };
    limits::TRIANGLES.check([mesh.num_triangles])?;

    let mut cutter = Cutter::new(mesh, &mut draft.warnings);
    let mut faces = vec![Vec::new(); outline.objects.len()];
    let polygons = Vec::from_iter(cutter.polygons());
    if polygons.len() != outline.polygons.len() {
        refuse!("a face is malformed");
    }
    for (face, (object, group)) in polygons.into_iter().zip(outline.polygons) {
        faces[object as usize].push((face, group));
    }
    let is_from_blender = library.trim_ascii_start().starts_with(b"# Blender");
    let mut plans = BTreeMap::new();
    for &slot in BTreeSet::from_iter(mesh.face_material.chunk_by(u32::eq).map(|run| &run[0])) {
        let Some(own) = mesh.materials.get(slot as usize) else { continue };
        if !own.element.props.props.is_empty() || !own.textures.is_empty() {
            plans.insert(own.element.typed_id, mtl::plan(own, is_from_blender));
        } else if is_whole {
            draft
                .warnings
                .add(format_args!("{} is not defined", super::place("material", &own.element)));
        }
    }
    let mut palette = Palette::new(plans, source, draft)?;
    for (name, faces) in outline.objects.into_iter().zip(faces) {
        let place = format!("object \"{name}\"");
        let piece = cutter.cut(&faces).at(&place)?;
        let Some(drawn) = palette.add_mesh(piece, &[&mesh.materials], &place, draft)? else {
            continue;
        };
        let object = Some(palette.object(&drawn, &mesh.materials, &mut draft.scene));
        draft.scene.add(Node { name, transform: drawn.file_from_mesh, object, ..Node::default() });
    }
    Ok(())
}

fn parse(text: &[u8], library: &[u8], draft: &mut Draft) -> Result<ufbx::SceneRoot, Fault> {
    let options = LoadOpts {
        file_format: FileFormat::Obj,
        obj_mtl_data: library.into(),
        obj_merge_objects: true,
        obj_merge_groups: true,
        progress_interval_hint: 1,
        ..LoadOpts::default()
    };
    let file = load::load(text, options, &mut draft.warnings);
    let has_gaps = |mesh: &ufbx::Mesh| {
        let lists =
            [&mesh.vertex_position.indices, &mesh.vertex_uv.indices, &mesh.vertex_normal.indices];
        lists.iter().any(|indices| indices.contains(&u32::MAX))
    };
    let is_suspect = match &file {
        Ok(file) => file.meshes.iter().any(|mesh| has_gaps(mesh)),
        Err(failure) => failure.offset == text.len(),
    };
    if is_suspect && let Some(stray) = outline::stray_corner(text) {
        refuse!("{stray}");
    }
    file.map_err(|failure| {
        let lines = text[..failure.offset.saturating_sub(1)].split(|&byte| byte == b'\n');
        let (count, last) = lines.fold((0, &[][..]), |(count, _), line| (count + 1, line));
        let start = failure.offset.saturating_sub(1) - last.len();
        let line = String::from_utf8_lossy(text[start..failure.offset].trim_ascii());
        Fault::new(format_args!("line {count}, \"{line:.60}\": {}", failure.cause))
    })
}

/// All the libraries as one text, and whether none was lost.
fn read_libraries(statements: &[String], source: &Source, draft: &mut Draft) -> (Vec<u8>, bool) {
    let read = |name: &str| {
        let name = name.trim_matches('"');
        let read = |name| read_named(source.resolver, name, FileKind::MaterialLibrary);
        read(name).or_else(|cause| match name.rsplit_once(['/', '\\']) {
            Some((_, file)) if cause.kind() == ErrorKind::NotFound => read(file).or(Err(cause)),
            _ => Err(cause),
        })
    };
    let (mut text, mut is_whole, mut seen) = (Vec::new(), true, BTreeSet::new());
    for statement in statements {
        // Spaces part several names, but exporters write them within one name too.
        let is_list = statement.split_whitespace().all(|own| own.to_lowercase().ends_with(".mtl"));
        let names =
            if is_list { statement.split_whitespace().collect() } else { vec![&**statement] };
        for name in names.into_iter().filter(|&name| seen.insert(name)) {
            match read(name) {
                Ok(bytes) => append_library(&mut text, &bytes),
                Err(cause) => {
                    is_whole = false;
                    draft
                        .warnings
                        .add(format_args!("the materials of \"{name}\" are left out: {cause}"));
                }
            }
        }
    }
    (text, is_whole)
}

/// ufbx wants keywords in lower case, and would fail the whole model on a material without a name.
fn append_library(text: &mut Vec<u8>, library: &[u8]) {
    for line in without_bom(library).split(|&byte| byte == b'\n' || byte == b'\r') {
        let line = line.trim_ascii();
        let (keyword, rest) = line.split_at(words(line).next().map_or(0, <[u8]>::len));
        text.extend(keyword.to_ascii_lowercase());
        if begins_with_word(line, "newmtl")
            && words(rest).next().is_none_or(|own| b"#\\\0".contains(&own[0]))
        {
            text.extend(b" (unnamed)");
        }
        if !line.is_empty() {
            text.extend(rest.iter().chain(b"\n"));
        }
    }
}
