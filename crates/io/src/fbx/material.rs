//! Maps FBX's materials onto OpenPBR's parameters: Lambert, Phong, and the physical ones that ufbx knows.

use std::f32::consts::TAU;

use glam::{DAffine2, Vec3};
use raywright_scene::{Slot, UvSet, Wrap};
use ufbx::{MaterialMap, ShaderType};

use super::plan::{Picture, Plan, roughness_of_exponent};
use super::{is_from_blender, number, rgb};
use crate::picture::Location;

struct Planner<'a> {
    plan: Plan<'a>,
    source: &'a ufbx::Material,
    /// The first that has the material. Textures name its sets of coordinates.
    mesh: &'a ufbx::Mesh,
    is_from_blender: bool,
}

pub(super) fn plan<'a>(
    file: &ufbx::Scene,
    source: &'a ufbx::Material,
    mesh: &'a ufbx::Mesh,
) -> Plan<'a> {
    let mut planner =
        Planner { plan: Plan::new(source), source, mesh, is_from_blender: is_from_blender(file) };
    match source.shader_type {
        ShaderType::Unknown
        | ShaderType::FbxLambert
        | ShaderType::FbxPhong
        | ShaderType::BlenderPhong => planner.classic(),
        _ => planner.physical(file.settings.unit_meters as f32),
    }
    let (fbx, pbr) = (&source.fbx, &source.pbr);
    let displacements = [&pbr.displacement_map, &fbx.displacement, &fbx.vector_displacement];
    if displacements.iter().any(|map| map.texture.is_some()) {
        planner.plan.flaws.push("its displacement is ignored".into());
    }
    planner.plan
}

fn value(map: &MaterialMap) -> Option<Vec3> {
    let value = rgb(map.value_vec4);
    map.has_value.then(|| if map.value_components == 1 { Vec3::splat(value.x) } else { value })
}

fn factor(map: &MaterialMap) -> f32 {
    value(map).map_or(1.0, |own| own.x)
}

impl<'a> Planner<'a> {
    fn bind(&mut self, slot: Slot, map: &'a MaterialMap, factor: f32) {
        let picture = self.picture(&[map]);
        self.plan.bind(slot, value(map), picture, factor);
    }

    fn classic(&mut self) {
        let ufbx::Material { fbx, pbr, element, shader_type, .. } = self.source;
        self.plan.material.follows_gltf = true;
        self.bind(Slot::BaseColor, &fbx.diffuse_color, factor(&fbx.diffuse_factor));
        self.bind(Slot::Emission, &fbx.emission_color, factor(&fbx.emission_factor));
        if *shader_type == ShaderType::BlenderPhong {
            // Its level of a half is a weight of 1. It halves the number again, but not a picture.
            let level = self.picture(&[&fbx.specular_factor]);
            self.plan.bind(
                Slot::SpecularWeight,
                value(&fbx.specular_factor).map(|own| own * 2.0),
                level,
                2.0,
            );
            self.bind(Slot::SpecularRoughness, &pbr.roughness, 1.0);
            self.bind(Slot::BaseMetalness, &pbr.metalness, 1.0);
        } else {
            let color =
                value(&fbx.specular_color).filter(|_| *shader_type != ShaderType::FbxLambert);
            let picture = self.picture(&[&fbx.specular_color, &fbx.specular_factor]);
            self.plan
                .bind_highlight(color.unwrap_or_default() * factor(&fbx.specular_factor), picture);
            let roughness =
                value(&fbx.specular_exponent).map(|own| Vec3::splat(roughness_of_exponent(own.x)));
            let gloss = self.picture(&[&fbx.specular_exponent]).map(|own| own.inverted_if(true));
            self.plan.bind(Slot::SpecularRoughness, roughness, gloss, 1.0);
        }
        let clear = value(&fbx.transparency_color).map_or(1.0, |own| own.element_sum() / 3.0);
        let clear = clear * fbx.transparency_factor.value_vec4.x as f32;
        let picture = self.picture(&[&fbx.transparency_color, &fbx.transparency_factor]);
        // An Opacity of the material's own is the only one that exporters agree on.
        let stated = element.props.props.iter().find(|own| own.name == "Opacity");
        self.plan.bind_opacity(stated.map_or(1.0 - clear, |own| own.value_vec4.x as f32), picture);
        let picture = self.picture(&[&fbx.normal_map, &fbx.bump]);
        self.plan.bind_bumps(picture, number(element, "BumpFactor"));
    }

