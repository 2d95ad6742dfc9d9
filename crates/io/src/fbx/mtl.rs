//! Maps MTL's materials onto OpenPBR's parameters.

use std::f32::consts::TAU;

use glam::{Affine2, Vec2, Vec3};
use raywright_scene::{Slot, UvSet, Wrap};

use super::plan::{Picture, Plan, roughness_of_exponent};
use super::rgb;
use crate::picture::Location;

/// Pictures that have no effect: ambient light and occlusion, which rays find for themselves.
const IDLE_MAPS: &[&str] = &["ka", "ao"];

/// A material's statements, by their keywords in lower case.
struct Statements<'a> {
    source: &'a ufbx::Material,
    /// Those with a picture that has not been asked for.
    unused: Vec<&'a ufbx::MaterialTexture>,
}

impl<'a> Statements<'a> {
    /// One number stands for three.
    fn value(&self, keyword: &str) -> Option<Vec3> {
        let own = ufbx::find_prop(&self.source.element.props, keyword)?;
        let count =
            own.value_str.split_whitespace().take_while(|w| w.parse::<f32>().is_ok()).count();
        let value = rgb(own.value_vec4);
        (count > 0).then(|| if count < 3 { Vec3::splat(value.x) } else { value })
    }

    fn number(&self, keyword: &str) -> Option<f32> {
        self.value(keyword).map(|value| value.x)
    }

    /// The picture of the first of these keywords that has one, and its `-bm`.
    fn map(&mut self, keywords: &[&str]) -> Option<(Picture<'a>, Option<f32>)> {
        let named =
            |name: &&str| self.unused.iter().rfind(|own| own.material_prop == *name).copied();
        let found = keywords.iter().find_map(named);
        self.unused.retain(|own| !keywords.contains(&&*own.material_prop));
        read_options(&found?.texture)
    }

    fn picture(&mut self, keywords: &[&str]) -> Option<Picture<'a>> {
        self.map(keywords).map(|(picture, _)| picture)
    }
}

pub(super) fn plan(source: &ufbx::Material, is_from_blender: bool) -> Plan<'_> {
    let mut plan = Plan::new(source);
    let mut own = Statements { source, unused: source.textures.iter().collect() };
    // As in the programs that write MTL, glass takes the base colour, and metal ignores Ks.
    plan.material.follows_gltf = true;
    for (slot, keyword) in [
        (Slot::BaseColor, "kd"),
        (Slot::Emission, "ke"),
        (Slot::BaseMetalness, "pm"),
        (Slot::FuzzWeight, "ps"),
        (Slot::CoatWeight, "pc"),
        (Slot::CoatRoughness, "pcr"),
        (Slot::SpecularRoughnessAnisotropy, "aniso"),
    ] {
        plan.bind(slot, own.value(keyword), own.picture(&[keyword]), 1.0);
    }
    plan.bind(Slot::SpecularRotation, own.value("anisor"), None, TAU);
    // Writers that have no index put 0 or 1, which would leave no reflection.
    plan.bind(Slot::SpecularIor, own.value("ni").filter(|ior| ior.x > 1.0), None, 1.0);

    let model = own.number("illum").unwrap_or(2.0) as i32;
    let is_physical = own.value("pr").is_some() || own.value("pm").is_some();
    let highlight = own.value("ks").unwrap_or(Vec3::splat(if is_physical { 0.5 } else { 0.0 }));
    let picture = own.picture(&["ks"]).filter(|_| model >= 2);
    plan.bind_highlight(if model >= 2 { highlight } else { Vec3::ZERO }, picture);

    let of_exponent = |exponent: f32| match is_from_blender {
        true => 1.0 - (exponent / 1000.0).clamp(0.0, 1.0).sqrt(),
        false => roughness_of_exponent(exponent),
    };
    let roughness = own.number("pr").or(own.number("ns").map(of_exponent));
    let gloss = own.picture(&["ns"]).map(|picture| picture.inverted_if(!is_from_blender));
    let picture = own.picture(&["pr"]).or(gloss);
    plan.bind(Slot::SpecularRoughness, roughness.map(Vec3::splat), picture, 1.0);

    let opacity = own.number("d").or(own.number("tr").map(|clear| 1.0 - clear)).unwrap_or(1.0);
    let is_glass = !is_from_blender && matches!(model, 6 | 7);
    plan.bind_opacity(if is_glass { 1.0 } else { opacity }, own.picture(&["d", "tr", "opacity"]));
    if is_from_blender {
        // It keeps metalness in Ka or map_refl, and the weight of transmission in Tf.
        let metalness = own.value("ka").filter(|_| matches!(model, 3 | 6) && !is_physical);
        plan.bind(Slot::BaseMetalness, metalness, own.picture(&["refl"]), 1.0);
        plan.bind(Slot::TransmissionWeight, own.value("tf"), None, 1.0);
    } else if is_glass {
        plan.set(Slot::BaseColor, own.value("tf").unwrap_or(Vec3::ONE));
        (plan.material.transmission_weight, plan.material.specular_weight) = (1.0, 1.0);
        plan.material.specular_roughness *= f32::from(roughness.is_some());
    } else if matches!(model, 3 | 5 | 8)
        && !is_physical
        && highlight.max_element() > plan.material.base_color.max_element()
    {
        plan.set(Slot::BaseColor, highlight);
        plan.material.base_metalness = 1.0;
    }
    let (picture, strength) = own.map(&["norm", "kn", "normal", "bump"]).unzip();
    plan.bind_bumps(picture, strength.flatten());

    let ignored = own.unused.iter().filter(|map| !IDLE_MAPS.contains(&&*map.material_prop));
    plan.flaws
        .extend(ignored.map(|map| format!("its \"{}\" picture is ignored", map.material_prop)));
    plan
}

