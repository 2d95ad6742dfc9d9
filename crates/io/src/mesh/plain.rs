//! What the formats before glTF share: their colours and texture coordinates, and a model of one mesh.

use glam::{DAffine3, DVec3, Vec2, Vec3, Vec4};
use raywright_scene::{Handle, Material, Node, Object, Slot};

use super::{Built, Parts};
use crate::error::{Fault, refuse};
use crate::model::{Draft, Source};
use crate::picture::linear_from_srgb;

/// A vertex colour from its sRGB encoding.
pub(crate) fn color(encoded: Vec3) -> Vec4 {
    encoded.map(linear_from_srgb).extend(1.0)
}

/// The same for a mesh's, which some writers take up to 255 even as floats.
pub(crate) fn decode_colors(colors: &mut [Vec4]) {
    let are_bytes = colors.iter().any(|color| color.is_finite() && color.max_element() > 2.0);
    let white = if are_bytes { 255.0 } else { 1.0 };
    colors.iter_mut().for_each(|own| *own = color(own.truncate() / white));
}

/// Texture coordinates from those that start at the bottom left, and back.
pub(crate) fn flip_v(uv: Vec2) -> Vec2 {
    Vec2::new(uv.x, 1.0 - uv.y)
}

/// For faces that name no material. It leaves vertex colours as they are.
pub(crate) fn material(has_colors: bool) -> Material {
    let grey = Material::default();
    Material { base_color: if has_colors { Vec3::ONE } else { grey.base_color }, ..grey }
}

/// Drops vertex colours that are not meant to tint the surface, and says why.
pub(crate) fn drop_idle_colors<'a>(
    parts: &mut Parts,
    mut materials: impl Iterator<Item = &'a Material>,
) -> Option<&'static str> {
    let colors = parts.colors.as_ref()?;
    let are_all = |level| colors.iter().all(|color| color.truncate() == Vec3::splat(level));
    let flaw = if are_all(1.0) {
        None
    } else if are_all(0.0) {
        Some("vertex colours that are all black are ignored")
    } else if materials.any(|own| own.maps.contains_key(&Slot::BaseColor)) {
        // Scans hold the same colours both ways, and games keep masks in their vertices.
        Some("vertex colours are ignored under a colour texture")
    } else {
        return None;
    };
    parts.colors = None;
    flaw
}

/// Makes faces' materials follow [`Parts::build`], which drops triangles that are not finite.
pub(crate) fn keep_finite_faces(parts: &Parts, face_materials: &mut Vec<u16>) {
    let is_finite = |&v: &u32| parts.positions.get(v as usize).is_some_and(|own| own.is_finite());
    let mut kept = parts.triangles.iter().map(|triangle| triangle.iter().all(is_finite));
    face_materials.retain(|_| kept.next() == Some(true));
}

/// Adds a model that is one mesh, on a node named after its file that stands at `origin`.
///
/// Without `materials` it gets the plain one. With several, `face_materials` has an index for each triangle.
pub(crate) fn add(
    mut parts: Parts,
    origin: DVec3,
    mut materials: Vec<Material>,
    mut face_materials: Vec<u16>,
    source: &Source,
    draft: &mut Draft,
) -> Result<(), Fault> {
    let idle = drop_idle_colors(&mut parts, materials.iter());
    if materials.is_empty() {
        materials.push(material(parts.colors.is_some()));
    }
    keep_finite_faces(&parts, &mut face_materials);
    let Built { mut mesh, flaws, .. } = parts.build(None)?;
    if mesh.triangles().is_empty() {
        refuse!("there is no face with three finite corners");
    }
    if materials.len() > 1 {
        mesh = mesh.with_face_materials(face_materials)?;
    }
    flaws.into_iter().chain(idle).for_each(|flaw| draft.warnings.add(flaw));
    let materials = materials.into_iter().take(mesh.material_count());
    let materials: Vec<Handle<Material>> = materials.map(|own| draft.scene.add(own)).collect();
    let object = Some(Object { mesh: draft.scene.add(mesh), materials, batch: None });
    let name = source.path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
    let transform = DAffine3::from_translation(origin);
    draft.scene.add(Node { name, transform, object, ..Node::default() });
    Ok(())
}
