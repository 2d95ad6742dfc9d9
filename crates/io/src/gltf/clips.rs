//! Converts animations to clips.

use std::collections::hash_map::Entry;
use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use raywright_scene::animation::{Clip, Curve, Interpolation, Property, Track};

use super::accessor::{Accessor, claimed_count, unbacked_count};
use super::buffers::Buffers;
use super::nodes::{self, Handles};
use super::schema::{self, Channel, Document};
use crate::error::{At, Fault, refuse};
use crate::limits;
use crate::model::Draft;

/// A curve's accessors, its interpolation, and the numbers in a key; 0 for as many as there are.
type Keys = (usize, usize, schema::Interpolation, usize);

/// The node and the property that a channel changes, or else what it names.
fn target(Channel { target, .. }: &Channel) -> Result<(usize, Property), &str> {
    let pointer = target.extensions.pointer.as_ref().map(|own| own.pointer.as_str());
    let unknown = pointer.unwrap_or(&target.path);
    let (node, path) = match pointer.and_then(|own| own.strip_prefix("/nodes/")?.split_once('/')) {
        Some((node, path)) => (node.parse().ok(), path),
        None => (target.node, target.path.as_str()),
    };
    let property = match path {
        "translation" => Property::Translation,
        "rotation" => Property::Rotation,
        "scale" => Property::Scale,
        "weights" => Property::Weights(0),
        _ => Property::Weights(
            path.strip_prefix("weights/").and_then(|n| n.parse().ok()).ok_or(unknown)?,
        ),
    };
    Ok((node.ok_or(unknown)?, property))
}

/// The nodes whose morph weights some channel drives.
pub(super) fn morphing(document: &Document) -> HashSet<usize> {
    let targets = document.animations.iter().flat_map(|own| &own.channels).flat_map(target);
    targets
        .filter(|(_, property)| matches!(property, Property::Weights(_)))
        .map(|own| own.0)
        .collect()
}

pub(super) fn add(buffers: &Buffers, handles: &Handles, draft: &mut Draft) -> Result<(), Fault> {
    let document = buffers.document;
    let samplers = document.animations.iter().flat_map(|own| &own.samplers);
    let distinct: HashSet<_> = samplers.map(|own| [own.input, own.output]).collect();
    limits::ANIMATION_VALUES
        .check(distinct.iter().flatten().map(|&own| claimed_count(document, own)))?;
    limits::UNBACKED_ELEMENTS
        .check(distinct.iter().flatten().map(|&own| unbacked_count(document, own)))
        .at("the animations")?;
    let mut curves = HashMap::new();
    for index in 0..document.animations.len() {
        let (animation, place) = document.get::<schema::Animation>(index)?;
        let mut tracks = Vec::new();
        for (number, channel) in animation.channels.iter().enumerate() {
            let (index, property) = match target(channel) {
                Ok(target) => target,
                Err(other) => {
                    draft
                        .warnings
                        .add(format_args!("{place}: the animation of {other} is ignored"));
                    continue;
                }
            };
            let place = format_args!("{place}: channels[{number}]");
            let (source, _) = document.get::<schema::Node>(index).at(place)?;
            let Some(&node) = handles.get(&index) else { continue };
            let Some(sampler) = animation.samplers.get(channel.sampler) else {
                refuse!("{place}: samplers[{}] does not exist", channel.sampler);
            };
            let width = match property {
                Property::Translation | Property::Scale => 3,
                Property::Rotation => 4,
                Property::Weights(_) => 0,
            };
            let keys = (sampler.input, sampler.output, sampler.interpolation, width);
            if let Entry::Vacant(entry) = curves.entry(keys) {
                entry.insert(curve(buffers, keys).at(place)?);
            }
            match curves[&keys].clone() {
                Ok(curve) => tracks.push(Track { node, property, curve }),
                Err(cause) => draft.warnings.add(format_args!("{place} is left out: {cause}")),
            }
            if source.matrix.is_none() {
                draft.animation.set_rest(node, nodes::parts(source)?);
            }
        }
        draft.animation.add_clip(Clip { name: animation.name.clone(), tracks })?;
    }
    Ok(())
}

/// Keys that cannot be read are the file's fault. Keys that make no sense cost only their channel.
fn curve(
    buffers: &Buffers,
    (input, output, interpolation, width): Keys,
) -> Result<Result<Arc<Curve>, raywright_scene::SceneError>, Fault> {
    fn numbers<const N: usize>(
        buffers: &Buffers,
        index: usize,
        shape: &str,
    ) -> Result<Vec<f64>, Fault> {
        let values = Accessor::open(buffers, index, &[shape])?.floats::<N>(None);
        Ok(values.as_flattened().iter().map(|&value| value.into()).collect())
    }
    let times = numbers::<1>(buffers, input, "SCALAR").at("input")?;
    let values = match width {
        3 => numbers::<3>(buffers, output, "VEC3"),
        4 => numbers::<4>(buffers, output, "VEC4"),
        _ => numbers::<1>(buffers, output, "SCALAR"),
    };
    let values = values.at("output")?;
    let (interpolation, per_key) = match interpolation {
        schema::Interpolation::Step => (Interpolation::Step, 1),
        schema::Interpolation::Linear => (Interpolation::Linear, 1),
        schema::Interpolation::CubicSpline => (Interpolation::Cubic, 3),
    };
    let width = if width > 0 { width } else { values.len() / (times.len() * per_key).max(1) };
    Ok(Curve::new(times, values, width, interpolation).map(Arc::new))
}
