//! From a point of the picture to a ray.

use raywright_lanes::{Float, Lanes, Mask, Uint, Value, kernel};

use crate::math::{Vec2, Vec3};

/// A perspective or orthographic camera in render space.
#[derive(Clone, Copy, Value)]
pub struct Camera<L: Lanes> {
    /// The pinhole, or the centre of the plane from which parallel rays start.
    pub position: Vec3<L>,
    /// The unit direction of view.
    pub forward: Vec3<L>,
    /// One pixel to the right: at distance 1 from a pinhole, or on the plane.
    pub right: Vec3<L>,
    /// One pixel down, likewise.
    pub down: Vec3<L>,
    /// Whether rays are parallel.
    pub orthographic: Mask<L>,
    /// Pixels across.
    pub width: Uint<L>,
    /// Pixels down.
    pub height: Uint<L>,
}

#[kernel]
impl<L: Lanes> Camera<L> {
    /// The origin and unit direction of the ray at `offset` from the centre of a pixel.
    pub fn ray(
        &self,
        pixel: Uint<L>,
        offset: Vec2<L>,
        _lens: impl Fn() -> Vec2<L>,
    ) -> (Vec3<L>, Vec3<L>) {
        let row = pixel / self.width;
        let column = pixel - row * self.width;
        let centred = |index: Uint<L>, count: Uint<L>| 0.5 * (2 * index + 1 - count).to_float();
        let x = centred(column, self.width) + offset.x;
        let aside = self.right.mul_add(x, self.down * (centred(row, self.height) + offset.y));
        self.orthographic.select(
            (self.position + aside, self.forward),
            (self.position, (self.forward + aside).normalize()),
        )
    }

    /// The width of a pixel once its rays have travelled `distance`.
    pub fn pixel_width(&self, distance: Float<L>) -> Float<L> {
        self.right.length() * self.orthographic.select(Float::of(1.0), distance)
    }
}
