//! Gives nodes what they draw: shared meshes, batches of them, or deformed copies.

use std::collections::{HashMap, HashSet};

use glam::{Affine3, DAffine3, DVec3, Mat4, Quat, Vec3, Vec4};
use raywright_scene::animation::{Deformer, Skin};
use raywright_scene::{Batch, Handle, Mesh, Node, Object};

use super::accessor::{Accessor, claimed_count, unbacked_count};
use super::buffers::Buffers;
use super::hierarchy::Member;
use super::nodes::Handles;
use super::objects::{Piece, Pieces};
use super::schema;
use super::vertices::Vertices;
use crate::error::{At, Fault, refuse};
use crate::limits;
use crate::mesh::origin_of;
use crate::model::Draft;
use crate::names::abridged;

/// What decides a deformed mesh's shapes: the mesh at rest, the skin, the node if clips drive its
/// weights, the bits of its weights at rest, and whether it is skinned in a mirrored space.
type Shape = (Handle<Mesh>, Option<usize>, Option<usize>, Vec<u64>, bool);

pub(super) struct Placer<'a> {
    pub(super) buffers: &'a Buffers<'a>,
    pub(super) handles: &'a Handles,
    /// The nodes whose morph weights some clip drives.
    pub(super) morphing: &'a HashSet<usize>,
}

