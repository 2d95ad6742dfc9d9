"""The surface model: OpenPBR 1.1."""

from __future__ import annotations

from collections.abc import Mapping
from types import MappingProxyType
from typing import Any, Literal

from .records import Color, TextureMap, Triple
from .resources import Field, Resource, Texture

_Number = Field[float, float]
_Color = Field[Triple, Color]
_Flag = Field[bool, bool]
AlphaMode = Literal["auto", "opaque", "blend"] | float


class Material(Resource):
    """How a surface scatters and emits light. Names and defaults are those of OpenPBR 1.1."""

    __slots__ = ()
    name = Field[str, str]("For people; need not be unique.")
    base_weight = _Number("Multiplies the base colour.")
    base_color = _Color("The albedo of the diffuse base, and a metal's reflectance head on.")
    base_metalness = _Number("0 for a dielectric, 1 for a metal.")
    base_diffuse_roughness = _Number("From 0 for a Lambertian base to 1 for a flat, dusty one.")
    specular_weight = _Number("Scales a dielectric's reflectance head on, and all of a metal's.")
    specular_color = _Color("Tints a dielectric's reflection, and a metal's near its edges.")
    specular_roughness = _Number("From 0 for a mirror to 1. GGX's alpha is its square.")
    specular_roughness_anisotropy = _Number("How far highlights are drawn out along the tangent.")
    specular_rotation = _Number("Turns that direction counter-clockwise, in radians.")
    specular_ior = _Number("The dielectric's index of refraction.")
    transmission_weight = _Number("0 for an opaque base, 1 for a see-through one.")
    transmission_color = _Color(
        "What is left of white light after `transmission_depth`, or after the surface."
    )
    transmission_depth = _Number("In scene units.")
    transmission_scatter = _Color("The scattering coefficient inside, times `transmission_depth`.")
    transmission_scatter_anisotropy = _Number("From -1 for scattering backwards to 1 for forwards.")
    transmission_dispersion_scale = _Number(
        "Divides the Abbe number. With 0, all colours bend alike."
    )
    transmission_dispersion_abbe_number = _Number("The lower, the more colours part.")
    subsurface_weight = _Number("0 for a diffuse base, 1 for light that wanders under the surface.")
    subsurface_color = _Color("The colour that results. A texture tints light as it enters.")
    subsurface_radius = _Number("The mean free path, in scene units.")
    subsurface_radius_scale = _Color("Multiplies it for each channel.")
    subsurface_scatter_anisotropy = _Number("From -1 for scattering backwards to 1 for forwards.")
    coat_weight = _Number("The share of the surface under a clear coat.")
    coat_color = _Color("Tints what lies under it, as seen head on.")
    coat_roughness = _Number("As for the specular layer.")
    coat_roughness_anisotropy = _Number("As for the specular layer.")
    coat_rotation = _Number("As for the specular layer.")
    coat_ior = _Number("The coat's index of refraction.")
    coat_darkening = _Number(
        "1 for the darkening that reflections inside a real coat cause, 0 for none."
    )
    fuzz_weight = _Number("The share of the surface under fibres or dust.")
    fuzz_color = _Color("Their albedo.")
    fuzz_roughness = _Number("From 0 for a sheen at the very edges to 1 for dust.")
    thin_film_weight = _Number("The share of the base under an iridescent film.")
    thin_film_thickness = _Number("In micrometres.")
    thin_film_ior = _Number("The film's index of refraction.")
    emission = _Color("The luminance that the front emits, in nits, which are the unit of pixels.")
    opacity = _Number("From 0 for absent to 1; see `alpha_mode`.")
    bevel_radius = _Number("Sharp edges are shaded as if rounded over this many scene units.")
    normal_scale = _Number("Scales the X and Y of the normal map.")
    coat_normal_scale = _Number("The same for the coat's.")
    thin_walled = _Flag("Whether it is a sheet, rather than the skin of a solid.")
    priority = Field[int, int]("Where see-through solids overlap, the highest, up to 3, is there.")
    follows_gltf = _Flag("Whether colours tint transmission and metal as in glTF.")
    emits_both_sides = _Flag("Whether the back emits too.")
    hides_back = _Flag("Whether the camera looks through the back.")
    unlit = _Flag("Whether it shows just its emission, and lights nothing.")
    catches_shadows = _Flag("Whether the camera sees the background, with its shadows, instead.")
    alpha_mode = Field[AlphaMode, AlphaMode]("What opacity does. A number is a mask's cutoff.")

    @property
    def maps(self) -> Mapping[str, TextureMap]:
        """The textures that multiply parameters, and `normal`, `coat_normal` and `tangent`."""
        return MappingProxyType(self._get("maps"))

    @maps.setter
    def maps(self, maps: Mapping[str, TextureMap | Texture]) -> None:
        self._set({"maps": maps})

    def set_map(self, parameter: str, texture: TextureMap | Texture | None) -> None:
        """Gives one parameter a texture, or takes it away."""
        others = {name: own for name, own in self.maps.items() if name != parameter}
        self.maps = others if texture is None else {**others, parameter: texture}

    def set(self, **parameters: Any) -> None:
        """Sets all of these attributes or, if one is out of range, none."""
        self._set(parameters)
