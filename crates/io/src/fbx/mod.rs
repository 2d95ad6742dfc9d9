//! Imports FBX, and OBJ with its MTL, both of which ufbx parses.

mod bump;
mod camera;
mod clips;
mod deform;
mod geometry;
mod light;
mod load;
mod material;
mod mtl;
mod nodes;
mod obj;
mod objects;
mod outline;
mod plan;
mod textures;

use glam::{DAffine3, DVec3};
pub(crate) use obj::import as import_obj;
use ufbx::{FileFormat, LoadOpts};

use crate::error::{Fault, refuse};
use crate::model::{Draft, Source};

pub(crate) fn import(source: &Source, draft: &mut Draft) -> Result<(), Fault> {
    let options = LoadOpts {
        file_format: FileFormat::Fbx,
        target_axes: ufbx::CoordinateAxes::right_handed_y_up(),
        target_unit_meters: 1.0,
        // Helper nodes turn FBX's ways of placing and inheriting into a plain hierarchy.
        geometry_transform_handling: ufbx::GeometryTransformHandling::HelperNodes,
        inherit_mode_handling: ufbx::InheritModeHandling::HelperNodes,
        generate_missing_normals: true,
        use_blender_pbr_material: true,
        skip_skin_vertices: true,
        progress_interval_hint: 1024,
        ..LoadOpts::default()
    };
    let bytes = crate::format::without_bom(source.bytes);
    let file = match load::load(bytes, options, &mut draft.warnings) {
        Ok(file) => file,
        Err(failure) => refuse!("near byte {}: {}", failure.offset, failure.cause),
    };
    let is_placed = file.nodes.iter().any(|node| node.mesh.is_some());
    if file.nodes.len() <= 1 || !(is_placed || file.meshes.is_empty()) {
        refuse!("nothing is on a node: the file is cut short, or holds no scene");
    }
    for (count, what) in [
        (file.nurbs_surfaces.len() + file.nurbs_trim_surfaces.len(), "NURBS surfaces are left out"),
        (
            file.nurbs_curves.len() + file.line_curves.len(),
            "curves have no surface, and are left out",
        ),
        (file.cache_deformers.len(), "geometry caches are ignored"),
        (file.constraints.len(), "constraints are ignored: bake them into keys"),
    ] {
        if count > 0 {
            draft.warnings.add(what);
        }
    }
    let nodes = nodes::add(&file, draft)?;
    let targets = objects::add(&file, &nodes, source, draft)?;
    clips::add(&file, &nodes, &targets, bytes.len(), draft)
}

/// How errors and warnings name an element.
fn place(kind: &str, element: &ufbx::Element) -> String {
    match &*element.name {
        "" => format!("{kind} {}", element.typed_id),
        name => format!("{kind} \"{name}\""),
    }
}

fn vector(own: ufbx::Vec3) -> DVec3 {
    DVec3::new(own.x, own.y, own.z)
}

/// The first three numbers of a property or a colour.
fn rgb(own: ufbx::Vec4) -> glam::Vec3 {
    DVec3::new(own.x, own.y, own.z).as_vec3()
}

fn affine(m: &ufbx::Matrix) -> DAffine3 {
    DAffine3::from_cols_array(&[
        m.m00, m.m10, m.m20, m.m01, m.m11, m.m21, m.m02, m.m12, m.m22, m.m03, m.m13, m.m23,
    ])
}

fn number(element: &ufbx::Element, property: &str) -> Option<f32> {
    ufbx::find_prop(&element.props, property).map(|own| own.value_vec4.x as f32)
}

fn is_from_blender(file: &ufbx::Scene) -> bool {
    matches!(file.metadata.exporter, ufbx::Exporter::BlenderBinary | ufbx::Exporter::BlenderAscii)
}