impl Placer<'_> {
    pub(super) fn place(
        &self,
        members: &[Member],
        pieces: &Pieces,
        draft: &mut Draft,
    ) -> Result<(), Fault> {
        let drawing =
            members.iter().filter_map(|member| Some((member, &pieces[&member.mesh()?][..])));
        let drawing = Vec::from_iter(drawing);
        self.check_limits(&drawing, draft)?;
        let origins = self.origins(members);
        let (mut copies, mut drawn) = (HashMap::new(), HashSet::new());
        for (member, pieces) in drawing {
            let batch = self.batch(member, draft).at(member.place)?;
            if member.node.skin.is_some() && pieces.iter().any(|own| skin_of(member, own).is_none())
            {
                let outcome = "its skin is ignored for primitives that lack joints and weights";
                draft.warnings.add(format_args!("{}: {outcome}", member.place));
            }
            let mut holder = self.handles[&member.index];
            // A skinned mesh follows its joints alone, whatever its node does. But a node that
            // mirrors still makes the clockwise side of its triangles the front.
            if let Some(skin) = pieces.iter().find_map(|piece| skin_of(member, piece)) {
                let name = member.node.name.clone();
                let x = if member.is_mirrored() { -1.0 } else { 1.0 };
                let mut transform = DAffine3::from_scale(DVec3::new(x, 1.0, 1.0));
                transform.translation = origins.get(skin).copied().unwrap_or_default();
                holder = draft.scene.add(Node {
                    name,
                    transform,
                    visible: member.is_shown,
                    ..Node::default()
                });
            }
            for piece in pieces {
                let mut mesh = piece.object.mesh;
                if let Some(shape) = self.shape(member, piece) {
                    mesh = match copies.get(&shape) {
                        Some(&copy) => copy,
                        None => self.deform(member, piece, holder, draft).at(member.place)?,
                    };
                    copies.insert(shape, mesh);
                }
                drawn.insert(mesh);
                let object = Some(Object { mesh, batch, ..piece.object.clone() });
                if pieces.len() == 1 {
                    draft.scene.get_mut(holder)?.object = object;
                } else {
                    let parent =
                        skin_of(member, piece).map_or(self.handles[&member.index], |_| holder);
                    let name = abridged(&member.node.name).into();
                    draft.scene.add(Node { name, parent: Some(parent), object, ..Node::default() });
                }
            }
        }
        for (at_rest, ..) in copies.into_keys().filter(|shape| drawn.insert(shape.0)) {
            draft.scene.remove(at_rest)?;
        }
        Ok(())
    }

    /// For each skin, the point that its meshes' 32-bit vertices are measured from.
    fn origins(&self, members: &[Member]) -> Vec<DVec3> {
        let skins = &self.buffers.document.skins;
        let places: HashMap<_, _> = (members.iter().filter(|_| !skins.is_empty()))
            .map(|own| (own.index, own.world_from_node.translation))
            .collect();
        let origin = |skin: &schema::Skin| {
            origin_of(skin.joints.iter().filter_map(|joint| places.get(joint).copied()))
        };
        skins.iter().map(origin).collect()
    }

    fn check_limits(&self, drawing: &[(&Member, &[Piece])], draft: &Draft) -> Result<(), Fault> {
        limits::OBJECTS.check(drawing.iter().map(|(_, pieces)| pieces.len()))?;
        let instances = |member| self.instance_count(member).unwrap_or(1);
        limits::INSTANCES.check(
            drawing
                .iter()
                .map(|(member, pieces)| instances(member).saturating_mul(pieces.len().max(1))),
        )?;
        let document = self.buffers.document;
        let unbacked = |own| unbacked_count(document, own);
        limits::UNBACKED_ELEMENTS
            .check(drawing.iter().filter_map(|own| first_instanced(own.0)).map(unbacked))
            .at("the instances")?;
        let all = drawing
            .iter()
            .flat_map(|&(member, pieces)| pieces.iter().map(move |piece| (member, piece)));
        limits::MORPH_TARGETS
            .check(all.clone().map(|(_, piece)| piece.deformation.targets.len()))?;
        let copies: HashMap<_, _> =
            all.filter_map(|(member, piece)| Some((self.shape(member, piece)?, piece))).collect();
        let triangles =
            |shape: &Shape| draft.scene.get(shape.0).map_or(0, |mesh| mesh.triangles().len());
        limits::TRIANGLES.check(copies.keys().map(triangles))?;
        let skins = &document.skins;
        let joints = |shape: &Shape| {
            shape.1.and_then(|skin| skins.get(skin)).map_or(0, |own| own.joints.len())
        };
        limits::ANIMATION_VALUES
            .check(copies.iter().map(|(shape, piece)| piece.deformation.size() + 4 * joints(shape)))
    }

    fn weights<'a>(&'a self, member: &Member<'a>) -> &'a [f64] {
        match (&member.node.weights[..], member.node.mesh) {
            ([], Some(mesh)) => &self.buffers.document.meshes[mesh].weights,
            (own, _) => own,
        }
    }

    /// `None` for a piece that always has its shape at rest.
    fn shape(&self, member: &Member, piece: &Piece) -> Option<Shape> {
        let targets = piece.deformation.targets.len();
        let weights =
            Vec::from_iter(self.weights(member).iter().take(targets).map(|own| own.to_bits()));
        let driver =
            Some(member.index).filter(|index| targets > 0 && self.morphing.contains(index));
        let skin = skin_of(member, piece);
        let is_deformed = skin.or(driver).is_some() || weights.iter().any(|&bits| bits != 0);
        is_deformed.then_some((
            piece.object.mesh,
            skin,
            driver,
            weights,
            skin.is_some() && member.is_mirrored(),
        ))
    }

    /// Adds a copy of the piece's mesh, and its deformer.
    fn deform(
        &self,
        member: &Member,
        piece: &Piece,
        node: Handle<Node>,
        draft: &mut Draft,
    ) -> Result<Handle<Mesh>, Fault> {
        let mesh = draft.scene.add(draft.scene.get(piece.object.mesh)?.clone());
        let weights = self.weights(member).iter().copied().chain(std::iter::repeat(0.0));
        let targets = weights.zip(piece.deformation.targets.iter().cloned()).collect();
        let joints = skin_of(member, piece).map(|index| self.joints(index)).transpose()?;
        let skin = joints.map(|joints| Skin {
            node,
            joints,
            influences: piece.deformation.influences.clone(),
        });
        let deformer = Deformer { mesh, driver: self.handles[&member.index], targets, skin };
        draft.animation.add_deformer(deformer, &draft.scene)?;
        Ok(mesh)
    }

    fn joints(&self, skin: usize) -> Result<Vec<(Handle<Node>, DAffine3)>, Fault> {
        let (skin, place) = self.buffers.document.get::<schema::Skin>(skin)?;
        let mut matrices = vec![Mat4::IDENTITY.to_cols_array(); skin.joints.len()];
        if let Some(index) = skin.inverse_bind_matrices {
            let accessor = Accessor::open(self.buffers, index, &["MAT4"]).at(place)?;
            if accessor.count() < skin.joints.len() {
                refuse!(
                    "{place} has {} joints, but {} matrices",
                    skin.joints.len(),
                    accessor.count()
                );
            }
            matrices = accessor.floats(Some(&Vec::from_iter(0..skin.joints.len() as u32)));
        }
        if !matrices.as_flattened().iter().all(|value| value.is_finite()) {
            refuse!("{place}: an inverse bind matrix is not finite");
        }
        let joint = |(&joint, matrix): (&usize, _)| {
            self.buffers.document.get::<schema::Node>(joint).at(place)?;
            Ok((
                self.handles[&joint],
                DAffine3::from_mat4(Mat4::from_cols_array(matrix).as_dmat4()),
            ))
        };
        skin.joints.iter().zip(&matrices).map(joint).collect()
    }

    fn instance_count(&self, member: &Member) -> Option<usize> {
        Some(claimed_count(self.buffers.document, first_instanced(member)?))
    }

    /// The instances of `EXT_mesh_gpu_instancing`.
    fn batch(&self, member: &Member, draft: &mut Draft) -> Result<Option<Handle<Batch>>, Fault> {
        let Some((count, instancing)) =
            self.instance_count(member).zip(member.node.extensions.instancing.as_ref())
        else {
            return Ok(None);
        };
        let (source, own) = (
            Vertices { buffers: self.buffers, decoded: None, count, selection: None },
            &instancing.attributes,
        );
        let translations = source.read::<3, Vec3>(own, "TRANSLATION", &["VEC3"])?;
        let rotations = source.read::<4, Vec4>(own, "ROTATION", &["VEC4"])?;
        let scales = source.read::<3, Vec3>(own, "SCALE", &["VEC3"])?;
        let transform = |index: usize| {
            Affine3::from_scale_rotation_translation(
                scales.as_ref().map_or(Vec3::ONE, |all| all[index]),
                Quat::from_vec4(
                    rotations.as_ref().map_or(Vec4::W, |all| all[index].normalize_or(Vec4::W)),
                ),
                translations.as_ref().map_or(Vec3::ZERO, |all| all[index]),
            )
        };
        let mut batch = Batch::new((0..count).map(transform).collect());
        if !batch.transforms().iter().all(Affine3::is_finite) {
            draft
                .warnings
                .add(format_args!("{}: instances that are not finite are left out", member.place));
        }
        // The name under which three.js writes an instanced mesh's colours.
        batch.set_colors(source.read::<3, Vec3>(own, "_COLOR_0", &["VEC3", "VEC4"])?)?;
        Ok(Some(draft.scene.add(batch)))
    }
}

/// The accessor that says how many instances there are.
fn first_instanced(member: &Member) -> Option<usize> {
    member.node.extensions.instancing.as_ref()?.attributes.values().next().copied()
}

fn skin_of(member: &Member, piece: &Piece) -> Option<usize> {
    member.node.skin.filter(|_| !piece.deformation.influences.is_empty())
}