/// ufbx takes all but the last word after an option as its arguments, which breaks names with spaces.
fn read_options(texture: &ufbx::Texture) -> Option<(Picture<'static>, Option<f32>)> {
    fn split(text: &str) -> Option<(&str, &str)> {
        text.split_once(char::is_whitespace).map(|(word, rest)| (word, rest.trim_start()))
    }
    let mut rest = &*ufbx::find_prop(&texture.element.props, "obj|args")?.value_str;
    let (mut scale, mut offset, mut wrap, mut strength) =
        (Vec2::ONE, Vec2::ZERO, Wrap::Repeat, None);
    while let Some((option, mut after)) = split(rest) {
        let option = option.to_ascii_lowercase();
        let most_numbers = match &*option {
            "-s" | "-o" | "-t" => 3,
            "-mm" => 2,
            "-bm" | "-boost" | "-texres" => 1,
            "-clamp" | "-blendu" | "-blendv" | "-cc" | "-imfchan" | "-type" | "-colorspace" => {
                let (word, name) = split(after)?;
                if option == "-clamp" && word.eq_ignore_ascii_case("on") {
                    wrap = Wrap::Clamp;
                }
                after = name;
                0
            }
            _ => break,
        };
        let mut numbers = Vec::new();
        while numbers.len() < most_numbers
            && let Some((Ok(number), next)) = split(after).map(|(word, next)| (word.parse(), next))
        {
            numbers.push(number);
            after = next;
        }
        match &*option {
            "-s" => scale.as_mut().iter_mut().zip(numbers).for_each(|(own, new)| *own = new),
            "-o" => offset.as_mut().iter_mut().zip(numbers).for_each(|(own, new)| *own = new),
            "-bm" => strength = numbers.pop(),
            _ => {}
        }
        rest = after;
    }
    // Maya puts this option after the name.
    if let Some((name, Ok(number))) =
        rest.rsplit_once(" -bm ").map(|(name, n)| (name, n.trim().parse()))
    {
        (rest, strength) = (name.trim_end(), Some(number));
    }
    let picture = Picture {
        key: texture.element.typed_id,
        location: Location::File(rest.trim_matches('"').into()),
        uv_set: UvSet::First,
        transform: Affine2::from_scale_angle_translation(scale, 0.0, offset),
        wrap: [wrap; 2],
        is_inverted: false,
    };
    Some((picture, strength))
}
