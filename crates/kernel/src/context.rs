//! What every stage reads besides the state of its own path.

use raywright_lanes::{Float, Lanes, Mask, Memory, Uint, Value};

use crate::camera::Camera;
use crate::light::background::Background;
use crate::light::{Chances, Lights};
use crate::math::Vec2;
use crate::medium::{Fog, Nest};

/// Facts about a whole scene, or a whole render, that let a shader leave code out.
///
/// Nothing that users animate is one: a colour, a roughness or a light never changes the shader.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Features {
    /// Some material has a texture.
    pub textures: bool,
    /// Some material lets rays pass by its opacity.
    pub cutouts: bool,
    /// Some material's back is hidden from the camera.
    pub hidden_backs: bool,
    /// Some material is see-through.
    pub transmission: bool,
    /// Some material has [layers](crate::material::Layers).
    pub layers: bool,
    /// Some medium scatters light. It needs `transmission` too.
    pub media: bool,
    /// Some material is a shadow catcher.
    pub catchers: bool,
    /// Some material has bevelled edges.
    pub bevels: bool,
    /// Some object moves while the shutter is open.
    pub motion: bool,
    /// The render may follow several paths for one sample, one after another.
    pub forks: bool,
    /// The render keeps one [part](crate::path::LightPart) of the light.
    pub parts: bool,
    /// The render keeps a [`Tap`](crate::path::Tap) of each path.
    pub taps: bool,
    /// The render traces only some [effects](crate::path::effects).
    pub hybrid: bool,
    /// The render draws independent random numbers, and no Sobol points.
    pub independent: bool,
}

impl Features {
    /// Every feature of a scene.
    pub const ALL: Self = Self {
        textures: true,
        cutouts: true,
        hidden_backs: true,
        transmission: true,
        layers: true,
        media: true,
        catchers: true,
        bevels: true,
        motion: true,
        forks: false,
        parts: false,
        taps: false,
        hybrid: false,
        independent: false,
    };

    /// Just those that most scenes keep to.
    #[inline(always)]
    #[must_use]
    pub fn common(self) -> Self {
        let Self { textures, cutouts, hidden_backs, transmission, independent, .. } = self;
        Self { textures, cutouts, hidden_backs, transmission, independent, ..Self::default() }
    }

    /// Whether some triangles that are opaque let some of the camera's rays through.
    pub fn filters_camera_rays(self) -> bool {
        self.hidden_backs || self.transmission
    }

    /// Whether samples need a [`Stash`](crate::path::Stash).
    pub fn has_detours(self) -> bool {
        self.bevels || self.forks
    }

    /// Each of a scene's features, to set or to read.
    pub fn of_scene(&mut self) -> [&mut bool; 9] {
        [
            &mut self.textures,
            &mut self.cutouts,
            &mut self.transmission,
            &mut self.layers,
            &mut self.media,
            &mut self.catchers,
            &mut self.bevels,
            &mut self.motion,
            &mut self.hidden_backs,
        ]
    }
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
    /// What the camera sees where there is no object.
    pub background: Background<L>,
    /// The medium outside all solids.
    pub fog: Fog<L>,
}

/// The paths that are in flight together: a power of two of samples for each of a run of pixels.
#[derive(Clone, Copy, Value)]
pub struct Batch<L: Lanes> {
    /// The first pixel, counted in rows from the top left.
    pub first_pixel: Uint<L>,
    /// The samples that each pixel already holds.
    pub held: Uint<L>,
    /// The base-two logarithm of the number of samples a pixel.
    pub samples_log2: Uint<L>,
}

/// The settings of one render.
#[derive(Clone, Copy, Value)]
pub struct View<L: Lanes> {
    /// The camera and the picture's size.
    pub camera: Camera<L>,
    /// Whether it moves while the shutter is open.
    pub is_moving: Mask<L>,
    /// If so, the camera as that closes.
    pub closing: Camera<L>,
    /// The address of the [pixel filter's table](crate::sampling::filter).
    pub filter: Uint<L>,
    /// The most scattering events on a path.
    pub bounces: Uint<L>,
    /// Every random choice depends on it.
    pub seed: Uint<L>,
    /// The index of each pixel's first sample in its sequence.
    pub sample_offset: Uint<L>,
    /// The most that any channel of one sample counts.
    pub clamp: Float<L>,
    /// The number of light samples from which one is chosen to be traced.
    pub light_candidates: Uint<L>,
    /// How they are shared out.
    pub chances: Chances<L>,
    /// Whether samples gather only what light samples bring, with each kind of light in a channel of its own.
    pub sorts_lights: Mask<L>,
    /// The paths that a sample follows from where colours part.
    pub wavelengths: Uint<L>,
    /// The rays that look for edges around a point of a bevelled surface.
    pub bevel_probes: Uint<L>,
    /// Whether the camera's rays both stop at and pass through blended surfaces.
    pub splits_blends: Mask<L>,
    /// The [part](crate::path::LightPart) of the light that is kept, if only one is.
    pub part: Uint<L>,
    /// The [effects](crate::path::effects) that a hybrid render traces.
    pub effects: Uint<L>,
    /// Whether all samples lie at one offset from their pixels' centres, and if so that.
    pub offset: (Mask<L>, Vec2<L>),
    /// Whether each sample is stratified across neighbouring pixels, and not with the pixel's other samples.
    /// That needs [taps](Features::taps).
    pub spreads: Mask<L>,
    /// Whether rays run through pixel centres, and stop at whatever is more than half opaque.
    pub is_probe: Mask<L>,
    /// Whether they stop at solids alone.
    pub seeks_solids: Mask<L>,
    /// The solids that the camera stands in.
    pub nest: Nest<L>,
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
