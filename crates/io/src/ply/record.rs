//! Reads a PLY file's header, and then its vertices and faces one at a time.

use glam::{DVec3, Vec2, Vec3};
use ply_rs_bw::parser::{Parser, Reader};
use ply_rs_bw::ply::{
    ElementDef, Encoding, Header, Property, PropertyAccess, PropertyAccessResult, PropertyType,
    ScalarType,
};

use crate::error::{At, Fault, refuse};
use crate::format::{begins_with_word, without_bom};

/// One vertex or face, with the properties that mean something here.
#[derive(Default)]
pub(super) struct Record {
    pub(super) position: DVec3,
    pub(super) normal: Option<Vec3>,
    pub(super) uv: Option<Vec2>,
    /// In sRGB, from 0 to 1, but for floats, which some writers take up to 255.
    pub(super) color: Option<Vec3>,
    pub(super) vertices: Vec<i64>,
    /// U and V of each corner.
    pub(super) corner_uvs: Vec<f32>,
    pub(super) picture: u16,
}

impl PropertyAccess for Record {
    fn new() -> Self {
        Self::default()
    }

    fn set_property(&mut self, name: &str, property: Property) -> PropertyAccessResult {
        let number = property.to_f32_lossy();
        let level = number.map(|number| match property {
            Property::Float(_) | Property::Double(_) => number,
            Property::UShort(_) => number / 65535.0,
            _ => number / 255.0,
        });
        let (field, value) = match name {
            "x" => return self.set_coordinate(0, &property),
            "y" => return self.set_coordinate(1, &property),
            "z" => return self.set_coordinate(2, &property),
            "nx" => (&mut self.normal.get_or_insert_default().x, number),
            "ny" => (&mut self.normal.get_or_insert_default().y, number),
            "nz" => (&mut self.normal.get_or_insert_default().z, number),
            "s" | "u" | "texture_u" | "texture_s" => {
                (&mut self.uv.get_or_insert_default().x, number)
            }
            "t" | "v" | "texture_v" | "texture_t" => {
                (&mut self.uv.get_or_insert_default().y, number)
            }
            "red" | "r" | "diffuse_red" => (&mut self.color.get_or_insert_default().x, level),
            "green" | "g" | "diffuse_green" => (&mut self.color.get_or_insert_default().y, level),
            "blue" | "b" | "diffuse_blue" => (&mut self.color.get_or_insert_default().z, level),
            _ => return self.set_of_face(name, property),
        };
        let Some(value) = value else { return PropertyAccessResult::UnsupportedType };
        *field = value;
        PropertyAccessResult::Set
    }
}

impl Record {
    fn set_coordinate(&mut self, axis: usize, property: &Property) -> PropertyAccessResult {
        self.position[axis] = match (property, property.to_f32_lossy()) {
            (&Property::Double(number), _) => number,
            (&Property::Int(number), _) => number.into(),
            (&Property::UInt(number), _) => number.into(),
            (_, Some(exact)) => exact.into(),
            (_, None) => return PropertyAccessResult::UnsupportedType,
        };
        PropertyAccessResult::Set
    }

    fn set_of_face(&mut self, name: &str, property: Property) -> PropertyAccessResult {
        fn widen<T: Into<i64>>(list: Vec<T>) -> Vec<i64> {
            list.into_iter().map(Into::into).collect()
        }
        match (name, property) {
            ("vertex_indices" | "vertex_index", list) => {
                self.vertices = match list {
                    Property::ListChar(list) => widen(list),
                    Property::ListUChar(list) => widen(list),
                    Property::ListShort(list) => widen(list),
                    Property::ListUShort(list) => widen(list),
                    Property::ListInt(list) => widen(list),
                    Property::ListUInt(list) => widen(list),
                    _ => return PropertyAccessResult::UnsupportedType,
                }
            }
            ("texcoord", Property::ListFloat(list)) => self.corner_uvs = list,
            ("texcoord", Property::ListDouble(list)) => {
                self.corner_uvs = list.into_iter().map(|number| number as f32).collect();
            }
            ("texnumber", number) => self.picture = number.to_f32_lossy().unwrap_or(0.0) as u16,
            _ => return PropertyAccessResult::Ignored,
        }
        PropertyAccessResult::Set
    }
}

