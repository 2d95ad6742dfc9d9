//! The fields of nodes, materials and the surroundings, by name.

use pyo3::prelude::*;
use pyo3::types::PyDict;
use raywright::scene::glam::Vec3;
use raywright::scene::{Handle, Material, Node, SceneError, Slot, Surroundings, TextureMap};

use crate::error::{Result, bad_type};
use crate::value::{Any, Read, Write, each_keyword, named};

/// A struct whose fields Python reads and writes.
pub trait Fields: Sized {
    fn get<'py>(&mut self, name: &str, scene: &Any<'py>) -> Result<Option<Any<'py>>>;

    /// Says whether there is such a field.
    fn set(&mut self, name: &str, value: &Any) -> Result<bool>;

    fn check(&self) -> std::result::Result<(), SceneError>;

    fn field<'py>(mut self, name: &str, scene: &Any<'py>) -> Result<Any<'py>> {
        self.get(name, scene)?.ok_or_else(|| bad_type(format!("there is no field '{name}'")))
    }

    /// This with other values, if all are in range.
    fn with(mut self, keywords: &Bound<PyDict>) -> Result<Self> {
        each_keyword(keywords, |name, value| self.set(name, value))?;
        self.check()?;
        Ok(self)
    }
}

/// Sets the field that `$name` names, if it is among these, and then returns `Ok(true)`.
macro_rules! assign {
    ($own:expr, $name:expr, $value:expr; $($field:ident),*) => {
        $(if $name == stringify!($field) {
            $own.$field = $crate::value::named($name, $value)?;
            return Ok(true);
        })*
    };
}
pub(crate) use assign;

macro_rules! fields {
    ($type:ty, $check:expr, $get_other:expr, $set_other:expr; $($field:ident),*) => {
        impl Fields for $type {
            fn get<'py>(&mut self, name: &str, scene: &Any<'py>) -> Result<Option<Any<'py>>> {
                match name {
                    $(stringify!($field) => self.$field.write(scene).map(Some),)*
                    _ => $get_other(self, name, scene),
                }
            }

            fn set(&mut self, name: &str, value: &Any) -> Result<bool> {
                assign!(self, name, value; $($field),*);
                $set_other(self, name, value)
            }

            fn check(&self) -> std::result::Result<(), SceneError> {
                $check(self)
            }
        }
    };
}

fields!(Node, check_node, |_, _, _| Ok(None), |_, _, _| Ok(false);
    name, parent, transform, closing, visible, object, camera, light);
fields!(Surroundings, Surroundings::validate, |_, _, _| Ok(None), |_, _, _| Ok(false);
    strength, rotation, ambient, background, fog);
fields!(Material, Material::validate, get_parameter, set_parameter;
    name, thin_walled, priority, follows_gltf, emits_both_sides, hides_back, unlit, catches_shadows,
    alpha_mode);

fn check_node(node: &Node) -> std::result::Result<(), SceneError> {
    node.camera.iter().try_for_each(|camera| camera.validate())?;
    node.light.iter().try_for_each(|light| light.validate())
}

fn get_parameter<'py>(
    own: &mut Material,
    name: &str,
    scene: &Any<'py>,
) -> Result<Option<Any<'py>>> {
    match own.parameter_mut(name) {
        Some([number]) => number.write(scene).map(Some),
        Some(color) => color.write(scene).map(Some),
        None if name == "maps" => {
            let maps = PyDict::new(scene.py());
            for (name, slot) in Slot::ALL {
                if let Some(map) = own.maps.get(slot) {
                    maps.set_item(name, map.write(scene)?)?;
                }
            }
            Ok(Some(maps.into_any()))
        }
        None => Ok(None),
    }
}

fn set_parameter(own: &mut Material, name: &str, value: &Any) -> Result<bool> {
    match own.parameter_mut(name) {
        Some([number]) => *number = named(name, value)?,
        Some(color) => named::<Vec3>(name, value)?.write_to_slice(color),
        None if name == "maps" => {
            own.maps.clear();
            for slot in value.try_iter()? {
                let slot = slot?;
                let map = value.get_item(&slot)?;
                let map = Handle::read(&map).map(TextureMap::new).or_else(|_| named(name, &map))?;
                own.maps.insert(named(name, &slot)?, map);
            }
        }
        None => return Ok(false),
    }
    Ok(true)
}
