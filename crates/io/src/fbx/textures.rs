//! Reads the pictures that materials plan for, and adds both to the scene.

use std::collections::hash_map::Entry;
use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use raywright_scene::{Channel, ColorSpace, Handle, Material, Slot, Texture, TextureMap};

use super::bump;
use super::plan::Plan;
use crate::error::{At, Fault};
use crate::model::{Draft, Source};
use crate::picture::{Location, TextureSet, Wanted};

fn space(slot: Slot) -> ColorSpace {
    use Slot::{
        BaseColor, CoatColor, Emission, FuzzColor, SpecularColor, SubsurfaceColor,
        TransmissionColor,
    };
    match slot {
        BaseColor | SpecularColor | TransmissionColor | SubsurfaceColor | CoatColor | FuzzColor
        | Emission => ColorSpace::Srgb,
        _ => ColorSpace::Linear,
    }
}

pub(super) fn add_materials(
    plans: BTreeMap<u32, Plan>,
    source: &Source,
    draft: &mut Draft,
) -> Result<BTreeMap<u32, Handle<Material>>, Fault> {
    let mut wanted = BTreeMap::new();
    for plan in plans.values() {
        for (slot, picture, _) in &plan.maps {
            let (key, location) = (picture.key as usize, picture.location.clone());
            let kind = if matches!(location, Location::File(_)) { "a" } else { "an embedded" };
            let place = format!("{}: {kind} picture", plan.place);
            let new = Wanted { key, place, location, spaces: Vec::new() };
            wanted.entry(key).or_insert(new).spaces.push(space(*slot));
        }
    }
    let textures = TextureSet::add(&Vec::from_iter(wanted.into_values()), source, draft)?;
    let Draft { scene, warnings, .. } = draft;
    let (mut handles, mut derived, mut used) = (BTreeMap::new(), HashMap::new(), HashSet::new());
    for (id, mut plan) in plans {
        for (slot, picture, value) in std::mem::take(&mut plan.maps) {
            let Some((mut texture, has_alpha)) = textures.get(picture.key as usize, space(slot))
            else {
                continue;
            };
            let is_bump = matches!(slot, Slot::Normal | Slot::CoatNormal);
            if is_bump || picture.is_inverted {
                let key = (texture, is_bump);
                if let Entry::Vacant(entry) = derived.entry(key) {
                    let own: &Texture = scene.get(texture)?;
                    let new = if is_bump {
                        bump::normals_of_heights(own)?
                    } else {
                        Some(bump::inverse(own)?)
                    };
                    entry.insert(new.map_or(texture, |new| scene.add(new)));
                }
                texture = derived[&key];
            }
            used.insert(texture);
            plan.set(slot, value);
            let map = TextureMap {
                channel: if slot == Slot::Opacity && has_alpha { Channel::A } else { Channel::R },
                uv_set: picture.uv_set,
                transform: picture.flipped_transform(),
                wrap: picture.wrap,
                ..TextureMap::new(texture)
            };
            plan.material.maps.insert(slot, map);
        }
        plan.flaws.iter().for_each(|flaw| warnings.add(format_args!("{}: {flaw}", plan.place)));
        plan.material.validate().at(&plan.place)?;
        handles.insert(id, scene.add(plan.material));
    }
    let spent = derived.into_keys().map(|(original, _)| original).filter(|own| !used.contains(own));
    for original in BTreeSet::from_iter(spent) {
        scene.remove(original)?;
    }
    Ok(handles)
}
