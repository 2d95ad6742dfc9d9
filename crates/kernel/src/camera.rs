//! From a point of the picture to a ray.

use raywright_lanes::{Float, Lanes, Mask, Uint, Value, kernel};

use crate::math::{Vec2, Vec3};

/// A camera in render space.
#[derive(Clone, Copy, Value)]
pub struct Camera<L: Lanes> {
    /// The pinhole, or the centre of the plane from which parallel rays start.
    pub position: Vec3<L>,
    /// The unit direction of view.
    pub forward: Vec3<L>,
    /// One pixel to the right: at distance 1 from a pinhole, on the plane, or in a panorama's radians.
    pub right: Vec3<L>,
    /// One pixel down, likewise.
    pub down: Vec3<L>,
    /// Whether rays are parallel.
    pub orthographic: Mask<L>,
    /// Whether the picture holds every direction.
    pub panorama: Mask<L>,
    /// The pixels from the picture's middle to where `forward` passes through it.
    pub shift: Vec2<L>,
    /// The radius of the lens, or 0 for a pinhole.
    pub aperture: Float<L>,
    /// That radius, over the distance to the plane that is sharp.
    pub convergence: Float<L>,
    /// Pixels across.
    pub width: Uint<L>,
    /// Pixels down.
    pub height: Uint<L>,
}

#[kernel]
impl<L: Lanes> Camera<L> {
    /// The origin and unit direction of the ray at `offset` from the centre of a pixel. `lens` gives a
    /// point of the unit disk.
    pub fn ray(
        &self,
        pixel: Uint<L>,
        offset: Vec2<L>,
        lens: impl Fn() -> Vec2<L>,
    ) -> (Vec3<L>, Vec3<L>) {
        let (column, row) = place(pixel, self.width);
        let centred = |index: Uint<L>, count: Uint<L>| 0.5 * (2 * index + 1 - count).to_float();
        let Vec2 { x, y } =
            Vec2::new(centred(column, self.width), centred(row, self.height)) - self.shift + offset;
        let aside = self.right.mul_add(x, self.down * y);
        let plain = self
            .orthographic
            .select((self.position + aside, self.forward), (self.position, self.forward + aside));
        let (origin, direction) = Mask::all().when(self.aperture.gt(0.0), plain, |_| {
            let point = self.across(lens());
            (point.mul_add(self.aperture, plain.0), point.mul_add(-self.convergence, plain.1))
        });
        let direction = Mask::all().when(self.panorama, direction, |_| {
            let (east, north) = (x / self.width.to_float()).sin_cos_turns();
            let (down, level) = (0.5 * y / self.height.to_float()).sin_cos_turns();
            self.forward.mul_add(level * north, self.across(Vec2::new(level * east, down)))
        });
        (origin, self.orthographic.select(self.forward, direction.normalize()))
    }

    /// A point's pixels from the picture's middle, times a divisor; that divisor; and the point's depth.
    /// It is linear, and so not for a panorama.
    pub fn homogeneous(&self, point: Vec3<L>) -> (Vec2<L>, Float<L>, Float<L>) {
        let seen = point - self.position;
        let along = |axis: Vec3<L>| seen.dot(axis) / axis.length_squared();
        let depth = seen.dot(self.forward);
        let divisor = self.orthographic.select(Float::of(1.0), depth);
        (
            self.shift.mul_add(divisor, Vec2::new(along(self.right), along(self.down))),
            divisor,
            depth,
        )
    }

    /// The column and row at which the lens's centre sees a point, and whether it does.
    pub fn project(&self, point: Vec3<L>) -> (Vec2<L>, Mask<L>) {
        let (scaled, divisor, depth) = self.homogeneous(point);
        let centred = Mask::all().when(self.panorama, scaled / divisor.max(1e-12), |_| {
            let (right, down) = (self.right.length(), self.down.length());
            let (x, y) = (scaled.x * right, scaled.y * down);
            Vec2::new(x.atan2(depth) / right, y.atan2(x.mul_add(x, depth.squared()).sqrt()) / down)
        });
        let middle =
            Vec2::new((self.width - 1).to_float(), (self.height - 1).to_float()) * Float::of(0.5);
        (centred.map(|own| own.clamp(-1e6, 1e6)) + middle, depth.gt(0.0) | self.panorama)
    }

    /// The vector that goes this far right and down.
    fn across(&self, Vec2 { x, y }: Vec2<L>) -> Vec3<L> {
        self.right.normalize().mul_add(x, self.down.normalize() * y)
    }

    /// The width of a pixel once its rays have travelled `distance`.
    pub fn pixel_width(&self, distance: Float<L>) -> Float<L> {
        self.right.length() * self.orthographic.select(Float::of(1.0), distance)
    }
}

/// The column and the row of an index into rows of `width`.
#[kernel]
pub fn place<L: Lanes>(index: Uint<L>, width: Uint<L>) -> (Uint<L>, Uint<L>) {
    // Vectors cannot divide whole numbers. With under 2^20 rows, this is the row or the one before.
    let row = (index.to_float() / width.to_float() - 0.5).max(0.0).to_uint();
    let column = index - row * width;
    column.ge(width).select((column - width, row + 1), (column, row))
}
