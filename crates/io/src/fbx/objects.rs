//! Adds meshes, each once unless it deforms, and gives them their materials.

use std::collections::{BTreeMap, HashMap};

use glam::DAffine3;
use raywright_scene::{Handle, Material, Mesh, Node, Object, Scene, Slot};

use super::deform::{self, Targets};
use super::geometry::{Cutter, Piece};
use super::plan::Plan;
use super::{material, place, textures};
use crate::error::{At, Fault};
use crate::limits;
use crate::mesh::{Built, Deformation, plain};
use crate::model::{Draft, Source};

/// The materials of one instance of a mesh.
type Materials = ufbx::RefList<ufbx::Material>;

/// A model's materials.
pub(super) struct Palette {
    by_id: BTreeMap<u32, Handle<Material>>,
    /// For faces that have none, by whether they have vertex colours.
    plain: HashMap<bool, Handle<Material>>,
}

/// A mesh in the scene.
pub(super) struct Drawn {
    pub(super) mesh: Handle<Mesh>,
    pub(super) file_from_mesh: DAffine3,
    slots: Vec<u32>,
    has_colors: bool,
    pub(super) deformation: Deformation,
}

impl Palette {
    pub(super) fn new(
        plans: BTreeMap<u32, Plan>,
        source: &Source,
        draft: &mut Draft,
    ) -> Result<Self, Fault> {
        Ok(Self { by_id: textures::add_materials(plans, source, draft)?, plain: HashMap::new() })
    }

    fn get(&self, materials: &Materials, slot: u32) -> Option<Handle<Material>> {
        self.by_id.get(&materials.get(slot as usize)?.element.typed_id).copied()
    }

    /// `None` if no triangle is left of the piece.
    pub(super) fn add_mesh(
        &self,
        piece: Piece,
        instances: &[&Materials],
        place: &str,
        draft: &mut Draft,
    ) -> Result<Option<Drawn>, Fault> {
        let Piece { mut parts, origin, mut slots, mut face_materials, .. } = piece;
        let used = instances.iter().flat_map(|own| slots.iter().filter_map(|&s| self.get(own, s)));
        let used = used.map(|own| draft.scene.get(own)).collect::<Result<Vec<_>, _>>()?;
        let idle = plain::drop_idle_colors(&mut parts, used.iter().copied());
        let mut maps = used.iter().flat_map(|own| &own.maps);
        let lacks_uvs = maps.clone().any(|(_, map)| parts.uvs[map.uv_set as usize].is_none());
        let lack = lacks_uvs.then_some("it lacks the texture coordinates that its textures need");
        let normal_map = maps.find(|(slot, _)| matches!(slot, Slot::Normal | Slot::CoatNormal));
        plain::keep_finite_faces(&parts, &mut face_materials);
        let Built { mut mesh, deformation, flaws } =
            parts.build(normal_map.map(|own| own.1.uv_set)).at(place)?;
        for flaw in flaws.into_iter().chain(idle).chain(lack) {
            draft.warnings.add(format_args!("{place}: {flaw}"));
        }
        if mesh.triangles().is_empty() {
            draft.warnings.add(format_args!("{place} has no triangles, and is left out"));
            return Ok(None);
        }
        if slots.len() > 1 {
            mesh = mesh.with_face_materials(face_materials).at(place)?;
        }
        slots.truncate(mesh.material_count());
        let has_colors = mesh.colors().is_some();
        let file_from_mesh = DAffine3::from_translation(origin);
        Ok(Some(Drawn {
            mesh: draft.scene.add(mesh),
            file_from_mesh,
            slots,
            has_colors,
            deformation,
        }))
    }

    pub(super) fn object(
        &mut self,
        drawn: &Drawn,
        materials: &Materials,
        scene: &mut Scene,
    ) -> Object {
        let material = |&slot: &u32| {
            self.get(materials, slot).unwrap_or_else(|| {
                let add = || scene.add(plain::material(drawn.has_colors));
                *self.plain.entry(drawn.has_colors).or_insert_with(add)
            })
        };
        Object {
            mesh: drawn.mesh,
            materials: drawn.slots.iter().map(material).collect(),
            batch: None,
        }
    }
}

