//! Materials, by OpenPBR's names in camel case.

use std::collections::BTreeMap;

use heck::{ToLowerCamelCase, ToSnakeCase};
use raywright::scene::glam::Affine2;
use raywright::scene::{AlphaMode, Channel, Filter, Material, Slot, TextureMap, UvSet, Wrap};
use serde::Deserialize;
use serde_json::{Map, Value, json};

use crate::edit::Model;
use crate::failure::Failure;
use crate::ids::{Id, Ids};
use crate::named::named;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Patch {
    name: Option<String>,
    /// Starts over from an entry of a glTF file's `materials`.
    gltf: Option<Value>,
    alpha_cutoff: Option<f32>,
    #[serde(default)]
    maps: BTreeMap<String, Option<Mapping>>,
    #[serde(flatten)]
    others: Map<String, Value>,
}

named!(ChannelName for Channel: R, G, B, A);
named!(WrapName for Wrap: Repeat, Clamp, Mirror);

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
struct Mapping {
    texture: Id,
    channel: Option<ChannelName>,
    #[serde(default)]
    second_uvs: bool,
    transform: Option<[f32; 6]>,
    wrap: Option<[WrapName; 2]>,
    #[serde(default)]
    nearest: bool,
}

impl Mapping {
    fn resolve(&self, ids: &Ids) -> Result<TextureMap, Failure> {
        Ok(TextureMap {
            channel: self.channel.map_or(Channel::R, Channel::from),
            uv_set: if self.second_uvs { UvSet::Second } else { UvSet::First },
            transform: self.transform.as_ref().map_or(Affine2::IDENTITY, Affine2::from_cols_array),
            wrap: self.wrap.map_or([Wrap::Repeat; 2], |own| own.map(Wrap::from)),
            filter: if self.nearest { Filter::Nearest } else { Filter::Linear },
            ..TextureMap::new(ids.get(self.texture)?)
        })
    }
}

fn flags(material: &mut Material) -> [(&'static str, &mut bool); 5] {
    [
        ("thinWalled", &mut material.thin_walled),
        ("emitsBothSides", &mut material.emits_both_sides),
        ("hidesBack", &mut material.hides_back),
        ("unlit", &mut material.unlit),
        ("catchesShadows", &mut material.catches_shadows),
    ]
}

fn set(material: &mut Material, name: &str, value: &Value) -> Result<(), Failure> {
    let refuse = |wanted| Failure::argument(format!("a material's {name} must be {wanted}"));
    if let Some((_, flag)) = flags(material).into_iter().find(|own| own.0 == name) {
        *flag = value.as_bool().ok_or_else(|| refuse("true or false"))?;
        return Ok(());
    }
    let unknown = || Failure::argument(format!("a material has no {name}"));
    match material.parameter_mut(&name.to_snake_case()).ok_or_else(unknown)? {
        [own] => *own = f32::deserialize(value).map_err(|_| refuse("a number"))?,
        own => {
            own.copy_from_slice(&<[f32; 3]>::deserialize(value).map_err(|_| refuse("3 numbers"))?)
        }
    }
    Ok(())
}

impl Patch {
    pub fn apply(self, model: &mut Model, id: Id) -> Result<(), Failure> {
        let mut material = model.get::<Material>(id)?.clone();
        if self.gltf.is_some() {
            material.maps.clear();
        }
        for (name, mapping) in &self.maps {
            let found = Slot::ALL.iter().find(|own| own.0 == name.to_snake_case());
            let &(_, slot) = found.ok_or(Failure::argument(format!("{name} takes no texture")))?;
            match mapping {
                Some(own) => material.maps.insert(slot, own.resolve(&model.ids)?),
                None => material.maps.remove(&slot),
            };
        }
        if let Some(gltf) = self.gltf {
            let converted = raywright_io::material_from_gltf(&gltf.to_string(), material.maps);
            material = converted.map_err(Failure::argument)?;
        }
        material.name = self.name.unwrap_or(material.name);
        if let Some(cutoff) = self.alpha_cutoff {
            material.alpha_mode =
                if cutoff == 0.0 { AlphaMode::Auto } else { AlphaMode::Mask { cutoff } };
        }
        self.others.iter().try_for_each(|(name, value)| set(&mut material, name, value))?;
        if self.others.contains_key("opacity") && material.alpha_mode == AlphaMode::Opaque {
            material.alpha_mode = AlphaMode::Auto;
        }
        material.validate()?;
        *model.get_mut(id)? = material;
        Ok(())
    }
}

/// Its name, flags and parameters.
pub fn describe(mut material: Material) -> Value {
    let mut fields = Map::from_iter([("name".into(), json!(material.name))]);
    fields.extend(flags(&mut material).map(|(name, own)| (name.into(), json!(*own))));
    for name in Material::PARAMETERS {
        let value = match material.parameter_mut(name) {
            Some([own]) => json!(*own),
            own => json!(own),
        };
        fields.insert(name.to_lower_camel_case(), value);
    }
    fields.into()
}
