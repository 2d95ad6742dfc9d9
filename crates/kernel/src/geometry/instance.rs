//! A mesh at a place. One cache line serves both traversal and shading.

use raywright_lanes::{Float, Lanes, Mask, Memory, Uint, Value, kernel};

use crate::math::{Mat3, Rgb, TINY, Vec3};

/// Set in [`Paint::look`] if a second record follows, for the moment when the shutter closes.
pub const MOVES: u32 = 1 << 31;

/// What is stored for each instance.
#[derive(Clone, Copy, Value)]
pub struct InstanceRecord<L: Lanes> {
    /// From the mesh's space to render space, before the translation.
    pub linear: Mat3<L>,
    /// Where the mesh's origin is.
    pub translation: Vec3<L>,
    /// It fills the last quad, so that it can be edited alone.
    pub paint: Paint<L>,
}

/// The part of an instance that no tree depends on.
#[derive(Clone, Copy, Value)]
pub struct Paint<L: Lanes> {
    /// The address of its [`Look`], plus [`MOVES`].
    pub look: Uint<L>,
    /// The address of a word for each triangle, the address of its light or 0, where any emits.
    pub lights: Uint<L>,
    /// Its colour.
    pub color: PackedRgb<L>,
}

/// What the instances of one mesh in the same materials share.
#[derive(Clone, Copy, Value)]
pub struct Look<L: Lanes> {
    /// The root of the mesh's tree.
    pub root: Uint<L>,
    /// [`CUTOUT`](super::intersect::CUTOUT) if any of the materials is one.
    pub cutout: Uint<L>,
    /// The address of the mesh.
    pub mesh: Uint<L>,
    /// What the mesh's vertices [hold](super::mesh::flags).
    pub flags: Uint<L>,
    /// The address of the first material.
    pub material: Uint<L>,
    /// The address of a word for each material, its address, where there are several.
    pub materials: Uint<L>,
}

/// Three floats that are not negative, each cut to 21 bits: within 1 part in 16,000.
#[derive(Clone, Copy, Value)]
pub struct PackedRgb<L: Lanes>(Uint<L>, Uint<L>);

#[kernel]
impl<L: Lanes> PackedRgb<L> {
    /// Values that are negative or not finite become 0.
    pub fn new(color: Rgb<L>) -> Self {
        let cut = |value: Float<L>| {
            ((value.is_finite() & value.gt(0.0)).keep(value.min(1e38)).to_bits() + 0x200) >> 10
        };
        let blue = cut(color.z);
        Self(cut(color.x) | (blue << 21), cut(color.y) | ((blue >> 11) << 21))
    }

    /// The colour.
    pub fn unpack(self) -> Rgb<L> {
        let float = |bits: Uint<L>| Float::from_bits((bits & 0x1f_ffff) << 10);
        Rgb::new(float(self.0), float(self.1), float((self.0 >> 21) | ((self.1 >> 21) << 11)))
    }
}

/// An instance, loaded.
#[derive(Clone, Copy)]
#[expect(missing_docs, reason = "as in the records")]
pub struct Instance<L: Lanes> {
    pub linear: Mat3<L>,
    pub translation: Vec3<L>,
    pub paint: Paint<L>,
    pub look: Look<L>,
    /// One over the size of `linear`, which keeps products of its entries in range.
    pub normalizer: Float<L>,
    /// The determinant of `linear * normalizer`.
    pub determinant: Float<L>,
}

#[kernel]
impl<L: Lanes> Instance<L> {
    /// The instance at `address`, at a `time` from 0 to 1 while the shutter is open, or else as that opens.
    pub fn load(
        memory: Memory<'_, L>,
        active: Mask<L>,
        address: Uint<L>,
        time: Option<Float<L>>,
    ) -> Self {
        let InstanceRecord::<L> { mut linear, mut translation, paint } =
            memory.load(active, address);
        if let Some(time) = time {
            (linear, translation) =
                active.when(paint.look.has(MOVES), (linear, translation), |active| {
                    let end: InstanceRecord<L> =
                        memory.load(active, address + InstanceRecord::<L>::QUADS);
                    let (x, y, z) = (
                        linear.x.lerp(end.linear.x, time),
                        linear.y.lerp(end.linear.y, time),
                        linear.z.lerp(end.linear.z, time),
                    );
                    (Mat3 { x, y, z }, translation.lerp(end.translation, time))
                });
        }
        let normalizer =
            1.0 / linear.x.abs().max(linear.y.abs()).max(linear.z.abs()).max_element().max(TINY);
        let Mat3 { x, y, z } = linear.map(|axis| axis * normalizer);
        let look = memory.load(active, paint.look & !MOVES);
        Self { linear, translation, paint, look, normalizer, determinant: x.dot(y.cross(z)) }
    }

    /// A point of the mesh in render space.
    pub fn carry_point(&self, point: Vec3<L>) -> Vec3<L> {
        self.linear.apply(point) + self.translation
    }

    /// A normal of the mesh in render space, not normalised. A mirrored front stays the front.
    pub fn carry_normal(&self, normal: Vec3<L>) -> Vec3<L> {
        self.cofactors().apply(normal).map(|component| component.times_sign_of(self.determinant))
    }

    /// A ray's origin and direction in the mesh's space. Distances along it keep their values.
    pub fn enter(&self, origin: Vec3<L>, direction: Vec3<L>) -> (Vec3<L>, Vec3<L>) {
        let (cofactors, scale) = (self.cofactors(), self.normalizer / self.determinant);
        let carry = |vector: Vec3<L>| cofactors.apply_transposed(vector) * scale;
        (carry(origin - self.translation), carry(direction))
    }

    fn cofactors(&self) -> Mat3<L> {
        self.linear.map(|axis| axis * self.normalizer).cofactors()
    }
}
