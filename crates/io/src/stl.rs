//! Imports STL, as flat triangles that share no vertices.

use std::io::Cursor;

use glam::{DVec3, Vec3, Vec4};

use crate::error::{At, Fault, refuse};
use crate::format::{begins_with_word, without_bom};
use crate::limits;
use crate::mesh::{Parts, narrow, plain};
use crate::model::{Draft, Source};

/// Eighty bytes of text, and the number of facets.
const HEADER: usize = 84;
/// A normal, three corners, and two spare bytes.
const FACET: usize = 50;

pub(crate) fn import(source: &Source, draft: &mut Draft) -> Result<(), Fault> {
    let bytes = source.bytes;
    // Binary files begin with "solid" too, but the top byte of their count is 0.
    let is_text = !has_binary_length(bytes)
        && begins_with_word(without_bom(bytes), "solid")
        && !bytes.iter().take(HEADER).any(|&byte| byte == 0);
    let (mut parts, origin) =
        if is_text { read_text(bytes)? } else { (read_binary(bytes, draft)?, DVec3::ZERO) };
    let count = parts.positions.len() / 3;
    limits::TRIANGLES.check([count])?;
    parts.triangles = (0..count as u32).map(|facet| [0, 1, 2].map(|c| 3 * facet + c)).collect();
    plain::add(parts, origin, Vec::new(), Vec::new(), source, draft)
}

fn stated_count(bytes: &[u8]) -> Option<usize> {
    Some(u32::from_le_bytes(*bytes.get(..HEADER)?.last_chunk()?) as usize)
}

/// Whether the file is just as long as a binary one with its header.
pub(crate) fn has_binary_length(bytes: &[u8]) -> bool {
    stated_count(bytes).is_some_and(|count| count.checked_mul(FACET) == Some(bytes.len() - HEADER))
}

fn read_binary(bytes: &[u8], draft: &mut Draft) -> Result<Parts, Fault> {
    let Some(count) = stated_count(bytes) else {
        refuse!("not STL: it neither begins with \"solid\" nor has a whole binary header");
    };
    let (header, body) = bytes.split_at(HEADER);
    let Some(facets) = body.as_chunks::<FACET>().0.get(..count) else {
        refuse!(
            "the binary header counts {count} facets, but the file holds {}",
            body.len() / FACET
        );
    };
    limits::TRIANGLES.check([count])?;
    if body.len() / FACET > count {
        let rest = body.len() - count * FACET;
        draft.warnings.add(format_args!("{rest} bytes after the {count} facets are ignored"));
    }
    // stl_io looks for "solid" from the cursor on, and then rewinds. At the end it finds none.
    let mut cursor = Cursor::new(bytes);
    cursor.set_position(bytes.len() as u64);
    let positions = corners(&mut cursor, count)?;
    Ok(Parts { positions, colors: colors(header, facets), ..Parts::default() })
}

fn corners(file: &mut Cursor<&[u8]>, count: usize) -> Result<Vec<Vec3>, Fault> {
    let mut corners = Vec::with_capacity(3 * count);
    for (number, facet) in stl_io::create_stl_reader(file)?.enumerate() {
        let facet = facet.at(format_args!("facet {}", number + 1))?;
        corners.extend(facet.vertices.map(|corner| Vec3::from(corner.0)));
    }
    Ok(corners)
}

/// The spare bytes hold five bits a channel. Materialise Magics puts red lowest, clears the top bit
/// of a facet with a colour, and has the others' in the header. VisCAM puts blue lowest, and sets it.
fn colors(header: &[u8], facets: &[[u8; FACET]]) -> Option<Vec<Vec4>> {
    let magics = header.windows(9).find_map(|own| own.strip_prefix(b"COLOR="));
    let own_color = |facet: &[u8; FACET]| {
        let bits = u16::from_le_bytes([facet[FACET - 2], facet[FACET - 1]]);
        let shifts = if magics.is_some() { [0, 5, 10] } else { [10, 5, 0] };
        let levels = shifts.map(|shift| f32::from(bits >> shift & 31) / 31.0);
        ((bits >> 15 == 0) == magics.is_some()).then_some(Vec3::from(levels))
    };
    let overall = magics.map(|rgb| Vec3::from([0, 1, 2].map(|c| f32::from(rgb[c]) / 255.0)));
    // Many writers copy Magics' header and leave the spare bytes 0, which would be black.
    let are_set = facets.iter().any(|facet| facet[FACET - 2..] != [0, 0]);
    if overall.is_none() && facets.iter().all(|facet| own_color(facet).is_none()) {
        return None;
    }
    let color = |facet| {
        let encoded = own_color(facet).filter(|_| are_set).or(overall);
        encoded.map_or(plain::material(false).base_color.extend(1.0), plain::color)
    };
    Some(facets.iter().flat_map(|facet| [color(facet); 3]).collect())
}

/// stl_io reads one solid, in lower case and with finite numbers only. So it is given such a copy to
/// check, and the corners are read here, with all their digits.
fn read_text(bytes: &[u8]) -> Result<(Parts, DVec3), Fault> {
    let text = String::from_utf8_lossy(without_bom(bytes)).to_ascii_lowercase();
    let mut copy = String::from("solid \n");
    let (mut points, mut is_closed) = (Vec::new(), false);
    for line in text.split(['\n', '\r']) {
        let mut words = line.split_ascii_whitespace();
        // Old Microsoft libraries print "1.#QNAN" and "-1.#IND".
        let number =
            |word: &str| word.parse().ok().or_else(|| word.contains(".#").then_some(f64::NAN));
        let line = match words.next() {
            // DOS ends a file with 0x1A.
            None | Some("\0" | "\u{1a}" | "color") => continue,
            Some(word) if word == "solid" || word.starts_with("endsolid") || word == "end" => {
                is_closed = word != "solid";
                continue;
            }
            Some("facet") => "facet normal 0 0 0",
            Some("vertex") => {
                match [(); 4].map(|()| words.next().map(number)) {
                    [Some(Some(x)), Some(Some(y)), Some(Some(z)), None] => {
                        points.push(DVec3::new(x, y, z));
                        "vertex 0 0 0"
                    }
                    // stl_io names the fault.
                    _ => line,
                }
            }
            Some(_) => line,
        };
        copy.extend([line, "\n"]);
    }
    copy.push_str("endsolid\n");
    let count = corners(&mut Cursor::new(copy.as_bytes()), points.len() / 3)?.len();
    if !is_closed {
        refuse!("the file ends after facet {}, without \"endsolid\"", count / 3);
    }
    if count != points.len() {
        refuse!("{} vertices do not make {} facets", points.len(), count / 3);
    }
    let (positions, origin) = narrow(&points);
    Ok((Parts { positions, ..Parts::default() }, origin))
}
