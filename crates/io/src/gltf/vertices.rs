//! Reads a primitive's attributes, for the vertices that it uses.

use std::collections::BTreeMap;

use glam::Vec3;
use raywright_scene::animation::{Influence, Shift};

use super::accessor::Accessor;
use super::buffers::Buffers;
use super::draco::Decoded;
use crate::error::{At, Fault, refuse};

/// Accessors by their attributes' names.
pub(super) type Attributes = BTreeMap<String, usize>;

#[derive(Clone, Copy)]
pub(super) struct Vertices<'a> {
    pub(super) buffers: &'a Buffers<'a>,
    /// What stands in for accessors.
    pub(super) decoded: Option<&'a Decoded<'a>>,
    /// The number that every attribute must have.
    pub(super) count: usize,
    /// Those that are read, if not all.
    pub(super) selection: Option<&'a [u32]>,
}

impl<'a> Vertices<'a> {
    pub(super) fn open(
        &self,
        name: &str,
        index: usize,
        shapes: &[&str],
    ) -> Result<Accessor<'a>, Fault> {
        match self.decoded.and_then(|own| own.attributes.get(name)) {
            Some(values) => Accessor::over(self.buffers.document, index, shapes, values),
            None => Accessor::open(self.buffers, index, shapes),
        }
        .at(name)
    }

    pub(super) fn read<const N: usize, T: From<[f32; N]>>(
        &self,
        attributes: &Attributes,
        name: &str,
        shapes: &[&str],
    ) -> Result<Option<Vec<T>>, Fault> {
        let Some(&index) = attributes.get(name) else { return Ok(None) };
        let accessor = self.open(name, index, shapes)?;
        if accessor.count() != self.count {
            refuse!("{name} has {} elements, but {} are needed", accessor.count(), self.count);
        }
        Ok(Some(accessor.floats(self.selection).into_iter().map(T::from).collect()))
    }

    /// The vertices that a morph target moves.
    pub(super) fn shifts(&self, target: &Attributes) -> Result<Vec<Shift>, Fault> {
        let read = |name| {
            Ok::<_, Fault>(self.read::<3, Vec3>(target, name, &["VEC3"])?.unwrap_or_default())
        };
        let all = [read("POSITION")?, read("NORMAL")?, read("TANGENT")?];
        let shift = |vertex: usize| {
            let values = all.each_ref().map(|own| own.get(vertex).copied().unwrap_or_default());
            let [position, normal, tangent] = values;
            (values != [Vec3::ZERO; 3]).then_some(Shift {
                vertex: vertex as u32,
                position,
                normal,
                tangent,
            })
        };
        Ok((0..all.iter().map(Vec::len).max().unwrap_or(0)).filter_map(shift).collect())
    }

    pub(super) fn influences(&self, attributes: &Attributes) -> Result<Vec<Influence>, Fault> {
        let mut influences = Vec::new();
        for set in 0.. {
            let read =
                |name| self.read::<4, [f32; 4]>(attributes, &format!("{name}_{set}"), &["VEC4"]);
            let Some((joints, weights)) = read("JOINTS")?.zip(read("WEIGHTS")?) else { break };
            for (vertex, (joints, weights)) in (0..).zip(joints.into_iter().zip(weights)) {
                let own = joints.into_iter().zip(weights).filter(|&(_, weight)| weight != 0.0);
                influences.extend(own.map(|(joint, weight)| Influence {
                    vertex,
                    joint: joint as u32,
                    weight,
                }));
            }
        }
        Ok(influences)
    }
}