    /// `unit` is the file's, in metres.
    fn physical(&mut self, unit: f32) {
        let ufbx::Material { pbr, features, shader_type, .. } = self.source;
        for (slot, map) in [
            (Slot::BaseWeight, &pbr.base_factor),
            (Slot::BaseColor, &pbr.base_color),
            (Slot::BaseMetalness, &pbr.metalness),
            (Slot::BaseDiffuseRoughness, &pbr.diffuse_roughness),
            (Slot::SpecularWeight, &pbr.specular_factor),
            (Slot::SpecularColor, &pbr.specular_color),
            (Slot::TransmissionWeight, &pbr.transmission_factor),
            (Slot::TransmissionColor, &pbr.transmission_color),
            (Slot::SubsurfaceWeight, &pbr.subsurface_factor),
            (Slot::SubsurfaceColor, &pbr.subsurface_color),
            (Slot::CoatWeight, &pbr.coat_factor),
            (Slot::CoatColor, &pbr.coat_color),
            (Slot::FuzzWeight, &pbr.sheen_factor),
            (Slot::FuzzColor, &pbr.sheen_color),
            (Slot::FuzzRoughness, &pbr.sheen_roughness),
            (Slot::Opacity, &pbr.opacity),
        ] {
            self.bind(slot, map, 1.0);
        }
        for (slot, map) in [
            (Slot::SpecularIor, &pbr.specular_ior),
            (Slot::CoatIor, &pbr.coat_ior),
            (Slot::ThinFilmIor, &pbr.thin_film_ior),
        ] {
            self.plan.bind(slot, value(map), None, 1.0);
        }
        for (slot, roughness, gloss) in [
            (Slot::SpecularRoughness, &pbr.roughness, &pbr.glossiness),
            (Slot::CoatRoughness, &pbr.coat_roughness, &pbr.coat_glossiness),
        ] {
            let picture = self
                .picture(&[roughness, gloss])
                .map(|own| own.inverted_if(gloss.texture.is_some()));
            self.plan.bind(
                slot,
                value(roughness).or(value(gloss).map(|own| 1.0 - own)),
                picture,
                1.0,
            );
        }
        self.bind(Slot::Emission, &pbr.emission_color, factor(&pbr.emission_factor));
        // 3ds Max has meant both 0 and 1 as no anisotropy.
        if *shader_type != ShaderType::E3DsMaxPhysicalMaterial {
            self.bind(Slot::SpecularRoughnessAnisotropy, &pbr.specular_anisotropy, 1.0);
            self.bind(Slot::SpecularRotation, &pbr.specular_rotation, TAU);
        } else if factor(&pbr.specular_anisotropy).fract() != 0.0 {
            self.plan.flaws.push("its anisotropy is ignored".into());
        }
        if value(&pbr.thin_film_thickness).is_some_and(|own| own.x > 0.0) {
            let micrometres = if *shader_type == ShaderType::OpenpbrMaterial { 1.0 } else { 1e-3 };
            self.plan.bind(
                Slot::ThinFilmThickness,
                value(&pbr.thin_film_thickness),
                None,
                micrometres,
            );
            self.plan.set(Slot::ThinFilmWeight, Vec3::splat(factor(&pbr.thin_film_factor)));
        }
        let picture = self.picture(&[&pbr.normal_map]);
        self.plan.bind_bumps(picture, None);
        let picture = self.picture(&[&pbr.coat_normal]);
        self.plan.bind(Slot::CoatNormal, None, picture, 1.0);

        let material = &mut self.plan.material;
        let length = |map| value(map).filter(|own| own.is_finite() && own.min_element() >= 0.0);
        material.thin_walled = features.thin_walled.enabled;
        material.transmission_depth =
            length(&pbr.transmission_depth).map_or(0.0, |own| own.x * unit);
        material.subsurface_radius = length(&pbr.subsurface_scale).map_or(1.0, |own| own.x) * unit;
        material.subsurface_radius_scale =
            length(&pbr.subsurface_radius).unwrap_or(material.subsurface_radius_scale);
    }

    /// The picture of the first of `maps` that has a texture.
    fn picture(&mut self, maps: &[&'a MaterialMap]) -> Option<Picture<'a>> {
        let texture =
            maps.iter().find_map(|map| map.texture.as_deref().filter(|_| map.texture_enabled))?;
        let place = super::place("texture", &texture.element);
        let mut warn = |what| self.plan.flaws.push(format!("{place} {what}"));
        let mut files = (&texture.file_textures)
            .into_iter()
            .filter(|own| own.has_file || !own.content.is_empty());
        let Some(own) = files.next() else {
            warn("has no picture, and is left out");
            return None;
        };
        if files.next().is_some() {
            warn("blends several pictures, of which only the first is used");
        }
        let uv_set = match self.mesh.uv_sets.iter().position(|set| *set.name == *own.uv_set) {
            None | Some(0) => UvSet::First,
            Some(1) => UvSet::Second,
            Some(_) => {
                warn("is left out: only two sets of texture coordinates are read");
                return None;
            }
        };
        let name = if own.relative_filename.is_empty() {
            &own.absolute_filename
        } else {
            &own.relative_filename
        };
        let location = match &*own.content {
            [] => Location::File(name.to_string()),
            bytes => Location::Embedded(bytes.into()),
        };
        // Blender writes the picture's size, and others how often it repeats.
        let mut placement = own.uv_transform;
        if self.is_from_blender {
            placement.scale =
                ufbx::Vec3 { x: placement.scale.x.recip(), y: placement.scale.y.recip(), z: 1.0 };
        }
        let m = ufbx::transform_to_matrix(&placement);
        let transform =
            DAffine2::from_cols_array(&[m.m00, m.m10, m.m01, m.m11, m.m03, m.m13]).as_affine2();
        let wrap = [own.wrap_u, own.wrap_v].map(|mode| match mode {
            ufbx::WrapMode::Repeat => Wrap::Repeat,
            ufbx::WrapMode::Clamp => Wrap::Clamp,
        });
        Some(Picture {
            key: own.element.typed_id,
            location,
            uv_set,
            transform,
            wrap,
            is_inverted: false,
        })
    }
}
