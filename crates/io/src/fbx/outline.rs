//! What ufbx does not keep of an OBJ file: every `mtllib`, smoothing groups, and the lines of faces.
//!
//! It also finds the objects. Were ufbx to part them, each that shares a vertex with another would
//! take memory for all the vertices in the file.

use std::collections::HashMap;

use crate::format::words;
use crate::warnings::Warnings;

/// Hints to other renderers, and what ufbx reads in full.
const HARMLESS: &[&str] = &["v", "vt", "vn", "vp", "p", "l", "usemtl", "mg", "lod", "bevel"];

#[derive(Default)]
pub(super) struct Outline {
    pub(super) libraries: Vec<String>,
    /// The names after `o`, or after `g` before the first `o`.
    pub(super) objects: Vec<String>,
    /// For each face of three or more corners, its object and its smoothing group, 0 for none.
    pub(super) polygons: Vec<(u32, u32)>,
}

/// Each statement's line number, keyword and arguments. A backslash at a line's end continues it.
fn statements(text: &[u8]) -> impl Iterator<Item = (usize, &[u8], &[u8])> {
    let (mut is_continued, mut line) = (false, 0);
    let is_end = move |&byte: &u8| {
        let is_end = byte == b'\n' && !is_continued;
        is_continued = byte == b'\\' || (is_continued && byte == b'\r');
        is_end
    };
    text.split(is_end).filter_map(move |statement| {
        let first = line + 1;
        line = first + statement.iter().filter(|&&byte| byte == b'\n').count();
        let statement = statement.trim_ascii();
        let keyword = words(statement).next().filter(|word| !word.starts_with(b"#"))?;
        Some((first, keyword, statement[keyword.len()..].trim_ascii_start()))
    })
}

fn arguments(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    words(text).take_while(|word| !word.starts_with(b"#")).filter(|&word| word != b"\\")
}

pub(super) fn read(text: &[u8], warnings: &mut Warnings) -> Outline {
    let (mut outline, mut numbers) = (Outline::default(), HashMap::new());
    let (mut name, mut has_objects, mut object, mut group) = (&b""[..], false, None, 0);
    let mut unknown = None;
    let string = |bytes| String::from_utf8_lossy(bytes).into_owned();
    for (line, keyword, rest) in statements(text) {
        match keyword {
            b"f" if arguments(rest).nth(2).is_some() => {
                let number = || {
                    *numbers.entry(name).or_insert_with(|| {
                        outline.objects.push(string(name));
                        outline.objects.len() as u32 - 1
                    })
                };
                outline.polygons.push((*object.get_or_insert_with(number), group));
            }
            b"o" => (name, object, has_objects) = (rest, None, true),
            b"g" if !has_objects => (name, object) = (rest, None),
            b"s" => {
                let word = string(arguments(rest).next().unwrap_or(b"off"));
                group = word.parse().unwrap_or(u32::from(word != "off"));
            }
            b"mtllib" => outline.libraries.push(string(rest)),
            b"f" | b"g" | [0 | 0x1a, ..] => {}
            _ if HARMLESS.iter().any(|own| own.as_bytes() == keyword) => {}
            _ => unknown = unknown.or(Some((line, keyword))),
        }
    }
    if let Some((line, keyword)) = unknown {
        let keyword = string(keyword);
        warnings.add(format_args!(
            "line {line}: \"{keyword:.20}\" and other unknown statements are ignored"
        ));
    }
    outline
}

/// Describes the first corner that names a position, texture coordinate or normal that is not there.
pub(super) fn stray_corner(text: &[u8]) -> Option<String> {
    const LISTS: [&str; 3] = ["v", "vt", "vn"];
    let list = |keyword: &[u8]| LISTS.iter().position(|own| own.as_bytes() == keyword);
    let (mut totals, mut so_far) = ([0; 3], [0; 3]);
    statements(text).filter_map(|(_, keyword, _)| list(keyword)).for_each(|own| totals[own] += 1);
    for (line, keyword, rest) in statements(text) {
        list(keyword).into_iter().for_each(|own| so_far[own] += 1);
        for corner in arguments(rest).filter(|_| keyword == b"f") {
            for (own, index) in String::from_utf8_lossy(corner).split('/').take(3).enumerate() {
                let is_there = |n: i64| n != 0 && (-so_far[own]..=totals[own]).contains(&n);
                // Exporters fill in indices for lists that they do not write.
                let is_absent = own > 0 && (totals[own] == 0 || index.is_empty() || index == "0");
                if !is_absent && !index.parse().is_ok_and(is_there) {
                    let (name, total) = (LISTS[own], totals[own]);
                    return Some(format!(
                        "line {line}: there is no \"{name}\" {index:.20} among {total}"
                    ));
                }
            }
        }
    }
    None
}
