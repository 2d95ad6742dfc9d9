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
        match self.decoded.and_then(|own| own.attribute(name)) {
            Some(values) => Accessor::over(self.buffers.document, index, shapes, values),
            None => Accessor::open(self.buffers, index, shapes),
        }
        .at(name)
    }

    fn attribute(
        &self,
        attributes: &Attributes,
        name: &str,
        shapes: &[&str],
    ) -> Result<Option<Accessor<'a>>, Fault> {
        let Some(&index) = attributes.get(name) else { return Ok(None) };
        let accessor = self.open(name, index, shapes)?;
        if accessor.count() != self.count {
            refuse!("{name} has {} elements, but {} are needed", accessor.count(), self.count);
        }
        Ok(Some(accessor))
    }

    pub(super) fn read<const N: usize, T: From<[f32; N]>>(
        &self,
        attributes: &Attributes,
        name: &str,
        shapes: &[&str],
    ) -> Result<Option<Vec<T>>, Fault> {
        let accessor = self.attribute(attributes, name, shapes)?;
        Ok(accessor.map(|own| own.floats(self.selection).into_iter().map(T::from).collect()))
    }

    /// The vertices that a morph target moves.
    pub(super) fn shifts(&self, target: &Attributes) -> Result<Vec<Shift>, Fault> {
        let open = |name| self.attribute(target, name, &["VEC3"]);
        let accessors = [open("POSITION")?, open("NORMAL")?, open("TANGENT")?];
        // A sparse target takes time for what it stores, however large its mesh is.
        let replaced = accessors.iter().flatten().map(Accessor::replaced);
        let few = replaced.collect::<Option<Vec<_>>>().map(|lists| {
            let mut few = lists.concat();
            few.retain(|&vertex| self.number_of(vertex).is_some());
            few.sort_unstable();
            few.dedup();
            few
        });
        let selection = few.as_deref().or(self.selection);
        let all = accessors.map(|own| own.map_or_else(Vec::new, |own| own.floats::<3>(selection)));
        let shift = |index: usize| {
            let values = all.each_ref().map(|own| own.get(index).map_or(Vec3::ZERO, |&v| v.into()));
            let [position, normal, tangent] = values;
            let vertex = few.as_ref().map_or(Some(index), |few| self.number_of(few[index]))? as u32;
            (values != [Vec3::ZERO; 3]).then_some(Shift { vertex, position, normal, tangent })
        };
        Ok((0..all.iter().map(Vec::len).max().unwrap_or(0)).filter_map(shift).collect())
    }

    /// Where one of the file's vertices is among those that are read.
    fn number_of(&self, vertex: u32) -> Option<usize> {
        self.selection.map_or(Some(vertex as usize), |own| own.binary_search(&vertex).ok())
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
