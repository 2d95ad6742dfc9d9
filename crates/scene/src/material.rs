//! The surface model: OpenPBR 1.1.

use std::collections::BTreeMap;

use glam::Vec3;

use crate::error::Domain;
use crate::{SceneError, TextureMap};

/// A number or a colour.
trait Values {
    fn values(&self) -> &[f32];
    fn values_mut(&mut self) -> &mut [f32];
}

impl Values for f32 {
    fn values(&self) -> &[f32] {
        std::slice::from_ref(self)
    }

    fn values_mut(&mut self) -> &mut [f32] {
        std::slice::from_mut(self)
    }
}

impl Values for Vec3 {
    fn values(&self) -> &[f32] {
        self.as_ref()
    }

    fn values_mut(&mut self) -> &mut [f32] {
        self.as_mut()
    }
}

/// Declares each parameter once: its field, its slot if it takes a texture, its range and its default.
macro_rules! material {
    ($(#[doc = $doc:literal] $name:ident $(as $slot:ident)?: $type:ty, $domain:ident = $default:expr;)*) => {
        /// How a surface scatters and emits light. Names and defaults are those of OpenPBR 1.1.
        ///
        /// Surfaces block and reflect light on both sides.
        #[derive(Clone, Debug, PartialEq)]
        pub struct Material {
            /// For people; need not be unique.
            pub name: String,
            $(#[doc = $doc] pub $name: $type,)*
            /// Whether the surface is a sheet, which bends no light, rather than the skin of a solid.
            pub thin_walled: bool,
            /// Where see-through solids overlap, the one with the highest, from 0 to 3, is there. Among
            /// equals it is the one entered last.
            pub priority: u8,
            /// Whether, as in glTF, the base colour tints light that crosses the surface, and the
            /// specular weight and colour leave metal alone.
            pub follows_gltf: bool,
            /// Whether the back emits too.
            pub emits_both_sides: bool,
            /// Whether the camera looks through the back, as in a single-sided glTF material. Light still
            /// meets both sides. It does nothing for a solid that light can enter.
            pub hides_back: bool,
            /// Whether the surface shows just its emission, from both sides, times vertex and instance
            /// colours. It scatters nothing, and is not sampled as a light.
            pub unlit: bool,
            /// Whether the camera sees the background in its place, through smooth glass too, darkened by the
            /// shadows that fall on it. In reflections, and as a source of bounced light, it is itself.
            pub catches_shadows: bool,
            /// What opacity does.
            pub alpha_mode: AlphaMode,
            /// Textures that multiply parameters.
            pub maps: BTreeMap<Slot, TextureMap>,
        }

        /// What takes a texture: each parameter of the surface, but none of the medium inside.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
        pub enum Slot {
            $($(#[doc = concat!("[`Material::", stringify!($name), "`].")] $slot,)?)*
            /// A tangent-space normal map, as in glTF: +X is right in the picture and +Y is up.
            Normal,
            /// The same for the coat, which without one follows the mesh's own normals.
            CoatNormal,
            /// The direction of anisotropy in R and G, as a normal map holds X and Y.
            Tangent,
        }

        impl Slot {
            /// Every slot, with its name: for a parameter, that of the field.
            pub const ALL: &[(&str, Self)] = &[
                $($((stringify!($name), Self::$slot),)?)*
                ("normal", Self::Normal),
                ("coat_normal", Self::CoatNormal),
                ("tangent", Self::Tangent),
            ];
        }

        impl Default for Material {
            fn default() -> Self {
                Self {
                    name: String::new(),
                    $($name: $default,)*
                    thin_walled: false,
                    priority: 0,
                    follows_gltf: false,
                    emits_both_sides: false,
                    hides_back: false,
                    unlit: false,
                    catches_shadows: false,
                    alpha_mode: AlphaMode::Auto,
                    maps: BTreeMap::new(),
                }
            }
        }

        impl Material {
            /// The names of the fields that are numbers or colours.
            pub const PARAMETERS: &[&str] = &[$(stringify!($name)),*];

            /// The one or three values of one of [`PARAMETERS`](Self::PARAMETERS).
            pub fn parameter_mut(&mut self, name: &str) -> Option<&mut [f32]> {
                match name {
                    $(stringify!($name) => Some(self.$name.values_mut()),)*
                    _ => None,
                }
            }

            fn check_parameters(&self) -> Result<(), SceneError> {
                $(Domain::$domain.check(stringify!($name), self.$name.values())?;)*
                Ok(())
            }
        }
    };
}

material! {
    /// Multiplies the base colour.
    base_weight as BaseWeight: f32, Unit = 1.0;
    /// The albedo of the diffuse base, and a metal's reflectance head on.
    base_color as BaseColor: Vec3, Unit = Vec3::splat(0.8);
    /// 0 for a dielectric, 1 for a metal.
    base_metalness as BaseMetalness: f32, Unit = 0.0;
    /// From 0 for a Lambertian base to 1 for a flat, dusty one.
    base_diffuse_roughness as BaseDiffuseRoughness: f32, Unit = 0.0;
    /// Scales a dielectric's reflectance head on, and all of a metal's.
    specular_weight as SpecularWeight: f32, NonNegative = 1.0;
    /// Tints a dielectric's reflection, and a metal's near its edges.
    specular_color as SpecularColor: Vec3, Unit = Vec3::ONE;
    /// From 0 for a mirror to 1. GGX's alpha is its square.
    specular_roughness as SpecularRoughness: f32, Unit = 0.3;
    /// How far highlights are drawn out along the tangent.
    specular_roughness_anisotropy as SpecularRoughnessAnisotropy: f32, Unit = 0.0;
    /// Turns that direction counter-clockwise, in radians.
    specular_rotation as SpecularRotation: f32, Finite = 0.0;
    /// The dielectric's index of refraction.
    specular_ior as SpecularIor: f32, Positive = 1.5;
    /// 0 for an opaque base, 1 for a see-through one.
    transmission_weight as TransmissionWeight: f32, Unit = 0.0;
    /// What is left of white light after `transmission_depth`; with a depth of 0 or thin walls, after the surface.
    transmission_color as TransmissionColor: Vec3, Unit = Vec3::ONE;
    /// In scene units.
    transmission_depth: f32, NonNegative = 0.0;
    /// The scattering coefficient inside, times `transmission_depth`.
    transmission_scatter: Vec3, NonNegative = Vec3::ZERO;
    /// From -1 for scattering backwards to 1 for forwards.
    transmission_scatter_anisotropy: f32, Signed = 0.0;
    /// Divides the Abbe number. With 0, all colours bend alike.
    transmission_dispersion_scale as TransmissionDispersionScale: f32, NonNegative = 0.0;
    /// The lower, the more colours part.
    transmission_dispersion_abbe_number: f32, Positive = 20.0;
    /// 0 for a diffuse base, 1 for light that wanders under the surface.
    subsurface_weight as SubsurfaceWeight: f32, Unit = 0.0;
    /// The colour that results. A texture tints light as it enters.
    subsurface_color as SubsurfaceColor: Vec3, Unit = Vec3::splat(0.8);
    /// The mean free path, in scene units.
    subsurface_radius: f32, NonNegative = 1.0;
    /// Multiplies it for each channel.
    subsurface_radius_scale: Vec3, NonNegative = Vec3::new(1.0, 0.5, 0.25);
    /// From -1 for scattering backwards to 1 for forwards.
    subsurface_scatter_anisotropy: f32, Signed = 0.0;
    /// The share of the surface under a clear coat.
    coat_weight as CoatWeight: f32, Unit = 0.0;
    /// Tints what lies under it, as seen head on.
    coat_color as CoatColor: Vec3, Unit = Vec3::ONE;
    /// As for the specular layer.
    coat_roughness as CoatRoughness: f32, Unit = 0.0;
    /// As for the specular layer.
    coat_roughness_anisotropy as CoatRoughnessAnisotropy: f32, Unit = 0.0;
    /// As for the specular layer.
    coat_rotation as CoatRotation: f32, Finite = 0.0;
    /// The coat's index of refraction.
    coat_ior as CoatIor: f32, Positive = 1.6;
    /// 1 for the darkening that reflections inside a real coat cause, 0 for none.
    coat_darkening as CoatDarkening: f32, Unit = 1.0;
    /// The share of the surface under fibres or dust.
    fuzz_weight as FuzzWeight: f32, Unit = 0.0;
    /// Their albedo.
    fuzz_color as FuzzColor: Vec3, Unit = Vec3::ONE;
    /// From 0 for a sheen at the very edges to 1 for dust.
    fuzz_roughness as FuzzRoughness: f32, Unit = 0.5;
    /// The share of the base under an iridescent film.
    thin_film_weight as ThinFilmWeight: f32, Unit = 0.0;
    /// In micrometres.
    thin_film_thickness as ThinFilmThickness: f32, NonNegative = 0.5;
    /// The film's index of refraction.
    thin_film_ior as ThinFilmIor: f32, Positive = 1.4;
    /// The luminance that the front emits, in nits, which are the unit of pixels.
    emission as Emission: Vec3, NonNegative = Vec3::ZERO;
    /// From 0 for absent to 1; see `alpha_mode`.
    opacity as Opacity: f32, Unit = 1.0;
    /// Sharp edges are shaded as if rounded over this many scene units on each side. The outline stays.
    bevel_radius: f32, NonNegative = 0.0;
    /// Scales the X and Y of the normal map.
    normal_scale: f32, Finite = 1.0;
    /// The same for the coat's.
    coat_normal_scale: f32, Finite = 1.0;
}

/// What a material's opacity does.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum AlphaMode {
    /// `Blend` if the opacity is below 1 or has a texture, and else `Opaque`.
    Auto,
    /// Nothing.
    Opaque,
    /// The surface is absent where opacity is below the cutoff.
    Mask {
        /// The least opacity that is drawn.
        cutoff: f32,
    },
    /// Opacity is the share of rays that the surface stops.
    Blend,
}

impl Material {
    /// A Lambertian surface.
    pub fn matte(base_color: Vec3) -> Self {
        Self { base_color, specular_weight: 0.0, ..Self::default() }
    }

    /// A metal.
    pub fn metal(base_color: Vec3, specular_roughness: f32) -> Self {
        Self { base_color, base_metalness: 1.0, specular_roughness, ..Self::default() }
    }

    /// Clear, solid glass.
    pub fn glass(specular_ior: f32, specular_roughness: f32) -> Self {
        Self { transmission_weight: 1.0, specular_ior, specular_roughness, ..Self::default() }
    }

    /// A black surface whose front emits `radiance`.
    pub fn lamp(radiance: Vec3) -> Self {
        Self { emission: radiance, ..Self::matte(Vec3::ZERO) }
    }

    /// A surface that shows `color` whatever the light.
    pub fn unlit(color: Vec3) -> Self {
        Self { unlit: true, ..Self::lamp(color) }
    }

    /// Whether the material is a light.
    pub fn emits(&self) -> bool {
        self.emission.max_element() > 0.0 && !self.unlit
    }

    /// Its alpha mode, with `Auto` decided.
    pub fn coverage(&self) -> AlphaMode {
        match self.alpha_mode {
            AlphaMode::Auto if self.opacity < 1.0 || self.maps.contains_key(&Slot::Opacity) => {
                AlphaMode::Blend
            }
            AlphaMode::Auto => AlphaMode::Opaque,
            mode => mode,
        }
    }

    /// Checks that the parameters are in range.
    pub fn validate(&self) -> Result<(), SceneError> {
        self.check_parameters()?;
        if self.priority > 3 {
            return Err(SceneError::BadValue {
                name: "priority",
                value: self.priority.into(),
                range: "from 0 to 3",
            });
        }
        if let AlphaMode::Mask { cutoff } = self.alpha_mode {
            Domain::NonNegative.check("the alpha cutoff", &[cutoff])?;
        }
        self.maps.values().try_for_each(TextureMap::validate)
    }
}
