//! Bakes animation stacks, with their layers, pivots and Euler angles, into clips of linear keys.

use std::sync::Arc;

use raywright_scene::animation::{Clip, Curve, Interpolation, Property, Track};
use raywright_scene::{Handle, Node};

use super::deform::{self, Targets};
use super::{load, place, vector};
use crate::error::{At, Fault};
use crate::limits;
use crate::model::Draft;

/// A second's keys along a cubic or a turn. It is a multiple of 24, 30 and 60 frames.
const SAMPLE_RATE: f64 = 120.0;
const MOST_SAMPLES_BETWEEN_KEYS: usize = 1024;

pub(super) fn add(
    file: &ufbx::Scene,
    nodes: &[Handle<Node>],
    targets: &Targets,
    file_length: usize,
    draft: &mut Draft,
) -> Result<(), Fault> {
    let mut values = 0;
    for stack in &file.anim_stacks {
        let place = place("animation", &stack.element);
        let options = ufbx::BakeOpts {
            temp_allocator: load::allowance(file_length),
            result_allocator: load::allowance(file_length),
            trim_start_time: true,
            resample_rate: SAMPLE_RATE,
            max_keyframe_segments: MOST_SAMPLES_BETWEEN_KEYS,
            step_handling: ufbx::BakeStepHandling::IdenticalTime,
            ..ufbx::BakeOpts::default()
        };
        let baked = ufbx::bake_anim(file, &stack.anim, options);
        let baked = baked.map_err(|error| load::cause(&error)).at(&place)?;
        let mut baker = Baker { duration: baked.playback_duration, values: &mut values };
        let mut tracks = Vec::new();
        for own in &baked.nodes {
            let node = nodes[own.typed_id as usize];
            let vectors = |keys: &[ufbx::BakedVec3]| {
                Vec::from_iter(keys.iter().map(|key| (key.time, vector(key.value).to_array())))
            };
            let turns = own
                .rotation_keys
                .iter()
                .map(|ufbx::BakedQuat { time, value: q, .. }| (*time, [q.x, q.y, q.z, q.w]));
            for (property, curve) in [
                (Property::Translation, baker.curve(vectors(&own.translation_keys), 3)),
                (Property::Rotation, baker.curve(turns, 4)),
                (Property::Scale, baker.curve(vectors(&own.scale_keys), 3)),
            ] {
                tracks.extend(curve.at(&place)?.map(|curve| Track { node, property, curve }));
            }
        }
        for own in &baked.elements {
            let element = &file.elements[own.element_id as usize];
            // Exporters repeat the keys of blend channels on their mesh.
            if element.type_ == ufbx::ElementType::Mesh {
                continue;
            }
            let channel = ufbx::as_blend_channel(element);
            for property in &own.props {
                if let Some(channel) = channel.filter(|_| property.name == "DeformPercent") {
                    let Some(users) = targets.get(&own.element_id) else { continue };
                    let keys = weight_keys(channel, &property.keys);
                    let Some(curve) = baker.curve(keys, channel.keyframes.len()).at(&place)? else {
                        continue;
                    };
                    tracks.extend(users.iter().map(|&(node, first)| Track {
                        node,
                        property: Property::Weights(first),
                        curve: curve.clone(),
                    }));
                } else if !property.constant_value {
                    draft
                        .warnings
                        .add(format_args!("the animation of \"{}\" is ignored", property.name));
                }
            }
        }
        if !tracks.is_empty() {
            draft
                .animation
                .add_clip(Clip { name: stack.element.name.to_string(), tracks })
                .at(&place)?;
        }
    }
    Ok(())
}

struct Baker<'a> {
    /// Of the stack, or 0 if it states none. Several stacks may be cut from one long curve.
    duration: f64,
    /// The numbers in all the model's keys so far.
    values: &'a mut usize,
}

impl Baker<'_> {
    fn curve(
        &mut self,
        keys: impl IntoIterator<Item = (f64, impl AsRef<[f64]>)>,
        width: usize,
    ) -> Result<Option<Arc<Curve>>, Fault> {
        let (mut times, mut values) = (Vec::<f64>::new(), Vec::<f64>::new());
        for (time, value) in keys {
            *self.values += width;
            limits::ANIMATION_VALUES.check([*self.values])?;
            let is_past_end = self.duration > 0.0 && time > self.duration;
            if is_past_end && let Some(&last) = times.last() {
                let share = (self.duration - last) / (time - last);
                let pairs = values[values.len() - width..].iter().zip(value.as_ref());
                values.extend(Vec::from_iter(pairs.map(|(from, to)| from + (to - from) * share)));
            } else {
                values.extend(value.as_ref());
            }
            times.push(if is_past_end { self.duration } else { time });
            if is_past_end {
                break;
            }
        }
        if times.is_empty() {
            return Ok(None);
        }
        Ok(Some(Curve::new(times, values, width, Interpolation::Linear)?.into()))
    }
}

/// The weights of a channel's shapes, with a key added wherever it passes an in-between shape.
fn weight_keys(
    channel: &ufbx::BlendChannel,
    percents: &[ufbx::BakedVec3],
) -> impl Iterator<Item = (f64, Vec<f64>)> {
    let stops = deform::stops(channel);
    let key = |own: &ufbx::BakedVec3| (own.time, own.value.x / 100.0);
    let later = percents.windows(2).flat_map(move |pair| {
        let ((start, from), (end, to)) = (key(&pair[0]), key(&pair[1]));
        let shares = stops.iter().map(|stop| (stop.0 - from) / (to - from));
        let mut shares = Vec::from_iter(shares.filter(|&share| share > 0.0 && share < 1.0));
        shares.sort_by(f64::total_cmp);
        let between = move |share: f64| {
            ((start + (end - start) * share).min(end), from + (to - from) * share)
        };
        shares.into_iter().map(between).chain([(end, to)])
    });
    let keys = percents.first().map(key).into_iter().chain(later);
    keys.map(|(time, weight)| (time, deform::shape_weights(channel, weight)))
}