/// The part of a file after its header that is yet to be read.
pub(super) struct Body<'a> {
    rest: &'a [u8],
    encoding: Encoding,
}

pub(super) fn open(bytes: &[u8]) -> Result<(Header, Body<'_>), Fault> {
    let (mut rest, mut text) = (without_bom(bytes), String::new());
    if !begins_with_word(rest, "ply") {
        refuse!("not PLY: it does not begin with \"ply\"");
    }
    while !text.ends_with("\nend_header\n") {
        let Some(line) = next_line(&mut rest) else { refuse!("the header has no \"end_header\"") };
        text.extend([&String::from_utf8_lossy(line), "\n"]);
    }
    let header = Parser::<Record>::new().read_header(&mut Reader::new(text.as_bytes()));
    let mut header = header.map_err(cause).at("the header")?;
    if header.encoding == Encoding::Ascii {
        // Text holds more digits than the type that it declares.
        for (name, own) in header.elements.values_mut().flat_map(|own| &mut own.properties) {
            if matches!(name.as_str(), "x" | "y" | "z")
                && own.data_type == PropertyType::Scalar(ScalarType::Float)
            {
                own.data_type = PropertyType::Scalar(ScalarType::Double);
            }
        }
    }
    let mut least_length = 0usize;
    for ElementDef { name, count, properties } in header.elements.values() {
        // Each property takes a byte at least.
        least_length = least_length.saturating_add(count.saturating_mul(properties.len().max(1)));
        if least_length > rest.len() {
            refuse!("{count} of element \"{name}\" do not fit the {} bytes of data", rest.len());
        }
    }
    let encoding = header.encoding;
    Ok((header, Body { rest, encoding }))
}

/// Takes the next line that is not blank.
fn next_line<'a>(rest: &mut &'a [u8]) -> Option<&'a [u8]> {
    let text = rest.trim_ascii_start();
    let end = text.iter().position(|&byte| byte == b'\n').map_or(text.len(), |at| at + 1);
    *rest = &text[end..];
    (end > 0).then(|| text[..end].trim_ascii_end())
}

/// The library's message, without the dump of its parser that follows.
fn cause(error: impl ToString) -> Fault {
    Fault::new(error.to_string().split("\n\tError").next().unwrap_or_default().replace("\n\t", " "))
}

impl Body<'_> {
    pub(super) fn next(&mut self, element: &ElementDef) -> Result<Record, Fault> {
        let parser = Parser::<Record>::new();
        let record = match self.encoding {
            Encoding::BinaryBigEndian => parser.read_big_endian_element(&mut self.rest, element),
            Encoding::BinaryLittleEndian => {
                parser.read_little_endian_element(&mut self.rest, element)
            }
            Encoding::Ascii => {
                let Some(line) = next_line(&mut self.rest) else {
                    refuse!("the file is cut short")
                };
                let line = String::from_utf8_lossy(line);
                let read = |line: &str| parser.read_ascii_element(line, element);
                read(&line).or_else(|_| read(&respell(&line)))
            }
        };
        match record {
            Err(error) if error.kind() == std::io::ErrorKind::UnexpectedEof => {
                refuse!("the file is cut short")
            }
            record => record.map_err(cause),
        }
    }

    /// Whether nothing but white space is left.
    pub(super) fn is_spent(&self) -> bool {
        self.rest.trim_ascii().is_empty()
    }
}

/// The library's grammar lacks `.5`, `5.`, `nan` and `inf`, and an integer may not be `255.0`.
fn respell(line: &str) -> String {
    let word = |word: &str| match word.parse::<f64>() {
        Ok(number) if number.is_finite() => number.to_string(),
        Ok(_) => "1e999".into(),
        Err(_) => word.into(),
    };
    Vec::from_iter(line.split_ascii_whitespace().map(word)).join(" ")
}
