//! Imports PLY: one mesh, with colours or with MeshLab's textures.

mod polygon;
mod record;

use glam::{DVec3, Vec2, Vec3, Vec4};
use ply_rs_bw::ply::{ElementDef, Header};
use raywright_scene::{ColorSpace, Material, Slot, TextureMap};

use self::record::{Body, Record};
use crate::error::{At, Fault, refuse};
use crate::limits;
use crate::mesh::{Parts, narrow, plain};
use crate::model::{Draft, Source};
use crate::picture::{Location, TextureSet, Wanted};

pub(crate) fn import(source: &Source, draft: &mut Draft) -> Result<(), Fault> {
    let (header, mut body) = record::open(source.bytes)?;
    let is_faces = |own: &ElementDef| own.name == "face" || own.name == "tristrips";
    if !header.elements.values().any(|own| is_faces(own) && own.count > 0) {
        refuse!("there are no faces: a point cloud has no surface to render");
    }
    let (mut parts, mut origin, mut faces) = (Parts::default(), DVec3::ZERO, Faces::default());
    for element in header.elements.values().filter(|own| own.count > 0) {
        let ElementDef { name, count, properties } = element;
        let has = |name: &str| properties.contains_key(name);
        if name == "vertex" {
            if !["x", "y", "z"].into_iter().all(has) {
                refuse!("element \"vertex\" lacks x, y or z");
            }
            let mut points = Vec::new();
            each(&mut body, element, |vertex| {
                points.push(vertex.position);
                push(&mut parts.normals, vertex.normal);
                push(&mut parts.uvs[0], vertex.uv.map(plain::flip_v));
                push(&mut parts.colors, vertex.color.map(|color| color.extend(1.0)));
                Ok(())
            })?;
            (parts.positions, origin) = narrow(&points);
        } else if is_faces(element) {
            if !has("vertex_indices") && !has("vertex_index") {
                refuse!("element \"{name}\" lacks vertex_indices");
            }
            limits::TRIANGLES.check([*count])?;
            let add = if name == "face" { Faces::add_polygon } else { Faces::add_strips };
            each(&mut body, element, |face| add(&mut faces, face))?;
        } else {
            draft.warnings.add(format_args!("element \"{name}\" is ignored"));
            each(&mut body, element, |_| Ok(()))?;
        }
    }
    if !body.is_spent() {
        draft.warnings.add("data after the elements that the header counts is ignored");
    }
    let mut pictures = faces.cut(&mut parts, draft)?;
    parts.colors.iter_mut().for_each(|colors| plain::decode_colors(colors));
    // Some writers declare normals, and leave them 0.
    parts.normals.take_if(|normals| normals.iter().all(|&normal| normal == Vec3::ZERO));
    let materials =
        if parts.uvs[0].is_some() { materials(&header, source, draft)? } else { Vec::new() };
    if let Some(stray) = pictures.iter().find(|&&own| usize::from(own) >= materials.len().max(1)) {
        draft
            .warnings
            .add(format_args!("no TextureFile has the number {stray}: the first is used"));
        pictures
            .iter_mut()
            .filter(|own| usize::from(**own) >= materials.len())
            .for_each(|own| *own = 0);
    }
    plain::add(parts, origin, materials, pictures, source, draft)
}

fn each(
    body: &mut Body,
    element: &ElementDef,
    mut add: impl FnMut(Record) -> Result<(), Fault>,
) -> Result<(), Fault> {
    (0..element.count).try_for_each(|number| {
        body.next(element).and_then(&mut add).at(format_args!("{} {number}", element.name))
    })
}

fn push<T>(values: &mut Option<Vec<T>>, value: Option<T>) {
    if let Some(value) = value {
        values.get_or_insert_default().push(value);
    }
}

/// Polygons, which a file may list before their vertices. A list that the file lacks is empty.
#[derive(Default)]
struct Faces {
    sizes: Vec<u32>,
    pictures: Vec<u16>,
    /// These three have a value for each corner.
    vertices: Vec<u32>,
    uvs: Vec<Vec2>,
    colors: Vec<Vec4>,
}