/// Puts an FBX file's meshes on its nodes.
pub(super) fn add(
    file: &ufbx::Scene,
    nodes: &[Handle<Node>],
    source: &Source,
    draft: &mut Draft,
) -> Result<Targets, Fault> {
    // A mesh that deforms takes a shape for each node.
    let mut groups = BTreeMap::<_, (&ufbx::Mesh, Vec<&ufbx::Node>)>::new();
    let mut plans = BTreeMap::new();
    for node in &file.nodes {
        let Some(mesh) = node.mesh.as_deref() else { continue };
        let key = (mesh.element.typed_id, deform::deforms(mesh).then_some(node.element.typed_id));
        groups.entry(key).or_insert((mesh, Vec::new())).1.push(node);
        for own in &node.materials {
            plans.entry(own.element.typed_id).or_insert_with(|| material::plan(file, own, mesh));
        }
    }
    limits::TRIANGLES.check(groups.values().map(|(mesh, _)| mesh.num_triangles))?;
    limits::OBJECTS.check(groups.values().map(|(_, users)| users.len()))?;
    limits::ANIMATION_VALUES.check(groups.values().map(|(mesh, _)| deform::size(mesh)))?;
    let mut palette = Palette::new(plans, source, draft)?;
    let mut targets = Targets::new();
    for (mesh, users) in groups.into_values() {
        // Geometry is seldom named, and a helper node never.
        let named = users[0].parent.as_deref().filter(|_| users[0].is_geometry_transform_helper);
        let place = place("mesh", &named.unwrap_or(users[0]).element);
        let mut cutter = Cutter::new(mesh, &mut draft.warnings);
        let faces = Vec::from_iter(cutter.polygons().map(|face| (face, 0)));
        let mut piece = cutter.cut(&faces).at(&place)?;
        piece.parts.deformation = deform::read(mesh, &piece.sources).at(&place)?;
        for flaw in flaws(mesh) {
            draft.warnings.add(format_args!("{place}: {flaw}"));
        }
        let instances = Vec::from_iter(users.iter().map(|node| &node.materials));
        let Some(drawn) = palette.add_mesh(piece, &instances, &place, draft)? else { continue };
        let mut holders = Vec::new();
        for node in &users {
            let mut holder = nodes[node.element.typed_id as usize];
            // The node's own transform belongs to its keys and its children.
            if drawn.file_from_mesh != DAffine3::IDENTITY {
                let (name, transform) = (node.element.name.to_string(), drawn.file_from_mesh);
                holder = draft.scene.add(Node {
                    name,
                    transform,
                    parent: Some(holder),
                    ..Node::default()
                });
            }
            let object = palette.object(&drawn, &node.materials, &mut draft.scene);
            draft.scene.get_mut(holder)?.object = Some(object);
            holders.push(holder);
        }
        if deform::deforms(mesh) {
            let deformer = deform::bind(mesh, drawn, holders[0], nodes, &mut targets);
            draft.animation.add_deformer(deformer, &draft.scene).at(&place)?;
        }
    }
    Ok(targets)
}

fn flaws(mesh: &ufbx::Mesh) -> impl Iterator<Item = &'static str> {
    use ufbx::SkinningMethod::{BlendedDqLinear, DualQuaternion};
    let method = mesh.skin_deformers.first().map(|skin| skin.skinning_method);
    let lists = [&mesh.vertex_normal.indices, &mesh.vertex_uv.indices, &mesh.vertex_color.indices];
    [
        (
            lists.iter().any(|own| own.contains(&u32::MAX)),
            "some corners lack a normal, texture coordinates or a colour",
        ),
        (
            matches!(method, Some(DualQuaternion | BlendedDqLinear)),
            "its dual-quaternion skin is blended linearly",
        ),
        (mesh.skin_deformers.len() > 1, "only its first skin is used"),
        (
            mesh.subdivision_display_mode != ufbx::SubdivisionDisplayMode::Disabled
                && mesh.subdivision_preview_levels > 0,
            "it is not subdivided",
        ),
    ]
    .into_iter()
    .filter_map(|(applies, flaw)| applies.then_some(flaw))
}
