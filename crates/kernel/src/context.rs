//! What every stage reads besides the state of its own path.

use raywright_lanes::{Float, Lanes, Memory, Uint, Value};

use crate::camera::Camera;
use crate::light::Lights;

/// Facts about a whole scene that let a shader leave code out.
///
/// Nothing that users animate is one: a colour, a roughness or a light never changes the shader.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Features {
    /// Some material has a texture.
    pub textures: bool,
    /// Some material lets rays pass by its opacity.
    pub cutouts: bool,
    /// Some material is see-through.
    pub transmission: bool,
}

impl Features {
    /// Every feature.
    pub const ALL: Self = Self { textures: true, cutouts: true, transmission: true };
}

/// Where a committed scene's parts are.
#[derive(Clone, Copy, Value)]
pub struct World<L: Lanes> {
    /// The lights.
    pub lights: Lights<L>,
    /// The address of the [albedo tables](crate::bsdf::albedo).
    pub albedo_tables: Uint<L>,
    /// The length of render space's unit, in scene units.
    pub unit: Float<L>,
}

/// The paths that are in flight together: a power of two of samples for each of a run of pixels.
#[derive(Clone, Copy, Value)]
pub struct Batch<L: Lanes> {
    /// The first pixel, counted in rows from the top left.
    pub first_pixel: Uint<L>,
    /// The index of each pixel's first sample.
    pub first_sample: Uint<L>,
    /// The base-two logarithm of the number of samples a pixel.
    pub samples_log2: Uint<L>,
}

/// The settings of one render.
#[derive(Clone, Copy, Value)]
pub struct View<L: Lanes> {
    /// The camera and the picture's size.
    pub camera: Camera<L>,
    /// The address of the [pixel filter's table](crate::sampling::filter).
    pub filter: Uint<L>,
    /// The most scattering events on a path.
    pub bounces: Uint<L>,
    /// Every random choice depends on it.
    pub seed: Uint<L>,
}

/// Values that are the same in all lanes, but change from one dispatch to the next.
#[derive(Clone, Copy, Value)]
#[expect(missing_docs, reason = "the types say it")]
pub struct Uniforms<L: Lanes> {
    pub world: World<L>,
    pub view: View<L>,
    pub batch: Batch<L>,
}

/// Packed data, and the facts that hold for all of it.
#[derive(Clone, Copy)]
pub struct Store<'a, L: Lanes> {
    /// The heap.
    pub memory: Memory<'a, L>,
    /// What the scene uses.
    pub features: Features,
}