impl Faces {
    fn add_polygon(&mut self, face: Record) -> Result<(), Fault> {
        let (first, size) = (self.vertices.len(), face.vertices.len());
        limits::CORNERS.check([size])?;
        self.sizes.push(size as u32);
        self.pictures.push(face.picture);
        for vertex in face.vertices {
            let Ok(vertex) = u32::try_from(vertex) else { refuse!("there is no vertex {vertex}") };
            self.vertices.push(vertex);
        }
        if !face.corner_uvs.is_empty() {
            if face.corner_uvs.len() != 2 * size {
                refuse!("texcoord has {} numbers for {size} corners", face.corner_uvs.len());
            }
            self.uvs.resize(first, Vec2::ZERO);
            self.uvs.extend(face.corner_uvs.chunks(2).map(Vec2::from_slice).map(plain::flip_v));
        }
        if let Some(color) = face.color {
            self.colors.resize(first + size, color.extend(1.0));
        }
        Ok(())
    }

    /// Strips are parted by -1.
    fn add_strips(&mut self, strips: Record) -> Result<(), Fault> {
        let strips = strips.vertices.split(|&vertex| vertex == -1);
        for (number, own) in strips.flat_map(|strip| strip.windows(3).enumerate()) {
            let vertices = vec![own[number % 2], own[1 - number % 2], own[2]];
            self.add_polygon(Record { vertices, ..Record::default() })?;
        }
        Ok(())
    }

    /// Gives `parts` its triangles, and returns the number of each one's picture.
    fn cut(mut self, parts: &mut Parts, draft: &mut Draft) -> Result<Vec<u16>, Fault> {
        limits::TRIANGLES.check(self.sizes.iter().map(|size| size.saturating_sub(2) as usize))?;
        // MeshLab writes white faces beside coloured vertices.
        if parts.colors.is_some() {
            self.colors = Vec::new();
        }
        let is_split = !self.uvs.is_empty() || !self.colors.is_empty();
        let (mut pictures, mut first, count) = (Vec::new(), 0, parts.positions.len());
        for (number, (&size, &picture)) in self.sizes.iter().zip(&self.pictures).enumerate() {
            let own = &self.vertices[first..][..size as usize];
            if let Some(stray) = own.iter().find(|&&vertex| vertex as usize >= count) {
                refuse!("face {number}: there is no vertex {stray} among {count}");
            }
            let vertex =
                |corner: usize| if is_split { (first + corner) as u32 } else { own[corner] };
            match size {
                ..3 => draft.warnings.add("points and lines have no surface, and are left out"),
                3 => parts.triangles.push([0, 1, 2].map(vertex)),
                _ => {
                    let corners = Vec::from_iter(own.iter().map(|&v| parts.positions[v as usize]));
                    let triangles = polygon::triangulate(&corners);
                    parts.triangles.extend(triangles.into_iter().map(|own| own.map(vertex)));
                }
            }
            pictures.resize(parts.triangles.len(), picture);
            first += own.len();
        }
        if is_split {
            self.split(parts);
        }
        Ok(pictures)
    }

    /// Gives each corner a vertex of its own.
    fn split(self, parts: &mut Parts) {
        fn spread<T: Copy + Default>(
            mut own: Vec<T>,
            shared: Option<&[T]>,
            at: &[u32],
        ) -> Option<Vec<T>> {
            if own.is_empty() {
                return shared.map(|shared| at.iter().map(|&v| shared[v as usize]).collect());
            }
            own.resize(at.len(), T::default());
            Some(own)
        }
        let at = &self.vertices;
        parts.positions = at.iter().map(|&vertex| parts.positions[vertex as usize]).collect();
        parts.normals = spread(Vec::new(), parts.normals.as_deref(), at);
        parts.uvs[0] = spread(self.uvs, parts.uvs[0].as_deref(), at);
        parts.colors = spread(self.colors, parts.colors.as_deref(), at);
    }
}

/// One for each `comment TextureFile`.
fn materials(header: &Header, source: &Source, draft: &mut Draft) -> Result<Vec<Material>, Fault> {
    let names = header.comments.iter().filter_map(|comment| {
        let (word, name) = comment.split_once([' ', '\t'])?;
        word.eq_ignore_ascii_case("TextureFile").then(|| name.trim())
    });
    let wanted = Vec::from_iter(names.enumerate().map(|(key, name)| Wanted {
        key,
        place: format!("TextureFile {key}"),
        location: Location::File(name.into()),
        spaces: vec![ColorSpace::Srgb],
    }));
    let textures = TextureSet::add(&wanted, source, draft)?;
    let material = |own: &Wanted| {
        let texture = textures.get(own.key, ColorSpace::Srgb);
        let map = texture.map(|(texture, _)| (Slot::BaseColor, TextureMap::new(texture)));
        Material { maps: map.into_iter().collect(), ..plain::material(texture.is_some()) }
    };
    Ok(wanted.iter().map(material).collect())
}
