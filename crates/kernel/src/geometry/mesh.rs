//! Packed triangles and vertices.
//!
//! A mesh is its [`Face`]s and then its vertices. A vertex is a [`Vertex`], followed by a
//! [`VertexFrame`] and a [`VertexExtras`] where the mesh has anything to put in them or after them.

use raywright_lanes::{Float, Lanes, Mask, Memory, Uint, Value, kernel};

use super::instance::Instance;
use crate::math::{TINY, Vec2, Vec3, pack_snorm, pack_unorm, unpack_snorm, unpack_unorm};

/// The bits of [`Look::flags`](super::instance::Look::flags).
pub mod flags {
    /// The vertices have normals.
    pub const NORMALS: u32 = 1;
    /// The vertices have tangents.
    pub const TANGENTS: u32 = 2;
    /// Each vertex has a [`VertexFrame`](super::VertexFrame).
    pub const FRAMES: u32 = 4;
    /// Each vertex has a [`VertexExtras`](super::VertexExtras).
    pub const EXTRAS: u32 = 8;
}

/// A triangle.
#[derive(Clone, Copy, Value)]
pub struct Face<L: Lanes> {
    /// The addresses of its vertices, from the start of the mesh.
    pub corners: (Uint<L>, Uint<L>, Uint<L>),
    /// The index of its material among the instance's.
    pub material: Uint<L>,
}

/// What every vertex has.
#[derive(Clone, Copy, Value)]
#[expect(missing_docs, reason = "the names say it")]
pub struct Vertex<L: Lanes> {
    pub position: Vec3<L>,
    pub normal: Direction<L>,
}

/// What textures need.
#[derive(Clone, Copy, Value)]
pub struct VertexFrame<L: Lanes> {
    /// The first texture coordinates.
    pub uv: Vec2<L>,
    /// The tangent.
    pub tangent: Direction<L>,
    /// 1 or -1: the side on which the bitangent lies.
    pub handedness: Float<L>,
}

/// What few meshes have.
#[derive(Clone, Copy, Value)]
pub struct VertexExtras<L: Lanes> {
    /// The second texture coordinates.
    pub uv: Vec2<L>,
    /// Red and green, then blue and alpha, at 16 bits each.
    color: (Uint<L>, Uint<L>),
}

#[kernel]
impl<L: Lanes> VertexExtras<L> {
    /// Packs a colour from 0 to 1.
    pub fn new(uv: Vec2<L>, color: Vec3<L>, alpha: Float<L>) -> Self {
        let pair = |low, high| pack_unorm(low, 16) | (pack_unorm(high, 16) << 16);
        Self { uv, color: (pair(color.x, color.y), pair(color.z, alpha)) }
    }

    /// The colour.
    pub fn color(self) -> Vec3<L> {
        let (low, high) = self.color;
        Vec3::new(unpack_unorm(low, 0, 16), unpack_unorm(low, 16, 16), unpack_unorm(high, 0, 16))
    }

    /// The colour's alpha.
    pub fn alpha(self) -> Float<L> {
        unpack_unorm(self.color.1, 16, 16)
    }
}

/// A unit vector in one word, by the octahedral map (Cigolle et al. 2014), within 7e-5 radians.
#[derive(Clone, Copy, Value)]
pub struct Direction<L: Lanes>(Uint<L>);

#[kernel]
impl<L: Lanes> Direction<L> {
    /// Packs a finite vector of any length.
    pub fn new(vector: Vec3<L>) -> Self {
        let Vec3 { x, y, z } = vector / (3.0 * vector.abs().mean()).max(TINY);
        let fold = |own: Float<L>, other: Float<L>| {
            pack_snorm(z.lt(0.0).select((1.0 - other.abs()).times_sign_of(own), own), 16)
        };
        Self(fold(x, y) | (fold(y, x) << 16))
    }

    pub(crate) fn bits(self) -> Uint<L> {
        self.0
    }

    pub(crate) fn from_bits(bits: Uint<L>) -> Self {
        Self(bits)
    }

    /// The unit vector.
    pub fn unpack(self) -> Vec3<L> {
        let (x, y) = (unpack_snorm(self.0, 0, 16), unpack_snorm(self.0, 16, 16));
        let z = 1.0 - x.abs() - y.abs();
        let below = (-z).max(0.0);
        Vec3::new(x - below.times_sign_of(x), y - below.times_sign_of(y), z).normalize()
    }
}

/// One triangle of one instance, found in memory.
#[derive(Clone, Copy)]
pub struct Triangle<L: Lanes> {
    /// The instance.
    pub instance: Instance<L>,
    /// The address of its material.
    pub material: Uint<L>,
    vertices: [Uint<L>; 3],
}

#[kernel]
impl<L: Lanes> Triangle<L> {
    /// Triangle `index` of the instance at address `instance`.
    pub fn load(memory: Memory<'_, L>, active: Mask<L>, instance: Uint<L>, index: Uint<L>) -> Self {
        Self::of(memory, active, Instance::load(memory, active, instance, None), index)
    }

    /// Triangle `index` of `instance`.
    pub fn of(
        memory: Memory<'_, L>,
        active: Mask<L>,
        instance: Instance<L>,
        index: Uint<L>,
    ) -> Self {
        let face: Face<L> = memory.load(active, instance.look.mesh + index);
        let material = active.when(face.material.ne(0), instance.look.material, |active| {
            memory.load_word(active, instance.look.materials, face.material)
        });
        let (a, b, c) = face.corners;
        Self { instance, material, vertices: each([a, b, c], |corner| instance.look.mesh + corner) }
    }

    /// The corners' positions and normals.
    pub fn vertices(&self, memory: Memory<'_, L>, active: Mask<L>) -> [Vertex<L>; 3] {
        each(self.vertices, |address| memory.load(active, address))
    }

    /// The position of corner 0, 1 or 2, in the mesh's space.
    pub fn corner(&self, memory: Memory<'_, L>, active: Mask<L>, number: Uint<L>) -> Vec3<L> {
        let [a, b, c] = self.vertices;
        memory.load(active, number.eq(0).select(a, number.eq(1).select(b, c)))
    }

    /// The corners' frames, or zeros where the mesh has none.
    pub fn frames(&self, memory: Memory<'_, L>, active: Mask<L>) -> [VertexFrame<L>; 3] {
        self.optional(memory, active, flags::FRAMES, 1, Value::zero())
    }

    /// The corners' extras, or white where the mesh has none.
    pub fn extras(&self, memory: Memory<'_, L>, active: Mask<L>) -> [VertexExtras<L>; 3] {
        let white = VertexExtras::new(Value::zero(), Vec3::one(), Float::of(1.0));
        self.optional(memory, active, flags::EXTRAS, 2, white)
    }

    fn optional<T: Value<L>>(
        &self,
        memory: Memory<'_, L>,
        active: Mask<L>,
        flag: u32,
        offset: u32,
        absent: T,
    ) -> [T; 3] {
        let present = self.instance.look.flags.has(flag);
        let (a, b, c) = active.when(present, (absent, absent, absent), |active| {
            let [a, b, c] = each(self.vertices, |address| memory.load(active, address + offset));
            (a, b, c)
        });
        [a, b, c]
    }
}

/// `array::map` for a triangle's corners, but certain to be inlined.
#[kernel]
pub fn each<T, R>([a, b, c]: [T; 3], function: impl Fn(T) -> R) -> [R; 3] {
    [function(a), function(b), function(c)]
}
